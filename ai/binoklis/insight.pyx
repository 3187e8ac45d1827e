"""Binoklis, as the networks see it."""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from cardtable.ai.binoklis.prospects cimport Prospects, meld_class, stock_cards, survey
from cardtable.ai.binoklis.sight cimport count_in, draws_left, other_hands, other_melds, power, role, tops
from cardtable.ai.inputs cimport Pen, Sheet, end_part, mark, number, pen_for, put, slide, upto
from cardtable.ai.insight cimport Insight, Past, Pile, Suspects
from cardtable.ai.model cimport side_after
from cardtable.ai.processor cimport WideVoid, wide
from cardtable.engine.binoklis.cards cimport (
    ACE,
    FACES,
    PACK_SIZE,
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
    whole_rank,
    whole_suit,
    without,
)
from cardtable.engine.binoklis.deal cimport CLAIM, DECLARE, add_to_trick, apply, beating, list_moves, may_claim
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.melds cimport EIGHT, MELD_COUNT, family_of, meld_cards, meld_points
from cardtable.engine.binoklis.state cimport BinoklisState
from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport (
    MAX_SEATS,
    NOBODY,
    Move,
    Moves,
    Standing,
    State,
    behind_by,
    is_out,
    seat_after,
    side_of,
)
from cardtable.engine.rng cimport scramble

cdef enum:
    BETWEEN_DEALS = 5600  # the first of the rows that describe a finished deal
    HORIZON_WITHOUT_STOCK = 24  # no draws add noise, and the value judges several hands' tricks poorly


cdef inline void describe_need(Pen* pen, const Standing* standing, int side) noexcept nogil:
    """How far a side is from the target: finely while it could get there in this deal."""
    cdef float need = standing.target - standing.totals[side]
    slide(pen, 1 + need / 15 if need < 180 else 13 + (need - 180) / 60 if need < 600 else 20 + (need - 600) / 200, 24)


cdef inline void describe_reach(Pen* pen, int short_by, int case, int cases) noexcept nogil:
    """Whether a side would reach the target, or would with a cheap card, a dear one or a rich trick more."""
    put(pen, 4 * case + (short_by > 0) + (short_by > 4) + (short_by > 11), 4 * cases, short_by <= 22)


cdef inline void describe_standing(Pen* pen, const Deal* deal) noexcept nogil:
    cdef const Standing* standing = &deal.standing
    cdef int steps, side, base = pen.base
    cdef int own = standing.totals[side_after(standing, 0)]
    for steps in range(standing.sides):
        side = side_after(standing, steps)
        describe_need(pen, standing, side)
        number(pen, is_out(standing, side))
        if steps:
            slide(pen, 6 + (own - standing.totals[side]) / <float>100, 13)
    pen.base = base + 40 * MAX_SEATS
    mark(pen, standing.players - 2 + (standing.sides < standing.players), 4)
    put(pen, deal.options.leads_to_beat == ~<Faces>0, 2, deal.options.leads_to_beat != 0)
    number(pen, deal.options.declare_before_draw)


cdef inline void describe_hand(Pen* pen, const Deal* deal, int seat, Cards stock, bint melding) noexcept nogil:
    cdef Cards hand = deal.hands[seat]
    cdef int suit, meld, base = pen.base, late = deal.stock_size == 0, draws = draws_left(deal)
    cdef Prospects melds
    cdef float chance
    cdef int need = deal.standing.target - deal.standing.totals[side_of(&deal.standing, seat)]
    cdef int moment = 2 if deal.trick_size else deal.declarable != 0
    for suit in range(4):
        pen.base = base
        mark(pen, ((2 * late + (suit == deal.trump)) * 9 + tops(hand, suit)) * 8
             + upto(count_in(hand, whole_suit(suit)), 7), 288)
    mark(pen, 64 * late + ((once(hand) >> 8 * deal.trump) & 63), 128)
    put(pen, late, 2, count_in(hand, 0x0C0C0C0C) / <float>4)
    put(pen, late, 2, count_in(hand, 0x01010101) / <float>2)
    describe_reach(pen, need, 0, 1)
    describe_reach(pen, need - deal.trick_points, 3 * late + moment, 6)
    if melding:
        survey(deal, seat, stock, <float>1 / deal.standing.players, &melds)
        describe_reach(pen, need - deal.trick_points - melds.best, moment, 3)
        describe_reach(pen, need - deal.trick_points - melds.total, moment, 3)
        put(pen, upto(draws, 5), 6, melds.best / <float>100)
        put(pen, upto(draws, 5), 6, (melds.total - melds.best) / <float>100)
        put(pen, upto(draws, 5), 6, melds.hope / 100)
        number(pen, melds.best / <float>100 if deal.declarable else 0)
        mark(pen, 6 * upto(size(melds.ready), 4) + upto(draws, 5), 30)
        number(pen, size(deal.face_up[seat]) / <float>4)
        if deal.stock_size:
            slide(pen, 4 + (melds.best - need) / <float>30, 7)
            for meld in range(EIGHT):
                chance = 1 if (melds.ready >> meld) & 1 else melds.chances[meld]
                put(pen, 2 * meld_class(deal, meld) + (chance == 1), 0, chance)
    pen.base = base + 570


