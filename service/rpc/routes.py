"""Every RPC's handler, and what its caller needs before the request is read."""

from collections.abc import Callable
from typing import Any, NamedTuple

from cardtable.service.callers.access import Caller
from cardtable.service.handlers import admin, tournaments
from cardtable.service.handlers.analysis import advice, captures, following
from cardtable.service.handlers.matches import create, fork, games, listing, play, records, rematch, seats, watch
from cardtable.service.handlers.parts import Parts
from cardtable.service.handlers.players import accounts, lobby, others


class Route(NamedTuple):
    handler: Callable[[Parts, Any, Caller], Any]
    """It answers with a message, or with one that it has encoded, or with a stream of either."""
    scope: str = ""
    open_to_players: bool = False
    """Whether a player's token will do in place of the scope."""
    scope_to_be_large: str = ""
    """Without it, a request is held to the usual size, which is room for a match's name or a few dozen decks."""
    open_to_the_banned: bool = False
    logged: bool = False
    """Whether it is a change that the log records when an admin makes it."""


ROUTES = {
    "ListGames": Route(games.list_games),
    "CreateMatch": Route(create.create_match, scope="create", open_to_players=True, scope_to_be_large="create"),
    "ForkMatch": Route(fork.fork_match, scope_to_be_large="create"),
    "Rematch": Route(rematch.rematch),
    "JoinMatch": Route(seats.join_match),
    "DeclineMatch": Route(seats.decline_match),
    "SetSeat": Route(seats.set_seat, logged=True),
    "Cut": Route(seats.cut),
    "SetAutopilot": Route(seats.set_autopilot),
    "Resign": Route(seats.resign),
    "GetState": Route(play.get_state),
    "MakeMove": Route(play.make_move),
    "StreamMoves": Route(play.make_move),  # move_streams.py has each of its calls dispatched as a MakeMove
    "WatchMatch": Route(watch.watch_match),
    "SendSignal": Route(watch.send_signal),
    "GetRecord": Route(records.get_record),
    "ReplayMatch": Route(records.replay_match, scope_to_be_large="analyse"),
    "ListMatches": Route(listing.list_matches, scope="admin"),
    "DeleteMatch": Route(listing.delete_match, logged=True),
    "SuggestMove": Route(advice.suggest_move, scope_to_be_large="analyse"),
    "ReviewMatch": Route(advice.review_match, scope_to_be_large="analyse"),
    "FollowMatch": Route(following.follow_match, scope="analyse", scope_to_be_large="analyse"),
    "CheckCapture": Route(captures.check_capture),
    "CreatePlayer": Route(accounts.create_player),
    "GetPlayer": Route(accounts.get_player),
    "UpdatePlayer": Route(accounts.update_player, logged=True),
    "DeletePlayer": Route(accounts.delete_player, open_to_the_banned=True, logged=True),
    "LinkPlayer": Route(accounts.link_player),
    "GetLeaderboard": Route(accounts.get_leaderboard),
    "FindMatch": Route(lobby.find_match),
    "ListPlayerMatches": Route(lobby.list_player_matches),
    "WatchPlayer": Route(lobby.watch_player),
    "ListRecentPlayers": Route(others.list_recent_players),
    "SetBlock": Route(others.set_block),
    "ListBlocks": Route(others.list_blocks),
    "ReportPlayer": Route(others.report_player),
    "CreateTournament": Route(tournaments.create_tournament, logged=True),
    "ListTournaments": Route(tournaments.list_tournaments),
    "PlayBoard": Route(tournaments.play_board),
    "GetStandings": Route(tournaments.get_standings),
    "SearchPlayers": Route(admin.search_players, scope="admin"),
    "ListReports": Route(admin.list_reports, scope="admin"),
    "SetBan": Route(admin.set_ban, scope="admin", logged=True),
    "VoidMatch": Route(admin.void_match, scope="admin", logged=True),
    "ExportMatches": Route(admin.export_matches, scope="admin"),
}
