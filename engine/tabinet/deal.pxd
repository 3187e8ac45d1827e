# One deal of Tabinet.
#
# Players take turns to play a card, which either stays on the table or captures cards from it.
# A capture that empties the table is a tabla. Totals are judged whenever one rises: exactly the
# target wins, and over it burns. Hands are dealt again until the stock is gone.
#
# A move:   bit 58    bits 52-57   bits 0-51
#           refuse    the card     the cards it captures

from libc.stdint cimport uint8_t

from cardtable.engine.bits cimport bit, lowest, size
from cardtable.engine.core cimport (
    DRAWN,
    EXACT_TARGET,
    MAX_MOVES,
    MAX_SEATS,
    NOBODY,
    PLAYING,
    Move,
    Moves,
    Standing,
    finish,
    is_out,
    put_out,
    side_of,
)
from cardtable.engine.tabinet.captures cimport among, is_capture, list_captures, sweep
from cardtable.engine.tabinet.cards cimport PACK_SIZE, Cards, played_value, points, whole_pack

cdef enum:
    HAND_SIZE = 6
    TABLE_SIZE = 4
    REFUSALS = 2
    MOST_CARDS = 27
    MOST_CARDS_POINTS = 3
    SCORELESS_DEALS_TO_DRAW = 3

cdef struct Deal:
    Standing standing
    Cards hands[MAX_SEATS]
    Cards piles[MAX_SEATS]  # by side
    Cards table
    int cards_in_hands
    int last_capturer  # a side, or NOBODY
    int tablas  # standing, all of one side
    int tabla_side
    int most_cards_side  # NOBODY until the points for cards are given
    int refusals_left
    int scoreless_deals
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


cdef inline void refuse(Deal* deal) noexcept nogil:
    cdef int i
    for i in range(TABLE_SIZE):
        deal.stock[deal.end + i] = deal.stock[deal.top - TABLE_SIZE + i]
    deal.end += TABLE_SIZE
    deal.table = draw(deal, TABLE_SIZE)
    deal.refusals_left -= 1


# Playing

cdef inline bint gain(Deal* deal, int side, int gained) noexcept nogil:
    """Raise a side's total and judge it. Returns whether the match goes on."""
    cdef Standing* standing = &deal.standing
    standing.totals[side] += gained
    if standing.totals[side] < standing.target or is_out(standing, side):
        return True
    if standing.totals[side] == standing.target:
        finish(standing, 1 << side, EXACT_TARGET)
    else:
        put_out(standing, side)
    return standing.ending == PLAYING


cdef inline int make_tabla(Deal* deal, int side) noexcept nogil:
    """Returns the points that it gives to `side`."""
    if deal.tablas and deal.tabla_side != side:
        deal.tablas -= 1
        deal.standing.totals[deal.tabla_side] -= 1
        return 0
    deal.tabla_side = side
    deal.tablas += 1
    return 1


cdef inline void end_deal(Deal* deal) noexcept nogil:
    cdef Cards leftovers = deal.table
    cdef int side = deal.last_capturer
    deal.standing.to_move = NOBODY
    if side == NOBODY:
        # Any capture leads to points for someone, so this is the only way to change no score.
        if deal.scoreless_deals + 1 >= SCORELESS_DEALS_TO_DRAW:
            finish(&deal.standing, 0, DRAWN)
        return
    deal.table = 0
    deal.piles[side] |= leftovers
    if not gain(deal, side, points(leftovers)):
        return
    for side in range(deal.standing.sides):
        if size(deal.piles[side]) >= MOST_CARDS:
            deal.most_cards_side = side
            gain(deal, side, MOST_CARDS_POINTS)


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
        gained = points(capture | bit(card))
        if not deal.table:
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
    rest = hand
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
