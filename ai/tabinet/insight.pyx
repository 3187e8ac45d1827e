"""Tabinet, as the networks see it."""

from libc.stdint cimport uint32_t, uint64_t

from cardtable.ai.inputs cimport Pen, Sheet, end_part, mark, number, pen_for, put, slide, upto
from cardtable.ai.insight cimport Insight, Past, Pile, Suspects
from cardtable.ai.model cimport side_after
from cardtable.ai.processor cimport WideVoid, wide
from cardtable.ai.tabinet.choices cimport (
    KINDS,
    QUICK_STEPS,
    kind_of,
    list_distinct,
    same_kind,
    tabla_scores,
    winning_capture,
)
from cardtable.engine.bits cimport bit, highest, lowest, size
from cardtable.engine.core cimport MAX_SEATS, NOBODY, Move, Moves, Standing, is_out, side_of
from cardtable.engine.rng cimport scramble
from cardtable.engine.tabinet.captures cimport sweep
from cardtable.engine.tabinet.cards cimport (
    ACE_EXTRA,
    ACE_HIGH,
    ACES,
    HIGHEST_VALUE,
    PACK_SIZE,
    Cards,
    played_value,
    scoring_cards,
    table_value,
    whole_pack,
)
from cardtable.engine.tabinet.deal cimport (
    HAND_SIZE,
    MOST_CARDS,
    MOST_CARDS_POINTS,
    Deal,
    capture_of,
    card_of,
    leftovers_side,
    points,
    refusal,
)
from cardtable.engine.tabinet.state cimport TabinetState

cdef enum:
    BETWEEN_DEALS = 5400  # the first of the rows that describe a finished deal
    LARGEST_TABLA = 42  # a table that adds up to more is seldom cleared
    FAR = 36  # from here on, the exact distance to the target hardly matters
    SAFE = 18  # see `exposure`

cdef Cards SCORING = scoring_cards()

# The cards that are played for each set of values, by the low and the high byte of the set.
cdef Cards[2][256] PLAYED_FOR
cdef uint32_t[LARGEST_TABLA + ACE_EXTRA + 1] DIVISORS
cdef int n, m
for n in range(256):
    for m in range(PACK_SIZE):
        if (n >> (played_value(m) & 7)) & 1:
            PLAYED_FOR[played_value(m) >> 3][n] |= bit(m)
for n in range(1, LARGEST_TABLA + ACE_EXTRA + 1):
    for m in range(2, HIGHEST_VALUE + 1):
        DIVISORS[n] |= (n % m == 0) << m


cdef inline Cards played_for(uint32_t values) noexcept nogil:
    return PLAYED_FOR[0][values & 255] | PLAYED_FOR[1][(values >> 8) & 255]


cdef struct Sums:
    # What the groups on a table add up to, as bits: any group, those with a point, and those with two.
    uint32_t plain
    uint32_t one
    uint32_t two
    int total


cdef inline uint32_t raised(uint32_t sums, int card) noexcept nogil:
    return sums << table_value(card) | (sums << ACE_HIGH if card < 4 else 0)


cdef inline Sums with_card(const Deal* deal, Sums sums, int card) noexcept nogil:
    cdef bint scores = (SCORING >> card) & 1
    sums.two |= raised(sums.plain if card == deal.options.double_ten else sums.one if scores else sums.two, card)
    sums.one |= raised(sums.plain if scores else sums.one, card)
    sums.plain |= raised(sums.plain, card)
    sums.total += table_value(card)
    return sums


cdef inline Sums sums_of(const Deal* deal, Cards table) noexcept nogil:
    cdef Sums sums = Sums(1, 0, 0, 0)
    while table:
        sums = with_card(deal, sums, lowest(table))
        table &= table - 1
    return sums


cdef inline Cards clearing(Cards table, const Sums* sums) noexcept nogil:
    """The cards that would take the whole table."""
    if not table or sums.total > LARGEST_TABLA:
        return 0
    cdef uint32_t values = DIVISORS[sums.total] | (DIVISORS[sums.total + ACE_EXTRA] >> 11 << 11 if table & ACES else 0)
    cdef uint32_t rest, found = 0
    rest = values & sums.plain & ~0U << table_value(highest(table))
    while rest:
        if lowest(rest) == sums.total or sweep(table, lowest(rest)) == table:
            found |= rest & -rest
        rest &= rest - 1
    return played_for(found)


