"""Information-set Monte Carlo tree search, guided by a learned model.

At the root, every move still in the running is tried on the same sampled deals, and the worst are dropped as
the budget is spent. Below the root the tree holds the seat's own later decisions. The other seats play by the
policy, each from its own cards. A playout is judged by the value every few moves, and is worth the mean.
"""

from libc.math cimport logf, powf, sqrt, sqrtf
from libc.stdint cimport uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from cardtable.ai.inputs cimport Sheet
from cardtable.ai.insight cimport Insight, Past, Snapshot
from cardtable.ai.model cimport Model, Outlook, noisy_best
from cardtable.ai.stop cimport Stop, read_clock
from cardtable.ai.tree cimport LARGEST_BITS, SMALLEST_BITS, Node, Tree, child_key, is_full, resize, slot_for
from cardtable.engine.core cimport (
    MAX_MOVES,
    MOST_MOVES_IN_A_DEAL,
    NOBODY,
    Move,
    Moves,
    Standing,
    State,
    Unseen,
    is_out,
    side_of,
)
from cardtable.engine.rng cimport Rng, random_bits

cdef enum:
    MOST_ARMS = 32
    TREE_DEPTH = 4
    VISITS_BEFORE_CHOOSING = 24
    MOVES_BETWEEN_JUDGEMENTS = 4
    ITERATIONS_BETWEEN_CHECKS = 6

cdef float TEMPERATURE = 0.05  # of the policy in playouts, in merits
# At the root, the policy's figure for a move counts as this many deals, and this share of those played.
cdef float PRIOR_ROUNDS = 6
cdef float PRIOR_SHARE = 0.1
cdef float NARROWED_BY = 0.6  # the share of the budget after which two moves are left
# A move is dropped sooner if it trails by this many standard errors. A few deals may all miss a rare swing,
# so the error is taken to be at least that of one swing of so many merits.
cdef float CLEAR_GAP = 2.5
cdef float UNSEEN_SWING = 20
# In the tree, it counts as this many visits.
cdef float PRIOR_VISITS = 30
cdef float EXPLORATION = 1

# One move at the root. The sums are over its iterations.
cdef struct Arm:
    Move move
    float merit
    bint wins_now
    bint loses_now
    int visits
    double utility
    double wins
    double wins_squared
    double points
    # Against each other arm, over the deals that they shared.
    double ahead[MOST_ARMS]
    double ahead_squared[MOST_ARMS]

# For the searching side: one judgement, or a sum or a mean of them.
cdef struct Worth:
    float utility
    float wins
    float total

cdef struct Visit:
    Node* node
    float expected
    # The playout's judgements before it, which are not the move's doing.
    int judged
    float sum


cdef double standard_error(double total, double squares, int count) noexcept nogil:
    return sqrt(max(0., squares - total * total / count) / count / (count - 1)) if count > 1 else 0.5


cdef inline void add(Worth* sum, Worth part, int times) noexcept nogil:
    sum.utility += times * part.utility
    sum.wins += times * part.wins
    sum.total += times * part.total


