"""What must hold of every game, at every player count and option."""

import random
from collections import Counter
from itertools import chain

import pytest

from cardtable.engine import (
    CardsDealt,
    DealScored,
    DealStarted,
    Give,
    IllegalMoveError,
    KittyTaken,
    Match,
    MatchEnded,
    MatchOverError,
    Moved,
    NineExchanged,
    parse_move,
)
from cardtable.engine.games import game_of
from tests import high_card
from tests.high_card.game import register
from tests.support.matches import SETUPS, lively_move, random_play, setup_name

pytestmark = pytest.mark.parametrize(("rules", "players"), SETUPS + high_card.SETUPS, ids=setup_name)


@pytest.fixture(autouse=True)
def third_game(rules, monkeypatch):
    if isinstance(rules, high_card.HighCardRules):
        register(monkeypatch)


def positions(match):
    return [match.position(seat) for seat in (None, *range(match.players))]


def cards_in_play(position):
    return getattr(position, "table", ()) + getattr(position, "trick", ())


def test_cards_are_conserved(rules, players):
    for match in random_play(rules, players, seed=1):
        public, *seats = positions(match)
        _, stock = match._state.hidden_cards()
        cards = chain(stock, cards_in_play(public), *public.piles, *(seat.hand for seat in seats))
        assert Counter(cards) == Counter(game_of(rules).pack(rules))
        assert (public.stock_size, public.hand_sizes) == (len(stock), tuple(len(seat.hand) for seat in seats))


def test_a_loaded_match_is_the_same_and_goes_on_the_same(rules, players):
    for number, match in enumerate(random_play(rules, players, seed=2)):
        if number == 30 and len(match.totals) > 2:
            match.concede(1)
        if number % 3 == 0 and match.result is None:
            loaded, copied = Match.load(match.save()), match.copy()
            assert positions(loaded) == positions(match)
            assert loaded._state.hidden_cards() == match._state.hidden_cards()
            move = match.legal_moves()[-1]
            assert loaded.play(move) == copied.play(move)
            assert loaded.save() == copied.save()
        if match.result:
            break
    assert Match.load(match.save()).result == match.result is not None


def test_there_is_always_a_legal_move_and_its_notation_reads_back(rules, players):
    for match in random_play(rules, players, seed=3):
        moves = match.legal_moves()
        assert len(set(moves)) == len(moves) > 0
        assert [parse_move(str(move)) for move in moves] == moves
    assert (match.legal_moves(), match.to_move) == ([], None)
    with pytest.raises(MatchOverError):
        match.play("AS")


def test_a_card_is_accepted_only_if_listed_and_a_refusal_changes_nothing(rules, players):
    rng = random.Random(4)
    for match in random_play(rules, players, seed=4):
        card = rng.choice(game_of(rules).pack(rules))
        if parse_move(card) not in match.legal_moves():
            before = match.save(), positions(match)
            with pytest.raises(IllegalMoveError, match="you hold|it is time to|throw in"):
                match.play(card)
            assert (match.save(), positions(match)) == before


def test_events_are_enough_to_follow_hands_and_scores(rules, players):
    rng = random.Random(5)
    match = Match(rules, players, seed=5)
    hands = [Counter() for _ in range(players)]
    scores = [0] * len(match.totals)
    events = match.opening_events()
    while True:
        for event in events:
            if isinstance(event, DealStarted):  # an auction game's hands may have been thrown in
                hands = [Counter() for _ in range(players)]
            elif isinstance(event, CardsDealt):
                hands[event.seat].update(event.seen_by(event.seat).cards)
                assert event.seen_by(None).cards == event.seen_by((event.seat + 1) % players).cards == ()
            elif isinstance(event, Moved) and hasattr(event.move, "card"):
                hands[event.seat].subtract([event.move.card])
                if isinstance(event.move, Give):
                    hands[event.seat ^ 2].update([event.move.card])
            elif isinstance(event, KittyTaken):
                hands[event.seat].update(event.cards)
            elif isinstance(event, NineExchanged):
                hands[event.seat].update({event.nine: -1, event.taken: 1})
            elif isinstance(event, DealScored):
                for side, score in enumerate(event.sides):
                    scores[side] += sum(item.points for item in score.items)
                    assert scores[side] == score.total
        assert [+hand for hand in hands] == [Counter(match.position(seat).hand) for seat in range(players)]
        if match.result:
            break
        events = match.play(lively_move(match, rng))
    assert (events[-1], tuple(scores)) == (MatchEnded(match.result), match.totals)


def test_a_deal_sampled_from_any_position_is_one_the_seat_cannot_tell_from_the_real_one(rules, players):
    game = game_of(rules)
    for number, match in enumerate(random_play(rules, players, seed=6)):
        position = match.position(number % players)
        info_set = game.info_set(position)
        hands, stock = info_set.sample(number)
        assert Counter(chain(stock, cards_in_play(position), *position.piles, *hands)) == Counter(game.pack(rules))
        assert (hands[position.seat], tuple(map(len, hands))) == (position.hand, position.hand_sizes)
        assert all(Counter(known) <= Counter(hand) for known, hand in zip(position.known_cards, hands, strict=True))
        if position.seat == match.to_move:
            assert list(map(game.unpack_move, info_set.state.moves()[0])) == match.legal_moves()
            assert info_set.state.totals == match.totals