cdef inline Cards untaken(const Deal* deal) noexcept nogil:
    return whole_pack() ^ (deal.piles[0] | deal.piles[1] | deal.piles[2] | deal.piles[3])


cdef inline Cards still_out(const Deal* deal, int seat) noexcept nogil:
    """The cards in the other hands and the stock."""
    return untaken(deal) ^ deal.hands[seat] ^ deal.table


cdef inline bint must_be_exact(const Deal* deal) noexcept nogil:
    return deal.options.limit == deal.standing.target


cdef inline int need_of(const Deal* deal, int side) noexcept nogil:
    """The points that would win at once, up to FAR."""
    if must_be_exact(deal) and not is_out(&deal.standing, side):
        return upto(deal.standing.target - deal.standing.totals[side], FAR)
    return FAR


cdef inline int exposure(const Deal* deal, int side, int at_stake) noexcept nogil:
    """How far short of the target a side would end if it took `at_stake` more points, from 13 over it up to SAFE.

    The last side to capture gets the leftovers. If they would burn it, the others may stop capturing.
    """
    if must_be_exact(deal) and not is_out(&deal.standing, side):
        return upto(deal.standing.target - deal.standing.totals[side] - at_stake + 13, SAFE)
    return SAFE


cdef inline int points_left(const Deal* deal) noexcept nogil:
    return points(deal, untaken(deal))


