"""A tournament's boards, each of which follows from its secret, and the daily deals."""

import hmac
import re
import secrets
from datetime import UTC, datetime
from typing import Any, NamedTuple

from cardtable.engine import Match
from cardtable.engine.games import NAMED_TABLES, USUAL_TABLES
from cardtable.service.matches.stored_pb2 import Settings, Snapshot
from cardtable.service.players.accounts import Account, bind
from cardtable.service.players.pools import quick_rules
from cardtable.v1.match_pb2 import Board
from cardtable.v1.seat_pb2 import CONTROL_BOT, CONTROL_HUMAN, Bot, SeatState
from cardtable.v1.tournament_service_pb2 import Tournament
from cardtable.wire.fields import seconds_and_nanos
from cardtable.wire.positions import read_rules, write_rules

_DAY_MS = 86_400_000
_KEPT_AFTER_CLOSING_MS = 3_600_000
_DAILY_LEVEL = "medium"
_DAILY_TABLES = {name.partition("/")[0]: table for name, table in NAMED_TABLES.items() if name in USUAL_TABLES}
_DAILY_ID = re.compile(r"daily-([a-z-]+?)(-\d{4}-\d\d-\d\d)?")


class Boards(NamedTuple):
    """What the server keeps of a tournament. The recipes here may not change, since one can span a release."""

    tournament: Tournament
    secret: bytes
    creator_key: str = ""

    @classmethod
    def shuffled(cls, tournament: Tournament, creator_key: str = "") -> "Boards":
        return cls(tournament, secrets.token_bytes(32), creator_key)

    def match_id(self, board: int, player_key: str) -> str:
        return self._derive(f"match {board} {player_key}")[:12].hex()

    def deal(self, board: int) -> Match:
        seed = int.from_bytes(self._derive(f"cards {board}")[:8])
        return Match(read_rules(self.tournament.rules), self.tournament.players, seed=seed)

    def bot_seed(self, board: int) -> int:
        return int.from_bytes(self._derive(f"bots {board}")[:8])

    def table(self, board: int, account: Account, now: int) -> Snapshot:
        """It is kept until the tournament has closed, so it can be left and taken up again."""
        tournament = self.tournament
        settings = Settings(
            board=Board(tournament_id=tournament.id, number=board, closes_at=tournament.closes_at),
            bot_seed=self.bot_seed(board),
            ttl=tournament.closes_at.ToMilliseconds() - now + _KEPT_AFTER_CLOSING_MS,
            disable_hints=True,
            disable_autopilot=True,
            disable_rematch=True,
        )
        snapshot = Snapshot(settings=settings, created_at=now)
        sides = read_rules(tournament.rules).sides(tournament.players)
        for seat in range(tournament.players):
            stored = snapshot.seats.add(state=SeatState(seat=seat, side=seat % sides, control=CONTROL_HUMAN))
            if seat == seat_at(board, tournament.players):
                bind(stored, account, 1)
            else:
                stored.state.MergeFrom(SeatState(control=CONTROL_BOT, bot=tournament.level))
        return snapshot

    def _derive(self, purpose: str) -> bytes:
        return hmac.digest(self.secret, purpose.encode(), "sha256")


def seat_at(board: int, players: int) -> int:
    """The seat moves round, so that everyone has each place at the table in turn."""
    return (board - 1) % players


def score_of(match: Match, board: int) -> int:
    totals = list(match.totals)
    own = totals.pop(seat_at(board, match.players) % len(totals))
    return own - max(totals)


def daily_deals(now: int) -> list[Tournament]:
    return [_daily_deal(preset, now) for preset in _DAILY_TABLES]


def todays(tournament_id: str, now: int) -> Tournament | None:
    """The daily deal of today that has this id, with its date or without."""
    found = _DAILY_ID.fullmatch(tournament_id)
    if found is None or found[1] not in _DAILY_TABLES:
        return None
    daily = _daily_deal(found[1], now)
    return daily if daily.id == tournament_id or not found[2] else None


def _daily_deal(preset: str, now: int) -> Tournament:
    (rules, players), midnight = _DAILY_TABLES[preset], now - now % _DAY_MS
    date = datetime.fromtimestamp(midnight // 1000, UTC).date()
    times: dict[str, Any] = {
        "opens_at": seconds_and_nanos(midnight),
        "closes_at": seconds_and_nanos(midnight + _DAY_MS),
    }
    return Tournament(
        id=f"daily-{preset}-{date}",
        name=f"Daily {preset}, {date}",
        rules=write_rules(quick_rules(rules)),
        players=players,
        level=Bot(name=_DAILY_LEVEL),
        boards=1,
        open_to_all=True,
        daily=preset,
        **times,
    )
