"""A deal of an auction game behind the contract, with its events and each seat's position."""

from libc.stdint cimport uint8_t

from cardtable.engine.auction cimport deal as rules_of_play
from cardtable.engine.auction.deal cimport BIDS_LISTED, deal_cards, face_down, partner_of
from cardtable.engine.auction.layout cimport (
    BETTEL,
    BID,
    BIDDING,
    BURY,
    DECLARE,
    DURCH,
    FACE_DOWN,
    GIVE,
    MADE,
    MISDEAL,
    NO_SCORE,
    OPEN_DURCH,
    PASS,
    POINTS,
    THROW_IN,
    THROWN_IN,
    TRICKS,
    TRUMP,
    UNDECIDED,
    Seat,
)
from cardtable.engine.auction.scoring cimport Sheet, bidding_side, earn, fill_sheet
from cardtable.engine.auction.values cimport NAMES, face_of, list_melds, names, names_of_faces, set_of, set_rules
from cardtable.engine.core cimport LARGEST_PACK, NOBODY, Move, Moves, State, assemble, seat_after, seat_players, side_of
from cardtable.engine.tricks.cards cimport are_same, count, faces_of, plus

from functools import lru_cache

from cardtable.engine.auction.events import AuctionWon, BidSettled, HandShown, KittyTaken, MeldsShown
from cardtable.engine.auction.moves import Bettel, Bid, Bury, Durch, Give, Misdeal, NameTrump, Pass, ThrowIn
from cardtable.engine.auction.position import CONTRACTS, PHASES, AuctionPosition
from cardtable.engine.cards import SUITS
from cardtable.engine.errors import NotationError, quote
from cardtable.engine.events import CardsDealt
from cardtable.engine.moves import Play
from cardtable.engine.tricks.events import TrickWon

cdef dict MOVES = {
    **{face: Play(card) for face, card in NAMES.items()},
    **{GIVE + face: Give(card) for face, card in {**NAMES, <int>FACE_DOWN: ""}.items()},
    **{BURY + face: Bury(card) for face, card in {**NAMES, <int>FACE_DOWN: ""}.items()},
    **{number: NameTrump(suit) for number, suit in enumerate(SUITS, TRUMP)},
    <int>PASS: Pass(),
    <int>THROW_IN: ThrowIn(),
    DECLARE + DURCH: Durch(),
    DECLARE + OPEN_DURCH: Durch(open=True),
    DECLARE + BETTEL: Bettel(),
    <int>MISDEAL: Misdeal(),
}
cdef dict PACKED = {move: number for number, move in MOVES.items()}
cdef object bid_of = lru_cache(maxsize=512)(Bid)


def pack_move(move):
    if isinstance(move, Bid):
        return BID + move.points
    if move in PACKED:
        return PACKED[move]
    if not isinstance(move, Play | Give | Bury):
        raise NotationError(
            f"{quote(str(move))} is not a move in an auction game: write a card (QS), bid:250, pass, trump:H, "
            "give:AS, bury:AS, throw-in, durch, durch:open, bettel or misdeal"
        )
    if isinstance(move, Play) and move.capture:
        raise NotationError("there are no captures in an auction game: write the card alone")
    raise NotationError(f"{move.card} is not in the pack, which has no rank {move.card[0]}")


def unpack_move(move):
    return bid_of(move - BID) if move >= BID else MOVES[move]


