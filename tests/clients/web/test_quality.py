"""The page's source, its words and its accessibility."""

import json
import re
from itertools import islice

import pytest
from playwright.sync_api import expect

from cardtable.ai import suggest
from cardtable.engine.games import NAMED_RULES
from cardtable.tools.bench.hints import decisions
from cardtable.v1.event_pb2 import Ending, ExitCause
from cardtable.v1.signal_pb2 import Emote
from cardtable.wire.errors import STATUS_OF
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
    return json.loads(page.evaluate("import('./base/language.js').then((it) => JSON.stringify(it.LANGUAGES))"))


def codes_in(page, heading, columns):
    table = (ROOT / "docs" / page).read_text().partition(heading)[2].partition("\n#")[0]
    rows = [line.split("|")[1:] for line in table.splitlines() if line.startswith("|")][2:]
    return {code for row in rows for column in columns for code in re.findall(r"`(\w+)`", row[column])}


def test_every_language_has_every_phrase_with_the_same_blanks(words):
    blanks = [{key: set(re.findall(r"{\w+}", text)) for key, text in each.items()} for each in words.values()]
    assert list(words) == ["en", "lt", "ro", "sr"] and all(each == blanks[0] for each in blanks)
    sentences = [key for key, text in words["en"].items() if len(text.split()) > 3]
    assert all(len({each[key] for each in words.values()}) == 4 for key in sentences)


def test_every_code_that_the_server_can_send_has_words(words):
    reasons, rules = codes_in("advice.md", "### Reasons", (0,)), codes_in("effects.md", "## Rules", (1,))
    source = "".join(
        path.read_text() for path in (ROOT / "ai").rglob("*.py") if path.stem.endswith(("reasons", "plans"))
    )
    assert set(re.findall(r'Reason\(\s*"(\w+)"', source)) <= reasons and "must_trump" in rules
    codes = {
        *(f"error {reason}" for reason in STATUS_OF),
        *(f"reason {code}" for code in reasons),
        *(f"rule {code}" for code in rules),
        *Ending.keys(),
        *ExitCause.keys(),
        *Emote.keys(),
    }
    files = [
        path for folder in ("ai", "engine") for path in (ROOT / folder).rglob("*.py") if "auction" not in path.parts
    ]
    drawn = "".join(path.read_text() for path in files)  # the page does not have the auction games
    only_in_auctions = {f"{kind} {code}" for kind, each in (("reason", reasons), ("rule", rules)) for code in each}
    only_in_auctions = {code for code in only_in_auctions if f'"{code.split()[1]}"' not in drawn} | {"ENDING_BID_OUT"}
    missing = codes - set(words["en"]) - only_in_auctions
    assert missing == {"ENDING_UNSPECIFIED", "EMOTE_UNSPECIFIED", "ENDING_LAST_SIDE_LEFT"}


@pytest.mark.parametrize("preset", ["pinochle", "tabinet"])
def test_a_reasons_fields_fill_every_blank_of_its_words(words, preset):
    advice = (suggest(match.position(match.to_move), seed=1) for match in islice(decisions(NAMED_RULES[preset]), 150))
    for reason in (reason for each in advice for found in each.suggestions for reason in found.reasons):
        missed = words["en"]["reason missed"] + words["en"].get(f"reason {reason.code.removeprefix('misses_')}", "{}")
        fields = {"amount": True, "cards": reason.cards, "card": reason.cards, "rest": reason.cards[1:]}
        fields |= {"unseen": reason.unseen, "meld": reason.meld, "move": reason.compared_with}
        assert all(fields[blank] for blank in re.findall(r"{(\w*)}", words["en"].get(f"reason {reason.code}", missed)))


def test_every_phrase_that_the_source_names_exists(words):
    source = "".join(path.read_text() for path in (ROOT / "clients/web/static").rglob("*.js"))
    named = set(re.findall(r'\b(?:t|phrase)\(\s*"([^"]+)"', source))
    assert len(named) > 100 and named <= set(words["en"])


def test_errors_checks_and_the_prompt_are_in_the_players_language(visit, local_server):
    player = visit(local_server.url, screen="small", locale="lt")
    player.start("tabinet", target="0")
    expect(player.page.locator("#notice")).to_have_text("Tikslas turi būti sveikasis skaičius nuo 1 iki 1000.")
    player.press("have a code", "join")
    expect(player.page.locator("#notice")).to_have_text("Įveskite kvietimo kodą.")
    player["code"].fill("ABCD-EFGH-JKMN")
    player.press("join")
    expect(player.page.locator("#notice")).to_have_text("Su šiuo kodu laukiančios partijos nėra.")
    player.forgive()
    player.press("home")
    player.start("binoklis")
    expect(player.caption).to_contain_text("Pradedate jūs")
    player.press("menu")
    player["language"].select_option("sr")
    expect(player.caption).to_contain_text("Vi otvarate")
    expect(player.page.locator("html")).to_have_attribute("lang", "sr-Latn")


@pytest.mark.parametrize("game", ["tabinet", "binoklis"])
def test_axe_finds_nothing_serious_on_any_screen(visit, local_server, web_tools, game):
    player, found = visit(local_server.url, screen="phone"), []
    player.page.add_init_script(path=web_tools / "node_modules/axe-core/axe.min.js")
    player.page.reload()

    def check(ready):
        player[ready].wait_for()
        violations = player.page.evaluate("axe.run({ preload: false }).then((result) => result.violations)")
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        found.extend((ready, each["id"], node["html"]) for each in serious for node in each["nodes"])

    def tour(*stops):
        for press, ready in stops:
            player.press(*press.split(", "))
            check(ready)

    tour(("more", "target"), ("how", "lesson"), ("close, have a code", "join"), ("home, online", "bot instead"))
    tour(("cancel, invite", "continue"), ("continue", "leave"))
    invite = player["invite-link"].input_value()
    visit(invite).press("join")
    tour(("emote", "EMOTE_WOW"), ("close, home", "resume"))
    player.start(game, target={"tabinet": "9", "binoklis": "120"}[game], players="3")
    player.wait()
    tour(("hint", "play"), ("seat-1", "close"), ("close, rules", "close"), ("close, menu", "resign"))
    player.press("close")
    player.page.reload()
    while (wanted := player.wait()) != "over":
        if wanted == "dialog":
            check("close" if player["close"].count() else "continue" if player["continue"].count() else "yes")
        player.step()
    tour(("log", "deal-1"), ("close, menu, verify", "close"), ("close, review", "lobby"), ("replay", "slider"))
    tour(("home, matches", "tab-profile"), ("tab-leaderboard", "pool"), ("tab-profile", "device"), ("device", "close"))
    assert found == []
