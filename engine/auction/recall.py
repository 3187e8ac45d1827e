"""What a deal's history says of a position that was written by hand."""

from collections.abc import Iterable, Mapping
from typing import Any

from cardtable.engine.auction.moves import Bettel, Bury, Durch, Give, NameTrump
from cardtable.engine.auction.rules import AuctionRules
from cardtable.engine.moves import Play, parse_move
from cardtable.engine.position import unseen_cards
from cardtable.engine.tricks.effects import winning_place, would_win


def named_in(history: Iterable[str]) -> dict[str, str]:
    """The trump or the contract, if the bidder names one in it."""
    for move in map(parse_move, history):
        if isinstance(move, NameTrump):
            return {"trump": move.suit, "contract": "points"}
        if isinstance(move, Durch | Bettel):
            return {"trump": "", "contract": str(move).replace("durch:open", "open_durch")}
    return {}


def recalled(rules: AuctionRules, given: Mapping[str, Any], leader: int) -> dict[str, Any]:
    """The cards exchanged, and the play if the history has it all. `leader` is the seat that led first."""
    moves, seat, found = list(map(parse_move, given["history"])), given["seat"], dict[str, Any]()
    passed = tuple(move.card for move in moves if isinstance(move, Give) and move.card)
    if passed:
        first, second = passed[: rules.cards_passed], passed[rules.cards_passed :]
        found["received"], found["given"] = (first, second) if seat == given["bidder"] else (second, first)
    if buried := tuple(move.card for move in moves if isinstance(move, Bury) and move.card):
        found["buried"] = buried
    cards = [move.card for move in moves if isinstance(move, Play)]
    unseen_cards(rules.pack, {"history": cards})
    if cards and len(cards) // rules.usual_players == rules.hand_size - len(given["hand"]):
        found |= _play_of(rules, cards, given["trump"], leader)
    return found


def _play_of(rules: AuctionRules, cards: list[str], trump: str, leader: int) -> dict[str, Any]:
    players, sides = rules.usual_players, rules.sides(rules.usual_players)
    played, piles = [list[str]() for _ in range(players)], [list[str]() for _ in range(sides)]
    lacking = [set[str]() for _ in range(players)]
    trick: tuple[str, ...] = ()
    for card in cards:
        seat = (leader + len(trick)) % players
        if trick:
            lacking[seat] |= _ruled_out(rules, card, trick, trump)
        played[seat].append(card)
        trick += (card,)
        if len(trick) == players:
            leader = (leader + winning_place(trick, trump)) % players
            piles[leader % sides] += trick
            trick = ()
    by_seat = {"played": played, "piles": piles, "ruled_out": map(sorted, lacking)}
    return {"trick": trick, **{name: tuple(map(tuple, lists)) for name, lists in by_seat.items()}}


def _ruled_out(rules: AuctionRules, card: str, trick: tuple[str, ...], trump: str) -> set[str]:
    led = trick[0][1]
    suits = set() if card[1] == led else {led, trump} - {card[1]}
    is_partners = rules.partnerships and len(trick) - winning_place(trick, trump) == 2
    had_to_beat = rules.must_beat == "always" or (rules.must_beat == "trump_leads" and led == trump)
    failed = had_to_beat and (rules.beat_partner or not is_partners) and not would_win(card, trick, trump)
    return {
        other
        for other in rules.pack
        if other[1] in suits or (failed and other[1] == card[1] and would_win(other, trick, trump))
    }
