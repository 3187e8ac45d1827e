"""Another name for `cardtable.client`, which programs written against the first release use."""

from cardtable.client import AsyncClient, AsyncMatchHandle, CallError, Client, MatchHandle, NewMatch, Update

__all__ = ["AsyncClient", "AsyncMatchHandle", "CallError", "Client", "MatchHandle", "NewMatch", "Update"]
