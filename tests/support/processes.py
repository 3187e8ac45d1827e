"""Child processes on loopback. Each is ended by its id when its test is over."""

import itertools
import os
import signal
import socket
import subprocess
import sys
import time

# Below the range that outgoing connections draw from, so that none takes a port while its server restarts.
# Each of pytest-xdist's workers has ports of its own.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_WORKERS = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
_PORTS = itertools.cycle(port for port in range(10_000 + os.getpid() % 150 * 100, 32_000) if port % _WORKERS == _WORKER)


def free_port():
    for port in _PORTS:
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            return port
    raise AssertionError


def eventually(condition, what, seconds=30, pause=0.02):
    """Poll until `condition` gives something true, and return that."""
    give_up_at = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up_at, f"gave up waiting for {what}"
        time.sleep(pause)
    return result


def after(statement, *command):
    """A command that first runs a Python statement. `preexec_fn` would fork, which gRPC's threads do not survive."""
    return [
        sys.executable,
        "-c",
        f"import os, resource, signal, sys; {statement}; os.execv(sys.argv[1], sys.argv[1:])",
        *command,
    ]


class Process:
    def __init__(self, command, log_path, **options):
        self.command, self.log_path, self.options = [str(word) for word in command], log_path, options
        self.popen = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *error):
        self.kill()

    @property
    def log(self):
        return self.log_path.read_text()

    def is_ready(self):
        raise NotImplementedError

    def launch(self):
        with self.log_path.open("a") as log:
            self.popen = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options
            )

    def wait_until_ready(self):
        eventually(lambda: self.popen.poll() is not None or self.is_ready(), f"{self.command[0]} to start")
        assert self.popen.poll() is None, self.log
        return self

    def start(self):
        self.launch()
        return self.wait_until_ready()

    def kill(self):
        if self.popen:
            self.popen.kill()
            self.popen.wait()

    def terminate(self):
        self.popen.terminate()
        return self.popen.wait(30)

    def freeze(self):
        """The signal takes a moment on a busy machine, in which one more call could be answered."""
        self.popen.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.popen.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def thaw(self):
        self.popen.send_signal(signal.SIGCONT)
