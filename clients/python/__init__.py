"""A typed client that looks after tokens, versions, resends and broken streams. These names are the public ones."""

from cardtable.client.aio import AsyncClient
from cardtable.client.blocking import Client, MatchHandle, Player
from cardtable.client.handle import AsyncMatchHandle, NewMatch, Update
from cardtable.client.player import AsyncPlayer
from cardtable.client.transport import CallError

__all__ = [
    "AsyncClient",
    "AsyncMatchHandle",
    "AsyncPlayer",
    "CallError",
    "Client",
    "MatchHandle",
    "NewMatch",
    "Player",
    "Update",
]
