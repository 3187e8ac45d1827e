"""A typed client that looks after tokens, versions, resends and broken streams. These names are the public ones."""

from cardtable.service.client.aio import AsyncClient, NewMatch
from cardtable.service.client.blocking import Client, MatchHandle
from cardtable.service.client.handle import AsyncMatchHandle, Update
from cardtable.service.client.transport import CallError

__all__ = ["AsyncClient", "AsyncMatchHandle", "CallError", "Client", "MatchHandle", "NewMatch", "Update"]
