# What the learned bots maximise.

from cardtable.ai.nn.features cimport PointScale, lead_weight
from cardtable.ai.nn.model cimport Evaluation
from cardtable.ai.search.constants cimport LARGEST_LEAD, LEAD_SHARE, LEAST_SLOPE
from cardtable.engine.core cimport Standing, behind_by, is_out


cdef inline int leading_rival(const Standing* deal, const Evaluation* evaluation, int side) noexcept nogil:
    """Of the other sides, the one still in that is expected to have the most. If none is in, the next."""
    cdef int rival = (side + 1) % deal.sides, other
    for other in range(deal.sides):
        if other != side and not is_out(deal, other):
            rival = other if is_out(deal, rival) or evaluation.totals[other] > evaluation.totals[rival] else rival
    return rival


cdef inline float utility(
    const Standing* deal, PointScale scale, const Evaluation* evaluation, int side
) noexcept nogil:
    """A side's chance of winning, and a little of its lead, so that it never stops trying."""
    cdef float rival = -1e9, lead
    cdef int other
    if (deal.winners >> side) & 1:
        return 1 + LEAD_SHARE * LARGEST_LEAD
    if is_out(deal, side):
        return -LEAD_SHARE * LARGEST_LEAD
    for other in range(deal.sides):
        if other != side and not is_out(deal, other):
            rival = max(rival, evaluation.totals[other])
    lead = (evaluation.totals[side] - rival) / scale.unit * lead_weight(deal, scale)
    return evaluation.wins[side] + LEAD_SHARE * LARGEST_LEAD * lead / (LARGEST_LEAD + abs(lead))


cdef inline int handicap(const Standing* deal, PointScale scale, int side) noexcept nogil:
    """Points that would level a match, if its lead is so large that `utility` would hardly see a few more, or 0."""
    cdef int behind = behind_by(deal, side)
    cdef float units = abs(behind) / scale.unit * lead_weight(deal, scale)
    return behind if units > 2 * LARGEST_LEAD else 0


cdef inline float advantage_per_utility(const Standing* deal, PointScale scale, float chance) noexcept nogil:
    """For a side with this chance of winning."""
    return 10 / (lead_weight(deal, scale) * (chance * (1 - chance) + LEAST_SLOPE))
