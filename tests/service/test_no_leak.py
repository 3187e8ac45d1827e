"""Two matches that differ only in cards that seat 0 never sees must look the same to it, and to a spectator."""

import random
from dataclasses import asdict
from functools import partial

import grpc
import pytest

from cardtable.engine import Match
from cardtable.engine.deals import shuffled
from cardtable.engine.games import GAMES
from tests.engine.twins import TWINS
from tests.support.matches import AUCTION_PRESETS, deck, lively_move

ONLOOKERS = (0, "spectator", "owner")


def twin_deck(game, players, length, seed):
    """A twin of the seed's deck, with other cards in the other hands and the stock, and a script legal on both."""
    rng, rules = random.Random(seed), GAMES[game].rules()
    first = shuffled(GAMES[game].pack(rules), seed, 1)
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
        "bid:400",
        "give:AS",
        "bury:AS",
        "throw-in",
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
        one, other = (everything_seat_0_can_learn(table, deck(game)) for table in tables)
        assert one == other
        mover = tables[0].state().position.to_move
        one, other = (scrubbed(table.move(move)) for table in tables)
        assert one == other or mover != 0
    assert tables[0].state(1).position.hand != tables[1].state(1).position.hand


def options(rules):
    return {"variant": f"VARIANT_{rules.variant.upper()}"}


def auction_pair(rules, seed):
    """Two decks and scripts in which seat 1 wins the bid, and which differ in all that seat 0 may not see of it.

    The naive twin, and not the code under test, says what seat 0 sees.
    """
    rng, players = random.Random(seed), rules.usual_players

    def run(cards, choose):
        twin, script, seen = TWINS["auction"](players, [cards], **asdict(rules)), [], []
        while sum(map(len, twin.won)) < players:
            legal = sorted(twin.legal_moves())
            if (move := choose(twin, legal, len(script))) not in legal or move == "throw-in":
                return None
            script.append(move)
            twin.play(move)
            kitty = [] if twin.phase == "bid" else sorted(twin.dabb)
            seen.append((sorted(twin.hands[0]), twin.to_move, [+shown for shown in twin.shown], kitty))
        return script, seen, twin

    def freely(twin, legal, _):
        if twin.phase == "bid":
            return f"bid:{rules.least_bid}" if twin.to_move == 1 else "pass"
        return rng.choice([move for move in legal if move[:5] not in ("durch", "throw")] or legal)

    def alike(twin, legal, made):
        return freely(twin, legal, made) if twin.phase in ("give", "bury") else script[made]

    while not (found := run(first := rng.sample(rules.pack, len(rules.pack)), freely)):
        pass
    (script, expected, before), second, best = found, first, None
    for _ in range(20_000):
        trial, (i, j) = list(second), rng.sample(range(rules.hand_size, len(first)), 2)
        trial[i], trial[j] = trial[j], trial[i]
        if (found := run(trial, alike)) and found[1] == expected:
            second, best = trial, found
            hands_differ = all(sorted(found[2].hands[s]) != sorted(before.hands[s]) for s in range(1, players))
            if hands_differ and (sorted(found[0]) != sorted(script) or rules.variant == "double_deck"):
                return (first, script), (second, best[0])
    return auction_pair(rules, seed + 1000)


@pytest.mark.parametrize("preset", AUCTION_PRESETS)
def test_cards_passed_or_buried_change_nothing_that_another_seat_is_told(local_server, preset):
    rules = AUCTION_PRESETS[preset]
    pair = auction_pair(rules, 1)
    seats = [{}] * rules.usual_players
    tables = [local_server.api.create("auction", seats, options(rules), decks=[{"cards": cards}]) for cards, _ in pair]
    for moves in zip(*(script for _, script in pair), strict=True):
        one, other = (everything_seat_0_can_learn(table, rules.pack) for table in tables)
        assert one == other
        mover = tables[0].state().position.to_move
        one, other = (scrubbed(table.move(move)) for table, move in zip(tables, moves, strict=True))
        assert one == other or mover != 0
    histories = [table.state(1).position.history for table in tables]
    assert histories[0] != histories[1] or preset == "double-deck-pinochle"


@pytest.mark.parametrize("preset", ["binokel", "kreuzbinokel", "cutthroat-pinochle"])
def test_the_kitty_changes_nothing_until_it_is_shown(local_server, preset):
    rules = AUCTION_PRESETS[preset]
    first, own = shuffled(rules.pack, 1, 1), rules.hand_size
    decks, seats = (first, first[:own] + first[own:][::-1]), [{}] * rules.usual_players
    tables = [local_server.api.create("auction", seats, options(rules), decks=[{"cards": cards}]) for cards in decks]
    for move in ("bid:250", "bid:260", "bid:270" if rules.is_binokel else "pass"):
        one, other = (everything_seat_0_can_learn(table, rules.pack) for table in tables)
        assert one == other
        for table in tables:
            table.move(move)
