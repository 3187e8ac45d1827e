# The moves that are worth a search's time.

from cardtable.ai.auction.counting cimport losers
from cardtable.ai.auction.greedy cimport shortfall
from cardtable.engine.auction.clues cimport live_cards
from cardtable.engine.auction.deal cimport list_moves
from cardtable.engine.auction.layout cimport BETTEL, DECLARE, DURCH, MISDEAL, THROW_IN, Deal
from cardtable.engine.core cimport NOBODY, Move, Moves
from cardtable.engine.tricks.cards cimport ACE, KING, TEN, Cards, count_in, whole_rank


cdef inline bint is_out_of_the_question(const Deal* deal, Move move) noexcept nogil:
    cdef Cards hand = deal.tricks.hands[deal.bidder]
    if move == THROW_IN and deal.trump == NOBODY:  # the other choice is to claim a misdeal
        return True
    if move == THROW_IN:
        return 250 * shortfall(deal) < deal.options.trick_points * (-30 if deal.options.is_binokel else 30)
    if move == DECLARE + BETTEL:
        return count_in(hand, whole_rank(ACE) | whole_rank(TEN) | whole_rank(KING)) > deal.options.kitty_size + 2
    cdef bint with_luck = move == DECLARE + DURCH
    return losers(hand, live_cards(deal, deal.bidder), with_luck) > deal.options.kitty_size + with_luck


cdef inline void list_sensible_moves(const Deal* deal, Moves* moves) noexcept nogil:
    """Only the least raise is listed: a jump could only be a signal, which a person would not know."""
    cdef int kept = 0, i
    list_moves(deal, 1, moves)
    moves.more = False
    if moves.count == 1 or moves.items[moves.count - 1] < THROW_IN:
        return
    for i in range(moves.count):
        moves.items[kept] = moves.items[i]
        kept += not (THROW_IN <= moves.items[i] < MISDEAL and is_out_of_the_question(deal, moves.items[i]))
    moves.count = kept
