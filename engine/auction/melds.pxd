# Melds. A card serves once in each class: the sequences, the pinochles and the sets.
#
# So each layer of a hand melds by itself: a double run is a run in the first layer and a run in the second.

from cardtable.engine.tricks.cards cimport (
    ACE,
    DIAMONDS,
    JACK,
    KING,
    LAYERS,
    NINE,
    QUEEN,
    SEVEN,
    SPADES,
    TEN,
    Cards,
    Faces,
    count_in,
    whole_rank,
    whole_suit,
)

cdef enum:
    RUN = 0x1F << JACK
    MARRIAGE = 3 << QUEEN
    DIX = 1 << NINE | 1 << SEVEN
    PINOCHLE = 1 << (8 * SPADES + QUEEN) | 1 << (8 * DIAMONDS + JACK)

# An array is by how many there are of the meld.
cdef struct MeldValues:
    short trump_run[LAYERS + 1]
    short plain_run[LAYERS + 1]  # all 0 if there is no such meld
    short pinochle[LAYERS + 1]
    short sets[ACE + 1 - JACK][LAYERS + 1]
    short marriage  # twice this in trump
    short dix
    short run_extra  # for a spare king or queen of trump, beside one run

# How many a hand has of each.
cdef struct Tally:
    Faces runs  # a byte for each suit
    Faces marriages  # likewise, with those in the runs
    Faces sets  # four bits for each rank
    int pinochles


cdef inline Faces runs_in(Faces layer) noexcept nogil:
    """The lowest bit of each suit that has one."""
    layer >>= JACK
    return layer & layer >> 1 & layer >> 2 & layer >> 3 & layer >> 4 & whole_rank(0)


cdef inline Faces marriages_in(Faces layer) noexcept nogil:
    return layer >> QUEEN & layer >> KING & whole_rank(0)


cdef inline Faces sets_in(Faces layer) noexcept nogil:
    """The ranks, from the jack up, that it has in every suit."""
    return layer & layer >> 8 & layer >> 16 & layer >> 24 & RUN


cdef inline Tally tally_of(Cards hand) noexcept nogil:
    cdef Tally tally = Tally(0, 0, 0, 0)
    cdef Faces layer, sets
    cdef int i, rank
    for i in range(LAYERS):
        layer = hand.layers[i]
        if not layer:
            break
        tally.runs += runs_in(layer)
        tally.marriages += marriages_in(layer)
        tally.pinochles += layer & PINOCHLE == PINOCHLE
        sets = sets_in(layer)
        for rank in range(JACK, ACE + 1 if sets else JACK):
            tally.sets += ((sets >> rank) & 1) << (4 * rank)
    return tally


cdef inline int runs_of(const MeldValues* values, Tally tally, int suit, bint is_trump) noexcept nogil:
    return (tally.runs >> (8 * suit)) & 0xFF if is_trump or values.plain_run[1] else 0


cdef inline int marriages_of(const MeldValues* values, Tally tally, int suit, bint is_trump) noexcept nogil:
    """Those that are not in a run."""
    return ((tally.marriages >> (8 * suit)) & 0xFF) - runs_of(values, tally, suit, is_trump)


cdef inline int sets_of(Tally tally, int rank) noexcept nogil:
    return (tally.sets >> (4 * rank)) & 0xF


cdef inline Faces run_extras(const MeldValues* values, Cards hand, Tally tally, int trump) noexcept nogil:
    """A king and a queen together are a marriage too, and score as much again."""
    if not values.run_extra or runs_of(values, tally, trump, True) != 1:
        return 0
    return hand.layers[1] & <Faces>MARRIAGE << (8 * trump)


cdef inline int plain_points(const MeldValues* values, Tally tally, int suit) noexcept nogil:
    return values.plain_run[runs_of(values, tally, suit, False)] + values.marriage * marriages_of(
        values, tally, suit, False
    )


cdef inline int trump_points(const MeldValues* values, Cards hand, Tally tally, int suit) noexcept nogil:
    cdef int points = values.trump_run[runs_of(values, tally, suit, True)]
    points += 2 * values.marriage * marriages_of(values, tally, suit, True)
    points += values.dix * count_in(hand, <Faces>DIX << (8 * suit))
    return points + (values.run_extra if run_extras(values, hand, tally, suit) else 0)


cdef inline int points_without_trump(const MeldValues* values, Tally tally) noexcept nogil:
    cdef int points = values.pinochle[tally.pinochles], i
    for i in range(JACK, ACE + 1 if tally.sets else JACK):
        points += values.sets[i - JACK][sets_of(tally, i)]
    for i in range(4 if tally.marriages else 0):
        points += plain_points(values, tally, i)
    return points


cdef inline int gain_as_trump(const MeldValues* values, Cards hand, Tally tally, int suit) noexcept nogil:
    return trump_points(values, hand, tally, suit) - plain_points(values, tally, suit)


cdef inline int meld_points(const MeldValues* values, Cards hand, int trump) noexcept nogil:
    cdef Tally tally = tally_of(hand)
    return points_without_trump(values, tally) + gain_as_trump(values, hand, tally, trump)


cdef inline Cards meld_cards(const MeldValues* values, Cards hand, int trump) noexcept nogil:
    """The fewest that show all its melds."""
    cdef Cards shown
    cdef Faces layer, trumps = whole_suit(trump), run_suits = ~<Faces>0 if values.plain_run[1] else trumps
    cdef Faces ranks = RUN if values.sets[TEN - JACK][2] and sets_in(hand.layers[1]) & 1 << TEN else RUN ^ 1 << TEN
    cdef int i
    for i in range(LAYERS):
        layer = hand.layers[i]
        shown.layers[i] = (
            runs_in(layer) * RUN & run_suits
            | marriages_in(layer) * MARRIAGE
            | (sets_in(layer) & ranks) * whole_rank(0)
            | (<Faces>PINOCHLE if layer & PINOCHLE == PINOCHLE else 0)
            | layer & trumps & DIX * whole_rank(0)
        )
    if values.run_extra:
        shown.layers[1] |= run_extras(values, hand, tally_of(hand), trump)
    return shown
