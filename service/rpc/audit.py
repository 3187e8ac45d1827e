"""The log's entry for a change that an admin has made."""

import logging
from typing import Any

from google.protobuf.json_format import MessageToDict

from cardtable.service.callers.access import Caller
from cardtable.service.logs import log

_FIELDS = "match_id", "player_id", "seat", "ban", "reason"


def log_if_an_admins(rpc: str, request: Any, caller: Caller) -> None:
    """The key is named by the start of its SHA-256."""
    if caller.key and caller.has_key_for("admin"):
        sent = MessageToDict(request, preserving_proto_field_name=True)
        fields = {name: sent[name] for name in _FIELDS if name in sent}
        log(logging.WARNING, "an admin made a change", rpc=rpc, key=caller.key.digest.hex()[:8], **fields)
