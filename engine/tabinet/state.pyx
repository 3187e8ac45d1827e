"""A deal of Tabinet behind the contract, with its events and each seat's position."""

from libc.limits cimport INT_MAX
from libc.stdint cimport uint8_t

from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport NOBODY, Move, Moves, State, assemble, is_out, seat_players, side_of
from cardtable.engine.tabinet cimport deal as rules_of_play
from cardtable.engine.tabinet.cards cimport PACK_SIZE
from cardtable.engine.tabinet.deal cimport (
    MOST_CARDS_POINTS,
    TABLE_SIZE,
    capture_of,
    card_of,
    deal_cards,
    end_deal,
    leftovers_side,
    play_of,
    points,
    points_due,
    refusal,
)

from functools import lru_cache

from cardtable.engine.cards import ALL_CARDS, CARD_ORDER
from cardtable.engine.errors import NotationError, quote
from cardtable.engine.events import CardsDealt, Exit, ExitCause
from cardtable.engine.moves import Play
from cardtable.engine.tabinet.events import Burn, Burnt, LeftoversTaken, TablaCancelled, TablaMade, TableDealt
from cardtable.engine.tabinet.moves import Refuse
from cardtable.engine.tabinet.position import TabinetPosition

cdef tuple NAMES = ALL_CARDS


cdef Cards set_of(cards) except? 0:
    cdef Cards found = 0
    for card in cards:
        found |= bit(CARD_ORDER[card])
    return found


cdef tuple names(Cards cards):
    cdef list found = []
    while cards:
        found.append(NAMES[lowest(cards)])
        cards &= cards - 1
    return tuple(found)


cdef tuple stock_cards(Deal* deal, int start, int stop):
    return tuple([NAMES[deal.stock[i]] for i in range(start, stop)])


cdef void set_rules(Deal* deal, rules) except *:
    deal.options.limit = rules.target if rules.burns else INT_MAX
    deal.options.double_ten = CARD_ORDER["T" + rules.double_ten]
    deal.options.tablas_cancel = rules.tablas_cancel
    deal.options.last_card_tabla = rules.last_card_tabla
    deal.options.most_cards = rules.most_cards
    deal.options.leftovers_to_dealer = rules.leftovers_to_dealer
    deal.options.forced_leftovers = rules.forced_leftovers
    deal.options.refusals = rules.refusals


cdef tuple cause_of_burn(const Deal* deal, int side, Cards left):
    """For a side that has just burnt: how, and at what total. `left` is what the last card left on the table."""
    cdef int with_cards = deal.standing.totals[side]
    cdef int with_leftovers = with_cards - MOST_CARDS_POINTS * (deal.most_cards_side == side)
    cdef int with_capture = with_leftovers - points(deal, left & deal.piles[side])
    if with_capture > deal.options.limit:
        return ExitCause.CAPTURE, with_capture
    if with_leftovers > deal.options.limit:
        return ExitCause.LEFTOVERS, with_leftovers
    return ExitCause.MOST_CARDS, with_cards


def pack_move(move):
    if isinstance(move, Play):
        return play_of(CARD_ORDER[move.card], set_of(move.capture))
    if isinstance(move, Refuse):
        return refusal()
    raise NotationError(
        f"{quote(str(move))} is not a move in Tabinet: write a card (7H), a capture (7H:3D+4H) or refuse"
    )


@lru_cache(maxsize=16_384)
def unpack_move(Move move):
    if move == refusal():
        return Refuse()
    return Play(ALL_CARDS[card_of(move)], names(capture_of(move)))


