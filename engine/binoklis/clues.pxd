# What each move gives away of the hands.

from cardtable.engine.binoklis.cards cimport Cards, Faces, minus, plus, suit_of, whole_suit
from cardtable.engine.binoklis.deal cimport DECLARE, apply, beating, must_beat
from cardtable.engine.binoklis.layout cimport Clues, Deal
from cardtable.engine.bits cimport bit
from cardtable.engine.core cimport MAX_SEATS, Move


cdef inline void note_answer(const Deal* deal, Clues* clues, int face) noexcept nogil:
    """For a card played to a trick that has been led, with the stock gone."""
    cdef int led = suit_of(deal.trick[0])
    cdef Faces better = beating(deal, deal.winning_face)
    if suit_of(face) != led:
        clues.void_suits |= 1 << led | (suit_of(face) != deal.trump) << deal.trump
    if must_beat(deal) and not better & bit(face):
        clues.ruled_out |= better & whole_suit(suit_of(face))


cdef inline void apply_with_clues(Deal* deal, Move move) noexcept nogil:
    cdef int seat = deal.standing.to_move, turned = deal.stock[0], stock_size = deal.stock_size
    cdef Clues* clues = &deal.clues[seat]
    cdef Cards face_up[MAX_SEATS]
    face_up[:] = deal.face_up
    if move < DECLARE:
        if face_up[seat] & bit(move):
            face_up[seat] = minus(face_up[seat], bit(move))
        else:
            clues.known = minus(clues.known, bit(move))
        if deal.trick_size and not stock_size:
            note_answer(deal, clues, move)
    apply(deal, move)
    if move >= DECLARE:
        clues.known = minus(clues.known, minus(deal.face_up[seat], face_up[seat]))
    if deal.stock[0] != turned:  # a nine has been exchanged for it
        clues.known = plus(clues.known, bit(turned))
    if deal.stock_size:
        return
    if stock_size:  # the last to draw has the turned card
        clues = &deal.clues[(deal.standing.to_move or deal.standing.players) - 1]
        clues.known = plus(clues.known, bit(turned))
    for seat in range(MAX_SEATS):
        if not deal.face_up[seat]:  # any that were have been picked up
            deal.clues[seat].known = plus(deal.clues[seat].known, face_up[seat])


cdef inline Cards known_to_hold(const Deal* deal, int seat) noexcept nogil:
    return plus(deal.face_up[seat], deal.clues[seat].known)
