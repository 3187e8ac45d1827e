"""Each reader, given mutated input, either accepts it or raises its own error. `./run sanitize` checks the memory."""

import json
import os
import random
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import fields, replace

import pytest
from google.protobuf.message import DecodeError

from cardtable.ai import BOTS, suggest
from cardtable.ai.advice import Budget
from cardtable.ai.bots import advise
from cardtable.ai.search.stop import Stop
from cardtable.engine import EngineError, FaceUpCard, LoadError, Match, NotationError, parse_card, parse_move
from cardtable.engine.binoklis.rules import MELDS
from cardtable.engine.cards import ALL_CARDS
from cardtable.engine.games import GAMES
from cardtable.service.matches import history
from cardtable.service.matches.stored_form import decode
from cardtable.service.matches.stored_pb2 import DealMark
from cardtable.service.matches.views import encode_events, encode_state
from cardtable.service.stores.base import Stored
from cardtable.v1.position_pb2 import Position
from cardtable.wire.errors import ServiceError
from cardtable.wire.positions import complete_position, write_position
from tests.support.matches import SETUPS, big_table, random_play
from tests.support.stored import stored_matches

PIECES = [*ALL_CARDS, *"AT19KCDHS♠♥\ufe0f :+-\0\n\ud800é١", "10", "claim", "refuse", "run", "marriage", "four", "eight"]
NUMBERS = [-(2**31), -1, 0, 1, 2, 3, 4, 5, 6, 12, 13, 48, 52, 255, 1000, 2**31 - 1]


@pytest.fixture
def rng(long):
    """The long form starts from a new seed each time. FUZZ_SEED repeats one."""
    seed = int(os.environ.get("FUZZ_SEED", random.randrange(2**32) if long else 0))
    print(f"FUZZ_SEED={seed}")
    return random.Random(seed)


@pytest.fixture
def rounds(long):
    return range(200_000 if long else 4000)


@pytest.fixture(scope="module")
def matches():
    found = [match.copy() for setup in SETUPS[::3] for match in random_play(*setup, seed=1)]
    return found[::7] + [big_table(cards) for cards in (20, 40, 51)] * 10


def mutate_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        pieces = [b"", rng.randbytes(1), bytes([rng.randrange(6)]), data[other : other + rng.randint(1, 8)]]
        data[at : at + rng.choice([0, 1, 1, 1, 2, 4])] = rng.choice(pieces)
    return bytes(data)


def mutate_value(value, rng, filler=None):
    """Keeps a value's shape, so that it gets past the outer checks."""
    if isinstance(value, tuple | list):
        items, at = list(value), rng.randrange(len(value) or 1)
        choice = rng.randrange(5) if items else 0
        if choice == 0:
            items.insert(at, rng.choice(items or [filler or rng.choice(ALL_CARDS)]))
        elif choice == 1:
            del items[at]
        elif choice == 2:
            rng.shuffle(items)
        else:
            items[at] = mutate_value(items[at], rng, filler)
        return type(value)(items)
    if isinstance(value, FaceUpCard):
        return rng.choice([replace(value, card=rng.choice(ALL_CARDS)), replace(value, melds=(rng.choice(MELDS),))])
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | None):
        return rng.choice([*NUMBERS, (value or 0) + 1, (value or 0) - 1])
    if isinstance(value, str):
        return rng.choice(PIECES) if len(value) < 4 else mutate_bytes(value.encode(), rng).decode(errors="replace")
    return value


def assert_usable(match):
    for seat in (None, *range(match.players)):
        match.position(seat)
    if match.result is None:
        assert match.play(match.legal_moves()[-1])


def test_cards(rng, rounds):
    for _ in rounds:
        try:
            assert parse_card("".join(rng.choices(PIECES, k=rng.randint(0, 3)))) in ALL_CARDS
        except NotationError as error:
            assert str(error).isprintable()  # noqa: PT017


def test_moves(rng, rounds, matches):
    outcomes = Counter()
    for _ in rounds:
        match = rng.choice(matches).copy()
        position, before = match.position(match.to_move), match.save()
        table = getattr(position, "table", ())
        text = rng.choice([
            "".join(rng.choices(PIECES, k=rng.randint(0, 5))),
            mutate_bytes(str(rng.choice(match.legal_moves())).encode(), rng).decode(errors="replace"),
            f"{rng.choice(position.hand)}:{'+'.join(rng.sample(table, rng.randint(0, len(table))))}".rstrip(":"),
        ])  # fmt: skip
        try:
            [moved, *_] = match.play(text)
        except EngineError as error:
            outcomes[type(error)] += 1
            assert match.save() == before
        else:
            outcomes["played"] += 1
            assert parse_move(str(moved.move)) == moved.move
    assert len(outcomes) == 3


