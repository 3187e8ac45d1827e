# One deal of Tabinet.
#
# Players take turns to play a card, which either stays on the table or captures cards from it.
# A capture that empties the table is a tabla. Totals are judged whenever one rises: exactly the
# target wins, and over it burns. Hands are dealt again until the stock is gone. House rules are in `Options`.
#
# A move:   bit 58    bits 52-57   bits 0-51
#           refuse    the card     the cards it captures

from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset

from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport (
    DRAWN,
    EXACT_TARGET,
    HIGHEST_SCORE,
    MAX_MOVES,
    MAX_SEATS,
    NOBODY,
    PLAYING,
    Move,
    Moves,
    Standing,
    finish,
    finish_if_last_deal,
    is_out,
    put_out,
    seat_after,
    side_of,
)
from cardtable.engine.tabinet.captures cimport able_to_capture, among, is_capture, list_captures, sweep
from cardtable.engine.tabinet.cards cimport PACK_SIZE, Cards, card_points, played_value, whole_pack

cdef enum:
    HAND_SIZE = 6
    TABLE_SIZE = 4
    REFUSALS = 2
    MOST_CARDS = 27
    MOST_CARDS_POINTS = 3
    SCORELESS_DEALS_TO_DRAW = 3

cdef struct Options:
    int limit  # a total that reaches this wins or burns; out of reach unless the target must be exact
    uint8_t double_ten  # a card
    uint8_t tablas_cancel
    uint8_t last_card_tabla
    uint8_t most_cards
    uint8_t leftovers_to_dealer
    uint8_t forced_leftovers
    uint8_t refusals

# What a seat's play has given away since it was last dealt cards, such as those that would have done better than a
# card that it played. The rules never read this. The learned bots keep it up as they search.
cdef struct Clues:
    Cards passed_up  # they could have captured
    Cards passed_up_points  # they could have taken more points
    Cards laid  # those that it has itself laid on the table

cdef struct Deal:
    Standing standing
    Options options
    int scoreless_deals
    Cards hands[MAX_SEATS]
    Cards piles[MAX_SEATS]  # by side
    Cards table
    Cards refused  # everyone saw these go under the stock, and so knows where each of them is
    Clues clues[MAX_SEATS]
    int cards_in_hands
    int last_capturer  # a side, or NOBODY
    uint8_t tablas[MAX_SEATS]  # standing, by side
    int tabla_side  # the last side to have gained one
    int most_cards_side  # NOBODY until the points for cards are given
    bint leftovers_unclaimed  # the deal has ended, and they went to nobody
    int refusals_left
    int seats_dealt_in
    uint8_t next_seat[MAX_SEATS]  # passes over the seats that were not dealt in
    # The stock is stock[top:end]. Before the first play, the table is the four cards above it.
    int top
    int end
    uint8_t stock[PACK_SIZE + REFUSALS * TABLE_SIZE]


cdef inline Move refusal() noexcept nogil:
    return bit(58)


cdef inline Move play_of(int card, Cards capture) noexcept nogil:
    return <Move>card << PACK_SIZE | capture


cdef inline int card_of(Move move) noexcept nogil:
    return move >> PACK_SIZE


cdef inline Cards capture_of(Move move) noexcept nogil:
    return move & whole_pack()


# Dealing

cdef inline void deal_in(Deal* deal, int sides_left_out) noexcept nogil:
    cdef int seat, later, players = deal.standing.players
    deal.seats_dealt_in = 0
    for seat in range(players):
        deal.seats_dealt_in += not (sides_left_out >> side_of(&deal.standing, seat)) & 1
        later = (seat + 1) % players
        while (sides_left_out >> side_of(&deal.standing, later)) & 1:
            later = (later + 1) % players
        deal.next_seat[seat] = later


cdef inline Cards draw(Deal* deal, int count) noexcept nogil:
    cdef Cards cards = 0
    cdef int i
    for i in range(deal.top, deal.top + count):
        cards |= bit(deal.stock[i])
    deal.top += count
    return cards


