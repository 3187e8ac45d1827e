# What the value is told of an auction game: every hand, and how the deal would go if it were played simply.
# Seats and sides are counted from the one to move. The comment on a block names its dimensions.

from libc.math cimport expf

from cardtable.ai.auction.counting cimport bidding_limit, count_hand, masters, per_point
from cardtable.ai.auction.outlook cimport Outlook, Outlooks, foresee_auction, get_ready, play_tricks
from cardtable.ai.auction.score_features cimport NEEDS, ScoreRows, need_place, put_score
from cardtable.ai.nn.features cimport side_after
from cardtable.ai.nn.inputs cimport (
    FeatureBatch,
    FeatureWriter,
    Row,
    clamp,
    end_shared,
    one_hot,
    put,
    two_hot,
    writer_for,
)
from cardtable.engine.auction.bidding cimport least_raise, stuck_seat
from cardtable.engine.auction.deal cimport is_first_lead
from cardtable.engine.auction.layout cimport BIDDING, POINTS, TRICKS, Deal
from cardtable.engine.auction.scoring cimport bidding_side, contract_points, has_saved_meld, meld_of, points_in
from cardtable.engine.core cimport MAX_SEATS, NOBODY, Standing, side_of
from cardtable.engine.tricks.cards cimport (
    KING,
    TEN,
    Cards,
    Faces,
    count_in,
    either,
    no_cards,
    whole_rank,
    whole_suit,
)
from cardtable.engine.tricks.play cimport Tricks

cdef enum:
    STAGES = 6  # the auction, up to the first lead, and each quarter of the tricks
    MARGINS = 15

cdef struct BidderRows:  # by status: it is still bidding, has the bid, or has passed
    Row margin[3][MARGINS]  # of its outlook over its price
    Row counted_margin[3][11]  # of its own count
    Row gains[3][MAX_SEATS]  # by side, if it had the bid

cdef struct ContractRows:
    Row margin[STAGES][MAX_SEATS][MARGINS]  # the bidder's side
    Row chance[STAGES][MAX_SEATS]
    Row gain[STAGES][MAX_SEATS]
    Row earned[STAGES][MAX_SEATS]
    Row goes_out[MAX_SEATS][2]  # it has the bid
    Row need[MAX_SEATS][2][NEEDS]  # it has the bid; after the deal, if the bid is made
    Row bid[MAX_SEATS][10]
    Row share_needed[MAX_SEATS][10]  # of the points that are left
    Row bidder[STAGES][MAX_SEATS]  # the seat
    Row may_throw_in[2]  # it must, or it still may, by the chance that the bid fails
    Row is_special[2]  # it would be made

cdef struct HandRows:
    Row suit[2][4][7][3]  # trump, masters, length, other kings and tens
    Row trumps[8][8]  # its own, the longest rival's
    Row ruffs[4][4]  # a plain suit's length, trumps
    Row cashes[3][4]  # a plain suit's masters, the length of the shortest rival with a trump

cdef struct ValueRows:
    ScoreRows score
    Row between_deals
    Row phase[5]
    Row price[10]
    Row seats_left[MAX_SEATS + 1]
    BidderRows bidders[MAX_SEATS]
    ContractRows contract
    HandRows hands[MAX_SEATS]
    Row tricks_left[21]
    Row trick[MAX_SEATS][MAX_SEATS][2]  # cards played, the winning seat; for itself, for its points
    Row unsaved_meld[MAX_SEATS]


cdef inline int steps_to(const Standing* standing, int seat) noexcept nogil:
    return seat - standing.to_move + (standing.players if seat < standing.to_move else 0)


cdef inline float chance_of(float margin, float spread) noexcept nogil:
    return 1 / (1 + expf(max(<float>-20, min(-margin / spread, <float>20))))


cdef inline float gain_by_bid(const Deal* deal, int earned, int bid, float chance) noexcept nogil:
    return chance * max(earned, bid) - (1 - chance) * bid * (1 + deal.options.is_binokel)


