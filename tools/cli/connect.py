"""How a command reaches a server: the one it is given, or one of its own."""

import argparse
import asyncio
import os
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from pathlib import Path

import grpc

from cardtable.client import CallError, Client
from cardtable.service.server.instance import serving
from cardtable.service.server.settings import OFF, Settings
from cardtable.tools.cli.errors import CommandError
from cardtable.tools.cli.terminal.text import printable

_FIRST_CALL_SECONDS = 1


def add_server_arguments(parser: argparse.ArgumentParser, instead_of: str = "one inside the command") -> None:
    parser.add_argument("--server", metavar="HOST:PORT", help=f"use this server, not {instead_of}")
    parser.add_argument("--tls", action="store_true", help="reach the server over TLS")
    parser.add_argument("--tls-ca", type=Path, metavar="FILE", help="as --tls, trusting this PEM certificate")
    parser.epilog = "If the server needs an API key, put it in CARDTABLE_API_KEY."


@contextmanager
def connect(arguments: argparse.Namespace, *, with_effects: bool = False, usual_key: str = "") -> Iterator[Client]:
    if not arguments.server and (arguments.tls or arguments.tls_ca):
        raise CommandError("--tls and --tls-ca need --server")
    try:
        tls = grpc.ssl_channel_credentials(arguments.tls_ca.read_bytes()) if arguments.tls_ca else arguments.tls
    except OSError as error:
        raise CommandError(f"cannot read {arguments.tls_ca}: {error.strerror}") from None
    api_key = os.environ.get("CARDTABLE_API_KEY", "").strip() or usual_key
    with ExitStack() as stack:
        target = arguments.server or stack.enter_context(_own_server())
        try:
            with Client(target, api_key=api_key, tls=tls, retry_for=_FIRST_CALL_SECONDS) as impatient:
                impatient.list_games()  # so that a wrong address is told at once
            yield stack.enter_context(Client(target, api_key=api_key, tls=tls, with_effects=with_effects))
        except CallError as error:
            problem = str(error) if error.reason else f"no answer from {target} ({error})"
            problem += "; this command reads it from CARDTABLE_API_KEY" * (error.reason == "API_KEY_MISSING")
            raise CommandError(printable(problem)) from None


@contextmanager
def _own_server() -> Iterator[str]:
    port: Future[int] = Future()
    finished: Future[None] = Future()

    async def serve() -> None:
        try:
            async with serving(Settings(port=0, http_port=None, database=OFF)) as (bound, _):
                port.set_result(bound)
                await asyncio.wrap_future(finished)
        except Exception as error:
            port.set_exception(error)

    thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
    thread.start()
    try:
        yield f"127.0.0.1:{port.result()}"
    finally:
        finished.set_result(None)
        thread.join()
