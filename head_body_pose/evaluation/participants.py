"""Results by participant in place of id, and a picture of who each id is."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from head_body_pose.evaluation.pictures import Wanted
from head_body_pose.evaluation.rows import Rows
from head_body_pose.io.files.name_files import Names
from head_body_pose.io.files.results import HEAD_CORNERS

MOST_PORTRAITS = 200
SHOULDERS = np.array([-0.3, -0.05, 0.3, 1.2])  # added to a head's box, in its sides


def by_participant(results: Rows, names: Names, note: Callable[[str], None]) -> Rows:
    """Where two ids of one participant are in one frame, the first row counts."""
    if not names.by_id:
        return results
    ids = np.array([names.of(one) for one in results["id"]], object)
    if absent := set(names.by_id.values()) - set(ids):
        note(f"{results.source} has none of the ids of {', '.join(sorted(absent))}")
    first: dict[tuple[float, str], int] = {}
    for row, key in enumerate(zip(results["stamp"].tolist(), ids)):
        if first.setdefault(key, row) != row:
            note(f"two ids of {key[1]} are in view at once; are they really one person?")
    foci = np.array([names.of_target(one) for one in results["focus"]], object)
    return results.with_columns({"id": ids, "focus": foci}).take(np.array([*first.values()], int))


def portraits(results: Rows, names: Names) -> list[Wanted]:
    """For each id, the frame in which the face is largest and most turned to the camera."""
    heads, frames, ids = results.table(HEAD_CORNERS), results["frame"], results["id"]
    # A person's box may hold a neighbour too, so the picture is cut around the head.
    boxes = heads + (heads[:, 3:] - heads[:, 1:2]) * SHOULDERS
    turned = np.nan_to_num(np.cos(np.radians(results["head_yaw"])), nan=-1)
    merits = np.nan_to_num(results["head_y2"] - results["head_y1"]) * (1.2 + turned)
    usable = np.flatnonzero(np.isfinite(boxes.sum(1) + frames) & (ids != ""))
    best = dict.fromkeys(ids[usable], 0) | {
        ids[row]: row for row in usable[merits[usable].argsort()]
    }
    wanted = []
    for id, row in list(best.items())[:MOST_PORTRAITS]:
        name = "" if names.of(id) == id else f"\n{names.of(id)}"
        wanted.append(Wanted(int(frames[row]), boxes[row], f"{id}{name}\nframe {frames[row]:.0f}"))
    return wanted
