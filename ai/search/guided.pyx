"""Information-set Monte Carlo tree search, guided by a learned model.

The root is a bandit, run by sequential halving (Karnin, Koren and Somekh, 2013) with common random numbers: every move
still in the running is tried on the same determinizations, and the worst are dropped as the budget is spent, or by
racing, as soon as they clearly trail. Determinizations are drawn from the belief network by a `Dealer`.
A move that `CardSense` finds fault with ranks below every move that has less.

Below the root the tree holds the seat's own later decisions, chosen by UCB with the policy's advantages as priors.
The other seats play by the policy, each from its own cards. Playouts are truncated: the value network is asked every
few moves, and a playout is worth the mean of its answers.
"""

from libc.math cimport logf, powf, sqrt, sqrtf
from libc.stdint cimport uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from cardtable.ai.description cimport DealCopy
from cardtable.ai.nn.features cimport History, PointScale
from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.nn.model cimport Evaluation, Model
from cardtable.ai.search.constants cimport (
    CLEAR_BEST,
    CLEAR_GAP,
    CLEAR_GAP_IN_PLAY,
    FAULT_WEIGHT,
    GUIDED_ITERATIONS_BETWEEN_CHECKS,
    HOPELESS,
    ITERATIONS_IN_A_SECOND,
    LARGEST_TREE_BITS,
    MOST_ARMS,
    NARROWED_BY,
    PLAYOUT_TEMPERATURE,
    PRIOR_ROUNDS,
    PRIOR_SHARE,
    PRIOR_VISITS,
    ROUNDS_FOR_ALL,
    ROUNDS_FOR_ALL_IN_A_HINT,
    ROUNDS_IN_A_WORLD,
    SETTLING_DEALS,
    SHARE_FOR_ALL,
    SMALLEST_TREE_BITS,
    TIED_GAP,
    TIED_WITHIN,
    TREE_DEPTH,
    TREE_EXPLORATION,
    UNSEEN_SWING,
    VISITS_BEFORE_CHOOSING,
    WHOLE_BUDGET,
    WIDEST_TIE,
    Goal,
)
from cardtable.ai.search.dealer cimport Dealer
from cardtable.ai.search.sampling cimport sample_softmax
from cardtable.ai.search.sense cimport LOSES_NOW, SOUND, WINS_NOW, CardSense
from cardtable.ai.search.simulator cimport Simulator, add_legal_move, read_history
from cardtable.ai.search.stop cimport Stop, read_clock
from cardtable.ai.search.tree cimport Node, Tree, child_key, is_full, resize, slot_for
from cardtable.ai.search.utility cimport advantage_per_utility, handicap, leading_rival, utility
from cardtable.engine.core cimport MAX_MOVES, NOBODY, InfoSet, Move, Moves, Standing, State, require_game, side_of
from cardtable.engine.rng cimport Rng, random_bits

from operator import attrgetter

from cardtable.ai.search.results import MoveResult

# How far one move at the root is ahead of another, summed over the deals that they shared.
cdef struct Gap:
    double wins
    double wins_squared
    float total
    float rivals_gain

# One move at the root. The sums are over its iterations.
cdef struct Arm:
    Move move
    float advantage
    int fault
    int visits
    double utility
    double wins
    double wins_squared
    double total
    double rivals_gain
    Gap ahead_of[MOST_ARMS]

# For the searching side: one evaluation, or a sum or a mean of them.
cdef struct Estimate:
    float utility
    float wins
    float total
    float rivals_gain

cdef struct Visit:
    Node* node
    float expected
    # The playout's evaluations before it, which are not the move's doing.
    int evaluated
    float sum


cdef double standard_error(double total, double squares, int count) noexcept nogil:
    return sqrt(max(0., squares - total * total / count) / count / (count - 1)) if count > 1 else 0.5


cdef inline void add(Estimate* sum, Estimate part, int times) noexcept nogil:
    sum.utility += times * part.utility
    sum.wins += times * part.wins
    sum.total += times * part.total
    sum.rivals_gain += times * part.rivals_gain


