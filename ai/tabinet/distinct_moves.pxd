# The Tabinet moves worth telling apart. Suits matter only for the two of clubs and the double ten.

from libc.stdint cimport uint64_t

from cardtable.engine.bits cimport bit, highest, lowest, nibble_counts
from cardtable.engine.core cimport MAX_MOVES, Moves, is_out, side_of
from cardtable.engine.tabinet.captures cimport able_to_capture, is_capture, list_captures, sweep
from cardtable.engine.tabinet.cards cimport (
    ACE_EXTRA,
    TWO_OF_CLUBS,
    Cards,
    played_value,
    scoring_cards,
    table_value,
    worth_at_most,
)
from cardtable.engine.tabinet.deal cimport Deal, play_of, points, refusal

cdef enum:
    KINDS = 15
    LIKELY_CAPTURES = 6  # for each card
    LISTED_CAPTURES = 38  # so that a whole hand fits in a list of moves
    QUICK_STEPS = 200
    THOROUGH_STEPS = 100000


cdef inline Cards special_cards(const Deal* deal) noexcept nogil:
    return bit(TWO_OF_CLUBS) | bit(deal.options.double_ten)


cdef inline int kind_of(const Deal* deal, int card) noexcept nogil:
    return 13 if card == TWO_OF_CLUBS else 14 if card == deal.options.double_ten else card >> 2


cdef inline Cards same_kind(const Deal* deal, int card) noexcept nogil:
    return bit(card) if special_cards(deal) & bit(card) else <Cards>0xF << (card & ~3) & ~special_cards(deal)


cdef inline uint64_t kind_counts(const Deal* deal, Cards cards) noexcept nogil:
    """The same for two sets with as many cards of each kind."""
    return nibble_counts(cards) | (cards >> TWO_OF_CLUBS & 1) << 60 | (cards >> deal.options.double_ten & 1) << 61


cdef struct CaptureSearch:
    const Deal* deal
    int value
    int steps  # left before it gives up
    Cards not_this  # the whole table, if a tabla would add a point


cdef inline Cards extend_capture(
    CaptureSearch* search, Cards taken, Cards free, Cards next_from, int gap, int wanted
) noexcept nogil:
    """A capture that adds `wanted` points to `taken`, whose last group lacks `gap`. The empty set if there is none."""
    cdef Cards capture
    cdef int card, worth, value
    cdef bint opening = gap == 0
    search.steps -= 1
    if opening:
        if not wanted and taken and taken != search.not_this:
            return taken
        # Groups that score nothing are of no use, unless the capture has nothing else.
        gap = search.value
        if wanted:
            next_from = free & scoring_cards()
        else:
            next_from = 0 if taken else free
    while next_from and search.steps > 0 and points(search.deal, free) >= wanted:
        card = highest(next_from)
        worth, value = points(search.deal, bit(card)), table_value(card)
        while value <= gap and worth <= wanted:
            capture = extend_capture(
                search, taken | bit(card), free ^ bit(card),
                (free if opening else next_from) & ~bit(card) & worth_at_most(gap - value), gap - value, wanted - worth,
            )
            if capture:
                return capture
            value += ACE_EXTRA if card < 4 else 99
        next_from &= ~same_kind(search.deal, card)
        if opening and wanted:
            free &= ~same_kind(search.deal, card)
    return 0


cdef inline bint tabla_scores(const Deal* deal, int side) noexcept nogil:
    """Whether clearing the table with the next card would give the side a point."""
    if deal.tabla_side != side and deal.tablas[deal.tabla_side] and deal.options.tablas_cancel:
        return False
    return deal.options.last_card_tabla or deal.cards_in_hands > 1 or deal.top < deal.end


cdef inline Cards winning_capture(const Deal* deal, int side, int card, int steps) noexcept nogil:
    """A capture whose cards bring the side to exactly the target, found without listing. Or the empty set."""
    cdef int value = played_value(card)
    cdef int wanted = deal.options.limit - deal.standing.totals[side] - points(deal, bit(card))
    cdef Cards free = deal.table & worth_at_most(value)
    if wanted < 0 or wanted > points(deal, free) or is_out(&deal.standing, side):
        return 0
    cdef CaptureSearch search = CaptureSearch(deal, value, steps, deal.table if tabla_scores(deal, side) else 0)
    return extend_capture(&search, 0, free, 0, 0, wanted)


cdef inline void add_if_new(const Deal* deal, int card, Cards capture, int first, Moves* moves) noexcept nogil:
    cdef uint64_t kinds = kind_counts(deal, capture)
    cdef int i
    for i in range(first, moves.count):
        if kind_counts(deal, moves.items[i] & deal.table) == kinds:
            return
    moves.items[moves.count] = play_of(card, capture)
    moves.count += 1


cdef inline void list_distinct(const Deal* deal, bint thorough, Moves* moves) noexcept nogil:
    cdef Cards hand = deal.hands[deal.standing.to_move], winning
    cdef Cards able = able_to_capture(hand, deal.table)
    cdef Cards captures[MAX_MOVES]
    cdef int room = MAX_MOVES if thorough else LIKELY_CAPTURES, card, value, count, first, i
    cdef int side = side_of(&deal.standing, deal.standing.to_move)
    moves.count = 0
    moves.more = False
    while hand:
        card = lowest(hand)
        hand &= ~same_kind(deal, card)
        first, value = moves.count, played_value(card)
        moves.items[first] = play_of(card, 0)
        moves.count += 1
        count = list_captures(deal.table, value, captures, room) if able & bit(card) else 0
        for i in range(min(count, room) - 1, -1, -1):
            if moves.count - first > LISTED_CAPTURES:
                count = room + 1
                break
            add_if_new(deal, card, captures[i], first, moves)
        if count > room:
            moves.more = True
            add_if_new(deal, card, sweep(deal.table, value), first, moves)
            winning = winning_capture(deal, side, card, THOROUGH_STEPS if thorough else QUICK_STEPS)
            add_if_new(deal, card, winning, first, moves)
            if thorough and is_capture(deal.table, value):
                add_if_new(deal, card, deal.table, first, moves)
    if deal.refusals_left:
        moves.items[moves.count] = refusal()
        moves.count += 1
