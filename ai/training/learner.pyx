"""Learning from one deal of self-play at a time.

The policy is fitted to one-step advantages, the value to Retrace targets, and the belief by logistic regression.
"""

from libc.math cimport expf
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from cardtable.ai.nn.features cimport Features, HiddenCards, History, side_after
from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.nn.model cimport Evaluation, Model
from cardtable.ai.nn.network cimport DEEP_WIDTH, SCORING_WIDTH, VALUE_OUTPUTS, VALUE_WIDTH
from cardtable.ai.search.sampling cimport sample_softmax
from cardtable.ai.search.simulator cimport Pile, Simulator, Snapshot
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
cdef float BLUNDERS = 0.02  # the share of moves made at random, so that the value learns what they cost
cdef float TRACE = 0.7
cdef float BROAD_TEMPERATURE = 1.5  # the policy is fitted most closely to the moves that it thinks about this good
cdef float LARGEST_ERROR = 25
cdef float ANCHOR = 0.01
cdef float POINTS_WEIGHT = 0.1
cdef int MOVES_FOR_EACH_BELIEF = 8

cdef struct Step:
    Snapshot deal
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
    cdef float hidden[MAX_MOVES * SCORING_WIDTH]
    cdef History history
    cdef Step steps[MOST_MOVES_IN_A_DEAL]
    cdef Snapshot last_deal

    def __cinit__(self, Simulator simulator not None, Model model not None, uint64_t seed):
        self.simulator, self.model, self.features, self.rng = simulator, model, model.features, Rng(seed)
        self.policy, self.value, self.belief = Optimiser(model.policy), Optimiser(model.value), Optimiser(model.belief)

    def play(self, State state not None, bint follows):
        """Play a deal out and learn from it. `follows` says that it is the next deal of the match played last."""
        cdef Evaluation target
        cdef Step* step
        cdef int i
        require_game(state, self.simulator.state_type, self.simulator)
        require_game(state, self.features.state_type, self.features)
        self.history.count = 0
        while state.standing.to_move != NOBODY:
            self.move(state)
        # Each state's target is the policy's expected next value, plus a share of the surprise that followed.
        self.model.evaluate(state.standing, &self.batch, &target, NULL)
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
        self.features.for_policy(deal, &moves, &self.choices)
        self.model.policy.forward(&self.choices, advantages, self.hidden)
        softmax(advantages, moves.count, TEMPERATURE, shares)
        memset(&step.expected, 0, sizeof(Evaluation))
        for i in range(moves.count):
            self.simulator.advance(state, moves.items[i])
            self.model.evaluate(deal, &self.batch, &after[i], NULL)
            utilities[i] = utility(deal, self.features.scale, &after[i], side)
            add(&step.expected, &after[i], shares[i])
            best = i if advantages[i] > advantages[best] else best
            memcpy(deal, &step.deal, self.simulator.deal_size)
        if moves.count > 1 and not is_out(deal, side):
            scale = advantage_per_utility(deal, self.features.scale, step.expected.wins[side])
            self.fit_policy(advantages, utilities, scale)
        self.remove_luck(state, moves.items[best], &after[best], step)
        if fraction(&self.rng) < BLUNDERS:
            chosen = below(&self.rng, moves.count)
        else:
            chosen = sample_softmax(advantages, moves.count, TEMPERATURE, &self.rng)
        step.reached = after[chosen]
        step.trace = TRACE * min(1, shares[chosen] / ((1 - BLUNDERS) * shares[chosen] + BLUNDERS / moves.count))
        self.history.moves[self.history.count] = moves.items[chosen]
        self.history.count += 1
        self.simulator.advance(state, moves.items[chosen])

    cdef void remove_luck(self, State state, Move move, const Evaluation* drawn, Step* step) noexcept nogil:
        """If `move` draws cards, expect the mean over every cut of the stock instead of what was `drawn`."""
        cdef Standing* deal = state.standing
        cdef Pile stock = self.simulator.face_down(deal), uncut = self.simulator.face_down(<Standing*>&step.deal)
        cdef Evaluation evaluation
        cdef int cut
        self.simulator.advance(state, move)
        cdef bint draws = self.simulator.face_down(deal).count < stock.count
        memcpy(deal, &step.deal, self.simulator.deal_size)
        for cut in range(1, stock.count if draws else 0):
            memcpy(stock.cards, uncut.cards + cut, stock.count - cut)
            memcpy(stock.cards + stock.count - cut, uncut.cards, cut)
            self.simulator.advance(state, move)
            self.model.evaluate(deal, &self.batch, &evaluation, NULL)
            add(&step.expected, &evaluation, <float>1 / stock.count)
            add(&step.expected, drawn, <float>-1 / stock.count)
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
            level += weights[i] * advantages[i]
        # Nothing else holds the advantages' common level, and if clipping is left to push on it, it runs away.
        for i in range(count):
            errors[i] = weights[i] * (errors[i] - clipped + ANCHOR * level)
        self.policy.backward_scores(&self.choices, self.hidden, errors)

    cdef void fit_value(self, const Standing* deal, const Evaluation* target) noexcept nogil:
        cdef float hidden[VALUE_WIDTH + DEEP_WIDTH]
        cdef float errors[VALUE_OUTPUTS]
        cdef float total = 0, miss
        cdef Evaluation guess
        cdef int steps, side
        self.model.evaluate(deal, &self.batch, &guess, hidden)
        memset(errors, 0, sizeof(errors))
        for side in range(deal.sides):
            total += target.wins[side]  # not 1 where there are draws or shared wins
        for steps in range(deal.sides):
            side = side_after(deal, steps)
            errors[steps] = total * guess.wins[side] - target.wins[side]
            if deal.to_move != NOBODY:
                miss = guess.totals[side] - target.totals[side]
                errors[MAX_SEATS + steps] = POINTS_WEIGHT * miss / self.features.scale.unit
        self.value.backward_value(&self.batch, hidden, errors)

    cdef void fit_belief(self, const Standing* deal) noexcept nogil:
        cdef int seat = (deal.to_move + 1 + below(&self.rng, deal.players - 1)) % deal.players, i
        cdef HiddenCards cards
        cdef float errors[MAX_MOVES]
        cdef float odds
        self.features.for_belief(deal, &self.history, seat, &self.batch, &cards)
        self.model.belief.forward(&self.batch, errors, self.hidden)
        for i in range(self.batch.options):
            odds = cards.base_odds * expf(min(errors[i], <float>20))
            errors[i] = cards.copies[i] * odds / (1 + odds) - cards.held[i]
        self.belief.backward_scores(&self.batch, self.hidden, errors)
