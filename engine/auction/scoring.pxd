# What a deal scores, and whether it ends the match.

from libc.string cimport memset

from cardtable.engine.auction.layout cimport (
    MADE,
    NO_SCORE,
    OPEN_DURCH,
    POINTS,
    SET,
    THROWN_IN,
    UNDECIDED,
    Deal,
    Outcome,
)
from cardtable.engine.bits cimport lowest
from cardtable.engine.core cimport (
    BID_OUT,
    HIGHEST_SCORE,
    NOBODY,
    Standing,
    finish,
    finish_if_last_deal,
    is_out,
    leaders,
    side_of,
)
from cardtable.engine.tricks.cards cimport ACE, JACK, NINE, Cards, count_in, faces_of, whole_rank
from cardtable.engine.tricks.play cimport TrickRules, points_of

cdef enum:
    CONTRACT_POINTS = 1000  # for a Durch or a Bettel
    OPEN_DURCH_POINTS = 1500

# What a side has from a deal.
cdef struct Sheet:
    int melds
    int tricks
    int last_trick
    int buried
    int rounding
    int bonus
    int contract
    int penalty


cdef inline int sum_of(const Sheet* sheet) noexcept nogil:
    cdef int cards = sheet.tricks + sheet.last_trick + sheet.buried + sheet.rounding
    return sheet.melds + cards + sheet.bonus + sheet.contract + sheet.penalty


cdef inline int points_in(const TrickRules* rules, Cards cards) noexcept nogil:
    cdef int rank, points = 0
    for rank in range(JACK, ACE + 1 if faces_of(cards) else JACK):
        points += points_of(rules, rank) * count_in(cards, whole_rank(rank))
    return points


cdef inline int bidding_side(const Deal* deal) noexcept nogil:
    return side_of(&deal.standing, deal.bidder)


cdef inline int meld_of(const Deal* deal, int side) noexcept nogil:
    """What it will count, if it saves it."""
    cdef int meld = deal.seats[side].meld + (deal.seats[side + 2].meld if deal.standing.side_mask == 1 else 0)
    return meld if meld >= deal.options.least_meld else 0


cdef inline bint has_saved_meld(const Deal* deal, int side) noexcept nogil:
    if not deal.options.saves_meld_by_points:
        return deal.tricks.won[side] > 0
    cdef bint only_nines = not (faces_of(deal.seats[side].shown) | faces_of(deal.seats[side + 2].shown)) & ~whole_rank(
        NINE
    )
    return deal.tricks.taken[side] > 0 or only_nines


cdef inline int earn(const Deal* deal, int side, Sheet* sheet) noexcept nogil:
    """Fills in what a side has earned in a deal that was played out. Returns it, unrounded."""
    cdef int cards = deal.tricks.taken[side]
    memset(sheet, 0, sizeof(Sheet))
    cdef int buried = points_in(&deal.tricks.rules, deal.buried) if side == bidding_side(deal) else 0
    if cards + buried < deal.options.least_trick_points:
        return 0
    sheet.melds = meld_of(deal, side) if has_saved_meld(deal, side) else 0
    sheet.last_trick = deal.tricks.rules.last_trick_points * (side_of(&deal.standing, deal.tricks.winner) == side)
    sheet.tricks, sheet.buried = cards - sheet.last_trick, buried
    cards += buried
    sheet.rounding = (cards + 5) // 10 * 10 - cards if deal.options.is_binokel else 0
    return sheet.melds + cards


cdef inline int penalty_for_set(const Deal* deal) noexcept nogil:
    return deal.bid * (1 + deal.options.is_binokel)


cdef inline int contract_points(const Deal* deal) noexcept nogil:
    return OPEN_DURCH_POINTS if deal.contract == OPEN_DURCH else CONTRACT_POINTS


cdef inline void fill_sheet(const Deal* deal, int side, Sheet* sheet) noexcept nogil:
    """For a deal that is not over, it has what everyone has seen the side take so far."""
    memset(sheet, 0, sizeof(Sheet))
    if deal.outcome == NO_SCORE or deal.bidder == NOBODY:
        return
    cdef bint has_bid = side == bidding_side(deal)
    if deal.contract != POINTS:
        if has_bid and deal.outcome != UNDECIDED:
            sheet.contract = contract_points(deal) * (1 if deal.outcome == MADE else -1)
    elif deal.outcome == UNDECIDED:
        sheet.melds, sheet.tricks = meld_of(deal, side), deal.tricks.taken[side]
    elif has_bid and deal.outcome != MADE:
        sheet.penalty = -(penalty_for_set(deal) if deal.outcome == SET else deal.bid)
    else:
        if deal.outcome == THROWN_IN:
            sheet.melds = meld_of(deal, side)
        else:
            earn(deal, side, sheet)
        if deal.outcome == THROWN_IN or (deal.outcome == SET and deal.options.bonus_after_set):
            sheet.bonus = deal.bid // 2 if deal.options.half_bid_bonus else deal.options.bonus


cdef inline void add_up(Deal* deal) noexcept nogil:
    cdef Sheet sheet
    cdef int side
    for side in range(deal.standing.sides):
        fill_sheet(deal, side, &sheet)
        deal.standing.totals[side] = deal.standing.scores[side] + sum_of(&sheet)


cdef inline void end_deal(Deal* deal, Outcome outcome) noexcept nogil:
    cdef Standing* standing = &deal.standing
    cdef int side
    deal.outcome, standing.to_move = outcome, NOBODY
    add_up(deal)
    for side in range(standing.sides):
        standing.scores[side] = standing.totals[side]
    cdef int best = leaders(standing)
    side = bidding_side(deal)
    if outcome == MADE and standing.totals[side] >= standing.target and not is_out(standing, side):
        finish(standing, 1 << side, BID_OUT)
    elif not deal.options.must_bid_out and not best & (best - 1) and standing.totals[lowest(best)] >= standing.target:
        finish(standing, best, HIGHEST_SCORE)
    finish_if_last_deal(standing)


cdef inline void end_play(Deal* deal) noexcept nogil:
    """For a contract for points, after the last trick."""
    cdef Sheet sheet
    end_deal(deal, MADE if earn(deal, bidding_side(deal), &sheet) >= deal.bid else SET)
