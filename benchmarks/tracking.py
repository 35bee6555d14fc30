"""Our people tracker's MOTA and IDF1, beside those of the sets' own detections."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import motmetrics
import numpy as np

from benchmarks.datasets import DATA, open_sequence, print_table
from head_body_pose.geometry.boxes import iou
from head_body_pose.io.files.people_files import read_tracks
from head_body_pose.people.detector import NEUTRAL
from head_body_pose.people.registry import Registry
from head_body_pose.people.tracker import CREDIBLE, add_detections, credible_tracks
from head_body_pose.pipeline import Pipeline
from head_body_pose.tracks import Track

SETS = ("tud_stadtmitte", "pets", "eth_sunnyday")
SAME_PERSON = 0.5  # IoU
Tracks = Mapping[int, Sequence[Track]]


def score(truth: Tracks, found: Tracks) -> dict[str, float]:
    """CLEAR MOT's accuracy and IDF1, in percent."""
    accumulator, numbers = motmetrics.MOTAccumulator(), dict[str, int]()
    for frame in sorted(truth.keys() | found.keys()):
        sides = truth.get(frame, ()), found.get(frame, ())
        people, tracks = (np.reshape([one.box for one in side], (-1, 4)) for side in sides)
        # The library takes only numbers as ids, and its own IoU does not run on NumPy 2.
        ids = ([numbers.setdefault(one.id, len(numbers)) for one in side] for side in sides)
        overlap = iou(people[:, None], tracks)
        accumulator.update(*ids, np.where(overlap >= SAME_PERSON, 1 - overlap, np.nan), frame)
    names = ["MOTA", "IDF1", "recall", "precision"]
    metrics = [name.lower() for name in names]
    scores = motmetrics.metrics.create().compute(accumulator, metrics, return_dataframe=False)
    return {name: 100 * float(scores[name.lower()]) for name in names}


def own(folder: Path) -> dict[str, float]:
    results = Pipeline(until="heads").run(open_sequence(folder, tracks=False).frames())
    found = {one.frame.number: [head.track for head in one.heads] for one in results}
    return score(read_tracks(folder / "tracks.txt"), found)


def supplied(folder: Path, percentiles: Sequence[int] = (0,)) -> dict[str, float]:
    """On every frame. Scores above a percentile count as sure, and the best percentile is taken."""
    rows, truth = defaultdict(list), read_tracks(folder / "tracks.txt")
    table, fps = np.loadtxt(folder / "detections.txt", delimiter=","), open_sequence(folder).fps
    table[:, 6] += 1e-3 - table[:, 6].min()  # the scores may be negative
    for frame, _, x, y, across, down, confidence in table[:, :7]:
        rows[int(frame)].append([x, y, x + across, y + down, confidence])
    tried, width = [], next(iter(open_sequence(folder).frames())).image.shape[1]
    for certain in np.percentile(table[:, 6], percentiles):
        registry, found = Registry(), {}
        for frame in range(1, max(truth) + 1):
            boxes = np.reshape(rows[frame], (-1, 5))
            time, scores = frame / fps, boxes[:, 4] * (NEUTRAL + CREDIBLE) / certain
            registry.forget(time)
            add_detections(registry, time, boxes[:, :4], scores)
            found[frame] = credible_tracks(registry, time, width)
        tried.append(score(truth, found))
    return max(tried, key=lambda one: one["MOTA"]) | {"IDF1": max(one["IDF1"] for one in tried)}


def main() -> None:
    tuned = partial(supplied, percentiles=(0, 10, 20, 30, 40, 50, 60, 75))
    measures: dict[str, Callable[[Path], dict[str, float]]] = {
        "ours": own,
        "supplied": supplied,
        "supplied, best threshold": tuned,
    }
    print_table(
        [
            {"set": name, "detections": kind, **measure(DATA / "test" / name)}
            for name in SETS
            for kind, measure in measures.items()
        ]
    )


if __name__ == "__main__":
    main()
