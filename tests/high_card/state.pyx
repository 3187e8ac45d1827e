"""The compiled half of High Card, with its description. A card is its place in the pack, and a move is a card."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from cardtable.ai.description cimport Description, Layout, Picks, place
from cardtable.engine.bits cimport bit, highest, lowest, size
from cardtable.engine.core cimport (
    HIGHEST_SCORE,
    MAX_SEATS,
    NOBODY,
    InfoSet,
    Move,
    Moves,
    Standing,
    State,
    finish,
    is_out,
    seat_after,
    seat_players,
    side_of,
)
from cardtable.engine.rng cimport Rng, shuffle

from cardtable.ai.description import Place
from cardtable.engine import CardsDealt
from tests.high_card import PACK, HighCardPosition, check_position

cdef struct Deal:
    Standing standing
    uint64_t hands[MAX_SEATS]
    uint64_t piles[MAX_SEATS]
    uint64_t trick
    int winner


def set_of(cards):
    return sum([1 << PACK.index(card) for card in cards])


def names(cards):
    return tuple([card for number, card in enumerate(PACK) if cards >> number & 1])


cdef class HighCardState(State):
    cdef Deal deal

    def __cinit__(self):
        self.standing = &self.deal.standing

    def __init__(self, rules, players, start):
        self.rules, self.start = rules, start
        seat_players(self.standing, rules, players, start)
        self.standing.to_move = seat_after(self.standing, start.dealer)
        for seat in range(players):
            self.deal.hands[seat] = set_of(start.deck[2 * seat:2 * seat + 2])

    cdef void list_moves(self, Moves* moves) noexcept nogil:
        cdef uint64_t hand = self.deal.hands[self.standing.to_move]
        moves.count, moves.more = size(hand), False
        moves.items[0], moves.items[1] = lowest(hand), highest(hand)

    cdef bint allows(self, Move move) noexcept nogil:
        return move < 64 and self.deal.hands[self.standing.to_move] & bit(move) != 0

    cdef void apply(self, Move move) noexcept nogil:
        cdef Deal* deal = &self.deal
        cdef int seat = self.standing.to_move
        deal.winner = seat if bit(move) > deal.trick else deal.winner
        deal.hands[seat] ^= bit(move)
        deal.trick |= bit(move)
        self.standing.to_move = seat_after(self.standing, seat)
        if seat != self.standing.dealer:
            return
        cdef int side = side_of(self.standing, deal.winner)
        deal.piles[side], deal.trick = deal.piles[side] | deal.trick, 0
        self.standing.totals[side] += 1
        if self.standing.totals[side] >= self.standing.target and not is_out(self.standing, side):
            finish(self.standing, 1 << side, HIGHEST_SCORE)
        elif not deal.hands[seat]:
            self.standing.to_move = NOBODY

    cdef list perform(self, Move move):
        self.apply(move)
        return []

    cdef void copy_deal(self, State twin) except *:
        (<HighCardState>twin).deal = self.deal

    def opening_events(self):
        return [CardsDealt(seat, len(hand), hand, ()) for seat, hand in enumerate(self.hidden_cards()[0])]

    def score_items(self, side):
        return {"tricks": self.totals[side] - self.scores[side]}

    def position(self, seat, history):
        hands, stock = self.hidden_cards()
        return HighCardPosition(
            **self.common_view(seat, history),
            hand=() if seat is None else hands[seat],
            hand_sizes=tuple(map(len, hands)),
            stock_size=len(stock),
            piles=tuple([names(self.deal.piles[side]) for side in range(self.standing.sides)]),
            known_cards=((),) * len(hands),
            trick=tuple(history[len(history) - size(self.deal.trick):]),
        )

    def hidden_cards(self):
        """Nobody draws from the stock, so its order is of no account."""
        dealt = sum(self.deal.hands) + sum(self.deal.piles) + self.deal.trick
        return tuple([names(self.deal.hands[seat]) for seat in range(self.standing.players)]), names(~dealt)


cdef class HighCardInfoSet(InfoSet):
    cdef Deal known
    cdef int lacking[MAX_SEATS]
    cdef uint8_t cards[12]
    cdef int count

    def __cinit__(self, position, trusted=False):
        cdef Deal* known = &self.known
        for card in check_position(position):
            self.cards[self.count] = PACK.index(card)
            self.count += 1
        self.state, self.common = HighCardState.__new__(HighCardState), &known.standing
        seat_players(&known.standing, position.rules, position.players, position.deal_start)
        known.standing.to_move, known.trick = position.to_move, set_of(position.trick)
        known.hands[position.seat] = set_of(position.hand)
        if position.trick:
            best = position.trick.index(max(position.trick, key=PACK.index))
            known.winner = (position.dealer + 1 + best) % position.players
        for side, pile in enumerate(position.piles):
            known.piles[side], known.standing.totals[side] = set_of(pile), position.totals[side]
        for seat, held in enumerate(position.hand_sizes):
            self.lacking[seat] = 0 if seat == position.seat else held

    cdef void determinize(self, Rng* rng) noexcept nogil:
        cdef Deal* deal = <Deal*>self.state.standing
        cdef int seat, dealt = 0
        deal[0] = self.known
        shuffle(rng, self.cards, self.count)
        for seat in range(deal.standing.players):
            for _ in range(self.lacking[seat]):
                deal.hands[seat] |= bit(self.cards[dealt])
                dealt += 1


cdef class HighCardDescription(Description):
    def __cinit__(self):
        self.state_type, self.deal_size = HighCardState, sizeof(Deal)
        places = [Place("hand", True, "owner"), Place("stock", False, "no one"), Place("trick")]
        self.describe("high_card", {card: code for code, card in enumerate(PACK)}, 1, PACK, places, [])

    cdef void begin_deal(self, Standing* standing, const uint8_t* deck) noexcept nogil:
        cdef Deal* deal = <Deal*>standing
        cdef int seat
        memset(deal.piles, 0, sizeof(deal.piles))
        deal.trick, standing.to_move = 0, seat_after(standing, standing.dealer)
        for seat in range(standing.players):
            deal.hands[seat] = bit(deck[2 * seat]) | bit(deck[2 * seat + 1])

    cdef void locate(self, const Standing* standing, Picks picks, Layout* layout) noexcept nogil:
        cdef const Deal* deal = <const Deal*>standing
        cdef uint64_t stock = (bit(12) - 1) ^ deal.trick
        cdef int seat
        for seat in range(standing.players):
            place(layout.places[0][seat], deal.hands[seat])
            stock ^= deal.hands[seat] | deal.piles[seat]
        place(layout.places[1][0], stock)
        place(layout.places[2][0], deal.trick)