cdef inline void describe_whole(Pen* pen, const Deal* deal) noexcept nogil:
    cdef const Standing* standing = &deal.standing
    cdef int seat = standing.to_move, later = seat_after(standing, seat), late = deal.stock_size == 0
    cdef int suit, steps, kind, base, led = suit_of(deal.trick[0])
    cdef Cards stock = stock_cards(deal), mine = deal.hands[seat], theirs = deal.hands[later]
    cdef Faces trumps = whole_suit(deal.trump), winning = once(mine) & beating(deal, deal.winning_face)
    describe_standing(pen, deal)
    mark(pen, 2 * deal.tricks_left + (deal.trick_size > 0), 50)
    mark(pen, 4 * upto(draws_left(deal), 14) + (2 if deal.trick_size else deal.must_draw + 3 * deal.opening_melds), 64)
    put(pen, power(deal, deal.stock[0]), 12, not late)
    put(pen, role(deal, deal.stock[0]), 36, 0 < draws_left(deal) <= 3)
    number(pen, count_in(stock, trumps) / <float>4)
    number(pen, count_in(stock, whole_rank(ACE)) / <float>4)
    number(pen, count_in(stock, whole_rank(TEN)) / <float>4)
    number(pen, deal.trick_points / <float>10)
    put(pen, (deal.winner - seat) % standing.players + 4 + 8 * deal.trick_size, 32, deal.trick_size > 0)
    # How the seat to move can answer: by beating the trick in suit, by trumping it, or by following.
    kind = (winning & whole_suit(led) != 0) + 2 * (winning & trumps != 0) + 4 * (once(mine) & whole_suit(led) != 0)
    put(pen, (12 * late + power(deal, deal.winning_face)) * 8 + kind, 192, deal.trick_size > 0)
    put(pen, ((12 * late + power(deal, deal.trick[0])) * 9 + tops(mine, led)) * 2
        + (once(mine) & (0x0F << 8 * led) != 0), 432, deal.trick_size > 0)
    base = pen.base
    for suit in range(4):
        pen.base = base
        kind = 2 * late + (suit == deal.trump)
        mark(pen, (kind * 9 + tops(mine, suit)) * 9 + tops(theirs, suit), 324)
        mark(pen, (kind * 8 + upto(count_in(mine, whole_suit(suit)), 7)) * 8
             + upto(count_in(theirs, whole_suit(suit)), 7), 256)
    for steps in range(standing.players):
        describe_hand(pen, deal, seat, stock, not late or deal.opening_melds or (deal.declarable and not steps))
        seat = seat_after(standing, seat)


