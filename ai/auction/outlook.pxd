# How a deal would go with these hands if everyone played it as `greedy` does. Only the value is told, since it needs
# every hand.

from libc.stdint cimport uint32_t, uint64_t

from cardtable.ai.auction.greedy cimport card_to_play, prepare
from cardtable.engine.auction.deal cimport apply, award
from cardtable.engine.auction.layout cimport BETTEL, POINTS, TRICKS, Deal
from cardtable.engine.auction.scoring cimport Sheet, contract_points, earn
from cardtable.engine.core cimport MAX_SEATS, NOBODY, side_of
from cardtable.engine.rng cimport scramble
from cardtable.engine.tricks.cards cimport LAYERS
from cardtable.engine.tricks.play cimport Tricks, play_card

# By side: its saved meld and its trick points. For a Durch or a Bettel, the bidder has its worth or nothing.
cdef struct Outlook:
    short earned[MAX_SEATS]

cdef struct Outlooks:
    uint64_t key  # of the hands and the rules
    Outlook by_bidder[MAX_SEATS]


cdef inline bint get_ready(Deal* deal) noexcept nogil:
    """Goes on from the end of the auction to the first lead. Returns whether there is one."""
    while deal.phase != TRICKS and deal.standing.to_move != NOBODY:
        apply(deal, prepare(deal))
    return deal.phase == TRICKS


cdef inline Outlook play_tricks(Deal* deal) noexcept nogil:
    """It spoils the deal."""
    cdef Tricks* tricks = &deal.tricks
    cdef Outlook outlook
    cdef Sheet sheet
    cdef bint failed = False
    cdef int side
    while tricks.left and not failed:
        play_card(tricks, card_to_play(tricks, deal.contract, deal.bidder))
        if deal.contract != POINTS and not tricks.size:
            failed = (tricks.winner == deal.bidder) == (deal.contract == BETTEL)
    for side in range(MAX_SEATS):
        outlook.earned[side] = earn(deal, side, &sheet) if side < deal.standing.sides and deal.contract == POINTS else 0
    if deal.contract != POINTS and not failed:
        outlook.earned[side_of(&deal.standing, deal.bidder)] = contract_points(deal)
    return outlook


cdef inline uint64_t key_of(const Deal* deal) noexcept nogil:
    cdef uint64_t key = deal.standing.dealer + 1
    cdef int seat, i
    for i in range(<int>sizeof(deal.options) // 4):
        key = key * 0x9E3779B97F4A7C15ULL + (<const uint32_t*>&deal.options)[i]
    for seat in range(MAX_SEATS):
        for i in range(LAYERS):
            key = scramble(key + deal.tricks.hands[seat].layers[i])
    return key


cdef inline void foresee_auction(const Deal* deal, Outlooks* outlooks) noexcept nogil:
    """With each seat as the bidder. Nothing is done if `outlooks` is already of these hands."""
    cdef uint64_t key = key_of(deal)
    cdef Deal trial
    cdef int seat, side
    if outlooks.key == key:
        return
    outlooks.key = key
    for seat in range(deal.standing.players):
        trial = deal[0]
        award(&trial, seat, deal.options.least_bid)
        if get_ready(&trial):
            outlooks.by_bidder[seat] = play_tricks(&trial)
        else:
            for side in range(MAX_SEATS):
                outlooks.by_bidder[seat].earned[side] = 0
