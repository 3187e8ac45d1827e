# The state of one deal of an auction game. The rules that change it are in bidding.pxd, deal.pxd and scoring.pxd.

from libc.stdint cimport uint8_t

from cardtable.engine.auction.melds cimport MeldValues
from cardtable.engine.core cimport MAX_SEATS, Standing
from cardtable.engine.tricks.cards cimport FACES, Cards, Faces
from cardtable.engine.tricks.play cimport TrickRules, Tricks

# A move is a face to play, GIVE or BURY + a face, TRUMP + a suit, BID + its points, or one of the words.
cdef enum:
    GIVE = FACES
    BURY = GIVE + FACES
    TRUMP = BURY + FACES
    PASS = TRUMP + 4
    THROW_IN = PASS + 1
    DECLARE = THROW_IN  # + a contract, other than POINTS
    MISDEAL = DECLARE + 4
    BID = MISDEAL + 1
    FACE_DOWN = 7  # in place of a face that is not seen

# These three are in the order of their names in position.py.
cdef enum Phase:
    BIDDING, NAMING, GIVING, BURYING, TRICKS

cdef enum Contract:
    POINTS, DURCH, OPEN_DURCH, BETTEL

cdef enum Misdeals:
    NO_MISDEAL, POOR_HAND, POOR_AND_ACELESS

cdef enum Outcome:
    UNDECIDED, MADE, SET, THROWN_IN, NO_SCORE

cdef struct Options:
    Cards pack
    TrickRules tricks
    MeldValues melds
    short ten  # what the rule book's 10 points come to
    short trick_points  # all that there are
    short least_bid
    short stuck_bid  # 0 if nobody is stuck
    short highest_bid
    short coarse_bids_from  # above this, bids rise five times as fast
    short least_meld
    short least_trick_points
    short bonus
    uint8_t hand_size
    uint8_t kitty_size
    uint8_t cards_passed
    uint8_t is_binokel
    uint8_t saves_meld_by_points  # a trick with no points does not save it
    uint8_t must_bid_out
    uint8_t marriage_needed
    uint8_t misdeal
    uint8_t half_bid_bonus
    uint8_t bonus_after_set
    uint8_t durch
    uint8_t bettel

# Everyone knows all of this, but for `received`.
cdef struct Seat:
    Cards shown  # as melds
    Cards known  # to be in its hand
    Cards played
    Cards received  # from its partner
    Faces ruled_out
    short bid  # its highest, or 0
    short passed_at  # the least bid that it declined, or 0
    short meld

cdef struct Deal:
    Standing standing
    Options options
    Tricks tricks
    Seat seats[MAX_SEATS]
    Cards kitty  # face down until the auction ends, and then what it was
    Cards buried
    Phase phase
    Contract contract
    Outcome outcome
    int bidder  # the highest so far, or NOBODY
    int bid
    int trump  # a suit, or NOBODY
    bint has_melded
