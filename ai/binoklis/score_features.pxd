# The score and the rules, which both the policy and the value are told.

from cardtable.ai.nn.features cimport side_after, table_kind
from cardtable.ai.nn.inputs cimport FeatureWriter, Row, one_hot, put, two_hot
from cardtable.engine.binoklis.cards cimport Faces
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.core cimport MAX_SEATS, Standing, is_out

cdef enum:
    MARGINS = 4  # see `put_reach`
    WITHIN_REACH = 22  # points: a trick of two aces

cdef struct SideRows:
    Row need[24]
    Row is_out
    Row lead_over[13]

cdef struct ScoreRows:
    SideRows sides[MAX_SEATS]
    Row table_kind[4]
    Row must_beat[2]  # on trump leads, always
    Row declare_before_draw


cdef inline float need_place(float need) noexcept nogil:
    """How far a side is from the target, on a scale that is fine while it could get there in this deal."""
    if need < 180:
        return 1 + need / 15
    if need < 600:
        return 13 + (need - 180) / 60
    return 20 + (need - 600) / 200


cdef inline void put_reach(FeatureWriter* out, const Row* margins, int short_by) noexcept nogil:
    """Whether a side would reach the target, or would with a cheap card, a dear one or a rich trick more."""
    put(out, &margins[(short_by > 0) + (short_by > 4) + (short_by > 11)], short_by <= WITHIN_REACH)


cdef inline void put_score(FeatureWriter* out, const ScoreRows* rows, const Deal* deal) noexcept nogil:
    cdef const Standing* standing = &deal.standing
    cdef int steps, side, own = standing.totals[side_after(standing, 0)]
    for steps in range(standing.sides):
        side = side_after(standing, steps)
        two_hot(out, rows.sides[steps].need, need_place(standing.target - standing.totals[side]))
        put(out, &rows.sides[steps].is_out, is_out(standing, side))
        if steps:
            two_hot(out, rows.sides[steps].lead_over, 6 + (own - standing.totals[side]) / <float>100)
    one_hot(out, &rows.table_kind[table_kind(standing)])
    put(out, &rows.must_beat[deal.options.leads_to_beat == ~<Faces>0], deal.options.leads_to_beat != 0)
    put(out, &rows.declare_before_draw, deal.options.declare_before_draw)
