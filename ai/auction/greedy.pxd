# An honest beginner. It counts its meld and likely tricks and bids that much, passes trump and aces, leads its aces
# and draws trump. It looks only at what its seat can see.
#
# The value network is told how a deal would go if everyone played so, so a change here means training again.

from cardtable.ai.auction.counting cimport (
    Count,
    bidding_limit,
    count_for,
    count_hand,
    losers,
    masters,
    partners_help,
    trick_count,
)
from cardtable.engine.auction.bidding cimport least_raise, may_bid, may_claim_misdeal
from cardtable.engine.auction.clues cimport live_cards
from cardtable.engine.auction.deal cimport allows, buriable, may_throw_in, must_throw_in, partner_of
from cardtable.engine.auction.layout cimport (
    BETTEL,
    BID,
    BIDDING,
    BURY,
    BURYING,
    DECLARE,
    DURCH,
    GIVE,
    GIVING,
    MISDEAL,
    NAMING,
    PASS,
    POINTS,
    THROW_IN,
    TRUMP,
    Contract,
    Deal,
)
from cardtable.engine.auction.melds cimport PINOCHLE, meld_cards
from cardtable.engine.auction.scoring cimport bidding_side, meld_of
from cardtable.engine.bits cimport highest, lowest
from cardtable.engine.core cimport NOBODY, Move
from cardtable.engine.tricks.cards cimport (
    ACE,
    DIAMONDS,
    JACK,
    SPADES,
    TEN,
    Cards,
    Faces,
    count_in,
    either,
    faces_of,
    minus,
    no_cards,
    rank_of,
    suit_of,
    whole_rank,
    whole_suit,
)
from cardtable.engine.tricks.play cimport Tricks, beating, playable, side_is_winning

# The shortfalls at which it throws in. That halves the penalty in Binokel, and in pinochle it only spares some tricks.
cdef enum:
    HOPELESS = 90
    HOPELESS_IN_BINOKEL = 30


cdef inline Faces ranks_in(Faces faces) noexcept nogil:
    return (faces | faces >> 8 | faces >> 16 | faces >> 24) & 0xFF


cdef inline int lowest_card(Faces faces) noexcept nogil:
    return lowest(faces & whole_rank(lowest(ranks_in(faces))))


cdef inline int highest_card(Faces faces) noexcept nogil:
    return lowest(faces & whole_rank(highest(ranks_in(faces))))


cdef inline Cards other_hands(const Tricks* tricks) noexcept nogil:
    """Their faces, at least. Taken together they are known to the bidder, who has buried the rest."""
    cdef Cards others = no_cards()
    cdef int seat
    for seat in range(tricks.rules.players):
        if seat != tricks.to_move:
            others = either(others, tricks.hands[seat])
    return others


cdef inline int lead(const Tricks* tricks, bint is_bidder) noexcept nogil:
    cdef Faces hand = faces_of(tricks.hands[tricks.to_move])
    cdef Faces aces = hand & whole_rank(ACE), trumps = hand & tricks.trumps
    cdef bint draws_trump = is_bidder and trumps and faces_of(other_hands(tricks)) & tricks.trumps
    if draws_trump and aces & trumps:
        return lowest(aces & trumps)
    if aces & ~trumps:
        return lowest(aces & ~trumps)
    if draws_trump and count_in(tricks.hands[tricks.to_move], trumps) > 1:
        return lowest(trumps)
    return lowest_card(hand & ~trumps) if hand & ~trumps else highest(hand)


cdef inline int follow(const Tricks* tricks) noexcept nogil:
    cdef Faces legal = playable(tricks), aces = whole_rank(ACE)
    cdef Faces winners = legal & beating(tricks, tricks.winning_face), led = whole_suit(suit_of(tricks.cards[0]))
    cdef bint is_last = tricks.size + 1 == tricks.rules.players
    if side_is_winning(tricks) and (is_last or ((aces | ~led) >> tricks.winning_face) & 1):
        return lowest_card(legal) if legal & tricks.trumps or not legal & ~aces else highest_card(legal & ~aces)
    if not winners:
        return lowest_card(legal)
    if is_last:
        return lowest(winners & whole_rank(TEN) & ~tricks.trumps or winners)
    return lowest(winners & aces & led or winners)


cdef inline int card_to_play(const Tricks* tricks, Contract contract, int bidder) noexcept nogil:
    cdef Faces legal
    if contract == POINTS:
        return follow(tricks) if tricks.size else lead(tricks, tricks.to_move == bidder)
    legal = playable(tricks)
    if tricks.to_move != bidder:
        return lowest_card(legal)
    if contract != BETTEL:
        return highest_card(legal & masters(other_hands(tricks)) or legal)
    if tricks.size and legal & ~beating(tricks, tricks.winning_face):
        return highest_card(legal & ~beating(tricks, tricks.winning_face))
    return lowest_card(legal)


