"""What has been learned of one game: a policy, a value and a belief about hidden cards."""

from libc.math cimport expf

from cardtable.ai.nn.features cimport HiddenCards, PointScale, lead_weight, side_after
from cardtable.engine.core cimport CARD_CODES, HOLDERS, KITTY, NOBODY, PLAYING, is_out, share_of_win

from cardtable.ai.nn.layout import layout_of, rows_in

cdef float STRONGEST_BELIEF = 4  # the log of the most by which it may change a card's odds


cdef class Model:
    """`widths` are those of the policy, the value and the belief. Their weights start at zero."""

    def __cinit__(self, Features features not None, widths):
        layout = layout_of(features)
        self.features = features
        self.policy = Network(rows_in(layout.policy), widths[0], 1)
        self.value = Network(rows_in(layout.value), widths[1], VALUE_OUTPUTS)
        self.belief = Network(rows_in(layout.belief), widths[2], 1)

    @property
    def networks(self):
        return self.policy, self.value, self.belief

    cdef void score_moves(
        self, const Standing* deal, const Moves* moves, FeatureBatch* batch, float* advantages
    ) noexcept nogil:
        cdef int i
        self.features.for_policy(deal, moves, batch)
        self.policy.forward(batch, advantages)
        for i in range(moves.count):
            advantages[i] *= POLICY_GAIN

    cdef void evaluate(
        self, const Standing* deal, FeatureBatch* batch, Evaluation* evaluation
    ) noexcept nogil:
        """The outputs are by `side_after`: what to add to each side's total to make its logit, and then its gains."""
        cdef float outputs[VALUE_OUTPUTS]
        cdef float* wins = evaluation.wins
        cdef PointScale scale = self.features.scale_for(deal)
        cdef float unit = scale.unit, best = -1e30, total = 0
        cdef int steps, side
        for side in range(MAX_SEATS):
            wins[side], evaluation.totals[side] = share_of_win(deal, side), deal.totals[side]
        if deal.ending != PLAYING:
            return
        self.features.for_value(deal, batch)
        self.value.forward(batch, outputs)
        cdef float weight = lead_weight(deal, scale)
        for steps in range(deal.sides):
            side = side_after(deal, steps)
            wins[side] = -1e30 if is_out(deal, side) else weight * (outputs[steps] + deal.totals[side] / unit)
            best = max(best, wins[side])
            if deal.to_move != NOBODY:
                evaluation.totals[side] += unit * outputs[MAX_SEATS + steps]
        for side in range(deal.sides):
            wins[side] = 1 if wins[side] == best else expf(wins[side] - best)
            total += wins[side]
        for side in range(deal.sides):
            wins[side] /= total

    cdef void infer(
        self, const Standing* deal, const History* history, FeatureBatch* batch, Belief* belief
    ) noexcept nogil:
        cdef HiddenCards hidden
        cdef float scores[CARD_CODES]
        cdef int seat, i
        for seat in range(HOLDERS):
            for i in range(CARD_CODES):
                belief.odds[seat][i] = 1
            if self.features.has_kitty if seat == KITTY else seat < deal.players and seat != deal.to_move:
                self.features.for_belief(deal, history, seat, batch, &hidden)
                self.belief.forward(batch, scores)
                for i in range(batch.options):
                    belief.odds[seat][hidden.card[i]] = expf(max(-STRONGEST_BELIEF, min(scores[i], STRONGEST_BELIEF)))
        belief.in_use = True
