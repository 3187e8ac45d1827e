import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.clients.web.player import SCREENS, Player
from tests.support.tools import ROOT, npm

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
CHROMIUMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]  # the shell takes half the CPU
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # or it would spend its time imitating one


def chromium():
    """A test that needs a browser fails if it cannot be had: none is skipped."""
    names = (os.environ.get("CARDTABLE_TEST_CHROMIUM", ""), *CHROMIUMS)
    return next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        if not chromium() and not Path(playwright.chromium.executable_path).exists():
            subprocess.run(["playwright", "install", "chromium"], check=True, timeout=300)
        yield playwright.chromium.launch(executable_path=chromium(), args=QUIET + NO_GPU)


@pytest.fixture(scope="session")
def web_tools(tmp_path_factory):
    """A copy of clients/web, with the tools of its package.json installed, among all else that they check."""
    root, made = tmp_path_factory.mktemp("web"), shutil.ignore_patterns("node_modules", "gen", "build")
    for folder in ("clients", "proto", "tests/clients/web"):
        shutil.copytree(ROOT / folder, root / folder, ignore=made)
    shutil.copy(ROOT / "biome.json", root)
    npm(root / "clients/web", "ci", "--no-audit", "--no-fund")
    return root / "clients/web"


@pytest.fixture
def visit(browser, stack):
    """Opens an address in a browser of its own. Whatever the test then does, the console must stay empty."""
    players = []

    def open_page(url, *, screen="desktop", pace="instant", bookmark=None, person=None, **options):
        context = browser.new_context(viewport=SCREENS[screen], has_touch=screen != "desktop", **options)
        stack.callback(context.close)
        kept = {"pace": pace} | ({f"match {bookmark['matchId']}": bookmark} if bookmark else {})
        kept |= {"player": {"id": person.id, "token": person.token}} if person else {}
        stored = json.dumps({name: json.dumps(value) for name, value in kept.items()})
        context.add_init_script(f"if (!localStorage.pace) Object.assign(localStorage, {stored})")
        players.append(player := Player(context.new_page(), touch=screen != "desktop"))
        player.page.goto(url + (f"/#match={bookmark['matchId']}" if bookmark else ""))
        return player

    yield open_page
    assert [problem for player in players for problem in player.problems] == []
