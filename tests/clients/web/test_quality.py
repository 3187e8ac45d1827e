"""The page's source, its words and its accessibility."""

import json
import re

import pytest
from playwright.sync_api import expect

from cardtable.engine import PRESETS
from cardtable.v1.event_pb2 import Ending, ExitCause
from cardtable.v1.signal_pb2 import Emote
from cardtable.wire.errors import STATUS_OF
from tests.support.players import Person, rated_table
from tests.support.tools import ROOT, npm


def test_the_source_is_typed_linted_and_formatted(web_tools):
    npm(web_tools, "run", "check")
    for slip in ('export const seat = bookmarkFor("id")?.seats;', "debugger;"):  # one for each checker
        (module := web_tools / "static/base/memory.js").write_text(f"{(text := module.read_text())}{slip}\n")
        with pytest.raises(AssertionError, match=r"memory\.js"):
            npm(web_tools, "run", "check")
        module.write_text(text)


@pytest.fixture
def words(visit, local_server):
    page = visit(local_server.url).page
    load = """async () => {
        const { LANGUAGES, wordsIn } = await import("./base/language.js");
        const loading = Object.keys(LANGUAGES).map(async (code) => [code, await wordsIn(code)]);
        return JSON.stringify(await Promise.all(loading));
    }"""
    return dict(json.loads(page.evaluate(load)))


def codes_in(page, heading, columns):
    table = (ROOT / "docs" / page).read_text().partition(heading)[2].partition("\n#")[0]
    rows = [line.split("|")[1:] for line in table.splitlines() if line.startswith("|")][2:]
    return {code for row in rows for column in columns for code in re.findall(r"`(\w+)`", row[column])}


def test_every_language_has_every_phrase_with_the_same_blanks(words):
    blanks = [{key: set(re.findall(r"{\w+}", text)) for key, text in each.items()} for each in words.values()]
    assert list(words) == ["de", "en", "lt", "ro", "sr"] and all(each == blanks[0] for each in blanks)
    sentences = [key for key, text in words["en"].items() if len(text.split()) > 3]
    assert all(len({each[key] for each in words.values()}) == 5 for key in sentences)


def test_every_code_that_the_server_can_send_has_words(words):
    rules = codes_in("effects.md", "## Rules", (1,)) | {"cards_due"}
    codes = {*(f"error {reason}" for reason in STATUS_OF), *(f"rule {code}" for code in rules)}
    codes |= {*Ending.keys(), *ExitCause.keys(), *Emote.keys(), *(f"title {name}" for name in PRESETS)}
    assert "must_trump" in rules and codes - set(words["en"]) == {"ENDING_UNSPECIFIED", "EMOTE_UNSPECIFIED"}


def test_every_phrase_that_the_source_names_exists(words):
    source = "".join(path.read_text() for path in (ROOT / "clients/web/static").rglob("*.js"))
    named = set(re.findall(r'\b(?:t|phrase|Mishap)\(\s*"([^"]+)"', source))
    assert len(named) > 100 and named <= set(words["en"])


def test_errors_checks_and_the_prompt_are_in_the_players_language(visit, local_server):
    player = visit(local_server.url, screen="small", locale="lt")
    player.start("tabinet", target="0")
    expect(player.page.locator("#notice")).to_have_text("Tikslas turi būti sveikasis skaičius nuo 1 iki 1000.")
    player.press("have a code", "look up")
    expect(player.page.locator("#notice")).to_have_text("Įveskite kvietimo kodą.")
    player["code"].fill("ABCD-EFGH-JKMN")
    player.press("look up")
    expect(player.page.locator("#notice")).to_have_text("Su šiuo kodu laukiančios partijos nėra.")
    player.forgive()
    player.press("home")
    player.start("binoklis")
    expect(player.caption).to_contain_text("Pradedate jūs")
    player.press("menu")
    player["language"].select_option("sr")
    expect(player.caption).to_contain_text("Vi otvarate")
    expect(player.page.locator("html")).to_have_attribute("lang", "sr-Latn")


