"""What cards count for, for Python. The figures are those of the compiled rules, and stand nowhere else."""

from cardtable.engine.bits cimport bit
from cardtable.engine.tabinet.cards cimport card_points, played_value, table_value

from cardtable.engine.cards import CARD_ORDER


def points_of(card, rules):
    return card_points(bit(CARD_ORDER[card]), CARD_ORDER["T" + rules.double_ten])


def value_played(card):
    """What a group must add up to for this card to take it."""
    return played_value(CARD_ORDER[card])


def value_on_table(card):
    """An ace is 1 here."""
    return table_value(CARD_ORDER[card])
