import pytest

from cardtable.ai.games import KNOWLEDGE, model_for, weights_path
from cardtable.ai.guided import GuidedSearch
from cardtable.ai.model import Model
from cardtable.ai.training.selfplay import train
from cardtable.engine import Match
from cardtable.engine.games import GAMES

BOTH = pytest.mark.parametrize("game", GAMES)


@BOTH
def test_a_short_training_beats_random_play(game):
    weights, _ = train(game, (1200, 32), 1, lambda _: None)
    model, wins = Model(KNOWLEDGE[game].insight), 0
    model.load(weights)
    for seed in range(10):
        match = Match(GAMES[game].rules(), seed=seed)
        while (seat := match.to_move) is not None:
            search = GuidedSearch([GAMES[game].unseen(match.position(seat))], model, (), seed, None)
            match.play(GAMES[game].unpack_move(search.instinct(1000 if seat else 0)))
        wins += match.result.winners == (0,)
    assert wins >= 8


@BOTH
def test_the_weights_are_small_and_load_without_loss(game):
    for players in (2, 3):
        assert weights_path(game, players).stat().st_size < 1_000_000
    again = Model(KNOWLEDGE[game].insight)
    again.load(weights_path(game, 2).read_bytes())
    assert again.policy.save() == model_for(game, 2).policy.save() != model_for(game, 3).policy.save()
    with pytest.raises(ValueError, match="bytes of weights"):
        again.policy.load(b"short")


@BOTH
@pytest.mark.parametrize("players", [2, 3])
def test_the_descriptions_leave_the_last_rows_of_each_network_free(game, players):
    """Training zeroes the rows that it never used. Just past these lie the output weights."""
    model = model_for(game, players)
    for network in (model.policy, model.value, model.belief):
        weights, row = network.save(), 2 * network.width
        assert any(weights[: 100 * row])
        assert not any(weights[6000 * row : 6144 * row])
