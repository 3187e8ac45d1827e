"""Learning from one deal of self-play at a time.

The policy is fitted to one-step advantages, the value to Retrace targets, and the belief by logistic regression.
"""

from libc.math cimport expf
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from cardtable.ai.description cimport DealCopy
from cardtable.ai.nn.features cimport Features, HiddenCards, History, side_after
from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.nn.model cimport VALUE_OUTPUTS, Evaluation, Model
from cardtable.ai.nn.network cimport Activations
from cardtable.ai.search.policy cimport Policy
from cardtable.ai.search.sampling cimport sample_softmax
from cardtable.ai.search.simulator cimport Pile, Simulator
from cardtable.ai.search.utility cimport advantage_per_utility, utility
from cardtable.ai.training.optimiser cimport Optimiser
from cardtable.engine.core cimport (
    MAX_MOVES,
    MAX_SEATS,
    MOST_MOVES_IN_A_DEAL,
    NOBODY,
    PLAYING,
    Move,
    Moves,
    Standing,
    State,
    is_out,
    require_game,
    side_of,
)
from cardtable.engine.rng cimport Rng, below, fraction

cdef float TEMPERATURE = 0.06  # in advantage
cdef float OPEN_TEMPERATURE = 1e-5  # in utility
cdef float BLUNDERS = 0.02  # the share of moves made at random, so that the value learns what they cost
cdef float TRACE = 0.6
cdef float BROAD_TEMPERATURE = 1.5  # the policy is fitted most closely to the moves that it thinks about this good
cdef float LARGEST_ERROR = 25
cdef float ANCHOR = 0.01
cdef float POINTS_WEIGHT = 0.1
cdef float SOLVED_SHARE = 0.75  # in this share of deals, the game's own solver plays the last SOLVED_CARDS
cdef int MOST_CUTS = 8
cdef int MOVES_FOR_EACH_BELIEF = 8

SOLVED_CARDS = 14

cdef struct Step:
    DealCopy deal
    Evaluation expected  # after the policy's move
    Evaluation reached  # after the move that was made
    float trace


cdef inline void add(Evaluation* total, const Evaluation* part, float weight) noexcept nogil:
    cdef int side
    for side in range(MAX_SEATS):
        total.wins[side] += weight * part.wins[side]
        total.totals[side] += weight * part.totals[side]


cdef inline void softmax(const float* advantages, int count, float temperature, float* shares) noexcept nogil:
    cdef float best = advantages[0], total = 0
    cdef int i
    for i in range(count):
        best = max(best, advantages[i])
    for i in range(count):
        shares[i] = expf(max((advantages[i] - best) / temperature, <float>-30))
        total += shares[i]
    for i in range(count):
        shares[i] /= total


