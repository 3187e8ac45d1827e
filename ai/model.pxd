from libc.math cimport sqrtf

from cardtable.ai.inputs cimport Sheet
from cardtable.ai.insight cimport Insight, Past
from cardtable.ai.network cimport Judge, Ranker
from cardtable.engine.core cimport MAX_SEATS, NOBODY, Moves, Standing, Unseen, is_out, seat_after, side_of
from cardtable.engine.rng cimport Rng

# What is expected of a match, by side.
cdef struct Outlook:
    float wins[MAX_SEATS]
    float totals[MAX_SEATS]  # when this deal ends


cdef class Model:
    cdef readonly Insight insight
    # How much each move gains over the others, in merits: a merit is a tenth of the game's `unit`.
    cdef readonly Ranker policy
    cdef readonly Judge value
    # The log of the factor by which a card's odds of being in a hand differ from those of a fair shuffle.
    cdef readonly Ranker belief

    cdef void rank(self, const Standing* deal, const Moves* moves, Sheet* sheet, float* merits) noexcept nogil
    # `hidden` may be NULL.
    cdef void foresee(self, const Standing* deal, Sheet* sheet, Outlook* outlook, float* hidden) noexcept nogil
    # Makes `unseen` deal as the other seats' play suggests.
    cdef void infer(self, Unseen unseen, const Past* past, Sheet* sheet) noexcept nogil
    # What a side maximises: its chance of winning, and a little of its lead, so that it never stops trying.
    cdef float utility(self, const Standing* deal, const Outlook* outlook, int side) noexcept nogil
    # Points that would level a match, if its lead is so large that `utility` would hardly see a few more. Otherwise 0.
    cdef int handicap(self, const Standing* deal, int side) noexcept nogil
    # The merits in a unit of utility, for a side with this chance of winning.
    cdef float merits_per_utility(self, const Standing* deal, float chance) noexcept nogil


cdef int noisy_best(const float* merits, int count, float temperature, Rng* rng) noexcept nogil


cdef inline int viewer(const Standing* deal) noexcept nogil:
    """The seat from which a deal is described."""
    return seat_after(deal, deal.dealer) if deal.to_move == NOBODY else deal.to_move


cdef inline int side_after(const Standing* deal, int steps) noexcept nogil:
    cdef int side = side_of(deal, viewer(deal)) + steps
    return side - deal.sides if side >= deal.sides else side


cdef inline float urgency(const Standing* deal, float points_a_deal) noexcept nogil:
    """A lead counts for less the more deals are to come, by the square root, as in any random walk."""
    cdef int side, best = 0
    for side in range(deal.sides):
        best = max(best, 0 if is_out(deal, side) else deal.totals[side])
    return 1 / sqrtf(<float>0.5 + max(0, deal.target - best) / points_a_deal)
