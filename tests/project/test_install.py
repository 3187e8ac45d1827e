"""The package, installed as a user would install it, serves and plays away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from urllib.request import urlopen

import pytest

from tests.support.servers import bot
from tests.support.tools import ROOT

pytestmark = pytest.mark.install


def run(*command, **options):
    # Unoptimised, since only the packaging is under test and that compiles far faster.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {"CFLAGS": "-O0"}
    done = subprocess.run(command, capture_output=True, text=True, env=env, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """A repository with the files that a commit made now would have."""
    folder = tmp_path / "source"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        run(*git, *words)
    return folder


def from_sdist(source):
    run(sys.executable, "-m", "build", "--no-isolation", source)
    [wheel] = source.glob("dist/*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"cardtable"}
    assert {"cardtable/engine/py.typed", "cardtable/engine/core.pyi", "cardtable/v1/match.proto"} <= set(names)
    return wheel


def from_git(source):
    return f"git+file://{source}"


def pytest_generate_tests(metafunc):
    metafunc.parametrize("package", [from_sdist, from_git] if metafunc.config.getoption("--long") else [from_sdist])


def test_an_installed_package_serves_and_plays(tmp_path, source, serve, redis, prefix, package):
    programs = tmp_path / "venv" / "bin"
    run(sys.executable, "-m", "venv", "--without-pip", programs.parent)
    run(sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-compile", package(source))
    shutil.rmtree(source)

    server = serve(
        "--redis", redis.url, "--redis-prefix", prefix, program=[programs / "cardtable"], cwd=tmp_path, web=True
    )
    assert b"export default" in urlopen(f"{server.url}/words/lt.js").read()
    assert server.api.create("binoklis", [{}, bot()], {"target": 200}).play_out().HasField("result")
    for flags in ([], ["--server", server.address]):
        command = [programs / "cardtable", "play", "tabinet", "--target", "11", "--bot", "easy", *flags]
        assert "Match over." in run(*command, input="1\n" * 500, cwd=tmp_path)
