"""Exact endings, for two players with no card hidden.

This is fail-soft alpha-beta to the end of the deal, with a transposition table of bounds. The table's best move is
tried first, and then the others in the policy's order. A deal that ends the match is worth its result, and any other
is worth the value network's figure for its scores.
"""

from libc.math cimport nextafterf
from libc.stdint cimport uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from cardtable.ai.description cimport DealCopy
from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.nn.model cimport Evaluation, Model
from cardtable.ai.search.constants cimport DOUBT, GROWTH, LARGEST_TABLE_BITS, ORDERED_FROM, POSITIONS_BETWEEN_CHECKS
from cardtable.ai.search.policy cimport Policy
from cardtable.ai.search.sense cimport LOSES_NOW, SOUND, WINS_NOW, CardSense
from cardtable.ai.search.simulator cimport Simulator, add_legal_move
from cardtable.ai.search.stop cimport Stop, read_clock
from cardtable.ai.search.utility cimport utility
from cardtable.engine.core cimport (
    MAX_MOVES,
    NOBODY,
    PLAYING,
    InfoSet,
    Move,
    Moves,
    Standing,
    State,
    require_game,
    side_of,
)
from cardtable.engine.rng cimport Rng, scramble

from cardtable.ai.search.results import MoveResult

cdef enum:
    CACHED_LEAVES = 512

cdef float UNBOUNDED = 9  # beyond any value

cdef struct TableEntry:
    uint64_t key
    float low
    float high
    Move best

cdef struct Leaf:
    uint64_t key
    float value


cdef inline int immediate_result(int fault) noexcept nogil:
    """1 for a win at once and -1 for a burn, which count for more than the margin of a later win or loss."""
    return (fault == WINS_NOW) - (fault == LOSES_NOW)


