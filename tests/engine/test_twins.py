import random
from dataclasses import asdict
from itertools import count

import pytest

from cardtable.engine import BinoklisRules, IllegalMoveError, Match, Play, TabinetRules
from cardtable.engine.deals import shuffled
from cardtable.engine.games import GAMES
from tests.engine.twins import TWINS
from tests.engine.twins.tabinet import can_take, captures
from tests.support.matches import (
    AUCTION_PRESETS,
    CHOICES,
    SETUPS,
    big_table,
    lively_move,
    notation,
    random_setup,
    setup_name,
)


def play_side_by_side(rules, players, decks, rng, choose=lively_move):
    match = Match(rules, players, decks=decks)
    twin = TWINS[rules.game](players, decks, **asdict(rules))
    while twin.winners is None:
        assert match.to_move == twin.to_move
        assert sorted(match.position(match.to_move).hand) == sorted(twin.hands[twin.to_move])
        if len(getattr(twin, "table", ())) <= 9:  # beyond that the twin takes too long to list them
            assert sorted(map(str, match.legal_moves())) == sorted(twin.legal_moves())
        if rng.random() < 0.002:
            side = rng.randrange(len(match.totals))
            match.concede(side)
            twin.concede(side)
        else:
            move = str(choose(match, rng))
            match.play(move)
            twin.play(move)
        assert list(match.totals) == twin.totals()
    assert list(match.result.winners) == twin.winners
    return match.deal_number


@pytest.mark.parametrize(("rules", "players"), SETUPS, ids=setup_name)
def test_the_engine_agrees_with_its_twin(rules, players):
    for seed in range(6):
        decks = [shuffled(GAMES[rules.game].pack(rules), seed, n) for n in range(rules.last_deal or 40)]
        play_side_by_side(rules, players, decks, random.Random(seed))


@pytest.mark.parametrize("kind", CHOICES)
def test_they_agree_over_many_more_combinations_of_options(kind):
    for seed in range(100, 250):
        rules, players = random_setup(kind, rng := random.Random(seed))
        decks = [shuffled(GAMES[rules.game].pack(rules), seed, n) for n in range(rules.last_deal or 30)]
        play_side_by_side(rules, players, decks, rng)


@pytest.mark.long
@pytest.mark.parametrize("preset", AUCTION_PRESETS)
def test_they_agree_over_100_000_deals_of_an_auction_game(preset):
    rules, deals, seeds = AUCTION_PRESETS[preset], 0, count()
    while deals < 100_000:
        seed = next(seeds)
        rules = rules.with_options(deals=seed % 2 * 10)
        decks = [shuffled(rules.pack, seed, n) for n in range(rules.last_deal)]
        deals += play_side_by_side(rules, rules.usual_players, decks, random.Random(seed))


@pytest.mark.parametrize("preset", AUCTION_PRESETS)
def test_they_agree_on_auction_hands_that_are_full_of_melds_or_poor(preset):
    for seed in range(60):
        rng, rules = random.Random(seed), AUCTION_PRESETS[preset].with_options(deals=3)
        extras = {"bettel": True, "sevens": seed % 2 == 0} if rules.is_binokel else {"misdeal": "poor_hand"}
        rules = rules.with_options(**extras, run_extras=len(rules.pack) == 48 and seed % 2 == 1)
        liked = rng.choice(["KQ", "QJ", "KQS", "JQSD", "AKH", "T", "9", "H", "A"])
        decks = [sorted(rules.pack, key=lambda c: rng.random() - 0.7 * len(set(c) & set(liked))) for _ in range(3)]
        play_side_by_side(rules, rules.usual_players, decks, rng)


def hoard(match, rng):
    """Declare whenever possible, and throw nines and tens first."""
    moves = match.legal_moves()
    melds = [move for move in moves if not isinstance(move, Play)]
    return rng.choice(melds or [move for move in moves if move.card[0] in "9T"] or moves)


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize(
    "options", [{}, {"spade_double": True}, {"double_points": 300, "grand_points": 80}, {"grand_points": 40}], ids=str
)
def test_they_agree_on_hands_full_of_overlapping_melds(players, options):
    rules = BinoklisRules(target=2500, **options)
    for seed in range(12):
        rng = random.Random(seed)

        def clumped(rng=rng):
            liked = rng.choice(["KQ", "QJ", "KQS", "JQSD", "AKH"])
            return sorted(GAMES["binoklis"].pack(rules), key=lambda c: rng.random() - 0.6 * len(set(c) & set(liked)))

        play_side_by_side(rules, players, [clumped() for _ in range(40)], rng, hoard)


@pytest.mark.parametrize("seed", range(8))
def test_on_a_crowded_table_the_list_is_complete_exactly_when_it_says_so(seed):
    match = big_table(10 + seed % 4, seed)
    position = match.position(match.to_move)
    legal = {*position.hand, *(move for card in position.hand for move in captures(card, position.table))}
    assert match.more_legal_moves == (len(legal) > 256)
    assert notation(match) <= legal
    assert match.more_legal_moves or notation(match) == legal


def test_they_agree_on_which_sets_can_be_captured():
    rng = random.Random(1)
    verdicts = {True: 0, False: 0}
    for seed in count():
        match = big_table(36, seed, TabinetRules(target=1000))
        position = match.position(match.to_move)
        for _ in range(200):
            card = rng.choice(position.hand)
            low = [other for other in position.table if other[0] in "A23456789T"]
            cards = rng.sample(low, rng.randint(1, 9))
            try:
                accepted = bool(match.copy().play(Play(card, cards)))
            except IllegalMoveError:
                accepted = False
            assert accepted == can_take(card, cards), (card, cards)
            verdicts[accepted] += 1
        if min(verdicts.values()) > 150:
            break
