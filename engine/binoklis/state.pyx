"""A deal of Binoklis behind the contract, with its events and each seat's position."""

from libc.stdint cimport uint8_t

from cardtable.engine.binoklis cimport deal as rules_of_play
from cardtable.engine.binoklis.cards cimport NINE, PACK_SIZE, Faces, minus, once, plus, rank_of
from cardtable.engine.binoklis.clues cimport apply_with_clues
from cardtable.engine.binoklis.deal cimport (
    CLAIM,
    DECLARE,
    DRAW,
    LAST_TRICK_POINTS,
    deal_cards,
    legal_moves,
    rounded,
    take_from_hand,
)
from cardtable.engine.binoklis.melds cimport (
    MELD_COUNT,
    NINE_POINTS,
    TRUE_MELDS,
    TRUMP_NINE,
    kind_of,
    legal_melds,
    meld_cards,
    meld_points,
)
from cardtable.engine.binoklis.values cimport NAMES, face_of, names, set_of, set_rules
from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport NOBODY, Move, Moves, State, assemble, seat_after, seat_players, side_of

from functools import cache

from cardtable.engine.binoklis.events import Melded, MeldsPickedUp, NineExchanged, TrumpTurned
from cardtable.engine.binoklis.moves import Claim, Declare, Draw
from cardtable.engine.binoklis.position import BinoklisPosition, FaceUpCard
from cardtable.engine.binoklis.rules import MELDS
from cardtable.engine.cards import SUITS
from cardtable.engine.errors import NotationError, quote
from cardtable.engine.events import CardsDealt
from cardtable.engine.moves import Play
from cardtable.engine.tricks.events import TrickWon

cdef dict MOVES = {
    **{face: Play(card) for face, card in NAMES.items()},
    **{number: Declare(meld) for number, meld in enumerate(MELDS, DECLARE)},
    <int>CLAIM: Claim(),
    <int>DRAW: Draw(),
}
cdef dict PACKED = {move: number for number, move in MOVES.items()}
cdef object face_up_card = cache(FaceUpCard)


def pack_move(move):
    if move in PACKED:
        return PACKED[move]
    if not isinstance(move, Play):
        raise NotationError(
            f"{quote(str(move))} is not a move in Binoklis: write a card (QS), claim, or a meld "
            "(marriage:H, run, binoklis, double-binoklis, grand-binoklis, four:A, eight:A)"
        )
    if move.capture:
        raise NotationError("there are no captures in Binoklis: write the card alone")
    raise NotationError(f"{move.card} is not in the Binoklis pack, whose ranks are A T K Q J 9")


def unpack_move(move):
    return MOVES[move]


