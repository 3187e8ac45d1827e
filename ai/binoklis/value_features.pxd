# What the value network is told of Binoklis: every hand, but not the order of the stock.
# The comment on a block names its dimensions. "Late" is whether the stock is gone.

from cardtable.ai.binoklis.prospects cimport Prospects, find_prospects, meld_class, stock_cards
from cardtable.ai.binoklis.score_features cimport MARGINS, ScoreRows, put_reach, put_score
from cardtable.ai.binoklis.summaries cimport POWERS, ROLES, TOPS, count_in, draws_left, power, role, tops
from cardtable.ai.nn.inputs cimport (
    FeatureBatch,
    FeatureWriter,
    Row,
    clamp,
    end_shared,
    one_hot,
    put,
    two_hot,
    writer_for,
)
from cardtable.engine.binoklis.cards cimport (
    ACE,
    KING,
    NINE,
    QUEEN,
    TEN,
    Cards,
    Faces,
    once,
    suit_of,
    whole_rank,
    whole_suit,
)
from cardtable.engine.binoklis.deal cimport beating
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.melds cimport EIGHT
from cardtable.engine.bits cimport size
from cardtable.engine.core cimport MAX_SEATS, NOBODY, seat_after, side_of

cdef enum:
    MOMENTS = 3  # leading, free to declare, following

cdef struct HandRows:
    Row suit[2][2][TOPS][8]  # late, trump, its tops, its length
    Row trumps[2][64]  # late, the set of their ranks
    Row kings_and_queens[2]  # late
    Row nines[2]  # late
    Row reach[MARGINS]
    Row reach_with_trick[2][MOMENTS][MARGINS]  # late
    Row reach_with_best_meld[MOMENTS][MARGINS]
    Row reach_with_all_melds[MOMENTS][MARGINS]
    Row best_meld[6]  # draws left
    Row other_melds[6]  # draws left
    Row hoped_melds[6]  # draws left
    Row meld_to_declare
    Row melds_ready[5][6]  # how many, draws left
    Row face_up
    Row best_meld_less_need[7]
    Row meld_chance[EIGHT][2]  # its class, ready

cdef struct ValueRows:
    ScoreRows score
    Row tricks_left[25][2]  # following
    Row phase[15][4]  # draws left; leading, to draw, following, in the opening melds
    Row turned_power[POWERS]
    Row turned_role[ROLES]
    Row stock_trumps
    Row stock_aces
    Row stock_tens
    Row trick_points
    Row trick_winner[MAX_SEATS][8]  # cards played, 4 + its seat less the mover's
    Row answers[2][POWERS][2][2][2]  # late, the winning card, can follow, can win by a trump, can win in suit
    Row led_suit[2][POWERS][TOPS][2]  # late, the led card, the mover's tops in its suit, has a lower card there
    Row suit_tops[2][2][TOPS][TOPS]  # late, trump, the mover's, the next seat's
    Row suit_lengths[2][2][8][8]  # late, trump, the mover's, the next seat's
    HandRows hands[MAX_SEATS]  # from the mover on
    ScoreRows between_deals


cdef inline void put_melds(
    FeatureWriter* out, const HandRows* rows, const Deal* deal, int seat, Cards stock, int need, int moment
) noexcept nogil:
    cdef int draws = clamp(draws_left(deal), 5), meld
    cdef Prospects melds
    cdef float chance
    find_prospects(deal, seat, stock, <float>1 / deal.standing.players, &melds)
    put_reach(out, rows.reach_with_best_meld[moment], need - deal.trick_points - melds.best)
    put_reach(out, rows.reach_with_all_melds[moment], need - deal.trick_points - melds.total)
    put(out, &rows.best_meld[draws], melds.best / <float>100)
    put(out, &rows.other_melds[draws], (melds.total - melds.best) / <float>100)
    put(out, &rows.hoped_melds[draws], melds.hope / 100)
    put(out, &rows.meld_to_declare, melds.best / <float>100 if deal.declarable else 0)
    one_hot(out, &rows.melds_ready[clamp(size(melds.ready), 4)][draws])
    put(out, &rows.face_up, size(deal.face_up[seat]) / <float>4)
    if deal.stock_size:
        two_hot(out, rows.best_meld_less_need, 4 + (melds.best - need) / <float>30)
        for meld in range(EIGHT):
            chance = 1 if (melds.ready >> meld) & 1 else melds.chances[meld]
            put(out, &rows.meld_chance[meld_class(deal, meld)][chance == 1], chance)


