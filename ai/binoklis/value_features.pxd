# What the value network is told of Binoklis: every hand, but not the order of the stock.
# The comment on a block names its dimensions. "Late" is whether the stock is gone.

from cardtable.ai.binoklis.prospects cimport Prospects, find_prospects, meld_class, stock_cards
from cardtable.ai.binoklis.score_features cimport MARGINS, ScoreRows, put_reach, put_score
from cardtable.ai.binoklis.summaries cimport (
    POWERS,
    ROLES,
    SPLITS,
    SUIT_ROLES,
    THREE_WAY_SPLITS,
    TOPS,
    count_in,
    draws_left,
    low_count,
    power,
    role,
    split,
    suit_role,
    three_way_split,
    tops,
)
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
    JACK,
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

cdef enum Phase:
    LEADING, ABOUT_TO_DRAW, FOLLOWING, LEADING_IN_OPENING_MELDS

cdef extern from *:
    const float FAINT_HOPE "0.03f"  # a smaller chance of a meld is not worth an input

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

# Where each suit's cards are. A split is between the mover and the next seat, and the third way is the stock.
cdef struct SuitRows:
    Row lengths[2][2][8][8]  # late, trump, the mover's, the next seat's
    Row guards[2][SPLITS][SPLITS][5][5]  # trump, aces, tens, the mover's low cards, the next seat's
    Row aces_and_tens[2][THREE_WAY_SPLITS][THREE_WAY_SPLITS]  # trump
    Row kings_and_queens[SUIT_ROLES][THREE_WAY_SPLITS][THREE_WAY_SPLITS]
    Row jacks_and_nines[SUIT_ROLES][THREE_WAY_SPLITS][THREE_WAY_SPLITS]
    Row late_high[2][SPLITS][SPLITS][SPLITS]  # trump, aces, tens, kings
    Row late_low[2][SPLITS][SPLITS][SPLITS]  # trump, queens, jacks, nines
    # With more than two players.
    Row all_lengths[2][4][4][4][4]  # trump, each seat's from the mover on
    Row far_tops[2][TOPS][TOPS]  # trump, the third seat's, the fourth's

cdef struct ValueRows:
    ScoreRows score
    Row tricks_left[25][2]  # following
    Row phase[15][4]  # draws left, `Phase`
    Row turned_power[POWERS]
    Row turned_role[ROLES]
    Row stock_trumps
    Row stock_aces
    Row stock_tens
    Row trick_points
    Row trick_winner[MAX_SEATS][8]  # cards played, 4 + its seat less the mover's
    Row answers[2][POWERS][2][2][2]  # late, the winning card, can follow, can win by a trump, can win in suit
    Row led_suit[2][POWERS][TOPS][2]  # late, the led card, the mover's tops in its suit, has a lower card there
    Row led_lengths[2][POWERS][5][5]  # late, the led card, the mover's length in its suit, the next seat's
    SuitRows suit
    HandRows hands[MAX_SEATS]  # from the mover on
    ScoreRows between_deals


cdef inline Phase phase_of(const Deal* deal) noexcept nogil:
    if deal.trick_size:
        return FOLLOWING
    if deal.must_draw:
        return ABOUT_TO_DRAW
    return LEADING_IN_OPENING_MELDS if deal.opening_melds else LEADING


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
            put(out, &rows.meld_chance[meld_class(deal, meld)][chance == 1], chance if chance > FAINT_HOPE else 0)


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
    cdef Cards theirs = deal.hands[seat_after(&deal.standing, seat)]
    cdef int length = clamp(count_in(hand, whole_suit(led)), 4)
    cdef int their_length = clamp(count_in(theirs, whole_suit(led)), 4)
    one_hot(out, &rows.led_lengths[late][power(deal, deal.trick[0])][length][their_length])
    one_hot(out, &rows.led_suit[late][power(deal, deal.trick[0])][tops(hand, led)][has_lower])


