"""Melds as people say them: `marriage in hearts`, `four aces`, `double pinochle`."""

import re

from cardtable.engine.binoklis.rules import MELDS
from cardtable.engine.cards import tidy
from cardtable.engine.errors import quote

_SUIT = r"(?:clubs?|diamonds?|hearts?|spades?|[cdhs♣♦♥♠♧♢♡♤][\ufe0e\ufe0f]?|(?<=:)[cdhs][a-z]+)"
_RANK = r"(?:aces?|kings?|queens?|jacks?|[akqj]s?|(?<=:)[akqj][a-z]+)"
_JOIN = r"[\s:-]*(?:(?:of|in)\s+)?"
_MELD = re.compile(
    rf"""(?x)(?:
      (?P<royal>(?:royal|trump)[\s-]*marriage|marriage{_JOIN}trumps?)
    | marriage{_JOIN}(?P<suit>{_SUIT}) | (?P<suit_first>{_SUIT})[\s-]+marriage
    | (?P<count>four|eight|4|8){_JOIN}(?P<rank>{_RANK}) | (?P<around>{_RANK})\s+around
    | (?:(?:100|80|60|40)\s+)?(?P<plural>aces|kings|queens|jacks)
    | (?:(?P<size>double|grand)[\s-]*)?(?P<binoklis>binoklis|binokel|pinochle)
    | (?P<run>run|flush) | (?P<nine>nine|dix)
    )(?!\w)"""
)
_BETWEEN = re.compile(r"(?:[\s,;+]|and\b)*")
_OTHERS = "one of " + ", ".join(meld for meld in MELDS if ":" not in meld)


def read_melds(text: str, trump: str) -> list[str]:
    """Raises ValueError, with the first words that are no meld."""
    melds, said, at = [], text.lower(), 0
    while (gap := _BETWEEN.match(said, at)) and (at := gap.end()) < len(said):
        if not (found := _MELD.match(said, at)):
            rest = re.split("[,;]", text[at:])[0]
            raise ValueError(f'{quote(rest)} is not a meld: write "marriage hearts" or "four aces", or {_OTHERS}')
        melds.append(_notation(found, trump))
        at = found.end()
    return melds


def _notation(found: re.Match[str], trump: str) -> str:
    if suit := trump if found["royal"] else found["suit"] or found["suit_first"]:
        return f"marriage:{tidy(suit[0])}"
    if rank := found["rank"] or found["around"] or found["plural"]:
        return f"{'eight' if found['count'] in ('eight', '8') else 'four'}:{rank[0].upper()}"
    if found["binoklis"]:
        return f"{found['size']}-binoklis" if found["size"] else "binoklis"
    return "run" if found["run"] else "nine"
