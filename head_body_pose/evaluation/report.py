"""One HTML page that needs nothing else."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from head_body_pose import __version__
from head_body_pose.evaluation import plots, tables
from head_body_pose.evaluation.comparison import Comparison
from head_body_pose.evaluation.dwell import Spell, dwell_times

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 0.6rem 0 }
th, td { padding: 0.2rem 0.55rem; border-bottom: 1px solid #ddd }
th, td { text-align: right; font-size: 13px } td { white-space: pre }
.label { text-align: left } .wide { overflow-x: auto } img { max-width: 100% }
figure { display: inline-block; margin: 0.3rem; font-size: 12px; white-space: pre }
summary { cursor: pointer; font-weight: 600 }
"""
LEGEND = """<p>Errors are in degrees, around the circle. A missing answer counts as 90° in the mean
and the median. The mean's interval comes from resampling people. A flip is an answer more than 135°
off. <i>Covered</i> is how often the 90% interval held the truth, and <i>jitter</i> the error's mean
change from one frame to the next. <i>Unadapted</i> is each frame alone, before adaptation and
filtering.</p>"""


def _table(rows: Iterable[Sequence[str]], labels: int) -> str:
    lines = [
        "".join(
            f"<{'td' if number else 'th'}{' class=label' if at < labels else ''}>{escape(cell)}"
            for at, cell in enumerate(row)
        )
        for number, row in enumerate(rows)
    ]
    return f'<div class="wide"><table>{"".join(f"<tr>{line}" for line in lines)}</table></div>'


def _folded(title: str, content: str, is_open: bool) -> str:
    return f"<details{' open' * is_open}><summary>{title}</summary>{content}</details>"


def _image(data: bytes, kind: str, about: str) -> str:
    address = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return f'<img alt="{escape(about)}" src="{address}">'


def _figure(figure: Figure, about: str) -> str:
    drawn = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "report", "svg.fonttype": "none"}):
        figure.savefig(drawn, format="svg", metadata={"Date": None})
    return _image(drawn.getvalue(), "svg+xml", about)


def _accuracy(runs: dict[str, Comparison], summaries: dict[str, dict[str, Any]]) -> Iterator[str]:
    yield "<h2>Scores</h2>" + _table(tables.overall(summaries), 2) + LEGEND
    if any(run.places for run in runs.values()):
        yield _table(tables.places(summaries), 1)
    for name, run in runs.items():
        truth = escape(Path(run.truth.source).name)
        yield f"<p>{escape(name)} is matched to {truth} by {run.matched_by}; "
        yield f"{run.unmatched} of its rows have no truth.</p>"
    for split in ("size", "motion", "person"):
        if len(rows := list(tables.split_by(summaries, split))) > 1:
            yield _folded(f"By {split}", _table(rows, 3), is_open=split != "person")
    for angle in next(iter(runs.values())).angles:
        if figure := plots.over_time(runs, angle):
            yield f"<h2>{angle} over time, with 90% intervals</h2>" + _figure(figure, angle)
    if not next(iter(runs.values())).angles:
        return
    yield "<h2>Error by true angle</h2>" + _figure(plots.by_true_angle(runs), "errors by angle")
    yield "<h2>Calibration</h2><p>Only the 90% level is calibrated; the others are scaled from it "
    yield "as for a normal distribution.</p>" + _figure(plots.calibration(runs), "calibration")


def _attention(name: str, people: dict[str, list[Spell]]) -> Iterator[str]:
    yield f"<h2>Head-based attention in {escape(name)}</h2>"
    yield _figure(plots.timelines(people), "who attends to what")
    rows = [
        [person, target, f"{seconds:.1f}", f"{100 * seconds / (sum(times.values()) or 1):.0f}"]
        for person, times in dwell_times(people).items()
        for target, seconds in sorted(times.items(), key=lambda item: -item[1])
    ]
    table = _table([["person", "target", "seconds", "% of their time"], *rows], 2)
    yield _folded("Dwell times", table, is_open=len(rows) < 25)


def report(
    runs: dict[str, Comparison],
    summaries: dict[str, dict[str, Any]],
    spells: dict[str, dict[str, list[Spell]]],
    pictures: Sequence[tuple[str, bytes]],
    notes: Sequence[str],
) -> str:
    """`pictures` are captions with JPEG data."""
    parts = [f"<p><b>Note:</b> {escape(note)}</p>" for note in notes]
    parts += _accuracy(runs, summaries) if runs else []
    for name, people in spells.items():
        parts += _attention(name, people) if people else []
    if pictures:
        parts.append("<h2>The largest errors</h2>")
        for caption, data in pictures:
            picture = _image(data, "jpeg", "a person")
            parts.append(f"<figure>{picture}<figcaption>{escape(caption)}</figcaption></figure>")
    title = escape(" and ".join(spells))
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f'<meta name="viewport" content="width=device-width"><style>{STYLE}</style>'
        f"<h1>Head and body orientation: {title}</h1>{''.join(parts)}"
        f"<p>head_body_pose {__version__}</p></html>"
    )
