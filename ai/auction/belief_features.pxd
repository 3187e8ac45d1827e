# What the belief is told of an auction game: for each unseen card, how a seat's bids, melds and play bear on its
# holding it, or whether the bidder would have buried it. The comment on a block names its dimensions.

from libc.string cimport memset

from cardtable.ai.auction.counting cimport per_point
from cardtable.ai.auction.summaries cimport GRADES, ROLES, STATUSES, grade, role_of, status_of
from cardtable.ai.nn.features cimport HiddenCards, History
from cardtable.ai.nn.inputs cimport (
    FeatureBatch,
    FeatureWriter,
    Row,
    clamp,
    end_option,
    end_shared,
    one_hot,
    put,
    two_hot,
    writer_for,
)
from cardtable.engine.auction.bidding cimport forehand
from cardtable.engine.auction.clues cimport known_to, live_cards, loose_kitty
from cardtable.engine.auction.deal cimport face_down
from cardtable.engine.auction.layout cimport BIDDING, GIVE, POINTS, TRICKS, Deal
from cardtable.engine.auction.melds cimport PINOCHLE
from cardtable.engine.bits cimport lowest
from cardtable.engine.core cimport KITTY, NOBODY
from cardtable.engine.tricks.cards cimport (
    ACE,
    Cards,
    Faces,
    above,
    copies,
    count,
    count_in,
    faces_of,
    minus,
    no_cards,
    only,
    plus,
    rank_of,
    suit_of,
    whole_rank,
    whole_suit,
)
from cardtable.engine.tricks.play cimport Tricks, beating, play_card, side_is_winning

# The cards that a seat might have been expected to play instead of one that it did.
cdef enum:
    LOWER_TO_A_RIVAL, HIGHER_TO_A_PARTNER, LOWER_WINNER, HIGHER_WINNER, ACE_NOT_LED, SUIT_LED, SUIT_THROWN, HINTS

cdef struct CardRows:
    Row card[ROLES + 1][3][GRADES][4]  # the kitty is last; no trump yet, plain or trump; rank; the play's quarter
    Row status[STATUSES][2][GRADES]  # the auction is over
    Row level[2][3][GRADES]  # it only passed; as for `card`; by how high it went
    Row copies[3][GRADES][3]  # hidden
    Row hidden_length[ROLES + 1][3][9]
    Row seen_length[ROLES + 1][2][7]  # trump; those that it has shown or played of the suit
    Row pinochle[ROLES + 1]
    Row hint[HINTS][2][GRADES]  # trump

cdef struct BeliefRows:
    Row phase[5][ROLES + 1]
    Row viewer[ROLES]
    Row places[8]
    Row spare_bid[ROLES + 1][6]  # over the melds of the bidder's side
    Row is_special
    CardRows card


cdef inline void read_hints(const Deal* deal, const History* history, int seat, Faces* hints) noexcept nogil:
    """There are none unless the history has every card that has been played."""
    cdef Tricks tricks
    cdef int plays = 0, face, i
    cdef Faces suit, better
    memset(hints, 0, HINTS * sizeof(Faces))
    for i in range(history.count):
        plays += history.moves[i] < GIVE
    if plays != (deal.options.hand_size - deal.tricks.left) * deal.standing.players + deal.tricks.size:
        return
    memset(&tricks, 0, sizeof(Tricks))
    tricks.rules, tricks.trumps, tricks.left = deal.tricks.rules, deal.tricks.trumps, deal.options.hand_size
    tricks.to_move = forehand(deal) if deal.options.is_binokel and deal.contract == POINTS else deal.bidder
    for i in range(history.count):
        if history.moves[i] >= GIVE:
            continue
        face = history.moves[i]
        suit, better = whole_suit(suit_of(face)), beating(&tricks, tricks.winning_face)
        if tricks.to_move != seat:
            pass
        elif not tricks.size:
            hints[<int>SUIT_LED] |= suit
            hints[<int>ACE_NOT_LED] |= 0 if rank_of(face) == ACE else whole_rank(ACE)
        elif (better >> face) & 1:
            hints[<int>LOWER_WINNER] |= suit & better & (only(face) - 1)
            hints[<int>HIGHER_WINNER] |= above(face)
        else:
            hints[<int>SUIT_THROWN] |= 0 if suit_of(face) == suit_of(tricks.cards[0]) else suit
            if side_is_winning(&tricks):
                hints[<int>HIGHER_TO_A_PARTNER] |= above(face)
            else:
                hints[<int>LOWER_TO_A_RIVAL] |= suit & (only(face) - 1)
        play_card(&tricks, face)


