import itertools
import os
import re
import subprocess
import sys
from dataclasses import fields

import pytest

from cardtable.ai import bots
from cardtable.ai.games import learned_ai
from cardtable.engine import Match
from cardtable.engine.games import GAMES
from cardtable.service.server.pools_file import read_pools
from cardtable.service.server.settings import Settings
from cardtable.wire import limits
from cardtable.wire.errors import STATUS_OF
from tests.support.outside import Provider, Receiver
from tests.support.tools import ROOT

DAY_MS = 86_400_000
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("seeds/*.md"))]
EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL), 1)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_every_python_example_runs_and_prints_something(local_server, serve, stack, code):
    server, receiver = local_server, Receiver()
    if "JWT" in code:
        server = serve(*(provider := stack.enter_context(Provider())).flags)
        receiver.env["JWT"] = provider.token("me")
    if "Webhook" in code:
        server, code = serve(*receiver.flags, env=receiver.env), code.replace("9000", str(receiver.port))
    command = [sys.executable, "-c", code.replace("localhost:50051", server.address)]
    assert subprocess.check_output(command, env=os.environ | receiver.env, timeout=120).strip()


def test_the_file_of_pools_in_the_manual_is_read(tmp_path):
    [text] = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/ratings.md").read_text(), re.DOTALL)
    (tmp_path / "pools.toml").write_text(text)
    assert read_pools(tmp_path / "pools.toml")["club-night"].time == (120_000, 5000, 45_000)


def test_every_link_leads_somewhere():
    def leads_somewhere(page, target, anchor):
        path = page.parent / target if target else page
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text()) if anchor else []
        return path.exists() and anchor in [
            "",
            *(re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings),
        ]

    links = [(page, *link) for page in PAGES for link in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text())]
    assert links and [link for link in links if not leads_somewhere(*link)] == []


def test_every_reason_and_flag_is_documented():
    assert [reason for reason in STATUS_OF if f"`{reason}`" not in (ROOT / "docs/api.md").read_text()] == []
    flags = [f"`--{setting.name.replace('_', '-')}" for setting in fields(Settings)]
    assert [flag for flag in flags if flag not in (ROOT / "docs/operations.md").read_text()] == []


def cells(page, heading):
    """The table rows under the heading, by their first cells."""
    section = (ROOT / "docs" / page).read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return {row[0]: row[1:] for line in section.splitlines() if len(row := line.strip("| ").split(" | ")) > 1}


def test_the_flags_have_the_defaults_that_the_manual_gives():
    settings = {f"`--{setting.name.replace('_', '-')}`": setting for setting in fields(Settings)}
    worked_out_at_start = {"`--rate-limit`", "`--search-threads`", "`--data`", "`--database`", "`--redis-replicas`"}
    rows = {flags: row[0] for flags, row in cells("operations.md", "Settings").items() if flags.startswith("`--")}
    assert len(rows) > 25
    for flags, defaults in rows.items():
        for flag, default in zip(flags.split(", "), itertools.cycle(defaults.split(", "))):
            said = None if default == "none" else default.replace(",", "")
            if flag not in worked_out_at_start:
                read, actual = settings[flag].metadata["type"], settings[flag].default
                assert read(said) == actual if said else not actual, flag


def test_the_limits_are_those_that_the_manual_gives():
    in_the_api = {
        "`decks`": [limits.MAX_DECKS],
        "`name`": [limits.MAX_NAME_LENGTH],
        "`player_id`": [limits.MAX_PLAYER_ID_LENGTH],
        "`labels`": [limits.MAX_LABELS, limits.MAX_LABEL_KEY_LENGTH, limits.MAX_LABEL_VALUE_LENGTH],
        "`ttl`": [limits.MIN_TTL_MS / 1000, limits.MAX_TTL_MS / DAY_MS],
        "`clock`": [limits.MIN_TURN_TIMEOUT_MS / 1000, limits.MAX_CLOCK_MS / DAY_MS],
        "`bot_delay`": [limits.MAX_BOT_DELAY_MS / 60_000],
        "a search's budget": [bots.MAX_ITERATIONS, bots.MAX_TIME_MS],
        "a list of cards or moves": [limits.MAX_LIST_LENGTH],
        "a position": [limits.MAX_POSITION_BYTES],
        "a record to review, replay, follow or fork": [limits.MAX_RECORD_MOVES, limits.MAX_DECKS],
        "calls in a StreamMoves message": [limits.MAX_MOVES_IN_A_MESSAGE],
        "streams of moves from an address with no API key": [limits.MAX_STREAMS_WITH_NO_KEY],
        "`page_size`": [limits.MAX_PAGE_SIZE],
        "the time for a request to arrive, except on StreamMoves": [limits.MAX_UPLOAD_SECONDS],
        "the time to resend with the same `request_id`": [limits.MAX_RESEND_MS / 60_000],
        "a call's headers, with its token": [limits.MAX_HEADER_BYTES / 1024],
        "most RPCs": [limits.USUAL_REQUEST_BYTES / 1024],
    }
    for rpc, most in limits.MAX_REQUEST_BYTES.items():
        in_the_api[next(row for row in reversed(cells("api.md", "Limits")) if rpc in row)] = [most / 1024]
    for_players = {
        "a player's unfinished matches": [limits.MAX_OPEN_MATCHES, limits.MAX_RATED_MATCHES],
        "the `ttl` of such a match": [limits.MAX_PLAYER_TTL_MS / DAY_MS],
        "`page_size`": [limits.MAX_PLAYER_PAGE_SIZE],
        "challenges that wait for a player": [limits.MAX_CHALLENGES],
        "a player's blocks": [limits.MAX_BLOCKS],
        "a player's reports": [limits.MAX_REPORTS_A_DAY, limits.MAX_REASON_LENGTH],
    }
    for_tournaments = {
        "boards": [limits.MAX_BOARDS],
        "deals in a board": [limits.MAX_DEALS_IN_A_BOARD],
        "how long it is open": [limits.MAX_TOURNAMENT_MS / DAY_MS],
        "a player's own that have yet to close": [limits.MAX_TOURNAMENTS],
    }
    for page, expected in (("api.md", in_the_api), ("players.md", for_players), ("tournaments.md", for_tournaments)):
        rows = cells(page, "Limits")
        assert {name: figures(rows[name][0])[: len(values)] for name, values in expected.items()} == expected


def figures(text):
    return [float(figure.replace(",", "")) for figure in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


def test_the_levels_have_the_budgets_that_the_manual_gives():
    rows = cells("bots.md", "The ten levels")
    for row, level in (("9, `hard`", "level9"), ("10, `expert`", "level10")):
        budgets = [bots.own_budget(level, Match(game.rules()).position(0)).iterations for game in GAMES.values()]
        most = max(ladder.budget(level).iterations for ladder in learned_ai("auction").ladders.values())
        assert figures(rows[row][-1]) == [*budgets, most]
