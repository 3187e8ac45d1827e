import random

import pytest

from cardtable.ai.arena.entrants import player_for
from cardtable.engine import Match, legal_moves
from cardtable.engine.games import GAMES


@pytest.fixture
def pyspiel():
    import pyspiel

    import cardtable.ai.openspiel  # noqa: F401

    return pyspiel


@pytest.mark.parametrize(
    "name",
    [
        "cardtable_binoklis",
        "cardtable_binoklis(players=3,nine_exchange=True,must_beat=always)",
        "cardtable_tabinet",
        "cardtable_tabinet(players=4,partnerships=True,target=9)",
        "cardtable_auction",
        "cardtable_binokel(bettel=True)",
    ],
)
def test_the_games_pass_random_sim_test(pyspiel, name):
    game = pyspiel.load_game(name)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    assert game.new_initial_state().is_chance_node()


@pytest.mark.parametrize("game", GAMES)
def test_a_resampled_state_looks_the_same_to_its_seat_and_hides_other_cards(pyspiel, game):
    state, rng, varied = pyspiel.load_game(f"cardtable_{game}").new_initial_state(), random.Random(1), 0
    while not state.is_terminal():
        if (seat := state.current_player()) >= 0:
            other = state.resample_from_infostate(seat, rng.random)
            assert other.information_state_string(seat) == state.information_state_string(seat)
            assert other.information_state_tensor(seat) == state.information_state_tensor(seat)
            watching = state.resample_from_infostate(seat ^ 1, rng.random)
            assert watching.information_state_tensor(seat ^ 1) == state.information_state_tensor(seat ^ 1)
            assert other.legal_actions() == state.legal_actions()
            varied += str(other) != str(state)
        state.apply_action(rng.choice(state.legal_actions()))
    assert varied > 10 and sum(state.returns()) == 0


def test_a_card_given_to_a_partner_shows_in_no_rivals_information_state(pyspiel):
    state = pyspiel.load_game("cardtable_auction").new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[0])
    while not state.action_to_string(state.legal_actions()[0]).startswith("give"):
        state.apply_action(state.legal_actions()[0])
    one, other = (state.child(action) for action in state.legal_actions()[:2])
    for seat in range(4):
        is_a_rival = seat % 2 != state.current_player() % 2
        assert (one.information_state_string(seat) == other.information_state_string(seat)) == is_a_rival
        assert (one.information_state_tensor(seat) == other.information_state_tensor(seat)) == is_a_rival


@pytest.mark.parametrize("game", GAMES)
def test_its_ismcts_can_enter_the_arena(game):
    position = Match(GAMES[game].rules(), seed=1).position(0)
    assert player_for("openspiel@20", game)(position, 1) in legal_moves(position)


@pytest.mark.parametrize("game", GAMES)
def test_the_public_observer_shows_no_hand(pyspiel, game):
    from open_spiel.python.observation import make_observation

    game, rng = pyspiel.load_game(f"cardtable_{game}"), random.Random(1)
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(rng.choice(state.legal_actions()))
    other = state.resample_from_infostate(0, rng.random)
    public, private = (
        make_observation(game, pyspiel.IIGObservationType(perfect_recall=False, public_info=True, private_info=kind))
        for kind in (pyspiel.PrivateInfoType.NONE, pyspiel.PrivateInfoType.SINGLE_PLAYER)
    )
    assert public.string_from(state, 1) == public.string_from(other, 1) == public.string_from(state, 0)
    assert private.string_from(state, 1) != private.string_from(other, 1)

    def tensor(observer, of):
        observer.set_from(of, 1)
        return observer.tensor.tolist()

    assert tensor(public, state) == tensor(public, other) and tensor(private, state) != tensor(private, other)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("kind", ["INFORMATION_STATE", "OBSERVATION"])
def test_its_rl_environment_plays_whole_episodes(pyspiel, game, kind):
    from open_spiel.python import rl_environment

    env = rl_environment.Environment(f"cardtable_{game}", observation_type=rl_environment.ObservationType[kind])
    env.seed(1)
    step, rng, seen = env.reset(), random.Random(1), set()
    while not step.last():
        seat = step.observations["current_player"]
        seen.add(tuple(tensor := step.observations["info_state"][seat]))
        assert (len(tensor),) == env.observation_spec()["info_state"]
        step = env.step([rng.choice(step.observations["legal_actions"][seat])])
    assert len(seen) >= (12 if game == "auction" else 48) and sum(step.rewards) == 0


def test_a_preset_takes_an_option_that_is_the_default_of_another(pyspiel):
    rules = pyspiel.load_game("cardtable_binokel(durch=False,target=1500)").rules
    assert (rules.variant, rules.durch, rules.target) == ("binokel", False, 1500)
