"""Self-play, which writes samples for the three networks.

The policy's targets come from trying each move, and the value's from what follows (Retrace). The belief's are where
the cards were.
"""

from libc.math cimport expf, logf
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from cardtable.ai.description cimport DealCopy, Description
from cardtable.ai.nn.features cimport Features, HiddenCards, History, PointScale, lead_weight, side_after
from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.nn.model cimport Evaluation, Model
from cardtable.ai.search.constants cimport LONGEST_MATCH, PLAYOUT_TEMPERATURE
from cardtable.ai.search.policy cimport Policy
from cardtable.ai.search.sampling cimport sample_softmax
from cardtable.ai.search.simulator cimport Pile, Simulator
from cardtable.ai.search.utility cimport advantage_per_utility, utility
from cardtable.ai.training.samples cimport Samples
from cardtable.engine.core cimport (
    CARD_CODES,
    KITTY,
    MAX_MOVES,
    MAX_SEATS,
    MOST_MOVES_IN_A_DEAL,
    NOBODY,
    PLAYING,
    Belief,
    Move,
    Moves,
    Standing,
    State,
    is_out,
    require_game,
    side_of,
)
from cardtable.engine.rng cimport Rng, below, fraction, random_bits

cdef float TEMPERATURE = 0.06  # in advantage
cdef float OPEN_TEMPERATURE = 1e-5  # in utility
cdef float BLUNDERS = 0.02  # the share of moves made at random, so that the value learns what they cost
cdef float TRACE = 0.75
cdef float BROAD_TEMPERATURE = 1.5  # the policy is fitted most closely to the moves that it thinks about this good
cdef float LIGHTEST_ALWAYS_TRIED = 0.1  # of the weight of all the moves
cdef float SOLVED_SHARE = 0.75  # in this share of deals, the game's own solver plays the last SOLVED_CARDS
cdef int SOLVED_CARDS = 18
cdef int SEARCHED_DEALS = 2  # while there is a stock
cdef int MOST_CUTS = 8
cdef int MOVES_FOR_EACH_BELIEF = 12

cdef struct Step:
    DealCopy deal
    Evaluation expected  # after the policy's move
    Evaluation reached  # after the move that was made
    float trace

# The targets, which losses.py reads. The value's are by `side_after`.
cdef struct ValueTarget:
    float wins[MAX_SEATS]
    float gains[MAX_SEATS]  # in the rest of the deal, in units
    float totals[MAX_SEATS]  # in units
    float is_in[MAX_SEATS]
    float is_gaining[MAX_SEATS]
    float lead_weight

cdef struct MoveTarget:
    float advantage
    float weight

cdef struct CardTarget:
    float base_logit
    float copies
    float held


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


