"""A run's scores as rows of text, for the terminal and the report."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

HEADER = ["count", "answered %", "mean", "95% interval", "median", "≤22.5° %", "≤45° %"]
HEADER += ["flips %", "covered %", "jitter"]
TOTALS = ["count", "seconds", "mean (s)"]
_AFTER_INTERVAL = ("median", "within_22.5", "within_45", "flips", "coverage", "jitter")


def _number(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.1f}"


def cells(scores: dict[str, Any]) -> list[str]:
    """One estimate's scores, in the header's order."""
    ends = [_number(scores[name]) for name in ("mean_low", "mean_high")]
    first = [str(scores["count"]), _number(scores["answered"]), _number(scores["mean"])]
    return [*first, " to ".join(filter(None, ends)), *(_number(scores[n]) for n in _AFTER_INTERVAL)]


def overall(runs: dict[str, dict[str, Any]]) -> Iterator[list[str]]:
    """Each angle of each run, with its baselines."""
    yield ["angle", "estimate", *HEADER]
    for angle in dict.fromkeys(name for run in runs.values() for name in run["angles"]):
        for name, run in runs.items():
            if scores := run["angles"].get(angle):
                yield [angle, name, *cells(scores)]
                for baseline, theirs in scores["baselines"].items():
                    yield ["", f"  {baseline}", *cells(theirs)]


def places(runs: dict[str, dict[str, Any]]) -> Iterator[list[str]]:
    """Of each run that was matched on the floor."""
    yield ["on the floor", "found %", "mean (m)", "median (m)", "IDF1", "ids", "true ids"]
    for name, run in runs.items():
        if own := run.get("places"):
            metres = [f"{own[key]:.2f}" for key in ("mean", "median")]
            counts = [str(own[key]) for key in ("ids", "true_ids")]
            yield [name, _number(own["found"]), *metres, _number(own["idf1"]), *counts]


def split_by(runs: dict[str, dict[str, Any]], split: str) -> Iterator[list[str]]:
    """Each angle of each run by size, motion or person."""
    yield ["angle", split, "run", *HEADER]
    rows: dict[tuple[str, str], list[list[str]]] = {}
    for name, run in runs.items():
        for angle, scores in run["angles"].items():
            for part, theirs in scores["by"].get(split, {}).items():
                rows.setdefault((angle, part), []).append([angle, part, name, *cells(theirs)])
    for alike in rows.values():
        yield from alike


def _totals(totals: dict[str, float]) -> list[str]:
    return [f"{totals['count']:.0f}", f"{totals['seconds']:.1f}", f"{totals['mean']:.2f}"]


def looks(run: dict[str, Any]) -> Iterator[list[str]]:
    """Each person's looks at each target, the longest total first."""
    yield ["person", "target", *TOTALS, "% of their time"]
    for person, targets in run["looks"].items():
        whole = sum(one["seconds"] for one in targets.values()) or 1
        for target, own in sorted(targets.items(), key=lambda item: -item[1]["seconds"]):
            yield [person, target, *_totals(own), f"{100 * own['seconds'] / whole:.0f}"]


def shared_looks(run: dict[str, Any]) -> Iterator[list[str]]:
    """Mutual attention by pair, and joint attention by target."""
    yield ["attention", "of or on", *TOTALS]
    yield from (["mutual", " and ".join(one["people"]), *_totals(one)] for one in run["mutual"])
    yield from (["joint", target, *_totals(one)] for target, one in run["joint"].items())


def crossed(corner: str, seconds: dict[str, dict[str, float]]) -> Iterator[list[str]]:
    """Seconds by row and column, with the same names in the same order along both."""
    columns = list(dict.fromkeys([*seconds, *(name for row in seconds.values() for name in row)]))
    yield [corner, *columns]
    for name, row in seconds.items():
        yield [name, *(_number(row.get(column, math.nan)) for column in columns)]


def agreements(runs: dict[str, dict[str, Any]]) -> Iterator[list[str]]:
    """Each run's focus against the coding, for everyone and by person."""
    yield ["focus of", "run", "seconds", "agreement %", "kappa"]
    for name, run in runs.items():
        for person, own in [("everyone", run["focus"]), *run["focus"]["by_person"].items()]:
            kappa = "" if math.isnan(own["kappa"]) else f"{own['kappa']:.2f}"
            yield [person, name, _number(own["seconds"]), _number(own["agreement"]), kappa]


def as_columns(rows: list[list[str]], labels: int) -> str:
    """The first `labels` columns are set to the left."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = (
        "  ".join(
            f"{cell:{'<' if at < labels else '>'}{width}}"
            for at, (cell, width) in enumerate(zip(row, widths))
        )
        for row in rows
    )
    return "\n".join(line.rstrip() for line in lines)
