# What the policy is told of the moves before the first lead: bidding, naming trump, exchanging cards and throwing in.
# The comment on a block names its dimensions.

from cardtable.ai.auction.counting cimport (
    Count,
    bidding_limit,
    count_for,
    count_hand,
    losers,
    masters,
    per_point,
)
from cardtable.ai.auction.greedy cimport shortfall
from cardtable.ai.auction.summaries cimport GRADES, STATUSES, grade, height, status_of
from cardtable.ai.nn.inputs cimport FeatureWriter, Row, clamp, one_hot, put, two_hot
from cardtable.engine.auction.bidding cimport least_raise, stuck_seat
from cardtable.engine.auction.clues cimport live_cards
from cardtable.engine.auction.deal cimport partner_of, spare_cards
from cardtable.engine.auction.layout cimport BETTEL, BURYING, POINTS, Deal
from cardtable.engine.auction.melds cimport (
    PINOCHLE,
    RUN,
    Tally,
    meld_points,
    points_without_trump,
    runs_of,
    sets_of,
    tally_of,
)
from cardtable.engine.auction.scoring cimport bidding_side, meld_of
from cardtable.engine.bits cimport size
from cardtable.engine.core cimport MAX_SEATS, NOBODY, Standing, side_of
from cardtable.engine.tricks.cards cimport (
    ACE,
    DIAMONDS,
    JACK,
    KING,
    LAYERS,
    QUEEN,
    SPADES,
    TEN,
    Cards,
    Faces,
    copies,
    count_in,
    faces_of,
    suit_of,
    whole_rank,
    whole_suit,
    without,
)

cdef struct HandRows:
    Row trumps[4][3][10]  # aces, tens, length
    Row plain[4][3][8]
    Row meld[14]
    Row count[14]
    Row aces[9]
    Row run_lacks[2][6]  # it has one already, cards
    Row set_lacks[4][2][3]  # jacks, queens, kings or aces; it has one already; cards
    Row pinochle[2][3][3]  # trump is spades or diamonds, queens, jacks
    Row half_marriages[5]

cdef struct OtherBidderRows:
    Row status[STATUSES]
    Row level[2][8]  # it has passed

cdef struct AuctionRows:
    OtherBidderRows others[MAX_SEATS - 1]
    Row own_status[2]
    Row steps_to_stuck_seat[MAX_SEATS]
    Row price[12]
    Row meld_without_trump[8]
    Row durch_losers[8]
    # For a raise. A margin is that of the hand's count over the price.
    Row margin[17]
    Row margin_by_partner[STATUSES][7]
    Row margin_by_rivals[MAX_SEATS][7]  # still bidding
    Row has_no_trump
    Row goes_out[2]  # a rival that has the bid would by making it

# A kind of exchange is giving to the bidder, giving back, or burying.
cdef struct ExchangeRows:
    Row card[3][2][GRADES][4]  # kind, trump, rank, cards left to choose
    Row suit[2][2][3][3][7]  # by the bidder, trump, aces, tens, length; as it would be, less as it is
    Row copies[3][2][GRADES][2][2]  # kind, trump, rank, another is held, one has changed hands
    Row length[3][3][5][4]  # kind; a low card, a ten or an ace; the plain suit's other cards; cards left to choose
    Row meld_lost[3][7]
    Row pinochle[3][3]  # kind; trump is another suit, the card's, or the other card's
    Row special[2][2][5]  # a Bettel, a master, the suit's losers

cdef struct DecisionRows:
    Row trump_margin[13]  # of the count over the bid
    Row trump_behind[6]  # the best suit's count
    Row contract[3][8]  # Durch, open Durch or Bettel; spare losers or high cards
    Row shortfall[13]
    Row tricks_needed[12]
    Row rivals_meld


