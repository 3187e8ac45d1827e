# The score, the rules and how far the deal has gone, which both the policy and the value are told.
# The comment on a block names its dimensions. The "holder" is the side that would get the leftovers.

from cardtable.ai.nn.features cimport side_after, table_kind
from cardtable.ai.nn.inputs cimport FeatureWriter, Row, clamp, one_hot, put, two_hot
from cardtable.ai.tabinet.summaries cimport (
    FAR,
    ROUNDS,
    SAFE,
    can_have_most_cards,
    cards_lead,
    exposure,
    must_be_exact,
    need_of,
    points_left,
    rounds_left,
)
from cardtable.engine.bits cimport size
from cardtable.engine.core cimport MAX_SEATS, NOBODY, Standing, is_out, side_of
from cardtable.engine.tabinet.deal cimport MOST_CARDS, MOST_CARDS_POINTS, Deal, leftovers_side, points

cdef struct SideRows:
    Row is_out
    Row exact_need[44]
    Row need[18]  # where the target may be passed
    Row lead_over[15]

cdef struct ScoreRows:
    SideRows sides[MAX_SEATS]
    Row table_kind[4]
    Row seats_left[2]  # two, three
    Row tablas_stand
    Row most_cards
    Row leftovers_to_dealer
    Row forced_leftovers

# How a side stands to an exact target.
cdef struct TargetRows:
    Row need_after_all[2][FAR]  # early in the deal; if it took all that is left
    Row need_after_nothing[2][FAR]  # early in the deal; if it took nothing more
    Row exposure[ROUNDS][2][SAFE]  # is the holder
    Row exposure_to_table[2][SAFE]  # is the holder
    Row table_size[2][SAFE]  # is the holder, exposure
    Row most_cards[2][SAFE]  # is the holder, exposure
    Row points_left[2][23]  # is the holder

cdef struct ProgressRows:
    ScoreRows score
    Row cards_in_hands[ROUNDS][25]
    Row tabla_stands[2]  # it is the mover's
    Row holder[ROUNDS][3]  # nobody, the mover's side, another
    Row table_size[8]
    TargetRows target[2]  # the mover's side, any other
    Row pile[ROUNDS][MOST_CARDS + 1]
    Row cards_lead[ROUNDS][21]


cdef inline void put_need(FeatureWriter* out, const SideRows* rows, const Deal* deal, float need) noexcept nogil:
    if must_be_exact(deal):
        two_hot(out, rows.exact_need, need if need < FAR else FAR + (need - FAR) / 10)
    else:
        two_hot(out, rows.need, 3 + need / 4 if need < 40 else 13 + (need - 40) / 20)


cdef inline void put_score(FeatureWriter* out, const ScoreRows* rows, const Deal* deal) noexcept nogil:
    cdef const Standing* standing = &deal.standing
    cdef int steps, side, own = standing.totals[side_after(standing, 0)]
    for steps in range(standing.sides):
        side = side_after(standing, steps)
        if is_out(standing, side):
            one_hot(out, &rows.sides[steps].is_out)
            continue
        put_need(out, &rows.sides[steps], deal, standing.target - standing.totals[side])
        if steps:
            two_hot(out, rows.sides[steps].lead_over, 7 + (own - standing.totals[side]) / <float>5)
    one_hot(out, &rows.table_kind[table_kind(standing)])
    if deal.seats_dealt_in < standing.players:
        one_hot(out, &rows.seats_left[deal.seats_dealt_in - 2])
    put(out, &rows.tablas_stand, not deal.options.tablas_cancel)
    put(out, &rows.most_cards, deal.options.most_cards)
    put(out, &rows.leftovers_to_dealer, deal.options.leftovers_to_dealer)
    put(out, &rows.forced_leftovers, deal.options.forced_leftovers and must_be_exact(deal))


cdef inline void put_target(FeatureWriter* out, const TargetRows* rows, const Deal* deal, int side) noexcept nogil:
    cdef int rounds = rounds_left(deal), left = points_left(deal), need = need_of(deal, side)
    cdef int exposed = exposure(deal, side, left), exposed_to_table = exposure(deal, side, points(deal, deal.table))
    cdef int possible_bonus = MOST_CARDS_POINTS * can_have_most_cards(deal, side)
    cdef int likely_bonus = possible_bonus * (cards_lead(deal, side) > 8)
    cdef bint holder = leftovers_side(deal) == side
    put(out, &rows.need_after_all[rounds > 1][clamp(need - left - possible_bonus, FAR - 1)], need < FAR)
    put(out, &rows.need_after_nothing[rounds > 1][clamp(need - likely_bonus, FAR - 1)], need < FAR)
    if exposed < SAFE:
        one_hot(out, &rows.exposure[rounds][holder][exposed])
        put(out, &rows.exposure_to_table[holder][min(exposed_to_table, SAFE - 1)], exposed_to_table < SAFE)
        put(out, &rows.table_size[holder][exposed], min(size(deal.table), 20) / <float>10)
        put(out, &rows.most_cards[holder][exposed], can_have_most_cards(deal, side))
        one_hot(out, &rows.points_left[holder][clamp(left, 22)])


cdef inline void put_progress(FeatureWriter* out, const ProgressRows* rows, const Deal* deal) noexcept nogil:
    cdef const Standing* standing = &deal.standing
    cdef int side = side_of(standing, standing.to_move), holder = leftovers_side(deal)
    cdef int rounds = rounds_left(deal), steps
    put_score(out, &rows.score, deal)
    one_hot(out, &rows.cards_in_hands[rounds][deal.cards_in_hands])
    put(out, &rows.tabla_stands[deal.tabla_side == side], deal.tablas[deal.tabla_side] > 0)
    one_hot(out, &rows.holder[rounds][0 if holder == NOBODY else 1 + (holder != side)])
    two_hot(out, rows.table_size, size(deal.table) / <float>4)
    for steps in range(standing.sides):
        put_target(out, &rows.target[steps > 0], deal, side_after(standing, steps))
    one_hot(out, &rows.pile[rounds][clamp(size(deal.piles[side]), MOST_CARDS)])
    one_hot(out, &rows.cards_lead[rounds][clamp((cards_lead(deal, side) + 21) >> 1, 20)])
