import sys

import pytest

from cardtable.ai import BotError, choose_move
from cardtable.ai.arena.promote import promote
from cardtable.ai.env import Env
from cardtable.ai.training.__main__ import main as train
from cardtable.engine import Match
from tests.high_card import PACK, HighCardRules
from tests.high_card.game import register


@pytest.fixture(autouse=True)
def third_game(monkeypatch):
    register(monkeypatch)


def test_plain_plays_a_game_that_it_has_never_seen_and_beats_random_play():
    wins = 0
    for seed in range(60):
        match, bots = Match(HighCardRules(target=21), seed=seed // 2), ("plain", "random")[:: 1 if seed % 2 else -1]
        while (seat := match.to_move) is not None:
            match.play(choose_move(match.position(seat), bots[seat], seed=1000 * seed + match.deal_number))
        wins += bots[match.result.winners[0]] == "plain"
    assert wins >= 36


def test_plain_saves_its_high_card_when_the_low_one_wins_the_trick():
    dealt = ["AC", "3H", "AD", "3S"]
    match = Match(HighCardRules(), decks=[dealt + [card for card in PACK if card not in dealt]])
    match.play("AC")
    assert str(choose_move(match.position(1), "plain", seed=1)) == "AD"


def test_a_level_that_needs_training_says_so():
    with pytest.raises(BotError, match="high_card has no learned bots"):
        choose_move(Match(HighCardRules()).position(0), "hard")


def test_its_description_is_enough_for_an_environment():
    env = Env(HighCardRules(target=1), 4, seed=1)
    step = env.reset()
    assert (step.masks == step.observations[:, env.spaces.blocks["hand"].where]).all()
    step = env.step(env.step(step.masks.argmax(axis=1)).masks.argmax(axis=1))
    assert step.dones.all() and (step.rewards == 2 * step.points - 1).all()


def test_its_description_is_enough_for_training_a_model_that_is_shipped_once_it_wins(monkeypatch, tmp_path):
    (shipped := tmp_path / "shipped").mkdir()
    register(monkeypatch, shipped)
    monkeypatch.setattr(sys, "argv", ["", "--game", "high_card", "--into", str(tmp_path), "--workers", "1"])
    train()
    weights = tmp_path / "high_card.weights"

    promoted, said = promote("high_card", weights, "plain", 20, 1, 1)
    assert not promoted and "does not show it to be stronger" in said and not any(shipped.iterdir())
    promoted, said = promote("high_card", weights, "random", 4000, 1, 1)
    assert not promoted and "That is more CPU" in said and not any(shipped.iterdir())
    promoted, _ = promote("high_card", weights, "plain@1", 4000, 1, 1, most_cpu=1000)
    assert promoted and [path.read_bytes() for path in shipped.iterdir()] == [weights.read_bytes()]

    dealt = ["AC", "3H", "AD", "3S"]
    match = Match(HighCardRules(), decks=[dealt + [card for card in PACK if card not in dealt]])
    match.play("AC")
    assert {str(choose_move(match.position(1), level, seed=1)) for level in ("level7", "hard", "expert")} == {"AD"}
