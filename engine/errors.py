"""What the engine raises. No message names a card that the seat to move has not seen."""

_LONGEST_QUOTE = 40


class EngineError(ValueError):
    """The base of every error here. Whatever raised it has changed nothing."""


class NotationError(EngineError):
    """A card or a move cannot be read."""


class IllegalMoveError(EngineError):
    """A move can be read, but the rules do not allow it now. `rule` is a stable code for the one that it breaks."""

    def __init__(self, message: str = "", rule: str = "") -> None:
        super().__init__(message)
        self.rule = rule


class MatchOverError(IllegalMoveError):
    """The match has ended."""


class RulesError(EngineError):
    """An option or the number of players is out of range."""


class DeckError(EngineError):
    """A deck is not the game's pack, or a seed is out of range."""


class PositionError(EngineError):
    """No match could be in this position."""


class LoadError(EngineError):
    """A saved match cannot be opened."""


class NewerFormatError(LoadError):
    """A saved match comes from a newer release."""


def quote(value: object) -> str:
    """A caller's value, made short and printable for use in a message."""
    if isinstance(value, str) and len(value) > _LONGEST_QUOTE:
        return f"{value[:_LONGEST_QUOTE]!r}..."
    return repr(value)[: 10 * _LONGEST_QUOTE]


def type_name(value: object) -> str:
    """With its module, since the engine and the protobuf contract have classes of the same names."""
    return f"{type(value).__module__}.{type(value).__qualname__}".removeprefix("builtins.")
