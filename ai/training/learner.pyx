"""Learning from one deal of self-play at a time. docs/bots.md has the method."""

from libc.math cimport expf
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from cardtable.ai.inputs cimport Sheet
from cardtable.ai.insight cimport Insight, Past, Pile, Snapshot, Suspects
from cardtable.ai.model cimport Model, Outlook, noisy_best, side_after
from cardtable.ai.network cimport DEEP_WIDTH, JUDGE_OUTPUTS, JUDGE_WIDTH, RANKER_WIDTH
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
    side_of,
)
from cardtable.engine.rng cimport Rng, below, fraction

cdef float TEMPERATURE = 0.06  # in merits
cdef float BLUNDERS = 0.02  # the share of moves made at random, so that the value learns what they cost
cdef float TRACE = 0.7
cdef float BROAD_TEMPERATURE = 1.5  # the policy is fitted most closely to the moves that it thinks about this good
cdef float LARGEST_ERROR = 25
cdef float ANCHOR = 0.01
cdef float POINTS_WEIGHT = 0.1
cdef int MOVES_FOR_EACH_BELIEF = 8

cdef struct Step:
    Snapshot deal
    Outlook expected  # after the policy's move
    Outlook reached  # after the move that was made
    float trace


cdef inline void add(Outlook* total, const Outlook* part, float weight) noexcept nogil:
    cdef int side
    for side in range(MAX_SEATS):
        total.wins[side] += weight * part.wins[side]
        total.totals[side] += weight * part.totals[side]


cdef inline void softmax(const float* merits, int count, float temperature, float* shares) noexcept nogil:
    cdef float best = merits[0], total = 0
    cdef int i
    for i in range(count):
        best = max(best, merits[i])
    for i in range(count):
        shares[i] = expf(max((merits[i] - best) / temperature, <float>-30))
        total += shares[i]
    for i in range(count):
        shares[i] /= total