cdef class SelfPlay:
    """One thread at a time may use it.

    `endgame` is as in `LearnedAI`. With a `rival`, one side of two plays by that model's policy. A value
    network sees a deal from the side to move, and the sides then differ, so there are samples for the rival's too.
    """

    cdef Simulator simulator
    cdef Description description
    cdef Model model, rival
    cdef Features features
    cdef Policy endgame, stranger
    cdef int strangers_seat
    cdef PointScale scale
    cdef Rng rng
    cdef Samples policy, value, belief, rival_value
    cdef int own_side
    cdef FeatureBatch batch
    cdef History history
    cdef Step steps[MOST_MOVES_IN_A_DEAL]
    cdef int horizon

    def __cinit__(self, Simulator simulator not None, Model model not None, Model rival, endgame):
        self.simulator, self.description = simulator, simulator.description
        self.model, self.rival, self.features = model, rival, model.features
        self.endgame = endgame and endgame(SOLVED_CARDS)

    def play(self, State state not None, uint64_t seed, samples, int horizon, Policy stranger=None):
        """Plays a match at the table of a first deal, and returns its number of deals.

        `samples` are those of the policy, the value, the belief and the rival's value, which it adds to. A move
        is judged by playouts of `horizon` moves, or at 0 by the value straight after it.
        A `stranger` plays one of the seats.
        """
        cdef Standing* deal = state.standing
        cdef DealCopy first, before
        cdef Evaluation target
        cdef int deals = 0
        require_game(state, self.simulator.state_type, self.simulator)
        require_game(state, self.features.state_type, self.features)
        if any([each is None for each in samples]):
            raise TypeError("expected four Samples")
        self.policy, self.value, self.belief, self.rival_value = samples
        self.rng, self.horizon, self.scale = Rng(seed), horizon, self.features.scale_for(deal)
        self.stranger, self.strangers_seat = stranger, NOBODY
        if stranger is not None:
            require_game(state, stranger.state_type, stranger)
            self.strangers_seat = below(&self.rng, deal.players)
        with nogil:
            self.own_side = below(&self.rng, 2)
            memcpy(&first, deal, self.simulator.deal_size)
            self.description.start_match(deal, &first, &self.rng)
            while True:
                self.play_deal(state, &target)
                if deals:
                    self.write_value(<Standing*>&before, &target)
                deals += 1
                if deal.ending != PLAYING or deals == LONGEST_MATCH:
                    break
                memcpy(&before, deal, self.simulator.deal_size)
                self.description.carry_over(deal)
                self.description.shuffle_and_deal(deal, &self.rng)
            memcpy(deal, &first, self.simulator.deal_size)
        return deals

    cdef inline bint is_rivals(self, const Standing* deal) noexcept nogil:
        return self.rival is not None and side_after(deal, 0) != self.own_side

    cdef void evaluate(self, const Standing* deal, Evaluation* evaluation) noexcept nogil:
        if self.is_rivals(deal):
            self.rival.evaluate(deal, &self.batch, evaluation)
        else:
            self.model.evaluate(deal, &self.batch, evaluation)

    cdef void score_moves(self, State state, Moves* moves, float* advantages) noexcept nogil:
        cdef const Standing* deal = state.standing
        self.simulator.list_distinct_moves(state, False, moves)
        if moves.count == 1:
            advantages[0] = 0
        elif self.is_rivals(deal):
            self.rival.score_moves(deal, moves, &self.batch, advantages)
        else:
            self.model.score_moves(deal, moves, &self.batch, advantages)

    cdef void play_deal(self, State state, Evaluation* target) noexcept nogil:
        """`target` is left as that of the deal's start."""
        cdef Step* step
        cdef int i
        cdef int solved_from = SOLVED_CARDS if self.endgame is not None and fraction(&self.rng) < SOLVED_SHARE else 0
        self.history.count = 0
        while state.standing.to_move != NOBODY:
            if 0 < self.simulator.open_cards(state.standing) <= solved_from:
                self.solve(state)
            elif state.standing.to_move == self.strangers_seat:
                self.let_stranger_move(state)
            else:
                self.move(state)
        # Each state's target is the policy's expected next value, plus a share of the surprise that followed.
        self.evaluate(state.standing, target)
        for i in reversed(range(self.history.count)):
            step = &self.steps[i]
            add(&step.expected, target, step.trace)
            add(&step.expected, &step.reached, -step.trace)
            target[0] = step.expected
            self.write_value(<Standing*>&step.deal, target)

    cdef void solve(self, State state) noexcept nogil:
        """Plays the rest of the deal exactly, as one step."""
        cdef Step* step = &self.steps[self.history.count]
        memcpy(&step.deal, state.standing, self.simulator.deal_size)
        self.endgame.play_out(state, &self.rng)
        self.evaluate(state.standing, &step.expected)
        step.trace = 0
        self.history.count += 1

    cdef void let_stranger_move(self, State state) noexcept nogil:
        cdef Step* step = &self.steps[self.history.count]
        memcpy(&step.deal, state.standing, self.simulator.deal_size)
        self.history.moves[self.history.count] = self.stranger.choose(state, &self.rng)
        self.simulator.advance(state, self.history.moves[self.history.count])
        self.evaluate(state.standing, &step.expected)
        step.reached, step.trace = step.expected, TRACE
        self.history.count += 1

    cdef void move(self, State state) noexcept nogil:
        cdef Standing* deal = state.standing
        cdef Step* step = &self.steps[self.history.count]
        cdef int side = side_of(deal, deal.to_move), i, chosen, best = 0
        cdef Moves moves
        cdef Evaluation after[MAX_MOVES]
        cdef MoveTarget targets[MAX_MOVES]
        cdef float advantages[MAX_MOVES]
        cdef float shares[MAX_MOVES]
        cdef float utilities[MAX_MOVES]
        if not below(&self.rng, MOVES_FOR_EACH_BELIEF):
            self.write_belief(deal)
        memcpy(&step.deal, deal, self.simulator.deal_size)
        self.score_moves(state, &moves, advantages)
        cdef bint blunders = fraction(&self.rng) < BLUNDERS
        cdef Move blunder = moves.items[below(&self.rng, moves.count)]
        # With no card hidden, the bots solve the deal. The value's own choice is nearer to that than the policy's is.
        cdef bint is_open = self.simulator.open_cards(deal) > 0
        self.keep_some(&moves, advantages, targets, is_open)
        for i in range(moves.count):
            self.simulator.advance(state, moves.items[i])
            self.evaluate(deal, &after[i])
            utilities[i] = utility(deal, self.scale, &after[i], side)
            memcpy(deal, &step.deal, self.simulator.deal_size)
        cdef float* preferences = &utilities[0] if is_open else &advantages[0]
        cdef float temperature = OPEN_TEMPERATURE if is_open else TEMPERATURE
        softmax(preferences, moves.count, temperature, shares)
        memset(&step.expected, 0, sizeof(Evaluation))
        for i in range(moves.count):
            add(&step.expected, &after[i], shares[i])
            best = i if preferences[i] > preferences[best] else best
        chosen = sample_softmax(preferences, moves.count, temperature, &self.rng)
        if moves.count > 1 and not is_out(deal, side) and not self.is_rivals(deal):
            if self.horizon and not is_open:
                self.search(state, &moves, utilities)
            self.write_policy(deal, &moves, utilities, step.expected.wins[side], targets)
        self.remove_luck(state, moves.items[best], &after[best], step)
        step.reached, step.trace = after[chosen], 0 if blunders else TRACE
        self.history.moves[self.history.count] = blunder if blunders else moves.items[chosen]
        self.simulator.advance(state, self.history.moves[self.history.count])
        self.history.count += 1

    cdef void keep_some(self, Moves* moves, float* advantages, MoveTarget* targets, bint keeps_all) noexcept nogil:
        """Weighs the moves by how good they look. A light one is seldom kept, and then counts for more."""
        cdef float shares[MAX_MOVES]
        cdef float weight, chance
        cdef int kept = 0, i
        softmax(advantages, moves.count, BROAD_TEMPERATURE, shares)
        for i in range(moves.count):
            weight = <float>0.95 * shares[i] + <float>0.05 / moves.count
            chance = min(<float>1, weight / LIGHTEST_ALWAYS_TRIED)
            if keeps_all or shares[i] * moves.count >= <float>0.99:  # so the best always is
                chance = 1
            if fraction(&self.rng) < chance:
                moves.items[kept], advantages[kept] = moves.items[i], advantages[i]
                targets[kept].weight = weight / chance
                kept += 1
        moves.count = kept

    cdef void search(self, State state, const Moves* moves, float* utilities) noexcept nogil:
        """Tries each move on the cards as they lie, and on other deals by the belief, and gives the means."""
        cdef Standing* deal = state.standing
        cdef DealCopy root, world
        cdef Belief belief
        cdef uint64_t luck
        cdef int i, number, deals = SEARCHED_DEALS if self.simulator.face_down(deal).count else 1
        memcpy(&root, deal, self.simulator.deal_size)
        self.model.infer(deal, &self.history, &self.batch, &belief)
        memset(utilities, 0, moves.count * sizeof(float))
        for number in range(deals):
            if number:
                self.simulator.redeal(deal, &belief, &self.rng)
            memcpy(&world, deal, self.simulator.deal_size)
            luck = random_bits(&self.rng)
            for i in range(moves.count):
                utilities[i] += self.play_out(state, moves.items[i], Rng(luck)) / deals
                memcpy(deal, &world, self.simulator.deal_size)
        memcpy(deal, &root, self.simulator.deal_size)

    cdef float play_out(self, State state, Move move, Rng luck) noexcept nogil:
        cdef Standing* deal = state.standing
        cdef Evaluation evaluation
        cdef Moves moves
        cdef float advantages[MAX_MOVES]
        cdef int side = side_of(deal, deal.to_move), made = 1
        self.simulator.advance(state, move)
        while deal.to_move != NOBODY and not self.simulator.open_cards(deal):
            if self.simulator.reached_horizon(deal, made, self.horizon):
                break
            self.score_moves(state, &moves, advantages)
            move = moves.items[sample_softmax(advantages, moves.count, PLAYOUT_TEMPERATURE, &luck)]
            self.simulator.advance(state, move)
            made += 1
        self.evaluate(deal, &evaluation)
        return utility(deal, self.scale, &evaluation, side)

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
            self.evaluate(deal, &evaluation)
            add(&step.expected, &evaluation, <float>1 / cuts)
            add(&step.expected, drawn, <float>-1 / cuts)
            memcpy(deal, &step.deal, self.simulator.deal_size)

    cdef void write_policy(
        self, const Standing* deal, const Moves* moves, const float* utilities, float chance, MoveTarget* targets
    ) noexcept nogil:
        cdef float scale = advantage_per_utility(deal, self.scale, chance)
        cdef int i
        for i in range(moves.count):
            targets[i].advantage = scale * (utilities[i] - utilities[0])
        self.features.for_policy(deal, moves, &self.batch)
        self.policy.add(&self.batch, targets, moves.count * sizeof(MoveTarget))

    cdef void write_value(self, const Standing* deal, const Evaluation* evaluation) noexcept nogil:
        cdef ValueTarget target
        cdef float unit = self.scale.unit
        cdef int steps, side
        memset(&target, 0, sizeof(target))
        target.lead_weight = lead_weight(deal, self.scale)
        for steps in range(deal.sides):
            side = side_after(deal, steps)
            target.wins[steps], target.totals[steps] = evaluation.wins[side], deal.totals[side] / unit
            target.gains[steps] = (evaluation.totals[side] - deal.totals[side]) / unit
            target.is_in[steps], target.is_gaining[steps] = not is_out(deal, side), deal.to_move != NOBODY
        self.features.for_value(deal, &self.batch)
        if self.is_rivals(deal):
            self.rival_value.add(&self.batch, &target, sizeof(target))
        else:
            self.value.add(&self.batch, &target, sizeof(target))

    cdef void write_belief(self, const Standing* deal) noexcept nogil:
        cdef int steps = 1 + below(&self.rng, deal.players - 1 + self.features.has_kitty), i
        cdef int seat = KITTY if steps == deal.players else (deal.to_move + steps) % deal.players
        cdef HiddenCards cards
        cdef CardTarget targets[CARD_CODES]
        self.features.for_belief(deal, &self.history, seat, &self.batch, &cards)
        for i in range(self.batch.options):
            targets[i] = CardTarget(logf(cards.base_odds), cards.copies[i], cards.held[i])
        if self.batch.options:
            self.belief.add(&self.batch, targets, self.batch.options * sizeof(CardTarget))
