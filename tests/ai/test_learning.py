import csv
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from cardtable.ai import BotError
from cardtable.ai.arena.entrants import player_for
from cardtable.ai.games import GAME_AIS, courses, learned_ai
from cardtable.ai.nn.planes import Planes
from cardtable.ai.nn.weights import WeightsError, load_model, save_model
from cardtable.ai.search.policy import Policy
from cardtable.ai.training.__main__ import Job
from cardtable.ai.training.exploit import exploit
from cardtable.ai.training.trial import LearnedPolicy
from cardtable.engine import PRESETS, Match, legal_moves
from tests.support.processes import after, eventually

MODELS = [(game, name) for name, game in courses().items()]
TRAIN = [sys.executable, "-m", "cardtable.ai.training"]


def begin(*arguments, **options):
    from cardtable.ai.training.training import Training

    return Training(*arguments, **options)


@pytest.mark.parametrize("inputs", ["its own", "planes"])
@pytest.mark.parametrize(("game", "model"), [("binoklis", "binoklis"), ("tabinet", "tablic")])
def test_a_short_training_beats_random_play_and_the_weights_that_it_began_with(game, model, inputs, monkeypatch):
    learned = learned_ai(game)
    if inputs == "planes":
        learned = replace(learned, features=Planes(GAME_AIS[game].description, learned.features.unit, 100))
    course = replace(learned.courses[model], widths=(256, 256, 256))
    monkeypatch.setitem(GAME_AIS, game, replace(GAME_AIS[game], learned=replace(learned, courses={model: course})))
    untrained, training = (begin(game, model, 5000, 1) for _ in range(2))
    training.play(5000)
    assert training.win_rate(Policy(), 200) >= 0.75
    assert training.win_rate(LearnedPolicy(learned.simulator, untrained.model), 200) >= 0.7


def test_a_training_on_two_threads_goes_on_from_a_checkpoint():
    whole, resumed = (begin("tabinet", "tablic", 400, 1, workers=2) for _ in range(2))
    whole.play(128)
    point = whole.measure(2)
    resumed.restore(whole.checkpoint())
    assert (resumed.done, resumed.curve, resumed.weights()) == (whole.done, [point], whole.weights())
    before = resumed.weights()
    resumed.play(400)
    assert resumed.done >= 400 and resumed.weights() != before


def test_the_training_command_carries_on_after_an_interruption_and_the_arena_takes_its_weights(tmp_path):
    command = [*TRAIN, "--model", "tablic", "--share", "0.001", "--into", tmp_path, "--workers", "1"]
    heeding = after("signal.signal(signal.SIGINT, signal.SIG_DFL)", *command)  # a shell's background jobs ignore it
    with subprocess.Popen(heeding, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as first:
        eventually(lambda: list(tmp_path.glob("*.csv")), "a checkpoint", seconds=120)
        first.send_signal(signal.SIGINT)
        assert "The same command carries on" in first.communicate()[1]
    begun = (tmp_path / "tablic.csv").read_text().splitlines()
    other = subprocess.run([*command, "--share", "0.002"], capture_output=True, text=True)
    assert other.returncode and "is of a run with other settings" in other.stderr
    printed = subprocess.check_output(command, text=True)
    curve = list(csv.DictReader((tmp_path / "tablic.csv").read_text().splitlines()))
    assert 0 < printed.count("against greedy") <= len(curve) - len(begun) + 1 < len(curve)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["tablic.csv", "tablic.weights"]

    position = Match(PRESETS["tablic"], seed=1).position(0)
    assert player_for(f"hard@20={tmp_path}/tablic.weights", "tabinet")(position, 1) in legal_moves(position)
    with pytest.raises(BotError, match="are for 'tabinet', not binoklis"):
        player_for(f"{tmp_path}/tablic.weights", "binoklis")


def test_the_training_command_overwrites_no_weights(tmp_path):
    command = [*TRAIN, "--model", "tablic", "--share", "0.0001"]
    shipped, own = learned_ai("tabinet").weights_path("tablic"), tmp_path / "cardtable-training/tablic.weights"
    before = shipped.read_bytes()
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    trained, again = own.read_bytes(), subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert again.returncode and "is there already" in again.stderr
    assert shipped.read_bytes() == before != trained == own.read_bytes()
    deals = [row["deals"] for row in csv.DictReader(own.with_suffix(".csv").read_text().splitlines())]
    assert len(set(deals)) == len(deals) > 1
    later = subprocess.check_output([*TRAIN, "--model", "tabinet", "--share", "0.0001"], cwd=tmp_path, text=True)
    assert "tabinet starts from cardtable-training/tablic.weights" in later


def test_the_training_command_refuses_to_start_from_an_empty_file(tmp_path):
    (tmp_path / "empty").touch()
    command = [*TRAIN, "--model", "tablic", "--share", "0.0001", "--start", "empty"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode and "cannot start from empty: this is not a weights file" in done.stderr


def test_an_interrupted_run_writes_again_only_over_its_own_weights(tmp_path):
    job = Job("tabinet", "tablic", 1, None, tmp_path, tmp_path / "tablic.weights")
    job.file("done").write_bytes(b"its own")
    for found in (b"its own", b"another"):
        job.destination.write_bytes(found)
        assert job.would_overwrite() == (found == b"another")


def test_the_server_and_the_bots_need_no_numpy_or_pytorch_and_the_trainer_says_that_it_does(tmp_path):
    without = "import sys; sys.modules.update(torch=None, numpy=None, scipy=None); "
    playing = "import cardtable.service.server.assembly, cardtable.ai as ai, cardtable.engine as e; "
    playing += "print(ai.choose_move(e.Match(e.TabinetRules()).position(0)))"
    assert subprocess.check_output([sys.executable, "-c", without + playing]).strip()
    training = "from cardtable.ai.training.__main__ import main; main()"
    done = subprocess.run([sys.executable, "-c", without + training], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and "`train` extra" in done.stderr and not any(tmp_path.iterdir())


def test_in_training_a_fresh_policy_starts_far_behind_the_frozen_one_that_it_is_to_exploit_and_gains_on_it():
    at_first, weights = exploit("tabinet", "tablic", 64, 100, fresh=True)
    later, _ = exploit("tabinet", "tablic", 8000, 100, fresh=True)
    assert at_first < 0.05 and later > 0.15
    assert weights != learned_ai("tabinet").weights_path("tablic").read_bytes()


def test_all_the_weights_together_are_small():
    assert sum(learned_ai(game).weights_path(name).stat().st_size for game, name in MODELS) < 25_000_000


@pytest.mark.parametrize(("game", "name"), MODELS)
def test_a_model_serves_its_usual_table_and_is_saved_as_it_was_loaded(game, name):
    learned = learned_ai(game)
    assert learned.ladder(*learned.courses[name].usual_table).model == name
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
        (lambda data: data.replace(b"[256,", b"[100,", 1), "widths"),
        (lambda data: data.replace(b'"widths"', b'"shapes"', 1), "an earlier release: train again"),
        (lambda _: b"", "not a weights file"),
        (lambda data: data[:-100], "cut short"),
        (lambda data: data[:5000] + bytes(10) + data[5010:], "damaged|cut short"),
    ],
)
def test_weights_for_another_game_or_layout_are_refused(spoil, words):
    learned = learned_ai("tabinet")
    with pytest.raises(WeightsError, match=words):
        load_model(learned.features, spoil(learned.weights_path("tabinet").read_bytes()))