cdef inline void put_hand(
    FeatureWriter* out, const HandRows* rows, const Deal* deal, int seat, Cards stock, bint melding
) noexcept nogil:
    cdef Cards hand = deal.hands[seat]
    cdef int suit, late = deal.stock_size == 0
    cdef int need = deal.standing.target - deal.standing.totals[side_of(&deal.standing, seat)]
    cdef int moment = 2 if deal.trick_size else deal.declarable != 0
    for suit in range(4):
        one_hot(out, &rows.suit[late][suit == deal.trump][tops(hand, suit)][clamp(count_in(hand, whole_suit(suit)), 7)])
    one_hot(out, &rows.trumps[late][(once(hand) >> 8 * deal.trump) & whole_suit(0)])
    put(out, &rows.kings_and_queens[late], count_in(hand, whole_rank(KING) | whole_rank(QUEEN)) / <float>4)
    put(out, &rows.nines[late], count_in(hand, whole_rank(NINE)) / <float>2)
    put_reach(out, rows.reach, need)
    put_reach(out, rows.reach_with_trick[late][moment], need - deal.trick_points)
    if melding:
        put_melds(out, rows, deal, seat, stock, need, moment)


cdef inline void put_trick(FeatureWriter* out, const ValueRows* rows, const Deal* deal) noexcept nogil:
    cdef int seat = deal.standing.to_move, late = deal.stock_size == 0, led = suit_of(deal.trick[0])
    cdef Cards hand = deal.hands[seat]
    cdef Faces in_suit = once(hand) & whole_suit(led), winning = once(hand) & beating(deal, deal.winning_face)
    cdef bint wins_by_trump = winning & whole_suit(deal.trump) != 0, wins_in_suit = winning & in_suit != 0
    cdef bint has_lower = in_suit & ~(whole_rank(ACE) | whole_rank(TEN)) != 0
    put(out, &rows.trick_points, deal.trick_points / <float>10)
    one_hot(out, &rows.trick_winner[deal.trick_size][4 + deal.winner - seat])
    one_hot(out, &rows.answers[late][power(deal, deal.winning_face)][in_suit != 0][wins_by_trump][wins_in_suit])
    one_hot(out, &rows.led_suit[late][power(deal, deal.trick[0])][tops(hand, led)][has_lower])


cdef inline void put_deal(FeatureWriter* out, const ValueRows* rows, const Deal* deal) noexcept nogil:
    cdef int seat = deal.standing.to_move, late = deal.stock_size == 0, draws = draws_left(deal)
    cdef int phase = 2 if deal.trick_size else deal.must_draw + 3 * deal.opening_melds
    cdef int suit, steps, own_length, their_length
    cdef Cards stock = stock_cards(deal), own = deal.hands[seat], theirs = deal.hands[seat_after(&deal.standing, seat)]
    cdef bint melding
    put_score(out, &rows.score, deal)
    one_hot(out, &rows.tricks_left[deal.tricks_left][deal.trick_size > 0])
    one_hot(out, &rows.phase[clamp(draws, 14)][phase])
    put(out, &rows.turned_power[power(deal, deal.stock[0])], not late)
    put(out, &rows.turned_role[role(deal, deal.stock[0])], 0 < draws <= 3)
    put(out, &rows.stock_trumps, count_in(stock, whole_suit(deal.trump)) / <float>4)
    put(out, &rows.stock_aces, count_in(stock, whole_rank(ACE)) / <float>4)
    put(out, &rows.stock_tens, count_in(stock, whole_rank(TEN)) / <float>4)
    if deal.trick_size:
        put_trick(out, rows, deal)
    for suit in range(4):
        own_length, their_length = count_in(own, whole_suit(suit)), count_in(theirs, whole_suit(suit))
        one_hot(out, &rows.suit_tops[late][suit == deal.trump][tops(own, suit)][tops(theirs, suit)])
        one_hot(out, &rows.suit_lengths[late][suit == deal.trump][clamp(own_length, 7)][clamp(their_length, 7)])
    for steps in range(deal.standing.players):
        melding = not late or deal.opening_melds or (deal.declarable and not steps)
        put_hand(out, &rows.hands[steps], deal, seat, stock, melding)
        seat = seat_after(&deal.standing, seat)


cdef inline void write_value_inputs(const ValueRows* rows, const Deal* deal, FeatureBatch* batch) noexcept nogil:
    cdef FeatureWriter out = writer_for(batch, rows)
    if deal.standing.to_move == NOBODY:
        put_score(&out, &rows.between_deals, deal)
    else:
        put_deal(&out, rows, deal)
    end_shared(batch, &out)