cdef inline void describe_options(const Deal* deal, const Moves* moves, Sheet* sheet) noexcept nogil:
    cdef const Standing* standing = &deal.standing
    cdef Pen pen = pen_for(sheet)
    cdef int seat = standing.to_move, side = side_of(standing, seat), draws = draws_left(deal)
    cdef int late = draws == 0, following = deal.trick_size > 0, moment = 2 * late + following
    cdef int stage = upto((draws + 1) >> 1, 3), base, i, face, suit, meld, trump, wins, against
    cdef Cards hand = deal.hands[seat], shown = other_melds(deal, seat)
    cdef Cards live = plus(other_hands(deal, seat), stock_cards(deal)), pool = minus(live, shown)
    cdef Faces faces, higher
    cdef Faces winning = beating(deal, deal.winning_face) if following else 0
    cdef bint friendly = following and side_of(standing, deal.winner) == side
    cdef bint last = deal.trick_size + 1 == standing.players
    cdef float ready[FACES]
    cdef float hoped[FACES]
    cdef float worth
    cdef int lengths[4]
    cdef int others[4]
    cdef Prospects melds
    memset(ready, 0, sizeof(ready))
    memset(hoped, 0, sizeof(hoped))
    melds.ready = melds.best = melds.total = 0
    melds.hope = 0
    if draws or deal.declarable:
        survey(deal, seat, pool, draws / <float>max(1, size(pool)), &melds)
        for meld in range(MELD_COUNT):
            if (melds.ready >> meld) & 1 or (meld < EIGHT and melds.chances[meld]):
                faces, worth = melds.vital[meld], meld_points(deal, meld) / <float>50
                while faces:
                    if (melds.ready >> meld) & 1:
                        ready[lowest(faces)] += worth
                    else:
                        hoped[lowest(faces)] += 2 * worth * melds.chances[meld]
                    faces &= faces - 1
    cdef int need = standing.target - standing.totals[side] - melds.best
    cdef int their_need = standing.target - standing.totals[side] - behind_by(standing, side)
    for suit in range(4):
        lengths[suit], others[suit] = count_in(hand, whole_suit(suit)), count_in(live, whole_suit(suit))

    describe_standing(&pen, deal)
    mark(&pen, 2 * (deal.tricks_left if late else 12 + upto(draws, 13)) + following, 52)
    mark(&pen, 4 * upto(size(melds.ready), 3) + stage, 16)
    put(&pen, stage, 4, min(melds.best, 300) / <float>100)
    mark(&pen, 8 * moment + upto(lengths[deal.trump], 7), 32)
    mark(&pen, 10 * moment + upto(others[deal.trump], 9), 40)
    put(&pen, role(deal, deal.stock[0]), 36, draws == 1)
    number(&pen, size(shown) / <float>4)
    put(&pen, 4 * deal.trick_size + 2 * last + friendly, 16, following)
    end_part(sheet, &pen, 0)

    base = pen.base
    for i in range(moves.count):
        pen.base = base
        face = moves.items[i]
        if face >= DECLARE:
            describe_announcement(&pen, deal, &melds, face, stage)
            end_part(sheet, &pen, i + 1)
            continue
        pen.base += 200
        suit, wins = suit_of(face), (winning >> face) & 1
        trump, higher = suit == deal.trump, beating(deal, face) & whole_suit(suit)
        against = 2 * moment + trump
        mark(&pen, (2 * moment + wins) * 12 + power(deal, face), 96)
        put(&pen, 36 * stage + role(deal, face), 144, not late)
        put(&pen, ((12 * late + power(deal, deal.winning_face)) * 3
                   + (0 if suit == suit_of(deal.winning_face) else 1 + trump)) * 6 + rank_of(face), 432, following)
        mark(&pen, (against * 5 + upto(count_in(live, higher), 4)) * 3 + upto(count_in(hand, higher), 2), 120)
        mark(&pen, (against * 7 + upto(lengths[suit] - 1, 6)) * 8 + upto(others[suit], 7), 448)
        mark(&pen, ((late * 3 + upto(rank_of(face) - TEN + 1, 2)) * 9 + tops(hand, suit)) * 9 + tops(live, suit), 486)
        mark(&pen, ((late * 6 + rank_of(face)) * 2 + copies(hand, face) - 1) * 2 + (copies(live, face) > 0), 48)
        put(&pen, power(deal, face), 12, copies(deal.face_up[seat], face))
        put(&pen, stage, 4, min(ready[face], 6))
        put(&pen, stage, 4, min(hoped[face], 6))
        put(&pen, upto(draws, 5), 6, wins * min(melds.best, 300) / <float>50)
        put(&pen, upto(draws, 5), 6, wins and melds.ready != 0)
        put(&pen, (4 * late + 2 * friendly + last) * 2 + wins, 16, following * (deal.trick_points + points(face)) / 10.)
        put(&pen, trump, 2, not following and once(shown) & higher != 0)
        if min(need, their_need) <= 22 + deal.trick_points + points(face):
            describe_reach(&pen, need - deal.trick_points - points(face), 2 * moment + wins, 8)
            describe_reach(&pen, their_need - deal.trick_points - points(face), 2 * moment + wins, 8)
        else:
            pen.base += 64
        put(&pen, 2 * trump + (others[deal.trump] > 0), 4, late and not following and not others[suit])
        end_part(sheet, &pen, i + 1)