cdef class Learner:
    cdef Model model
    cdef Insight insight
    cdef readonly Optimiser policy, value, belief
    cdef Rng rng
    cdef Sheet choices, sheet
    cdef float hidden[MAX_MOVES * RANKER_WIDTH]
    cdef Past past
    cdef Step steps[MOST_MOVES_IN_A_DEAL]
    cdef Snapshot last_deal

    def __cinit__(self, Model model not None, uint64_t seed):
        self.model, self.insight, self.rng = model, model.insight, Rng(seed)
        self.policy, self.value, self.belief = Optimiser(model.policy), Optimiser(model.value), Optimiser(model.belief)

    def play(self, State state not None, bint follows):
        """Play a deal out and learn from it. `follows` says that it is the next deal of the match played last."""
        cdef Outlook target
        cdef Step* step
        cdef int i
        self.insight.check(state)
        self.past.count = 0
        while state.standing.to_move != NOBODY:
            self.move(state)
        # Each state's target is the policy's expected next value, plus a share of the surprise that followed.
        self.model.foresee(state.standing, &self.sheet, &target, NULL)
        for i in reversed(range(self.past.count)):
            step = &self.steps[i]
            add(&step.expected, &target, step.trace)
            add(&step.expected, &step.reached, -step.trace)
            target = step.expected
            self.fit_value(<Standing*>&step.deal, &target)
        cdef Standing* last = <Standing*>&self.last_deal
        if follows and self.past.count and last.players and last.ending == PLAYING:
            self.fit_value(last, &target)
        memcpy(&self.last_deal, state.standing, self.insight.deal_size)

    cdef void move(self, State state) noexcept nogil:
        cdef Standing* deal = state.standing
        cdef Step* step = &self.steps[self.past.count]
        cdef int side = side_of(deal, deal.to_move), i, chosen, best = 0
        cdef Moves moves
        cdef Outlook after[MAX_MOVES]
        cdef float merits[MAX_MOVES]
        cdef float shares[MAX_MOVES]
        cdef float utilities[MAX_MOVES]
        if not below(&self.rng, MOVES_FOR_EACH_BELIEF):
            self.fit_belief(deal)
        memcpy(&step.deal, deal, self.insight.deal_size)
        self.insight.list_choices(deal, False, &moves)
        self.insight.describe_choices(deal, &moves, &self.choices)
        self.model.policy.score(&self.choices, merits, self.hidden)
        softmax(merits, moves.count, TEMPERATURE, shares)
        memset(&step.expected, 0, sizeof(Outlook))
        for i in range(moves.count):
            self.insight.advance(state, moves.items[i])
            self.model.foresee(deal, &self.sheet, &after[i], NULL)
            utilities[i] = self.model.utility(deal, &after[i], side)
            add(&step.expected, &after[i], shares[i])
            best = i if merits[i] > merits[best] else best
            memcpy(deal, &step.deal, self.insight.deal_size)
        if moves.count > 1 and not is_out(deal, side):
            self.fit_policy(merits, utilities, self.model.merits_per_utility(deal, step.expected.wins[side]))
        self.remove_luck(state, moves.items[best], &after[best], step)
        if fraction(&self.rng) < BLUNDERS:
            chosen = below(&self.rng, moves.count)
        else:
            chosen = noisy_best(merits, moves.count, TEMPERATURE, &self.rng)
        step.reached = after[chosen]
        step.trace = TRACE * min(1, shares[chosen] / ((1 - BLUNDERS) * shares[chosen] + BLUNDERS / moves.count))
        self.past.moves[self.past.count] = moves.items[chosen]
        self.past.count += 1
        self.insight.advance(state, moves.items[chosen])

    cdef void remove_luck(self, State state, Move move, const Outlook* drawn, Step* step) noexcept nogil:
        """If `move` draws cards, expect the mean over every cut of the stock instead of what was `drawn`."""
        cdef Standing* deal = state.standing
        cdef Pile stock = self.insight.face_down(deal), uncut = self.insight.face_down(<Standing*>&step.deal)
        cdef Outlook outlook
        cdef int cut
        self.insight.advance(state, move)
        cdef bint draws = self.insight.face_down(deal).count < stock.count
        memcpy(deal, &step.deal, self.insight.deal_size)
        for cut in range(1, stock.count if draws else 0):
            memcpy(stock.cards, uncut.cards + cut, stock.count - cut)
            memcpy(stock.cards + stock.count - cut, uncut.cards, cut)
            self.insight.advance(state, move)
            self.model.foresee(deal, &self.sheet, &outlook, NULL)
            add(&step.expected, &outlook, <float>1 / stock.count)
            add(&step.expected, drawn, <float>-1 / stock.count)
            memcpy(deal, &step.deal, self.insight.deal_size)

    cdef void fit_policy(self, const float* merits, const float* utilities, float scale) noexcept nogil:
        """Least squares on the differences between moves."""
        cdef int count = self.choices.options, i
        cdef float weights[MAX_MOVES]
        cdef float errors[MAX_MOVES]
        cdef float mean = 0, clipped = 0, level = 0
        softmax(merits, count, BROAD_TEMPERATURE, weights)
        for i in range(count):
            weights[i] = <float>0.95 * weights[i] + <float>0.05 / count
            errors[i] = merits[i] - scale * utilities[i]
            mean += weights[i] * errors[i]
        for i in range(count):
            errors[i] = max(-LARGEST_ERROR, min(errors[i] - mean, LARGEST_ERROR))
            clipped += weights[i] * errors[i]
            level += weights[i] * merits[i]
        # Nothing else holds the merits' common level, and if clipping is left to push on it, it runs away.
        for i in range(count):
            errors[i] = weights[i] * (errors[i] - clipped + ANCHOR * level)
        self.policy.blame_scores(&self.choices, self.hidden, errors)

    cdef void fit_value(self, const Standing* deal, const Outlook* target) noexcept nogil:
        cdef float hidden[JUDGE_WIDTH + DEEP_WIDTH]
        cdef float errors[JUDGE_OUTPUTS]
        cdef float total = 0, miss
        cdef Outlook guess
        cdef int steps, side
        self.model.foresee(deal, &self.sheet, &guess, hidden)
        memset(errors, 0, sizeof(errors))
        for side in range(deal.sides):
            total += target.wins[side]  # not 1 where there are draws or shared wins
        for steps in range(deal.sides):
            side = side_after(deal, steps)
            errors[steps] = total * guess.wins[side] - target.wins[side]
            if deal.to_move != NOBODY:
                miss = guess.totals[side] - target.totals[side]
                errors[MAX_SEATS + steps] = POINTS_WEIGHT * miss / self.insight.unit
        self.value.blame_outputs(&self.sheet, hidden, errors)

    cdef void fit_belief(self, const Standing* deal) noexcept nogil:
        cdef int seat = (deal.to_move + 1 + below(&self.rng, deal.players - 1)) % deal.players, i
        cdef Suspects suspects
        cdef float errors[MAX_MOVES]
        cdef float odds
        self.insight.describe_suspects(deal, &self.past, seat, &self.sheet, &suspects)
        self.model.belief.score(&self.sheet, errors, self.hidden)
        for i in range(self.sheet.options):
            odds = suspects.base_odds * expf(min(errors[i], <float>20))
            errors[i] = suspects.copies[i] * odds / (1 + odds) - suspects.held[i]
        self.belief.blame_scores(&self.sheet, self.hidden, errors)
