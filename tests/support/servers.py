"""A real `cardtable serve`, and a bare gRPC caller that resends nothing and hides nothing."""

import os
import re
import subprocess
import sys
import urllib.request
import uuid
from contextlib import contextmanager
from pathlib import Path

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass
from google.rpc import error_details_pb2, status_pb2
from grpc_health.v1 import health_pb2, health_pb2_grpc

from cardtable.wire.errors import STATUS_OF
from cardtable.wire.services import SERVICES
from tests.support.processes import Process, free_port

CARDTABLE = str(Path(sys.executable).with_name("cardtable"))
METHODS = {method.name: method for service in SERVICES for method in service.methods}
ADMIN_KEY = "s3cr3t-admin-key-0123456789"
HUMANS = [{"name": "North"}, {"name": "South"}]


def bot(name="greedy"):
    return {"bot": {"name": name}}


def details(error):
    status = status_pb2.Status.FromString(dict(error.trailing_metadata())["grpc-status-details-bin"])
    info, retry = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
    for detail in status.details:
        assert detail.Unpack(info) or detail.Unpack(retry)
    return info, retry


def reason_of(error):
    info, _ = details(error)
    assert (info.domain, STATUS_OF[info.reason]) == ("cardtable", error.code().name)
    return info.reason


def outcome(call):
    try:
        return call() and "OK"
    except grpc.RpcError as error:
        return "CANCELLED" if error.code() == grpc.StatusCode.CANCELLED else reason_of(error)


def in_time(call):
    """`call(timeout)` is one that the server answers just before its deadline. A slow machine gets a longer one."""
    for timeout in (1, 5):
        try:
            return call(timeout)
        except grpc.RpcError as error:
            if error.code() not in (grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.UNAVAILABLE):
                raise
    return call(9)


@contextmanager
def refused(reason, words=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield caught
    assert reason_of(caught.value) == reason, caught.value.details()
    assert re.search(words, caught.value.details()), caught.value.details()


class Api:
    """`api.GetState(token, match_id=...)` makes that call, with a request of those fields."""

    def __init__(self, address, credentials=None):
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.max_reconnect_backoff_ms", 200)]
        self.channel = (
            grpc.secure_channel(address, credentials, options)
            if credentials
            else grpc.insecure_channel(address, options)
        )

    def sender(self, method):
        return (self.channel.unary_stream if method.server_streaming else self.channel.unary_unary)(
            f"/{method.containing_service.full_name}/{method.name}",
            lambda request: request.SerializeToString(),
            GetMessageClass(method.output_type).FromString,
        )

    def __getattr__(self, rpc):
        method = METHODS[rpc]
        send = self.sender(method)

        def call(token="", *, key="", headers=(), timeout=20, future=False, **fields):
            metadata = [
                *headers,
                *[("authorization", f"Bearer {token}")] * bool(token),
                *[("x-api-key", key)] * bool(key),
            ]
            request = GetMessageClass(method.input_type)(**fields)
            return (send.future if future else send)(request, metadata=metadata, timeout=timeout)

        return call

    def create(self, game="tabinet", seats=HUMANS, options=None, **fields):
        fields.setdefault("request_id", str(uuid.uuid4()))
        return Table(self, self.CreateMatch(rules={game: options or {}}, seats=seats, **fields))

    def health(self, service=""):
        reply = health_pb2_grpc.HealthStub(self.channel).Check(
            health_pb2.HealthCheckRequest(service=service), timeout=5
        )
        return health_pb2.HealthCheckResponse.ServingStatus.Name(reply.status)


class Table:
    """A match and all its tokens. `table.GetState(0)` calls as seat 0, and `table.GetState("owner")` as the owner."""

    def __init__(self, api, created):
        self.api, self.created, self.id = api, created, created.match_id
        self.tokens = {**dict(enumerate(created.seat_tokens)), "owner": created.owner_token}
        self.tokens["spectator"] = created.spectator_token

    def __getattr__(self, rpc):
        call = getattr(self.api, rpc)
        return lambda who="spectator", **fields: call(self.tokens.get(who, who), match_id=self.id, **fields)

    def via(self, api):
        other = Table(api, self.created)
        other.tokens = self.tokens
        return other

    def state(self, who="spectator", **fields):
        return self.GetState(who, **fields).state

    def move(self, notation=None, **fields):
        """Make this move, or the last one listed, for whichever seat is to move."""
        seat = self.state().position.to_move
        state = self.state(seat)
        notation = notation or state.legal_moves[-1].notation
        return self.MakeMove(seat, expected_version=state.version, notation=notation, **fields)

    def play_out(self):
        """Play every human seat until the match is over."""
        while not (state := self.state()).HasField("result"):
            if state.seats[state.position.to_move].HasField("bot"):
                self.state(after_version=state.version, wait_for_change=True)
            else:
                self.move()
        return state

    def join(self, **fields):
        reply = self.api.JoinMatch(invite_code=self.created.invite_code, **fields)
        self.tokens[reply.seat] = reply.seat_token
        return reply


def kinds(events):
    return [event.WhichOneof("kind") for event in events]


def refusal_to_start(*flags, **env):
    command = [CARDTABLE, "serve", "--port", str(free_port()), "--http-port", "0", *map(str, flags)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=30, env=os.environ | env)
    assert done.returncode and "Traceback" not in done.stderr
    return done.stderr.splitlines()[-1]


def metrics_of(port):
    text = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://127.0.0.1:{port}/metrics").read()
    return {name: float(value) for name, value in re.findall(r"^(cardtable\S+) (\S+)$", text.decode(), re.MULTILINE)}


def data_folder_in(folder, name):
    """With an admin key that the tests know."""
    if not (data := folder / name).exists():
        data.mkdir()
        (data / "admin.key").write_text(ADMIN_KEY)
    return data


class Server(Process):
    """Those on Redis that have the same `folder` share their `data`, as the instances of one machine do."""

    def __init__(self, folder, *flags, web=False, env=None, program=(CARDTABLE,), cwd=None):
        self.port, self.http_port = free_port(), free_port()
        self.address, self.url = f"127.0.0.1:{self.port}", f"http://127.0.0.1:{self.http_port}"
        ports = ("--port", self.port, "--http-port", self.http_port if web else "off")
        command = [*program, "serve", *ports, "--log-level", "debug", *flags]
        shares_players = "--redis" in flags or "CARDTABLE_REDIS" in (env or {})
        self.data = data_folder_in(folder, "data" if shares_players else f"data-{self.port}")
        env = os.environ | {"CARDTABLE_DATA": str(self.data)} | (env or {})
        super().__init__(command, folder / f"server-{self.port}.log", env=env, cwd=cwd)
        self.api = Api(self.address)
        self._starts = 0

    def launch(self):
        self._starts = self._count_starts() + 1 if self.popen else 1
        super().launch()

    def is_ready(self):
        return self._count_starts() >= self._starts

    def start(self):
        """After a restart too, `api` can be used at once."""
        super().start()
        if self._starts > 1:
            grpc.channel_ready_future(self.api.channel).result(30)
        return self

    def _count_starts(self):
        return len(re.findall(r'info serving |"message": "serving"', self.log))

    def __exit__(self, *error):
        """Whatever a test has done, the log must show no fault and no secret."""
        self.api.channel.close()
        super().__exit__(*error)
        for reserve in self.data.glob("*-reserve"):  # or a run would leave gigabytes of them
            reserve.unlink(missing_ok=True)
        found = re.findall(r'.*(?:Traceback|\btrace"?[=:]|ctp?_[\w-]{20}|s3cr3t).*', self.log)
        assert not found, found