cdef inline void put_hand(FeatureWriter* out, const HandRows* rows, const Deal* deal, int trump) noexcept nogil:
    """That of the seat to move, with this suit as trump."""
    cdef Cards hand = deal.tricks.hands[deal.standing.to_move]
    cdef Tally tally = tally_of(hand)
    cdef float scale = per_point(&deal.options)
    cdef int suit, aces, tens, length, rank, many
    for suit in range(4):
        aces, tens = clamp(copies(hand, 8 * suit + ACE), 3), clamp(copies(hand, 8 * suit + TEN), 2)
        length = count_in(hand, whole_suit(suit))
        if suit == trump:
            one_hot(out, &rows.trumps[aces][tens][clamp(length, 9)])
        else:
            one_hot(out, &rows.plain[aces][tens][clamp(length, 7)])
    two_hot(out, rows.meld, scale * meld_points(&deal.options.melds, hand, trump) / 30)
    two_hot(out, rows.count, scale * count_for(&deal.options, hand, trump) / 35)
    one_hot(out, &rows.aces[clamp(count_in(hand, whole_rank(ACE)), 8)])
    many = min(runs_of(&deal.options.melds, tally, trump, True), LAYERS - 1)
    one_hot(out, &rows.run_lacks[many > 0][size(~hand.layers[many] & <Faces>RUN << (8 * trump))])
    for suit in range(4):
        rank = ACE if suit == 3 else JACK + suit
        many = min(sets_of(tally, rank), LAYERS - 1)
        length = size(~hand.layers[many] & whole_rank(rank))
        put(out, &rows.set_lacks[suit][many > 0][clamp(length, 2)], length <= 2)
    aces, tens = clamp(copies(hand, 8 * SPADES + QUEEN), 2), clamp(copies(hand, 8 * DIAMONDS + JACK), 2)
    one_hot(out, &rows.pinochle[trump in (DIAMONDS, SPADES)][aces][tens])
    one_hot(out, &rows.half_marriages[size((faces_of(hand) >> QUEEN ^ faces_of(hand) >> KING) & whole_rank(0))])


cdef inline void put_bids(FeatureWriter* out, const AuctionRows* rows, const Deal* deal) noexcept nogil:
    """How high each of the other seats has gone."""
    cdef int steps, seat, level
    for steps in range(1, deal.standing.players):
        seat = (deal.standing.to_move + steps) % deal.standing.players
        level = deal.seats[seat].bid or deal.seats[seat].passed_at
        one_hot(out, &rows.others[steps - 1].status[status_of(deal, seat)])
        if level:
            two_hot(
                out,
                rows.others[steps - 1].level[not deal.seats[seat].bid],
                per_point(&deal.options) * (level - deal.options.least_bid) / 25,
            )


cdef inline void put_auction(FeatureWriter* out, const AuctionRows* rows, const Deal* deal) noexcept nogil:
    cdef int seat = deal.standing.to_move, players = deal.standing.players
    cdef Cards hand = deal.tricks.hands[seat]
    cdef float scale = per_point(&deal.options)
    one_hot(out, &rows.own_status[deal.seats[seat].bid > 0])
    put(out, &rows.steps_to_stuck_seat[(stuck_seat(deal) + players - seat) % players], deal.bidder == NOBODY)
    two_hot(out, rows.price, (scale * least_raise(deal) - 100) / 40)
    two_hot(out, rows.meld_without_trump, scale * points_without_trump(&deal.options.melds, tally_of(hand)) / 40)
    if deal.options.durch:
        one_hot(out, &rows.durch_losers[clamp(losers(hand, live_cards(deal, seat), True), 7)])


cdef inline void put_raise(FeatureWriter* out, const AuctionRows* rows, const Deal* deal, Count count) noexcept nogil:
    cdef const Standing* standing = &deal.standing
    cdef int seat = standing.to_move, side = side_of(standing, seat), price = least_raise(deal), rivals = 0, other
    cdef float margin = per_point(&deal.options) * (bidding_limit(deal, count) - price)
    for other in range(standing.players):
        rivals += side_of(standing, other) != side and not deal.seats[other].passed_at
    two_hot(out, rows.margin, 8 + margin / 15)
    two_hot(out, rows.margin_by_rivals[rivals], 3 + margin / 40)
    if standing.side_mask == 1:
        two_hot(out, rows.margin_by_partner[status_of(deal, partner_of(seat))], 3 + margin / 40)
    put(out, &rows.has_no_trump, count.trump == NOBODY)
    put(out, &rows.goes_out[0], standing.scores[side] + price >= standing.target)
    if deal.bidder != NOBODY and bidding_side(deal) != side:
        put(out, &rows.goes_out[1], standing.scores[bidding_side(deal)] + deal.bid >= standing.target)


