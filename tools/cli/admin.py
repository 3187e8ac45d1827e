"""`cardtable admin`: what support does, each as one call with an admin's key."""

import argparse
import contextlib
import json
import os
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice
from pathlib import Path

import platformdirs
from google.protobuf.json_format import MessageToDict

from cardtable.client import Client
from cardtable.client.aio import DEFAULT_TARGET
from cardtable.service.callers.api_keys import ADMIN_KEY_FILE
from cardtable.service.server.flags import seconds, whole
from cardtable.tools.cli import admin_output as output
from cardtable.tools.cli.connect import add_server_arguments, connect
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.terminal.text import plain_console, printable
from cardtable.v1.player_service_pb2 import Player

_LOCAL_HOSTS = "localhost", "127.0.0.1", "[::1]"

_Action = Callable[[Client, argparse.Namespace], Iterable[str]]
"""It gives the lines to print."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)

    def add(name: str, act: _Action, summary: str, *words: str, is_a_list: bool = False) -> argparse.ArgumentParser:
        action = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for word in words:
            action.add_argument(word, metavar=word.upper(), type=_text)
        if is_a_list:
            action.add_argument("--most", type=whole(1, 10**9), default=20, metavar="N", help="to show (default: 20)")
        add_server_arguments(action, DEFAULT_TARGET)
        action.epilog = parser.epilog
        action.set_defaults(act=act)
        return action

    parser.epilog = "The key comes from CARDTABLE_API_KEY, or for a server on this machine from its data folder."
    parser.description = f"{parser.description}. Give --server after the action"
    add("players", _players, "find players by id, by part of a name, or by #TAG", "text", is_a_list=True)
    add("matches", _matches, "list a player's matches, the latest first", "player_id", is_a_list=True)
    add("match", _match, "show a match move by move, with its times", "match_id")
    reports = add("reports", _reports, "list players' reports, the latest first", is_a_list=True)
    reports.add_argument("player_id", metavar="PLAYER_ID", nargs="?", default="", type=_text, help="only about them")
    ban = add("ban", _ban, "ban a player, who is told the reason", "player_id", "reason")
    ban.add_argument("--for", dest="length", type=_length, metavar="TIME", help="such as 7d (default: for good)")
    add("unban", _unban, "lift a ban", "player_id")
    add("rename", _rename, "change a player's name", "player_id", "name")
    add("delete", _delete, "delete a player, which cannot be undone", "player_id")
    add("void", _void, "take back a match's changes of rating, or a board's score", "match_id", "reason")
    export = add("export", _export, "print the finished matches as JSON, one on each line")
    export.add_argument("--after", default="", type=_text, metavar="CURSOR", help="that of the last line you have")


def run(arguments: argparse.Namespace) -> None:
    arguments.server = arguments.server or DEFAULT_TARGET
    plain_console()  # for its handling of an encoding that lacks a name's letters
    with connect(arguments, usual_key=_local_key(arguments.server)) as client:
        for line in arguments.act(client, arguments):
            print(printable(line))


def _text(typed: str) -> str:
    typed.encode()  # raises a ValueError for bytes that were not text
    return typed


def _length(typed: str) -> float:
    if not typed.strip()[-1:].isalpha():
        raise argparse.ArgumentTypeError(f"expected a time with its unit, such as 12h or 7d, not {typed!r}")
    return seconds(1, 36_500 * 86_400)(typed)


def _local_key(server: str) -> str:
    """The key that a server with no key file has made for itself is never sent to another machine."""
    folder = Path(os.environ.get("CARDTABLE_DATA", "").strip() or platformdirs.user_data_path("cardtable"))
    if server.rpartition(":")[0] in _LOCAL_HOSTS:
        with contextlib.suppress(OSError, UnicodeError):
            return (folder / ADMIN_KEY_FILE).read_text(encoding="utf-8-sig")
    return ""


def _first(most: int, entries: Iterable[list[str]], if_none: str) -> Iterable[str]:
    found = list(islice(entries, most + 1))
    lines = [line for entry in found[:most] for line in entry] or [if_none]
    return [*lines, "There are more: raise --most."] if len(found) > most else lines


def _players(client: Client, arguments: argparse.Namespace) -> Iterable[str]:
    found = client.search_players(arguments.text)
    return _first(arguments.most, map(output.player_lines, found), "No player has that id, or that in their name.")


def _matches(client: Client, arguments: argparse.Namespace) -> Iterable[str]:
    found = client.player_matches(_required(arguments.player_id))
    return _first(arguments.most, map(output.summary_lines, found), "They have no matches.")


def _match(client: Client, arguments: argparse.Namespace) -> Iterable[str]:
    return output.record_lines(client.open_match(arguments.match_id).record())


def _reports(client: Client, arguments: argparse.Namespace) -> Iterable[str]:
    @cache
    def describe(player_id: str) -> str:
        return output.name_card(player) if (player := _find(client, player_id)) else f"{player_id} (deleted)".strip()

    found = (output.report_lines(report, describe) for report in client.list_reports(arguments.player_id))
    is_known = not arguments.player_id or _find(client, arguments.player_id)
    return _first(arguments.most, found, "There are no reports." if is_known else "No player has that id.")


def _ban(client: Client, arguments: argparse.Namespace) -> Iterable[str]:
    until = datetime.now(UTC) + timedelta(seconds=arguments.length) if arguments.length else None
    earlier = _ban_on(client, arguments.player_id)
    client.ban(arguments.player_id, arguments.reason, until=until)
    replaced = [f"That replaces a ban {earlier}"] if earlier else []
    return [f"{arguments.player_id} is banned {output.ban_end(until)}.", *replaced]


def _unban(client: Client, arguments: argparse.Namespace) -> Iterable[str]:
    earlier = _ban_on(client, arguments.player_id)
    client.lift_ban(arguments.player_id)
    return [f"Lifted the ban {earlier}" if earlier else f"{arguments.player_id} was not banned."]


def _rename(client: Client, arguments: argparse.Namespace) -> Iterable[str]:
    client.rename_player(_required(arguments.player_id), arguments.name)
    return output.player_lines(client.get_player(arguments.player_id))


def _delete(client: Client, arguments: argparse.Namespace) -> Iterable[str]:
    client.delete_player(_required(arguments.player_id))
    return [f"{arguments.player_id} has been deleted."]


def _void(client: Client, arguments: argparse.Namespace) -> Iterable[str]:
    return output.summary_lines(client.void_match(arguments.match_id, arguments.reason))


def _export(client: Client, arguments: argparse.Namespace) -> Iterable[str]:
    return (json.dumps(MessageToDict(each)) for each in client.export_matches(arguments.after))


def _find(client: Client, player_id: str) -> Player | None:
    first = next(client.search_players(player_id), None) if player_id else None
    return first if first and first.id == player_id else None


def _ban_on(client: Client, player_id: str) -> str:
    player = _find(client, player_id)
    return output.ban_words(player.ban) if player and player.HasField("ban") else ""


def _required(player_id: str) -> str:
    """To the server, none would mean the caller."""
    if not player_id:
        raise CommandError("PLAYER_ID is empty")
    return player_id
