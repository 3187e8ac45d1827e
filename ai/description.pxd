# A game as a learner meets it: its cards, the places where they lie, and its moves as numbered actions.
# The environment, OpenSpiel's tensors and the networks' default inputs are all made from this.
#
# A `Standing*` here is the head of that game's whole deal, which is `deal_size` bytes of plain data.

from libc.stdint cimport uint8_t, uint64_t

from cardtable.engine.bits cimport lowest
from cardtable.engine.core cimport CARD_CODES, LARGEST_PACK, MAX_SEATS, Move, Standing, State
from cardtable.engine.rng cimport Rng

cdef enum:
    LARGEST_DEAL = 128  # in words
    MOST_PLACES = 12
    MOST_NUMBERS = 16  # with those that every game has
    MOST_ACTIONS = 256
    LONGEST_MOVE = CARD_CODES  # in actions

cdef struct DealCopy:
    uint64_t words[LARGEST_DEAL]

# A move that takes several actions, as far as it has gone.
cdef struct Picks:
    bint begun
    Move move

# All that there is to see. A place or a number that belongs to no seat is kept as seat 0's.
cdef struct Layout:
    float numbers[MOST_NUMBERS][MAX_SEATS]  # from 0 to about 1, and seen by all
    uint8_t places[MOST_PLACES][MAX_SEATS][CARD_CODES]  # the copies of each card

cdef enum Sight:
    EVERYONE, OWNER, NO_ONE

cdef struct Slots:
    int count
    bint for_each_seat[MOST_NUMBERS]


cdef class Description:
    cdef object state_type
    cdef size_t deal_size
    cdef readonly str game
    cdef readonly tuple cards, actions, places, numbers
    cdef readonly int copies
    cdef int card_count, action_count, pack_size, own_numbers
    cdef uint8_t codes[CARD_CODES]  # of `cards`
    cdef bint codes_count_up  # from 0
    cdef uint8_t pack[LARGEST_PACK]
    cdef Slots place_slots, number_slots
    cdef Sight sights[MOST_PLACES]
    cdef bint are_memories[MOST_PLACES]  # of cards that lie in some other place

    # For the game to write.
    # Begins a deal from its standing and rules, with the pack in this order.
    cdef void begin_deal(self, Standing* deal, const uint8_t* deck) noexcept nogil
    # Fills in a layout that starts empty.
    cdef void locate(self, const Standing* deal, Picks picks, Layout* layout) noexcept nogil

    # For a game whose scores or dealer do not simply go on to the next deal.
    cdef void carry_over(self, Standing* deal) noexcept nogil

    # For a game whose packed moves are not themselves its actions.
    # Sets a 1 for each legal action, in a mask that starts empty.
    cdef void mark_actions(self, State state, Picks picks, uint8_t* mask) noexcept nogil
    # Takes a legal action. Returns whether `picks.move` is now a whole move.
    cdef bint pick(self, const Standing* deal, int action, Picks* picks) noexcept nogil
    # Actions that make a move. Returns how many.
    cdef int spell(self, Move move, int* actions) noexcept nogil

    # For those who use it.
    cdef void lay_out(self, const Standing* deal, Picks picks, Layout* layout) noexcept nogil
    # The cards in the places that are hidden from a seat, taken together.
    cdef void find_unseen(self, const Layout* layout, int players, int seat, uint8_t* unseen) noexcept nogil
    cdef void shuffle_and_deal(self, Standing* deal, Rng* rng) noexcept nogil
    # Makes `deal` the start of a new match, at the table of any first deal.
    cdef void start_match(self, Standing* deal, const DealCopy* first, Rng* rng) noexcept nogil


cdef inline void place(uint8_t* copies, uint64_t cards) noexcept nogil:
    """Adds one copy of each card in a set."""
    while cards:
        copies[lowest(cards)] += 1
        cards &= cards - 1
