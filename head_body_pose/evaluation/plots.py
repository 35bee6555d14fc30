"""The report's figures."""

from __future__ import annotations

from collections import Counter
from statistics import NormalDist

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from head_body_pose.attention.targets import ELSEWHERE
from head_body_pose.evaluation.comparison import Comparison
from head_body_pose.evaluation.dwell import Spell

WIDTH = 11.0  # inches
MOST_PEOPLE, MOST_TIMELINES, MOST_POINTS = 6, 30, 1200
LEVELS = np.array([0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99])
Runs = dict[str, Comparison]


def _plain(text: str) -> str:
    """Matplotlib would read dollars as mathematics, and leave `_name` out of a legend."""
    return " " + text[:40].replace("$", r"\$")


def _panels(rows: int, columns: int, height: float) -> tuple[Figure, np.ndarray]:
    figure = Figure(
        figsize=(min(WIDTH, 6.0 * columns), rows * height + 0.5), constrained_layout=True
    )
    panels = figure.subplots(rows, columns, squeeze=False)
    for panel in panels.flat:
        panel.grid(alpha=0.25)
    return figure, panels


def over_time(runs: Runs, angle: str) -> Figure | None:
    """For the people who are seen longest."""
    truth = next(iter(runs.values())).truth
    counts = Counter(truth["subject"][np.isfinite(truth[angle] + truth["time"])])
    if not (people := [name for name, count in counts.most_common(MOST_PEOPLE) if count > 2]):
        return None
    figure, panels = _panels((len(people) + 1) // 2, 2, 2.2)
    start = np.nanmin(truth["time"]) if truth.has("stamp") else 0
    for panel, person in zip(panels.flat, people):
        for colour, (name, run) in enumerate(runs.items()):
            rows = np.flatnonzero((run.truth["subject"] == person) & np.isfinite(run.truth[angle]))
            rows = rows[:: len(rows) // MOST_POINTS + 1]
            misses, times = run.misses(angle)[0][rows], run.truth["time"][rows] - start
            # Unwrapped, so that 179 to -179 is drawn as the small step that it is.
            true = np.unwrap(run.truth[angle][rows], period=360)
            found, style = true + misses.signed, {"color": f"C{colour}"}
            panel.fill_between(
                times,
                found - misses.half_widths,
                found + misses.half_widths,
                alpha=0.18,
                lw=0,
                **style,
            )
            panel.plot(times, found, lw=1, label=_plain(name), **style)
        panel.plot(times, true, "k--", lw=1, label="truth")
        panel.set(title=f"person{_plain(person)}", ylabel="degrees")
        panel.set_xlabel("seconds" if truth.has("stamp") else "frame")
    for panel in panels.flat[len(people) :]:
        panel.remove()
    panels[0, 0].legend(fontsize="small")
    return figure


def by_true_angle(runs: Runs) -> Figure:
    """Errors against the true angle, in degrees."""
    angles = next(iter(runs.values())).angles
    figure, panels = _panels(1, len(angles), 2.8)
    for panel, angle in zip(panels.flat, angles):
        step = 45 if angle.endswith(("yaw", "heading")) else 15
        for index, (name, run) in enumerate(runs.items()):
            errors = np.abs(run.misses(angle)[0].signed)
            bins = (np.round(run.truth[angle] / step) * step - 180) % -360 + 180
            centres = np.unique(bins[np.isfinite(errors)])
            means = [np.nanmean(errors[bins == centre]) for centre in centres]
            width = 0.8 * step / len(runs)
            panel.bar(
                centres + (index - (len(runs) - 1) / 2) * width, means, width, label=_plain(name)
            )
            panel.set_xticks(centres)
        panel.set(xlabel=f"true {angle}", ylabel="mean error of the answers")
    panels[0, 0].legend(fontsize="small")
    return figure


def calibration(runs: Runs) -> Figure:
    """Intervals of other levels are the 90% ones, scaled as a normal distribution's would be."""
    angles = next(iter(runs.values())).angles
    figure, panels = _panels(1, len(angles), 3.0)
    scales = np.array([NormalDist().inv_cdf(0.5 + level / 2) for level in LEVELS])
    scales /= NormalDist().inv_cdf(0.95)
    for panel, angle in zip(panels.flat, angles):
        panel.plot([0, 100], [0, 100], "k--", lw=1)
        for name, run in runs.items():
            misses = run.misses(angle)[0]
            ratios = np.abs(misses.signed) / misses.half_widths
            if len(ratios := ratios[np.isfinite(ratios)]):
                held = [100 * np.mean(ratios <= scale) for scale in scales]
                panel.plot(100 * LEVELS, held, "o-", label=_plain(name))
        panel.set(title=angle, xlabel="stated %", ylabel="held the truth %")
    return figure


def timelines(people: dict[str, list[Spell]]) -> Figure:
    """Each person's foci over the seconds."""
    shown = sorted(people, key=lambda name: people[name][0].start - people[name][-1].end)
    shown = sorted(shown[:MOST_TIMELINES], key=lambda name: people[name][0].start)
    start = people[shown[0]][0].start
    common = Counter(one.focus for name in shown for one in people[name] if one.focus != ELSEWHERE)
    colours = dict(zip((name for name, _ in common.most_common()), colormaps["tab20"].colors))  # type: ignore[attr-defined]
    colours |= {ELSEWHERE: "0.88"} | ({"other": "0.3"} if len(common) > len(colours) else {})
    figure = Figure(
        figsize=(WIDTH, max(0.25 * len(shown), 0.17 * len(colours)) + 1), constrained_layout=True
    )
    panel = figure.subplots()
    for row, name in enumerate(shown):
        spans = [(one.start - start, one.end - one.start) for one in people[name]]
        fills = [colours.get(one.focus, "0.3") for one in people[name]]
        panel.broken_barh(spans, (row - 0.4, 0.8), facecolors=fills)
    panel.set_yticks(range(len(shown)), [_plain(name) for name in shown])
    panel.set(xlabel="seconds", ylabel="person", ylim=(len(shown) - 0.5, -0.5))
    keys = [Patch(color=colour, label=_plain(name)) for name, colour in colours.items()]
    panel.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), fontsize="x-small")
    return figure
