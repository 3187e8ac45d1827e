# What the policy is told of Binoklis: what the seat to move sees, and what each of its moves would do.
# The comment on a block names its dimensions. "Late" is whether the draws are over, and "live" cards are those in
# other hands and the stock.

from libc.stdint cimport uint32_t
from libc.string cimport memset

from cardtable.ai.binoklis.prospects cimport Prospects, find_prospects, meld_class, stock_cards
from cardtable.ai.binoklis.score_features cimport MARGINS, WITHIN_REACH, ScoreRows, put_reach, put_score
from cardtable.ai.binoklis.summaries cimport (
    POWERS,
    ROLES,
    SPLITS,
    SUIT_ROLES,
    TOPS,
    count_in,
    draws_left,
    low_count,
    other_hands,
    other_melds,
    power,
    role,
    split,
    suit_role,
    tops,
)
from cardtable.ai.nn.inputs cimport (
    FeatureBatch,
    FeatureWriter,
    Row,
    clamp,
    end_option,
    end_shared,
    one_hot,
    put,
    writer_for,
)
from cardtable.engine.binoklis.cards cimport (
    ACE,
    FACES,
    JACK,
    KING,
    NINE,
    QUEEN,
    TEN,
    Cards,
    Faces,
    copies,
    minus,
    once,
    plus,
    points,
    rank_of,
    suit_of,
    whole_suit,
    without,
)
from cardtable.engine.binoklis.clues cimport known_to_hold
from cardtable.engine.binoklis.deal cimport CLAIM, DECLARE, DRAW, beating
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.melds cimport EIGHT, MELD_COUNT, family_of, meld_cards, meld_points
from cardtable.engine.bits cimport lowest, size
from cardtable.engine.core cimport MAX_SEATS, Moves, Standing, behind_by, seat_after, side_of

cdef enum:
    STAGES = 4  # with no draws left, one or two, three or four, or more
    PASS_AGES = 6
    ANNOUNCEMENTS = DRAW - DECLARE + 1

cdef struct AnnouncementRows:
    Row kind[ANNOUNCEMENTS][STAGES]
    # These four are by draws left.
    Row points[8]
    Row points_forgone[8]
    Row bigger_in_family[8]
    Row smaller_in_family[8]
    Row reaches_target

cdef struct PlayRows:
    Row power[2][2][2][POWERS]  # late, following, wins
    Row role[STAGES][ROLES]
    Row answer[2][POWERS][3][6]  # late, the winning card; in its suit, a discard or a trump; rank
    Row higher[2][2][2][5][3]  # late, following, trump, how many are live, how many are held
    Row lengths[2][2][2][7][8]  # late, following, trump, the rest of the suit held, live
    Row tops[2][3][TOPS][TOPS]  # late; a low card, a ten or an ace; held, live
    Row copies[2][6][2][2]  # late, rank, the other copy is held, is live
    Row face_up[POWERS]
    Row spoils_ready_melds[STAGES]
    Row spoils_hoped_melds[STAGES]
    Row wins_for_best_meld[6]  # draws left
    Row wins_for_any_meld[6]  # draws left
    Row at_stake[2][2][2][2]  # late, the side is winning, last to play, wins
    Row leads_into_a_meld[POWERS][2][2]  # a higher card is shown, a trump is shown
    Row own_reach[2][2][2][MARGINS]  # late, following, wins
    Row rival_reach[2][2][2][MARGINS]  # late, following, wins
    Row leads_a_dead_suit[2][2]  # trump, trumps are live

# One suit of the hand. A split is between the hand and the live cards.
# A play takes its suit's rows away and adds those for what it leaves, so the network sees the hand as it would be.
cdef struct SuitRows:
    Row guards[2][SPLITS][SPLITS][5][6]  # trump, aces, tens, low cards held, live
    Row meld_cards[SUIT_ROLES][SPLITS][SPLITS][SPLITS]  # kings, queens, jacks

# What is known of each other seat, when there are several. They are numbered from the next, and a partner is last.
cdef struct ClueRows:
    Row trumps[MAX_SEATS][2][5]  # is yet to play; has none, or 1 + those that it is known to hold
    Row suit[MAX_SEATS][2][2][3][2][6]  # is yet to play; trump; a low card, a ten or an ace; it wins; see `suit_clue`

cdef struct PolicyRows:
    ScoreRows score
    SuitRows suit
    ClueRows clues
    Row shown_trumps[STAGES][5]
    Row progress[26][2]  # tricks left if late, and otherwise 12 + draws left; following
    Row melds_ready[4][STAGES]
    Row best_meld[STAGES]
    Row own_trumps[2][2][8]  # late, following
    Row live_trumps[2][2][10]  # late, following
    Row last_draw[ROLES]  # the turned card
    Row turned[6][2]  # its rank, a nine of trump is held
    Row others_face_up
    Row shown_suit[SUIT_ROLES][32]  # the set of its ranks from the jack up that lie face up in other hands
    Row next_passed[STAGES][2][PASS_AGES]  # following; see `pass_age`
    Row trick[MAX_SEATS][2][2]  # cards played, last to play, the side is winning
    AnnouncementRows announcement
    PlayRows play

