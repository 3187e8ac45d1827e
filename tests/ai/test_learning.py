import pytest

from cardtable.ai.games import learned_ai
from cardtable.ai.nn.weights import WeightsError, load_model, save_model
from cardtable.ai.search.guided import GuidedSearch
from cardtable.ai.training.selfplay import train
from cardtable.engine import Match
from cardtable.engine.games import GAMES

BOTH = pytest.mark.parametrize("game", GAMES)


@BOTH
def test_a_short_training_beats_random_play(game):
    weights, _ = train(game, (1200, 32), 1, lambda _: None)
    learned = learned_ai(game)
    model, wins = load_model(learned.features, weights), 0
    for seed in range(10):
        match = Match(GAMES[game].rules(), seed=seed)
        while (seat := match.to_move) is not None:
            search = GuidedSearch(
                [GAMES[game].info_set(match.position(seat))], learned.simulator, model, (), seed, None
            )
            match.play(GAMES[game].unpack_move(search.sample_policy(1000 if seat else 0)))
        wins += match.result.winners == (0,)
    assert wins >= 8


@BOTH
@pytest.mark.parametrize("players", [2, 3])
def test_the_weights_are_small_and_are_saved_as_they_were_loaded(game, players):
    learned = learned_ai(game)
    assert learned.weights_path(players).stat().st_size < 1_000_000
    model = learned.model(players)
    again = load_model(learned.features, save_model(model))
    for name in ("policy", "value", "belief"):
        assert getattr(again, name).save() == getattr(model, name).save()
        assert any(getattr(model, name).save())


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: data.replace(b"tabinet", b"binoklis", 1), "are for 'binoklis', not tabinet"),
        (lambda _: learned_ai("binoklis").weights_path(2).read_bytes(), "are for 'binoklis', not tabinet"),
        (lambda data: data.replace(b'"layout": "', b'"layout": "0', 1), "are for the layout"),
        (lambda data: data.partition(b"\n")[2], "not a weights file"),
        (lambda _: b"", "not a weights file"),
        (lambda data: data[:-100], "cut short"),
        (lambda data: data[:5000] + bytes(10) + data[5010:], "damaged"),
    ],
)
def test_weights_for_another_game_or_layout_are_refused(spoil, words):
    learned = learned_ai("tabinet")
    with pytest.raises(WeightsError, match=words):
        load_model(learned.features, spoil(learned.weights_path(2).read_bytes()))