cdef inline int rounds_left(const Deal* deal) noexcept nogil:
    return upto((deal.end - deal.top + 11) // 12, 3)


cdef inline int cards_lead(const Deal* deal, int side) noexcept nogil:
    cdef int other, most = 0
    for other in range(deal.standing.sides):
        most = max(most, 0 if other == side else size(deal.piles[other]))
    return size(deal.piles[side]) - most


cdef inline bint can_have_most_cards(const Deal* deal, int side) noexcept nogil:
    return size(deal.piles[side] | untaken(deal)) >= MOST_CARDS


cdef inline void describe_standing(Pen* pen, const Deal* deal) noexcept nogil:
    cdef const Standing* standing = &deal.standing
    cdef int steps, side, base = pen.base, own = standing.totals[side_after(standing, 0)]
    cdef float need
    for steps in range(standing.sides):
        side = side_after(standing, steps)
        pen.base = base + 100 * steps
        if is_out(standing, side):
            number(pen, 1)
            continue
        pen.base += 1
        need = standing.target - standing.totals[side]
        if must_be_exact(deal):
            slide(pen, need if need < FAR else FAR + (need - FAR) / 10, 44)
        else:
            pen.base += 44
            slide(pen, 3 + need / 4 if need < 40 else 13 + (need - 40) / 20, 18)
        pen.base = base + 100 * steps + 64
        if steps:
            slide(pen, 7 + (own - standing.totals[side]) / <float>5, 15)
    pen.base = base + 100 * MAX_SEATS
    mark(pen, standing.players - 2 + (standing.sides < standing.players), 4)
    put(pen, deal.seats_dealt_in - 2, 2, deal.seats_dealt_in < standing.players)
    number(pen, not deal.options.tablas_cancel)
    number(pen, deal.options.most_cards)
    number(pen, deal.options.leftovers_to_dealer)


cdef inline void describe_progress(Pen* pen, const Deal* deal) noexcept nogil:
    cdef const Standing* standing = &deal.standing
    cdef int side = side_of(standing, standing.to_move), rounds = rounds_left(deal), cards = size(deal.piles[side])
    describe_standing(pen, deal)
    mark(pen, 25 * rounds + deal.cards_in_hands, 100)
    put(pen, 1 if deal.tabla_side == side else 0, 2, deal.tablas[deal.tabla_side] > 0)
    cdef int left = points_left(deal), last = leftovers_side(deal), steps, other, exposed, lying, need, most
    cdef int holder = 0 if last == NOBODY else 1 if last == side else 2, base
    mark(pen, 3 * rounds + holder, 12)
    slide(pen, size(deal.table) / <float>4, 8)
    base = pen.base
    for steps in range(standing.sides):
        other = side_after(standing, steps)
        exposed, lying = exposure(deal, other, left), exposure(deal, other, points(deal, deal.table))
        pen.base = base + 480 * (steps > 0)
        # Where it would start the next deal from, if it took all that is left, and if it took nothing more.
        need, most = need_of(deal, other), MOST_CARDS_POINTS * can_have_most_cards(deal, other)
        put(pen, FAR * (rounds > 1) + upto(need - left - most, FAR - 1), 2 * FAR, need < FAR)
        most *= cards_lead(deal, other) > 8
        put(pen, FAR * (rounds > 1) + upto(need - most, FAR - 1), 2 * FAR, need < FAR)
        if exposed < SAFE:
            mark(pen, (2 * rounds + (last == other)) * SAFE + exposed, 8 * SAFE)
            put(pen, (last == other) * SAFE + lying, 2 * SAFE, lying < SAFE)
            put(pen, (last == other) * SAFE + exposed, 2 * SAFE, min(size(deal.table), 20) / <float>10)
            put(pen, (last == other) * SAFE + exposed, 2 * SAFE, can_have_most_cards(deal, other))
            mark(pen, (last == other) * 23 + upto(left, 22), 46)
    pen.base = base + 960
    mark(pen, 28 * rounds + upto(cards, MOST_CARDS), 112)
    mark(pen, 21 * rounds + upto((cards_lead(deal, side) + 21) >> 1, 20), 84)


cdef inline void describe_hand(Pen* pen, const Deal* deal, int seat, const Sums* sums) noexcept nogil:
    cdef Cards hand = deal.hands[seat], rest = hand, able = hand & played_for(sums.plain), capture
    cdef int side = side_of(&deal.standing, seat), need = need_of(deal, side), base = pen.base, card, gain
    cdef int best = 0, second = 0, takers = size(able)
    cdef bint wins = False, near = need <= 8
    while rest:
        card = lowest(rest)
        rest &= rest - 1
        put(pen, (2 * near + (hand & <Cards>0xF << (card & ~3) != bit(card))) * KINDS + kind_of(deal, card), 0, 1)
    pen.base += 4 * KINDS
    while able:
        card = lowest(able)
        able &= ~same_kind(deal, card)
        capture = sweep(deal.table, played_value(card))
        gain = points(deal, capture | bit(card)) + (capture == deal.table and tabla_scores(deal, side))
        wins = wins or gain == need or (gain > need and winning_capture(deal, side, card, QUICK_STEPS))
        gain = 8 * gain + upto(size(capture), 7)
        best, second = max(best, gain), max(second, min(best, gain))
    mark(pen, 2 * upto(best, 63) + near, 128)
    put(pen, upto(second >> 3, 4), 5, second > 0)
    number(pen, (best >> 3) / <float>4)
    number(pen, wins)
    number(pen, hand & clearing(deal.table, sums) != 0)
    mark(pen, 7 * size(hand) + takers, 49)
    put(pen, 3 * (leftovers_side(deal) == side) + upto(takers, 2), 6, exposure(deal, side, points_left(deal)) < SAFE)
    put(pen, 7 * upto(need, 12) + size(hand & SCORING), 91, need <= 12)
    put(pen, 6 * upto(need, 12) + upto(best >> 3, 5), 78, need <= 12)
    put(pen, (4 * upto(need, 15) + rounds_left(deal)) * 5 + upto((cards_lead(deal, side) + 15) // 6, 4), 320, need < 16)
    pen.base = base + 756


cdef inline void describe_whole(Pen* pen, const Deal* deal) noexcept nogil:
    cdef int seat = deal.standing.to_move, later = deal.next_seat[seat], steps, card, rank, base
    cdef Cards rest = deal.table, mine = deal.hands[seat], theirs = deal.hands[later], stock = still_out(deal, seat)
    cdef Sums sums = sums_of(deal, deal.table)
    cdef int rounds = rounds_left(deal), own = need_of(deal, side_of(&deal.standing, seat))
    cdef int other = need_of(deal, side_of(&deal.standing, later))
    describe_progress(pen, deal)
    for steps in range(deal.standing.players):
        stock &= ~deal.hands[steps]
    put(pen, 11 * upto(own, 10) + upto(other, 10), 121, min(own, other) < 10)
    mark(pen, 2 * upto(size(deal.table), 11) + (rounds == 0), 24)
    mark(pen, upto(sums.total, 30), 31)
    put(pen, upto(points(deal, deal.table), 9) + 10 * (rounds == 0), 20, 1)
    put(pen, rounds, 4, points(deal, stock) / <float>8)
    number(pen, size(stock & played_for(sums.one)) / <float>max(1, size(stock)))
    number(pen, size(stock & clearing(deal.table, &sums)) / <float>max(4, size(stock)) * 4)
    put(pen, deal.refusals_left, 3, deal.refusals_left > 0)
    base = pen.base
    # For each rank that is in sight: who has it, and whether the table or the stock does.
    rest |= mine | theirs
    while rest:
        card = lowest(rest)
        rank = card & ~3
        rest &= ~(<Cards>0xF << rank)
        pen.base = base
        mark(pen, (((rank >> 2) * 3 + upto(size(mine >> rank & 15), 2)) * 3 + upto(size(theirs >> rank & 15), 2)) * 2
             + (deal.table >> rank & 15 != 0), 234)
    pen.base = base + 234
    for _ in range(min(deal.seats_dealt_in, 3)):
        describe_hand(pen, deal, seat, &sums)
        seat = deal.next_seat[seat]
    if deal.seats_dealt_in == 4:
        number(pen, points(deal, deal.hands[seat]) / <float>3)


cdef inline float threat(Cards cards, float share) noexcept nogil:
    """About the chance that a hand has one of `cards`, if it has each with the chance `share`."""
    cdef float expected = size(cards) * share
    return expected / (<float>0.6 + <float>0.6 * expected)


cdef inline void describe_refusal(Pen* pen, const Deal* deal) noexcept nogil:
    cdef Cards hand = deal.hands[deal.standing.to_move], capture
    cdef int best = 0, card
    mark(pen, deal.refusals_left, 3)
    number(pen, points(deal, deal.table) / <float>2)
    number(pen, points(deal, hand) / <float>3)
    while hand:
        card = lowest(hand)
        hand &= hand - 1
        capture = sweep(deal.table, played_value(card))
        if capture:
            best = max(best, 4 * (points(deal, capture | bit(card)) + (capture == deal.table)) + size(capture))
    slide(pen, best / <float>4, 8)


cdef inline void describe_table_left(
    Pen* pen, const Deal* deal, Cards table, const Sums* sums, Cards kept, Cards unseen, float share,
    int closing, int need,
) noexcept nogil:
    """What a move leaves to the next seat, which is `closing` on the target, and to the cards that are `kept`."""
    # The cards that could then take a group, by the points that it would bring.
    cdef Cards any_ = played_for(sums.plain), one = played_for(sums.one), two = played_for(sums.two)
    cdef Cards three = two & SCORING, clears = clearing(table, sums)
    two, one = two | one & SCORING, one | any_ & SCORING
    mark(pen, upto(sums.total, 20), 21)
    number(pen, points(deal, table) / <float>3)
    put(pen, closing, 5, threat(unseen & any_, share))
    put(pen, closing, 5, threat(unseen & one, share))
    put(pen, closing, 5, threat(unseen & two, share))
    put(pen, closing, 5, threat(unseen & three, share))
    put(pen, closing, 5, threat(unseen & one & ~two, share) if closing < 4 else 0)
    put(pen, upto(points(deal, table), 3), 4, threat(unseen & clears, share))
    number(pen, kept & clears != 0)
    mark(pen, (upto(size(kept & any_), 2) * 3 + upto(size(kept & one), 2)) * 3 + upto(size(kept & two), 2), 27)
    put(pen, upto(need, 4), 5, need < 5 and kept & (one & ~two if need == 1 else two) != 0)


cdef inline void describe_options(const Deal* deal, const Moves* moves, Sheet* sheet) noexcept nogil:
    cdef const Standing* standing = &deal.standing
    cdef Pen pen = pen_for(sheet)
    cdef int seat = standing.to_move, side = side_of(standing, seat), later = deal.next_seat[seat]
    cdef int need = need_of(deal, side), their_need = need_of(deal, side_of(standing, later))
    cdef int rounds = rounds_left(deal), held = size(deal.hands[seat]), pile = size(deal.piles[side])
    cdef int base, i, card, gain, taken, left, kind, closing = upto(their_need, 5) - 1
    cdef Cards unseen = still_out(deal, seat), capture, table, rest, rank
    cdef float share = (size(deal.hands[later]) or HAND_SIZE) / <float>max(1, size(unseen))
    cdef bint cancels = deal.tabla_side != side and deal.tablas[deal.tabla_side] and deal.options.tablas_cancel
    cdef bint tabla, last = not rounds and held == 1
    cdef Sums now = sums_of(deal, deal.table), sums
    cdef int at_stake = points_left(deal), exposed = exposure(deal, side, at_stake), theirs, withheld, finally_gained
    cdef int holder = leftovers_side(deal) == side
    cdef Move move
    closing = max(closing, 0)
    describe_progress(&pen, deal)
    number(&pen, points(deal, unseen) / <float>10)
    end_part(sheet, &pen, 0)
    base = pen.base
    for i in range(moves.count):
        pen.base, move = base, moves.items[i]
        if move == refusal():
            describe_refusal(&pen, deal)
            end_part(sheet, &pen, i + 1)
            continue
        pen.base += 13
        card, capture = card_of(move), capture_of(move)
        kind, rest, rank = kind_of(deal, card), deal.hands[seat] ^ bit(card), <Cards>0xF << (card & ~3)
        table = deal.table ^ (capture or bit(card))
        sums = sums_of(deal, table) if capture else with_card(deal, now, card)
        tabla, taken = not table, size(capture) + 1 if capture else 0
        gain = points(deal, capture | bit(card)) + (tabla and tabla_scores(deal, side)) if capture else 0
        left = need - gain
        if need < FAR and left <= 0:
            mark(&pen, left == 0, 2)
            end_part(sheet, &pen, i + 1)
            continue
        pen.base += 2
        mark(&pen, (2 * kind + (capture != 0)) * 2 + (rest & rank != 0), 4 * KINDS)
        put(&pen, 4 * kind + size(unseen & rank), 4 * KINDS, not capture)
        put(&pen, upto(need // 6, 6), 7, gain / <float>2)
        put(&pen, rounds, 4, taken / <float>4)
        put(&pen, 2 * held + (rounds == 0), 14, capture != 0)
        put(&pen, cancels, 2, tabla)
        put(&pen, 2 * upto(left, 15) + (capture != 0), 32, left < 16)
        put(&pen, FAR * (rounds > 1) + upto(left, FAR - 1), 2 * FAR, need < FAR)
        put(&pen, 6 * upto(left, 7) + size(rest & SCORING), 48, left < 8)
        put(&pen, 2 * upto(left, 7) + (pile + taken >= MOST_CARDS), 16, left < 8 and pile + taken >= 20)
        number(&pen, pile < MOST_CARDS <= pile + taken)
        withheld = points(deal, capture | bit(card)) if capture else 0
        theirs = exposure(deal, side_of(standing, later), at_stake - withheld)
        put(&pen, (2 * rounds + holder) * SAFE + exposed, 8 * SAFE, capture != 0 and exposed < SAFE)
        put(&pen, (2 * (capture != 0) + holder) * SAFE + theirs, 4 * SAFE, theirs < SAFE)
        put(&pen, exposed, SAFE, gain / <float>2 if exposed < SAFE else 0)
        if capture and not rounds and held <= 2:
            # What the leftovers and the points for cards would then come to.
            finally_gained = points(deal, table) + MOST_CARDS_POINTS * (pile + taken + size(table) >= MOST_CARDS)
            put(&pen, 3 * last + (finally_gained >= left) + (finally_gained > left), 0, need < FAR)
            put(&pen, 6 + last, 0, points(deal, table) / <float>2)
        pen.base += 8
        describe_table_left(&pen, deal, table, &sums, rest, unseen, share, closing, left)
        end_part(sheet, &pen, i + 1)


cdef void describe_unseen(const Deal* deal, const Past* past, int seat, Sheet* sheet, Suspects* found) noexcept nogil:
    cdef Pen pen = pen_for(sheet)
    cdef Cards unseen = still_out(deal, deal.standing.to_move), rest, table = deal.table, capture
    cdef int held = size(deal.hands[seat]), need = need_of(deal, side_of(&deal.standing, seat))
    cdef int dealt = 4 if deal.seats_dealt_in == 3 and deal.top == deal.end else HAND_SIZE
    cdef int mover = deal.standing.to_move, turns = 0, count = 0, i, base, card, could, did
    cdef Cards tables[HAND_SIZE]
    cdef Move made[HAND_SIZE]
    # Undo the plays of this round, to find the tables that the seat faced.
    for i in range(past.count - 1, -1, -1):
        if past.moves[i] == refusal() or turns >= dealt - held:
            break
        for _ in range(deal.seats_dealt_in - 1):
            mover = deal.next_seat[mover]
        table ^= capture_of(past.moves[i]) or bit(card_of(past.moves[i]))
        if mover == seat:
            tables[turns], made[turns] = table, past.moves[i]
            turns += 1
    found.base_odds = held / <float>max(1, size(unseen) - held)
    mark(&pen, 7 * rounds_left(deal) + held, 28)
    mark(&pen, upto(need, 12), 13)
    for i in range(turns):
        put(&pen, 0, 0, size(unseen & played_for(sums_of(deal, tables[i]).plain)) / <float>max(1, size(unseen))
            if not capture_of(made[i]) else 0)
    pen.base += 1
    end_part(sheet, &pen, 0)
    base = pen.base
    rest = unseen if 0 < held < size(unseen) else 0
    while rest:
        card = lowest(rest)
        rest &= rest - 1
        found.card[count], found.copies[count], found.held[count] = card, 1, (deal.hands[seat] >> card) & 1
        pen.base = base
        mark(&pen, KINDS * upto(dealt - held, 5) + kind_of(deal, card), 6 * KINDS)
        put(&pen, 4 * upto(dealt - held, 5) + size(unseen >> (card & ~3) & 15) - 1, 24, 1)
        for i in range(turns):
            capture = sweep(tables[i], played_value(card))
            could = 1 + upto(points(deal, capture | bit(card)) + (capture == tables[i]), 4) if capture else 0
            capture = capture_of(made[i])
            did = 1 + upto(points(deal, capture | bit(card_of(made[i]))) + (capture == tables[i]), 4) if capture else 0
            put(&pen, (((need <= 6) * 2 + (card >> 2 == card_of(made[i]) >> 2)) * 6 + could) * 6 + did, 0, 1)
            put(&pen, 144 + KINDS * kind_of(deal, card_of(made[i])) + kind_of(deal, card), 0, not capture)
        count += 1
        end_part(sheet, &pen, count)


cdef WideVoid describe_options_wide(const Deal* deal, const Moves* moves, Sheet* sheet) noexcept nogil:
    describe_options(deal, moves, sheet)


cdef WideVoid describe_whole_wide(Pen* pen, const Deal* deal) noexcept nogil:
    describe_whole(pen, deal)


cdef class TabinetInsight(Insight):
    def __cinit__(self):
        self.state_type, self.deal_size, self.unit, self.points_a_deal = TabinetState, sizeof(Deal), 8, 13

    cdef Pile face_down(self, Standing* head) noexcept nogil:
        cdef Deal* deal = <Deal*>head
        return Pile(&deal.stock[deal.top], min(deal.end, <int>PACK_SIZE) - deal.top)

    cdef void list_choices(self, const Standing* deal, bint thorough, Moves* moves) noexcept nogil:
        list_distinct(<const Deal*>deal, thorough, moves)

    cdef void describe_choices(self, const Standing* deal, const Moves* moves, Sheet* sheet) noexcept nogil:
        if wide:
            describe_options_wide(<const Deal*>deal, moves, sheet)
        else:
            describe_options(<const Deal*>deal, moves, sheet)

    cdef void describe_deal(self, const Standing* deal, Sheet* sheet) noexcept nogil:
        cdef Pen pen = pen_for(sheet)
        cdef int own, other
        if deal.to_move == NOBODY:
            pen.base = BETWEEN_DEALS
            describe_standing(&pen, <const Deal*>deal)
            own = need_of(<const Deal*>deal, side_after(deal, 0))
            other = need_of(<const Deal*>deal, side_after(deal, 1))
            put(&pen, 11 * upto(own, 10) + upto(other, 10), 121, min(own, other) < 10)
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
        return moves_made >= horizon - 2 * (deal.cards_in_hands == HAND_SIZE * deal.seats_dealt_in)

    cdef uint64_t hand_to_move(self, const Standing* deal) noexcept nogil:
        return (<const Deal*>deal).hands[deal.to_move]

    cdef int open_cards(self, const Standing* head) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        return deal.cards_in_hands if deal.seats_dealt_in == head.sides == 2 and deal.top == deal.end else 0

    cdef uint64_t ending_key(self, const Standing* head) noexcept nogil:
        cdef const Deal* deal = <const Deal*>head
        cdef uint64_t rest = (deal.last_capturer + 1) | deal.tablas[0] << 2 | deal.tablas[1] << 8
        rest |= size(deal.piles[0]) << 14 | <uint64_t>head.totals[0] << 20 | <uint64_t>head.totals[1] << 42
        return scramble(scramble(scramble(deal.hands[0] | deal.hands[1]) + deal.table) + rest)
