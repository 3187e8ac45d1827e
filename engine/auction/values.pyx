"""Cards, melds and options between Python and the compiled rules."""

from libc.string cimport memcpy, memset

from cardtable.engine.auction.melds cimport (
    DIX,
    MARRIAGE,
    PINOCHLE,
    RUN,
    Tally,
    marriages_of,
    meld_cards,
    run_extras,
    runs_of,
    sets_of,
    tally_of,
)
from cardtable.engine.bits cimport lowest
from cardtable.engine.tricks.cards cimport ACE, JACK, LAYERS, add, copies, faces_of, no_cards, whole_rank

from functools import lru_cache
from typing import get_args

from cardtable.engine.auction.position import Meld
from cardtable.engine.auction.rules import CARD_POINTS, Misdeal, MustBeat
from cardtable.engine.cards import SUITS
from cardtable.engine.tricks.effects import RANKS

cdef dict FACE_OF = {rank + suit: 8 * s + r for s, suit in enumerate(SUITS) for r, rank in enumerate(RANKS)}
NAMES = {face: card for card, face in FACE_OF.items()}

# In the rule book's points, by how many there are of the meld.
cdef dict SINGLE_DECK = {
    "run": (150, 1500), "pinochle": (40, 300), "A": (100, 1000), "K": (80, 800), "Q": (60, 600), "J": (40, 400)
}
cdef dict DOUBLE_DECK = {
    "run": (150, 1500, 2250, 3000),
    "pinochle": (40, 300, 600, 900),
    "A": (100, 1000, 1500, 2000),
    "K": (80, 800, 1200, 1600),
    "Q": (60, 600, 900, 1200),
    "J": (40, 400, 600, 800),
}
cdef dict BINOKEL = {
    **SINGLE_DECK, "plain run": (100, 1500), "T": (0, 1000), "K": (80, 1000), "Q": (60, 1000), "J": (40, 1000)
}
cdef tuple MULTIPLES = ("", "", "double-", "triple-", "quadruple-")
cdef tuple SET_SIZES = ("", "four", "eight", "twelve", "sixteen")


cdef int face_of(card) except -1:
    return FACE_OF[card]


cdef Cards set_of(cards) except *:
    cdef Cards found = no_cards()
    for card in cards:
        add(&found, face_of(card))
    return found


cdef tuple names(Cards cards):
    cdef Faces faces = faces_of(cards)
    cdef list found = []
    while faces:
        for _ in range(copies(cards, lowest(faces))):
            found.append(NAMES[lowest(faces)])
        faces &= faces - 1
    return tuple(found)


cdef tuple names_of_faces(Faces faces):
    cdef Cards cards = no_cards()
    cards.layers[0] = faces
    return names(cards)


cdef void set_scale(short* points, tuple worths, int ten) except *:
    for many, worth in enumerate(worths, 1):
        points[many] = worth * ten // 10


cdef void set_melds(MeldValues* values, rules) except *:
    table = BINOKEL if rules.is_binokel else DOUBLE_DECK if rules.variant == "double_deck" else SINGLE_DECK
    set_scale(values.trump_run, table["run"], rules.ten)
    set_scale(values.plain_run, table.get("plain run", ()), rules.ten)
    set_scale(values.pinochle, table["pinochle"], rules.ten)
    for rank in range(JACK, ACE + 1):
        set_scale(values.sets[rank - JACK], table.get(RANKS[rank], ()), rules.ten)
    values.marriage, values.dix, values.run_extra = 2 * rules.ten, rules.ten, 4 * rules.ten * rules.run_extras


@lru_cache(maxsize=256)
def _compiled(rules):
    cdef Options options
    memset(&options, 0, sizeof(Options))
    options.pack = set_of(rules.pack)
    for rank, points in CARD_POINTS[rules.counting].items():
        options.tricks.points_by_rank |= points << 4 * RANKS.index(rank)
    options.tricks.last_trick_points = rules.last_trick_points
    options.tricks.must_beat = get_args(MustBeat).index(rules.must_beat)
    options.tricks.spares_partner = not rules.beat_partner
    options.tricks.players, options.tricks.side_mask = rules.usual_players, 1 if rules.partnerships else 3
    set_melds(&options.melds, rules)
    options.ten, options.trick_points = rules.ten, rules.trick_points
    options.least_bid, options.highest_bid = rules.least_bid, rules.highest_bid
    options.stuck_bid = 0 if rules.redeal_if_all_pass else rules.stuck_bid or rules.least_bid
    options.coarse_bids_from = rules.coarse_bids_from
    options.least_meld, options.least_trick_points = rules.least_meld, rules.least_trick_points
    options.hand_size, options.kitty_size, options.cards_passed = rules.hand_size, rules.kitty_size, rules.cards_passed
    options.is_binokel, options.saves_meld_by_points = rules.is_binokel, rules.variant == "single_deck"
    options.must_bid_out, options.marriage_needed = rules.must_bid_out, rules.marriage_needed
    options.misdeal = get_args(Misdeal).index(rules.misdeal)
    options.bonus, options.half_bid_bonus = rules.throw_in_bonus, rules.half_bid_bonus
    options.bonus_after_set, options.durch, options.bettel = rules.bonus_after_set, rules.durch, rules.bettel
    return (<char*>&options)[:sizeof(Options)]


cdef void set_rules(Options* options, rules) except *:
    cdef bytes compiled = _compiled(rules)
    memcpy(options, <char*>compiled, sizeof(Options))


@lru_cache(maxsize=1024)
def _meld(name, Faces faces, int many, points):
    cdef Cards cards
    for layer in range(LAYERS):
        cards.layers[layer] = faces if layer < many else 0
    return Meld(name, names(cards), points)


cdef tuple list_melds(const MeldValues* values, Cards hand, int trump):
    cdef Tally tally = tally_of(hand)
    cdef list melds = []
    cdef int suit, rank, many, points
    cdef Faces faces
    for suit in range(4):
        many = runs_of(values, tally, suit, suit == trump)
        points = values.trump_run[many] if suit == trump else values.plain_run[many]
        if many:
            melds.append(_meld(f"{MULTIPLES[many]}run:{SUITS[suit]}", <Faces>RUN << (8 * suit), many, points))
        points = values.marriage * (2 if suit == trump else 1)
        for _ in range(marriages_of(values, tally, suit, suit == trump)):
            melds.append(_meld(f"marriage:{SUITS[suit]}", <Faces>MARRIAGE << (8 * suit), 1, points))
    faces = run_extras(values, hand, tally, trump)
    if faces:
        melds.append(_meld("run-extra", faces, 1, values.run_extra))
    for many in range(LAYERS):
        faces = hand.layers[many] & <Faces>DIX << (8 * trump)
        if faces:
            melds.append(_meld("dix", faces, 1, values.dix))
    many = tally.pinochles
    if many:
        melds.append(_meld(f"{MULTIPLES[many]}pinochle", PINOCHLE, many, values.pinochle[many]))
    for rank in range(ACE, JACK - 1, -1):
        many = sets_of(tally, rank)
        points = values.sets[rank - JACK][many]
        if points:
            melds.append(_meld(f"{SET_SIZES[many]}:{RANKS[rank]}", whole_rank(rank), many, points))
    return tuple(melds)


def melds_in(cards, trump, rules):
    """The melds that cards of the pack make, and the fewest of the cards that show them."""
    cdef Options options
    cdef Cards hand = set_of(cards)
    cdef int suit = SUITS.index(trump)
    set_rules(&options, rules)
    return list_melds(&options.melds, hand, suit), names(meld_cards(&options.melds, hand, suit))