cdef class GuidedSearch:
    """A search from one position. One thread at a time may use it."""

    cdef list dealers
    cdef Dealer dealer
    cdef State state
    cdef Standing* deal
    cdef Model model
    cdef Simulator simulator
    cdef PointScale point_scale
    cdef Rng rng
    cdef Tree tree
    cdef FeatureBatch batch
    cdef DealCopy root
    cdef int seat, side
    cdef Arm arms[MOST_ARMS]
    cdef int order[MOST_ARMS]  # best first
    cdef int contenders  # at the start
    cdef int running
    cdef int kept  # an arm that is never dropped, or -1
    cdef int least_fault
    cdef int handicap
    cdef float scale  # the advantage in a unit of utility
    cdef readonly int move_count
    cdef readonly int iterations
    cdef int evaluations  # in a playout
    cdef int solved_tricks
    cdef bint stops_at_endings  # they will be solved, and the value knows that better than the policy plays them
    cdef float prior_rounds
    cdef float clear_gap
    cdef float slack  # a move is dropped if it is clearly no more than this ahead
    cdef int fewest  # arms to be kept running

    def __cinit__(
        self,
        worlds,
        Simulator simulator not None,
        CardSense sense not None,
        Model model not None,
        history,
        uint64_t seed,
        also,
    ):
        """`worlds` are one or more `InfoSet` with the same legal moves, which are dealt from in turn.

        `history` is the deal's packed moves. `also` is None, or a legal one to be searched however bad it looks.
        """
        cdef History seen
        cdef InfoSet info_set
        self.dealers, self.rng = [], Rng(seed)
        self.simulator, self.model = simulator, model
        resize(&self.tree, SMALLEST_TREE_BITS)
        if not self.tree.nodes:
            raise MemoryError
        read_history(history, &seen)
        for info_set in worlds:
            require_game(info_set.state, simulator.state_type, simulator)
            require_game(info_set.state, sense.state_type, sense)
            require_game(info_set.state, model.features.state_type, model.features)
            simulator.read_clues(info_set.common, &seen)
            info_set.determinize(&self.rng)
            model.infer(info_set.state.standing, &seen, &self.batch, &info_set.belief)
            for _ in range(SETTLING_DEALS):
                info_set.determinize(&self.rng)
            for _ in range(SETTLING_DEALS):
                simulator.stir(info_set.state.standing, &self.rng)
            self.dealers.append(Dealer(info_set))
        self.enter(self.dealers[0])
        self.seat, self.side = self.deal.to_move, side_of(self.deal, self.deal.to_move)
        self.point_scale = model.features.scale_for(self.deal)
        self.prior_rounds = PRIOR_ROUNDS * simulator.trust(self.deal)
        self.handicap = handicap(self.deal, self.point_scale, self.side)
        self.stops_at_endings = not simulator.open_cards(self.deal)
        self.choose_arms(sense, also)

    def __dealloc__(self):
        free(self.tree.nodes)

    cdef void enter(self, Dealer dealer):
        self.dealer, self.state, self.deal = dealer, dealer.info_set.state, dealer.info_set.state.standing

    cdef choose_arms(self, CardSense sense, also):
        cdef Moves moves
        cdef float advantages[MAX_MOVES]
        cdef int faults[MAX_MOVES]
        cdef int i
        self.simulator.list_distinct_moves(self.state, True, &moves)
        cdef int listed = moves.count
        if also is not None:
            add_legal_move(self.state, also, &moves)
        if moves.count > listed:  # the policy has never seen such a move, so it earns no extra trust
            self.prior_rounds = min(self.prior_rounds, PRIOR_ROUNDS)
        self.model.score_moves(self.deal, &moves, &self.batch, advantages)
        sense.judge(self.simulator, self.state, &moves, False, faults)
        ranked = sorted([(faults[i], -advantages[i], moves.items[i]) for i in range(moves.count)])
        ranked[MOST_ARMS - 1:] = [(*ranks, move) for *ranks, move in ranked[MOST_ARMS - 1:] if move == also]
        self.move_count = self.running = len(ranked)
        self.kept = -1
        for i, (fault, loss, move) in enumerate(ranked):
            self.arms[i].fault, self.arms[i].advantage, self.arms[i].move = fault, -loss, move
            self.order[i] = i
            self.kept = i if move == also else self.kept
        self.least_fault = self.arms[0].fault

    def run(
        self,
        int horizon,
        int solved_tricks,
        Goal goal,
        int iterations,
        double seconds,
        bint cpu_time,
        Stop stop not None,
    ):
        """Search until `iterations` are done in all, or `seconds` have passed. Returns whether it was cut short.

        With `iterations` at 0 only the time counts, and otherwise the time is only a guard.
        A playout lasts about `horizon` moves, and if it comes to the last `solved_tricks`, they are solved.
        """
        cdef double began = read_clock(cpu_time), spent = 0
        cdef int checked = 0, rounds = 0, worlds = len(self.dealers), room
        cdef float progress
        cdef bint cut = False, every_move_needs_a_figure
        cdef bint stop_early = goal != WHOLE_BUDGET, best_only = goal == CLEAR_BEST
        cdef int rounds_for_all = 0 if best_only else ROUNDS_FOR_ALL_IN_A_HINT if stop_early else ROUNDS_FOR_ALL
        self.evaluations = max(1, horizon // self.simulator.stride)
        self.solved_tricks = solved_tricks
        self.fewest = 1 if stop_early else 2
        cdef float size = iterations or seconds * ITERATIONS_IN_A_SECOND
        self.clear_gap = CLEAR_GAP_IN_PLAY * logf(1 + size) if stop_early else CLEAR_GAP
        self.slack = self.simulator.negligible_gap / sqrtf(size) if best_only and iterations else 0
        while best_only and self.arms[self.running - 1].fault > self.least_fault:
            self.running -= 1
        while best_only and self.arms[self.running - 1].advantage < self.arms[0].advantage - HOPELESS:
            self.running -= 1
        self.contenders = self.running
        with nogil:
            while self.iterations < iterations or not iterations:
                progress = self.iterations / <float>iterations if iterations else spent / seconds if spent else 0
                room = iterations - self.iterations if iterations else MOST_ARMS
                every_move_needs_a_figure = rounds < rounds_for_all and progress < SHARE_FOR_ALL
                if not every_move_needs_a_figure or room < self.running:
                    self.narrow(progress, room)
                if stop_early and rounds and self.running == 1 and not every_move_needs_a_figure:
                    break
                self.play_round()
                rounds += 1
                if worlds > 1 and rounds % ROUNDS_IN_A_WORLD == 0:
                    with gil:
                        self.enter(self.dealers[rounds // ROUNDS_IN_A_WORLD % worlds])
                if self.iterations - checked >= GUIDED_ITERATIONS_BETWEEN_CHECKS:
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
        return 0. if best.fault == WINS_NOW else standard_error(best.wins, best.wins_squared, best.visits)

    def results(self, bint best_only):
        """For each move that was tried, the best, those tied with it, and the rest."""
        tried = [self.order[i] for i in range(self.move_count) if self.arms[self.order[i]].visits]
        best, *others = [self.result_of(index) for index in tried[:1 if best_only else None]]
        others.sort(key=attrgetter("wins_now", "tied_with_best", "win_probability"), reverse=True)
        for place in range(1, len(others) if self.kept < 0 else 0):  # a review goes by the figures, not the order
            chance = min(others[place].win_probability, others[place - 1].win_probability)
            others[place] = others[place]._replace(win_probability=chance)
        return [best, *others]

    cdef result_of(self, int index):
        """A move's figures are the best move's, less the gap on the deals that they shared, and the policy's gap."""
        cdef Arm* arm = &self.arms[index]
        cdef Arm* best = &self.arms[self.order[0]]
        cdef Gap* ahead = &arm.ahead_of[self.order[0]]
        cdef int shared = min(arm.visits, best.visits)
        cdef double prior = PRIOR_SHARE * shared + self.prior_rounds, top = best.wins / best.visits
        if arm.fault > best.fault and self.kept < 0:  # the policy seldom meets a blunder, and so is too kind to it
            prior *= arm.advantage < best.advantage - HOPELESS
        cdef double gap = (ahead.wins + prior * (arm.advantage - best.advantage) / self.scale) / (shared + prior)
        cdef double error = 0 if arm == best else standard_error(ahead.wins, ahead.wins_squared, shared)
        cdef double noise = TIED_WITHIN * error * shared / (shared + prior) if shared > 1 else 0
        cdef double doubt = TIED_WITHIN * error + UNSEEN_SWING / shared / self.scale
        cdef bint could_be_as_good = -gap <= noise + TIED_GAP * 4 * top * (1 - top)
        cdef bint tied = arm != best and arm.fault == best.fault and could_be_as_good and doubt - gap <= WIDEST_TIE
        cdef bint is_settled = best.fault == WINS_NOW or arm.fault == LOSES_NOW
        return MoveResult(
            move=arm.move,
            visits=arm.visits,
            win_probability=arm.wins / arm.visits if is_settled else max(0., top + min(gap, 0.)),
            expected_points=best.total / best.visits + ahead.total / shared - self.deal.totals[self.side],
            rival_points=best.rivals_gain / best.visits + ahead.rivals_gain / shared,
            wins_now=arm.fault == WINS_NOW,
            gap_error=error,
            tied_with_best=tied,
            blunder=arm.fault > max(best.fault, SOUND),
            promise=arm.advantage,
            points_doubt=doubt * self.scale * self.point_scale.unit / 10,
        )

    cdef void narrow(self, float progress, int room) noexcept nogil:
        """Put the running arms in order, and drop the worst: on a schedule down to two, or when they trail."""
        cdef float scores[MOST_ARMS]
        cdef Arm* arm = &self.arms[self.order[0]]
        cdef int rounds = arm.visits, i, j, wanted
        if rounds:
            self.scale = advantage_per_utility(<Standing*>&self.root, self.point_scale, arm.wins / rounds)
            for i in range(self.running):
                arm = &self.arms[self.order[i]]
                scores[i] = self.scale * (arm.utility / rounds - 0.5) - FAULT_WEIGHT * (arm.fault - self.least_fault)
                scores[i] += (PRIOR_SHARE + self.prior_rounds / rounds) * arm.advantage
                for j in range(i, 0, -1):
                    if scores[j] <= scores[j - 1]:
                        break
                    scores[j], scores[j - 1] = scores[j - 1], scores[j]
                    self.order[j], self.order[j - 1] = self.order[j - 1], self.order[j]
        progress = min(<float>1, sqrtf(progress / NARROWED_BY))
        wanted = <int>(self.contenders * powf(<float>2 / self.contenders, progress) + <float>0.9)
        wanted = min(min(max(wanted, 2), room), self.running)
        while rounds and wanted > self.fewest and self.trails_clearly(wanted - 1, scores[0] - scores[wanted - 1]):
            wanted -= 1
        for i in range(self.running - 1, wanted - 1, -1):
            if self.order[i] == self.kept and wanted < room:
                self.order[i], self.order[wanted] = self.order[wanted], self.order[i]
                wanted += 1
                break
        self.running = wanted

    cdef bint trails_clearly(self, int place, float gap) noexcept nogil:
        cdef Arm* arm = &self.arms[self.order[place]]
        cdef Gap* ahead = &arm.ahead_of[self.order[0]]
        cdef float error = self.scale * standard_error(ahead.wins, ahead.wins_squared, arm.visits)
        return gap + self.slack > self.clear_gap * (error + UNSEEN_SWING / arm.visits)

    cdef void play_round(self) noexcept nogil:
        """One iteration for each running arm, with the same cards and the same luck."""
        cdef Estimate estimates[MOST_ARMS]
        cdef uint64_t luck = random_bits(&self.rng)
        cdef Gap* ahead
        cdef Arm* arm
        cdef int i, j
        cdef float gap
        if not self.simulator.stir(self.deal, &self.rng):
            self.dealer.deal(&self.rng)
        memcpy(&self.root, self.deal, self.simulator.deal_size)
        for i in range(self.running):
            if is_full(&self.tree) and self.tree.bits < LARGEST_TREE_BITS:
                resize(&self.tree, self.tree.bits + 1)
            arm = &self.arms[self.order[i]]
            estimates[i] = self.iterate(arm.move, Rng(luck))
            arm.visits += 1
            arm.utility += estimates[i].utility
            arm.wins += estimates[i].wins
            arm.wins_squared += estimates[i].wins * estimates[i].wins
            arm.total += estimates[i].total
            arm.rivals_gain += estimates[i].rivals_gain
            memcpy(self.deal, &self.root, self.simulator.deal_size)
        self.iterations += self.running
        for i in range(self.running):
            for j in range(self.running):
                ahead, gap = &self.arms[self.order[i]].ahead_of[self.order[j]], estimates[i].wins - estimates[j].wins
                ahead.wins += gap
                ahead.wins_squared += gap * gap
                ahead.total += estimates[i].total - estimates[j].total
                ahead.rivals_gain += estimates[i].rivals_gain - estimates[j].rivals_gain

    cdef Estimate iterate(self, Move move, Rng luck) noexcept nogil:
        cdef Standing* deal = self.deal
        cdef Visit visits[TREE_DEPTH]
        cdef float advantages[MAX_MOVES]
        cdef Moves moves
        cdef uint64_t key = 0
        cdef int made = 0, evaluated = 0, depth = 0, chosen, i
        cdef bint in_tree = True
        cdef Estimate sum = Estimate(0, 0, 0, 0)
        cdef float since
        while True:
            key, made = child_key(key, self.state.as_seen(move, self.seat)), made + 1
            self.simulator.advance(self.state, move)
            if self.solved_tricks and deal.to_move != NOBODY:
                self.simulator.finish(self.state, self.solved_tricks)
            if deal.to_move == NOBODY or (self.stops_at_endings and self.simulator.open_cards(deal)):
                add(&sum, self.evaluate(), self.evaluations - evaluated)
                break
            if self.simulator.reached_horizon(deal, made, (evaluated + 1) * self.simulator.stride):
                add(&sum, self.evaluate(), 1)
                evaluated += 1
                if evaluated == self.evaluations:
                    break
            self.simulator.list_distinct_moves(self.state, False, &moves)
            if moves.count > 1:
                self.model.score_moves(deal, &moves, &self.batch, advantages)
            else:
                advantages[0] = 0
            chosen = sample_softmax(advantages, moves.count, PLAYOUT_TEMPERATURE, &luck)
            if in_tree and deal.to_move == self.seat and moves.count > 1 and depth < TREE_DEPTH:
                key = child_key(key, self.simulator.hand_to_move(deal))
                in_tree = self.select(key, &moves, advantages, &chosen, &visits[depth])
                visits[depth].evaluated, visits[depth].sum = evaluated, sum.utility
                depth += in_tree
            move = moves.items[chosen]
        for i in range(depth):
            visits[i].node.visits += 1
            since = (sum.utility - visits[i].sum) / (self.evaluations - visits[i].evaluated)
            visits[i].node.reward += self.scale * (since - visits[i].expected)
        cdef int count = self.evaluations
        return Estimate(sum.utility / count, sum.wins / count, sum.total / count, sum.rivals_gain / count)

    cdef Estimate evaluate(self) noexcept nogil:
        cdef Evaluation evaluation
        self.model.evaluate(self.deal, &self.batch, &evaluation)
        cdef float total = evaluation.totals[self.side]
        cdef int rival = leading_rival(self.deal, &evaluation, self.side)
        cdef float rivals_gain = evaluation.totals[rival] - (<Standing*>&self.root).totals[rival]
        evaluation.totals[self.side] += self.handicap
        cdef float value = utility(self.deal, self.point_scale, &evaluation, self.side)
        return Estimate(value, evaluation.wins[self.side], total, rivals_gain)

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
        self, uint64_t key, const Moves* moves, const float* advantages, int* chosen, Visit* visit
    ) noexcept nogil:
        """Choose at one of the seat's information sets. While it is seldom reached, leave the choice and say false.

        A move's worth starts at the policy's figure, and moves towards how much better than the value it has done.
        """
        cdef Node* parent = self.node_for(key)
        cdef Node* node
        cdef float top = advantages[0], best = -1e30, weight, bound
        cdef int i
        if not parent:
            return False
        parent.visits += 1
        if parent.visits <= VISITS_BEFORE_CHOOSING:
            return False
        for i in range(moves.count):
            top = max(top, advantages[i])
        cdef float bonus = TREE_EXPLORATION * sqrtf(logf(parent.visits))
        for i in range(moves.count):
            node = slot_for(&self.tree, child_key(~key, moves.items[i]))
            weight = PRIOR_VISITS + node.visits
            bound = (PRIOR_VISITS * (advantages[i] - top) + node.reward) / weight + bonus / sqrtf(weight)
            if bound > best:
                best, chosen[0] = bound, i
        visit.node = self.node_for(child_key(~key, moves.items[chosen[0]]))
        visit.expected = self.evaluate().utility
        return visit.node != NULL
