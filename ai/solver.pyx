"""Exact endings: alpha-beta to the end of the deal, for two players with no card hidden.

A deal that ends the match is worth its result. Any other is worth the model's equity for its scores.
"""

from libc.math cimport nextafterf
from libc.stdint cimport uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from cardtable.ai.inputs cimport Sheet
from cardtable.ai.insight cimport Insight, Snapshot
from cardtable.ai.model cimport Model, Outlook
from cardtable.ai.stop cimport Stop, read_clock
from cardtable.engine.core cimport MAX_MOVES, NOBODY, PLAYING, Move, Moves, Standing, State, Unseen, is_out, side_of
from cardtable.engine.rng cimport Rng, scramble

cdef enum:
    ENDS = 512
    LARGEST_BITS = 18
    POSITIONS_BETWEEN_CHECKS = 1024

cdef float UNBOUNDED = 9
cdef double DOUBT = 1e-6  # the model can round to certainty, which is kept for a proof
cdef int ORDERED_FROM = 9  # cards left. With fewer, asking the policy costs more than it saves.
cdef double GROWTH = 1.65  # of the positions in a usual ending, for each card

cdef struct Known:
    uint64_t key
    float low
    float high
    Move best

cdef struct End:
    uint64_t key
    float value


cdef class Solver:
    """For one position. One thread at a time may use it."""

    cdef Model model
    cdef Insight insight
    cdef State state
    cdef Standing* deal
    cdef int side
    cdef Known* table
    cdef int bits
    cdef End ends[ENDS]
    cdef Sheet sheet
    cdef Stop stop
    cdef long most_positions
    cdef double deadline
    cdef bint cpu_time
    cdef bint failed
    cdef readonly long positions

    def __cinit__(self, Unseen unseen not None, Model model not None):
        cdef Rng rng = Rng(0)
        model.insight.check(unseen.state)
        self.model, self.insight, self.state, self.deal = model, model.insight, unseen.state, unseen.state.standing
        unseen.deal(&rng)
        self.side = side_of(self.deal, self.deal.to_move)
        self.bits = min(6 + self.insight.open_cards(self.deal) * 2 // 3, <int>LARGEST_BITS)
        self.table = <Known*>calloc(1 << self.bits, sizeof(Known))
        if not self.table:
            raise MemoryError

    def __dealloc__(self):
        free(self.table)

    def solve(self, also, bint best_only, long most_positions, double seconds, bint cpu_time, Stop stop not None):
        """(packed move, chance of winning, points gained) best first, or None if the limits do not allow an answer.

        `also` is a legal packed move to be judged whether or not it is like another, or None.
        """
        cdef Moves moves
        cdef Outlook outlook
        cdef float values[MAX_MOVES]
        cdef float best = -UNBOUNDED
        cdef int i
        cdef bint ended
        cdef int cards = self.insight.open_cards(self.deal)
        if not cards or most_positions < GROWTH ** cards:
            return None
        self.most_positions, self.stop, self.cpu_time = most_positions, stop, cpu_time
        self.deadline = read_clock(cpu_time) + seconds
        self.list_in_order(&moves, True)
        if also is not None and also not in [moves.items[i] for i in range(moves.count)]:
            if not self.state.allows(also):
                raise ValueError("the move is not legal")
            moves.items[moves.count] = also
            moves.count += 1
        with nogil:
            for i in range(moves.count):
                values[i] = self.value_after(moves.items[i], best if best_only else -UNBOUNDED, UNBOUNDED)
                values[i] += self.decides(moves.items[i])
                best = max(best, values[i])
        # Of moves that are worth the same, the policy's favourite comes first.
        rows = []
        for _, i in sorted([(-values[i], i) for i in range(moves.count)])[:1 if best_only else None]:
            with nogil:
                ended = self.follow(moves.items[i], values[i], &outlook)
            gained = outlook.totals[self.side] - self.deal.totals[self.side]
            chance = outlook.wins[self.side]
            rows.append((moves.items[i], chance if ended else max(DOUBT, min(chance, 1 - DOUBT)), gained))
        return None if self.failed else rows

    cdef int decides(self, Move move) noexcept nogil:
        """1 if it wins at once and -1 if it burns, which counts for more than the margin of a later win or loss."""
        cdef Snapshot before
        memcpy(&before, self.deal, self.insight.deal_size)
        self.state.apply(move)
        cdef int result = (self.deal.winners == 1 << self.side) - is_out(self.deal, self.side)
        memcpy(self.deal, &before, self.insight.deal_size)
        return result

    cdef void list_in_order(self, Moves* moves, bint by_policy) noexcept nogil:
        cdef float merits[MAX_MOVES]
        cdef int i, j
        self.insight.list_choices(self.deal, True, moves)
        self.failed |= moves.more
        if not by_policy or moves.count < 2:
            return
        self.model.rank(self.deal, moves, &self.sheet, merits)
        for i in range(1, moves.count):
            for j in range(i, 0, -1):
                if merits[j] <= merits[j - 1]:
                    break
                merits[j], merits[j - 1] = merits[j - 1], merits[j]
                moves.items[j], moves.items[j - 1] = moves.items[j - 1], moves.items[j]

    cdef float final_value(self) noexcept nogil:
        cdef Standing* deal = self.deal
        cdef uint64_t key = <uint64_t>deal.totals[0] << 36 | <uint64_t>deal.totals[1] << 8
        key = scramble(key | deal.winners << 4 | deal.ending + 2)
        cdef End* end = &self.ends[key % ENDS]
        cdef Outlook outlook
        if end.key != key:
            self.model.foresee(deal, &self.sheet, &outlook, NULL)
            end.key, end.value = key, self.model.utility(deal, &outlook, self.side)
            end.value -= self.model.utility(deal, &outlook, 1 - self.side)
        return end.value

    cdef float value_after(self, Move move, float alpha, float beta) noexcept nogil:
        cdef Snapshot before
        memcpy(&before, self.deal, self.insight.deal_size)
        self.state.apply(move)
        cdef float value = self.final_value() if self.deal.to_move == NOBODY else self.value(alpha, beta)
        memcpy(self.deal, &before, self.insight.deal_size)
        return value

    cdef float value(self, float alpha, float beta) noexcept nogil:
        """For the solver's side: exact between alpha and beta, and otherwise a bound."""
        self.positions += 1
        if self.positions % POSITIONS_BETWEEN_CHECKS == 0:
            self.failed |= self.positions > self.most_positions or self.stop.requested
            self.failed |= read_clock(self.cpu_time) > self.deadline
        if self.failed:
            return 0
        cdef uint64_t key = self.insight.ending_key(self.deal)
        cdef Known* slot = &self.table[key >> (64 - self.bits)]
        cdef Known known = slot[0] if slot.key == key else Known(key, -UNBOUNDED, UNBOUNDED, ~<Move>0)
        if known.low >= beta or known.low == known.high:
            return known.low
        if known.high <= alpha:
            return known.high
        cdef bint ours = side_of(self.deal, self.deal.to_move) == self.side
        cdef float low = alpha, high = beta, best = -UNBOUNDED if ours else UNBOUNDED, value
        cdef Moves moves
        cdef int i
        self.list_in_order(&moves, self.insight.open_cards(self.deal) >= ORDERED_FROM)
        for i in range(moves.count):
            if moves.items[i] == known.best:
                moves.items[0], moves.items[i] = moves.items[i], moves.items[0]
        for i in range(moves.count):
            value = self.value_after(moves.items[i], low, high)
            if value > best if ours else value < best:
                best, known.best = value, moves.items[i]
            low, high = max(low, best) if ours else low, high if ours else min(high, best)
            if low >= high:
                break
        if best > alpha:
            known.low = best
        if best < beta:
            known.high = best
        slot[0] = known
        return best

    cdef bint holds(self, Move move, float value) noexcept nogil:
        """Whether a move keeps the value that the position is known to have."""
        if side_of(self.deal, self.deal.to_move) == self.side:
            return self.value_after(move, nextafterf(value, -UNBOUNDED), value) >= value
        return self.value_after(move, value, nextafterf(value, UNBOUNDED)) <= value

    cdef bint follow(self, Move move, float value, Outlook* outlook) noexcept nogil:
        """Play a line of best play to the end, to see where a value comes from. Returns whether the match ends."""
        cdef Snapshot start
        cdef Moves moves
        cdef int i
        memcpy(&start, self.deal, self.insight.deal_size)
        self.state.apply(move)
        while self.deal.to_move != NOBODY and not self.failed:
            self.list_in_order(&moves, True)
            for i in range(moves.count):
                move = moves.items[i]
                if self.holds(move, value):
                    break
            self.state.apply(move)
        self.model.foresee(self.deal, &self.sheet, outlook, NULL)
        cdef bint ended = self.deal.ending != PLAYING
        memcpy(self.deal, &start, self.insight.deal_size)
        return ended
