"""Set-ups, decks and scripted play, shared by the tests of every layer."""

import random
from collections import Counter
from dataclasses import astuple

from cardtable.engine import BinoklisRules, Match, Play, TabinetRules
from cardtable.engine.games import GAMES

TABINET_SETUPS = [
    (TabinetRules(target=target, partnerships=partners), players)
    for players, partners in [(2, False), (3, False), (4, False), (4, True)]
    for target in (1, 21, 51)
]
BINOKLIS_SETUPS = [
    (BinoklisRules(target=target, hand_size=size, partnerships=partners, spade_double=spades), players)
    for players, partners in [(2, False), (3, False), (4, False), (4, True)]
    for size, target, spades in [
        (12, 1000, False),
        (12, 400, True),
        (11, 10, False),
        (10, 300, True),
        (9, 300, False),
        (8, 300, False),
        (7, 300, True),
        (6, 200, False),
    ]
]
SETUPS = TABINET_SETUPS + BINOKLIS_SETUPS


def setup_name(value):
    if isinstance(value, int):
        return f"{value}-players"
    return "-".join([value.game, *map(str, astuple(value))])


def deck(game, top="", bottom=""):
    """A deck that starts and ends with these cards, with the rest of the pack in order between."""
    top, bottom = top.split(), bottom.split()
    rest = Counter(GAMES[game].pack) - Counter(top + bottom)
    return [*top, *rest.elements(), *bottom]


def played(match, moves):
    for move in moves.split():
        match.play(move)
    return match


def notation(match):
    return {str(move) for move in match.legal_moves()}


def lively_move(match, rng):
    """A random move, leaning to melds and captures so that they are well covered and tables stay small."""
    moves = match.legal_moves()
    lively = [move for move in moves if not isinstance(move, Play) or move.capture]
    return rng.choice(lively if lively and rng.random() < 0.8 else moves)


def random_play(rules, players, seed):
    """Yield one match before each of its moves."""
    rng = random.Random(seed)
    match = Match(rules, players, seed=seed)
    while match.result is None:
        yield match
        match.play(lively_move(match, rng))


def big_table(cards, seed=0, rules=None):
    """A two-player Tabinet match in which nobody has captured until the table has this many cards."""
    match = Match(rules or TabinetRules(), seed=seed)
    while len((position := match.position(match.to_move)).table) < cards:
        match.play(position.hand[0])
    return match
