"""Set-ups, decks and scripted play, shared by the tests of every layer."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import astuple, fields

from cardtable.engine import PRESETS, AuctionRules, Bid, BinoklisRules, Follower, Match, RulesError, TabinetRules
from cardtable.engine.games import GAMES

TABINET_SETUPS = [
    (TabinetRules(target=target, partnerships=partners), players)
    for players, partners in [(2, False), (3, False), (4, False), (4, True)]
    for target in (1, 21, 51)
]
BINOKLIS_SETUPS = [
    (BinoklisRules(target=target, hand_size=size, partnerships=partners, spade_double=spades), players)
    for players, partners in [(2, False), (3, False), (4, False), (4, True)]
    for size, target, spades in [
        (12, 1000, False),
        (12, 400, True),
        (11, 10, False),
        (10, 300, True),
        (9, 300, False),
        (8, 300, False),
        (7, 300, True),
        (6, 200, False),
    ]
]
CHOICES = {
    TabinetRules: {"target": (5, 21, 51), "double_ten": "CDHS", "refusals": (0, 1, 2), "deals": (0, 0, 0, 2)},
    BinoklisRules: {
        "target": (100, 300, 600),
        "hand_size": range(6, 13),
        "double_points": (10, 40, 80, 120, 300),
        "grand_points": (40, 80, 180, 300),
        "must_beat": ("never", "trump_leads", "always"),
        "round_up_from": range(1, 10),
        "deals": (0, 0, 0, 2),
    },
    AuctionRules: {
        "variant": ("single_deck", "double_deck", "cutthroat", "binokel", "kreuzbinokel"),
        "target": (50, 300, 600),
        "deals": (1, 2, 3),
        "counting": ("graded", "fives", "tens", "ones"),
        "least_bid": (10, 20, 150, 200),
        "stuck_bid": (10, 100, 140),
        "cards_passed": range(5),
        "must_beat": ("never", "trump_leads", "always"),
        "least_meld": (6, 20, 60),
        "least_trick_points": (6, 20, 60),
        "misdeal": ("never", "poor_hand", "poor_and_aceless"),
        "throw_in_bonus": (0, 10, 50),
    },
}


def random_setup(kind, rng):
    """Any combination of all the options that can go together. One with no listed choices is true or false."""
    if kind is AuctionRules:
        return _random_auction(rng)
    while True:
        rules = kind(**{field.name: rng.choice(CHOICES[kind].get(field.name, (False, True))) for field in fields(kind)})
        with suppress(RulesError):
            rules.sides(players := rng.randint(2, 4))
            return rules, players


def _random_auction(rng):
    """Few of its options suit every variant, so they are added one at a time."""
    choices = CHOICES[AuctionRules]
    rules = AuctionRules(variant=rng.choice(choices["variant"]))
    for name in ("counting", *(field.name for field in fields(rules) if field.name not in ("variant", "counting"))):
        if rng.random() < 0.5:
            with suppress(RulesError):
                rules = rules.with_options(**{name: rng.choice(choices.get(name, (False, True)))})
    return rules if rules.deals else rules.with_options(target=min(rules.target, 30 * rules.ten)), rules.usual_players


AUCTION_PRESETS = {name: rules for name, rules in PRESETS.items() if rules.game == "auction"}
HOUSE_SETUPS = [(rules, players) for rules in PRESETS.values() if rules.game != "auction" for players in (2, 3)]
HOUSE_SETUPS += [(rules.with_options(deals=3), rules.usual_players) for rules in AUCTION_PRESETS.values()]
HOUSE_SETUPS += [
    random_setup(kind, random.Random(seed)) for kind in CHOICES for seed in range(8 if kind is AuctionRules else 16)
]
SETUPS = TABINET_SETUPS + BINOKLIS_SETUPS + HOUSE_SETUPS

# Two Binoklis hands. The first has both nines of hearts, and wins a trick with AC.
NINES = "AC 9H 9H KS JD 9C 9C JC JC QC QC TS  TC 9D 9D JD QD QD KD KD TD TD AD AD"


def setup_name(value):
    if isinstance(value, int):
        return f"{value}-players"
    return "-".join([value.game, *map(str, astuple(value))])


def deck(game, top="", bottom=""):
    """A deck that starts and ends with these cards, with the rest of the pack in order between."""
    top, bottom = top.split(), bottom.split()
    rest = Counter(GAMES[game].pack(GAMES[game].rules())) - Counter(top + bottom)
    return [*top, *rest.elements(), *bottom]


def played(match, moves):
    for move in moves.split():
        match.play(move)
    return match


def notation(match):
    return {str(move) for move in match.legal_moves()}


def lively_move(match, rng):
    """A random move, leaning to melds and captures so that they are well covered and tables stay small."""
    moves = match.legal_moves()
    if match.rules.game == "auction":
        return _modest_move(moves, rng)
    lively = [move for move in moves if getattr(move, "capture", str(move) != "draw")]
    return rng.choice(lively if lively and rng.random() < 0.8 else moves)


def _modest_move(moves, rng):
    """Mostly a pass or the least bid, and seldom giving up, so that bids are often made and matches end."""
    if rng.random() < 0.04:
        return rng.choice(moves)
    if bids := [move for move in moves if isinstance(move, Bid)]:
        return bids[0] if rng.random() < 0.25 else moves[0]
    return rng.choice([move for move in moves if hasattr(move, "card") or hasattr(move, "suit")] or moves)


def random_play(rules, players, seed):
    """Yield one match before each of its moves."""
    rng = random.Random(seed)
    match = Match(rules, players, seed=seed)
    while match.result is None:
        yield match
        match.play(lively_move(match, rng))


def big_table(cards, seed=0, rules=None):
    """A two-player Tabinet match in which nobody has captured until the table has this many cards."""
    match = Match(rules or TabinetRules(), seed=seed)
    while len((position := match.position(match.to_move)).table) < cards:
        match.play(position.hand[0])
    return match


_WORDS = ("trump_card", "trump", "phase", "contract")


def completed(rules, **given):
    """A position written by hand. A string is a list of cards, unless the field is one word."""
    game = GAMES[rules.game]
    lists = {name: tuple(v.split()) for name, v in given.items() if isinstance(v, str) and name not in _WORDS}
    return game.partial_position(rules, given | lists, game.info_set).complete()


def seen_in(events, question):
    """The cards that answer a follower's question, from the events that its seat was shown."""
    kinds = {"hand": "CardsDealt", "draw": "CardsDealt", "table": "TableDealt", "trump": "TrumpTurned"}
    kinds |= {"kitty": "KittyTaken", "meld": "MeldsShown", "open_hand": "HandShown", "laid": "Melded"}
    for event in events:
        if type(event).__name__ == kinds[question.sight] and question.seat in (None, getattr(event, "seat", None)):
            return event.laid if question.sight == "laid" else getattr(event, "cards", None) or _turned(event)
    raise AssertionError(f"nothing answers {question}")


def _turned(event):
    return (event.card,) if hasattr(event, "card") else ()


def followed(match, seat, choose):
    """Plays a match out. Before each move and at the end, yields a follower that has been told what the seat saw."""
    follower, events = Follower(match.rules, match.players, seat=seat), match.opening_events()
    told = [events[0]]
    while True:
        events = [event.seen_by(seat) for event in events]
        while question := follower.question:
            cards = seen_in(events, question)
            assert Counter(cards) <= Counter(question.candidates)
            told += follower.see(cards)
        assert told == events
        yield follower
        if match.result:
            return
        events = match.play(choose(match))
        told = follower.play(events[0].seen_by(seat).move)
