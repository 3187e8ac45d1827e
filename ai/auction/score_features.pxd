# The score and the rules, which both the policy and the value are told.

from cardtable.ai.auction.counting cimport per_point
from cardtable.ai.nn.features cimport side_after
from cardtable.ai.nn.inputs cimport FeatureWriter, Row, clamp, put, two_hot
from cardtable.engine.auction.layout cimport Deal, Options
from cardtable.engine.core cimport MAX_SEATS, Standing, is_out
from cardtable.engine.tricks.cards cimport JACK, QUEEN, SEVEN, faces_of, whole_rank
from cardtable.engine.tricks.play cimport ALWAYS, TRUMP_LEADS, points_of

cdef enum:
    NEEDS = 21  # see `need_place`

cdef struct SideRows:
    Row need[NEEDS]
    Row lead_over[15]
    Row is_out

cdef struct RulesRows:
    Row need_not_beat[2]  # ever, but on trump leads
    Row spares_partner
    Row must_bid_out
    Row low_cards_count[2]  # the queen, the jack too
    Row kitty
    Row cards_passed[5]
    Row sevens
    Row marriage_needed
    Row nobody_is_stuck
    Row least_meld
    Row bonus_after_set
    Row half_bid_bonus

cdef struct ScoreRows:
    SideRows sides[MAX_SEATS]
    Row deals_left[4]
    RulesRows rules


cdef inline float need_place(float need) noexcept nogil:
    """How far a side is from the target, on a scale that is fine while it could get there in this deal."""
    return 1 + need / 50 if need < 600 else 13 + (need - 600) / 300


cdef inline void put_rules(FeatureWriter* out, const RulesRows* rows, const Options* options) noexcept nogil:
    put(out, &rows.need_not_beat[options.tricks.must_beat == TRUMP_LEADS], options.tricks.must_beat != ALWAYS)
    put(out, &rows.spares_partner, options.tricks.spares_partner)
    put(out, &rows.must_bid_out, options.must_bid_out)
    put(out, &rows.low_cards_count[points_of(&options.tricks, JACK) > 0], points_of(&options.tricks, QUEEN) > 0)
    put(out, &rows.kitty, options.kitty_size > 0)
    put(out, &rows.cards_passed[options.cards_passed], options.cards_passed > 0)
    put(out, &rows.sevens, faces_of(options.pack) & whole_rank(SEVEN) != 0)
    put(out, &rows.marriage_needed, options.marriage_needed)
    put(out, &rows.nobody_is_stuck, not options.stuck_bid)
    put(out, &rows.least_meld, options.least_meld * per_point(options) / 100)
    put(out, &rows.bonus_after_set, options.bonus_after_set)
    put(out, &rows.half_bid_bonus, options.half_bid_bonus)


cdef inline void put_score(FeatureWriter* out, const ScoreRows* rows, const Deal* deal) noexcept nogil:
    """The scores are those before this deal, or once it is over, those after it."""
    cdef const Standing* standing = &deal.standing
    cdef float scale = per_point(&deal.options)
    cdef int steps, side, own = standing.scores[side_after(standing, 0)]
    for steps in range(standing.sides):
        side = side_after(standing, steps)
        two_hot(out, rows.sides[steps].need, need_place(scale * (standing.target - standing.scores[side])))
        put(out, &rows.sides[steps].is_out, is_out(standing, side))
        if steps:
            two_hot(out, rows.sides[steps].lead_over, 7 + scale * (own - standing.scores[side]) / 150)
    put(out, &rows.deals_left[clamp(standing.deals_left - 1, 3)], standing.deals_left <= 4)
    put_rules(out, &rows.rules, &deal.options)
