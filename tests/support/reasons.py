"""Checks what a reason says against the engine, in a match whose hidden cards are known."""

from collections import Counter
from itertools import chain

import pytest

from cardtable.engine import Bid, Match, Play, TrickWon
from cardtable.engine.auction.rules import CARD_POINTS
from cardtable.engine.auction.values import melds_in
from cardtable.engine.binoklis.values import cards_of_meld, points_of, points_of_meld
from cardtable.engine.games import game_of
from cardtable.engine.match import state_of
from cardtable.engine.tabinet.values import points_of as tabinet_points
from cardtable.engine.tricks.effects import beats, winning_place
from tests.engine.twins.tabinet import can_take

CHECKS = {}
FIGURES = {"gains_later", "loses_later", "wins_more_often", "wins_less_often", "slightly_better", "slightly_worse"}
NO_FACTS = FIGURES | {"tied", "only_move", "no_loss_found"}


def checks(*codes):
    return lambda check: CHECKS.update(dict.fromkeys(codes, check))


def check(match: Match, advice, found, reason):
    """`reason` is one of those of the suggestion `found`. Fails if it is false."""
    best, by_move = advice.suggestions[0], {each.move: each for each in advice.suggestions}
    assert found is best or reason.compared_with in (None, best.move)
    worse = by_move[reason.compared_with] if found is best and reason.compared_with else found
    code = reason.code if reason.code in CHECKS else reason.code.removeprefix("misses_")
    CHECKS[code](Case(match, advice, best, worse, reason), reason)


class Case:
    def __init__(self, match, advice, better, worse, reason):
        self.match, self.advice, self.better, self.worse = match, advice, better, worse
        self.position = position = match.position(match.to_move)
        self.rules, self.side, self.hand = position.rules, position.side_to_move, Counter(position.hand)
        self.card, self.other = (getattr(each.move, "card", "") for each in (better, worse))
        self.trump = getattr(position, "trump", None) or getattr(position, "trump_card", " ")[1:]
        in_view = (getattr(position, name, ()) for name in ("hand", "table", "trick", "buried"))
        self.unseen = Counter(game_of(self.rules).pack(self.rules)) - Counter(chain(*in_view, *position.piles))
        self.hands = state_of(match).hidden_cards()[0]

    def after(self, suggestion):
        (match := self.match.copy()).play(suggestion.move)
        return match

    def table_after(self, suggestion):
        return {*self.position.table, suggestion.move.card} - {*suggestion.move.capture, *taker(suggestion.move)}

    def trick_won_by(self, suggestion):
        return next(event for event in self.match.copy().play(suggestion.move) if isinstance(event, TrickWon))

    def points(self, *cards):
        if self.rules.game == "tabinet":
            return sum(tabinet_points(card, self.rules) for card in cards)
        if self.rules.game == "binoklis":
            return sum(map(points_of, cards))
        counting = CARD_POINTS[self.rules.counting] if self.position.contract == "points" else {}
        return sum(counting.get(card[0], 0) for card in cards)

    def meld(self, name, hand=None):
        """Its cards and its points."""
        if self.rules.game == "binoklis":
            return cards_of_meld(name, self.trump, self.rules), points_of_meld(name, self.trump, self.rules)
        melds = melds_in(list((hand or self.hand).elements()), self.trump, self.rules)[0]
        return next((meld.cards, meld.points) for meld in melds if meld.name == name)

    def beating(self, card, trump):
        return Counter(each for each in self.unseen.elements() if beats(each, card, trump))

    def is_out_of(self, suit, *, ours):
        sides, seat = len(self.position.totals), self.position.seat
        seats = (other for other in range(len(self.hands)) if other != seat and (other % sides == self.side) == ours)
        return any(all(card[1] != suit for card in self.hands[other]) for other in seats)

    @property
    def winning(self):
        """The best card of the trick so far, and whether it is our side's."""
        place = winning_place(trick := self.position.trick, self.trump)
        seat = (self.position.seat - len(trick) + place) % self.position.players
        return trick[place], seat % len(self.position.totals) == self.side


def taker(move):
    return [move.card] * bool(move.capture)


# Every game