cdef inline void put_bidding(
    FeatureWriter* out, const CardRows* rows, const Deal* deal, int seat, int face, int kind
) noexcept nogil:
    cdef int level = deal.seats[seat].bid or deal.seats[seat].passed_at
    cdef float height = min(per_point(&deal.options) * (level - deal.options.least_bid) / 100, 2)
    one_hot(out, &rows.status[status_of(deal, seat)][deal.phase != BIDDING][grade(face)])
    put(out, &rows.level[not deal.seats[seat].bid][kind][grade(face)], height if level else 0)


cdef inline void write_belief_inputs(
    const BeliefRows* rows, const Deal* deal, const History* history, int seat, FeatureBatch* batch, HiddenCards* hidden
) noexcept nogil:
    cdef FeatureWriter out = writer_for(batch, rows)
    cdef int viewer = deal.standing.to_move, face, option, kind, i
    cdef bint is_kitty = seat == KITTY, is_bidding = deal.phase == BIDDING
    cdef int role = <int>ROLES if is_kitty else 0 if is_bidding else role_of(deal, seat)
    cdef int owner = deal.bidder if is_kitty else seat
    cdef int quarter = 4 * (deal.options.hand_size - deal.tricks.left) // deal.options.hand_size
    cdef Cards pool = live_cards(deal, viewer), held = face_down(deal), seen = no_cards()
    cdef Faces hints[HINTS]
    for i in range(deal.standing.players):
        if i != viewer:
            pool = minus(pool, known_to(deal, viewer, i))
    cdef Cards loose = no_cards() if viewer == deal.bidder else loose_kitty(deal)
    pool = minus(pool, loose)  # the rules say much of where these are, which must not count twice
    cdef Faces faces = faces_of(pool)
    if is_kitty and not is_bidding and viewer == deal.bidder:
        faces = 0
    elif not is_kitty:
        held, faces = minus(deal.tricks.hands[seat], known_to(deal, viewer, seat)), faces & ~deal.seats[seat].ruled_out
    if owner == deal.bidder:
        held = minus(held, loose if is_kitty else minus(loose, deal.buried))
    if owner != NOBODY:
        seen = plus(deal.seats[owner].known, deal.seats[owner].played)
    cdef int places = count(held), possible = count_in(pool, faces)
    faces = faces if 0 < places < possible else 0
    hidden.base_odds = places / <float>max(1, possible - places)
    memset(hints, 0, sizeof(hints))
    if deal.phase == TRICKS and not is_kitty:
        read_hints(deal, history, seat, hints)
    one_hot(&out, &rows.phase[<int>deal.phase][role])
    two_hot(&out, rows.places, places / <float>3)
    put(&out, &rows.is_special, deal.contract != POINTS)
    if not is_bidding:
        one_hot(&out, &rows.viewer[role_of(deal, viewer)])
    if deal.has_melded:
        two_hot(&out, rows.spare_bid[role], per_point(&deal.options) * (deal.bid - deal.seats[deal.bidder].meld) / 50)
    end_shared(batch, &out)
    while faces:
        face, option = lowest(faces), batch.options
        faces &= faces - 1
        hidden.card[option], hidden.copies[option], hidden.held[option] = face, copies(pool, face), copies(held, face)
        kind = 0 if deal.trump == NOBODY else 1 + (suit_of(face) == deal.trump)
        one_hot(&out, &rows.card.card[role][kind][grade(face)][quarter])
        one_hot(&out, &rows.card.copies[kind][grade(face)][clamp(copies(pool, face) - 1, 2)])
        i = count_in(pool, whole_suit(suit_of(face)))
        one_hot(&out, &rows.card.hidden_length[role][kind][clamp(i if i < 5 else (i + 5) >> 1, 8)])
        put(&out, &rows.card.pinochle[role], (PINOCHLE >> face) & 1)
        if not is_kitty:
            put_bidding(&out, &rows.card, deal, seat, face, kind)
        if not is_bidding:
            one_hot(&out, &rows.card.seen_length[role][kind == 2][clamp(count_in(seen, whole_suit(suit_of(face))), 6)])
        for i in range(HINTS):
            put(&out, &rows.card.hint[i][kind == 2][grade(face)], (hints[i] >> face) & 1)
        end_option(batch, &out)
