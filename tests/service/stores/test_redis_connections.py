import asyncio

import pytest
from redis.asyncio import Connection
from redis.exceptions import ResponseError

from cardtable.service.stores.redis.connections import TLS_HANDSHAKES_AT_ONCE, Connections
from tests.support.redis_servers import RedisServer

ID = [("CLIENT", "ID")]


@pytest.fixture
async def connections(redis):
    made = Connections(lambda: Connection(host="127.0.0.1", port=redis.port, protocol=2), tls=False)
    yield made
    await made.close()


async def test_a_connection_is_used_again_after_an_error_from_redis(connections):
    first, error = await connections.run([*ID, ("NO-SUCH-COMMAND",)])
    assert isinstance(error, ResponseError)
    assert await connections.run(ID) == [first]


async def test_a_connection_that_redis_has_closed_is_replaced(connections, redis):
    [first] = await connections.run(ID)
    await asyncio.to_thread(redis.client.client_kill_filter, _id=first)
    await asyncio.sleep(0.05)  # for the event loop to see it close
    assert await connections.run(ID) != [first]


async def test_the_reply_to_an_abandoned_command_goes_to_nobody_else(connections, prefix):
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(connections.run([("BLPOP", prefix, 0.2)]), 0.05)
    assert await connections.run([("ECHO", "mine")]) == [b"mine"]


@pytest.mark.parametrize(("tls", "at_once"), [(True, TLS_HANDSHAKES_AT_ONCE), (False, 32)])
async def test_a_burst_makes_its_connections_a_few_at_a_time_if_they_are_dear(tmp_path, tls, at_once):
    under_way, most = 0, 0

    class Counted(Connection):
        async def connect(self):
            nonlocal under_way, most
            under_way += 1
            most = max(most, under_way)
            await super().connect()
            under_way -= 1

    with RedisServer(tmp_path) as redis:
        connections = Connections(lambda: Counted(host="127.0.0.1", port=redis.port, protocol=2), tls=tls)
        replies = await asyncio.gather(*(connections.run(ID) for _ in range(100)))
        await connections.close()
    assert most == at_once
    assert len({client for [client] in replies}) == 32
