"""One run's results lined up with the truth, and scored overall and in parts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from head_body_pose.errors import InputError
from head_body_pose.evaluation.matching import floor_idf1, match
from head_body_pose.evaluation.places import is_in_world, place_errors
from head_body_pose.evaluation.rows import Rows
from head_body_pose.evaluation.scores import Misses
from head_body_pose.orientation.world import ANGLES

HEIGHTS = [0, 64, 128, 256, np.inf]  # pixels of the person's box
MOST_PEOPLE = 500  # beyond this, a split by person says nothing
# The columns that answer an angle in place of the estimate.
BASELINES = {
    "body_yaw": {"unadapted": "unadapted_body_yaw", "walking direction": "walking_yaw"},
    "head_yaw": {"unadapted": "unadapted_head_yaw", "walking direction": "walking_yaw"},
}


def _refuse_repeats(truth: Rows) -> None:
    """A second row for one person and time would count as a missing answer."""
    when = "frame" if truth.has("frame") else "stamp"
    for (time, name), count in Counter(zip(truth[when].tolist(), truth["id"])).most_common(1):
        if count > 1 and name:
            raise InputError(f"{truth.source}: {name} is in {when} {time:.15g} twice")


@dataclass(frozen=True)
class Comparison:
    """The truth beside the results that answer it, in degrees."""

    truth: Rows  # sorted by person, then by time
    answers: Rows  # row for row; blank where nothing matched
    matched_by: str
    unmatched: int  # results that answer no row of the truth
    places: dict[str, float] | None = None  # scores on the floor, if they were matched there

    @classmethod
    def of(cls, truth: Rows, results: Rows, by: str = "auto") -> Comparison:
        """Match them `by` id, box, position or floor."""
        angles = (*ANGLES, "body_heading", "head_heading")
        if not (any(map(truth.has, angles)) or is_in_world(truth, results)):
            raise InputError(
                f"{truth.source} has no true angles; its columns are {', '.join(ANGLES)}"
            )
        rows, by = match(truth, results, by)
        if results.count and not (rows >= 0).any():
            raise InputError(
                f"no result in {results.source} matches {truth.source} by {by}; check the frames "
                "or stamps, and where the ids differ, give the truth boxes (--truth-tracks)"
            )
        person = truth[next((name for name in ("subject", "id") if truth.has(name)), "image")]
        time = truth["stamp" if truth.has("stamp") else "frame"]
        order = np.lexsort([time, np.unique(person, return_inverse=True)[1]])
        _refuse_repeats(truth)
        truth = truth.with_columns({"subject": person, "time": time}).take(order)
        answers, places = results.take(rows[order]), None
        if by == "floor":
            places = place_errors(truth, answers) | {
                "found": 100 * float((rows >= 0).mean()),
                "idf1": floor_idf1(truth, results) if truth.has("id") else np.nan,
                "ids": len(set(results["id"])),
                "true_ids": len(set(truth["id"])),
            }
        return cls(truth, answers, by, results.count - int((rows >= 0).sum()), places)

    @cached_property
    def angles(self) -> list[str]:
        """A heading is scored where the truth lacks the yaw, whose error it would repeat."""
        angles = [name for name in ANGLES if self.truth.has(name)]
        for part in ("body", "head"):
            if f"{part}_yaw" not in angles and self.truth.has(f"{part}_heading"):
                angles.append(f"{part}_heading")
        return angles

    def misses(self, angle: str, column: str = "") -> tuple[Misses, np.ndarray]:
        """Of the estimate or of another column, and which rows have that truth."""
        people = np.unique(self.truth["subject"], return_inverse=True)[1]
        gaps = np.diff(self.truth["time"], prepend=np.nan)
        same = np.diff(people, prepend=-1) == 0
        usual = np.median(gaps[same & (gaps > 0)]) if (same & (gaps > 0)).any() else 0
        width = f"{column or angle}_90"  # one camera's headings have the widths of its yaws
        widths = self.answers[width if self.answers.has(width) else width.replace("heading", "yaw")]
        truth, answers = self.truth[angle], self.answers[column or angle]
        return Misses.of(truth, answers, widths, people, same & (gaps < 1.5 * usual)), np.isfinite(
            truth
        )

    def _parts(self) -> Iterator[tuple[str, str, np.ndarray]]:
        boxes = self.truth if self.truth.has("y2") else self.answers
        heights = boxes["y2"] - boxes["y1"]
        for low, high in zip(HEIGHTS, HEIGHTS[1:]):
            name = f"{low}-{high} px" if high < np.inf else f"over {low} px"
            yield "size", name, (heights >= low) & (heights < high)
        if self.answers.has("walking_yaw"):
            walking = np.isfinite(self.answers["walking_yaw"])
            yield "motion", "walking", walking
            yield "motion", "standing or unsure", ~walking & np.isfinite(self.answers["x1"])
        names, people = np.unique(self.truth["subject"], return_inverse=True)
        for number, name in enumerate(
            names if len(names) <= min(MOST_PEOPLE, len(people) / 2) else []
        ):
            yield "person", name, people == number

    def summary(self) -> dict[str, Any]:
        """Each angle's scores in degrees, with its baselines and splits."""
        angles, parts = {}, list(self._parts())
        for angle in self.angles:
            misses, known = self.misses(angle)
            splits: dict[str, dict[str, Any]] = {}
            for split, name, rows in parts:
                if (rows & known).any():
                    splits.setdefault(split, {})[name] = misses[rows & known].scores()
            baselines = {
                name: self.misses(angle, column)[0][known].scores()
                for name, column in BASELINES.get(angle, {}).items()
                if self.answers.has(column)
            }
            angles[angle] = misses[known].scores() | {"baselines": baselines, "by": splits}
        return {
            "matched_by": self.matched_by,
            "unmatched_results": self.unmatched,
            "angles": angles,
        } | ({"places": self.places} if self.places else {})
