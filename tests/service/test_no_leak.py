"""Two matches that differ only in cards that seat 0 never sees must look the same to it, and to a spectator."""

import random
from functools import partial

import grpc
import pytest

from cardtable.engine import Match
from cardtable.engine.deals import shuffled
from cardtable.engine.games import GAMES
from tests.engine.twins import TWINS
from tests.support.matches import lively_move

ONLOOKERS = (0, "spectator", "owner")


def twin_deck(game, players, length, seed):
    """A twin of the seed's deck, with other cards in the other hands and the stock, and a script legal on both."""
    rng, rules = random.Random(seed), GAMES[game].rules()
    first = shuffled(GAMES[game].pack, seed, 1)
    match, script = Match(rules, players, decks=[first]), []
    for _ in range(length):
        script.append(str(lively_move(match, rng)))
        match.play(script[-1])

    def run(cards):
        """What seat 0 sees, according to the naive twin and not the code under test; and where the cards end up."""
        twin, seen = TWINS[game](players, [cards]), []
        for move in [*script, None]:
            face_up = [[up.card for up in ups] for ups in getattr(twin, "face_up", ())]
            seen.append((sorted(twin.hands[0]), list(getattr(twin, "table", ())), face_up))
            if move:
                legal = twin.legal_moves() if game == "binoklis" else [*twin.hands[twin.to_move], "refuse"]
                if move not in legal and move[:2] not in legal:
                    return None, twin
                twin.play(move)
        return seen, twin

    turned = min(12 * players, 47) if game == "binoklis" else None
    places = [place for place in range(len(first)) if place != turned]
    second, (expected, before) = list(first), run(first)
    for _ in range(600):
        trial, (i, j) = list(second), rng.sample(places, 2)
        trial[i], trial[j] = trial[j], trial[i]
        second = trial if run(trial)[0] == expected else second
    after = run(second)[1]
    assert all(sorted(after.hands[seat]) != sorted(before.hands[seat]) for seat in range(1, players))
    assert after.stock != before.stock or not after.stock
    return second, script


def scrubbed(reply):
    for name in ("match_id", "server_time", "expires_at"):
        reply.state.ClearField(name)
    return reply


def outcome(call, *arguments, **fields):
    try:
        reply = call(*arguments, **fields)
    except grpc.RpcError as error:
        return error.code(), error.details(), error.trailing_metadata()
    return scrubbed(reply) if hasattr(reply, "state") else reply


def first_signal(table, who):
    watch = table.WatchMatch(who, with_signals=True)
    signals = next(reply.signals for reply in watch if reply.signals)
    watch.cancel()
    return list(signals)


def everything_seat_0_can_learn(table, pack):
    version, everyone = table.state().version, [{}] * len(table.state().seats)
    record = table.GetRecord(0).record
    record.ClearField("match_id")
    tries = [
        *list(dict.fromkeys(pack))[version % 3 :: 3],
        "refuse",
        "claim",
        "run",
        "binoklis",
        "four:A",
        "AS:AC",
        "KH:KS",
    ]
    return [
        record,
        *(outcome(table.GetState, who, after_version=0, with_effects=True) for who in ONLOOKERS),
        outcome(lambda: next(table.WatchMatch(0, after_version=0))),
        *(outcome(lambda who=who: list(table.ReplayMatch(who, seat=1))) for who in ONLOOKERS),
        *(outcome(table.ForkMatch, who, after_moves=version, seats=everyone) for who in ONLOOKERS),
        *(outcome(first_signal, table, who) for who in ONLOOKERS),
        *(outcome(table.MakeMove, 0, expected_version=version, notation=move, validate_only=True) for move in tries),
        *(
            outcome(table.SuggestMove, 0, bot={"name": name}, seed=7, budget={"iterations": 300})
            for name in ("random", "greedy", "plain", "easy", "level7", "hard")
        ),
    ]


@pytest.mark.parametrize(
    ("game", "players", "length"),
    [
        ("tabinet", 2, 27),
        ("tabinet", 3, 22),
        ("tabinet", 4, 13),
        ("binoklis", 2, 20),
        ("binoklis", 3, 24),
        ("binoklis", 4, 24),
    ],
)
def test_unseen_cards_change_nothing_that_a_seat_is_told(local_server, game, players, length):
    """One match of the pair is dealt from a seed, and the other from a stacked deck."""
    twin, script = twin_deck(game, players, length, seed=players)
    create = partial(local_server.api.create, game, [{}] * players)
    tables = [create(seed=players), create(decks=[{"cards": twin}])]
    for move in script:
        one, other = (everything_seat_0_can_learn(table, GAMES[game].pack) for table in tables)
        assert one == other
        mover = tables[0].state().position.to_move
        one, other = (scrubbed(table.move(move)) for table in tables)
        assert one == other or mover != 0
    assert tables[0].state(1).position.hand != tables[1].state(1).position.hand
