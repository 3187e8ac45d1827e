"""A chart of the chance of winning, in block characters."""

from collections.abc import Iterator, Sequence

from rich.text import Text

_ROWS = 8
_BLOCKS = " ▁▂▃▄▅▆▇█"
_LABELS = {_ROWS - 1: "100%", _ROWS // 2 - 1: "50%", 0: "0%"}
_MARGIN = 6


def chart(chances: Sequence[float], deals: Sequence[int], marks: Sequence[str], width: int) -> Iterator[Text]:
    """The three lists run in step. A mark is one character, or empty."""
    count = len(chances)
    columns = max(1, min(width - _MARGIN - 1, 3 * count))
    spans = [
        range(c * count // columns, max(c * count // columns + 1, (c + 1) * count // columns)) for c in range(columns)
    ]
    for level in reversed(range(_ROWS)):
        line = Text(f"{_LABELS.get(level, ''):>4} │", "dim")
        for span in spans:
            eighths = round(chances[span[-1]] * _ROWS * 8) - 8 * level
            line.append(_BLOCKS[max(0, min(eighths, 8))], f"not dim {'green' if chances[span[-1]] >= 0.5 else 'red'}")
        yield line
    axis, under, deal = ["─"] * columns, [" "] * columns, 0
    for column, span in enumerate(spans):
        if deals[span[-1]] != deal:
            deal = deals[span[-1]]
            axis[column : column + len(str(deal))] = str(deal)
        if not column or spans[column - 1] != span:
            under[column] = min((marks[i] for i in span if marks[i]), default=" ")
    yield Text("deal └" + "".join(axis[:columns]), "dim")
    if any(marks):
        yield Text(" " * _MARGIN + "".join(under).rstrip(), "yellow")
