"""The bare caller of servers.py, over the HTTP port. It uses connectrpc's client, and raises what gRPC would."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from connectrpc.client import ConnectClientSync
from connectrpc.compat import google_protobuf_binary_codec, google_protobuf_json_codec
from connectrpc.errors import ConnectError
from connectrpc.protocol import ProtocolType
from google.rpc import status_pb2

from cardtable.wire.connect import method_info
from tests.support.servers import Api

PROTOCOLS = {
    "connect-json": (ProtocolType.CONNECT, google_protobuf_json_codec(ignore_unknown_fields=False)),
    "connect-binary": (ProtocolType.CONNECT, google_protobuf_binary_codec()),
    "grpc-web": (ProtocolType.GRPC_WEB, google_protobuf_binary_codec()),
}
_THREADS = ThreadPoolExecutor(32)


class _Error(grpc.RpcError):
    def __init__(self, error):
        self._error = error

    def code(self):
        return grpc.StatusCode[self._error.code.name.replace("CANCELED", "CANCELLED")]

    def details(self):
        return self._error.message

    def trailing_metadata(self):
        details = [
            {"type_url": f"type.googleapis.com/{d.type_name}", "value": d.message_bytes} for d in self._error.details
        ]
        return [("grpc-status-details-bin", status_pb2.Status(details=details).SerializeToString())]


@contextmanager
def _as_grpc():
    try:
        yield
    except ConnectError as error:
        raise _Error(error) from error


class _Stream:
    """A gRPC stream starts when it is made, so this one's first message is asked for at once."""

    def __init__(self, replies):
        self._replies = replies
        self._first = _THREADS.submit(next, replies, None)

    def __iter__(self):
        return self

    def __next__(self):
        first, self._first = self._first, None
        with _as_grpc():
            if (reply := first.result() if first else next(self._replies, None)) is None:
                raise StopIteration
        return reply

    def cancel(self):
        self._replies.close()


class WebApi(Api):
    def __init__(self, url, protocol):
        kind, codec = PROTOCOLS[protocol]
        self._client = ConnectClientSync(url, protocol=kind, codec=codec)

    def sender(self, method):
        info = method_info(method)

        def send(request, metadata, timeout):
            call = {"request": request, "method": info, "headers": dict(metadata), "timeout_ms": round(1000 * timeout)}
            if method.server_streaming:
                return _Stream(self._client.execute_server_stream(**call))
            with _as_grpc():
                return self._client.execute_unary(**call)

        send.future = lambda *arguments, **options: _THREADS.submit(send, *arguments, **options)
        return send
