"""Finds the real programs that the tests drive, or installs them into build/tools."""

import asyncio
import fcntl
import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
DEBIAN_PACKAGES = {"promtool": "prometheus"}
"""For the programs that conda-forge does not have."""


def _is_fit(name, path):
    if name != "redis-server":
        return True
    version = subprocess.run([path, "--version"], capture_output=True, text=True).stdout
    with_tls = subprocess.run([path, "--tls-port", "none"], capture_output=True, text=True, timeout=10)
    return int(re.search(r"v=(\d+)", version)[1]) >= 7 and "Bad directive" not in with_tls.stderr


@cache
def tool(name, package=None):
    """The path of a program. A test that needs one fails if it cannot be had: none is skipped."""
    if (found := shutil.which(name)) and _is_fit(name, found):
        return found
    prefix = ROOT / "build" / "tools" / name
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with Path(__file__).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # against another test process
        if not (prefix / "installed").exists():
            # In a process of its own, since the installer wants an event loop.
            done = subprocess.run([sys.executable, __file__, package or name, prefix], capture_output=True, text=True)
            if not (prefix / "installed").exists():
                raise RuntimeError(f"{name} is not on PATH, and could not be installed:\n{done.stderr}")
    return str(next(path for path in (*prefix.glob(f"bin/{name}"), *prefix.rglob(name)) if path.is_file()))


@cache
def release(commit):
    """The command of a released cardtable, built from this repository."""
    folder = ROOT / "build" / "tools" / f"cardtable-{commit}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # against another test process
        if not (folder / "installed").exists():
            options = ["--quiet", "--no-build-isolation", "--upgrade", "--target", folder]
            install = [sys.executable, "-m", "pip", "install", *options, f"git+file://{ROOT}@{commit}"]
            subprocess.run(install, check=True, env=os.environ | {"CFLAGS": "-O0"})
            (folder / "installed").touch()
    return "env", f"PYTHONPATH={folder}", folder / "bin" / "cardtable"


def npm(folder, *words):
    program = Path(tool("npm", "nodejs"))
    env = os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([program, *words], cwd=folder, env=env, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


async def _install(package, prefix):
    import rattler

    records = await rattler.solve(["conda-forge"], [package], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


def _unpack_from_debian(package, prefix):
    """It keeps package lists of its own, so it needs no root, and it starts no service."""
    with tempfile.TemporaryDirectory() as folder:
        apt = ["apt-get", "-o", f"Dir::State::lists={folder}", "-o", f"Dir::Cache={folder}"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "download", package], cwd=folder, check=True)
        subprocess.run(["dpkg-deb", "--extract", *Path(folder).glob("*.deb"), prefix], check=True)


if __name__ == "__main__":
    wanted, into = sys.argv[1:]
    if wanted in DEBIAN_PACKAGES:
        _unpack_from_debian(DEBIAN_PACKAGES[wanted], into)
    else:
        asyncio.run(_install(wanted, into))
    Path(into, "installed").touch()
