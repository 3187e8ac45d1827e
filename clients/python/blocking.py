"""The blocking client. Each method runs its asyncio namesake, over a transport that never suspends."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import grpc

from cardtable.client.aio import DEFAULT_TARGET, AsyncClient
from cardtable.client.handle import AsyncMatchHandle, NewMatch
from cardtable.client.player import AsyncPlayer
from cardtable.client.shared_calls import SharedCalls
from cardtable.client.transport import BlockingTransport, Token

_P = ParamSpec("_P")
_T = TypeVar("_T")
_R = TypeVar("_R")


def _run(coroutine: Coroutine[Any, Any, _T]) -> _T:
    try:
        coroutine.send(None)
    except StopIteration as finished:
        result: _T = finished.value
        return result
    raise AssertionError("the blocking transport suspended")


def _converted(
    method: Callable[Concatenate[Any, _P], Coroutine[Any, Any, _T]], convert: Callable[[_T], _R]
) -> Callable[Concatenate[Any, _P], _R]:
    @wraps(method, assigned=("__name__", "__doc__"))
    def blocking(self: Any, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        return convert(_run(method(self._async, *args, **kwargs)))

    return blocking


def _blocking(method: Callable[Concatenate[Any, _P], Coroutine[Any, Any, _T]]) -> Callable[Concatenate[Any, _P], _T]:
    return _converted(method, lambda result: result)


def _iterating(
    method: Callable[Concatenate[Any, _P], AsyncGenerator[_T, None]],
) -> Callable[Concatenate[Any, _P], Generator[_T, None, None]]:
    @wraps(method, assigned=("__name__", "__doc__"))
    def iterating(self: Any, /, *args: _P.args, **kwargs: _P.kwargs) -> Generator[_T, None, None]:
        items = method(self._async, *args, **kwargs)
        try:
            while True:
                yield _run(items.__anext__())
        except StopAsyncIteration:
            return
        finally:
            _run(items.aclose())

    return iterating


def _handle(handle: AsyncMatchHandle) -> "MatchHandle":
    return MatchHandle(handle)


def _handle_if_any(handle: AsyncMatchHandle | None) -> "MatchHandle | None":
    return None if handle is None else MatchHandle(handle)


def _handles(new: NewMatch[AsyncMatchHandle]) -> "NewMatch[MatchHandle]":
    seats = {seat: MatchHandle(handle) for seat, handle in new.seats.items()}
    return NewMatch(new.match_id, seats, MatchHandle(new.spectator), MatchHandle(new.owner), new.invite_code)


class MatchHandle:
    """A match as one token sees it. Get one from a client. `match_id` and `token` are enough to open it again."""

    def __init__(self, handle: AsyncMatchHandle) -> None:
        self._async = handle
        self.match_id = handle.match_id

    @property
    def token(self) -> str:
        return self._async.token

    @token.setter
    def token(self, token: str) -> None:
        self._async.token = token

    def __repr__(self) -> str:
        return repr(self._async)

    state = _blocking(AsyncMatchHandle.state)
    position = _blocking(AsyncMatchHandle.position)
    refresh = _blocking(AsyncMatchHandle.refresh)
    wait_for_turn = _blocking(AsyncMatchHandle.wait_for_turn)
    turns = _iterating(AsyncMatchHandle.turns)
    play = _blocking(AsyncMatchHandle.play)
    effect_of = _blocking(AsyncMatchHandle.effect_of)
    watch = _iterating(AsyncMatchHandle.watch)
    suggest = _blocking(AsyncMatchHandle.suggest)
    review = _iterating(AsyncMatchHandle.review)
    record = _blocking(AsyncMatchHandle.record)
    replay = _iterating(AsyncMatchHandle.replay)
    fork = _converted(AsyncMatchHandle.fork, _handles)
    cut = _blocking(AsyncMatchHandle.cut)
    own_cut = _blocking(AsyncMatchHandle.own_cut)
    send = _blocking(AsyncMatchHandle.send)
    resign = _blocking(AsyncMatchHandle.resign)
    set_autopilot = _blocking(AsyncMatchHandle.set_autopilot)
    set_seat = _converted(AsyncMatchHandle.set_seat, _handle_if_any)
    rematch = _converted(AsyncMatchHandle.rematch, _handle)
    withdraw_rematch = _blocking(AsyncMatchHandle.withdraw_rematch)
    delete = _blocking(AsyncMatchHandle.delete)


class _BlockingCalls:
    create_match = _converted(SharedCalls.create_match, _handles)
    join_match = _converted(SharedCalls.join_match, _handle)
    check_invite = _blocking(SharedCalls.check_invite)
    fork = _converted(SharedCalls.fork, _handles)
    get_player = _blocking(SharedCalls.get_player)
    statistics = _blocking(SharedCalls.statistics)
    leaderboard = _blocking(SharedCalls.leaderboard)
    create_tournament = _blocking(SharedCalls.create_tournament)
    tournaments = _iterating(SharedCalls.tournaments)
    standings = _blocking(SharedCalls.standings)


class Player(_BlockingCalls):
    """Get one from a client, whose connection it shares. `token` is enough to open it again, on any device."""

    def __init__(self, player: AsyncPlayer) -> None:
        self._async = player

    def __repr__(self) -> str:
        return repr(self._async)

    @property
    def token(self) -> str:
        return self._async.token

    def open_match(self, match_id: str) -> MatchHandle:
        return MatchHandle(self._async.open_match(match_id))

    rename = _blocking(AsyncPlayer.rename)
    delete = _blocking(AsyncPlayer.delete)
    find_match = _converted(AsyncPlayer.find_match, _handle)
    link = _blocking(AsyncPlayer.link)
    accept = _converted(AsyncPlayer.accept, _handle)
    decline = _blocking(AsyncPlayer.decline)
    play_board = _converted(AsyncPlayer.play_board, _handle)
    matches = _iterating(AsyncPlayer.matches)
    recent_players = _iterating(AsyncPlayer.recent_players)
    set_block = _blocking(AsyncPlayer.set_block)
    blocks = _iterating(AsyncPlayer.blocks)
    report = _blocking(AsyncPlayer.report)
    watch = _iterating(AsyncPlayer.watch)
    watch_changes = _iterating(AsyncPlayer.watch_changes)


class _NeverSuspending(AsyncClient):
    _transport_type = BlockingTransport


class Client(_BlockingCalls):
    """Takes the arguments of AsyncClient, but for `stream_moves`. Threads may share a client."""

    def __init__(
        self,
        target: str | Sequence[str] = DEFAULT_TARGET,
        *,
        api_key: str | None = None,
        tls: bool | grpc.ChannelCredentials = False,
        retry_for: float = 30,
        with_effects: bool = False,
    ) -> None:
        self._async = _NeverSuspending(target, api_key=api_key, tls=tls, retry_for=retry_for, with_effects=with_effects)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def open_match(self, match_id: str, token: str = "") -> MatchHandle:
        """With an admin's API key, no token is needed to act as the owner."""
        return MatchHandle(self._async.open_match(match_id, token))

    def open_player(self, token: Token) -> Player:
        """`token` is a guest's, or the app's JWT, or a function that gives a fresh one."""
        return Player(self._async.open_player(token))

    close = _blocking(AsyncClient.close)
    list_games = _blocking(AsyncClient.list_games)
    create_player = _converted(AsyncClient.create_player, Player)
    replay = _iterating(AsyncClient.replay)
    suggest = _blocking(AsyncClient.suggest)
    follow = _blocking(AsyncClient.follow)
    check_capture = _blocking(AsyncClient.check_capture)
    review = _iterating(AsyncClient.review)
    list_matches = _iterating(AsyncClient.list_matches)
    search_players = _iterating(AsyncClient.search_players)
    player_matches = _iterating(AsyncClient.player_matches)
    rename_player = _blocking(AsyncClient.rename_player)
    delete_player = _blocking(AsyncClient.delete_player)
    list_reports = _iterating(AsyncClient.list_reports)
    ban = _blocking(AsyncClient.ban)
    lift_ban = _blocking(AsyncClient.lift_ban)
    void_match = _blocking(AsyncClient.void_match)
    export_matches = _iterating(AsyncClient.export_matches)