cdef inline int card_for_the_bidder(const Deal* deal) noexcept nogil:
    """One of each trump of the run, then aces, other trumps, and a pinochle's card if it is likely to be wanted."""
    cdef Faces hand = faces_of(deal.tricks.hands[deal.standing.to_move]), trumps = hand & deal.tricks.trumps
    cdef Faces of_the_run = trumps & ~faces_of(deal.seats[deal.bidder].received) & ~<Faces>0 << (8 * deal.trump + JACK)
    if of_the_run:
        return highest(of_the_run)
    if hand & whole_rank(ACE) or trumps:
        return highest(hand & whole_rank(ACE) or trumps)
    return lowest_card(hand & PINOCHLE if hand & PINOCHLE and deal.trump in (DIAMONDS, SPADES) else hand)


cdef inline int card_to_shed_for_durch(Cards hand, Cards live) noexcept nogil:
    cdef Faces sure = masters(live), suit
    cdef int i
    for i in range(4):
        suit = whole_suit(i)
        if faces_of(hand) & suit & ~sure and count_in(hand, suit & sure) < count_in(live, suit):
            return lowest(faces_of(hand) & suit)
    return lowest_card(faces_of(hand))


cdef inline int card_to_shed(const Deal* deal, Faces choice) noexcept nogil:
    """From the bidder's shortest plain suit, and not an ace or a card of a meld."""
    cdef Cards hand = deal.tricks.hands[deal.bidder]
    if deal.contract == BETTEL:
        return highest_card(choice)
    if deal.contract != POINTS:
        return card_to_shed_for_durch(hand, live_cards(deal, deal.bidder))
    cdef Faces spare = faces_of(minus(hand, meld_cards(&deal.options.melds, hand, deal.trump))), suit
    cdef Faces plain = choice & ~deal.tricks.trumps, aces = whole_rank(ACE)
    cdef int i, length, shortest = 99, best = 0
    choice = plain & spare & ~aces or plain & spare or choice & spare or plain & ~aces or choice
    if not choice & ~deal.tricks.trumps:
        return lowest(choice)
    for i in range(4):
        suit = whole_suit(i)
        length = count_in(hand, suit & ~aces) + (faces_of(hand) & suit & aces != 0)
        if choice & suit and length < shortest:
            shortest, best = length, highest(choice & suit)
    return best


cdef inline Move bid_or_pass(const Deal* deal, int daring) noexcept nogil:
    """It leaves the bid to its partner."""
    cdef int seat = deal.standing.to_move, price = least_raise(deal)
    if may_claim_misdeal(deal):
        return MISDEAL
    if not may_bid(deal, price) or (deal.standing.side_mask == 1 and deal.bidder == partner_of(seat)):
        return PASS
    return BID + price if bidding_limit(deal, count_hand(deal, deal.tricks.hands[seat])) + daring >= price else PASS


cdef inline Move prepare(const Deal* deal) noexcept nogil:
    """A move between the auction and the tricks."""
    cdef Cards hand = deal.tricks.hands[deal.standing.to_move]
    cdef bint is_bidder = deal.standing.to_move == deal.bidder
    cdef Count count
    if deal.phase == GIVING:
        return GIVE + (card_to_shed(deal, faces_of(hand)) if is_bidder else card_for_the_bidder(deal))
    if deal.phase == BURYING:
        return BURY + card_to_shed(deal, buriable(deal))
    if deal.options.durch and losers(hand, live_cards(deal, deal.bidder), False) <= deal.options.kitty_size:
        return DECLARE + DURCH
    count = count_hand(deal, hand)
    return THROW_IN if count.trump == NOBODY else TRUMP + count.trump


cdef inline int shortfall(const Deal* deal) noexcept nogil:
    """How far the bidder's count is below the bid, when it could throw in."""
    cdef Cards hand = deal.tricks.hands[deal.bidder]
    if deal.has_melded:
        return deal.bid - meld_of(deal, bidding_side(deal)) - trick_count(&deal.options, hand, deal.trump)
    return deal.bid - count_for(&deal.options, hand, deal.trump) - partners_help(&deal.options)


cdef inline bint gives_up(const Deal* deal) noexcept nogil:
    if must_throw_in(deal):
        return True
    return may_throw_in(deal) and 250 * shortfall(deal) > deal.options.trick_points * (
        HOPELESS_IN_BINOKEL if deal.options.is_binokel else HOPELESS
    )


cdef inline Move greedy_move(const Deal* deal, int daring) noexcept nogil:
    """It bids `daring` points more than it counts."""
    if deal.phase == BIDDING:
        return bid_or_pass(deal, daring)
    if gives_up(deal):
        return MISDEAL if allows(deal, MISDEAL) else THROW_IN
    if deal.phase in (NAMING, GIVING, BURYING):
        return prepare(deal)
    return card_to_play(&deal.tricks, deal.contract, deal.bidder)
