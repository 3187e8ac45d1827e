"""A change that is meant to alter a bot's play, such as training again, changes these. `plain`'s never change."""

import pytest

from cardtable.engine.games import GAMES
from cardtable.tools.bench.signatures import SIGNED, signature

EXPECTED = {
    "plain": {"binoklis": "4806c9d1", "tabinet": "bf325587"},
    "medium": {"binoklis": "2dd07f4c", "tabinet": "09e93773"},
    "hard": {"binoklis": "7dedea37", "tabinet": "23d0550d"},
    "a review": {"binoklis": "bd88421b", "tabinet": "a8f47b7c"},
}


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("subject", SIGNED)
def test_seeded_play_is_unchanged(subject, game):
    assert signature(subject, game) == EXPECTED[subject][game]