cdef inline void describe_announcement(
    Pen* pen, const Deal* deal, const Prospects* melds, int move, int stage
) noexcept nogil:
    cdef int meld = move - DECLARE, other, seat = deal.standing.to_move
    cdef uint32_t rest = melds.ready
    cdef float bigger = 0, smaller = 0
    mark(pen, 4 * (meld_class(deal, meld) if move < CLAIM else meld) + stage, 80)
    if move >= CLAIM:
        return
    # Within a family, the smaller meld must come first if both are to count.
    while rest:
        other = lowest(rest)
        rest &= rest - 1
        if other != meld and family_of(other) == family_of(meld) and meld_cards(deal, other) & meld_cards(deal, meld):
            bigger += meld_points(deal, other) > meld_points(deal, meld)
            smaller += meld_points(deal, other) < meld_points(deal, meld)
    stage = upto(draws_left(deal), 7)
    put(pen, stage, 8, min(meld_points(deal, meld), 400) / <float>50)
    put(pen, stage, 8, min(melds.best - meld_points(deal, meld), 400) / <float>50)
    put(pen, stage, 8, bigger)
    put(pen, stage, 8, smaller)
    number(pen, deal.standing.totals[side_of(&deal.standing, seat)] + meld_points(deal, meld) >= deal.standing.target)


cdef struct Habits:
    # What one seat has done while the stock lasted. Ages are in tricks, and are -1 for never.
    int played[FACES]
    int spared[FACES]  # it let a trick go that this face would have won
    int spared_points[FACES]
    int last_given  # the face that it last led or lost with
    int passed  # it led without declaring


cdef void recall(const Deal* deal, const Past* past, int seat, int gone, Habits* habits) noexcept nogil:
    cdef Deal replay = deal[0]
    cdef int players = deal.standing.players, mover = seat_after(&deal.standing, deal.standing.dealer), plays = 0, i
    cdef int age = gone // players
    cdef Faces faces
    cdef Move move
    cdef bint declared = True
    memset(habits, -1, sizeof(Habits))
    for i in range(past.count):
        plays += past.moves[i] < DECLARE
    if plays != gone:  # with part of the history missing, there is no telling who played what
        return
    replay.trick_size = replay.trick_points = 0
    for i in range(past.count):
        move = past.moves[i]
        if move >= DECLARE:
            declared |= move < CLAIM
            continue
        if mover == seat:
            habits.played[move] = age
            faces = beating(&replay, replay.winning_face) if replay.trick_size else 0
            if not replay.trick_size and not declared:
                habits.passed = age
            if not (faces >> move) & 1:
                habits.last_given = move
                while faces:
                    habits.spared[lowest(faces)], habits.spared_points[lowest(faces)] = age, replay.trick_points
                    faces &= faces - 1
        add_to_trick(&replay, mover, move)
        mover = seat_after(&deal.standing, mover)
        if replay.trick_size == players:
            mover, declared, age = replay.winner, False, age - 1
            replay.trick_size = replay.trick_points = 0


