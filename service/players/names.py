"""Finding players by any part of a name, in any case, with its accents or without, or by a tag."""

import unicodedata
from typing import NamedTuple

from sqlalchemy import Connection, select, tuple_

from cardtable.service.callers.identities import start_of_key
from cardtable.service.database.schema import name_endings, players

_LETTERS_KEPT = 20
_STROKES = str.maketrans("đłø", "dlo")  # Unicode does not take these apart
_LAST_LETTER = "\U0010ffff"


class Place(NamedTuple):
    """In the order of a search's results."""

    ending: str = ""
    key: str = ""


def fold(text: str) -> str:
    """`name_endings` holds what this gives, so a change to it needs a migration."""
    letters = unicodedata.normalize("NFD", text.casefold()).translate(_STROKES)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def endings_of(name: str) -> set[str]:
    folded = fold(name)
    return {folded[start : start + _LETTERS_KEPT] for start, letter in enumerate(folded) if not letter.isspace()}


def replace(connection: Connection, key: str, old: str, new: str) -> None:
    before, after = endings_of(old), endings_of(new)
    if gone := before - after:
        connection.execute(
            name_endings.delete().where(name_endings.c.ending.in_(gone), name_endings.c.player_key == key)
        )
    if added := after - before:
        connection.execute(name_endings.insert(), [{"ending": ending, "player_key": key} for ending in added])


def search(connection: Connection, text: str, after: Place, limit: int) -> tuple[list[str], Place | None]:
    """The keys of up to `limit` players, and where to go on from, if there may be more."""
    wanted = fold(text)
    start = wanted[:_LETTERS_KEPT]
    found = connection.execute(
        select(name_endings, players.c.name)
        .join(players, players.c.key == name_endings.c.player_key)
        .where(
            tuple_(*name_endings.c) > tuple_(*max(after, Place(start))), name_endings.c.ending < start + _LAST_LETTER
        )
        .order_by(*name_endings.c)
        .limit(limit + 1)
    ).all()

    def is_first_match(ending: str, name: str) -> bool:
        """A name that has the text twice is found twice."""
        return wanted in fold(name) and ending == min(each for each in endings_of(name) if each.startswith(start))

    keys = [key for ending, key, name in found[:limit] if is_first_match(ending, name)]
    return keys, Place(*found[limit - 1][:2]) if len(found) > limit else None


def search_by_tag(connection: Connection, text: str, tag: str) -> list[str]:
    """The keys of those with the tag who have the text in their names. There are about a million tags."""
    start = start_of_key(tag)
    has_tag = players.c.key > start, players.c.key < start + _LAST_LETTER
    tagged = select(players.c.key, players.c.name).where(*has_tag)
    return [key for key, name in connection.execute(tagged) if fold(text) in fold(name)]
