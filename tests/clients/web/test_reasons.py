"""The page words each reason from its fields. In every language, it must tell the facts that the server's text does."""

import json
import random
import re
from functools import cache
from itertools import product
from typing import NamedTuple

import pytest
from google.protobuf.json_format import MessageToDict

from cardtable.ai import Reason, suggest
from cardtable.ai.arena.blunders import match_at_any_score
from cardtable.ai.reasons import NO_LOSS_FOUND
from cardtable.engine import Bid, Declare, NameTrump, Play
from cardtable.engine.cards import SUIT_NAMES
from cardtable.engine.games import NAMED_TABLES
from cardtable.service.handlers.analysis.replies import _write_reason
from tests.support.tools import ROOT

LANGUAGES = ("en", "de", "lt", "ro", "sr")
MOVES_IN_A_WALK = 100
MOST_CARDS_NAMED = 5
LONGEST_HINT = 90  # characters, of the reason alone

# As "seed:move" of a `walk`. Between them they give every code and every form of its words.
# If a new model loses one, the long test prints where each is to be found.
POSITIONS = {
    "binokel/3": "0:38 0:39 1:22 7:87 8:21",
    "binoklis/2": "0:33 0:38 0:40 1:24 2:24 2:59 3:68 6:7 16:99",
    "binoklis/2x2": "0:5 1:65 2:2",
    "cutthroat-pinochle/3": "0:15 0:37",
    "double-deck-pinochle/2x2": "1:24 1:58 1:68 3:12",
    "kreuzbinokel/2x2": "0:20 0:25 0:69 0:81 1:88 5:53 8:88 10:28 16:75",
    "partnership-pinochle/2x2": "0:78 5:24 25:27",
    "pinochle/2": "0:12 0:25 2:98 3:4 3:20 9:64 11:98 16:67",
    "tabinet/2": "2:6 2:38 5:53 8:74 14:36 19:1",
    "tabinet/2x2": "0:0 0:7 0:16 0:27 0:29 1:21 1:48 1:53 2:52 4:77 21:73",
    "tablic/2": "0:46 1:82 5:52 8:45 14:76 17:18 18:52 18:53 230:47",
}

# The merits that a worse move is said to miss, by a code that the manual does not list.
MISSED = """avoids_trump banks_points beats_trick buries_points completes_meld draws_turned_card drives_out ducks
    forces_trump harder_to_beat keeps_capture keeps_guard keeps_taker leads_long_suit longer_trumps partner_can_trump
    plays_melded plays_to_declare risks_less sets_up sets_up_win takes_later takes_turned_card waits_for_leftovers
    waits_for_more waits_for_points waits_for_target wins_trick"""

# The fields that the server's text tells and the page does not.
LEFT_OUT = {
    "scores_more": "cards meld",  # what the move itself takes or declares, which the page names before its reason
    "melds_in_order": "amount meld",  # likewise
    "plays_melded": "compared_with",  # any card that has not been melded would do
    "leads_long_suit": "compared_with",  # no field has the length of its suit
    "waits_for_more": "compared_with",  # a capture that is put off is plain to see, and would not fit in the line
    "waits_for_points": "compared_with",
}
# The fields whose cards the page names, where the server's text may have only "it", a count or the name of a meld.
ADDED = {
    "cards": """leads_master can_be_beaten helps_bidder loses_meld_chance wins_trick_to_declare
        misses_declaring plays_to_declare misses_plays_to_declare""",
    "unseen": "can_be_beaten",
    "compared_with": "tied spends_high_card scores_more",
}

WORD_THEM = """async ([language, samples]) => {
  const [{ loadLanguage, setDialect }, { el }, { cardName, packOf, suitChip }, { meldName }, { reasonWords }] =
    await Promise.all(
      ["base/language", "base/dom", "table/cards", "table/phrases", "table/reasons"].map((it) => import(`./${it}.js`)),
    );
  await loadLanguage(language);
  const notations = {};
  const worded = JSON.parse(samples).map(([dialect, reasons]) => {
    setDialect(dialect);
    notations[dialect] ??= Object.fromEntries([
      ...packOf("23456789TJQKA", 1).map((card) => [cardName(card), card]),
      ...[..."CDHS"].map((suit) => [suitChip(suit).ariaLabel, suit]),
    ]);
    const line = el("p", {}, reasonWords(reasons));
    const length = line.textContent.replace(/[\\ufe0e\\u200a]/g, "").length + line.querySelectorAll("svg").length;
    for (const chip of line.querySelectorAll(".chip")) {
      chip.replaceWith(...chip.ariaLabel.split(", ").map((name) => `[${notations[dialect][name]}]`));
    }
    const melds = [reasons[0].meld, reasons[0].comparedWith?.declare?.meld].map((meld) => meld ? meldName(meld) : "");
    return [line.textContent, length, ...melds];
  });
  return JSON.stringify(worded);
}"""


class Sample(NamedTuple):
    preset: str
    reason: Reason
    is_hint: bool


