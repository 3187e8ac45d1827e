# How the guided search, the solver and self-play step through one game. The base class plays any game that has a
# description, and a game extends it to search with less noise or fewer moves.
#
# A `Standing*` here is the head of that game's whole deal, which is `deal_size` bytes of plain data.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from cardtable.ai.description cimport Description
from cardtable.ai.nn.features cimport History
from cardtable.engine.bits cimport lowest
from cardtable.engine.core cimport MOST_MOVES_IN_A_DEAL, Belief, Move, Moves, Standing, State, Unseen, shuffle_unseen
from cardtable.engine.rng cimport Rng

cdef struct Pile:
    uint8_t* cards
    int count


cdef class Simulator:
    cdef readonly Description description
    cdef object state_type
    cdef size_t deal_size
    # The moves of a playout between two questions to the value: more where it judges a deal in play poorly.
    cdef int stride
    # Where a few moves decide a deal, a bot saves its time for them: it stops when no move can gain this advantage,
    # over the root of its budget.
    cdef float negligible_gap

    # Works out the clues that the position does not hold, from the moves that led to it.
    cdef void read_clues(self, Standing* deal, const History* history) noexcept nogil
    # Makes a legal move in a playout, and notes what it gives away.
    # Playouts from one deal get the same luck as far as the rules allow.
    cdef void advance(self, State state, Move move) noexcept nogil
    # The part of the stock that lies face down, where any order is as likely as any other.
    cdef Pile face_down(self, Standing* deal) noexcept nogil
    # Deals again the cards that the seat to move cannot see, or leaves them, for training's search.
    cdef void redeal(self, Standing* deal, const Belief* belief, Rng* rng) noexcept nogil
    # Where the belief cannot say what the moves so far suggest, the game makes each deal of a search from the last.
    # Returns whether it has.
    cdef bint stir(self, Standing* deal, Rng* rng) noexcept nogil
    # How much more than usual the policy counts against a search's deals: more where the deals differ widely.
    cdef float trust(self, const Standing* deal) noexcept nogil
    # The legal moves, less any that do the same as another. With `thorough` false, unlikely ones may be left out.
    cdef void list_distinct_moves(self, State state, bint thorough, Moves* moves) noexcept nogil
    # Whether a playout that has made this many moves should stop and be evaluated.
    cdef bint reached_horizon(self, const Standing* deal, int moves_made, int horizon) noexcept nogil
    # Plays the rest of the deal as if every hand were open, if it has at most so many tricks. Returns whether it did.
    cdef bint finish(self, State state, int most_tricks) noexcept nogil
    cdef uint64_t hand_to_move(self, const Standing* deal) noexcept nogil
    # How many cards are still to be played, if there are two players and no card is hidden. Otherwise 0.
    cdef int open_cards(self, const Standing* deal) noexcept nogil
    # For such an ending, unless the game has a solver of its own.
    # It is the same for two deals only if the rest of them is the same.
    cdef uint64_t ending_key(self, const Standing* deal) noexcept nogil


cdef inline void read_history(packed_moves, History* history) except *:
    history.count = 0
    for move in packed_moves[-<int>MOST_MOVES_IN_A_DEAL:]:
        history.moves[history.count] = move
        history.count += 1


cdef inline void add_legal_move(State state, Move move, Moves* moves) except *:
    """Unless it is listed already."""
    cdef int i
    for i in range(moves.count):
        if moves.items[i] == move:
            return
    if not state.allows(move):
        raise ValueError("the move is not legal")
    moves.items[moves.count] = move
    moves.count += 1


cdef inline void add_holding(Unseen* unseen, int seat, uint64_t cards) noexcept nogil:
    """A set of hidden cards in a seat's hand."""
    while cards:
        unseen.cards[unseen.held], unseen.holders[unseen.held] = lowest(cards), seat
        unseen.held += 1
        cards &= cards - 1


cdef inline void shuffle_with_stock(Rng* rng, const Belief* belief, Unseen* unseen, Pile stock) noexcept nogil:
    memcpy(&unseen.cards[unseen.held], stock.cards, stock.count)
    unseen.count = unseen.held + stock.count
    shuffle_unseen(rng, belief, unseen)
    memcpy(stock.cards, &unseen.cards[unseen.held], stock.count)
