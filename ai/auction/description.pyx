"""The cards, places and moves of the auction games. An action is a packed move, but a bid's is its place in order."""

from libc.stdint cimport uint8_t

from cardtable.ai.description cimport Description, Layout, Picks, place
from cardtable.engine.auction.bidding cimport bid_after, least_raise
from cardtable.engine.auction.deal cimport BIDS_LISTED, deal_cards, partner_of
from cardtable.engine.auction.layout cimport BETTEL, BID, BIDDING, FACE_DOWN, POINTS, TRICKS, TRUMP, Deal, Seat
from cardtable.engine.auction.state cimport AuctionState
from cardtable.engine.auction.values cimport NAMES
from cardtable.engine.bits cimport lowest
from cardtable.engine.core cimport LARGEST_PACK, NOBODY, Move, Moves, Standing, State
from cardtable.engine.rng cimport Rng, shuffle
from cardtable.engine.tricks.cards cimport LAYERS, Cards, Faces, faces_of, rank_of

from cardtable.ai.description import Number, Place
from cardtable.engine.auction.state import unpack_move

cdef enum:
    HAND, FACE_DOWN_KITTY, BURIED, GIVEN, RECEIVED, TRUMPS, KITTY_SHOWN, TRICK, KNOWN, LACKS, PLAYED

cdef enum:
    PHASE, DURCH_DECLARED, BETTEL_DECLARED, BID_TO_MAKE, BIDDER, HIGHEST_BID, PASSED, MELD


cdef inline void place_copies(uint8_t* copies, Cards cards) noexcept nogil:
    cdef int layer
    for layer in range(LAYERS):
        place(copies, cards.layers[layer])


cdef class AuctionDescription(Description):
    def __cinit__(self):
        self.state_type, self.deal_size = AuctionState, sizeof(Deal)
        moves = ["" if move < TRUMP and rank_of(move) == FACE_DOWN else str(unpack_move(move)) for move in range(BID)]
        self.describe(
            "auction",
            {card: face for face, card in NAMES.items()},
            LAYERS,
            moves + [f"raise:{steps + 1}" for steps in range(BIDS_LISTED)],
            [
                Place("hand", True, "owner"),
                Place("face_down_kitty", False, "no one"),
                Place("buried", True, "owner"),
                *[Place(name, True, "owner", is_memory=True) for name in ("given", "received")],
                Place("trumps"),
                Place("kitty"),
                *[Place(name, True) for name in ("trick", "known", "lacks", "played")],
            ],
            [
                *map(Number, ("phase", "durch", "bettel", "bid")),
                *[Number(name, True) for name in ("bidder", "highest_bid", "passed", "meld")],
            ],
        )

    cdef void begin_deal(self, Standing* deal, const uint8_t* deck) noexcept nogil:
        deal_cards(<Deal*>deal, deck)

    cdef void shuffle_and_deal(self, Standing* deal, Rng* rng) noexcept nogil:
        """The rules choose the pack."""
        cdef uint8_t deck[LARGEST_PACK]
        cdef int count = 0, layer
        cdef Faces faces
        for layer in range(LAYERS):
            faces = (<Deal*>deal).options.pack.layers[layer]
            while faces:
                deck[count], count, faces = lowest(faces), count + 1, faces & faces - 1
        shuffle(rng, deck, count)
        self.begin_deal(deal, deck)

    cdef void locate(self, const Standing* head, Picks picks, Layout* layout) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        cdef const Seat* own
        cdef Faces pack = faces_of(deal.options.pack)
        cdef float large = 2 * deal.options.trick_points
        cdef int seat, i
        for seat in range(head.players):
            own = &deal.seats[seat]
            place_copies(layout.places[<int>HAND][seat], deal.tricks.hands[seat])
            place_copies(layout.places[<int>GIVEN][seat], deal.seats[partner_of(seat)].received)
            place_copies(layout.places[<int>RECEIVED][seat], own.received)
            place_copies(layout.places[<int>KNOWN][seat], own.known)
            place_copies(layout.places[<int>PLAYED][seat], own.played)
            place(layout.places[<int>LACKS][seat], own.ruled_out & pack)
            layout.numbers[<int>BIDDER][seat] = seat == deal.bidder
            layout.numbers[<int>HIGHEST_BID][seat] = own.bid / large
            layout.numbers[<int>PASSED][seat] = own.passed_at > 0
            layout.numbers[<int>MELD][seat] = own.meld / large
        for i in range(deal.tricks.size):
            seat = (deal.tricks.to_move + head.players - deal.tricks.size + i) % head.players
            layout.places[<int>TRICK][seat][deal.tricks.cards[i]] = 1
        if deal.bidder != NOBODY:
            place_copies(layout.places[<int>BURIED][deal.bidder], deal.buried)
        place_copies(layout.places[<int>(FACE_DOWN_KITTY if deal.phase == BIDDING else KITTY_SHOWN)][0], deal.kitty)
        place(layout.places[<int>TRUMPS][0], deal.tricks.trumps & pack)
        layout.numbers[<int>PHASE][0] = <int>deal.phase / <float><int>TRICKS
        layout.numbers[<int>DURCH_DECLARED][0] = deal.contract not in (POINTS, BETTEL)
        layout.numbers[<int>BETTEL_DECLARED][0] = deal.contract == BETTEL
        layout.numbers[<int>BID_TO_MAKE][0] = deal.bid / large

    cdef void mark_actions(self, State state, Picks picks, uint8_t* mask) noexcept nogil:
        cdef Moves moves
        cdef int bids = 0, i
        state.list_moves(&moves)
        for i in range(moves.count):
            mask[moves.items[i] if moves.items[i] < BID else <Move>(BID + bids)] = 1
            bids += moves.items[i] >= BID

    cdef bint pick(self, const Standing* head, int action, Picks* picks) noexcept nogil:
        cdef int bid = least_raise(<const Deal*>head)
        for _ in range(action - BID):
            bid = bid_after(&(<const Deal*>head).options, bid)
        picks.move = action if action < BID else BID + bid
        return True

    cdef int spell(self, Move move, int* actions) noexcept nogil:
        """Any bid is taken for the least raise."""
        actions[0] = min(move, <Move>BID)
        return 1
