"""A change that is meant to alter a bot's play, such as training again, changes these. `plain`'s never change."""

import pytest

from cardtable.engine.games import GAMES
from cardtable.tools.bench.signatures import SIGNED, signature

EXPECTED = {
    "plain": {"binoklis": "4806c9d1", "tabinet": "bf325587"},
    "medium": {"binoklis": "d2fffb95", "tabinet": "09e28cd6"},
    "hard": {"binoklis": "e2be445a", "tabinet": "1fbbcb0f"},
    "a review": {"binoklis": "463a8cdd", "tabinet": "b6d25a20"},
}


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("subject", SIGNED)
def test_seeded_play_is_unchanged(subject, game):
    assert signature(subject, game) == EXPECTED[subject][game]
