from cardtable.engine.core cimport MAX_SEATS
from cardtable.engine.tricks.play cimport Tricks

# What the sides are playing for, besides the points in the tricks.
cdef struct Stakes:
    int for_a_trick[MAX_SEATS]  # what a side keeps only if it wins one
    int bidding_side  # or NOBODY
    int needed  # by that side, with what it keeps
    int penalty  # what it has instead, if it falls short


# Plays the hands out, as well as they can be by players who see them all. Only `taken`, `won`, `winner` and `left`
# mean anything afterwards.
cdef void solve(Tricks* tricks, const Stakes* stakes) noexcept nogil