# What is worked out once for all the moves.
cdef struct Turn:
    Cards hand
    Cards live
    Cards shown  # face up in other hands
    Faces winning
    int draws
    int stage
    bint late
    bint following
    bint last
    bint side_is_winning
    int own_need  # after its best meld
    int rival_need
    int own_lengths[4]
    int live_lengths[4]
    Prospects melds
    # By face: the worth of the melds that need it.
    float ready_worth[FACES]
    float hoped_worth[FACES]


cdef inline void weigh_meld_cards(const Deal* deal, Turn* turn) noexcept nogil:
    cdef Cards pool = minus(turn.live, turn.shown)
    cdef Prospects* melds = &turn.melds
    cdef Faces faces
    cdef float worth
    cdef int meld
    memset(turn.ready_worth, 0, sizeof(turn.ready_worth))
    memset(turn.hoped_worth, 0, sizeof(turn.hoped_worth))
    melds.ready = melds.best = melds.total = 0
    melds.hope = 0
    if turn.late and not deal.declarable:
        return
    find_prospects(deal, deal.standing.to_move, pool, turn.draws / <float>max(1, size(pool)), melds)
    for meld in range(MELD_COUNT):
        if (melds.ready >> meld) & 1 or (meld < EIGHT and melds.chances[meld]):
            faces, worth = melds.vital[meld], meld_points(deal, meld) / <float>50
            while faces:
                if (melds.ready >> meld) & 1:
                    turn.ready_worth[lowest(faces)] += worth
                else:
                    turn.hoped_worth[lowest(faces)] += 2 * worth * melds.chances[meld]
                faces &= faces - 1


cdef inline void read_turn(const Deal* deal, Turn* turn) noexcept nogil:
    cdef const Standing* standing = &deal.standing
    cdef int seat = standing.to_move, side = side_of(standing, seat), suit
    cdef int need = standing.target - standing.totals[side]
    turn.hand, turn.shown = deal.hands[seat], other_melds(deal, seat)
    turn.live = plus(other_hands(deal, seat), stock_cards(deal))
    turn.draws = draws_left(deal)
    turn.stage, turn.late = clamp((turn.draws + 1) >> 1, STAGES - 1), turn.draws == 0
    turn.following, turn.last = deal.trick_size > 0, deal.trick_size + 1 == standing.players
    turn.winning = beating(deal, deal.winning_face) if turn.following else 0
    turn.side_is_winning = turn.following and side_of(standing, deal.winner) == side
    weigh_meld_cards(deal, turn)
    turn.own_need, turn.rival_need = need - turn.melds.best, need - behind_by(standing, side)
    for suit in range(4):
        turn.own_lengths[suit] = count_in(turn.hand, whole_suit(suit))
        turn.live_lengths[suit] = count_in(turn.live, whole_suit(suit))


cdef inline void put_guards(
    FeatureWriter* out, const SuitRows* rows, const Deal* deal, Cards hand, Cards live, int suit, int sign
) noexcept nogil:
    cdef int aces = split(hand, live, 8 * suit + ACE), tens = split(hand, live, 8 * suit + TEN)
    cdef int held = clamp(low_count(hand, suit), 4)
    put(out, &rows.guards[suit == deal.trump][aces][tens][held][clamp(low_count(live, suit), 5)], sign)


cdef inline void put_meld_cards(
    FeatureWriter* out, const SuitRows* rows, const Deal* deal, Cards hand, Cards live, int suit, int sign
) noexcept nogil:
    cdef int kings = split(hand, live, 8 * suit + KING), queens = split(hand, live, 8 * suit + QUEEN)
    put(out, &rows.meld_cards[suit_role(deal, suit)][kings][queens][split(hand, live, 8 * suit + JACK)], sign)


cdef inline void put_hand_left(
    FeatureWriter* out, const SuitRows* rows, const Deal* deal, const Turn* turn, int face
) noexcept nogil:
    cdef Cards left = without(turn.hand, face)
    put_guards(out, rows, deal, turn.hand, turn.live, suit_of(face), -1)
    put_guards(out, rows, deal, left, turn.live, suit_of(face), 1)
    if not turn.late and JACK <= rank_of(face) <= KING:
        put_meld_cards(out, rows, deal, turn.hand, turn.live, suit_of(face), -1)
        put_meld_cards(out, rows, deal, left, turn.live, suit_of(face), 1)


