"""The figures of a run as one HTML file, with its plots drawn in SVG."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from cardtable.tools.load.report import latency_rows, summary
from cardtable.tools.load.results import Results

_Points = Sequence[tuple[float, float]]

_COLOURS = ("#1769aa", "#c62828", "#2e7d32", "#8e24aa", "#b26a00", "#00838f", "#555")
_WIDTH, _HEIGHT, _LEFT, _TOP = 620, 220, 64, 10
_STYLE = (
    "body{font:15px/1.4 system-ui,sans-serif;max-width:720px;margin:2em auto;padding:0 1em}"
    "table{border-collapse:collapse;width:100%}td{padding:3px 8px;border-bottom:1px solid #ddd;text-align:right}"
    "td:first-child{text-align:left}tr:first-child{font-weight:600}text{font-size:12px;fill:#555}h2{font-size:1.1em}"
)


def _plot(title: str, lines: Mapping[str, _Points], ticks: Mapping[float, str] | None = None) -> str:
    points = [point for line in lines.values() for point in line]
    if not points:
        return ""
    right, highest = (max(max(point[axis] for point in points), 1e-3) for axis in (0, 1))
    unit = 10 ** math.floor(math.log10(highest / 4))
    step = next(size * unit for size in (1, 2, 2.5, 5, 10) if 4 * size * unit >= highest * 0.9999)
    ticks = ticks or {right * part / 4: f"{right * part / 4:,.4g}" for part in range(5)}

    def place(x: float, y: float) -> tuple[float, float]:
        return round(_LEFT + _WIDTH * x / right, 1), round(_TOP + _HEIGHT * (1 - y / (4 * step)), 1)

    shapes = []
    for level in range(5):
        left, y = place(0, level * step)
        shapes.append(f'<path d="M{left} {y}h{_WIDTH}" stroke="#ddd"/>')
        shapes.append(f'<text x="{left - 6}" y="{y + 4}" text-anchor="end">{level * step:,g}</text>')
    for x, label in ticks.items():
        shapes.append(f'<text x="{place(x, 0)[0]}" y="{_TOP + _HEIGHT + 18}" text-anchor="middle">{label}</text>')
    legend = []
    for (name, line), colour in zip(lines.items(), _COLOURS, strict=False):
        path = " ".join("{},{}".format(*place(*point)) for point in line)
        shapes.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        legend.append(f'<span style="color:{colour};white-space:nowrap">━ {escape(name)}</span>')
    box = f"0 0 {_LEFT + _WIDTH + 26} {_TOP + _HEIGHT + 26}"
    picture = f'<svg viewBox="{box}" role="img" aria-label="{title}">{"".join(shapes)}</svg>'
    return f"<h2>{title}</h2>{picture}{' '.join(legend)}"


def page(found: dict[str, Any], results: Results) -> str:
    rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in latency_rows(found))
    nines = [step / 20 for step in range(1, 61)]
    commonest = sorted(results.latencies.items(), key=lambda each: -each[1].count)
    curves = {rpc: [(x, spread.ms(100 - 100 / 10**x)) for x in nines] for rpc, spread in commonest}
    over_time = {
        name: [(found["interval_seconds"] * n, ms) for n, ms in enumerate(found[f"{name}_ms_each_interval"], 1) if ms]
        for name in ("p50", "p99")
    }
    size, sizes = ("people", "people") if found["people"] else ("rate", "operations a second")
    steps = sorted((step[size], step["p99_ms"]) for step in found.get("ramp", ()) if step["p99_ms"] is not None)
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>cardtable load</title><style>{_STYLE}</style>',
        f"<h1>cardtable load</h1><p>{escape(', '.join(found['targets']))}</p>",
        f"<p>{'<br>'.join(map(escape, [*summary(found), *found['failed']]))}</p>",
        f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>",
        _plot(
            "Operations in each second",
            {n: list(enumerate(found[f"{n}_each_second"], 1)) for n in ("succeeded", "failed")},
        ),
        _plot("Latency of operations in ms, over the seconds of the run", over_time),
        _plot("Latency in ms, by percentile", curves, {math.log10(2): "50", 1: "90", 2: "99", 3: "99.9"}),
        _plot(f"p99 in ms, by {sizes}", {"p99": steps}),
    ]
    return "\n".join(parts) + "\n"
