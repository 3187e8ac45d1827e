import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.support.tools import ROOT, npm, tool


def test_the_typescript_examples_are_generated_checked_and_play_a_match(local_server, tmp_path):
    folder = tmp_path / "clients" / "typescript"
    shutil.copytree(ROOT / "clients/typescript", folder, ignore=shutil.ignore_patterns("node_modules", "gen", "build"))
    shutil.copytree(ROOT / "proto", tmp_path / "proto")
    npm(folder, "ci", "--no-audit", "--no-fund")
    assert re.search("(?s)seat 1: .*Winning seats:", npm(folder, "start", "--", local_server.url))
    printed = npm(folder, "run", "app", "--", local_server.url)
    assert re.search(r"(?s)Found a match.*My match: tabinet/2.*My rating moved by -?\d.*Leaderboard", printed)


def test_the_manual_plays_a_whole_match_with_curl(local_server):
    [script] = re.findall(r"```sh\n(call\(\).*?)```", (ROOT / "docs/clients.md").read_text(), re.DOTALL)
    path = os.pathsep.join([*(str(Path(tool(name)).parent) for name in ("curl", "jq")), os.environ["PATH"]])
    command = ["bash", "-eu", "-c", script.replace("http://localhost:8080", local_server.url)]
    assert "winners" in subprocess.check_output(command, env=os.environ | {"PATH": path}, text=True, timeout=120)
