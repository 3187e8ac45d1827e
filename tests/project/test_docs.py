import re
import subprocess
import sys
from dataclasses import fields

import pytest

from cardtable.service.server.settings import Settings
from cardtable.wire.errors import STATUS_OF
from tests.support.tools import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("seeds/*.md"))]
EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL), 1)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_every_python_example_runs_and_prints_something(memory_server, code):
    code = code.replace("localhost:50051", memory_server.address)
    assert subprocess.check_output([sys.executable, "-c", code], timeout=120).strip()


def test_every_link_leads_somewhere():
    links = [(page, target) for page in PAGES for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())]
    assert links and [link for link in links if not (link[0].parent / link[1]).exists()] == []


def test_every_reason_and_flag_is_documented():
    for page in ("docs/api.md", "docs/clients.md"):
        assert [reason for reason in STATUS_OF if f"`{reason}`" not in (ROOT / page).read_text()] == []
    flags = [f"`--{setting.name.replace('_', '-')}" for setting in fields(Settings)]
    assert [flag for flag in flags if flag not in (ROOT / "docs/operations.md").read_text()] == []