cdef inline int suit_clue(const Deal* deal, int seat, int face) noexcept nogil:
    """The seat is known to hold none, one or more of the suit; a higher card; is void but may trump; or cannot."""
    cdef Faces suit = whole_suit(suit_of(face))
    if (deal.clues[seat].void_suits >> suit_of(face)) & 1:
        return 4 + ((deal.clues[seat].void_suits >> deal.trump) & 1)
    if once(known_to_hold(deal, seat)) & beating(deal, face) & suit:
        return 3
    return clamp(count_in(known_to_hold(deal, seat), suit), 2)


cdef inline void put_clues(
    FeatureWriter* out, const ClueRows* rows, const Deal* deal, const Turn* turn, int face
) noexcept nogil:
    """Those that bear on a play, or with a `face` of -1, on every move."""
    cdef const Standing* standing = &deal.standing
    cdef int seat = standing.to_move, steps, who, trumps, height = clamp(rank_of(face) - TEN + 1, 2)
    cdef bint trump = suit_of(face) == deal.trump, to_play, wins
    for steps in range(1, standing.players):
        seat = seat_after(standing, seat)
        who = MAX_SEATS - 1 if side_of(standing, seat) == side_of(standing, standing.to_move) else steps - 1
        to_play = deal.trick_size + steps < standing.players
        if face < 0:
            trumps = 1 + clamp(count_in(known_to_hold(deal, seat), whole_suit(deal.trump)), 3)
            one_hot(out, &rows.trumps[who][to_play][0 if (deal.clues[seat].void_suits >> deal.trump) & 1 else trumps])
        else:
            wins = not turn.following or (turn.winning >> face) & 1
            one_hot(out, &rows.suit[who][to_play][trump][height][wins][suit_clue(deal, seat, face)])


cdef inline int pass_age(const Deal* deal, int seat) noexcept nogil:
    """The tricks since the seat showed that it had nothing to declare. The last value is for never."""
    cdef int passed_at = deal.clues[seat].passed_at
    return clamp(passed_at - deal.tricks_left, PASS_AGES - 2) if passed_at else PASS_AGES - 1


cdef inline void put_draws(
    FeatureWriter* out, const PolicyRows* rows, const Deal* deal, const Turn* turn
) noexcept nogil:
    """What matters only while the stock lasts."""
    cdef int suit, shown, next_seat = seat_after(&deal.standing, deal.standing.to_move)
    for suit in range(4):
        shown = (once(turn.shown) >> (8 * suit + JACK)) & 31
        put_meld_cards(out, &rows.suit, deal, turn.hand, turn.live, suit, 1)
        put(out, &rows.shown_suit[suit_role(deal, suit)][shown], shown != 0)
    one_hot(out, &rows.turned[rank_of(deal.stock[0])][copies(turn.hand, 8 * deal.trump + NINE) > 0])
    one_hot(out, &rows.next_passed[turn.stage][turn.following][pass_age(deal, next_seat)])
    one_hot(out, &rows.shown_trumps[turn.stage][clamp(count_in(turn.shown, whole_suit(deal.trump)), 4)])
    put(out, &rows.last_draw[role(deal, deal.stock[0])], turn.draws == 1)


cdef inline void put_turn(
    FeatureWriter* out, const PolicyRows* rows, const Deal* deal, const Turn* turn
) noexcept nogil:
    cdef int suit
    put_score(out, &rows.score, deal)
    for suit in range(4):
        put_guards(out, &rows.suit, deal, turn.hand, turn.live, suit, 1)
    if not turn.late:
        put_draws(out, rows, deal, turn)
    if deal.standing.players > 2:
        put_clues(out, &rows.clues, deal, turn, -1)
    one_hot(out, &rows.progress[deal.tricks_left if turn.late else 12 + clamp(turn.draws, 13)][turn.following])
    one_hot(out, &rows.melds_ready[clamp(size(turn.melds.ready), 3)][turn.stage])
    put(out, &rows.best_meld[turn.stage], min(turn.melds.best, 300) / <float>100)
    one_hot(out, &rows.own_trumps[turn.late][turn.following][clamp(turn.own_lengths[deal.trump], 7)])
    one_hot(out, &rows.live_trumps[turn.late][turn.following][clamp(turn.live_lengths[deal.trump], 9)])
    put(out, &rows.others_face_up, size(turn.shown) / <float>4)
    put(out, &rows.trick[deal.trick_size][turn.last][turn.side_is_winning], turn.following)