cdef class GuidedSearch:
    """A search from one position. One thread at a time may use it."""

    cdef list worlds
    cdef Unseen unseen
    cdef State state
    cdef Standing* deal
    cdef Model model
    cdef Insight insight
    cdef Rng rng
    cdef Tree tree
    cdef Sheet sheet
    cdef Snapshot root
    cdef int seat, side
    cdef Arm arms[MOST_ARMS]
    cdef int order[MOST_ARMS]  # best first
    cdef int running
    cdef int kept  # an arm that is never dropped, or -1
    cdef int handicap
    cdef float scale  # merits in a unit of utility
    cdef readonly int move_count
    cdef readonly int iterations
    cdef int judgements  # in a playout
    cdef int fewest  # arms to be kept running

    def __cinit__(self, worlds, Model model not None, history, uint64_t seed, also):
        """`worlds` are one or more `Unseen` with the same legal moves, which are dealt from in turn.

        `history` is the deal's packed moves. `also` is None, or a legal one to be searched however bad it looks.
        """
        cdef Past past
        cdef Unseen unseen
        self.worlds, self.rng = list(worlds), Rng(seed)
        self.model, self.insight = model, model.insight
        resize(&self.tree, SMALLEST_BITS)
        if not self.tree.nodes:
            raise MemoryError
        past.count = 0
        for move in history[-<int>MOST_MOVES_IN_A_DEAL:]:
            past.moves[past.count] = move
            past.count += 1
        for unseen in self.worlds:
            model.insight.check(unseen.state)
            unseen.deal(&self.rng)
            model.infer(unseen, &past, &self.sheet)
        self.enter(self.worlds[0])
        self.seat, self.side = self.deal.to_move, side_of(self.deal, self.deal.to_move)
        self.handicap = model.handicap(self.deal, self.side)
        self.choose_arms(also)

    def __dealloc__(self):
        free(self.tree.nodes)

    cdef void enter(self, Unseen unseen):
        self.unseen, self.state, self.deal = unseen, unseen.state, unseen.state.standing

    cdef choose_arms(self, also):
        cdef Moves moves
        cdef float merits[MAX_MOVES]
        cdef Arm* arm
        cdef int i
        self.insight.list_choices(self.deal, True, &moves)
        if also is not None and also not in [moves.items[i] for i in range(moves.count)]:
            if not self.state.allows(also):
                raise ValueError("the move is not legal")
            moves.items[moves.count] = also
            moves.count += 1
        self.model.rank(self.deal, &moves, &self.sheet, merits)
        memcpy(&self.root, self.deal, self.insight.deal_size)
        ranked = []
        for i in range(moves.count):
            self.state.apply(moves.items[i])
            wins, loses = (self.deal.winners >> self.side) & 1, is_out(self.deal, self.side)
            ranked.append((wins, not loses, merits[i], moves.items[i]))
            memcpy(self.deal, &self.root, self.insight.deal_size)
        ranked.sort(reverse=True)
        ranked[MOST_ARMS - 1:] = [row for row in ranked[MOST_ARMS - 1:] if row[3] == also]
        self.move_count = self.running = len(ranked)
        self.kept = -1
        for i, (wins, survives, merit, move) in enumerate(ranked):
            arm = &self.arms[i]
            arm.wins_now, arm.loses_now, arm.merit, arm.move = wins, not survives, merit, move
            self.order[i] = i
            self.kept = i if move == also else self.kept

    def instinct(self, float temperature):
        """The packed move that the policy makes with no search. It never misses a win, or burns by choice."""
        cdef float merits[MOST_ARMS]
        cdef int count = 0
        while count < self.move_count and self.class_of(count) == self.class_of(0):
            merits[count] = self.arms[count].merit
            count += 1
        return self.arms[noisy_best(merits, count, temperature, &self.rng)].move

    def run(self, int horizon, bint hurry, int iterations, double seconds, bint cpu_time, Stop stop not None):
        """Search until `iterations` are done in all, or `seconds` have passed. Returns whether it was cut short.

        With `iterations` at 0 only the time counts, and otherwise the time is only a guard.
        A playout lasts about `horizon` moves. In a `hurry`, the search ends as soon as one move is clearly the best.
        """
        cdef double began = read_clock(cpu_time), spent = 0
        cdef int checked = 0, rounds = 0, worlds = len(self.worlds)
        cdef bint cut = False
        self.judgements, self.fewest = max(1, horizon // MOVES_BETWEEN_JUDGEMENTS), 1 if hurry else 2
        with nogil:
            while self.iterations < iterations or not iterations:
                if iterations:
                    self.narrow(self.iterations / <float>iterations, iterations - self.iterations)
                else:
                    self.narrow(spent / seconds if spent else 0, MOST_ARMS)
                if hurry and rounds and self.running == 1:
                    break
                self.play_round()
                rounds += 1
                if worlds > 1 and rounds % 4 == 0:
                    with gil:
                        self.enter(self.worlds[rounds // 4 % worlds])
                if self.iterations - checked >= ITERATIONS_BETWEEN_CHECKS:
                    checked, spent = self.iterations, read_clock(cpu_time) - began
                    if stop.requested or spent >= seconds:
                        cut = self.iterations < iterations if iterations else stop.requested
                        break
            self.narrow(0, MOST_ARMS)
        return cut

    @property
    def error(self):
        """The standard error of the best move's chance of winning."""
        cdef Arm* best = &self.arms[self.order[0]]
        return 0. if best.wins_now else standard_error(best.wins, best.wins_squared, best.visits)

    def results(self):
        """(packed move, visits, chance of winning, points gained, standard error of its gap to the best), best first.

        A move's chance is the best move's, less the gap between them on the deals that they shared and by the policy.
        """
        cdef int first = self.order[0], i
        cdef Arm* arm
        cdef Arm* best = &self.arms[first]
        cdef double gap, prior, chance, top = best.wins / max(1, best.visits)
        rows = []
        for i in range(self.move_count):
            arm = &self.arms[self.order[i]]
            shared = min(arm.visits, best.visits)
            if not shared:
                continue
            prior = PRIOR_SHARE * shared + PRIOR_ROUNDS
            gap = (arm.ahead[first] + prior * (arm.merit - best.merit) / self.scale) / (shared + prior)
            if best.wins_now or arm.loses_now:
                chance = arm.wins / arm.visits
            else:
                chance = max(0., top + min(gap, 0.))
            points = arm.points / arm.visits - self.deal.totals[self.side]
            error = standard_error(arm.ahead[first], arm.ahead_squared[first], shared) if i else 0.
            rows.append((self.class_of(self.order[i]), chance, -i, (arm.move, arm.visits, chance, points, error)))
        return [row[-1] for row in sorted(rows, reverse=True)]

    cdef inline int class_of(self, int arm) noexcept nogil:
        return self.arms[arm].wins_now - self.arms[arm].loses_now

    cdef void narrow(self, float progress, int room) noexcept nogil:
        """Put the running arms in order, and drop the worst: on a schedule down to two, or when they trail."""
        cdef float scores[MOST_ARMS]
        cdef Arm* arm = &self.arms[self.order[0]]
        cdef int rounds = arm.visits, i, j, wanted
        if rounds:
            self.scale = self.model.merits_per_utility(<Standing*>&self.root, arm.wins / rounds)
            for i in range(self.running):
                arm = &self.arms[self.order[i]]
                scores[i] = 1000 * self.class_of(self.order[i]) + self.scale * (arm.utility / rounds - 0.5)
                scores[i] += (PRIOR_SHARE + PRIOR_ROUNDS / rounds) * arm.merit
                for j in range(i, 0, -1):
                    if scores[j] <= scores[j - 1]:
                        break
                    scores[j], scores[j - 1] = scores[j - 1], scores[j]
                    self.order[j], self.order[j - 1] = self.order[j - 1], self.order[j]
        progress = min(<float>1, sqrtf(progress / NARROWED_BY))
        wanted = <int>(self.move_count * powf(<float>2 / self.move_count, progress) + <float>0.9)
        wanted = min(min(max(wanted, 2), room), self.running)
        while rounds and wanted > self.fewest and self.trails_clearly(wanted - 1, scores[0] - scores[wanted - 1]):
            wanted -= 1
        for i in range(self.running - 1, wanted - 1, -1):
            if self.order[i] == self.kept and wanted < room:
                self.order[i], self.order[wanted] = self.order[wanted], self.order[i]
                wanted += 1
                break
        self.running = wanted

    cdef bint trails_clearly(self, int place, float merits) noexcept nogil:
        cdef Arm* arm = &self.arms[self.order[place]]
        cdef int best = self.order[0]
        cdef float error = self.scale * standard_error(arm.ahead[best], arm.ahead_squared[best], arm.visits)
        return merits > CLEAR_GAP * (error + UNSEEN_SWING / arm.visits)

    cdef void play_round(self) noexcept nogil:
        """One iteration for each running arm, with the same cards and the same luck."""
        cdef float wins[MOST_ARMS]
        cdef uint64_t luck = random_bits(&self.rng)
        cdef Worth worth
        cdef Arm* arm
        cdef int i, j
        cdef float gap
        self.unseen.deal(&self.rng)
        memcpy(&self.root, self.deal, self.insight.deal_size)
        for i in range(self.running):
            if is_full(&self.tree) and self.tree.bits < LARGEST_BITS:
                resize(&self.tree, self.tree.bits + 1)
            arm = &self.arms[self.order[i]]
            worth = self.iterate(arm.move, Rng(luck))
            wins[i] = worth.wins
            arm.utility += worth.utility
            arm.visits += 1
            arm.wins += wins[i]
            arm.wins_squared += wins[i] * wins[i]
            arm.points += worth.total
            memcpy(self.deal, &self.root, self.insight.deal_size)
        self.iterations += self.running
        for i in range(self.running):
            arm = &self.arms[self.order[i]]
            for j in range(self.running):
                gap = wins[i] - wins[j]
                arm.ahead[self.order[j]] += gap
                arm.ahead_squared[self.order[j]] += gap * gap

    cdef Worth iterate(self, Move move, Rng luck) noexcept nogil:
        cdef Standing* deal = self.deal
        cdef Visit visits[TREE_DEPTH]
        cdef float merits[MAX_MOVES]
        cdef Moves moves
        cdef uint64_t key = 0
        cdef int made = 0, judged = 0, depth = 0, chosen, i
        cdef bint in_tree = True
        cdef Worth sum = Worth(0, 0, 0)
        cdef float since
        while True:
            self.insight.advance(self.state, move)
            key, made = child_key(key, move), made + 1
            if deal.to_move == NOBODY:
                add(&sum, self.judge(), self.judgements - judged)
                break
            if self.insight.is_far_enough(deal, made, (judged + 1) * MOVES_BETWEEN_JUDGEMENTS):
                add(&sum, self.judge(), 1)
                judged += 1
                if judged == self.judgements:
                    break
            self.insight.list_choices(deal, False, &moves)
            if moves.count > 1:
                self.model.rank(deal, &moves, &self.sheet, merits)
            else:
                merits[0] = 0
            chosen = noisy_best(merits, moves.count, TEMPERATURE, &luck)
            if in_tree and deal.to_move == self.seat and moves.count > 1 and depth < TREE_DEPTH:
                key = child_key(key, self.insight.hand_to_move(deal))
                in_tree = self.select(key, &moves, merits, &chosen, &visits[depth])
                visits[depth].judged, visits[depth].sum = judged, sum.utility
                depth += in_tree
            move = moves.items[chosen]
        for i in range(depth):
            visits[i].node.visits += 1
            since = (sum.utility - visits[i].sum) / (self.judgements - visits[i].judged)
            visits[i].node.reward += self.scale * (since - visits[i].expected)
        return Worth(sum.utility / self.judgements, sum.wins / self.judgements, sum.total / self.judgements)

    cdef Worth judge(self) noexcept nogil:
        cdef Outlook outlook
        self.model.foresee(self.deal, &self.sheet, &outlook, NULL)
        cdef float total = outlook.totals[self.side]
        outlook.totals[self.side] += self.handicap
        return Worth(self.model.utility(self.deal, &outlook, self.side), outlook.wins[self.side], total)

    cdef Node* node_for(self, uint64_t key) noexcept nogil:
        """Adds it if it is new. NULL if there is no room."""
        cdef Node* node = slot_for(&self.tree, key)
        if not node.key:
            if is_full(&self.tree):
                return NULL
            node.key = key
            self.tree.count += 1
        return node

    cdef bint select(
        self, uint64_t key, const Moves* moves, const float* merits, int* chosen, Visit* visit
    ) noexcept nogil:
        """Choose at one of the seat's information sets. While it is seldom reached, leave the choice and say false.

        A move's worth starts at the policy's figure, and moves towards how much better than the value it has done.
        """
        cdef Node* parent = self.node_for(key)
        cdef Node* node
        cdef float top = merits[0], best = -1e30, weight, bound
        cdef int i
        if not parent:
            return False
        parent.visits += 1
        if parent.visits <= VISITS_BEFORE_CHOOSING:
            return False
        for i in range(moves.count):
            top = max(top, merits[i])
        cdef float bonus = EXPLORATION * sqrtf(logf(parent.visits))
        for i in range(moves.count):
            node = slot_for(&self.tree, child_key(~key, moves.items[i]))
            weight = PRIOR_VISITS + node.visits
            bound = (PRIOR_VISITS * (merits[i] - top) + node.reward) / weight + bonus / sqrtf(weight)
            if bound > best:
                best, chosen[0] = bound, i
        visit.node = self.node_for(child_key(~key, moves.items[chosen[0]]))
        visit.expected = self.judge().utility
        return visit.node != NULL
