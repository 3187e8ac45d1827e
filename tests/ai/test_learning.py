import csv
import signal
import subprocess
import sys

import pytest

from cardtable.ai import BotError
from cardtable.ai.arena.entrants import player_for
from cardtable.ai.games import learned_ai
from cardtable.ai.nn.weights import WeightsError, load_model, save_model
from cardtable.ai.search.policy import Policy
from cardtable.ai.training.exploit import exploit
from cardtable.ai.training.matches import win_rate
from cardtable.ai.training.selfplay import Training
from cardtable.ai.training.trial import LearnedPolicy
from cardtable.engine import PRESETS, Match, legal_moves
from cardtable.engine.games import GAMES
from tests.support.processes import after, eventually

MODELS = [(game, name) for game in GAMES for name in learned_ai(game).courses]


@pytest.mark.parametrize("game", GAMES)
def test_a_short_training_beats_random_play_and_the_weights_that_it_began_with(game):
    untrained, training = (Training(game, game, 4000, 1) for _ in range(2))
    training.play(4000)
    learned, rules = learned_ai(game), GAMES[game].rules()
    policy = LearnedPolicy(learned.simulator, load_model(learned.features, training.weights()))
    assert win_rate(rules, 2, policy, Policy(), 20) >= 0.8
    assert win_rate(rules, 2, policy, LearnedPolicy(learned.simulator, untrained.model), 50) >= 0.8


def test_a_training_goes_on_from_a_checkpoint():
    whole, resumed = (Training("tabinet", "tablic", 128, 1) for _ in range(2))
    whole.play(64)
    point = whole.measure(2)
    resumed.restore(whole.checkpoint())
    assert (resumed.done, resumed.curve, resumed.weights()) == (64, [point], whole.weights())
    before = resumed.weights()
    resumed.play(64)
    assert resumed.done == 128 and resumed.weights() != before


def test_the_command_carries_on_after_an_interruption_and_the_arena_takes_its_weights(tmp_path):
    command = [
        sys.executable,
        "-m",
        "cardtable.ai.training",
        "--model",
        "tablic",
        "--share",
        "0.003",
        "--into",
        tmp_path,
    ]
    heeding = after("signal.signal(signal.SIGINT, signal.SIG_DFL)", *command)  # a shell's background jobs ignore it
    with subprocess.Popen(heeding, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as first:
        eventually(lambda: list(tmp_path.glob("*.csv")), "a checkpoint", seconds=120)
        first.send_signal(signal.SIGINT)
        assert "The same command carries on" in first.communicate()[1]
    begun = (tmp_path / "tablic.csv").read_text().splitlines()
    printed = subprocess.check_output(command, text=True)
    curve = list(csv.DictReader((tmp_path / "tablic.csv").read_text().splitlines()))
    assert 0 < printed.count("against greedy") <= len(curve) - len(begun) + 1 < len(curve)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["tablic.csv", "tablic.weights"]

    position = Match(PRESETS["tablic"], seed=1).position(0)
    assert player_for(f"hard@20={tmp_path}/tablic.weights", "tabinet")(position, 1) in legal_moves(position)
    with pytest.raises(BotError, match="are for 'tabinet', not binoklis"):
        player_for(f"{tmp_path}/tablic.weights", "binoklis")


def test_the_command_overwrites_no_weights(tmp_path):
    command = [sys.executable, "-m", "cardtable.ai.training", "--model", "tablic", "--share", "0.0001"]
    shipped, own = learned_ai("tabinet").weights_path("tablic"), tmp_path / "cardtable-training/tablic.weights"
    before = shipped.read_bytes()
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    trained, again = own.read_bytes(), subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert again.returncode and "is there already" in again.stderr
    assert shipped.read_bytes() == before != trained == own.read_bytes()


def test_a_fresh_policy_starts_far_behind_the_frozen_one_that_it_is_to_exploit_and_gains_on_it():
    at_first, weights = exploit("tabinet", "tablic", 64, 100, fresh=True)
    later, _ = exploit("tabinet", "tablic", 3200, 100, fresh=True)
    assert at_first < 0.05 and later > 0.15
    assert weights != learned_ai("tabinet").weights_path("tablic").read_bytes()


def test_all_the_weights_together_are_small():
    assert sum(learned_ai(game).weights_path(name).stat().st_size for game, name in MODELS) < 15_000_000


@pytest.mark.parametrize(("game", "name"), MODELS)
def test_a_model_serves_its_usual_table_and_is_saved_as_it_was_loaded(game, name):
    learned = learned_ai(game)
    assert learned.model_name(*learned.courses[name].usual_table) == name
    model = learned.model(*learned.courses[name].usual_table)
    again = load_model(learned.features, save_model(model))
    assert [network.save() for network in again.networks] == [network.save() for network in model.networks]
    assert all(any(network.save()) for network in model.networks)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: data.replace(b"tabinet", b"binoklis", 1), "are for 'binoklis', not tabinet"),
        (lambda _: learned_ai("binoklis").weights_path("binoklis").read_bytes(), "are for 'binoklis', not tabinet"),
        (lambda data: data.replace(b'"layout": "', b'"layout": "0', 1), "are for the layout"),
        (lambda data: data.partition(b"\n")[2], "not a weights file"),
        (lambda data: data.replace(b"[128, 16]", b"[100, 16]", 1), "shapes"),
        (lambda _: b"", "not a weights file"),
        (lambda data: data[:-100], "cut short"),
        (lambda data: data[:5000] + bytes(10) + data[5010:], "damaged|cut short"),
    ],
)
def test_weights_for_another_game_or_layout_are_refused(spoil, words):
    learned = learned_ai("tabinet")
    with pytest.raises(WeightsError, match=words):
        load_model(learned.features, spoil(learned.weights_path("tabinet").read_bytes()))