cdef inline void put_contract(
    FeatureWriter* out,
    const ContractRows* rows,
    const Deal* deal,
    const Outlook* outlook,
    int bidder,
    int bid,
    int stage,
    float chance,
) noexcept nogil:
    cdef const Standing* standing = &deal.standing
    cdef float scale = per_point(&deal.options), gain, need
    cdef int steps, side, earned
    cdef bint has_bid
    one_hot(out, &rows.bidder[stage][steps_to(standing, bidder)])
    for steps in range(standing.sides):
        side = side_after(standing, steps)
        has_bid, earned = side == side_of(standing, bidder), outlook.earned[side]
        gain = gain_by_bid(deal, earned, bid, chance) if has_bid else earned
        if has_bid and deal.contract != POINTS:
            gain, earned = (2 * chance - 1) * contract_points(deal), contract_points(deal)
        need = scale * (standing.target - standing.scores[side] - (max(earned, bid) if has_bid else earned))
        put(out, &rows.gain[stage][steps], scale * (gain + standing.scores[side] - standing.totals[side]) / 200)
        put(out, &rows.earned[stage][steps], scale * min(earned, 4 * deal.options.trick_points) / 200)
        put(out, &rows.goes_out[steps][has_bid], (chance if has_bid else 1) * chance_of(5 - need, 18 - 3 * stage))
        two_hot(out, rows.need[steps][has_bid], need_place(need))
        if has_bid:
            two_hot(out, rows.margin[stage][steps], 7 + scale * (outlook.earned[side] - bid) / (24 - 3 * stage))
            two_hot(out, rows.bid[steps], (scale * bid - 100) / 50)
            put(out, &rows.chance[stage][steps], chance)


cdef inline void put_auction(
    FeatureWriter* out, const ValueRows* rows, const Deal* deal, Outlooks* outlooks
) noexcept nogil:
    """The contract is the likely one: the seat that counts most has it, for what the next would bid."""
    cdef const Standing* standing = &deal.standing
    cdef const BidderRows* own
    cdef float scale = per_point(&deal.options), gain
    cdef int price = least_raise(deal), best = -1, second = 0, left = 0, steps, seat, status, limit, worth, cost, i
    cdef int likely = stuck_seat(deal) if deal.bidder == NOBODY else deal.bidder
    foresee_auction(deal, outlooks)
    for steps in range(standing.players):
        seat, own = (standing.to_move + steps) % standing.players, &rows.bidders[steps]
        status = 2 if deal.seats[seat].passed_at else seat == deal.bidder
        cost, worth = deal.bid if status == 1 else price, outlooks.by_bidder[seat].earned[side_of(standing, seat)]
        limit = bidding_limit(deal, count_hand(deal, deal.tricks.hands[seat]))
        two_hot(out, own.margin[status], 7 + scale * (worth - cost) / 30)
        two_hot(out, own.counted_margin[status], 5 + scale * (limit - cost) / 25)
        for i in range(standing.sides if status < 2 else 0):
            gain = outlooks.by_bidder[seat].earned[side_after(standing, i)]
            if side_after(standing, i) == side_of(standing, seat):
                gain = gain_by_bid(deal, worth, cost, chance_of(scale * (worth - cost), 20))
            put(out, &own.gains[status][i], min(scale * gain, 1000) / 200)
        left += status < 2
        if status == 1 or (status == 0 and limit >= price):
            limit = max(limit, cost)
            second, likely, best = max(second, min(best, limit)), seat if limit > best else likely, max(best, limit)
    cost = max(second, deal.bid if likely == deal.bidder else price)
    worth = outlooks.by_bidder[likely].earned[side_of(standing, likely)]
    two_hot(out, rows.price, (scale * price - 100) / 50)
    one_hot(out, &rows.seats_left[left])
    gain = chance_of(scale * (worth - cost), 25)
    put_contract(out, &rows.contract, deal, &outlooks.by_bidder[likely], likely, cost, 0, gain)


