"""A change that is meant to alter a bot's play, such as training again, changes these. `plain`'s never change."""

import pytest

from cardtable.engine.games import GAMES
from cardtable.tools.bench.signatures import SIGNED, signature

EXPECTED = {
    "plain": {"binoklis": "4806c9d1", "tabinet": "bf325587"},
    "medium": {"binoklis": "e1d91fb6", "tabinet": "4baf2a63"},
    "hard": {"binoklis": "554d6e76", "tabinet": "5c362316"},
    "a review": {"binoklis": "a60a4502", "tabinet": "9fb3a26c"},
}


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("subject", SIGNED)
def test_seeded_play_is_unchanged(subject, game):
    assert signature(subject, game) == EXPECTED[subject][game]
