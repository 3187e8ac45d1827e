# What the policy is told of a card that it could play. The comment on a block names its dimensions.
# "Live" cards are those that the seat to move has not seen go, and does not hold.

from cardtable.ai.auction.counting cimport per_point
from cardtable.ai.auction.summaries cimport GRADES, ROLES, grade, height, role_of
from cardtable.ai.nn.inputs cimport FeatureWriter, Row, clamp, one_hot, put, two_hot
from cardtable.engine.auction.clues cimport known_to, live_cards
from cardtable.engine.auction.layout cimport BETTEL, POINTS, Deal
from cardtable.engine.auction.scoring cimport bidding_side, has_saved_meld, meld_of, points_in
from cardtable.engine.core cimport MAX_SEATS, Standing, side_of
from cardtable.engine.tricks.cards cimport (
    ACE,
    TEN,
    Cards,
    Faces,
    above,
    copies,
    count,
    count_in,
    faces_of,
    minus,
    suit_of,
    whole_suit,
    without,
)
from cardtable.engine.tricks.play cimport Tricks, beating, points_of, side_is_winning

# Other seats are counted from the next.
cdef struct TurnRows:
    Row tricks_left[21]
    Row own_trumps[9]
    Row live_trumps[11]
    Row trumps[MAX_SEATS - 1][2][5]  # is yet to play; has none, or 1 + those that it is known to hold
    Row share_needed[ROLES][10]  # by the bidder, of the points that are left
    Row trick[MAX_SEATS][2][2]  # cards played, the side is winning, the bidder is

cdef struct PlayRows:
    Row card[MAX_SEATS][2][GRADES][2]  # cards played, trump, rank, it wins so far
    Row lead[ROLES][2][GRADES]  # trump, rank
    Row trump_lead[2][8][10]  # by the bidder's side, held, live
    Row chance[MAX_SEATS][7]  # cards played; that the side takes the trick
    Row stake[2][3]  # following; the trick's points if they are won, the card's if they are won, and if they are lost
    Row higher[2][2][5][3][3]  # following, trump, how many are live, how many are held, its own live copies
    Row lengths[2][2][7][9]  # following, trump, the rest of the suit held, live
    Row guards[2][3][3][5][3]  # trump, aces, tens, low cards, live aces; as they would be, less as they are
    Row clue[MAX_SEATS - 1][2][2][3][7]  # following, trump; a low card, a ten or an ace; see `suit_clue`
    Row ruff_risk[MAX_SEATS - 1][3]  # a low card, a ten or an ace
    Row saves_meld[2]  # its own, a rival's
    Row decides[2][2]  # the side has the bid; the trick would make it, or would set it
    Row special[2][2][2][2][4]  # a Bettel, by the bidder, following, it wins so far, higher cards live
    Row special_rank[2][2][GRADES]  # a Bettel, by the bidder

# What is worked out once for all the cards. The arrays are by the steps to another seat, less 1.
cdef struct Turn:
    Cards hand
    Cards live
    Cards hidden  # live, and not known to be in any one hand
    Faces known[MAX_SEATS - 1]
    Faces possible[MAX_SEATS - 1]
    float misses[MAX_SEATS - 1][4]  # the chance that a hidden card of a suit is elsewhere
    float follows[MAX_SEATS - 1][4]
    int known_lengths[MAX_SEATS - 1][4]
    int role
    int short_by  # the bidder's side
    int points_left
    float unsaved[2]


cdef inline float chance_of_any(const Turn* turn, int other, Faces faces, int suit) noexcept nogil:
    """That another seat holds one of these faces of a suit."""
    cdef float none = 1
    if turn.known[other] & faces:
        return 1
    for _ in range(count_in(turn.hidden, faces & turn.possible[other])):
        none *= turn.misses[other][suit]
    return 1 - none