class Worded(NamedTuple):
    text: str
    """With each card or suit in brackets."""
    length: int
    meld: str
    compared_meld: str


def walk(table, seed):
    """Random moves from any score, so that a seed's positions do not depend on a bot."""
    match, rng = match_at_any_score(*NAMED_TABLES[table], seed), random.Random(seed)
    for number in range(MOVES_IN_A_WALK):
        if match.to_move is not None:
            yield number, match
            match.play(rng.choice(match.legal_moves()))


def samples_at(table, match):
    suggestions = suggest(match.position(match.to_move), iterations=60, seed=1).suggestions
    for place, found in enumerate(suggestions):
        for order, reason in enumerate(found.reasons):
            yield Sample(table.partition("/")[0], reason, place == order == 0)


@cache
def usual_samples():
    """From the pinned positions, and from some others on the way to them."""
    samples = []
    for table, pinned in POSITIONS.items():
        for seed in sorted({int(each.partition(":")[0]) for each in pinned.split()}):
            for number, match in walk(table, seed):
                if f"{seed}:{number}" in pinned.split() or number % 25 == seed:
                    samples += samples_at(table, match)
    return list(dict.fromkeys(samples))


def manuals_codes():
    table = (ROOT / "docs/advice.md").read_text().partition("### Reasons")[2].partition("\n#")[0]
    rows = [line.split("|")[1] for line in table.splitlines() if line.startswith("|")][2:]
    return {code for row in rows for code in re.findall(r"`(\w+)`", row)}


@pytest.fixture
def page(visit, local_server):
    return visit(local_server.url).page


def words_in(page, language):
    return page.evaluate("(code) => import(`./words/${code}.reasons.js`).then((it) => it.default)", language)


def worded(page, language, lists):
    """Each is a preset's name and the reasons for one move."""
    sent = [(preset, [MessageToDict(_write_reason(each)) for each in reasons]) for preset, reasons in lists]
    return [Worded(*each) for each in json.loads(page.evaluate(WORD_THEM, [language, json.dumps(sent)]))]


def cards_in(text):
    return re.findall(r"\b[2-9TJQKA][CDHS]\b", text)


def figures_in(text):
    return [float(each) for each in re.findall(r"-?\b\d+(?:\.\d+)?\b", text.replace(",", ".").replace("−", "-"))]


def in_common(these, those):
    return [each for each in dict.fromkeys(these) if each in those]


def check(reason, said):
    left_out, names = LEFT_OUT.get(reason.code, "").split(), [*filter(None, (said.meld, said.compared_meld))]
    has_a_gap = re.search(r"^ | [ .,:]|[“„«(] ?[”“»)]|[{}]|undefined|NaN", said.text)
    assert not has_a_gap and said.text.endswith(".") and reason.text not in said.text[:-1].split(". ")
    assert not any(name.startswith("meld ") for name in names), "the meld has no name"
    check_melds(reason, said, left_out)
    text = said.text
    for name in sorted(names, key=len, reverse=True):  # some have a figure in them
        text = text.replace(name, "")
    check_cards(reason, text, left_out)
    check_suits(reason, text, left_out)
    check_figures(reason, without_chance(reason, text), left_out)


def check_melds(reason, said, left_out):
    """One that a trick is won for is told by its cards, and any other by its name."""
    if reason.meld and "meld" not in left_out:
        assert said.meld in said.text or reason.code.endswith(("declare", "declaring"))
    if isinstance(reason.compared_with, Declare) and reason.code.startswith(("misses_", "scores_", "melds_")):
        assert said.compared_meld in said.text


def check_cards(reason, text, left_out):
    shown, told, other = cards_in(text), cards_in(reason.text), cards_in(str(reason.compared_with))
    if "for any" in reason.text:  # it names them by their rank
        told += reason.unseen
    own, other = () if "cards" in left_out else reason.cards, () if "compared_with" in left_out else other
    due = {*own, *other, *reason.unseen}
    fields = {"cards": own, "unseen": reason.unseen, "compared_with": other}
    added = {card for name, codes in ADDED.items() if reason.code in codes.split() for card in fields[name]}
    assert {*shown} <= due & {*told, *added}
    assert all(shown.count(card) <= max(1, told.count(card), own.count(card)) for card in shown)
    if len(reason.cards) > MOST_CARDS_NAMED and "…" in text:
        due -= {*reason.cards[MOST_CARDS_NAMED - 1 :]}
    if len(other) > MOST_CARDS_NAMED and len(other) - 1 in figures_in(text):  # a long capture is counted instead
        due -= {*other[1:]}
    assert due & {*told, *added} <= {*shown}
    # Which card does what is told by their order. Within a long list the page has its own.
    firsts = ({*other[:1], *reason.unseen[:1]} - {*own}) | {*own[: 2 if len(own) <= 3 else 1]}
    assert in_common(shown, firsts & {*told}) == in_common(told, firsts & {*shown})


