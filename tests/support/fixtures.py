import uuid
from contextlib import ExitStack

import pytest

from cardtable.service.stores.local.store import LocalStore
from tests.support.clock import Clock, serve_on
from tests.support.postgres import PostgresServer
from tests.support.redis_servers import RedisServer, make_certificate
from tests.support.servers import Server, data_folder_in
from tests.support.web_api import PROTOCOLS, WebApi


@pytest.fixture(scope="session", autouse=True)
def data_folder(tmp_path_factory):
    """So that no server touches the user's own, and each has an admin key that the tests know."""
    folder = data_folder_in(tmp_path_factory.getbasetemp(), "data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CARDTABLE_DATA", str(folder))
        yield folder


@pytest.fixture(scope="session")
def long(request):
    return request.config.getoption("--long")


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="session")
def redis(tmp_path_factory):
    """Shared, so a test that uses it takes a key prefix of its own and does it no harm."""
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """Shared, so a test that uses it takes a `new_database` of its own and does it no harm."""
    with PostgresServer(tmp_path_factory.mktemp("postgres"), "fsync=off") as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_address(request, tmp_path):
    if request.param == "sqlite":
        return tmp_path / "players.sqlite"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def prefix():
    return f"test-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack, tmp_path):
    """Starts a server for this test alone."""
    return lambda *flags, **options: stack.enter_context(Server(tmp_path, *flags, **options))


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def clocked(clock):
    """The API of a server whose time passes only when `clock` is advanced."""
    with serve_on(LocalStore(clock=clock)) as api:
        yield api


@pytest.fixture
def serve_here(stack, clock, database_address):
    """Starts a server like `clocked`, on each kind of database. It takes settings."""
    return lambda **options: stack.enter_context(
        serve_on(LocalStore(clock=clock), database=database_address, **options)
    )


@pytest.fixture(scope="session")
def local_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), "--heartbeat", "300ms", web=True) as server:
        yield server


@pytest.fixture(scope="session")
def redis_pair(tmp_path_factory, redis, postgres):
    """Two instances on one Redis and one PostgreSQL. Their heartbeat is too slow to stand in for a lost wake-up."""
    folder, flags = tmp_path_factory.mktemp("pair"), ("--redis", redis.url, "--heartbeat", "1h")
    flags += "--database", postgres.new_database()
    with Server(folder, *flags, web=True) as first, Server(folder, *flags, web=True) as second:
        yield first, second


@pytest.fixture(params=["file", "redis"])
def server(request):
    if request.param == "redis":
        return request.getfixturevalue("redis_pair")[0]
    return request.getfixturevalue("local_server")


@pytest.fixture(params=["grpc", "grpc-redis", *PROTOCOLS])
def api(request):
    """A test that takes this runs over every protocol, on both stores and on both databases."""
    if request.param.endswith("redis"):
        return request.getfixturevalue("redis_pair")[0].api
    server = request.getfixturevalue("local_server")
    return server.api if request.param == "grpc" else WebApi(server.url, request.param)