cdef class AuctionState(State):
    def __cinit__(self):
        self.standing = &self.deal.standing
        self.standing.to_move = NOBODY

    def __init__(self, rules, players, start):
        cdef uint8_t deck[LARGEST_PACK]
        self.rules, self.start = rules, start
        seat_players(self.standing, rules, players, start)
        for i in range(len(rules.pack)):
            deck[i] = face_of(start.deck[i])
        set_rules(&self.deal.options, rules)
        deal_cards(&self.deal, deck)

    cdef void list_moves(self, Moves* moves) noexcept nogil:
        rules_of_play.list_moves(&self.deal, BIDS_LISTED, moves)

    cdef bint allows(self, Move move) noexcept nogil:
        return rules_of_play.allows(&self.deal, move)

    cdef void apply(self, Move move) noexcept nogil:
        rules_of_play.apply(&self.deal, move)

    cdef Move as_seen(self, Move move, int seat) noexcept nogil:
        if GIVE <= move < BURY and side_of(self.standing, seat) != bidding_side(&self.deal):
            return GIVE + FACE_DOWN
        return BURY + FACE_DOWN if BURY <= move < TRUMP and seat != self.deal.bidder else move

    cdef bint is_gamble(self, Move move) noexcept nogil:
        return move == THROW_IN and self.deal.options.is_binokel

    cdef list perform(self, Move move):
        cdef Deal before = self.deal
        cdef Deal* deal = &self.deal
        cdef list events = []
        self.apply(move)
        if before.phase == BIDDING != deal.phase:
            events.append(AuctionWon(deal.bidder, deal.bid, not deal.seats[deal.bidder].bid))
            if deal.options.kitty_size:
                events.append(KittyTaken(deal.bidder, names(deal.kitty)))
        if move >= GIVE:
            events += self.cards_shown(&before, min(move, <Move>BID))
        elif not deal.tricks.size:
            events.append(self.trick_won(&before))
        if deal.outcome not in (UNDECIDED, NO_SCORE):
            events.append(self.settlement())
        return events

    cdef list cards_shown(self, const Deal* before, int move):
        cdef Deal* deal = &self.deal
        cdef int seat = before.standing.to_move
        cdef Seat* own
        cdef list events = []
        if move == MISDEAL or (deal.contract == OPEN_DURCH and deal.phase == TRICKS):
            return [HandShown(seat, names(deal.tricks.hands[seat]))]
        for _ in range(self.standing.players if deal.has_melded else 0):
            own = &deal.seats[seat]
            if move == THROW_IN and side_of(self.standing, seat) == bidding_side(deal):
                pass
            elif not before.has_melded or not are_same(own.shown, before.seats[seat].shown):
                melds = list_melds(&deal.options.melds, own.shown, deal.trump)
                events.append(MeldsShown(seat, melds, names(own.shown), own.meld))
            seat = seat_after(self.standing, seat)
        return events

    cdef object trick_won(self, const Deal* before):
        cdef int seat = self.deal.tricks.winner, side = side_of(self.standing, seat), i
        cards = tuple([NAMES[self.deal.tricks.cards[i]] for i in range(self.standing.players)])
        self.piles[side] = plus(self.piles[side], set_of(cards))
        points = self.deal.tricks.taken[side] - before.tricks.taken[side]
        return TrickWon(seat, cards, points if self.deal.contract == POINTS else 0)

    cdef object settlement(self):
        cdef Deal* deal = &self.deal
        cdef Sheet sheet
        cdef bint was_played = deal.contract == POINTS and deal.outcome != THROWN_IN
        points = earn(deal, bidding_side(deal), &sheet) if was_played else 0
        return BidSettled(deal.bidder, deal.bid, points, deal.outcome == MADE, deal.outcome == THROWN_IN)

    cdef void copy_deal(self, State twin) except *:
        (<AuctionState>twin).deal, (<AuctionState>twin).piles = self.deal, self.piles

    def opening_events(self):
        cdef int seat = self.standing.dealer
        cdef list events = []
        for _ in range(self.standing.players):
            seat = seat_after(self.standing, seat)
            hand = names(self.deal.tricks.hands[seat])
            events.append(CardsDealt(seat, len(hand), hand, ()))
        return events

    def score_items(self, int side):
        cdef Sheet sheet
        fill_sheet(&self.deal, side, &sheet)
        return sheet

    def position(self, seat, history):
        cdef Deal* deal = &self.deal
        cdef Seat* seats = deal.seats
        cdef int players = self.standing.players, s
        common = self.common_view(seat, history)
        exchanges = seat is not None and deal.options.cards_passed
        return assemble(AuctionPosition, common, dict(
            hand=() if seat is None else names(deal.tricks.hands[seat]),
            hand_sizes=tuple([count(deal.tricks.hands[s]) for s in range(players)]),
            stock_size=count(face_down(deal)),
            piles=tuple([names(self.piles[s]) for s in range(self.standing.sides)]),
            known_cards=tuple([names(seats[s].known) for s in range(players)]),
            phase=PHASES[deal.phase],
            bids=tuple([seats[s].bid for s in range(players)]),
            passed_at=tuple([seats[s].passed_at for s in range(players)]),
            bidder=None if deal.bidder == NOBODY else deal.bidder,
            bid=deal.bid,
            contract=CONTRACTS[deal.contract],
            trump="" if deal.trump == NOBODY else SUITS[deal.trump],
            kitty=() if deal.phase == BIDDING else names(deal.kitty),
            buried=names(deal.buried) if seat == deal.bidder else (),
            given=names(seats[partner_of(seat)].received) if exchanges else (),
            received=names(seats[seat].received) if exchanges else (),
            meld_cards=tuple([names(seats[s].shown) for s in range(players)]),
            melds=tuple([
                list_melds(&deal.options.melds, seats[s].shown, deal.trump) if seats[s].meld else ()
                for s in range(players)
            ]),
            trick=tuple([NAMES[deal.tricks.cards[s]] for s in range(deal.tricks.size)]),
            played=tuple([names(seats[s].played) for s in range(players)]),
            ruled_out=tuple([names_of_faces(seats[s].ruled_out & faces_of(deal.options.pack)) for s in range(players)]),
        ))

    def hidden_cards(self):
        hands = tuple([names(self.deal.tricks.hands[seat]) for seat in range(self.standing.players)])
        return hands, names(face_down(&self.deal))

    def rearrange(self, hands, stock):
        for seat in range(self.standing.players):
            self.deal.tricks.hands[seat] = set_of(hands[seat])
        if self.deal.phase == BIDDING:
            self.deal.kitty = set_of(stock)
        else:
            self.deal.buried = set_of(stock)