cdef inline void put_announcement(
    FeatureWriter* out, const AnnouncementRows* rows, const Deal* deal, const Turn* turn, int move
) noexcept nogil:
    cdef int meld = move - DECLARE, draws = clamp(turn.draws, 7), other
    cdef uint32_t rest = turn.melds.ready
    cdef float bigger = 0, smaller = 0
    one_hot(out, &rows.kind[meld_class(deal, meld)][turn.stage])
    if move >= CLAIM:
        return
    cdef int worth = meld_points(deal, meld), side = side_of(&deal.standing, deal.standing.to_move)
    # Within a family, the smaller meld must come first if both are to count.
    while rest:
        other = lowest(rest)
        rest &= rest - 1
        if other != meld and family_of(other) == family_of(meld) and meld_cards(deal, other) & meld_cards(deal, meld):
            bigger += meld_points(deal, other) > worth
            smaller += meld_points(deal, other) < worth
    put(out, &rows.points[draws], min(worth, 400) / <float>50)
    put(out, &rows.points_forgone[draws], min(turn.melds.best - worth, 400) / <float>50)
    put(out, &rows.bigger_in_family[draws], bigger)
    put(out, &rows.smaller_in_family[draws], smaller)
    put(out, &rows.reaches_target, deal.standing.totals[side] + worth >= deal.standing.target)


cdef inline void put_play(
    FeatureWriter* out, const PlayRows* rows, const Deal* deal, const Turn* turn, int face
) noexcept nogil:
    cdef int suit = suit_of(face), rank = rank_of(face), at_stake = deal.trick_points + points(face)
    cdef bint late = turn.late, following = turn.following
    cdef bint trump = suit == deal.trump, wins = (turn.winning >> face) & 1
    cdef Faces higher = beating(deal, face) & whole_suit(suit), shown = once(turn.shown)
    cdef bint shown_trump
    cdef int answer = 0 if suit == suit_of(deal.winning_face) else 1 + trump
    cdef int higher_live = clamp(count_in(turn.live, higher), 4), higher_held = clamp(count_in(turn.hand, higher), 2)
    cdef int rest_held = clamp(turn.own_lengths[suit] - 1, 6), live = clamp(turn.live_lengths[suit], 7)
    one_hot(out, &rows.power[late][following][wins][power(deal, face)])
    if not late:
        one_hot(out, &rows.role[turn.stage][role(deal, face)])
    if following:
        one_hot(out, &rows.answer[late][power(deal, deal.winning_face)][answer][rank])
    one_hot(out, &rows.higher[late][following][trump][higher_live][higher_held])
    one_hot(out, &rows.lengths[late][following][trump][rest_held][live])
    one_hot(out, &rows.tops[late][clamp(rank - TEN + 1, 2)][tops(turn.hand, suit)][tops(turn.live, suit)])
    one_hot(out, &rows.copies[late][rank][copies(turn.hand, face) - 1][copies(turn.live, face) > 0])
    put(out, &rows.face_up[power(deal, face)], copies(deal.face_up[deal.standing.to_move], face))
    put(out, &rows.spoils_ready_melds[turn.stage], min(turn.ready_worth[face], 6))
    put(out, &rows.spoils_hoped_melds[turn.stage], min(turn.hoped_worth[face], 6))
    put(out, &rows.wins_for_best_meld[clamp(turn.draws, 5)], wins * min(turn.melds.best, 300) / <float>50)
    put(out, &rows.wins_for_any_meld[clamp(turn.draws, 5)], wins and turn.melds.ready != 0)
    if following:
        put(out, &rows.at_stake[late][turn.side_is_winning][turn.last][wins], at_stake / 10.)
    else:
        shown_trump = shown & whole_suit(deal.trump) != 0
        one_hot(out, &rows.leads_into_a_meld[power(deal, face)][shown & higher != 0][shown_trump])
    if min(turn.own_need, turn.rival_need) <= WITHIN_REACH + at_stake:
        put_reach(out, rows.own_reach[late][following][wins], turn.own_need - at_stake)
        put_reach(out, rows.rival_reach[late][following][wins], turn.rival_need - at_stake)
    if late and not following:
        put(out, &rows.leads_a_dead_suit[trump][turn.live_lengths[deal.trump] > 0], not live)


cdef inline void write_policy_inputs(
    const PolicyRows* rows, const Deal* deal, const Moves* moves, FeatureBatch* batch
) noexcept nogil:
    cdef FeatureWriter out = writer_for(batch, rows)
    cdef Turn turn
    cdef int i
    read_turn(deal, &turn)
    put_turn(&out, rows, deal, &turn)
    end_shared(batch, &out)
    for i in range(moves.count):
        if moves.items[i] < DECLARE:
            put_play(&out, &rows.play, deal, &turn, moves.items[i])
            put_hand_left(&out, &rows.suit, deal, &turn, moves.items[i])
            if deal.standing.players > 2:
                put_clues(&out, &rows.clues, deal, &turn, moves.items[i])
        else:
            put_announcement(&out, &rows.announcement, deal, &turn, moves.items[i])
        end_option(batch, &out)
