"""The yardstick: a grpc.aio server that does nothing, on the service's loop. Run it to serve; `call_it` loads it."""

import asyncio
import json
import time
from typing import Any

import grpc
import uvloop

from cardtable.v1.match_service_pb2 import MakeMoveRequest, MakeMoveResponse
from cardtable.v1.match_service_pb2_grpc import MatchServiceStub


async def _serve() -> None:
    async def nothing(_: MakeMoveRequest, __: Any) -> MakeMoveResponse:
        return MakeMoveResponse()

    handler = grpc.unary_unary_rpc_method_handler(
        nothing, MakeMoveRequest.FromString, MakeMoveResponse.SerializeToString
    )
    server = grpc.aio.server(
        handlers=[grpc.method_handlers_generic_handler("cardtable.v1.MatchService", {"MakeMove": handler})]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    print(json.dumps({"message": "serving", "address": f"127.0.0.1:{port}"}), flush=True)
    await server.wait_for_termination()


async def call_it(address: str, concurrency: int, seconds: float) -> int:
    """Returns how many calls were made."""
    calls, end = 0, time.monotonic() + seconds
    async with grpc.aio.insecure_channel(address) as channel:
        make_move: Any = MatchServiceStub(channel).MakeMove

        async def caller() -> None:
            nonlocal calls
            while time.monotonic() < end:
                await make_move(MakeMoveRequest())
                calls += 1

        await asyncio.gather(*(caller() for _ in range(concurrency)))
    return calls


if __name__ == "__main__":
    uvloop.run(_serve())
