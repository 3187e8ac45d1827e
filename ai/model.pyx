"""What has been learned of one game: a policy, a value and a belief about hidden cards."""

from libc.math cimport expf, logf
from libc.stdint cimport uint64_t

from cardtable.ai.insight cimport Suspects
from cardtable.ai.network cimport JUDGE_OUTPUTS
from cardtable.engine.core cimport CARD_CODES, PLAYING, behind_by
from cardtable.engine.rng cimport random_bits

import lzma

cdef enum:
    GUMBELS = 1024

cdef float LEAD_WEIGHT = 0.01
cdef float LARGEST_LEAD = 4  # in units
cdef float LEAST_SLOPE = 0.04
cdef float STRONGEST_BELIEF = 3

cdef float[GUMBELS] GUMBEL
cdef int n
for n in range(GUMBELS):
    GUMBEL[n] = -logf(-logf((n + 0.5) / GUMBELS))


cdef int noisy_best(const float* merits, int count, float temperature, Rng* rng) noexcept nogil:
    """A draw from the softmax of the merits. It takes one random number, so playouts that share a seed stay in step."""
    cdef uint64_t noise = random_bits(rng)
    cdef float value, best_value = -1e30
    cdef int i, best = 0
    for i in range(count):
        value = merits[i] + temperature * GUMBEL[noise >> 54]
        noise = noise * 6364136223846793005ULL + 1442695040888963407ULL
        best = i if value > best_value else best
        best_value = max(value, best_value)
    return best


cdef class Model:
    def __cinit__(self, Insight insight not None):
        self.insight, self.policy, self.value, self.belief = insight, Ranker(), Judge(), Ranker()

    def save(self):
        return lzma.compress(b"".join([network.save() for network in (self.policy, self.value, self.belief)]))

    def load(self, bytes data not None):
        data = lzma.decompress(data)
        for network in (self.policy, self.value, self.belief):
            size = 2 * network.rows * network.width
            network.load(data[:size])
            data = data[size:]

    cdef void rank(self, const Standing* deal, const Moves* moves, Sheet* sheet, float* merits) noexcept nogil:
        self.insight.describe_choices(deal, moves, sheet)
        self.policy.score(sheet, merits, NULL)

    cdef void foresee(self, const Standing* deal, Sheet* sheet, Outlook* outlook, float* hidden) noexcept nogil:
        cdef float outputs[JUDGE_OUTPUTS]
        cdef float unit = self.insight.unit, scale, best = -1e30, total = 0
        cdef int steps, side
        for side in range(MAX_SEATS):
            outlook.wins[side], outlook.totals[side] = (deal.winners >> side) & 1, deal.totals[side]
        if deal.ending != PLAYING:
            return
        self.insight.describe_deal(deal, sheet)
        self.value.assess(sheet, outputs, hidden)
        scale = urgency(deal, self.insight.points_a_deal)
        for steps in range(deal.sides):
            side = side_after(deal, steps)
            outlook.wins[side] = -1e30 if is_out(deal, side) else scale * (outputs[steps] + deal.totals[side] / unit)
            best = max(best, outlook.wins[side])
            if deal.to_move != NOBODY:
                outlook.totals[side] += unit * outputs[MAX_SEATS + steps]
        for side in range(deal.sides):
            outlook.wins[side] = 1 if outlook.wins[side] == best else expf(outlook.wins[side] - best)
            total += outlook.wins[side]
        for side in range(deal.sides):
            outlook.wins[side] /= total

    cdef void infer(self, Unseen unseen, const Past* past, Sheet* sheet) noexcept nogil:
        cdef const Standing* deal = unseen.state.standing
        cdef Suspects suspects
        cdef float scores[CARD_CODES]
        cdef float score
        cdef int seat, i
        for seat in range(deal.players):
            for i in range(CARD_CODES):
                unseen.leaning.odds[seat][i] = 1
            if seat != deal.to_move:
                self.insight.describe_suspects(deal, past, seat, sheet, &suspects)
                self.belief.score(sheet, scores, NULL)
                for i in range(sheet.options):
                    score = max(-STRONGEST_BELIEF, min(scores[i], STRONGEST_BELIEF))
                    unseen.leaning.odds[seat][suspects.card[i]] = expf(score)
        unseen.leaning.wanted = True

    cdef float utility(self, const Standing* deal, const Outlook* outlook, int side) noexcept nogil:
        cdef float rival = 0, lead
        cdef int other
        if (deal.winners >> side) & 1:
            return 1 + LEAD_WEIGHT * LARGEST_LEAD
        if is_out(deal, side):
            return -LEAD_WEIGHT * LARGEST_LEAD
        for other in range(deal.sides):
            if other != side and not is_out(deal, other):
                rival = max(rival, outlook.totals[other])
        lead = (outlook.totals[side] - rival) / self.insight.unit * urgency(deal, self.insight.points_a_deal)
        return outlook.wins[side] + LEAD_WEIGHT * LARGEST_LEAD * lead / (LARGEST_LEAD + abs(lead))

    cdef int handicap(self, const Standing* deal, int side) noexcept nogil:
        cdef int behind = behind_by(deal, side)
        cdef float units = abs(behind) / self.insight.unit * urgency(deal, self.insight.points_a_deal)
        return behind if units > 2 * LARGEST_LEAD else 0

    cdef float merits_per_utility(self, const Standing* deal, float chance) noexcept nogil:
        return 10 / (urgency(deal, self.insight.points_a_deal) * (chance * (1 - chance) + LEAST_SLOPE))