@checks("wins_match", "misses_win")
def _(case, reason):
    assert case.position.seat in case.after(case.better).result.winners


@checks("stays_in", "loses_match")
def _(case, reason):
    assert case.position.seat not in case.after(case.worse).result.winners


@checks("scores_more", "scores_less")
def _(case, reason):
    assert case.better.effect.points - case.worse.effect.points == reason.amount > 0
    assert reason.cards == (case.meld(reason.meld)[0] if reason.meld else getattr(case.better.move, "capture", ()))


@checks("gains_later", "loses_later")
def _(case, reason):
    better, worse = case.better, case.worse
    lead = better.expected_points - worse.expected_points + worse.rival_points - better.rival_points
    assert lead == pytest.approx(reason.amount, abs=0.5) and reason.amount >= 0.1


@checks("wins_more_often", "wins_less_often", "slightly_better", "slightly_worse", "no_loss_found")
def _(case, reason):
    gap = 100 * (case.better.win_probability - case.worse.win_probability)
    assert gap == pytest.approx(reason.amount, abs=0.5) and (reason.amount >= 0.3 or "often" not in reason.code)


@checks("tied")
def _(case, reason):
    assert case.worse.tied_with_best


@checks("only_move")
def _(case, reason):
    assert len(case.advice.suggestions) == 1


# Tabinet


@checks("avoids_burn", "burns")
def _(case, reason):
    assert reason.amount > case.rules.target and case.side not in case.after(case.better).position(None).out


@checks("takes_more_cards", "takes_fewer_cards")
def _(case, reason):
    assert case.better.effect.cards_taken - case.worse.effect.cards_taken == reason.amount > 0


@checks("denies_tabla", "leaves_tabla", "denies_points", "leaves_points")
def _(case, reason):
    position, table = case.position, case.after(case.worse).position(None).table
    held = position.known_cards[(position.seat + 1) % position.players]
    elsewhere = {*position.stock_bottom, *chain(*position.known_cards)} - {*held}
    assert set(reason.unseen) == {card for card in case.unseen if card[0] == reason.unseen[0][0]} - elsewhere
    assert ("holds one" in reason.text) == any(card in held for card in reason.unseen)
    assert set(reason.cards) <= set(table) and can_take(reason.unseen[0], reason.cards)
    is_last = not position.stock_size and sum(position.hand_sizes) == 2
    sweeps = len(reason.cards) == len(table) and (case.rules.last_card_tabla or not is_last)
    assert sweeps == reason.code.endswith("tabla")
    assert min(case.points(*reason.cards, by) for by in reason.unseen) == reason.amount


@checks("denies_captures", "leaves_captures")
def _(case, reason):
    def takers(suggestion):
        (state := state_of(case.match)).play(game_of(case.rules).pack_move(suggestion.move))
        state.rearrange([list(case.unseen)] * case.position.players, state.hidden_cards()[1])
        return {move.card for move in map(game_of(case.rules).unpack_move, state.moves()[0]) if move.capture}

    if sum(case.position.hand_sizes) > 1:
        ours, theirs = takers(case.better), takers(case.worse)
        assert set(reason.unseen) == (ours if reason.code == "denies_captures" else theirs)
        assert len(theirs) - len(ours) == reason.amount > 0


@checks("sets_up", "sets_up_win", "keeps_capture", "takes_later")
def _(case, reason):
    card, *capture = reason.cards
    table = case.table_after(case.better)
    assert card != case.card and case.hand[card] and set(capture) <= table and can_take(card, capture)
    if reason.code.endswith("sets_up"):
        assert case.card in capture and case.points(*reason.cards) == reason.amount
    if reason.code.endswith("sets_up_win"):
        short = case.rules.target - case.after(case.better).totals[case.side] - case.points(*reason.cards)
        rivals_tablas = sum(case.position.tablas) - case.position.tablas[case.side]
        assert short == (set(capture) == table and not rivals_tablas)


