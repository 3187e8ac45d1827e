"""A fair shuffle: the server commits to a secret, each person then cuts, and the decks follow from both."""

from cardtable.engine import Match
from cardtable.engine.cards import Cards
from cardtable.engine.deals import fair_deck
from cardtable.engine.games import game_of
from cardtable.service.matches.seating import commitment_to
from cardtable.service.matches.stored_pb2 import Snapshot
from cardtable.v1.seat_pb2 import CONTROL_HUMAN
from cardtable.v1.shuffle_pb2 import Shuffle

SECRET_BYTES = 32
DEFAULT_CUT_TIMEOUT_MS = 10_000


def yet_to_cut(snapshot: Snapshot) -> list[int]:
    people = [stored.state.seat for stored in snapshot.seats if stored.state.control == CONTROL_HUMAN]
    return [seat for seat in people if all(cut.seat != seat for cut in snapshot.cuts)] if snapshot.secret else []


def first_deal(snapshot: Snapshot, undealt: Match) -> Match:
    return Match(undealt.rules, undealt.players, decks=[_deck(snapshot, undealt, 1)])


def with_next_deck(snapshot: Snapshot, match: Match) -> Match:
    return Match.load(match.save(), decks=[_deck(snapshot, match, match.deal_number + 1)])


def shown(snapshot: Snapshot, *, over: bool) -> Shuffle | None:
    """For the record."""
    if not snapshot.secret:
        return None
    secret = snapshot.secret if over else b""
    return Shuffle(secret=secret, cuts=_cuts(snapshot), commitment=commitment_to(snapshot.secret))


def _cuts(snapshot: Snapshot) -> list[bytes]:
    by_seat = {each.seat: each.cut for each in snapshot.cuts}
    return [by_seat.get(seat, b"") for seat in range(len(snapshot.seats))]


def _deck(snapshot: Snapshot, match: Match, number: int) -> Cards:
    return fair_deck(game_of(match.rules).pack(match.rules), snapshot.secret, _cuts(snapshot), number)
