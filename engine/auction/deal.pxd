# One deal of an auction game.
#
# The winner of the auction takes any kitty and names trump. Partners may then exchange cards, or the bidder buries as
# many as the kitty had. Everyone's melds are shown: in Binokel after the burying, and in pinochle before it. Then the
# hands are played out. The bidder may throw them in instead: in Binokel before burying, and in pinochle before leading.

from libc.stdint cimport uint8_t
from libc.string cimport memset

from cardtable.engine.auction.bidding cimport (
    bid_after,
    forehand,
    least_raise,
    may_bid,
    may_claim_misdeal,
    next_to_bid,
    stuck_seat,
)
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
    MADE,
    MISDEAL,
    NAMING,
    NO_SCORE,
    OPEN_DURCH,
    PASS,
    POINTS,
    SET,
    THROW_IN,
    THROWN_IN,
    TRICKS,
    TRUMP,
    Contract,
    Deal,
    Seat,
)
from cardtable.engine.auction.melds cimport marriages_in, meld_cards, meld_points
from cardtable.engine.auction.scoring cimport add_up, bidding_side, end_deal, end_play, meld_of
from cardtable.engine.bits cimport lowest
from cardtable.engine.core cimport NOBODY, Move, Moves, seat_after, side_of
from cardtable.engine.tricks.cards cimport (
    Cards,
    Faces,
    add,
    count,
    either,
    faces_of,
    minus,
    plus,
    remove,
    whole_rank,
    whole_suit,
)
from cardtable.engine.tricks.play cimport play_card, playable, ruled_out_by

cdef enum:
    BIDS_LISTED = 16


cdef inline void deal_cards(Deal* deal, const uint8_t* deck) noexcept nogil:
    """Begins a deal from its standing and options, and clears all the rest."""
    cdef int seat = deal.standing.dealer, dealt = 0
    memset(&deal.tricks, 0, sizeof(Deal) - (<char*>&deal.tricks - <char*>deal))
    for _ in range(deal.standing.players):
        seat = seat_after(&deal.standing, seat)
        for _ in range(deal.options.hand_size):
            add(&deal.tricks.hands[seat], deck[dealt])
            dealt += 1
    for _ in range(deal.options.kitty_size):
        add(&deal.kitty, deck[dealt])
        dealt += 1
    deal.tricks.rules, deal.tricks.left = deal.options.tricks, deal.options.hand_size
    deal.bidder = deal.trump = NOBODY
    deal.standing.to_move = forehand(deal)


# What is legal

cdef inline int partner_of(int seat) noexcept nogil:
    return seat ^ 2


cdef inline int spare_cards(const Deal* deal) noexcept nogil:
    """How many more the bidder holds than there are tricks."""
    return count(deal.tricks.hands[deal.bidder]) - deal.options.hand_size


cdef inline bint is_first_lead(const Deal* deal) noexcept nogil:
    return deal.phase == TRICKS and deal.tricks.left == deal.options.hand_size and not deal.tricks.size


cdef inline Faces namable(const Deal* deal, Cards hand) noexcept nogil:
    """The lowest bit of each suit that could be trump."""
    return marriages_in(faces_of(hand)) if deal.options.marriage_needed else whole_rank(0)


cdef inline Faces buriable(const Deal* deal) noexcept nogil:
    """Cards that have been melded only if there are no others."""
    cdef Cards hand = deal.tricks.hands[deal.bidder]
    return faces_of(minus(hand, deal.seats[deal.bidder].shown)) or faces_of(hand)


cdef inline bint must_throw_in(const Deal* deal) noexcept nogil:
    if deal.phase == NAMING:
        return not namable(deal, deal.tricks.hands[deal.bidder])
    if deal.options.is_binokel or not is_first_lead(deal):
        return False
    cdef int meld = meld_of(deal, bidding_side(deal))
    return meld + deal.options.trick_points < deal.bid or meld < deal.options.least_meld


