"""A typed client that looks after tokens, versions, resends and broken streams. These names are the public ones."""

from cardtable.client.aio import AsyncClient, NewMatch
from cardtable.client.blocking import Client, MatchHandle
from cardtable.client.handle import AsyncMatchHandle, Update
from cardtable.client.transport import CallError

__all__ = ["AsyncClient", "AsyncMatchHandle", "CallError", "Client", "MatchHandle", "NewMatch", "Update"]
