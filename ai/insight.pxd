# What the learned player needs to be told about one game.
#
# A `Standing*` here is the head of that game's whole deal, which is `deal_size` bytes of plain data.

from libc.stdint cimport uint8_t, uint64_t

from cardtable.ai.inputs cimport Sheet
from cardtable.engine.core cimport CARD_CODES, MOST_MOVES_IN_A_DEAL, Move, Moves, Standing, State

cdef enum:
    LARGEST_DEAL = 128  # in words

cdef struct Snapshot:
    uint64_t words[LARGEST_DEAL]

cdef struct Pile:
    uint8_t* cards
    int count

# The moves of this deal so far, or only the latest of them.
cdef struct Past:
    int count
    Move moves[MOST_MOVES_IN_A_DEAL]

# The cards that the seat to move cannot see, one for each option of a sheet.
cdef struct Suspects:
    uint8_t card[CARD_CODES]
    uint8_t copies[CARD_CODES]
    uint8_t held[CARD_CODES]  # the truth, for training
    float base_odds  # that a copy is in the hand, if every deal were as likely as any other


cdef class Insight:
    cdef object state_type
    cdef size_t deal_size
    cdef float unit  # the lead, in points, that multiplies the odds of winning a last deal by about e
    cdef float points_a_deal  # what a side gains in a usual deal of a two-player match

    cdef void check(self, State state) except *
    # Makes a legal move in a playout. Playouts from one deal get the same luck as far as the rules allow.
    cdef void advance(self, State state, Move move) noexcept nogil
    # The part of the stock that lies face down, where any order is as likely as any other.
    cdef Pile face_down(self, Standing* deal) noexcept nogil
    # The legal moves, less any that do the same as another. With `thorough` false, unlikely ones may be left out.
    cdef void list_choices(self, const Standing* deal, bint thorough, Moves* moves) noexcept nogil
    # From what the seat to move can see, and nothing else.
    cdef void describe_choices(self, const Standing* deal, const Moves* moves, Sheet* sheet) noexcept nogil
    # From every hand, but not the order of the stock. Once the deal is over, from the scores alone.
    cdef void describe_deal(self, const Standing* deal, Sheet* sheet) noexcept nogil
    # What the seat to move has seen that bears on each card's being in `seat`'s hand.
    cdef void describe_suspects(
        self, const Standing* deal, const Past* past, int seat, Sheet* sheet, Suspects* suspects
    ) noexcept nogil
    # Whether a playout that has made this many moves should stop and be judged.
    cdef bint is_far_enough(self, const Standing* deal, int moves_made, int horizon) noexcept nogil
    cdef uint64_t hand_to_move(self, const Standing* deal) noexcept nogil
    # How many cards are still to be played, if there are two players and no card is hidden. Otherwise 0.
    cdef int open_cards(self, const Standing* deal) noexcept nogil
    # For such an ending: the same for two deals only if the rest of them is the same.
    cdef uint64_t ending_key(self, const Standing* deal) noexcept nogil