cdef inline bint may_throw_in(const Deal* deal) noexcept nogil:
    if deal.options.is_binokel:
        return deal.phase == BURYING and deal.contract == POINTS and not faces_of(deal.buried)
    return is_first_lead(deal) or must_throw_in(deal)


cdef inline void offer(Moves* moves, Move move, bint is_legal) noexcept nogil:
    moves.items[moves.count] = move
    moves.count += is_legal


cdef inline void offer_each(Moves* moves, int kind, Faces faces) noexcept nogil:
    while faces:
        offer(moves, kind + lowest(faces), True)
        faces &= faces - 1


cdef inline void list_moves(const Deal* deal, int most_bids, Moves* moves) noexcept nogil:
    cdef int i, bid
    moves.count, moves.more = 0, False
    if deal.phase == BIDDING:
        offer(moves, PASS, True)
        offer(moves, MISDEAL, may_claim_misdeal(deal))
        bid = least_raise(deal)
        for _ in range(most_bids):
            offer(moves, BID + bid, may_bid(deal, bid))
            bid = bid_after(&deal.options, bid)
        moves.more = may_bid(deal, bid)
        return
    if deal.phase == NAMING:
        for i in range(4):
            offer(moves, TRUMP + i, (namable(deal, deal.tricks.hands[deal.bidder]) >> (8 * i)) & 1)
        offer(moves, DECLARE + DURCH, deal.options.durch)
        offer(moves, DECLARE + OPEN_DURCH, deal.options.durch)
        offer(moves, DECLARE + BETTEL, deal.options.bettel)
        offer(moves, MISDEAL, not deal.options.kitty_size and may_claim_misdeal(deal))
    elif deal.phase == GIVING:
        offer_each(moves, GIVE, faces_of(deal.tricks.hands[deal.standing.to_move]))
    elif deal.phase == BURYING:
        offer_each(moves, BURY, buriable(deal))
    elif not must_throw_in(deal):
        offer_each(moves, 0, playable(&deal.tricks))
    offer(moves, THROW_IN, may_throw_in(deal))


cdef inline bint allows(const Deal* deal, Move move) noexcept nogil:
    cdef Moves moves
    cdef int i
    if move >= BID:
        return deal.phase == BIDDING and move - BID <= <Move>deal.options.highest_bid and may_bid(deal, move - BID)
    list_moves(deal, 0, &moves)
    for i in range(moves.count):
        if moves.items[i] == move:
            return True
    return False


# What a move does

cdef inline void award(Deal* deal, int seat, int bid) noexcept nogil:
    deal.bidder = deal.standing.to_move = seat
    deal.bid, deal.phase = bid, NAMING
    deal.tricks.hands[seat] = plus(deal.tricks.hands[seat], deal.kitty)
    deal.seats[seat].known = deal.kitty


cdef inline void carry_on_bidding(Deal* deal) noexcept nogil:
    deal.standing.to_move = next_to_bid(deal, deal.standing.to_move)
    if deal.standing.to_move != NOBODY:
        return
    if deal.bidder != NOBODY:
        award(deal, deal.bidder, deal.bid)
    elif deal.options.stuck_bid:
        award(deal, stuck_seat(deal), deal.options.stuck_bid)
    else:
        end_deal(deal, NO_SCORE)


cdef inline void show_meld(Deal* deal, int seat) noexcept nogil:
    cdef Seat* own = &deal.seats[seat]
    own.shown = meld_cards(&deal.options.melds, deal.tricks.hands[seat], deal.trump)
    own.meld = meld_points(&deal.options.melds, own.shown, deal.trump)
    own.known = either(own.known, own.shown)


cdef inline void show_melds(Deal* deal, bint bidding_side_too) noexcept nogil:
    cdef int seat
    for seat in range(deal.standing.players):
        if bidding_side_too or side_of(&deal.standing, seat) != bidding_side(deal):
            show_meld(deal, seat)
    deal.has_melded = True
    add_up(deal)


