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
from head_body_pose.evaluation.dwell import Spell

MOST_CROSSED = 60  # people; a larger table of all pairs is unreadable, and the JSON has it
STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 0.6rem 0 }
th, td { padding: 0.2rem 0.55rem; border-bottom: 1px solid #ddd }
th, td { text-align: right; font-size: 13px } td { white-space: pre }
.label { text-align: left } .wide { overflow-x: auto } img { max-width: 100% }
figure { display: inline-block; margin: 0.3rem; font-size: 12px; vertical-align: top }
figcaption { white-space: pre }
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


def _coding(content: dict[str, dict[str, Any]]) -> Iterator[str]:
    yield "<h2>The focus against the coding</h2>" + _table(tables.agreements(content), 2)
    yield "<p>Every moment counts alike. Cohen's kappa is 0 for the agreement that chance gives, "
    yield "and 1 for full agreement.</p>"
    for name, run in content.items():
        table = _table(
            tables.crossed(
                "coded \N{DOWNWARDS ARROW}  found \N{RIGHTWARDS ARROW}", run["focus"]["confusion"]
            ),
            1,
        )
        yield _folded(f"Confusion in {escape(name)}, in seconds", table, is_open=True)


def _attention(name: str, people: dict[str, list[Spell]], run: dict[str, Any]) -> Iterator[str]:
    yield f"<h2>Attention in {escape(name)}</h2>"
    yield _figure(plots.timelines(people), "who attends to what")
    engagement = [[person, f"{mean:.2f}"] for person, mean in run["engagement"].items()]
    whom = run["who_looked_at_whom"]
    crossed = tables.crossed("who \N{DOWNWARDS ARROW}  at whom \N{RIGHTWARDS ARROW}", whom)
    for title, rows, labels in (
        ("Looks", list(tables.looks(run)), 2),
        ("Mutual and joint attention", list(tables.shared_looks(run)), 2),
        ("Who looked at whom, in seconds", list(crossed) if len(whom) <= MOST_CROSSED else [], 1),
        ("Engagement with the robot", [["person", "mean"], *engagement], 1),
    ):
        if len(rows) > 1:
            yield _folded(title, _table(rows, labels), is_open=len(rows) < 25)


def _gallery(title: str, pictures: Sequence[tuple[str, bytes]]) -> Iterator[str]:
    yield f"<h2>{title}</h2>" * bool(pictures)
    for caption, data in pictures:
        picture = _image(data, "jpeg", "a person")
        yield f"<figure>{picture}<figcaption>{escape(caption)}</figcaption></figure>"


def report(
    runs: dict[str, Comparison],
    content: dict[str, dict[str, Any]],
    spells: dict[str, dict[str, list[Spell]]],
    galleries: dict[str, list[tuple[str, bytes]]],
    notes: Sequence[str],
) -> str:
    """`content` is each run's part of the JSON. `galleries` have captions with JPEG data."""
    parts = [f"<p><b>Note:</b> {escape(note)}</p>" for note in notes]
    parts += _accuracy(runs, content) if runs else []
    parts += _coding(content) if any("focus" in run for run in content.values()) else []
    for name, people in spells.items():
        parts += _attention(name, people, content[name]) if people else []
    for heading, pictures in galleries.items():
        parts += _gallery(escape(heading), pictures)
    title = escape(" and ".join(spells))
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f'<meta name="viewport" content="width=device-width"><style>{STYLE}</style>'
        f"<h1>Head and body orientation: {title}</h1>{''.join(parts)}"
        f"<p>head_body_pose {__version__}</p></html>"
    )
