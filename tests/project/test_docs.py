import os
import re
import subprocess
import sys
from dataclasses import fields

import pytest

from cardtable.service.server.settings import Settings
from cardtable.wire.errors import STATUS_OF
from tests.support.outside import Receiver
from tests.support.tools import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("seeds/*.md"))]
EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL), 1)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_every_python_example_runs_and_prints_something(memory_server, serve, code):
    server, receiver = memory_server, Receiver()
    if "Webhook" in code:
        server, code = serve(*receiver.flags, env=receiver.env), code.replace("9000", str(receiver.port))
    command = [sys.executable, "-c", code.replace("localhost:50051", server.address)]
    assert subprocess.check_output(command, env=os.environ | receiver.env, timeout=120).strip()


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
    for page in ("docs/api.md", "docs/clients.md"):
        assert [reason for reason in STATUS_OF if f"`{reason}`" not in (ROOT / page).read_text()] == []
    flags = [f"`--{setting.name.replace('_', '-')}" for setting in fields(Settings)]
    assert [flag for flag in flags if flag not in (ROOT / "docs/operations.md").read_text()] == []
