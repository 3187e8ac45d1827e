"""`cardtable verify`: check a record's fair shuffle. It needs no server, and so has to trust none."""

import argparse
import hashlib
from collections.abc import Iterable, Iterator

from cardtable.engine import EngineError, NotationError, parse_card
from cardtable.engine.deals import fair_deck
from cardtable.engine.errors import quote
from cardtable.engine.games import game_of
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.files import read_record
from cardtable.tools.cli.terminal.text import printable
from cardtable.v1.match_pb2 import Record
from cardtable.wire.errors import ServiceError
from cardtable.wire.records import acts, check_record, rules_of_record


def _hex(text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected hexadecimal digits, not {quote(text)}") from None


def _seats_cut(text: str) -> tuple[int, bytes]:
    seat, colon, cut = text.partition(":")
    if not colon or seat not in ("0", "1", "2", "3"):
        raise argparse.ArgumentTypeError(f"expected a seat and its cut, as in 0:9f3a, not {quote(text)}")
    return int(seat), _hex(cut)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("record", metavar="RECORD", help="a file from play --save or from GetRecord, or - for standard input")
    add("--commitment", type=_hex, metavar="HEX", help="the one that you were shown before you cut")
    add("--cut", type=_seats_cut, action="append", default=[], metavar="SEAT:HEX", help="a cut that you know was made")


def run(arguments: argparse.Namespace) -> None:
    record = read_record(arguments.record)
    try:
        _check_secret(record, arguments.commitment)
        _check_cuts(record, arguments.cut)
        _check_decks(record)
        _check_play(record)
    except (ServiceError, EngineError) as error:
        raise CommandError(printable(str(error))) from None
    print(f"The shuffle is sound: every deck ({len(record.decks)}) follows from the secret and the cuts.")
    print(f"Commitment  {record.shuffle.commitment.hex()}")
    for seat, cut in enumerate(record.shuffle.cuts):
        print(f"Seat {seat}      {cut.hex() or 'made no cut'}")
    if not any(record.shuffle.cuts):
        print("Nobody cut, so the server alone chose these cards.")
    elif arguments.commitment is None or not arguments.cut:
        print("It proves something to you only if that is the commitment that you saw, and your cut is here.")


def _check_secret(record: Record, seen: bytes | None) -> None:
    shuffle = record.shuffle
    if not record.HasField("shuffle"):
        raise CommandError("this match had no fair shuffle, so there is nothing to check")
    if not shuffle.secret:
        raise CommandError("the record has no secret, which is shown only once the match is over")
    if seen is not None and seen != shuffle.commitment:
        raise CommandError(f"the record's commitment is {shuffle.commitment[:32].hex()}, which is not the one given")
    if hashlib.sha256(shuffle.secret).digest() != shuffle.commitment:
        raise CommandError("the secret is not the one that the server committed to: its SHA-256 is not the commitment")


def _check_cuts(record: Record, known: list[tuple[int, bytes]]) -> None:
    cuts = record.shuffle.cuts
    if len(cuts) != len(record.seats):
        raise CommandError(f"the record has {len(record.seats)} seats, but cuts for {len(cuts)}")
    for seat, cut in known:
        if seat >= len(cuts):
            raise CommandError(f"there is no seat {seat} among {len(cuts)} players")
        if cuts[seat] != cut:
            raise CommandError(
                f"seat {seat}'s cut in the record is {cuts[seat][:32].hex() or 'empty'}, not the one given"
            )


def _check_decks(record: Record) -> None:
    rules, shuffle = rules_of_record(record), record.shuffle
    pack = game_of(rules).pack(rules)
    if not record.decks:
        raise CommandError("the record has no decks")
    for number, deck in enumerate(record.decks, 1):
        due = fair_deck(pack, shuffle.secret, shuffle.cuts, number)
        if len(deck.cards) != len(due):
            raise CommandError(f"deck {number} has {len(deck.cards)} cards, not {len(due)}")
        if wrong := [place for place, card in enumerate(_spelt_out(deck.cards)) if card != due[place]]:
            found = (
                f"card {wrong[0] + 1} of deck {number} is {quote(deck.cards[wrong[0]])}, and should be {due[wrong[0]]}"
            )
            if number == 1 and len(wrong) > len(due) // 2:
                found += f"; {len(wrong)} of its cards are out of place, so it was not dealt with these cuts"
            raise CommandError(printable(found))


def _spelt_out(cards: Iterable[str]) -> Iterator[str]:
    """What is no card stays as it is, to be named as the wrong one."""
    for card in cards:
        try:
            yield parse_card(card)
        except NotationError:
            yield card


def _check_play(record: Record) -> None:
    check_record(record, None)
    played = [match for _, match, _ in acts(record)]  # all one match, which is left as the record ends
    if not played or (result := played[-1].result) is None:
        raise CommandError("the record's moves stop before the end of the match")
    if list(result.winners) != list(record.result.winners):
        raise CommandError(f"the record's moves lead to the winners {list(result.winners)}, and it names others")