cdef class Learner:
    cdef Model model
    cdef Features features
    cdef Simulator simulator
    cdef readonly Optimiser policy, value, belief
    cdef Rng rng
    cdef FeatureBatch choices, batch
    cdef Model rival  # None in self-play
    cdef readonly Optimiser rival_value
    cdef int own_side
    cdef Activations kept
    cdef Policy endgame
    cdef double value_error, policy_error  # sums, since they were last reported
    cdef long values_fitted, policies_fitted
    cdef History history
    cdef Step steps[MOST_MOVES_IN_A_DEAL]
    cdef DealCopy last_deal

    def __cinit__(self, Simulator simulator not None, Model model not None, Policy endgame, uint64_t seed):
        """`endgame` is the game's own solver, or None."""
        self.endgame = endgame
        self.simulator, self.model, self.features, self.rng = simulator, model, model.features, Rng(seed)
        self.policy, self.value, self.belief = Optimiser(model.policy), Optimiser(model.value), Optimiser(model.belief)

    def face(self, Model rival not None):
        """From now on one side of two plays by `rival`'s policy, which stays as it is.

        A value network sees a deal from the side to move, and the sides now differ. So `rival`'s is trained too.
        """
        self.rival, self.rival_value = rival, Optimiser(rival.value)

    cdef inline bint is_rivals(self, const Standing* deal) noexcept nogil:
        return self.rival is not None and side_after(deal, 0) != self.own_side

    cdef void evaluate(self, const Standing* deal, Evaluation* evaluation, Activations* kept) noexcept nogil:
        if self.is_rivals(deal):
            self.rival.evaluate(deal, &self.batch, evaluation, kept)
        else:
            self.model.evaluate(deal, &self.batch, evaluation, kept)

    def play(self, State state not None, bint follows):
        """Play a deal out and learn from it. `follows` says that it is the next deal of the match played last."""
        cdef Evaluation target
        cdef Step* step
        cdef int i
        require_game(state, self.simulator.state_type, self.simulator)
        require_game(state, self.features.state_type, self.features)
        self.history.count = 0
        self.own_side ^= not follows
        cdef int solved_from = SOLVED_CARDS if self.endgame is not None and fraction(&self.rng) < SOLVED_SHARE else 0
        while state.standing.to_move != NOBODY:
            if 0 < self.simulator.open_cards(state.standing) <= solved_from:
                self.solve(state)
            else:
                self.move(state)
        # Each state's target is the policy's expected next value, plus a share of the surprise that followed.
        self.evaluate(state.standing, &target, NULL)
        for i in reversed(range(self.history.count)):
            step = &self.steps[i]
            add(&step.expected, &target, step.trace)
            add(&step.expected, &step.reached, -step.trace)
            target = step.expected
            self.fit_value(<Standing*>&step.deal, &target)
        cdef Standing* last = <Standing*>&self.last_deal
        if follows and self.history.count and last.players and last.ending == PLAYING:
            self.fit_value(last, &target)
        memcpy(&self.last_deal, state.standing, self.simulator.deal_size)

    def errors(self):
        """The root mean square errors of the value and the policy, in points, since this was last called."""
        value = (self.value_error / max(1, self.values_fitted)) ** 0.5
        policy = (self.policy_error / max(1, self.policies_fitted)) ** 0.5 * self.features.scale.unit / 10
        self.value_error = self.policy_error = self.values_fitted = self.policies_fitted = 0
        return value, policy

    cdef void solve(self, State state) noexcept nogil:
        """Plays the rest of the deal exactly, as one step."""
        cdef Step* step = &self.steps[self.history.count]
        memcpy(&step.deal, state.standing, self.simulator.deal_size)
        self.endgame.play_out(state, &self.rng)
        self.evaluate(state.standing, &step.expected, NULL)
        step.trace = 0
        self.history.count += 1

    cdef void move(self, State state) noexcept nogil:
        cdef Standing* deal = state.standing
        cdef Step* step = &self.steps[self.history.count]
        cdef int side = side_of(deal, deal.to_move), i, chosen, best = 0
        cdef Moves moves
        cdef Evaluation after[MAX_MOVES]
        cdef float advantages[MAX_MOVES]
        cdef float shares[MAX_MOVES]
        cdef float utilities[MAX_MOVES]
        cdef float scale
        if not below(&self.rng, MOVES_FOR_EACH_BELIEF):
            self.fit_belief(deal)
        memcpy(&step.deal, deal, self.simulator.deal_size)
        self.simulator.list_distinct_moves(deal, False, &moves)
        if self.is_rivals(deal):
            self.rival.score_moves(deal, &moves, &self.choices, advantages, NULL)
        else:
            self.model.score_moves(deal, &moves, &self.choices, advantages, &self.kept)
        for i in range(moves.count):
            self.simulator.advance(state, moves.items[i])
            self.evaluate(deal, &after[i], NULL)
            utilities[i] = utility(deal, self.features.scale, &after[i], side)
            memcpy(deal, &step.deal, self.simulator.deal_size)
        # With no card hidden, the bots solve the deal. The value's own choice is nearer to that than the policy's is.
        cdef bint is_open = self.simulator.open_cards(deal) > 0
        cdef float* preferences = &utilities[0] if is_open else &advantages[0]
        cdef float temperature = OPEN_TEMPERATURE if is_open else TEMPERATURE
        softmax(preferences, moves.count, temperature, shares)
        memset(&step.expected, 0, sizeof(Evaluation))
        for i in range(moves.count):
            add(&step.expected, &after[i], shares[i])
            best = i if preferences[i] > preferences[best] else best
        if moves.count > 1 and not is_out(deal, side) and not self.is_rivals(deal):
            scale = advantage_per_utility(deal, self.features.scale, step.expected.wins[side])
            self.fit_policy(advantages, utilities, scale)
        self.remove_luck(state, moves.items[best], &after[best], step)
        if fraction(&self.rng) < BLUNDERS:
            chosen = below(&self.rng, moves.count)
        else:
            chosen = sample_softmax(preferences, moves.count, temperature, &self.rng)
        step.reached = after[chosen]
        step.trace = TRACE * min(1, shares[chosen] / ((1 - BLUNDERS) * shares[chosen] + BLUNDERS / moves.count))
        self.history.moves[self.history.count] = moves.items[chosen]
        self.history.count += 1
        self.simulator.advance(state, moves.items[chosen])

    cdef void remove_luck(self, State state, Move move, const Evaluation* drawn, Step* step) noexcept nogil:
        """If `move` draws cards, expect the mean over several cuts of the stock instead of what was `drawn`."""
        cdef Standing* deal = state.standing
        cdef Pile stock = self.simulator.face_down(deal), uncut = self.simulator.face_down(<Standing*>&step.deal)
        cdef Evaluation evaluation
        cdef int cut, i
        self.simulator.advance(state, move)
        cdef bint draws = self.simulator.face_down(deal).count < stock.count
        memcpy(deal, &step.deal, self.simulator.deal_size)
        cdef int cuts = min(stock.count, MOST_CUTS) if draws else 0
        for i in range(1, cuts):
            cut = i * stock.count // cuts
            memcpy(stock.cards, uncut.cards + cut, stock.count - cut)
            memcpy(stock.cards + stock.count - cut, uncut.cards, cut)
            self.simulator.advance(state, move)
            self.evaluate(deal, &evaluation, NULL)
            add(&step.expected, &evaluation, <float>1 / cuts)
            add(&step.expected, drawn, <float>-1 / cuts)
            memcpy(deal, &step.deal, self.simulator.deal_size)

    cdef void fit_policy(self, const float* advantages, const float* utilities, float scale) noexcept nogil:
        """Least squares on the differences between moves."""
        cdef int count = self.choices.options, i
        cdef float weights[MAX_MOVES]
        cdef float errors[MAX_MOVES]
        cdef float mean = 0, clipped = 0, level = 0
        softmax(advantages, count, BROAD_TEMPERATURE, weights)
        for i in range(count):
            weights[i] = <float>0.95 * weights[i] + <float>0.05 / count
            errors[i] = advantages[i] - scale * utilities[i]
            mean += weights[i] * errors[i]
        for i in range(count):
            errors[i] = max(-LARGEST_ERROR, min(errors[i] - mean, LARGEST_ERROR))
            clipped += weights[i] * errors[i]
            self.policy_error += weights[i] * errors[i] * errors[i]
            level += weights[i] * advantages[i]
        # Nothing else holds the advantages' common level, and if clipping is left to push on it, it runs away.
        for i in range(count):
            errors[i] = weights[i] * (errors[i] - clipped + ANCHOR * level)
        self.policy.backward(&self.choices, &self.kept, errors)
        self.policies_fitted += 1

    cdef void fit_value(self, const Standing* deal, const Evaluation* target) noexcept nogil:
        cdef float errors[VALUE_OUTPUTS]
        cdef float total = 0, miss
        cdef Evaluation guess
        cdef int steps, side
        self.evaluate(deal, &guess, &self.kept)
        memset(errors, 0, sizeof(errors))
        for side in range(deal.sides):
            total += target.wins[side]  # not 1 where there are draws or shared wins
        for steps in range(deal.sides):
            side = side_after(deal, steps)
            errors[steps] = total * guess.wins[side] - target.wins[side]
            if deal.to_move != NOBODY:
                miss = guess.totals[side] - target.totals[side]
                errors[MAX_SEATS + steps] = POINTS_WEIGHT * miss / self.features.scale.unit
        if self.is_rivals(deal):
            self.rival_value.backward(&self.batch, &self.kept, errors)
        else:
            self.value.backward(&self.batch, &self.kept, errors)
        if deal.to_move != NOBODY:
            side = side_after(deal, 0)
            self.value_error += (guess.totals[side] - target.totals[side]) ** 2
            self.values_fitted += 1

    cdef void fit_belief(self, const Standing* deal) noexcept nogil:
        cdef int seat = (deal.to_move + 1 + below(&self.rng, deal.players - 1)) % deal.players, i
        cdef HiddenCards cards
        cdef float errors[MAX_MOVES]
        cdef float odds
        self.features.for_belief(deal, &self.history, seat, &self.batch, &cards)
        self.model.belief.forward(&self.batch, errors, &self.kept)
        for i in range(self.batch.options):
            odds = cards.base_odds * expf(min(errors[i], <float>20))
            errors[i] = cards.copies[i] * odds / (1 + odds) - cards.held[i]
        if self.batch.options:
            self.belief.backward(&self.batch, &self.kept, errors)
