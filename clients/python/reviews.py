"""Reading a review to its end, whatever happens to the connection."""

from collections.abc import AsyncGenerator

import grpc

from cardtable.client.transport import Resends, Transport
from cardtable.v1.analysis_service_pb2 import ReviewMatchRequest, ReviewMatchResponse


async def read_review(
    transport: Transport, request: ReviewMatchRequest, token: str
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