cdef inline void put_hands(FeatureWriter* out, const ValueRows* rows, const Tricks* tricks, int first) noexcept nogil:
    """`first` is the seat to count from."""
    cdef int lengths[MAX_SEATS][4]
    cdef int trumps[MAX_SEATS]
    cdef int players = tricks.rules.players, steps, seat, other, suit, longest, shortest, tops
    cdef Cards everyone = no_cards(), hand
    cdef Faces best, faces
    cdef const HandRows* own
    for seat in range(players):
        everyone, trumps[seat] = either(everyone, tricks.hands[seat]), count_in(tricks.hands[seat], tricks.trumps)
        for suit in range(4):
            lengths[seat][suit] = count_in(tricks.hands[seat], whole_suit(suit))
    best = masters(everyone)
    for steps in range(players):
        seat, own, longest = (first + steps) % players, &rows.hands[steps], 0
        hand = tricks.hands[seat]
        for other in range(players):
            longest = max(longest, trumps[other] if (other ^ seat) & tricks.rules.side_mask else 0)
        one_hot(out, &own.trumps[clamp(trumps[seat], 7)][clamp(longest, 7)])
        for suit in range(4):
            faces, tops = whole_suit(suit), count_in(hand, best & whole_suit(suit))
            if lengths[seat][suit]:
                other = clamp(count_in(hand, faces & ~best & (whole_rank(KING) | whole_rank(TEN))), 2)
                one_hot(out, &own.suit[faces == tricks.trumps][clamp(tops, 3)][clamp(lengths[seat][suit], 6)][other])
            if faces == tricks.trumps:
                continue
            if lengths[seat][suit] < 3 and trumps[seat]:
                one_hot(out, &own.ruffs[lengths[seat][suit]][clamp(trumps[seat] - 1, 3)])
            if tops:
                shortest = 3
                for other in range(players):
                    if (other ^ seat) & tricks.rules.side_mask and trumps[other]:
                        shortest = min(shortest, lengths[other][suit])
                one_hot(out, &own.cashes[clamp(tops - 1, 2)][shortest])


cdef inline void put_play(FeatureWriter* out, const ValueRows* rows, const Deal* deal) noexcept nogil:
    cdef const Standing* standing = &deal.standing
    cdef Deal trial = deal[0]
    cdef Tricks* tricks = &trial.tricks
    cdef float scale = per_point(&deal.options), chance
    cdef int side = bidding_side(deal), steps, stage = 1
    if not get_ready(&trial):
        one_hot(out, &rows.contract.may_throw_in[0])
        return
    put_hands(out, rows, tricks, standing.to_move)
    cdef int in_hand = points_in(&tricks.rules, trial.buried), left = deal.options.trick_points - in_hand
    for steps in range(standing.sides):
        left -= tricks.taken[steps]
        if not has_saved_meld(&trial, side_after(standing, steps)):
            put(out, &rows.unsaved_meld[steps], min(scale * meld_of(&trial, side_after(standing, steps)), 800) / 200)
    cdef int short_by = deal.bid - meld_of(&trial, side) - tricks.taken[side] - in_hand
    if deal.phase == TRICKS and not is_first_lead(deal):
        stage = 2 + 4 * (deal.options.hand_size - tricks.left) // deal.options.hand_size
    one_hot(out, &rows.tricks_left[tricks.left])
    if tricks.size:
        steps = steps_to(standing, tricks.winner)
        one_hot(out, &rows.trick[tricks.size][steps][0])
        put(out, &rows.trick[tricks.size][steps][1], scale * tricks.points / 20)
    cdef Outlook outlook = play_tricks(&trial)
    if trial.contract != POINTS:
        one_hot(out, &rows.contract.is_special[outlook.earned[side] > 0])
        chance = 0.9 if outlook.earned[side] else 0.1
    else:
        steps = (side - side_after(standing, 0) + standing.sides) % standing.sides
        two_hot(out, rows.contract.share_needed[steps], 0 if short_by <= 0 else 1 + <float>7 * short_by / left)
        chance = chance_of(scale * (outlook.earned[side] - deal.bid) + 4, 17 - <float>2.5 * stage)
        chance = 0 if short_by > left else 1 if short_by <= 0 and outlook.earned[side] >= deal.bid else chance
        put(out, &rows.contract.may_throw_in[1], (1 - chance) * (stage == 1 and not deal.buried.layers[0]))
    put_contract(out, &rows.contract, deal, &outlook, deal.bidder, deal.bid, stage, chance)


cdef inline void write_value_inputs(const ValueRows* rows, const Deal* deal, FeatureBatch* batch) noexcept nogil:
    cdef FeatureWriter out = writer_for(batch, rows)
    put_score(&out, &rows.score, deal)
    if deal.standing.to_move == NOBODY:
        one_hot(&out, &rows.between_deals)
    else:
        one_hot(&out, &rows.phase[<int>deal.phase])
        if deal.phase == BIDDING:
            put_auction(&out, rows, deal, <Outlooks*>batch.memo)
        else:
            put_play(&out, rows, deal)
    end_shared(batch, &out)
