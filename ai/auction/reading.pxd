# Reading the auction. A high bid tells of melds, which the belief cannot, since it takes the cards one at a time.
# So the unseen cards are moved about by Metropolis swaps, by how well each whole hand explains its bids.

from libc.math cimport expf

from cardtable.ai.auction.counting cimport bidding_limit, count_hand, per_point
from cardtable.engine.auction.layout cimport Deal
from cardtable.engine.bits cimport lowest
from cardtable.engine.core cimport HOLDERS, KITTY, LARGEST_PACK
from cardtable.engine.rng cimport Rng, below, fraction
from cardtable.engine.tricks.cards cimport LAYERS, Cards, Faces, add, without


cdef extern from *:
    const float SPREAD "20.f"  # of how far players bid, around what `greedy` counts, in the points of `per_point`
    const float WHIMS "0.003f"  # the least chance of any bid
    const float RELUCTANCE "0.05f"  # the least chance of any pass, which may only have left the bid to a partner

cdef enum:
    SWEEPS = 3


cdef inline float chance_of_more(float margin, float least) noexcept nogil:
    return least + (1 - least) / (1 + expf(min(-margin / SPREAD, <float>20)))


cdef inline float plausibility(const Deal* deal, int holder, Cards hand) noexcept nogil:
    if holder == KITTY or not deal.seats[holder].bid | deal.seats[holder].passed_at:
        return 1
    cdef int limit = bidding_limit(deal, count_hand(deal, hand))
    cdef int bid = deal.seats[holder].bid, passed_at = deal.seats[holder].passed_at
    cdef float chance = chance_of_more(per_point(&deal.options) * (limit - bid), WHIMS) if bid else 1
    return chance * (chance_of_more(per_point(&deal.options) * (passed_at - limit), RELUCTANCE) if passed_at else 1)


cdef inline void stir_by_bids(Deal* deal, Rng* rng) noexcept nogil:
    """During the auction: makes of a deal another that the seat to move could be in."""
    cdef Cards* hands[HOLDERS]
    cdef float chances[HOLDERS]
    cdef unsigned char cards[LARGEST_PACK]
    cdef unsigned char holders[LARGEST_PACK]
    cdef Cards one, other
    cdef Faces faces
    cdef float of_one, of_other
    cdef int count = 0, holder, i, j
    for holder in range(HOLDERS):
        if holder != KITTY and (holder >= deal.standing.players or holder == deal.standing.to_move):
            continue
        hands[holder] = &deal.kitty if holder == KITTY else &deal.tricks.hands[holder]
        chances[holder] = plausibility(deal, holder, hands[holder][0])
        for i in range(LAYERS):
            faces = hands[holder].layers[i]
            while faces:
                cards[count], holders[count], count, faces = lowest(faces), holder, count + 1, faces & faces - 1
    for _ in range(SWEEPS * count):
        i, j = below(rng, count), below(rng, count)
        if holders[i] == holders[j]:
            continue
        one, other = without(hands[holders[i]][0], cards[i]), without(hands[holders[j]][0], cards[j])
        add(&one, cards[j])
        add(&other, cards[i])
        of_one, of_other = plausibility(deal, holders[i], one), plausibility(deal, holders[j], other)
        if fraction(rng) * chances[holders[i]] * chances[holders[j]] <= of_one * of_other:
            hands[holders[i]][0], hands[holders[j]][0] = one, other
            chances[holders[i]], chances[holders[j]] = of_one, of_other
            cards[i], cards[j] = cards[j], cards[i]
