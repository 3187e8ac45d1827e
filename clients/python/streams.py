"""Reading a review or a replay to its end, whatever happens to the connection."""

from collections.abc import AsyncGenerator

import grpc

from cardtable.client.transport import Resends, Token, Transport
from cardtable.v1.analysis_service_pb2 import ReviewMatchRequest, ReviewMatchResponse
from cardtable.v1.match_service_pb2 import ReplayMatchRequest, ReplayMatchResponse


async def read_review(
    transport: Transport, request: ReviewMatchRequest, token: Token
) -> AsyncGenerator[ReviewMatchResponse, None]:
    """A review that breaks off is asked for again, and the decisions already given are passed over."""
    resends, last = Resends(transport), -1
    while True:
        stream = transport.start("ReviewMatch", request, token, None)
        try:
            while (reply := await transport.read(stream)) is not None:
                if reply.HasField("summary"):
                    yield reply
                    return
                if reply.move_index > last:
                    resends, last = Resends(transport), reply.move_index
                    yield reply
            return
        except grpc.RpcError as error:
            await resends.after(error)
        finally:
            stream.cancel()


async def read_replay(
    transport: Transport, request: ReplayMatchRequest, token: Token
) -> AsyncGenerator[ReplayMatchResponse, None]:
    resends, given = Resends(transport), 0
    while True:
        stream, received = transport.start("ReplayMatch", request, token, None), 0
        try:
            while (reply := await transport.read(stream)) is not None:
                if (received := received + 1) > given:
                    resends, given = Resends(transport), received
                    yield reply
            return
        except grpc.RpcError as error:
            await resends.after(error)
        finally:
            stream.cancel()
