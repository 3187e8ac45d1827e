"""What is assumed of a position of an auction game that leaves things out."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from cardtable.engine.auction.bids import auction_of
from cardtable.engine.auction.position import AuctionPosition
from cardtable.engine.auction.recall import named_in, recalled
from cardtable.engine.auction.rules import CARD_POINTS, AuctionRules
from cardtable.engine.auction.values import melds_in
from cardtable.engine.cards import SUIT_NAMES, Cards, listed
from cardtable.engine.errors import quote
from cardtable.engine.moves import Play, parse_move
from cardtable.engine.partial import Moment, PartialPosition
from cardtable.engine.position import Position, require, unseen_cards
from cardtable.engine.tricks.effects import RANKS


class PartialAuctionPosition(PartialPosition):
    position_type = AuctionPosition
    rules: AuctionRules

    def __init__(self, rules: AuctionRules, given: Mapping[str, Any], check: Callable[[Position], object]) -> None:
        self.pack, self._has_known_cards = rules.pack, "known_cards" in given
        super().__init__(rules, {"players": rules.usual_players, **given}, check)
        nothing = ((),) * self.players
        unsaid = {"contract": "points", "trump": "", "given": (), "received": (), "trick": (), "ruled_out": nothing}
        named = named_in(self.given["history"])
        self.given = unsaid | named | self.given
        self.check_lengths("seat", "bids", "passed_at", "meld_cards", "played", "ruled_out")
        for name in ("kitty", "buried", "seen"):
            unseen_cards(self.pack, {name: given.get(name, ())})
        unseen_cards(self.pack, {"hand": self.hand, "trick": self.in_play()})
        unseen_cards(self.pack, {"meld_cards": list(chain(*given.get("meld_cards", ())))})
        trump, played = self.given["trump"], len(self.in_play())
        require(trump in ("", *SUIT_NAMES), f"trump is {quote(trump)}: a suit is C, D, H or S")
        require(named.items() <= self.given.items(), "the history names another trump or contract")
        require(played < self.players, f"trick has {played} cards, so with {self.players} players it is over")
        self._assume_auction(given.keys())
        self._assume_sizes()
        self._assume_melds()
        self._assume_kitty()

    def _assume_auction(self, named: Collection[str]) -> None:
        given, rules, held = self.given, self.rules, len(self.hand)
        is_named = bool(given["trump"]) or given["contract"] != "points"
        is_won = given.get("bidder") == self.seat or held > rules.hand_size
        is_over = given["phase"] != "bidding" if "phase" in given else is_named or is_won
        auction = auction_of(rules, given, self.seat, is_over)
        is_over = auction.pop("is_over")
        if auction["bidder"] is not None and not given.keys() >= {"bid", "bidder"}:
            who = "you have" if auction["bidder"] == self.seat else f"seat {auction['bidder']} has"
            self.notes.append(f"{who} the bid, at {auction['bid']}")
        self._dealer: int = auction.pop("dealer")
        self.given = given = auction | given
        leader = (self._dealer + 1) % self.players if rules.is_binokel and given["trump"] else given["bidder"] or 0
        given |= {name: value for name, value in recalled(rules, given, leader).items() if name not in named}
        is_partner = rules.cards_passed and given["bidder"] == self.seat ^ 2
        if not is_over or not is_named:
            phase = "naming" if is_over else "bidding"
        elif held > rules.hand_size:
            phase = "giving" if rules.cards_passed else "burying"
        else:
            is_giving = held + len(given["given"]) == rules.hand_size and len(given["given"]) < rules.cards_passed
            phase = "giving" if is_partner and is_giving and not given["trick"] else "tricks"
        phase = given.setdefault("phase", phase)
        require(phase in ("giving", "burying", "tricks") or not given["trick"], "a trick needs its trump")
        if phase == "tricks" and "played" not in given:  # so it is not known whether the partner still has them
            given["given"] = given["received"] = ()
        wanted = rules.hand_size + rules.kitty_size * (phase == "naming")
        if phase in ("bidding", "naming"):
            kitty = ", with the kitty" * (wanted > rules.hand_size)
            require(held == wanted, f"hand must have {wanted} cards while {phase}{kitty}, not {held}")

    def _assume_sizes(self) -> None:
        given, rules, held = self.given, self.rules, len(self.hand)
        sizes = [rules.hand_size] * self.players
        if given["phase"] == "tricks":
            require(held <= rules.hand_size, f"in the play, hand has at most {rules.hand_size} cards, not {held}")
            sizes = [
                held - (1 <= (self.seat - seat) % self.players <= len(self.in_play())) for seat in range(self.players)
            ]
        elif given["phase"] == "giving" and rules.partnerships:
            sizes[self.seat ^ 2] = 2 * rules.hand_size - held
        sizes[self.seat] = held
        self._sizes: tuple[int, ...] = given.get("hand_sizes", tuple(sizes))
        self._face_down = given.get("stock_size", rules.kitty_size - max(0, held - rules.hand_size) * rules.kitty)
        given.setdefault("stock_size", self._face_down)

    def _assume_melds(self) -> None:
        given, rules = self.given, self.rules
        early = given["phase"] == "burying" and not rules.is_binokel
        if not given["trump"] or not (early or given["phase"] == "tricks"):
            given.setdefault("meld_cards", ((),) * self.players)
            given["melds"] = ((),) * self.players
            return
        shown = list(given.get("meld_cards") or [()] * self.players)
        if "meld_cards" not in given:
            self.notes.append("nobody else has any meld")
        own = given["played"][self.seat] if "played" in given else ()
        shown[self.seat] = shown[self.seat] or melds_in([*self.hand, *own], given["trump"], rules)[1]
        given["meld_cards"] = tuple(shown)
        given["melds"] = tuple(melds_in(cards, given["trump"], rules)[0] for cards in shown)
        if not self._has_known_cards:
            given["known_cards"] = self._still_held(shown)

    def _still_held(self, shown: Sequence[Cards]) -> tuple[Cards, ...]:
        """If it is not known who played what, a melded card that has been seen since is taken to be the copy played."""
        given, tricks = self.given, self.rules.hand_size - len(self.hand)
        gone = self._gone() - (Counter(shown[self.seat]) - Counter(self.hand))
        held = [Counter(cards) - Counter(self._played_by(seat)) for seat, cards in enumerate(shown)]
        held[self.seat] &= Counter(self.hand)
        if "played" not in given:
            others = [seat for seat in range(self.players) if seat != self.seat]
            room = Counter(self.pack) - Counter(chain(self.hand, self.in_play(), self._gone().elements()))
            lost = [0] * self.players

            def lose(seat: int, card: str) -> None:
                held[seat][card] -= 1
                gone[card] -= 1
                lost[seat] += 1

            for card in sum((held[seat] for seat in others), Counter[str]()) - room:
                while sum(held[seat][card] for seat in others) > room[card]:
                    lose(min((seat for seat in others if held[seat][card]), key=lost.__getitem__), card)
            for seat in others:
                for card in sorted(held[seat].elements(), key=lambda card: -gone[card]):
                    if held[seat].total() > self._sizes[seat] or (gone[card] > 0 and lost[seat] < tricks):
                        lose(seat, card)
        return tuple(tuple(cards.elements()) for cards in held)

    def _played_by(self, seat: int) -> Cards:
        return tuple(self.given["played"][seat]) if "played" in self.given else self._in_trick(seat)

    def _gone(self) -> Counter[str]:
        piled = Counter[str](chain(*self.given["piles"]))
        return Counter(self._named_as_gone()) | piled | Counter(self.seen)

    def _assume_kitty(self) -> None:
        """Cards that are not named are taken to be the lowest there are, which says least about the rest."""
        given, size = self.given, self.rules.kitty_size * (self.given["phase"] != "bidding")
        is_bidder = given["bidder"] == self.seat
        known = chain(self.hand, self.in_play(), self.others_cards(given["known_cards"]), given.get("buried", ()))
        gone: Counter[str] = self._gone() | (Counter(self.played()) - Counter(self.in_play()))
        free = Counter(self.pack) - Counter(known) - gone
        lowest = sorted(free.elements(), key=lambda card: (card[1] == given["trump"], RANKS.index(card[0])))
        if "buried" not in given:
            from_kitty = Counter(given.get("kitty", ())) - Counter(self.hand) & free
            cards = [*from_kitty.elements(), *(Counter(lowest) - from_kitty).elements()]
            given["buried"] = tuple(cards[: self._face_down] if is_bidder and size else ())
            self.notes += [f"you buried {listed(given['buried'])}"] * bool(given["buried"])
        if "kitty" not in given:
            own = [*given["buried"], *self.hand] if is_bidder else [*given["meld_cards"][given["bidder"] or 0], *lowest]
            given["kitty"] = tuple(own[:size])
            self.notes += [f"the kitty had {listed(given['kitty'])}"] * bool(size and not is_bidder)

    def _in_trick(self, seat: int) -> Cards:
        back = (self.seat - seat) % self.players
        return self.in_play()[-back:][:1] if 1 <= back <= len(self.in_play()) else ()

    def _named_as_gone(self) -> list[str]:
        """Those in finished tricks, by the history or by `played`."""
        in_history = Counter(move.card for move in map(parse_move, self.given["history"]) if isinstance(move, Play))
        in_played = Counter[str](chain(*self.given.get("played", ())))
        return list(((in_history | in_played) - Counter(self.in_play())).elements())

    def _melded_and_gone(self, seat: int) -> Counter[str]:
        held = self.hand if seat == self.seat else self.given["known_cards"][seat]
        return Counter(self.given["meld_cards"][seat]) - Counter(chain(held, self._in_trick(seat)))

    def in_play(self) -> Cards:
        return tuple(self.given["trick"])

    def places(self) -> dict[str, Sequence[str]]:
        return {
            "hand": self.hand,
            "trick": self.in_play(),
            "buried": self.given["buried"],
            "known_cards": self.others_cards(self.given["known_cards"]),
        }

    def played(self) -> Iterable[str]:
        melded = sum(map(self._melded_and_gone, range(self.players)), Counter[str]())
        return [*(melded | Counter(self._named_as_gone())).elements(), *self.in_play()]

    def moments(self) -> Iterator[Moment]:
        least = [0] * self.sides
        least[(self.seat - len(self.in_play())) % self.players % self.sides] = self.players
        yield Moment(self._dealer, self._face_down, self._sizes, least)

    def pile_step(self, size: int) -> int:
        return self.players - size % self.players

    def points(self, card: str) -> int:
        return CARD_POINTS[self.rules.counting].get(card[0], 0) if self.given["contract"] == "points" else 0

    def bonus(self, side: int) -> int:
        meld = sum(each.points for melds in self.given["melds"][side :: self.sides] for each in melds)
        return int(meld if meld >= self.rules.least_meld else 0)

    def least_score(self, side: int) -> int:
        return self.rules.lowest_score if "totals" in self.given else 0

    def sides_dealt_in(self) -> list[int]:
        """A Durch goes on only while the bidder takes every trick, and a Bettel while it takes none."""
        contract, bidding = self.given["contract"], (self.given["bidder"] or 0) % self.sides
        return [
            side for side in range(self.sides) if contract == "points" or (side == bidding) != (contract == "bettel")
        ]

    def finish(self, fields: dict[str, Any], notes: list[str]) -> None:
        if "played" not in fields:
            fields["played"] = self._shared_out(fields["piles"])

    def redrawn(self, position: AuctionPosition, piles: tuple[Cards, ...]) -> Position:
        return replace(position, piles=piles, played=self.given.get("played") or self._shared_out(piles))

    def _shared_out(self, piles: tuple[Cards, ...]) -> tuple[Cards, ...]:
        """Who played each card: whoever melded it or took it with the kitty, and the rest in turn."""
        played = [list(self._melded_and_gone(seat).elements()) for seat in range(self.players)]
        rest, each = Counter(chain(*piles)) - Counter(chain(*played)), sum(map(len, piles)) // self.players
        if (bidder := self.given["bidder"]) is not None:
            held = chain(self.hand, self.given["buried"]) if bidder == self.seat else self.given["known_cards"][bidder]
            from_kitty = Counter(self.given["kitty"]) - Counter(chain(held, played[bidder], self._in_trick(bidder)))
            taken = list((from_kitty & rest).elements())[: max(0, each - len(played[bidder]))]
            played[bidder] += taken
            rest -= Counter(taken)
        for card in sorted(rest.elements(), key=lambda card: card[::-1]):
            min(played, key=len).append(card)
        return tuple((*cards, *self._in_trick(seat)) for seat, cards in enumerate(played))
