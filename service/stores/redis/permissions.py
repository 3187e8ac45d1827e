"""Checks at start that Redis's ACL allows all that will be needed, so that no commit fails halfway."""

import json

from cardtable.service.stores.redis.diagnosis import is_denial
from cardtable.service.stores.redis.runner import Runner, Script
from cardtable.wire.errors import ServiceError

_CHECK = Script("check_permissions")
_KEY = "KEY"
SCRIPT_COMMANDS = {
    **dict.fromkeys(("DEL", "EXISTS", "GET", "LLEN", "PEXPIRETIME", "TYPE", "ZCARD"), (_KEY,)),
    **dict.fromkeys(("HDEL", "HGET", "HMGET", "PEXPIREAT", "RPUSH", "SET", "SPUBLISH"), (_KEY, "0")),
    **dict.fromkeys(("ZREM", "ZSCORE"), (_KEY, "0")),
    **dict.fromkeys(("HSET", "HSETNX", "LRANGE", "LTRIM", "ZADD", "ZRANGE"), (_KEY, "0", "0")),
    "COPY": (_KEY, _KEY),
    "TIME": (),
}
"""Each with arguments that would do for it."""
_OWN_COMMANDS = {
    "EVAL": ("", "0"),
    "EVALSHA": ("", "0"),
    "SCRIPT": ("LOAD", ""),
    "PING": (),
    "SCAN": ("0",),
    "SSUBSCRIBE": (_KEY,),
    "SUNSUBSCRIBE": (_KEY,),
}


async def check_permissions(runner: Runner, due_key: bytes, prefix: str, *, replicas: int) -> None:
    """Raises ValueError, with the commands that are not allowed."""
    needed = SCRIPT_COMMANDS | _OWN_COMMANDS | ({"WAIT": ("0", "0")} if replicas else {})
    key = due_key.decode().removesuffix("due") + "match:" + "0" * 24
    commands = [[name, *(key if word == _KEY else word for word in words)] for name, words in needed.items()]
    try:
        denied = await runner.call(_CHECK, due_key, json.dumps(commands))
    except ServiceError as error:
        if not is_denial(error.__cause__):
            raise
        denied = [b"a script (EVAL, EVALSHA, TIME)"]
    if denied:
        raise ValueError(
            f"Redis's ACL does not let this server's user run {b', '.join(denied).decode()} on its keys: it needs "
            f"those commands, and also the keys ~{prefix}:* and the channels &{prefix}:*, as --redis-prefix has them"
        )
