import json
import os
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

from tests.clients.web.player import Player

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def chromium():
    """A test that needs a browser fails if it cannot be had: none is skipped."""
    names = (os.environ.get("CARDTABLE_TEST_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        if not chromium() and not os.path.exists(playwright.chromium.executable_path):  # noqa: PTH110
            subprocess.run(["playwright", "install", "chromium"], check=True, timeout=300)
        yield playwright.chromium.launch(executable_path=chromium(), args=QUIET)


@pytest.fixture
def visit(browser, stack):
    """Opens an address in a browser of its own. Whatever the test then does, the console must stay empty."""
    players = []

    def open_page(url, *, phone=False, pace="instant", ticket=None, **options):
        size = {"width": 360, "height": 640} if phone else {"width": 1280, "height": 800}
        context = browser.new_context(viewport=size, has_touch=phone, **options)
        stack.callback(context.close)
        stored = {"pace": pace} | ({f"match {ticket['matchId']}": ticket} if ticket else {})
        context.add_init_script(
            "".join(f"localStorage[{k!r}] ??= {json.dumps(json.dumps(v))};" for k, v in stored.items())
        )
        players.append(Player(context.new_page(), touch=phone))
        players[-1].page.goto(url + (f"/#match={ticket['matchId']}" if ticket else ""))
        return players[-1]

    yield open_page
    assert [problem for player in players for problem in player.problems] == []