def test_packed_moves(rng, rounds, matches):
    for _ in rounds:
        state = rng.choice(matches)._state.copy()
        listed, more = state.moves()
        packed = rng.choice([rng.getrandbits(64), rng.getrandbits(6), rng.choice(listed) ^ 1 << rng.randrange(64)])
        assert more or (state.play(packed) is not None) == (packed in listed)


def altered(position, rng):
    for _ in range(rng.choice([1, 1, 2, 3])):
        name = rng.choice(fields(position)).name
        filler = FaceUpCard("KS", ("marriage:S",)) if name == "face_up" else None
        position = replace(position, **{name: mutate_value(getattr(position, name), rng, filler)})
    return position


def test_positions_with_fields_dropped_or_altered(rng, rounds, matches):
    outcomes = Counter()
    for number in rounds[: len(rounds) // 4]:
        match = rng.choice(matches)
        position = match.position(match.to_move)
        message = write_position(position)
        if number % 2:
            with suppress(
                TypeError, ValueError, AttributeError, OverflowError
            ):  # some values do not fit the wire at all
                message = write_position(altered(position, rng))
        share = rng.choice([0, 0.1, 0.3, 0.6])
        for part in (getattr(message, position.rules.game), message):
            for field, _ in part.ListFields():
                if rng.random() < share / (5 if field.name in ("hand", "trump_card", "binoklis") else 1):
                    part.ClearField(field.name)
        data = message.SerializeToString()
        try:
            found = complete_position(Position.FromString(data if number % 5 else mutate_bytes(data, rng)))
            advice = advise(found.position, rng.choice(BOTS), Budget(40, 10), number, Stop(), worlds=found.worlds)
        except (EngineError, ServiceError, DecodeError):
            outcomes["refused"] += 1
        else:
            outcomes["advised"] += 1
            for position in (found.position, *found.worlds[:2]):
                game = GAMES[position.rules.game]
                for suggestion in advice.suggestions:
                    assert game.info_set(position).resume(position, 1).play(game.pack_move(suggestion.move)) is not None
    assert min(outcomes["refused"], outcomes["advised"]) > outcomes.total() // 10


def test_positions(rng, rounds, matches):
    outcomes = Counter()
    for number in rounds:
        match = rng.choice(matches)
        position = match.position(match.to_move)
        try:
            position = altered(position, rng)
            advice = suggest(position, rng.choice(BOTS), iterations=20, seed=number)
        except (EngineError, ServiceError, DecodeError):
            outcomes["refused"] += 1
        else:
            outcomes["advised"] += 1
            assert all(getattr(s.move, "card", position.hand[0]) in position.hand for s in advice.suggestions)
    assert min(outcomes["refused"], outcomes["advised"]) > len(rounds) // 20


def test_saved_matches(rng, rounds, matches):
    opened = 0
    for number in rounds:
        data = rng.choice(matches).save()
        data = mutate_bytes(data, rng) if number % 2 else json.dumps(mutate_value(json.loads(data), rng)).encode()
        try:
            match = Match.load(data)
        except LoadError:
            continue
        opened += 1
        assert_usable(match)
    assert opened > len(rounds) // 100


def test_stored_matches(rng, rounds):
    """The checksum would stop nearly every mutation, so most are given a right one."""
    fixtures, opened = [stored for _, stored in stored_matches()], 0
    for number in rounds[::4]:
        stored = rng.choice(fixtures)
        snapshot, log = stored["snapshot"], list(stored["log"])
        if rng.random() < 0.7:
            body = mutate_bytes(snapshot[5:], rng)
            snapshot = (
                snapshot[:1] + zlib.crc32(body).to_bytes(4) + body if number % 10 else mutate_bytes(snapshot, rng)
            )
        else:
            at = rng.randrange(len(log))
            log[at] = mutate_bytes(log[at], rng)
        try:
            live = decode("0" * 24, Stored(b"", snapshot, 0))
            steps = [step for step, _, _ in history.replayed(live, DealMark(version=1), log)]
            list(encode_events(live, steps[-5:], 0))
            encode_state(live, 0, 0, with_effects=True)
        except ServiceError as error:
            assert error.reason in ("MATCH_CORRUPT", "NEWER_FORMAT")  # noqa: PT017
        else:
            opened += 1
    assert opened > len(rounds) // 100