def check_suits(reason, text, left_out):
    """A card tells its suit too, and so does a meld's name."""
    other = None if "compared_with" in left_out else reason.compared_with
    due = {card[1] for card in reason.cards} | ({other.suit} if isinstance(other, NameTrump) else set())
    alone, told = re.findall(r"\[([CDHS])]", text), {suit for suit, name in SUIT_NAMES.items() if name in reason.text}
    assert {*alone} <= due and (not alone or told or isinstance(other, NameTrump))
    assert reason.meld or due & told <= {*alone, *(card[1] for card in cards_in(text))}


def without_chance(reason, text):
    chances = re.findall(r"(([<>]?)(\d+)\s?%)", text)
    assert len(chances) == (reason.code == "hand_is_worth")
    for words, sign, figure in chances:
        chance = int(figure) / 100
        assert sign != "<" or (reason.chance < chance <= 0.05 and "hardly ever" in reason.text)
        assert sign != ">" or (reason.chance > chance >= 0.95 and "almost always" in reason.text)
        assert sign or reason.chance == chance
        text = text.replace(words, "")
    return text


def check_figures(reason, text, left_out):
    shown, told, other = figures_in(text), figures_in(reason.text.replace("none", "0")), reason.compared_with
    due = {other.points} if isinstance(other, Bid) else set()
    if reason.amount and "amount" not in left_out:
        due.add(reason.amount)
    captured = len(getattr(other, "capture", ()))
    assert {*shown} <= {*due, *told, *[captured] * (captured >= MOST_CARDS_NAMED)}
    if reason.code.endswith("_captures"):  # both of its figures follow from `unseen` and `amount`
        due = {*told}
    assert due & {*told} <= {*shown}
    if captured < MOST_CARDS_NAMED:
        assert in_common(shown, told) == in_common(told, shown)


def faults(page, language, samples):
    """The first of each code."""
    found = {}
    for (_, reason, is_hint), said in zip(samples, worded(page, language, each_alone(samples)), strict=True):
        try:
            check(reason, said)
            assert not is_hint or said.length <= LONGEST_HINT, "it is too long for a phone"
        except AssertionError as error:
            found.setdefault(reason.code, f"{said.text!r} for {reason.text!r}: {error}")
    return found


def each_alone(samples):
    return [(sample.preset, [sample.reason]) for sample in samples]


def test_the_samples_have_every_code_and_the_manual_lists_those_in_the_source():
    source = "".join(path.read_text() for path in (ROOT / "ai").rglob("*.py"))
    assert set(re.findall(r'Reason\(\s*"(\w+)"', source)) <= manuals_codes()
    codes = {sample.reason.code for sample in usual_samples()}
    assert codes == manuals_codes() | {f"misses_{code}" for code in MISSED.split()}


def test_every_language_has_its_own_words_with_the_same_blanks_in_the_same_order(page):
    languages = [words_in(page, language) for language in LANGUAGES]
    blanks = [{key: re.findall(r"{\w+}", text) for key, text in words.items()} for words in languages]
    for each in blanks:
        assert each == blanks[0]
    assert [key for key in languages[0] if len({words[key] for words in languages}) < len(languages)] == []
    assert {f"reason {code}" for code in manuals_codes()} <= languages[0].keys()


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_page_tells_the_facts_of_the_servers_text(page, language):
    assert faults(page, language, usual_samples()) == {}


def test_the_samples_try_every_phrase(page):
    samples, said = usual_samples(), {}
    for sample, each in zip(samples, worded(page, "en", each_alone(samples)), strict=True):
        said.setdefault(sample.reason.code, []).append(each.text)
    said["missed"] = said["other move"] = said["misses_banks_points"]
    for key, words in words_in(page, "en").items():
        pattern = ".+".join(map(re.escape, re.split(r"{\w+}", words)))
        assert any(re.search(pattern, text) for text in said[key.removeprefix("reason ").partition(",")[0]]), key


def test_a_moves_own_faults_come_before_the_merit_that_it_misses_and_a_new_code_is_in_english(page):
    missed = Reason("misses_wins_trick", "", 21, ("AH",), compared_with=Play("AH"))
    lists = [missed, Reason("spends_trump", "", cards=("9S",))], [missed, NO_LOSS_FOUND], [Reason("new", "is new")]
    assert [each.text for each in worded(page, "en", [("binoklis", reasons) for reasons in lists])] == [
        "It gives up the trump [9S]. [AH] is better. It wins the trick, worth 21.",
        "[AH] is better. It wins the trick, worth 21. Still, the two moves may be about as good.",
        "is new",
    ]


@pytest.mark.long
def test_the_page_tells_the_facts_in_many_more_positions(page):
    firsts, samples = {}, {}
    for seed, table in product(range(12), POSITIONS):
        for number, match in walk(table, seed):
            for sample in samples_at(table, match):
                samples[sample] = firsts.setdefault(sample.reason.code, f"{table} {seed}:{number}")
    print(*sorted(firsts.items()), sep="\n")
    assert firsts.keys() <= manuals_codes() | {f"misses_{code}" for code in MISSED.split()}
    for language in LANGUAGES:
        assert faults(page, language, list(samples)) == {}