cdef inline void put_trump(FeatureWriter* out, const DecisionRows* rows, const Deal* deal, int suit) noexcept nogil:
    cdef Cards hand = deal.tricks.hands[deal.bidder]
    cdef float scale = per_point(&deal.options)
    cdef int points = count_for(&deal.options, hand, suit)
    two_hot(out, rows.trump_margin, 8 + scale * (points - deal.bid) / 35)
    two_hot(out, rows.trump_behind, scale * (count_hand(deal, hand).points - points) / 20)


cdef inline void put_special(FeatureWriter* out, const DecisionRows* rows, const Deal* deal, int kind) noexcept nogil:
    cdef Cards hand = deal.tricks.hands[deal.bidder], live = live_cards(deal, deal.bidder)
    cdef int risks = losers(hand, live, False) + losers(hand, live, True) - 2 * deal.options.kitty_size
    if kind == BETTEL:
        risks = count_in(hand, whole_rank(ACE) | whole_rank(TEN) | whole_rank(KING)) - deal.options.kitty_size
    one_hot(out, &rows.contract[kind - 1][clamp(risks + 2, 7)])


cdef inline void put_throw_in(FeatureWriter* out, const DecisionRows* rows, const Deal* deal) noexcept nogil:
    cdef float scale = per_point(&deal.options)
    cdef int side = bidding_side(deal), meld = meld_of(deal, side), other
    if deal.trump == NOBODY:
        return
    if not deal.has_melded:
        meld = meld_points(&deal.options.melds, deal.tricks.hands[deal.bidder], deal.trump)
    two_hot(out, rows.shortfall, 2 + scale * shortfall(deal) / 15)
    two_hot(out, rows.tricks_needed, scale * (deal.bid - meld) / 25)
    for other in range(deal.standing.sides):
        put(out, &rows.rivals_meld, 0 if other == side else min(scale * meld_of(deal, other), 600) / 200)


cdef inline void put_suit(
    FeatureWriter* out, const ExchangeRows* rows, const Deal* deal, Cards hand, int suit, int sign
) noexcept nogil:
    cdef int aces = clamp(copies(hand, 8 * suit + ACE), 2), tens = clamp(copies(hand, 8 * suit + TEN), 2)
    cdef int length = clamp(count_in(hand, whole_suit(suit)), 6)
    put(out, &rows.suit[deal.standing.to_move == deal.bidder][suit == deal.trump][aces][tens][length], sign)


cdef inline void put_exchange(FeatureWriter* out, const ExchangeRows* rows, const Deal* deal, int face) noexcept nogil:
    cdef int seat = deal.standing.to_move, suit = suit_of(face), lost
    cdef int kind = 2 if deal.phase == BURYING else seat == deal.bidder
    cdef int left = (spare_cards(deal) if kind else deal.options.cards_passed - spare_cards(deal)) - 1
    cdef Cards hand = deal.tricks.hands[seat], rest = without(hand, face)
    cdef bint trump = suit == deal.trump
    cdef Faces sure
    if deal.contract != POINTS:
        sure = masters(live_cards(deal, seat))
        lost = clamp(count_in(hand, whole_suit(suit) & ~sure), 4)
        one_hot(out, &rows.special[deal.contract == BETTEL][(sure >> face) & 1][lost])
        put(out, &rows.special[deal.contract == BETTEL][1][0], grade(face) / <float>3)
        return
    one_hot(out, &rows.card[kind][trump][grade(face)][left])
    put_suit(out, rows, deal, hand, suit, -1)
    put_suit(out, rows, deal, rest, suit, 1)
    lost = copies(deal.kitty if kind == 2 else deal.seats[deal.bidder].received, face) > 0
    one_hot(out, &rows.copies[kind][trump][grade(face)][copies(rest, face) > 0][lost])
    if not trump:
        one_hot(out, &rows.length[kind][height(face)][clamp(count_in(rest, whole_suit(suit)), 4)][left])
    lost = meld_points(&deal.options.melds, hand, deal.trump) - meld_points(&deal.options.melds, rest, deal.trump)
    if lost:
        two_hot(out, rows.meld_lost[kind], per_point(&deal.options) * lost / 30)
    if (PINOCHLE >> face) & 1:
        one_hot(out, &rows.pinochle[kind][1 if trump else 2 * (deal.trump in (DIAMONDS, SPADES))])