class Audit:
    """Runs axe-core at each stop of a tour."""

    def __init__(self, player, web_tools):
        self.player, self.found = player, []
        player.page.add_init_script(path=web_tools / "node_modules/axe-core/axe.min.js")
        player.page.reload()

    def check(self, ready):
        self.player[ready].wait_for()
        # Text that has scrolled under the bar would be measured against it.
        self.player.page.locator("#screen").evaluate("(it) => it.scrollTo(0, 0)")
        violations = self.player.page.evaluate("axe.run({ preload: false }).then((result) => result.violations)")
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        self.found.extend((ready, each["id"], node["html"]) for each in serious for node in each["nodes"])
        self.player.look()

    def tour(self, *stops):
        for press, ready in stops:
            self.player.press(*press.split(", "))
            self.check(ready)


@pytest.mark.parametrize(
    ("game", "form"),
    [
        ("tabinet", {"target": "9", "players": "3"}),
        ("binoklis", {"target": "120", "players": "3"}),
        ("auction", {"preset": "kreuzbinokel"}),
    ],
)
def test_axe_finds_nothing_serious_at_a_table(visit, local_server, web_tools, game, form):
    audit, prompts = Audit(player := visit(local_server.url, screen="small"), web_tools), set()
    player.start(game, "how", **form)
    audit.check("lesson")
    player.press(*(["lesson", "continue"] if game == "auction" else ["close", "play"]))
    while player.wait() == "dialog":
        player.dismiss()
    audit.tour(("hint", "play"), ("seat-1", "close"), ("close, menu", "resign"))
    player.press("close")
    player.page.reload()
    while (wanted := player.wait()) != "over":
        if wanted == "dialog":
            audit.check("continue" if player["continue"].count() else "yes")
        elif (prompt := player["play"].inner_text()) not in prompts:
            prompts.add(prompt)
            audit.check("play")
        player.take_hint() if wanted == "turn" and game == "auction" else player.step()
    audit.tour(("log", "deal-1"), ("close, review", "lobby"), ("replay", "slider"), ("home, matches", "tab-profile"))
    audit.tour(("tab-profile", "device"))
    assert audit.found == []


def test_axe_finds_nothing_serious_on_any_other_screen(visit, local_server, web_tools):
    ana, bo = Person(local_server.api, ""), Person(local_server.api, "Bo")
    (rated := rated_table([ana, bo])).Resign(bo.token)
    audit = Audit(player := visit(local_server.url, screen="small", person=ana), web_tools)
    audit.tour(
        ("more", "target"), ("have a code", "look up"), ("home, online", "bot instead"), ("partner", "party-link")
    )
    audit.tour(("cancel, invite", "continue"), ("continue", "leave"))
    guest = Audit(visit(player["invite-link"].input_value(), screen="small"), web_tools)
    guest.check("join")
    guest.player.press("join")
    audit.tour(("emote", "EMOTE_WOW"), ("close, home", "resume"), (f"matches, {rated.id}", "another"))
    bo.create(seats=[{}, {"invited_player_id": ana.id}])
    audit.check("news")
    audit.tour(("news", "decline"), ("decline, matches, tab-people", person := f"person-{bo.GetPlayer().player.tag}"))
    audit.tour((person, "challenge"), ("report", "details"), (f"no, {person}, challenge", "preset"))
    audit.tour(("no, tab-leaderboard", "pool"), ("tab-profile, device", "close"), ("close, tab-tournaments", "make"))
    audit.tour(
        ("make", "boards"), ("yes", "play board"), ("play board, menu, resign, yes, continue, standings", "own rank")
    )
    audit.tour(("home, more, follow", "begin"), ("begin, pack-KS", "play"))
    assert audit.found + guest.found == []