cdef void describe_unseen(const Deal* deal, const Past* past, int seat, Sheet* sheet, Suspects* found) noexcept nogil:
    cdef Pen pen = pen_for(sheet)
    cdef int mover = deal.standing.to_move, count = 0, face, base, meld, partner, completes
    cdef Cards live = plus(other_hands(deal, mover), stock_cards(deal)), shown = deal.face_up[seat]
    cdef Cards pool = minus(minus(live, other_melds(deal, mover)), bit(deal.stock[0]) if deal.stock_size else 0)
    cdef Cards concealed = minus(deal.hands[seat], shown)
    cdef int gone = PACK_SIZE - size(live) - size(deal.hands[mover]), tricks = upto(gone // deal.standing.players, 12)
    cdef Faces faces = once(pool) if 0 < size(concealed) < size(pool) else 0
    cdef Habits habits
    recall(deal, past, seat, gone, &habits)
    found.base_odds = size(concealed) / <float>max(1, size(pool) - size(concealed))
    mark(&pen, 2 * tricks + (deal.stock_size == 0), 26)
    mark(&pen, upto(habits.passed, 5) if habits.passed >= 0 else 6, 7)
    mark(&pen, deal.standing.players - 2, 3)
    number(&pen, count_in(pool, whole_suit(deal.trump) | whole_rank(ACE)) / <float>max(1, size(pool)))
    number(&pen, count_in(pool, 0x03030303 & ~whole_suit(deal.trump)) / <float>max(1, size(pool)))
    end_part(sheet, &pen, 0)
    base = pen.base
    while faces:
        face = lowest(faces)
        faces &= faces - 1
        found.card[count], found.copies[count], found.held[count] = face, copies(pool, face), copies(concealed, face)
        partner, completes = face ^ 1, 0  # for a king or a queen, the other half of its marriage
        for meld in range(EIGHT):
            completes |= (minus(meld_cards(deal, meld), shown) == bit(face)) << family_of(meld)
        pen.base = base
        mark(&pen, role(deal, face), 36)
        mark(&pen, 13 * power(deal, face) + tricks, 156)
        mark(&pen, (3 * power(deal, face) + copies(pool, face)) * 2 + (copies(shown, face) > 0), 72)
        mark(&pen, (power(deal, face) * 2 + (copies(pool, partner) > 0)) * 2 + (copies(shown, partner) > 0), 48)
        put(&pen, 4 * power(deal, face) + upto(habits.played[face] >> 1, 3), 48, habits.played[face] >= 0)
        put(&pen, 4 * power(deal, face) + upto(habits.played[partner] >> 1, 3), 48, habits.played[partner] >= 0)
        put(&pen, (4 * power(deal, face) + upto(habits.spared[face] >> 1, 3)) * 3
            + (habits.spared_points[face] > 0) + (habits.spared_points[face] >= 10), 144, habits.spared[face] >= 0)
        put(&pen, 12 * power(deal, habits.last_given & 31) + power(deal, face), 160, habits.last_given >= 0)
        put(&pen, 2 * completes + (0 <= habits.passed <= 2), 16, completes != 0)
        count += 1
        end_part(sheet, &pen, count)


cdef WideVoid describe_options_wide(const Deal* deal, const Moves* moves, Sheet* sheet) noexcept nogil:
    describe_options(deal, moves, sheet)


cdef WideVoid describe_whole_wide(Pen* pen, const Deal* deal) noexcept nogil:
    describe_whole(pen, deal)


cdef class BinoklisInsight(Insight):
    def __cinit__(self):
        self.state_type, self.deal_size, self.unit, self.points_a_deal = BinoklisState, sizeof(Deal), 100, 280

    cdef void advance(self, State state, Move move) noexcept nogil:
        """A seat draws the same card whoever wins the trick, which is fair since nobody knows the stock's order."""
        cdef Deal* deal = <Deal*>state.standing
        cdef int top = deal.stock_size - 1, seat, steps
        apply(deal, move)
        if 0 < deal.stock_size <= top:
            seat = deal.winner
            for steps in range(deal.standing.players):
                deal.hands[seat] = plus(without(deal.hands[seat], deal.stock[top - steps]), bit(deal.stock[top - seat]))
                seat = seat_after(&deal.standing, seat)

    cdef Pile face_down(self, Standing* head) noexcept nogil:
        cdef Deal* deal = <Deal*>head
        return Pile(&deal.stock[1], max(0, deal.stock_size - 1))

    cdef void list_choices(self, const Standing* deal, bint thorough, Moves* moves) noexcept nogil:
        if may_claim(<const Deal*>deal) and not thorough:
            moves.count, moves.more, moves.items[0] = 1, False, CLAIM
        else:
            list_moves(<const Deal*>deal, moves)

    cdef void describe_choices(self, const Standing* deal, const Moves* moves, Sheet* sheet) noexcept nogil:
        if wide:
            describe_options_wide(<const Deal*>deal, moves, sheet)
        else:
            describe_options(<const Deal*>deal, moves, sheet)

    cdef void describe_deal(self, const Standing* deal, Sheet* sheet) noexcept nogil:
        cdef Pen pen = pen_for(sheet)
        if deal.to_move == NOBODY:
            pen.base = BETWEEN_DEALS
            describe_standing(&pen, <const Deal*>deal)
        elif wide:
            describe_whole_wide(&pen, <const Deal*>deal)
        else:
            describe_whole(&pen, <const Deal*>deal)
        end_part(sheet, &pen, 0)

    cdef void describe_suspects(
        self, const Standing* deal, const Past* past, int seat, Sheet* sheet, Suspects* suspects
    ) noexcept nogil:
        describe_unseen(<const Deal*>deal, past, seat, sheet, suspects)

    cdef bint is_far_enough(self, const Standing* head, int moves_made, int horizon) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        if head.players > 2 and not deal.stock_size:
            horizon = max(horizon, <int>HORIZON_WITHOUT_STOCK)
        return moves_made >= horizon and not deal.trick_size

    cdef uint64_t hand_to_move(self, const Standing* deal) noexcept nogil:
        return (<const Deal*>deal).hands[deal.to_move]

    cdef int open_cards(self, const Standing* head) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        return 2 * deal.tricks_left - deal.trick_size if head.players == 2 and not deal.stock_size else 0

    cdef uint64_t ending_key(self, const Standing* head) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        cdef uint64_t turn = 1 + deal.trick[0] if deal.trick_size else 0
        turn = (((turn * 2 + head.to_move) * 512 + deal.taken[0]) << 17 | deal.declarable) << 24
        return scramble(scramble(deal.hands[0] ^ turn + head.scores[0] + head.scores[1]) + deal.hands[1] * 3 + turn)
