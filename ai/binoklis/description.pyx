"""The cards, places and moves of Binoklis. An action is a packed move."""

from libc.stdint cimport uint8_t

from cardtable.ai.description cimport Description, Layout, Picks, place
from cardtable.engine.binoklis.cards cimport Cards, once, twice, whole_suit
from cardtable.engine.binoklis.deal cimport DECLARE, DRAW, deal_cards
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.melds cimport TRUE_MELDS
from cardtable.engine.binoklis.state cimport BinoklisState
from cardtable.engine.binoklis.values cimport NAMES
from cardtable.engine.core cimport Standing

from cardtable.ai.description import Number, Place
from cardtable.engine.binoklis.state import unpack_move

cdef enum:
    HAND, STOCK, TRUMPS, TURNED, TRICK, FACE_UP, KNOWN, LACKS

cdef enum:
    STOCK_SIZE, MAY_DECLARE, MUST_DRAW


cdef inline void place_copies(uint8_t* copies, Cards cards) noexcept nogil:
    place(copies, once(cards))
    place(copies, twice(cards))


cdef class BinoklisDescription(Description):
    def __cinit__(self):
        self.state_type, self.deal_size = BinoklisState, sizeof(Deal)
        self.describe(
            "binoklis",
            {card: face for face, card in NAMES.items()},
            2,
            [str(unpack_move(move)) if move in NAMES or move >= DECLARE else "" for move in range(DRAW + 1)],
            [
                Place("hand", True, "owner"),
                Place("stock", False, "no one"),
                Place("trumps"),
                Place("turned"),
                *[Place(name, True) for name in ("trick", "face_up", "known", "lacks")],
            ],
            [Number("stock_size"), Number("may_declare"), Number("must_draw")],
        )

    cdef void begin_deal(self, Standing* deal, const uint8_t* deck) noexcept nogil:
        deal_cards(<Deal*>deal, deck)

    cdef void locate(self, const Standing* head, Picks picks, Layout* layout) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        cdef int seat, suit, i
        cdef Cards lacks
        for seat in range(head.players):
            lacks = deal.clues[seat].ruled_out
            for suit in range(4):
                lacks |= whole_suit(suit) * ((deal.clues[seat].void_suits >> suit) & 1)
            place_copies(layout.places[<int>HAND][seat], deal.hands[seat])
            place_copies(layout.places[<int>FACE_UP][seat], deal.face_up[seat])
            place_copies(layout.places[<int>KNOWN][seat], deal.clues[seat].known)
            place(layout.places[<int>LACKS][seat], lacks)
        for i in range(deal.stock_size):
            layout.places[<int>STOCK][0][deal.stock[i]] += 1
        for i in range(deal.trick_size):
            seat = (head.to_move + head.players - deal.trick_size + i) % head.players
            layout.places[<int>TRICK][seat][deal.trick[i]] = 1
        place(layout.places[<int>TRUMPS][0], whole_suit(deal.trump))
        layout.places[<int>TURNED][0][deal.stock[0]] = deal.stock_size > 0
        layout.numbers[<int>STOCK_SIZE][0] = deal.stock_size / <float>24
        layout.numbers[<int>MAY_DECLARE][0] = deal.declarable & TRUE_MELDS != 0
        layout.numbers[<int>MUST_DRAW][0] = deal.must_draw
