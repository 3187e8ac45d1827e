"""The cards, places and moves of Tabinet.

There are too many captures to number. So one action chooses the card to capture with, and others take the table's
cards one at a time, in any order. The move is made by `finish`, or as soon as there is only one that it can be.
"""

from libc.stdint cimport uint8_t

from cardtable.ai.description cimport Description, Layout, Picks, place
from cardtable.ai.tabinet.summaries cimport same_rank
from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport Move, Standing, State, side_of
from cardtable.engine.tabinet.captures cimport (
    able_to_capture,
    addable_to,
    is_capture,
    is_part_of_a_capture,
    list_captures,
)
from cardtable.engine.tabinet.cards cimport PACK_SIZE, Cards, played_value
from cardtable.engine.tabinet.deal cimport (
    MOST_CARDS,
    REFUSALS,
    Deal,
    capture_of,
    card_of,
    deal_cards,
    next_dealer,
    no_score_changed,
    play_of,
    refusal,
)
from cardtable.engine.tabinet.state cimport TabinetState

from cardtable.ai.description import Number, Place
from cardtable.engine.cards import ALL_CARDS, CARD_ORDER

cdef enum:
    HAND, STOCK, TABLE, UNDER_STOCK, PLAYING, TAKING, PILE, KNOWN

cdef enum:
    STOCK_SIZE, REFUSALS_LEFT, PILE_SIZE, TABLAS, CAPTURED_LAST

# Each of the first three adds a card.
cdef enum:
    LAY = 0
    CAPTURE_WITH = PACK_SIZE
    TAKE = 2 * PACK_SIZE
    FINISH = 3 * PACK_SIZE
    REFUSE = FINISH + 1

cdef enum:
    FEW_CAPTURES = 32  # with more, it is quicker to ask about each card than to list them

# The captures that have all the cards picked so far.
cdef struct Ways:
    Cards addable
    bint may_finish
    bint just_one


cdef Ways ways_to_go_on(Cards table, Move move) noexcept nogil:
    cdef Cards captures[FEW_CAPTURES]
    cdef Cards picked = capture_of(move), rest
    cdef int value = played_value(card_of(move)), fitting = 0, i
    cdef int count = list_captures(table, value, captures, FEW_CAPTURES)
    cdef Ways ways = Ways(0, False, True)
    if count <= FEW_CAPTURES:
        for i in range(count):
            if captures[i] & picked == picked:
                ways.addable |= captures[i] ^ picked
                ways.may_finish |= captures[i] == picked
                fitting += 1
        ways.just_one = fitting == 1
        return ways
    ways.may_finish = is_capture(picked, value)
    ways.addable = rest = addable_to(picked, table, value)
    while rest and ways.just_one:
        ways.just_one = not is_part_of_a_capture(picked, table ^ bit(lowest(rest)), value)
        rest &= ~same_rank(lowest(rest))
    return ways


cdef class TabinetDescription(Description):
    def __cinit__(self):
        self.state_type, self.deal_size = TabinetState, sizeof(Deal)
        verbs = ("lay", "capture with", "take")
        self.describe(
            "tabinet",
            dict(CARD_ORDER),
            1,
            [*[f"{verb} {card}" for verb in verbs for card in ALL_CARDS], "finish", "refuse"],
            [
                Place("hand", True, "owner"),
                Place("stock", False, "no one"),
                *[Place(name) for name in ("table", "under_stock", "playing", "taking")],
                *[Place(name, True) for name in ("pile", "known")],
            ],
            [
                *[Number(name) for name in ("stock_size", "refusals_left")],
                *[Number(name, True) for name in ("pile_size", "tablas", "captured_last")],
            ],
        )

    cdef void begin_deal(self, Standing* deal, const uint8_t* deck) noexcept nogil:
        deal_cards(<Deal*>deal, deck)

    cdef void carry_over(self, Standing* head) noexcept nogil:
        cdef Deal* deal = <Deal*>head
        cdef int dealer = next_dealer(head)
        deal.scoreless_deals = deal.scoreless_deals + 1 if no_score_changed(head) else 0
        Description.carry_over(self, head)
        head.dealer = dealer

    cdef void locate(self, const Standing* head, Picks picks, Layout* layout) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        cdef int seat, side, i
        for seat in range(head.players):
            side = side_of(head, seat)
            place(layout.places[<int>HAND][seat], deal.hands[seat])
            place(layout.places[<int>PILE][seat], deal.piles[side])
            place(layout.places[<int>KNOWN][seat], deal.hands[seat] & deal.refused)
            layout.numbers[<int>PILE_SIZE][seat] = size(deal.piles[side]) / <float>MOST_CARDS
            layout.numbers[<int>TABLAS][seat] = deal.tablas[side] / <float>4
            layout.numbers[<int>CAPTURED_LAST][seat] = deal.last_capturer == side
        for i in range(deal.top, deal.end):
            layout.places[<int>STOCK][0][deal.stock[i]] = 1
            layout.places[<int>UNDER_STOCK][0][deal.stock[i]] = i >= PACK_SIZE
        place(layout.places[<int>TABLE][0], deal.table)
        if picks.begun:
            layout.places[<int>PLAYING][0][card_of(picks.move)] = 1
            place(layout.places[<int>TAKING][0], capture_of(picks.move))
        layout.numbers[<int>STOCK_SIZE][0] = (deal.end - deal.top) / <float>36
        layout.numbers[<int>REFUSALS_LEFT][0] = deal.refusals_left / <float>REFUSALS

    cdef void mark_actions(self, State state, Picks picks, uint8_t* mask) noexcept nogil:
        cdef const Deal* deal = <const Deal*>state.standing
        cdef Cards hand = deal.hands[deal.standing.to_move]
        cdef Ways ways
        if picks.begun:
            ways = ways_to_go_on(deal.table, picks.move)
            place(&mask[<int>TAKE], ways.addable)
            mask[<int>FINISH] = ways.may_finish
        else:
            place(&mask[<int>LAY], hand)
            place(&mask[<int>CAPTURE_WITH], able_to_capture(hand, deal.table))
            mask[<int>REFUSE] = deal.refusals_left > 0

    cdef bint pick(self, const Standing* deal, int action, Picks* picks) noexcept nogil:
        if action == REFUSE:
            picks.move = refusal()
        elif action < TAKE:
            picks.move = play_of(action % PACK_SIZE, 0)
        elif action < FINISH:
            picks.move |= bit(action - TAKE)
        if not CAPTURE_WITH <= action < FINISH:
            return True
        cdef Ways ways = ways_to_go_on((<const Deal*>deal).table, picks.move)
        picks.move |= ways.addable if ways.just_one else 0
        return ways.just_one

    cdef int spell(self, Move move, int* actions) noexcept nogil:
        cdef Cards capture = capture_of(move)
        cdef int count = 1
        actions[0] = REFUSE if move == refusal() else card_of(move) + (CAPTURE_WITH if capture else LAY)
        while capture:
            actions[count] = TAKE + lowest(capture)
            capture &= capture - 1
            count += 1
        return count