cdef inline void read_hands(const Deal* deal, Turn* turn) noexcept nogil:
    cdef int mover = deal.standing.to_move, others = deal.standing.players - 1, other, seat, suit, room
    cdef int places[MAX_SEATS - 1]
    cdef Cards known
    turn.hand = deal.tricks.hands[mover]
    turn.hidden = turn.live = live_cards(deal, mover)
    for other in range(others):
        seat = (mover + other + 1) % deal.standing.players
        known = known_to(deal, mover, seat)
        turn.known[other], turn.possible[other] = faces_of(known), ~deal.seats[seat].ruled_out
        turn.hidden, places[other] = minus(turn.hidden, known), count(deal.tricks.hands[seat]) - count(known)
        for suit in range(4):
            turn.known_lengths[other][suit] = count_in(known, whole_suit(suit))
    for suit in range(4):
        room = 0 if mover == deal.bidder else deal.options.kitty_size
        for other in range(others):
            room += places[other] if turn.possible[other] & whole_suit(suit) else 0
        for other in range(others):
            turn.misses[other][suit] = 1 - min(places[other], room) / <float>max(1, room)
            turn.follows[other][suit] = chance_of_any(turn, other, whole_suit(suit), suit)


cdef inline void read_turn(const Deal* deal, Turn* turn) noexcept nogil:
    cdef const Standing* standing = &deal.standing
    cdef int own = side_of(standing, standing.to_move), side = bidding_side(deal)
    cdef float scale = per_point(&deal.options)
    cdef int buried = deal.options.trick_points * deal.options.kitty_size // 40
    if standing.to_move == deal.bidder:
        buried = points_in(&deal.tricks.rules, deal.buried)
    read_hands(deal, turn)
    turn.role = role_of(deal, standing.to_move)
    turn.short_by = deal.bid - meld_of(deal, side) - deal.tricks.taken[side] - buried
    turn.points_left = deal.options.trick_points - buried
    turn.unsaved[0] = turn.unsaved[1] = 0
    for side in range(standing.sides):
        turn.points_left -= deal.tricks.taken[side]
        if not has_saved_meld(deal, side):
            turn.unsaved[side != own] += min(scale * meld_of(deal, side), 400) / 100


cdef inline float chance_of_trick(const Deal* deal, const Turn* turn, int face) noexcept nogil:
    """Roughly, for the side that plays this card."""
    cdef const Tricks* tricks = &deal.tricks
    cdef bint wins = not tricks.size or (beating(tricks, tricks.winning_face) >> face) & 1
    cdef int best = face if wins else tricks.winning_face, other
    cdef int led = suit_of(tricks.cards[0] if tricks.size else face)
    cdef float ours = wins or side_is_winning(tricks), beats
    for other in range(tricks.rules.players - 1 - tricks.size):
        beats = chance_of_any(turn, other, above(best), suit_of(best))
        if suit_of(best) != led:
            beats *= 1 - turn.follows[other][led]
        elif tricks.trumps and led != deal.trump:
            beats += (1 - turn.follows[other][led]) * turn.follows[other][deal.trump]
        ours += (1 - ours) * beats if other == 1 and tricks.rules.side_mask == 1 else -ours * beats
    return ours


cdef inline int suit_clue(const Deal* deal, const Turn* turn, int other, int face) noexcept nogil:
    """It is known to hold none, one or more of the suit; a higher card; can have none higher; is void and may trump; or
    is void and cannot."""
    if not turn.follows[other][suit_of(face)]:
        return 5 + (not deal.tricks.trumps or not turn.follows[other][deal.trump])
    if turn.known[other] & above(face):
        return 3
    if faces_of(turn.live) & above(face) and not faces_of(turn.hidden) & turn.possible[other] & above(face):
        return 4
    return clamp(turn.known_lengths[other][suit_of(face)], 2)


cdef inline void put_guards(
    FeatureWriter* out, const PlayRows* rows, const Deal* deal, Cards hand, Cards live, int suit, int sign
) noexcept nogil:
    cdef int aces = copies(hand, 8 * suit + ACE), tens = copies(hand, 8 * suit + TEN)
    cdef int low = clamp(count_in(hand, whole_suit(suit)) - aces - tens, 4), out_there = copies(live, 8 * suit + ACE)
    put(out, &rows.guards[suit == deal.trump][clamp(aces, 2)][clamp(tens, 2)][low][clamp(out_there, 2)], sign)


