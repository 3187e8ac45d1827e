# The state of one deal of Binoklis. The rules that change it are in melds.pxd and deal.pxd.

from libc.stdint cimport uint8_t, uint16_t

from cardtable.engine.binoklis.cards cimport FACES, PACK_SIZE, Cards
from cardtable.engine.core cimport MAX_SEATS, Standing

cdef struct Deal:
    Standing standing
    Cards hands[MAX_SEATS]  # face-up cards included
    Cards face_up[MAX_SEATS]
    Cards double_binoklis
    int trump  # a suit
    int tricks_left  # the one being played included
    int taken[MAX_SEATS]  # trick points, by side
    bint may_declare
    bint opening_melds  # the first trick of a deal with no stock, when everyone declares freely
    int trick_size
    int trick_points
    int winner  # the seat that is winning the trick
    int winning_face
    uint8_t trick[MAX_SEATS]
    int stock_size
    uint8_t stock[PACK_SIZE]  # drawn from the end; stock[0] is the turned card
    # For each face-up copy, the kinds of meld it has been in, as bits: the copy laid first in the
    # low byte, the other in the high byte. Meaningless once melding is over.
    uint16_t uses[MAX_SEATS][FACES]