cdef class BinoklisState(State):
    def __cinit__(self):
        self.standing = &self.deal.standing
        self.standing.to_move = NOBODY

    def __init__(self, rules, players, start):
        cdef uint8_t deck[PACK_SIZE]
        self.rules, self.start = rules, start
        seat_players(self.standing, rules, players, start)
        for i in range(PACK_SIZE):
            deck[i] = face_of(start.deck[i])
        set_rules(&self.deal, rules, deck[0])
        deal_cards(&self.deal, deck)
        self.memory.trump_card = self.deal.stock[0]
        self.memory.nine_turned = rank_of(self.deal.stock[0]) == NINE
        self.memory.last_trick_side = NOBODY

    cdef void list_moves(self, Moves* moves) noexcept nogil:
        rules_of_play.list_moves(&self.deal, moves)

    cdef bint allows(self, Move move) noexcept nogil:
        return move <= DRAW and (legal_moves(&self.deal) >> move) & 1

    cdef void apply(self, Move move) noexcept nogil:
        apply_with_clues(&self.deal, move)

    cdef list perform(self, Move move):
        cdef Deal before = self.deal
        self.apply(move)
        if move < DECLARE:
            return self.played(&before, move)
        if move < CLAIM:
            return self.melded(&before, move - DECLARE)
        return self.drawn(&before)

    cdef list melded(self, Deal* before, int meld):
        cdef int seat = before.standing.to_move
        cdef Cards laid = minus(self.deal.face_up[seat], before.face_up[seat])
        events = [Melded(seat, MELDS[meld], names(meld_cards(before, meld)), names(laid), meld_points(before, meld))]
        if self.deal.stock[0] != before.stock[0]:
            self.memory.trump_card = self.deal.stock[0]
            events.append(NineExchanged(seat, NAMES[self.deal.stock[0]], NAMES[before.stock[0]]))
        return events

    cdef list played(self, Deal* before, int face):
        cdef int seat = before.standing.to_move
        before.face_up[seat] = minus(before.face_up[seat], bit(face))
        cdef list events = [] if self.deal.trick_size else self.trick_ended(before)
        for seat in range(self.standing.players):
            if before.face_up[seat] and not self.deal.face_up[seat]:
                events.append(MeldsPickedUp(seat, names(before.face_up[seat])))
        return events

    cdef list trick_ended(self, Deal* before):
        cdef Deal* deal = &self.deal
        cdef int seat = deal.winner, side = side_of(self.standing, seat), i
        cards = tuple([NAMES[deal.trick[i]] for i in range(self.standing.players)])
        self.memory.piles[side] = plus(self.memory.piles[side], set_of(cards))
        if not deal.tricks_left:
            self.memory.last_trick_side = side
        return [TrickWon(seat, cards, deal.taken[side] - before.taken[side]), *self.drawn(before)]

    cdef list drawn(self, Deal* before):
        cdef Deal* deal = &self.deal
        cdef int seat = self.standing.to_move, i
        cdef list events = []
        for i in range(before.stock_size - 1, deal.stock_size - 1, -1):
            card = (NAMES[deal.stock[i]],)
            events.append(CardsDealt(seat, 1, card, () if i else card))
            seat = seat_after(self.standing, seat)
        return events

    cdef void copy_deal(self, State twin) except *:
        (<BinoklisState>twin).deal, (<BinoklisState>twin).memory = self.deal, self.memory

    def ready_melds(self, card_played=None):
        """Those that the seat to move has the cards for, now or once it has played a card, whatever the moment."""
        cdef Deal deal = self.deal
        cdef int seat = self.standing.to_move
        if seat == NOBODY:
            return ()
        if card_played:
            take_from_hand(&deal, seat, face_of(card_played))
        ready = legal_melds(&deal, seat, TRUE_MELDS)
        return tuple([name for meld, name in enumerate(MELDS) if (ready >> meld) & 1])

    def opening_events(self):
        cdef int seat = self.standing.dealer, turned = self.memory.trump_card
        cdef list events = []
        for _ in range(self.standing.players):
            seat = seat_after(self.standing, seat)
            hand = names(self.deal.hands[seat])
            events.append(CardsDealt(seat, len(hand), hand, names(self.deal.clues[seat].known)))
        return [*events, TrumpTurned(NAMES[turned], NINE_POINTS * self.memory.nine_turned)]

    def score_items(self, int side):
        cdef int gained = self.totals[side] - self.start.scores[side], taken = self.deal.taken[side]
        cdef bint dealt = side == side_of(self.standing, self.standing.dealer)
        cdef int nine = NINE_POINTS if dealt and self.memory.nine_turned else 0
        cdef int last = LAST_TRICK_POINTS if side == self.memory.last_trick_side else 0
        cdef int rounding = 0 if self.deal.tricks_left else rounded(&self.deal, taken) - taken
        return {
            "turned_nine": nine,
            "melds": gained - nine - taken - rounding,
            "tricks": taken - last,
            "last_trick": last,
            "rounding": rounding,
        }

    cdef tuple face_up_cards(self, int seat):
        cdef Faces faces = once(self.deal.face_up[seat])
        cdef int face, uses, meld
        cdef list found = []
        while faces:
            face = lowest(faces)
            faces &= faces - 1
            uses = self.deal.uses[seat][face]
            while uses:
                melds = [
                    MELDS[meld]
                    for meld in range(MELD_COUNT)
                    if (uses >> kind_of(meld)) & 1 and meld_cards(&self.deal, meld) & bit(face)
                ]
                found.append(face_up_card(NAMES[face], tuple(melds)))
                uses >>= 8
        return tuple(found)

    def position(self, seat, history):
        cdef Deal* deal = &self.deal
        cdef Memory* memory = &self.memory
        cdef int players = self.standing.players
        return assemble(BinoklisPosition, self.common_view(seat, history), dict(
            hand=() if seat is None else names(deal.hands[seat]),
            hand_sizes=tuple([size(deal.hands[s]) for s in range(players)]),
            stock_size=deal.stock_size,
            piles=tuple([names(memory.piles[s]) for s in range(self.standing.sides)]),
            known_cards=tuple([names(deal.clues[s].known) for s in range(players)]),
            trump_card=NAMES[memory.trump_card],
            trick=tuple([NAMES[deal.trick[i]] for i in range(deal.trick_size)]),
            face_up=tuple([self.face_up_cards(s) for s in range(players)]),
            void_suits=tuple([
                tuple([SUITS[i] for i in range(4) if (deal.clues[s].void_suits >> i) & 1]) for s in range(players)
            ]),
            may_declare=deal.declarable & TRUE_MELDS != 0,
            may_show_nine=deal.declarable >> TRUMP_NINE != 0,
            must_draw=deal.must_draw,
            ruled_out=tuple([names(deal.clues[s].ruled_out) for s in range(players) if deal.options.leads_to_beat]),
        ))

    def hidden_cards(self):
        hands = tuple([names(self.deal.hands[seat]) for seat in range(self.standing.players)])
        return hands, tuple([NAMES[self.deal.stock[i]] for i in reversed(range(self.deal.stock_size))])

    def rearrange(self, hands, stock):
        for seat in range(self.standing.players):
            self.deal.hands[seat] = set_of(hands[seat])
        for place in range(self.deal.stock_size):
            self.deal.stock[place] = face_of(stock[-1 - place])
