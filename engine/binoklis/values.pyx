"""Cards, melds and options between Python and the compiled rules, whose figures stand nowhere else."""

from libc.string cimport memset

from cardtable.engine.binoklis.cards cimport (
    JACK_OF_DIAMONDS,
    JACK_OF_SPADES,
    QUEEN_OF_SPADES,
    Faces,
    copies,
    doubled,
    once,
    plus,
    points,
    suit_of,
    whole_suit,
)
from cardtable.engine.binoklis.melds cimport TRUE_MELDS, TRUMP_NINE, meld_cards, meld_points, set_barring
from cardtable.engine.bits cimport bit, lowest

from cardtable.engine.binoklis.rules import MELDS, RANKS
from cardtable.engine.cards import SUITS

cdef dict FACE_OF = {rank + suit: 8 * s + r for s, suit in enumerate(SUITS) for r, rank in enumerate(RANKS)}
NAMES = {face: card for card, face in FACE_OF.items()}


cdef int face_of(card) except -1:
    return FACE_OF[card]


cdef Cards set_of(cards) except? 0:
    cdef Cards found = 0
    for card in cards:
        found = plus(found, bit(face_of(card)))
    return found


cdef tuple names(Cards cards):
    cdef Faces faces = once(cards)
    cdef list found = []
    while faces:
        for _ in range(copies(cards, lowest(faces))):
            found.append(NAMES[lowest(faces)])
        faces &= faces - 1
    return tuple(found)


cdef void set_rules(Deal* deal, rules, int trump_card) except *:
    deal.trump = suit_of(trump_card)
    deal.options.double_binoklis = doubled(
        bit(QUEEN_OF_SPADES) | bit(JACK_OF_SPADES if rules.spade_double else JACK_OF_DIAMONDS)
    )
    deal.options.double_points = rules.double_points
    deal.options.grand_points = rules.grand_points
    deal.options.declarable = TRUE_MELDS | rules.nine_exchange << TRUMP_NINE
    deal.options.declare_before_draw = rules.declare_before_draw
    if rules.must_beat != "never":
        deal.options.leads_to_beat = ~<Faces>0 if rules.must_beat == "always" else whole_suit(deal.trump)
    deal.options.round_up_from = rules.round_up_from
    deal.options.hand_size = rules.hand_size
    set_barring(deal)


cdef Deal deal_under(rules, trump) except *:
    cdef Deal deal
    memset(&deal, 0, sizeof(Deal))
    set_rules(&deal, rules, face_of("A" + trump))
    return deal


def points_of(card):
    return points(face_of(card))


def cards_of_meld(meld, trump, rules):
    """High rank first."""
    cdef Deal deal = deal_under(rules, trump)
    return tuple(sorted(names(meld_cards(&deal, MELDS.index(meld))), key=lambda card: -RANKS.index(card[0])))


def points_of_meld(meld, trump, rules):
    cdef Deal deal = deal_under(rules, trump)
    return meld_points(&deal, MELDS.index(meld))