cdef inline void put_suit(
    FeatureWriter* out, const SuitRows* rows, const Deal* deal, Cards own, Cards theirs, Cards stock, int suit
) noexcept nogil:
    cdef int splits[6]
    cdef int rank, late = not stock, trump = suit == deal.trump, kind = suit_role(deal, suit)
    cdef int length = clamp(count_in(own, whole_suit(suit)), 7)
    cdef int their_length = clamp(count_in(theirs, whole_suit(suit)), 7)
    cdef int aces = split(own, theirs, 8 * suit + ACE), tens = split(own, theirs, 8 * suit + TEN)
    one_hot(out, &rows.lengths[late][trump][length][their_length])
    one_hot(out, &rows.guards[trump][aces][tens][clamp(low_count(own, suit), 4)][clamp(low_count(theirs, suit), 4)])
    if late:
        for rank in range(TEN):
            splits[rank] = split(own, theirs, 8 * suit + rank)
        one_hot(out, &rows.late_high[trump][aces][tens][splits[<int>KING]])
        one_hot(out, &rows.late_low[trump][splits[<int>QUEEN]][splits[<int>JACK]][splits[<int>NINE]])
    else:
        for rank in range(6):
            splits[rank] = three_way_split(own, theirs, stock, 8 * suit + rank)
        one_hot(out, &rows.aces_and_tens[trump][splits[<int>ACE]][splits[<int>TEN]])
        one_hot(out, &rows.kings_and_queens[kind][splits[<int>KING]][splits[<int>QUEEN]])
        one_hot(out, &rows.jacks_and_nines[kind][splits[<int>JACK]][splits[<int>NINE]])


cdef inline void put_suit_of_many(FeatureWriter* out, const SuitRows* rows, const Deal* deal, int suit) noexcept nogil:
    cdef Cards hands[MAX_SEATS]
    cdef int lengths[MAX_SEATS]
    cdef int seat = deal.standing.to_move, trump = suit == deal.trump, steps
    for steps in range(MAX_SEATS):
        hands[steps] = deal.hands[seat] if steps < deal.standing.players else 0
        lengths[steps] = clamp(count_in(hands[steps], whole_suit(suit)), 3)
        seat = seat_after(&deal.standing, seat)
    one_hot(out, &rows.all_lengths[trump][lengths[0]][lengths[1]][lengths[2]][lengths[3]])
    one_hot(out, &rows.far_tops[trump][tops(hands[2], suit)][tops(hands[3], suit)])


cdef inline void put_deal(FeatureWriter* out, const ValueRows* rows, const Deal* deal) noexcept nogil:
    cdef int seat = deal.standing.to_move, late = deal.stock_size == 0, draws = draws_left(deal)
    cdef int suit, steps
    cdef Cards stock = stock_cards(deal), own = deal.hands[seat], theirs = deal.hands[seat_after(&deal.standing, seat)]
    cdef bint melding
    put_score(out, &rows.score, deal)
    one_hot(out, &rows.tricks_left[deal.tricks_left][deal.trick_size > 0])
    one_hot(out, &rows.phase[clamp(draws, 14)][<int>phase_of(deal)])
    put(out, &rows.turned_power[power(deal, deal.stock[0])], not late)
    put(out, &rows.turned_role[role(deal, deal.stock[0])], 0 < draws <= 3)
    put(out, &rows.stock_trumps, count_in(stock, whole_suit(deal.trump)) / <float>4)
    put(out, &rows.stock_aces, count_in(stock, whole_rank(ACE)) / <float>4)
    put(out, &rows.stock_tens, count_in(stock, whole_rank(TEN)) / <float>4)
    if deal.trick_size:
        put_trick(out, rows, deal)
    for suit in range(4):
        put_suit(out, &rows.suit, deal, own, theirs, stock, suit)
        if deal.standing.players > 2:
            put_suit_of_many(out, &rows.suit, deal, suit)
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