cdef inline void begin_tricks(Deal* deal) noexcept nogil:
    deal.phase = TRICKS
    deal.tricks.to_move = forehand(deal) if deal.options.is_binokel and deal.contract == POINTS else deal.bidder
    deal.standing.to_move = deal.tricks.to_move
    if deal.contract == POINTS:
        show_melds(deal, True)
    elif deal.contract == OPEN_DURCH:
        deal.seats[deal.bidder].known = deal.tricks.hands[deal.bidder]


cdef inline void name_trump(Deal* deal, int suit) noexcept nogil:
    deal.trump, deal.tricks.trumps = suit, whole_suit(suit)
    if deal.options.cards_passed:
        deal.phase, deal.standing.to_move = GIVING, partner_of(deal.bidder)
    elif deal.options.kitty_size:
        deal.phase = BURYING
        if not deal.options.is_binokel:
            show_melds(deal, True)
    else:
        begin_tricks(deal)


cdef inline void give(Deal* deal, int face) noexcept nogil:
    cdef int seat = deal.standing.to_move
    remove(&deal.tricks.hands[seat], face)
    add(&deal.tricks.hands[partner_of(seat)], face)
    add(&deal.seats[partner_of(seat)].received, face)
    if not spare_cards(deal):
        begin_tricks(deal)
    elif spare_cards(deal) == deal.options.cards_passed:
        deal.standing.to_move = deal.bidder


cdef inline void bury(Deal* deal, int face) noexcept nogil:
    cdef Seat* own = &deal.seats[deal.bidder]
    cdef bint was_melded = not faces_of(minus(deal.tricks.hands[deal.bidder], own.shown))
    remove(&deal.tricks.hands[deal.bidder], face)
    add(&deal.buried, face)
    if was_melded:
        show_meld(deal, deal.bidder)
        add_up(deal)
    own.known = own.shown
    if not spare_cards(deal):
        begin_tricks(deal)


cdef inline void play(Deal* deal, int face) noexcept nogil:
    cdef Seat* own = &deal.seats[deal.tricks.to_move]
    if deal.tricks.size:
        own.ruled_out |= ruled_out_by(&deal.tricks, face)
    remove(&own.known, face)
    add(&own.played, face)
    play_card(&deal.tricks, face)
    deal.standing.to_move = deal.tricks.to_move
    if deal.tricks.size:
        return
    cdef int side = side_of(&deal.standing, deal.tricks.winner)
    if deal.contract != POINTS:
        if (deal.tricks.winner == deal.bidder) == (deal.contract == BETTEL):
            end_deal(deal, SET)
        elif not deal.tricks.left:
            end_deal(deal, MADE)
    elif deal.tricks.left:
        deal.standing.totals[side] = deal.standing.scores[side] + meld_of(deal, side) + deal.tricks.taken[side]
    else:
        end_play(deal)


cdef inline void apply(Deal* deal, Move move) noexcept nogil:
    cdef int seat = deal.standing.to_move
    if move < GIVE:
        play(deal, move)
    elif move < BURY:
        give(deal, move - GIVE)
    elif move < TRUMP:
        bury(deal, move - BURY)
    elif move < PASS:
        name_trump(deal, move - TRUMP)
    elif move == PASS:
        deal.seats[seat].passed_at = least_raise(deal)
        carry_on_bidding(deal)
    elif move == THROW_IN:
        if deal.options.is_binokel:
            show_melds(deal, False)
        end_deal(deal, THROWN_IN)
    elif move < MISDEAL:
        deal.contract, deal.phase = <Contract>(move - DECLARE), BURYING
    elif move == MISDEAL:
        end_deal(deal, NO_SCORE)
    else:
        deal.bidder, deal.bid = seat, move - BID
        deal.seats[seat].bid = deal.bid
        carry_on_bidding(deal)


cdef inline Cards face_down(const Deal* deal) noexcept nogil:
    """The cards that are in no hand or trick."""
    return deal.kitty if deal.phase == BIDDING else deal.buried