@checks("waits_for_more", "waits_for_leftovers", "waits_for_points", "waits_for_target")
def _(case, reason):
    captures = [each.move for each in case.advice.suggestions if each.effect.cards_taken]
    assert not case.better.move.capture and reason.cards[0][0] in {move.card[0] for move in captures}
    assert reason.cards[0] != case.card and case.hand[reason.cards[0]]
    assert all(case.unseen[card] for card in reason.unseen) and bool(reason.unseen) == reason.code.endswith("more")
    assert not case.position.stock_size or not reason.code.endswith("leftovers")
    assert reason.amount == (case.rules.target - case.position.totals[case.side]) * reason.code.endswith("target")
    assert reason.code != "waits_for_points" or not case.points(*reason.compared_with.capture, *reason.cards)


@checks("keeps_taker")
def _(case, reason):
    assert reason.cards == (case.other,) and {*reason.unseen} == {c for c in case.unseen if c[0] == case.other[0]}


# Melds


@checks("reaches_target", "misses_target")
def _(case, reason):
    assert case.after(case.worse).totals[case.side] < case.rules.target <= case.after(case.better).totals[case.side]


@checks("melds_in_order", "spoils_meld")
def _(case, reason):
    assert reason.meld == case.better.move.meld and (reason.cards, reason.amount) == case.meld(reason.meld)
    assert reason.meld in case.worse.effect.melds_forgone and case.worse.move.meld in case.better.effect.melds_ready


@checks("keeps_meld", "loses_meld", "wins_trick_to_declare", "misses_declaring", "plays_to_declare")
def _(case, reason):
    assert (reason.cards, reason.amount) == case.meld(reason.meld)
    assert Counter(reason.cards) <= case.hand - Counter([case.card]) or case.rules.game == "auction"
    assert "breaks up" not in reason.text or case.other in reason.cards
    if reason.code in ("wins_trick_to_declare", "misses_declaring"):
        assert reason.meld in map(str, case.after(case.better).legal_moves())


@checks("keeps_meld_chance", "loses_meld_chance")
def _(case, reason):
    (kept, wanted), (cards, points) = reason.cards, case.meld(reason.meld)
    assert kept == case.other and kept in cards and Counter(cards) - case.hand == Counter([wanted])
    assert points == reason.amount and case.position.stock_size and case.unseen[wanted]


@checks("takes_turned_card", "completes_meld")
def _(case, reason):
    hand = Counter(case.after(case.better).position(case.position.seat).hand)
    assert hand - case.hand == Counter(reason.cards) == Counter([case.position.trump_card])
    if reason.meld:
        cards, points = case.meld(reason.meld)
        assert points == reason.amount and reason.cards[0] in cards
        assert reason.meld in state_of(case.after(case.better)).ready_melds()
        assert reason.meld not in state_of(case.match).ready_melds()


@checks("draws_turned_card")
def _(case, reason):
    match = case.after(case.better)
    if case.rules.declare_before_draw:
        match.play("draw")
    gained = Counter(match.position(case.position.seat).hand) - (case.hand - Counter([case.card]))
    assert gained == Counter(reason.cards) == Counter([case.position.trump_card])


@checks("plays_melded")
def _(case, reason):
    face_up = {up.card for up in case.position.face_up[case.position.seat]}
    assert reason.cards == (case.card,) and case.card in face_up and case.other not in face_up


# Tricks


@checks("wins_trick")
def _(case, reason):
    won = case.trick_won_by(case.better)
    assert (won.seat, won.points, reason.cards) == (case.position.seat, reason.amount, (case.card,))
    assert case.worse is case.better or case.trick_won_by(case.worse).seat != won.seat


@checks("beats_trick")
def _(case, reason):
    assert reason.cards == case.winning[:1] and beats(case.card, reason.cards[0], case.trump)
    assert case.worse is case.better or not beats(case.other, reason.cards[0], case.trump)


@checks("banks_points", "smears", "misses_smear")
def _(case, reason):
    assert case.points(case.card) - case.points(case.other) == reason.amount > 0
    assert case.winning[1] if "smear" in reason.code else case.trick_won_by(case.better).seat == case.position.seat


@checks("buries_points")
def _(case, reason):
    assert case.points(case.card) - case.points(case.other) == reason.amount > 0 and case.position.phase == "burying"