cdef inline void deal_hands(Deal* deal) noexcept nogil:
    cdef int each = min(<int>HAND_SIZE, (deal.end - deal.top) // deal.seats_dealt_in)
    cdef int seat = deal.standing.dealer
    for _ in range(deal.seats_dealt_in):
        seat = deal.next_seat[seat]
        deal.hands[seat] = draw(deal, each)
    deal.cards_in_hands = each * deal.seats_dealt_in


cdef inline void deal_cards(Deal* deal, const uint8_t* deck) noexcept nogil:
    """Begins a deal from its standing, options and scoreless deals, and clears all the rest."""
    memset(deal.hands, 0, sizeof(Deal) - (<char*>deal.hands - <char*>deal))
    memcpy(deal.stock, deck, PACK_SIZE)
    deal.end = PACK_SIZE
    deal.last_capturer = deal.most_cards_side = NOBODY
    deal.refusals_left = deal.options.refusals
    deal_in(deal, deal.standing.out)
    deal_hands(deal)
    deal.table = draw(deal, TABLE_SIZE)
    deal.standing.to_move = deal.next_seat[deal.standing.dealer]


cdef inline int next_dealer(const Standing* standing) noexcept nogil:
    cdef int seat = seat_after(standing, standing.dealer)
    while is_out(standing, side_of(standing, seat)):
        seat = seat_after(standing, seat)
    return seat


cdef inline void refuse(Deal* deal) noexcept nogil:
    cdef int i
    for i in range(TABLE_SIZE):
        deal.stock[deal.end + i] = deal.stock[deal.top - TABLE_SIZE + i]
    deal.end += TABLE_SIZE
    deal.refused |= deal.table
    deal.table = draw(deal, TABLE_SIZE)
    deal.refusals_left -= 1


# Playing

cdef inline int points(const Deal* deal, Cards cards) noexcept nogil:
    return card_points(cards, deal.options.double_ten)


cdef inline bint gain(Deal* deal, int side, int gained) noexcept nogil:
    """Raise a side's total and judge it. Returns whether the match goes on."""
    cdef Standing* standing = &deal.standing
    standing.totals[side] += gained
    if standing.totals[side] < deal.options.limit or is_out(standing, side):
        return True
    if standing.totals[side] == standing.target:
        finish(standing, 1 << side, EXACT_TARGET)
    else:
        put_out(standing, side)
    return standing.ending == PLAYING


cdef inline int make_tabla(Deal* deal, int side) noexcept nogil:
    """Returns the points that it gives to `side`."""
    if deal.tabla_side != side and deal.tablas[deal.tabla_side] and deal.options.tablas_cancel:
        deal.tablas[deal.tabla_side] -= 1
        deal.standing.totals[deal.tabla_side] -= 1
        return 0
    deal.tabla_side = side
    deal.tablas[side] += 1
    return 1


cdef inline int sole_leader(const Standing* standing, const int* counts, int passed_over) noexcept nogil:
    """The side with more than any other, or NOBODY on a tie. `passed_over` are sides, as bits."""
    cdef int side, leader = NOBODY, best = -1
    for side in range(standing.sides):
        if counts[side] >= best and not (passed_over >> side) & 1:
            leader = side if counts[side] > best else NOBODY
            best = counts[side]
    return leader


cdef inline int leftovers_side(const Deal* deal) noexcept nogil:
    return side_of(&deal.standing, deal.standing.dealer) if deal.options.leftovers_to_dealer else deal.last_capturer


cdef inline int side_with_most_cards(const Deal* deal, int taker, Cards leftovers) noexcept nogil:
    """The side that the points for cards would go to if `taker` had these too, or NOBODY."""
    cdef int cards[MAX_SEATS]
    cdef int side
    for side in range(deal.standing.sides):
        cards[side] = size(deal.piles[side] | (leftovers if side == taker else 0))
    side = sole_leader(&deal.standing, cards, 0)
    return side if side != NOBODY and (deal.options.most_cards or cards[side] >= MOST_CARDS) else NOBODY


cdef inline int points_due(const Deal* deal, int side) noexcept nogil:
    """The points for cards, if they are sure to come to the side and have not yet."""
    cdef int other, held = size(deal.piles[side]), untaken = PACK_SIZE - held, most_of_another = 0
    if deal.standing.to_move == NOBODY:
        return 0
    for other in range(deal.standing.sides):
        if other != side:
            untaken -= size(deal.piles[other])
            most_of_another = max(most_of_another, size(deal.piles[other]))
    return MOST_CARDS_POINTS * (held > most_of_another + untaken if deal.options.most_cards else held >= MOST_CARDS)


cdef inline bint would_burn(const Deal* deal, int side, Cards leftovers) noexcept nogil:
    """Whether ending the deal with these leftovers burns the side, by their points or by those for cards."""
    cdef int total = deal.standing.totals[side] + points(deal, leftovers)
    if total < deal.options.limit and side_with_most_cards(deal, side, leftovers) == side:
        total += MOST_CARDS_POINTS
    return total > deal.options.limit


cdef inline int leftovers_taker(const Deal* deal) noexcept nogil:
    """The side with the right to them leaves them, if that saves it from burning."""
    cdef int side = leftovers_side(deal)
    if side == NOBODY or deal.options.forced_leftovers or is_out(&deal.standing, side):
        return side
    return NOBODY if would_burn(deal, side, deal.table) and not would_burn(deal, side, 0) else side


cdef inline bint no_score_changed(const Standing* standing) noexcept nogil:
    cdef int side
    for side in range(standing.sides):
        if standing.totals[side] != standing.scores[side]:
            return False
    return True


cdef inline void end_deal(Deal* deal) noexcept nogil:
    cdef Standing* standing = &deal.standing
    cdef Cards leftovers = deal.table
    cdef int side = leftovers_taker(deal)
    standing.to_move = NOBODY
    deal.leftovers_unclaimed = side == NOBODY
    if side != NOBODY:
        deal.table = 0
        deal.piles[side] |= leftovers
        if not gain(deal, side, points(deal, leftovers)):
            return
    deal.most_cards_side = side_with_most_cards(deal, NOBODY, 0)
    if deal.most_cards_side != NOBODY:
        gain(deal, deal.most_cards_side, MOST_CARDS_POINTS)
    if standing.deals_left:
        finish_if_last_deal(standing)
        return
    if deal.scoreless_deals + 1 >= SCORELESS_DEALS_TO_DRAW and no_score_changed(standing):
        finish(standing, 0, DRAWN)
    if deal.options.limit != standing.target:  # this comes before a draw
        side = sole_leader(standing, standing.totals, standing.out)
        if side != NOBODY and standing.totals[side] >= standing.target:
            finish(standing, 1 << side, HIGHEST_SCORE)


cdef inline void play(Deal* deal, int card, Cards capture) noexcept nogil:
    cdef int seat = deal.standing.to_move
    cdef int side = side_of(&deal.standing, seat)
    cdef int gained
    deal.hands[seat] ^= bit(card)
    deal.cards_in_hands -= 1
    deal.refusals_left = 0
    deal.standing.to_move = deal.next_seat[seat]
    if capture:
        deal.table ^= capture
        deal.piles[side] |= capture | bit(card)
        deal.last_capturer = side
        gained = points(deal, capture | bit(card))
        if not deal.table and (deal.options.last_card_tabla or deal.cards_in_hands or deal.top < deal.end):
            gained += make_tabla(deal, side)
        if not gain(deal, side, gained):
            return
    else:
        deal.table |= bit(card)
    if deal.cards_in_hands:
        return
    if deal.top < deal.end:
        deal_hands(deal)
    else:
        end_deal(deal)


cdef inline void apply(Deal* deal, Move move) noexcept nogil:
    if move == refusal():
        refuse(deal)
    else:
        play(deal, card_of(move), capture_of(move))


cdef inline bint allows(const Deal* deal, Move move) noexcept nogil:
    if move == refusal():
        return deal.refusals_left > 0
    cdef int card = card_of(move)
    cdef Cards capture = capture_of(move)
    if card >= PACK_SIZE or not deal.hands[deal.standing.to_move] & bit(card) or capture & ~deal.table:
        return False
    return not capture or is_capture(capture, played_value(card))


# Listing

cdef inline bint add_captures(const Deal* deal, int card, int room, Moves* moves) noexcept nogil:
    """Add up to `room` captures with `card`. Returns whether that was all of them."""
    cdef Move* added = &moves.items[moves.count]
    cdef int count = list_captures(deal.table, played_value(card), added, room)
    cdef bint complete = count <= room
    cdef Cards large
    cdef int i
    if not complete and room:
        # The listing starts from small captures, but a large one is what a player most wants to see.
        large = sweep(deal.table, played_value(card))
        if not among(added, room, large):
            added[room - 1] = large
    count = min(count, room)
    for i in range(count):
        added[i] = play_of(card, added[i])
    moves.count += count
    return complete


cdef inline void list_moves(const Deal* deal, Moves* moves) noexcept nogil:
    cdef Cards hand = deal.hands[deal.standing.to_move]
    cdef Cards rest = hand
    cdef int plain = 0
    while rest:
        moves.items[plain] = play_of(lowest(rest), 0)
        plain += 1
        rest &= rest - 1
    if deal.refusals_left:
        moves.items[plain] = refusal()
        plain += 1

    moves.count = plain
    rest = able_to_capture(hand, deal.table)
    while rest and add_captures(deal, lowest(rest), MAX_MOVES - moves.count, moves):
        rest &= rest - 1
    moves.more = rest != 0
    if moves.more:
        # Start again, sharing the room that is left among the cards that are left.
        moves.count = plain
        rest = hand
        while rest:
            add_captures(deal, lowest(rest), (MAX_MOVES - moves.count) // size(rest), moves)
            rest &= rest - 1
