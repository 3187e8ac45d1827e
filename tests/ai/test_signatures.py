"""A change that is meant to alter a bot's play, such as training again, changes these. `plain`'s never change."""

import pytest

from cardtable.engine.games import GAMES
from cardtable.tools.bench.signatures import SIGNED, signature

EXPECTED = {
    "plain": {"binoklis": "4806c9d1", "tabinet": "bf325587", "auction": "4088476b"},
    "medium": {"binoklis": "e1d91fb6", "tabinet": "4baf2a63", "auction": "805668a2"},
    "hard": {"binoklis": "16e41042", "tabinet": "1a590136", "auction": "22be4aa8"},
    "a review": {"binoklis": "49a690b8", "tabinet": "ef00ee28", "auction": "e5bcadcf"},
}


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("subject", SIGNED)
def test_seeded_play_is_unchanged(subject, game):
    assert signature(subject, game) == EXPECTED[subject][game]
