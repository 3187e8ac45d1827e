"""A real PostgreSQL server."""

import os
import signal
import subprocess
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil
import psycopg

from tests.support.processes import Process, eventually, free_port
from tests.support.tools import tool

PASSWORD = "s3cr3t/p@ss%w0rd"
# PostgreSQL will not run as root. As nobody, it keeps the right to read the checkout and write the test's folder.
_NOT_AS_ROOT = (
    "setpriv --reuid=65534 --securebits=+no_setuid_fixup --inh-caps=+dac_override --ambient-caps=+dac_override"
)


def program(name):
    """One of PostgreSQL's, all from the same install."""
    return str(Path(tool("initdb", "postgresql")).resolve().with_name(name))


class PostgresServer(Process):
    def __init__(self, parent, *settings):
        self.port = free_port()
        folder, as_user = parent / f"postgres-{self.port}", _NOT_AS_ROOT.split() if os.geteuid() == 0 else []
        folder.mkdir()
        (folder / "password").write_text(PASSWORD)
        options = ["--no-sync", "--locale=C", "--encoding=UTF8", "--auth=password", "--pwfile=password"]
        init = [*as_user, program("initdb"), *options, "--username=cardtable", "data"]
        subprocess.run(init, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        settings = [f"port={self.port}", "listen_addresses=127.0.0.1", "unix_socket_directories=", *settings]
        command = [*as_user, program("postgres"), "-D", "data", *(f"--{setting}" for setting in settings)]
        super().__init__(command, folder / "log", cwd=folder)

    def url_of(self, name):
        return f"postgresql://cardtable:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{name}"

    def new_database(self, options=""):
        """Gives its URL."""
        name = f"test_{uuid.uuid4().hex[:8]}"
        with psycopg.connect(self.url_of("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return self.url_of(name)

    def is_ready(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url_of("postgres")):
            return True
        return False

    def kill(self):
        """With every process that it has started, as when its machine is lost."""
        if self.popen and self.popen.poll() is None:
            family = self._signal_all(signal.SIGKILL)
            self.popen.wait()
            eventually(lambda: not any(map(_is_alive, family)), "PostgreSQL's processes to end")

    def __exit__(self, *error):
        """In good order, or it would leave its shared memory behind."""
        if self.popen.poll() is None:
            self.thaw()
            self.popen.send_signal(signal.SIGQUIT)
            self.popen.wait(30)

    def freeze(self):
        self._signal_all(signal.SIGSTOP)

    def thaw(self):
        self._signal_all(signal.SIGCONT)

    def _signal_all(self, number):
        self.popen.send_signal(signal.SIGSTOP)  # so that it starts no more
        server = psutil.Process(self.popen.pid)
        for process in (family := [*server.children(), server]):
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        return family


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
