"""Which result answers which row of the truth."""

from __future__ import annotations

from collections import defaultdict, deque
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from head_body_pose.errors import InputError
from head_body_pose.evaluation.identities import idf1
from head_body_pose.evaluation.places import FURTHEST, SAME_PLACE, floor_places, is_in_world
from head_body_pose.evaluation.rows import Rows
from head_body_pose.frames import check_crowd
from head_body_pose.geometry.boxes import iou
from head_body_pose.io.files.people_files import CORNERS
from head_body_pose.io.files.results import POSITION, WORLD

STAMP_TOLERANCE = 0.017  # seconds: half a frame at 30 Hz
LEAST_OVERLAP = 0.3
ACROSS, ALONG = 0.5, 0.5  # metres across the line of sight, and the log ratio of ranges along it
SAME_ID = 0.1  # decides between two that fit alike


def match(truth: Rows, results: Rows, by: str = "auto") -> tuple[np.ndarray, str]:
    """For each row of the truth, its result's row or -1; and what they were matched by."""
    if truth.has("image") and results.has("image"):
        wanted_names, found_names = _pictures(truth), _pictures(results)
        if not (results.has("id") and truth.has("x1")):
            return _by_name(wanted_names, found_names), "image"
        # People whom `stills` found are not in the truth's order.
        numbers = {name: at for at, name in enumerate(wanted_names + found_names)}
        by, moments = (
            "box",
            tuple(np.array([numbers[one] for one in side]) for side in (wanted_names, found_names)),
        )
    else:
        moments = _moments(truth, results)
    if by == "auto":
        # Two trackers may both count from 1, so equal ids prove nothing.
        possible = (way for way, name in (("box", "x1"), ("position", "head_z")) if truth.has(name))
        by = "floor" if is_in_world(truth, results) else next(possible, "id")
    if by == "id":
        if not truth.has("id"):
            raise InputError(f"{truth.source} has no ids, boxes or positions to match people by")
        return _by_name(
            *(list(zip(at, one["id"])) for at, one in zip(moments, (truth, results)))
        ), by

    fit, names = _WAYS[by]
    wanted = floor_places(truth) if by == "floor" else truth.table(names)
    if not np.isfinite(wanted[:, -1]).any():
        raise InputError(f"matching by {by} needs {', '.join(names)} in {truth.source}")
    found, matches = results.table(names), np.full(truth.count, -1)
    answers, ids = _grouped(moments[1]), (truth["id"], results["id"])
    for moment, rows in _grouped(moments[0]).items():
        if (others := answers.get(moment)) is not None:
            check_crowd(max(len(rows), len(others)))
            gain = np.nan_to_num(fit(wanted[rows, None], found[others]))
            gain += SAME_ID * (gain > 0) * (ids[0][rows, None] == ids[1][others])
            chosen = linear_sum_assignment(gain, maximize=True)
            matches[rows[chosen[0]]] = np.where(gain[chosen] > 0, others[chosen[1]], -1)
    return matches, by


def floor_idf1(truth: Rows, results: Rows) -> float:
    """In percent, over the instants that the truth has, since it may leave others unlabelled."""
    (wanted, found), none = map(_grouped, _moments(truth, results)), np.zeros(0, int)
    places, ids = (floor_places(truth), results.table(WORLD[:2])), (truth["id"], results["id"])
    pairs = ((rows, found.get(moment, none)) for moment, rows in wanted.items())
    return idf1(
        (
            ids[0][rows].tolist(),
            ids[1][others].tolist(),
            _apart(places[0][rows, None], places[1][others]) < SAME_PLACE,
        )
        for rows, others in pairs
    )


def with_unanswered(answered: np.ndarray, images: np.ndarray) -> np.ndarray:
    """The results' sorted stamps, and those of the images in which they have no one.

    Results may be slower than the images, so their gaps are filled at their own pace.
    """
    pace = 0.75 * np.median(np.diff(answered)) if len(answered) > 1 else STAMP_TOLERANCE
    ends, missed = np.concatenate([[-np.inf], answered, [np.inf]]), [-np.inf]
    for stamp, after in zip(images.tolist(), np.searchsorted(ends, images)):
        if min(stamp - ends[after - 1], ends[after] - stamp, stamp - missed[-1]) > pace:
            missed.append(stamp)
    return np.union1d(answered, missed[1:])


def _pictures(rows: Rows) -> list[PurePosixPath]:
    return [PurePosixPath(name.replace("\\", "/")) for name in rows["image"]]


def _by_name(wanted: list[Any], found: list[Any]) -> np.ndarray:
    """A name that comes again meets the next result of that name."""
    rows: defaultdict[object, deque[int]] = defaultdict(deque)
    for row, name in enumerate(found):
        rows[name].append(row)
    return np.array([rows[name].popleft() if rows[name] else -1 for name in wanted], int)


def _moments(truth: Rows, results: Rows) -> tuple[np.ndarray, np.ndarray]:
    if truth.has("frame") and (results.has("frame") or not results.count):
        return truth["frame"], results["frame"]
    if not (truth.has("stamp") and results.has("stamp")):
        raise InputError(
            f"{truth.source} and {results.source} share no frame, stamp or image column; results "
            "that were recorded live have frame numbers only if the bag holds the images too"
        )
    stamps, wanted = np.unique(results["stamp"]), truth["stamp"]
    nearest = stamps[np.searchsorted((stamps[1:] + stamps[:-1]) / 2, wanted)]
    return np.where(np.abs(nearest - wanted) < STAMP_TOLERANCE, nearest, wanted), results["stamp"]


def _grouped(values: np.ndarray) -> dict[float, np.ndarray]:
    order = np.argsort(values, kind="stable")
    keys, starts = np.unique(values[order], return_index=True)
    return dict(zip(keys.tolist(), np.split(order, starts[1:])))


def _overlaps(wanted: np.ndarray, found: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore", divide="ignore"):
        overlap = iou(wanted, found)
    return np.asarray(overlap * (overlap > LEAST_OVERLAP))


def _nearness(wanted: np.ndarray, found: np.ndarray) -> np.ndarray:
    """One camera knows a head's direction far better than its range."""
    ranges = np.linalg.norm(wanted, axis=-1), np.linalg.norm(found, axis=-1)
    across = np.linalg.norm(wanted - found * (ranges[0] / ranges[1])[..., None], axis=-1)
    return np.asarray(
        np.maximum(1 - np.hypot(across / ACROSS, np.log(ranges[1] / ranges[0]) / ALONG), 0)
    )


def _apart(wanted: np.ndarray, found: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.norm(wanted - found, axis=-1))


def _closeness(wanted: np.ndarray, found: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(1 - _apart(wanted, found) / FURTHEST, 0))


_WAYS = {
    "box": (_overlaps, list(CORNERS)),
    "position": (_nearness, POSITION),
    "floor": (_closeness, WORLD[:2]),
}
