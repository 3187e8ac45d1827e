# The state of one deal of Binoklis. The rules that change it are in melds.pxd and deal.pxd.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from cardtable.engine.binoklis.cards cimport FACES, PACK_SIZE, Cards, Faces
from cardtable.engine.core cimport MAX_SEATS, Standing

cdef struct Options:
    Cards double_binoklis
    uint32_t declarable  # what winning a trick allows, as bits of melds
    Faces leads_to_beat  # once the stock is gone, a trick led with one of these must be beaten if it can be
    uint16_t double_points
    uint16_t grand_points
    # By kind of meld: a face-up card cannot join it if it has been in one of these kinds.
    uint8_t barring[8]
    uint8_t declare_before_draw
    uint8_t round_up_from
    uint8_t hand_size

# What everyone knows of a seat's hand. The rules never read this, and clues.pxd keeps it up.
cdef struct Clues:
    Cards known  # in the concealed hand
    int void_suits  # as bits
    Faces ruled_out  # by failing to beat a trick
    # The tricks that were left when it last could have declared and did not, or 0. Only the learned bots keep this.
    int passed_at

cdef struct Deal:
    Standing standing
    Options options
    Cards hands[MAX_SEATS]  # face-up cards included
    Cards face_up[MAX_SEATS]
    Clues clues[MAX_SEATS]
    int trump  # a suit
    int tricks_left  # the one being played included
    int taken[MAX_SEATS]  # trick points, by side
    uint32_t declarable  # what the seat to move could declare if it had the cards, as bits of melds
    bint must_draw  # the seat to move has won a trick, and nobody has drawn yet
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