@checks("gives_less", "gives_more", "risks_less")
def _(case, reason):
    assert case.points(case.other) - case.points(case.card) == reason.amount > 0 and reason.cards == (case.other,)
    assert case.beating(case.other, case.trump) if "risks" in reason.code else not case.winning[1]
    assert "risks" in reason.code or not beats(case.card, case.winning[0], case.trump)


@checks("ducks")
def _(case, reason):
    assert case.points(*case.position.trick, case.card) == reason.amount and reason.cards == (case.other,)
    assert beats(case.other, case.winning[0], case.trump) > beats(case.card, case.winning[0], case.trump)


@checks("harder_to_beat")
def _(case, reason):
    assert Counter(reason.unseen) == case.beating(case.card, case.trump) < case.beating(case.other, case.trump)


@checks("keeps_high_card", "spends_high_card", "keeps_trump", "spends_trump")
def _(case, reason):
    assert reason.cards == (case.other,) and (case.other[1] == case.trump) == ("trump" in reason.code)
    assert "trump" in reason.code or beats(case.other, case.card[0] + case.other[1], "")
    assert "will do" not in reason.text or case.better.effect.beats_trick >= case.worse.effect.beats_trick


@checks("leads_master", "can_be_beaten")
def _(case, reason):
    assert not case.beating(case.card, "") and (case.worse is case.better or case.beating(case.other, ""))
    assert reason.code == "leads_master" or Counter(reason.unseen) == case.beating(case.other, "")


@checks("draws_trump", "leaves_trump_out")
def _(case, reason):
    trumps = Counter(card for card in case.unseen.elements() if card[1] == case.trump)
    assert case.card[1] == case.trump and Counter(reason.unseen) == trumps and trumps.total() == reason.amount


@checks("avoids_trump", "forces_trump", "partner_can_trump")
def _(case, reason):
    assert reason.cards == (case.other if "avoids" in reason.code else case.card,)
    assert case.is_out_of(reason.cards[0][1], ours="partner" in reason.code)


@checks("drives_out", "keeps_guard")
def _(case, reason):
    high = reason.cards[-1]
    assert Counter(reason.cards) <= case.hand - Counter([case.card]) and case.beating(high, "")
    assert Counter(reason.unseen) == case.beating(high, "") if "drives" in reason.code else high[0] == "T"


@checks("leads_long_suit", "makes_void", "misses_void")
def _(case, reason):
    assert Counter(reason.cards) == Counter(card for card in case.position.hand if card[1] == case.card[1])
    if "void" in reason.code:
        spare = 1 if isinstance(case.better.move, Play) else case.hand.total() - case.rules.hand_size
        assert len(reason.cards) <= spare and case.card[1] != case.trump
    else:
        assert len(reason.cards) == reason.amount > sum(card[1] == case.other[1] for card in case.position.hand)


# Auctions


@checks("melds_more", "melds_less", "longer_trumps")
def _(case, reason):
    suits = [each.move.suit for each in (case.better, case.worse)]
    assert Counter(reason.cards) == Counter(card for card in case.position.hand if card[1] == suits[0])
    if "melds" in reason.code:
        ours, theirs = (sum(m.points for m in melds_in(case.position.hand, suit, case.rules)[0]) for suit in suits)
        assert ours - theirs == reason.amount > 0
    else:
        assert len(reason.cards) == reason.amount > sum(card[1] == suits[1] for card in case.position.hand)


@checks("helps_bidder", "holds_back")
def _(case, reason):
    assert reason.cards == (case.card,) and (case.card[0] == "A" or case.card[1] == case.trump)


@checks("hand_is_worth")
def _(case, reason):
    suits, move = {card[1] for card in reason.cards}, case.worse.move
    assert Counter(reason.cards) == Counter(card for card in case.position.hand if card[1] in suits)
    if isinstance(move, Bid) and abs(reason.amount - move.points) > case.rules.ten:
        assert reason.chance >= 0.5 if reason.amount > move.points else reason.chance <= 0.5


@checks("leaves_bid_to_partner")
def _(case, reason):
    assert case.position.bidder == case.position.seat ^ 2 and case.position.bid == reason.amount


@checks("has_no_trump")
def _(case, reason):
    assert case.rules.marriage_needed and not any(case.hand[f"K{s}"] and case.hand[f"Q{s}"] for s in "CDHS")
