"""Perfect play of Binoklis for two, once the stock is gone.

This is a double-dummy solver, as in bridge: null-window alpha-beta over whole tricks, bisecting on the value, with a
transposition table of bounds. A position is only the two hands, and its value is the leader's points still to come, so
every order of play that leaves the same cards shares an entry.

The most points are best unless both sides may reach the target. Then a second search, in which the points taken are
part of the position, finds who can get there first. Points choose only among the moves that keep that result.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memmove

from cardtable.ai.binoklis.summaries cimport count_in
from cardtable.ai.search.policy cimport Policy
from cardtable.engine.binoklis.cards cimport (
    FACES,
    NINE,
    TEN,
    Cards,
    Faces,
    once,
    plus,
    points,
    suit_of,
    whole_rank,
    whole_suit,
    without,
)
from cardtable.engine.binoklis.deal cimport CLAIM, DECLARE, LAST_TRICK_POINTS, beating, end_deal, may_claim
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.melds cimport best_meld, legal_melds
from cardtable.engine.binoklis.state cimport BinoklisState
from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport Move, State
from cardtable.engine.rng cimport Rng, scramble

cdef enum:
    LARGEST_HAND = 12
    LARGEST_TABLE_BITS = 16
    ALL_POINTS = 250
    MOST_ROUNDING = 9
    NO_FACE = FACES

# The result of a race to the target, for the leader.
cdef enum:
    LOST, UNDECIDED, WON

cdef struct Entry:
    uint32_t check
    uint8_t more_check
    uint8_t low
    uint8_t high
    uint8_t best_lead

cdef struct Solver:
    Entry* table
    int bits
    uint64_t salt  # all else that the entries' values depend on
    Faces trumps
    Faces leads_to_beat
    Faces beating[FACES]
    # For a race, by seat.
    int to_claim[2]  # the trick points with which it may claim
    uint8_t results[2][ALL_POINTS + 1]  # at the end of the deal, by its trick points

# Before a lead.
cdef struct Hands:
    Cards leader
    Cards follower
    int points_left

cdef struct Race:
    int seat  # the leader's
    int taken[2]  # by seat


cdef inline Faces answers(const Solver* solver, Cards hand, int led) noexcept nogil:
    cdef Faces faces = once(hand) & whole_suit(suit_of(led)) or once(hand) & solver.trumps or once(hand)
    return faces & solver.beating[led] or faces if (solver.leads_to_beat >> led) & 1 else faces


cdef inline int likeliest_answer(const Solver* solver, Faces faces, int led) noexcept nogil:
    """Win with a ten, or else as cheaply as can be, or else give the least."""
    cdef Faces winning = faces & solver.beating[led], rank = whole_rank(NINE)
    if winning:
        return lowest(winning & whole_rank(TEN) or winning)
    while not faces & rank:
        rank <<= 1
    return lowest(faces & rank)


cdef inline int order_leads(const Solver* solver, Hands hands, int first, int* leads) noexcept nogil:
    """Best first, and returns how many. The weights were fitted, and what counts most is to leave few answers."""
    cdef int promises[LARGEST_HAND]
    cdef Faces faces = once(hands.leader), replies
    cdef int count = 0, led, length, promise, i
    while faces:
        led = lowest(faces)
        faces &= faces - 1
        replies, length = answers(solver, hands.follower, led), count_in(hands.follower, whole_suit(suit_of(led)))
        if replies & solver.beating[led]:
            promise = (0 if length else 10) + 5 - points(led)
        else:
            promise = 2 * points(led) + points(lowest(replies)) - 2 * length
        promise = 1000 if led == first else promise - 16 * size(replies)
        i = count
        while i and promises[i - 1] <= promise:
            promises[i], leads[i] = promises[i - 1], leads[i - 1]
            i -= 1
        promises[i], leads[i] = promise, led
        count += 1
    return count


cdef inline Entry* probe(Solver* solver, Hands hands, uint64_t salt, int highest, Entry* entry) noexcept nogil:
    """Fills `entry` with what is known, and returns where to keep it."""
    cdef uint64_t key = scramble(scramble(hands.leader ^ salt) + hands.follower)
    cdef Entry* slot = &solver.table[key >> (64 - solver.bits)]
    entry[0] = slot[0]
    if entry.check != <uint32_t>key or entry.more_check != <uint8_t>(key >> 32):
        entry[0] = Entry(<uint32_t>key, <uint8_t>(key >> 32), 0, highest, NO_FACE)
    return slot


cdef inline Hands after_trick(Hands hands, int led, int answer, bint lost) noexcept nogil:
    cdef Cards leader = without(hands.leader, led), follower = without(hands.follower, answer)
    cdef int left = hands.points_left - points(led) - points(answer)
    return Hands(follower, leader, left) if lost else Hands(leader, follower, left)


# Points. Each function gives the leader's points: a lower bound if that is at least `goal`, and otherwise an upper one.

cdef inline int points_after_trick(Solver* solver, Hands hands, int led, int answer, int goal) noexcept nogil:
    cdef bint lost = (solver.beating[led] >> answer) & 1
    cdef Hands rest = after_trick(hands, led, answer, lost)
    if lost:
        return rest.points_left - points_to_come(solver, rest, rest.points_left - goal + 1)
    cdef int gained = hands.points_left - rest.points_left
    return gained + points_to_come(solver, rest, goal - gained)


cdef inline int points_after_lead(Solver* solver, Hands hands, int led, int goal) noexcept nogil:
    cdef Faces faces = answers(solver, hands.follower, led)
    cdef int least = ALL_POINTS, answer
    while faces:
        answer = likeliest_answer(solver, faces, led)
        faces ^= bit(answer)
        least = min(least, points_after_trick(solver, hands, led, answer, goal))
        if least < goal:
            break
    return least


cdef int points_to_come(Solver* solver, Hands hands, int goal) noexcept nogil:
    cdef int leads[LARGEST_HAND]
    cdef Entry entry
    cdef int most = 0, i
    cdef bint lost
    if not hands.leader & (hands.leader - 1):
        lost = hands.leader and (solver.beating[lowest(hands.leader)] >> lowest(hands.follower)) & 1
        return 0 if lost else hands.points_left
    if not 0 < goal <= hands.points_left:
        return 0 if goal <= 0 else hands.points_left
    cdef Entry* slot = probe(solver, hands, solver.salt, hands.points_left, &entry)
    if not entry.low < goal <= entry.high:
        return entry.low if goal <= entry.low else entry.high
    for i in range(order_leads(solver, hands, entry.best_lead, leads)):
        most = max(most, points_after_lead(solver, hands, leads[i], goal))
        if most >= goal:
            entry.low, entry.best_lead = most, leads[i]
            break
    else:
        entry.high = most
    slot[0] = entry
    return most


# The race. Each function says whether the leader can make sure of at least the result `goal`.

cdef inline bint holds_after_trick(
    Solver* solver, Hands hands, Race race, int led, int answer, int goal, uint64_t salt
) noexcept nogil:
    cdef bint lost = (solver.beating[led] >> answer) & 1
    cdef Hands rest = after_trick(hands, led, answer, lost)
    race.seat ^= lost
    race.taken[race.seat] += hands.points_left - rest.points_left
    return holds(solver, rest, race, WON + 1 - goal if lost else goal, salt) != lost


cdef inline bint holds_after_lead(
    Solver* solver, Hands hands, Race race, int led, int goal, uint64_t salt
) noexcept nogil:
    cdef Faces faces = answers(solver, hands.follower, led)
    cdef int answer
    if race.taken[1 - race.seat] >= solver.to_claim[1 - race.seat]:
        return False
    while faces:
        answer = likeliest_answer(solver, faces, led)
        faces ^= bit(answer)
        if not holds_after_trick(solver, hands, race, led, answer, goal, salt):
            return False
    return True


cdef bint holds(Solver* solver, Hands hands, Race race, int goal, uint64_t salt) noexcept nogil:
    cdef int leads[LARGEST_HAND]
    cdef Entry entry
    cdef int taken = race.taken[race.seat], i
    if not hands.leader:
        return solver.results[race.seat][taken + LAST_TRICK_POINTS] >= goal
    if taken >= solver.to_claim[race.seat]:
        return True
    cdef Entry* slot = probe(solver, hands, salt + (<uint64_t>(2 * taken + race.seat) << 54), WON, &entry)
    if not entry.low < goal <= entry.high:
        return goal <= entry.low
    for i in range(order_leads(solver, hands, entry.best_lead, leads)):
        if holds_after_lead(solver, hands, race, leads[i], goal, salt):
            entry.low, entry.best_lead = goal, leads[i]
            break
    else:
        entry.high = goal - 1
    slot[0] = entry
    return goal <= entry.low


# The root, where the seat to move may be the follower.

cdef struct Root:
    Hands hands  # with the led card, if there is one, back in the leader's
    int led  # or NO_FACE
    int count
    int faces[LARGEST_HAND]


cdef void read_root(Solver* solver, const Deal* deal, Root* root) noexcept nogil:
    cdef int leader = deal.standing.to_move ^ deal.trick_size, face
    cdef Faces faces
    solver.trumps, solver.leads_to_beat = whole_suit(deal.trump), deal.options.leads_to_beat
    solver.salt = scramble(<uint64_t>solver.leads_to_beat << 32 | solver.trumps)
    for face in range(FACES):
        solver.beating[face] = beating(deal, face)
    root.hands = Hands(deal.hands[leader], deal.hands[1 - leader], ALL_POINTS - deal.taken[0] - deal.taken[1])
    root.led, root.count = NO_FACE, 0
    if not deal.trick_size:
        root.count = order_leads(solver, root.hands, NO_FACE, root.faces)
        return
    root.led = deal.trick[0]
    root.hands.leader = plus(root.hands.leader, bit(root.led))
    faces = answers(solver, root.hands.follower, root.led)
    while faces:
        root.faces[root.count] = likeliest_answer(solver, faces, root.led)
        faces ^= bit(root.faces[root.count])
        root.count += 1


cdef bint is_race(const Deal* deal) noexcept nogil:
    """Whether more points may not mean a better result: both sides may get there, or rounding may undo a claim."""
    cdef int left = ALL_POINTS - deal.taken[0] - deal.taken[1], seat, need, needs = 0
    for seat in range(2):
        need = deal.standing.target - deal.standing.totals[seat]
        needs += need
        if need <= left and (deal.standing.target - deal.standing.scores[seat]) % 10:
            return True
    return needs <= left + 2 * MOST_ROUNDING


cdef void keep_best_result(Solver* solver, const Deal* deal, Root* root) noexcept nogil:
    cdef Race race
    cdef Deal end = deal[0]
    cdef int seat, taken, goal, kept, face, i
    cdef bint achieved
    for taken in range(ALL_POINTS + 1):
        end.standing, end.taken[0], end.taken[1] = deal.standing, taken, ALL_POINTS - taken
        end_deal(&end)
        solver.results[0][taken] = UNDECIDED + (end.standing.winners == 1) - (end.standing.winners == 2)
        solver.results[1][ALL_POINTS - taken] = WON - solver.results[0][taken]
    for seat in range(2):
        solver.to_claim[seat] = deal.standing.target - deal.standing.scores[seat]
        race.taken[seat] = deal.taken[seat]
    race.seat = deal.standing.to_move ^ deal.trick_size
    cdef uint64_t salt = scramble(scramble(solver.salt + solver.to_claim[0]) + solver.to_claim[1])
    salt = scramble(salt + deal.options.round_up_from)
    for goal in range(WON, LOST, -1):
        kept = 0
        for i in range(root.count):
            face = root.faces[i]
            if root.led == NO_FACE:
                achieved = holds_after_lead(solver, root.hands, race, face, goal, salt)
            else:
                achieved = not holds_after_trick(solver, root.hands, race, root.led, face, WON + 1 - goal, salt)
            if achieved:
                root.faces[kept] = face
                kept += 1
        if kept:
            root.count = kept
            return


cdef inline int own_points(Solver* solver, const Root* root, int face, int goal) noexcept nogil:
    cdef int left = root.hands.points_left
    if root.led == NO_FACE:
        return points_after_lead(solver, root.hands, face, goal)
    return left - points_after_trick(solver, root.hands, root.led, face, left - goal + 1)


cdef int face_for_most_points(Solver* solver, Root* root) noexcept nogil:
    cdef int low = 0, high = root.hands.points_left, goal, most, i
    while low < high and root.count > 1:
        goal, most = (low + high + 1) // 2, 0
        for i in range(root.count):
            most = max(most, own_points(solver, root, root.faces[i], goal))
            if most >= goal:
                # Those before it fall short of what it is now known to get.
                root.count -= i
                memmove(root.faces, &root.faces[i], root.count * sizeof(int))
                low = most
                break
        else:
            high = most
    return root.faces[0]


cdef class Endgame(Policy):
    """For endings of up to so many `cards`, which sets the size of its table. One thread at a time may use it."""

    cdef Solver solver

    def __cinit__(self, int cards):
        self.state_type = BinoklisState
        self.solver.bits = min(4 + (cards + 1) // 2, <int>LARGEST_TABLE_BITS)
        self.solver.table = <Entry*>calloc(1 << self.solver.bits, sizeof(Entry))
        if not self.solver.table:
            raise MemoryError

    def __dealloc__(self):
        free(self.solver.table)

    cdef Move choose(self, State state, Rng* rng) noexcept nogil:
        cdef const Deal* deal = <const Deal*>state.standing
        cdef uint32_t melds = legal_melds(deal, deal.standing.to_move, deal.declarable)
        cdef Root root
        if may_claim(deal):
            return CLAIM
        if melds:  # it is the last chance
            return DECLARE + best_meld(deal, melds)
        read_root(&self.solver, deal, &root)
        if root.count > 1 and is_race(deal):
            keep_best_result(&self.solver, deal, &root)
        return face_for_most_points(&self.solver, &root)