cdef class TabinetState(State):
    def __cinit__(self):
        self.standing = &self.deal.standing
        self.standing.to_move = NOBODY

    def __init__(self, rules, players, start):
        cdef uint8_t deck[PACK_SIZE]
        self.rules, self.start = rules, start
        seat_players(self.standing, rules, players, start)
        for i in range(PACK_SIZE):
            deck[i] = CARD_ORDER[start.deck[i]]
        set_rules(&self.deal, rules)
        self.deal.scoreless_deals = start.scoreless_deals
        deal_cards(&self.deal, deck)

    cdef void list_moves(self, Moves* moves) noexcept nogil:
        rules_of_play.list_moves(&self.deal, moves)

    cdef bint allows(self, Move move) noexcept nogil:
        return rules_of_play.allows(&self.deal, move)

    cdef void apply(self, Move move) noexcept nogil:
        rules_of_play.apply(&self.deal, move)

    cdef list perform(self, Move move):
        cdef Deal before = self.deal
        cdef Deal* deal = &self.deal
        cdef int side = side_of(self.standing, before.standing.to_move)
        self.apply(move)
        if move == refusal():
            laid = stock_cards(deal, before.top, deal.top)
            return [TableDealt(laid, stock_cards(deal, before.end, deal.end))]

        cdef Cards left = before.table ^ (capture_of(move) or bit(card_of(move)))
        cdef list events = []
        if deal.tablas[side] > before.tablas[side]:
            events.append(TablaMade(side))
        elif deal.tablas[deal.tabla_side] < before.tablas[deal.tabla_side]:
            events += [TablaMade(side), TablaCancelled(side, deal.tabla_side)]
        elif left and not deal.table:
            events.append(LeftoversTaken(leftovers_side(deal), names(left)))
        elif deal.leftovers_unclaimed:
            events.append(LeftoversTaken(None, names(left)))
        for side in range(self.standing.sides):
            if is_out(self.standing, side) and not is_out(&before.standing, side):
                events.append(Burnt(side))
                self.exits += (Exit(side, *cause_of_burn(deal, side, left)),)
        if deal.top > before.top:
            events += self.hands_dealt()
        return events

    cdef list hands_dealt(self):
        cdef int seat = self.standing.dealer
        cdef Cards hand
        cdef list events = []
        for _ in range(self.deal.seats_dealt_in):
            seat = self.deal.next_seat[seat]
            hand = self.deal.hands[seat]
            events.append(CardsDealt(seat, size(hand), names(hand), names(hand & self.deal.refused)))
        return events

    cdef void copy_deal(self, State twin) except *:
        (<TabinetState>twin).deal = self.deal

    def burn_ahead(self, int side):
        """The burn that the end of the deal will bring the side unless something changes, or None."""
        cdef Deal ended = self.deal
        cdef int total = self.totals[side], seat
        if self.standing.to_move == NOBODY or is_out(self.standing, side):
            return None
        plays_again = ended.top < ended.end
        for seat in range(side, self.standing.players, self.standing.sides):
            plays_again |= ended.hands[seat] != 0
        if plays_again:
            total += points_due(&ended, side)
            return Burn(ExitCause.MOST_CARDS, total, later=True) if total > ended.options.limit else None
        end_deal(&ended)
        if not is_out(&ended.standing, side):
            return None
        return Burn(*cause_of_burn(&ended, side, self.deal.table), later=True)

    def next_dealer(self):
        return rules_of_play.next_dealer(self.standing)

    def opening_events(self):
        laid = stock_cards(&self.deal, self.deal.top - TABLE_SIZE, self.deal.top)
        return [*self.hands_dealt(), TableDealt(laid, ())]

    def score_items(self, int side):
        cdef Deal* deal = &self.deal
        if not 0 <= side < self.standing.sides:
            raise IndexError(side)
        return {
            "card_points": points(deal, deal.piles[side]),
            "tablas": deal.tablas[side],
            "most_cards": MOST_CARDS_POINTS if deal.most_cards_side == side else 0,
        }

    def position(self, seat, history):
        cdef Deal* deal = &self.deal
        cdef int players = self.standing.players, sides = self.standing.sides
        return assemble(TabinetPosition, self.common_view(seat, history), dict(
            hand=() if seat is None else names(deal.hands[seat]),
            hand_sizes=tuple([size(deal.hands[s]) for s in range(players)]),
            stock_size=deal.end - deal.top,
            piles=tuple([names(deal.piles[s]) for s in range(sides)]),
            known_cards=tuple([names(deal.hands[s] & deal.refused) for s in range(players)]),
            table=names(deal.table),
            tablas=tuple([deal.tablas[s] for s in range(sides)]),
            last_capturer=None if deal.last_capturer == NOBODY else deal.last_capturer,
            refusals_left=deal.refusals_left,
            stock_bottom=stock_cards(deal, max(deal.top, PACK_SIZE), deal.end),
            dealt_out=self.start.out,
            scoreless_deals=deal.scoreless_deals,
        ))

    def hidden_cards(self):
        hands = tuple([names(self.deal.hands[seat]) for seat in range(self.standing.players)])
        return hands, stock_cards(&self.deal, self.deal.top, self.deal.end)

    def rearrange(self, hands, stock):
        for seat in range(self.standing.players):
            self.deal.hands[seat] = set_of(hands[seat])
        for place in range(self.deal.top, self.deal.end):
            self.deal.stock[place] = CARD_ORDER[stock[place - self.deal.top]]
