"""Runs one instance in this process, or supervises several that share a port."""

import asyncio
import contextlib
import errno
import gc
import logging
import multiprocessing
import os
import resource
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from wsgiref.types import StartResponse, WSGIEnvironment

import platformdirs
import prometheus_client
import uvloop
from prometheus_client import multiprocess

from cardtable.ai.games import load_models
from cardtable.service.callers.api_keys import make_admin_key
from cardtable.service.logs import configure_logs, log
from cardtable.service.server import hosts
from cardtable.service.server.instance import serving
from cardtable.service.server.pools_file import read_pools
from cardtable.service.server.settings import MATCHES_FILE, MEMORY, OFF, Settings

START_ERRORS = (ValueError, OSError)
_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_RESTART_SECONDS = 1
_ENOUGH_FILES = 2**20
_GC_THRESHOLDS = (20_000, 10, 100)


def serve(settings: Settings) -> None:
    """Returns after a signal, once drained. Raises one of START_ERRORS if it cannot start."""
    configure_logs(settings.log_level, settings.log_format)
    _raise_file_limit()
    read_pools(settings.pools)  # so that a fault in it is told once, and before anything is opened
    with contextlib.ExitStack() as probes:  # both are held at once, so that two free ports are not the same one
        port = _check_port(settings, settings.port, "--port", probes)
        http_port = (
            None if settings.http_port is None else _check_port(settings, settings.http_port, "--http-port", probes)
        )
    settings = replace(settings, port=port, http_port=http_port, data=_prepare_data(settings))
    if settings.workers > 1:
        _supervise(settings)
    else:
        _serve_metrics(settings, prometheus_client.REGISTRY)
        uvloop.run(_run_instance(settings, lambda warnings: _announce(settings, warnings)))
    log(logging.INFO, "stopped")


def _prepare_data(settings: Settings) -> Path | None:
    """None if nobody named a folder, the usual one cannot be used, and no match would be kept in it."""
    folder = (settings.data or platformdirs.user_data_path("cardtable")).absolute()
    keeps_matches = replace(settings, data=folder).matches_file
    try:
        if not settings.api_keys:
            make_admin_key(folder)
        if keeps_matches or not settings.database:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not os.access(folder, os.W_OK):
                raise PermissionError(errno.EACCES, "it cannot be written")
    except OSError as error:
        problem = f"cannot keep files in {folder}: {error.strerror}"
        if settings.data or keeps_matches:
            raise ValueError(f"{problem}; choose another --data, or keep nothing with --database memory") from None
        log(logging.WARNING, f"{problem}; until there is --data, it has no admin key and no database of its own")
        return None
    return folder


