# What a seat's moves in this deal say of its hand.

from libc.string cimport memset

from cardtable.ai.nn.features cimport History
from cardtable.engine.binoklis.cards cimport FACES, PACK_SIZE, Faces
from cardtable.engine.binoklis.deal cimport DECLARE, add_to_trick, beating
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.melds cimport TRUMP_NINE
from cardtable.engine.bits cimport lowest
from cardtable.engine.core cimport Move, seat_after

cdef struct SeatHistory:
    # What one seat has done while the stock lasted. Ages are in tricks, and are -1 for never.
    int played[FACES]
    int spared[FACES]  # it let a trick go that this face would have won
    int spared_points[FACES]
    int last_given  # the face that it last led or lost with
    int passed  # it led without declaring


cdef inline void read_seat(const Deal* deal, const History* history, int seat, SeatHistory* found) noexcept nogil:
    cdef Deal replay = deal[0]
    cdef int players = deal.standing.players, mover = seat_after(&deal.standing, deal.standing.dealer), plays = 0, i
    cdef int age = PACK_SIZE // players - deal.tricks_left
    cdef Faces faces
    cdef Move move
    cdef bint declared = True
    memset(found, -1, sizeof(SeatHistory))
    for i in range(history.count):
        plays += history.moves[i] < DECLARE
    if plays != age * players + deal.trick_size:  # with moves missing, there is no telling who played what
        return
    replay.trick_size = replay.trick_points = 0
    for i in range(history.count):
        move = history.moves[i]
        if move >= DECLARE:
            declared |= move < DECLARE + TRUMP_NINE
            continue
        if mover == seat:
            found.played[move] = age
            faces = beating(&replay, replay.winning_face) if replay.trick_size else 0
            if not replay.trick_size and not declared:
                found.passed = age
            if not (faces >> move) & 1:
                found.last_given = move
                while faces:
                    found.spared[lowest(faces)], found.spared_points[lowest(faces)] = age, replay.trick_points
                    faces &= faces - 1
        add_to_trick(&replay, mover, move)
        mover = seat_after(&deal.standing, mover)
        if replay.trick_size == players:
            mover, declared, age = replay.winner, False, age - 1
            replay.trick_size = replay.trick_points = 0