cdef class Solver:
    """For one position. One thread at a time may use it."""

    cdef Model model
    cdef Simulator simulator
    cdef CardSense sense
    cdef State state
    cdef Standing* deal
    cdef int side
    cdef TableEntry* table
    cdef int bits
    cdef Leaf leaves[CACHED_LEAVES]
    cdef FeatureBatch batch
    cdef Stop stop
    cdef long most_positions
    cdef double deadline
    cdef bint cpu_time
    cdef bint failed
    cdef readonly long positions

    def __cinit__(
        self, InfoSet info_set not None, Simulator simulator not None, CardSense sense not None, Model model not None
    ):
        cdef Rng rng = Rng(0)
        require_game(info_set.state, simulator.state_type, simulator)
        require_game(info_set.state, model.features.state_type, model.features)
        require_game(info_set.state, sense.state_type, sense)
        self.simulator, self.sense, self.model = simulator, sense, model
        self.state, self.deal = info_set.state, info_set.state.standing
        info_set.determinize(&rng)
        self.side = side_of(self.deal, self.deal.to_move)

    def __dealloc__(self):
        free(self.table)

    @property
    def open_cards(self):
        return self.simulator.open_cards(self.deal)

    def solve(self, also, bint best_only, long most_positions, double seconds, bint cpu_time, Stop stop not None):
        """The moves, best first, or None if the limits do not allow an answer.

        `also` is a legal packed move to be judged whether or not it is like another, or None.
        """
        cdef Moves moves
        cdef Evaluation evaluation
        cdef float values[MAX_MOVES]
        cdef int faults[MAX_MOVES]
        cdef float best = -UNBOUNDED
        cdef int i
        cdef bint ended
        cdef int cards = self.simulator.open_cards(self.deal)
        if not cards or most_positions < GROWTH ** cards:
            return None
        free(self.table)
        self.bits = min(6 + cards * 2 // 3, <int>LARGEST_TABLE_BITS)
        self.table = <TableEntry*>calloc(1 << self.bits, sizeof(TableEntry))
        if not self.table:
            raise MemoryError
        self.most_positions, self.stop, self.cpu_time = most_positions, stop, cpu_time
        self.deadline = read_clock(cpu_time) + seconds
        self.list_root_moves(&moves, faults, also)
        with nogil:
            for i in range(moves.count):
                values[i] = self.value_after(moves.items[i], best if best_only else -UNBOUNDED, UNBOUNDED)
                values[i] += immediate_result(faults[i])
                best = max(best, values[i])
        rows = []
        for _, i in sorted([(-values[i], i) for i in range(moves.count)])[:1 if best_only else None]:
            with nogil:
                ended = self.follow(moves.items[i], values[i], &evaluation)
            rows.append(self.result_of(moves.items[i], &evaluation, ended))
        return None if self.failed else rows

    def solve_with(self, Policy endgame not None, also, bint best_only):
        """As `solve`, by a game's own solver. With `best_only` it may give a move and no more."""
        cdef Rng rng = Rng(0)
        cdef Moves moves
        cdef int faults[MAX_MOVES]
        cdef DealCopy start
        cdef Evaluation evaluation
        cdef Move best, move
        cdef int i
        require_game(self.state, endgame.state_type, endgame)
        with nogil:
            best = endgame.choose(self.state, &rng)
        self.list_root_moves(&moves, faults, also)
        if best_only and best in [moves.items[i] for i in range(moves.count) if faults[i] <= max(faults[0], SOUND)]:
            return [MoveResult(best, 0, None, None)]
        memcpy(&start, self.deal, self.simulator.deal_size)
        rows = []
        for i in range(moves.count):
            move = moves.items[i]
            with nogil:
                self.state.apply(move)
                endgame.play_out(self.state, &rng)
            value, ended = self.final_value() + immediate_result(faults[i]), self.deal.ending != PLAYING
            self.model.evaluate(self.deal, &self.batch, &evaluation)
            memcpy(self.deal, &start, self.simulator.deal_size)
            rows.append((move, value, faults[i], self.result_of(move, &evaluation, ended)))
        # The value network may rank two scores the wrong way round, so nothing counts as better than the solver's move.
        top = [value for move, value, *_ in rows if move == best][0]
        ranks = [(-min(value, top), fault, move != best, i) for i, (move, value, fault, _) in enumerate(rows)]
        return [rows[i][-1] for *_, i in sorted(ranks)]

    cdef list_root_moves(self, Moves* moves, int* faults, also):
        """The soundest first, and then the policy's favourites, which is the order of moves that are worth the same."""
        cdef int i
        self.list_in_order(moves, True)
        if also is not None:
            add_legal_move(self.state, also, moves)
        self.sense.judge(self.simulator, self.state, moves, False, faults)
        for i, (fault, _, move) in enumerate(sorted([(faults[i], i, moves.items[i]) for i in range(moves.count)])):
            faults[i], moves.items[i] = fault, move

    cdef result_of(self, Move move, const Evaluation* evaluation, bint ended):
        chance = evaluation.wins[self.side] if ended else max(DOUBT, min(evaluation.wins[self.side], 1 - DOUBT))
        gains = [evaluation.totals[side] - self.deal.totals[side] for side in (self.side, 1 - self.side)]
        return MoveResult(move, 0, chance, gains[0], rival_points=gains[1])

    cdef void list_in_order(self, Moves* moves, bint by_policy) noexcept nogil:
        cdef float advantages[MAX_MOVES]
        cdef int i, j
        self.simulator.list_distinct_moves(self.state, True, moves)
        self.failed |= moves.more
        if not by_policy or moves.count < 2:
            return
        self.model.score_moves(self.deal, moves, &self.batch, advantages)
        for i in range(1, moves.count):
            for j in range(i, 0, -1):
                if advantages[j] <= advantages[j - 1]:
                    break
                advantages[j], advantages[j - 1] = advantages[j - 1], advantages[j]
                moves.items[j], moves.items[j - 1] = moves.items[j - 1], moves.items[j]

    cdef float final_value(self) noexcept nogil:
        cdef Standing* deal = self.deal
        cdef uint64_t key = <uint64_t>deal.totals[0] << 36 | <uint64_t>deal.totals[1] << 8
        key = scramble(key | deal.winners << 4 | deal.ending + 2)
        cdef Leaf* leaf = &self.leaves[key % CACHED_LEAVES]
        cdef Evaluation evaluation
        if leaf.key != key:
            scale = self.model.features.scale_for(deal)
            self.model.evaluate(deal, &self.batch, &evaluation)
            leaf.key, leaf.value = key, utility(deal, scale, &evaluation, self.side)
            leaf.value -= utility(deal, scale, &evaluation, 1 - self.side)
        return leaf.value

    cdef float value_after(self, Move move, float alpha, float beta) noexcept nogil:
        cdef DealCopy before
        memcpy(&before, self.deal, self.simulator.deal_size)
        self.state.apply(move)
        cdef float value = self.final_value() if self.deal.to_move == NOBODY else self.value(alpha, beta)
        memcpy(self.deal, &before, self.simulator.deal_size)
        return value

    cdef float value(self, float alpha, float beta) noexcept nogil:
        """For the solver's side: exact between alpha and beta, and otherwise a bound."""
        self.positions += 1
        if self.positions % POSITIONS_BETWEEN_CHECKS == 0:
            self.failed |= self.positions > self.most_positions or self.stop.requested
            self.failed |= read_clock(self.cpu_time) > self.deadline
        if self.failed:
            return 0
        cdef uint64_t key = self.simulator.ending_key(self.deal)
        cdef TableEntry* slot = &self.table[key >> (64 - self.bits)]
        cdef TableEntry entry = slot[0] if slot.key == key else TableEntry(key, -UNBOUNDED, UNBOUNDED, ~<Move>0)
        if entry.low >= beta or entry.low == entry.high:
            return entry.low
        if entry.high <= alpha:
            return entry.high
        cdef bint ours = side_of(self.deal, self.deal.to_move) == self.side
        cdef float low = alpha, high = beta, best = -UNBOUNDED if ours else UNBOUNDED, value
        cdef Moves moves
        cdef int i
        self.list_in_order(&moves, self.simulator.open_cards(self.deal) >= ORDERED_FROM)
        for i in range(moves.count):
            if moves.items[i] == entry.best:
                moves.items[0], moves.items[i] = moves.items[i], moves.items[0]
        for i in range(moves.count):
            value = self.value_after(moves.items[i], low, high)
            if value > best if ours else value < best:
                best, entry.best = value, moves.items[i]
            if ours:
                low = max(low, best)
            else:
                high = min(high, best)
            if low >= high:
                break
        if best > alpha:
            entry.low = best
        if best < beta:
            entry.high = best
        slot[0] = entry
        return best

    cdef bint holds(self, Move move, float value) noexcept nogil:
        """Whether a move keeps the value that the position is known to have."""
        if side_of(self.deal, self.deal.to_move) == self.side:
            return self.value_after(move, nextafterf(value, -UNBOUNDED), value) >= value
        return self.value_after(move, value, nextafterf(value, UNBOUNDED)) <= value

    cdef bint follow(self, Move move, float value, Evaluation* evaluation) noexcept nogil:
        """Play a line of best play to the end, to see where a value comes from. Returns whether the match ends."""
        cdef DealCopy start
        cdef Moves moves
        cdef int i
        memcpy(&start, self.deal, self.simulator.deal_size)
        self.state.apply(move)
        while self.deal.to_move != NOBODY and not self.failed:
            self.list_in_order(&moves, True)
            for i in range(moves.count):
                move = moves.items[i]
                if self.holds(move, value):
                    break
            self.state.apply(move)
        self.model.evaluate(self.deal, &self.batch, evaluation)
        cdef bint ended = self.deal.ending != PLAYING
        memcpy(self.deal, &start, self.simulator.deal_size)
        return ended