def _raise_file_limit() -> None:
    """Each HTTP watch takes a file, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):  # macOS has a limit of its own, below the hard one
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _ENOUGH_FILES)), hard))


def _check_port(settings: Settings, port: int, flag: str, probes: contextlib.ExitStack) -> int:
    """Workers share the port, so they would share it with another server too. This bind will not."""
    try:
        family, kind, _, _, address = socket.getaddrinfo(settings.host, port, type=socket.SOCK_STREAM)[0]
        probe = probes.enter_context(socket.socket(family, kind))
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind(address)
        return int(probe.getsockname()[1])
    except OSError as error:
        raise ValueError(
            f"cannot listen on {settings.address(port)}: {error.strerror}; choose another {flag}"
        ) from None


def _announce(settings: Settings, warnings: list[str]) -> None:
    if not settings.loopback and not settings.api_keys:
        warnings = [*warnings, "anyone who can reach this port may create matches and analyse: see --api-keys"]
    if settings.database == MEMORY:
        warnings = [*warnings, "with --database memory, every match and player is lost when this server stops"]
    if settings.redis and settings.data and (unused := settings.data / MATCHES_FILE).exists():
        warnings = [*warnings, f"with --redis, the matches in {unused} are not served: delete it if they are over"]
    for warning in warnings:
        log(logging.WARNING, warning)
    if settings.admin_key:
        log(logging.INFO, "an admin's calls need the key in this file, sent as x-api-key", file=settings.admin_key)
    address, tls = settings.address(settings.port), bool(settings.tls_cert)
    store = "redis" if settings.redis else settings.matches_file or MEMORY
    database = "postgresql" if isinstance(settings.database_address, str) else settings.database_address or MEMORY
    kept = {"data": settings.data, "store": store, "database": database if settings.has_database else OFF}
    web = None if settings.http_port is None else f"http{'s' * tls}://{settings.address(settings.http_port)}/"
    log(logging.INFO, "serving", address=address, web=web, **kept, workers=settings.workers, tls=tls)


def _serve_metrics(settings: Settings, registry: prometheus_client.CollectorRegistry) -> None:
    if not settings.metrics_port:
        return
    is_our_host, metrics = hosts.host_check(settings), prometheus_client.make_wsgi_app(registry)

    def guarded(request: WSGIEnvironment, begin: StartResponse) -> Iterable[bytes]:
        if is_our_host(request.get("HTTP_HOST", "")):
            return metrics(request, begin)  # type: ignore[no-any-return]
        begin("421 Misdirected Request", [("content-type", "text/plain")])
        return [hosts.REFUSAL.encode()]

    try:
        server, _ = prometheus_client.start_http_server(settings.metrics_port, settings.host, registry)
    except OSError as error:
        raise ValueError(f"cannot listen on {settings.address(settings.metrics_port)}: {error.strerror}") from None
    server.set_app(guarded)


async def _run_instance(settings: Settings, started: Callable[[list[str]], None]) -> None:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in _SIGNALS:
        loop.add_signal_handler(number, stop.set)
    parent = multiprocessing.parent_process()
    if parent:  # a worker does not outlive its supervisor
        loop.add_reader(parent.sentinel, stop.set)
    load_models()
    async with serving(settings) as (_, warnings):
        # Calls leave few cycles, and a full collection over every cached match would stall them all.
        gc.freeze()
        gc.set_threshold(*_GC_THRESHOLDS)
        started(warnings)
        await stop.wait()
        if parent:
            loop.remove_reader(parent.sentinel)
        log(logging.INFO, "draining", pid=os.getpid())


def _run_worker(settings: Settings, report: Connection) -> None:
    """Reports its warnings once it serves, or why it cannot."""
    configure_logs(settings.log_level, settings.log_format)

    def started(warnings: list[str]) -> None:
        log(logging.INFO, "a worker has started", pid=os.getpid())
        report.send(warnings)

    try:
        uvloop.run(_run_instance(settings, started))
    except START_ERRORS as error:
        report.send(str(error))
        sys.exit(1)


def _start_worker(settings: Settings) -> tuple[BaseProcess, Connection]:
    context = multiprocessing.get_context("spawn")  # gRPC does not survive a fork
    reports, report = context.Pipe(duplex=False)
    worker = context.Process(target=_run_worker, args=(settings, report))
    worker.start()
    report.close()
    return worker, reports


def _await_report(reports: Connection) -> list[str]:
    with reports:
        try:
            report = reports.recv()
        except EOFError:
            report = "a worker died as it started"
    if isinstance(report, str):
        raise ValueError(report)
    return list(report)


def _supervise(settings: Settings) -> None:
    signalled, signal_sink = socket.socketpair()
    for number in _SIGNALS:
        signal.signal(number, lambda *_: signal_sink.send(b"."))
    workers: list[BaseProcess] = []
    with tempfile.TemporaryDirectory(prefix="cardtable-metrics-") as folder:
        if settings.metrics_port:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
            registry = prometheus_client.CollectorRegistry()
            multiprocess.MultiProcessCollector(registry, folder)  # type: ignore[no-untyped-call]
            _serve_metrics(settings, registry)
        try:
            started = [_start_worker(settings) for _ in range(settings.workers)]
            workers += [worker for worker, _ in started]
            warnings = [warning for _, reports in started for warning in _await_report(reports)]
            _announce(settings, list(dict.fromkeys(warnings)))
            while signalled not in wait([signalled, *(worker.sentinel for worker in workers)]):
                time.sleep(_RESTART_SECONDS)
                for index, worker in enumerate(workers):
                    if not worker.is_alive():
                        log(logging.ERROR, "a worker died, and is being replaced", exit_code=worker.exitcode)
                        multiprocess.mark_process_dead(worker.pid, folder)  # type: ignore[no-untyped-call]
                        workers[index], reports = _start_worker(settings)
                        with contextlib.suppress(ValueError):  # it will be found dead again
                            _await_report(reports)
        finally:
            for worker in workers:
                worker.terminate()
            for worker in workers:
                worker.join()