cdef inline void put_turn(FeatureWriter* out, const TurnRows* rows, const Deal* deal, const Turn* turn) noexcept nogil:
    cdef const Tricks* tricks = &deal.tricks
    cdef int other, trumps
    one_hot(out, &rows.tricks_left[tricks.left])
    if tricks.size:
        one_hot(out, &rows.trick[tricks.size][side_is_winning(tricks)][tricks.winner == deal.bidder])
    if deal.contract != POINTS:
        return
    one_hot(out, &rows.own_trumps[clamp(count_in(turn.hand, tricks.trumps), 8)])
    one_hot(out, &rows.live_trumps[clamp(count_in(turn.live, tricks.trumps), 10)])
    for other in range(tricks.rules.players - 1):
        trumps = 1 + clamp(turn.known_lengths[other][deal.trump], 3) if turn.follows[other][deal.trump] else 0
        one_hot(out, &rows.trumps[other][tricks.size + other + 1 < tricks.rules.players][trumps])
    two_hot(
        out,
        rows.share_needed[turn.role],
        0 if turn.short_by <= 0 else 1 + <float>7 * turn.short_by / max(1, turn.points_left),
    )


cdef inline void put_stakes(
    FeatureWriter* out, const PlayRows* rows, const Deal* deal, const Turn* turn, int face
) noexcept nogil:
    cdef const Tricks* tricks = &deal.tricks
    cdef float chance = chance_of_trick(deal, turn, face), scale = per_point(&deal.options) / 10
    cdef int own = points_of(&tricks.rules, face), stake = tricks.points + own
    cdef bint following = tricks.size > 0, has_bid = turn.role < 2
    two_hot(out, rows.chance[tricks.size], 6 * chance)
    put(out, &rows.stake[following][0], chance * scale * tricks.points)
    put(out, &rows.stake[following][1], chance * scale * own)
    put(out, &rows.stake[following][2], (1 - chance) * scale * own)
    put(out, &rows.saves_meld[0], chance * turn.unsaved[0])
    put(out, &rows.saves_meld[1], chance * turn.unsaved[1])
    if 0 < turn.short_by <= turn.points_left:
        put(out, &rows.decides[has_bid][0], (chance if has_bid else 1 - chance) * (stake >= turn.short_by))
        put(
            out,
            &rows.decides[has_bid][1],
            (1 - chance if has_bid else chance) * (turn.points_left - stake < turn.short_by),
        )


cdef inline void put_play(
    FeatureWriter* out, const PlayRows* rows, const Deal* deal, const Turn* turn, int face
) noexcept nogil:
    cdef const Tricks* tricks = &deal.tricks
    cdef int suit = suit_of(face), other, higher = count_in(turn.live, above(face))
    cdef int held = count_in(turn.hand, whole_suit(suit)), live = count_in(turn.live, whole_suit(suit))
    cdef bint following = tricks.size > 0, trump = suit == deal.trump, is_bidder = tricks.to_move == deal.bidder
    cdef bint wins = not following or (beating(tricks, tricks.winning_face) >> face) & 1
    if deal.contract != POINTS:
        one_hot(out, &rows.special[deal.contract == BETTEL][is_bidder][following][wins][clamp(higher, 3)])
        one_hot(out, &rows.special_rank[deal.contract == BETTEL][is_bidder][grade(face)])
        return
    put_stakes(out, rows, deal, turn, face)
    one_hot(out, &rows.card[tricks.size][trump][grade(face)][wins])
    other = clamp(count_in(turn.hand, above(face)), 2)
    one_hot(out, &rows.higher[following][trump][clamp(higher, 4)][other][clamp(copies(turn.live, face), 2)])
    one_hot(out, &rows.lengths[following][trump][clamp(held - 1, 6)][clamp(live if live < 5 else (live + 5) >> 1, 8)])
    put_guards(out, rows, deal, turn.hand, turn.live, suit, -1)
    put_guards(out, rows, deal, without(turn.hand, face), turn.live, suit, 1)
    for other in range(tricks.rules.players - 1 - tricks.size):
        one_hot(out, &rows.clue[other][following][trump][height(face)][suit_clue(deal, turn, other, face)])
        if not following and not trump:
            put(
                out,
                &rows.ruff_risk[other][height(face)],
                (1 - turn.follows[other][suit]) * turn.follows[other][deal.trump],
            )
    if not following:
        one_hot(out, &rows.lead[turn.role][trump][grade(face)])
        put(out, &rows.trump_lead[turn.role < 2][clamp(held - 1, 7)][clamp(live, 9)], trump)
