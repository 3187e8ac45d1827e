"""What cards count for, for Python. The figures are those of the compiled rules, and stand nowhere else."""

from libc.string cimport memset

from cardtable.engine.bits cimport bit
from cardtable.engine.tabinet cimport deal as rules_of_play
from cardtable.engine.tabinet.captures cimport able_to_capture, addable_to, is_capture, list_captures, sweep
from cardtable.engine.tabinet.cards cimport Cards, card_points, played_value, table_value
from cardtable.engine.tabinet.deal cimport MOST_CARDS, MOST_CARDS_POINTS, Deal
from cardtable.engine.tabinet.state cimport names, set_of, set_rules

from cardtable.engine.cards import CARD_ORDER

cdef enum:
    MOST_CAPTURES = 32


def points_of(card, rules):
    return card_points(bit(CARD_ORDER[card]), CARD_ORDER["T" + rules.double_ten])


def value_played(card):
    """What a group must add up to for this card to take it."""
    return played_value(CARD_ORDER[card])


def value_on_table(card):
    """An ace is 1 here."""
    return table_value(CARD_ORDER[card])


def able_to_take(cards, table):
    """Those of the cards that could capture."""
    return names(able_to_capture(set_of(cards), set_of(table)))


def can_take(card, cards):
    """All of them, in one capture."""
    return is_capture(set_of(cards), value_played(card))


def captures_with(card, table):
    """All of them, or on a crowded table a few small ones and a large one."""
    cdef Cards found[MOST_CAPTURES]
    cdef Cards cards = set_of(table)
    cdef int value = value_played(card), count = list_captures(cards, value, found, MOST_CAPTURES)
    if count > MOST_CAPTURES:
        count, found[0] = MOST_CAPTURES, sweep(cards, value)
    return [names(found[i]) for i in range(count)]


def addable_cards(card, picked, table):
    """The table's other cards that some capture has together with all those picked, which must be on it."""
    cdef Cards chosen = set_of(picked), cards = set_of(table), addable
    cdef int value = value_played(card)
    with nogil:
        addable = addable_to(chosen, cards, value)
    return names(addable)


def loose_cards(card, picked):
    """What is left of them when whole groups have been taken out until there are no more. A capture leaves none."""
    cdef Cards cards = set_of(picked), grouped
    cdef int value = value_played(card)
    with nogil:
        grouped = cards if is_capture(cards, value) else sweep(cards, value)
    return names(cards ^ grouped)


def points_due(position):
    cdef Deal deal
    memset(&deal, 0, sizeof(Deal))
    set_rules(&deal, position.rules)
    deal.standing.sides = position.rules.sides(position.players)
    for side in range(deal.standing.sides):
        deal.piles[side] = set_of(position.piles[side])
    return tuple([rules_of_play.points_due(&deal, side) for side in range(deal.standing.sides)])


def cards_bonus():
    """How many cards earn it, and its points."""
    return MOST_CARDS, MOST_CARDS_POINTS
