"""What fusing a rig's cameras gains over one of them, how well ids last, and what fusion costs."""

from __future__ import annotations

import argparse
import heapq
import time
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import returns
from benchmarks.datasets import DATA, open_sequence, print_table
from benchmarks.simulated_rigs import SimulatedRig
from head_body_pose.evaluation.comparison import Comparison
from head_body_pose.evaluation.identities import Meeting, idf1
from head_body_pose.evaluation.rows import Rows, read_rows, rows_from
from head_body_pose.geometry.boxes import iou
from head_body_pose.io.files.people_files import read_tracks
from head_body_pose.io.files.results import RIG_COLUMNS, SEQUENCE_COLUMNS, result_rows, rig_rows
from head_body_pose.io.files.tables import Row
from head_body_pose.pipeline import Pipeline
from head_body_pose.rig.fusion import Fusion
from head_body_pose.rig.sightings import Sightings
from head_body_pose.rig.stage import RigStage
from head_body_pose.settings import Settings
from head_body_pose.tracks import Track

SAME_PERSON = 0.4  # IoU
ABSENCE = 2.0  # seconds that end a visit
Line = dict[str, str | float]


@dataclass(frozen=True)
class Recording:
    """One camera's results."""

    rows: Rows
    tracks: dict[int, list[Track]]
    sightings: list[Sightings]


def _table(columns: list[str], rows: Iterable[dict[str, str]]) -> Rows:
    blank = dict.fromkeys(columns, "")
    return rows_from("results", (Row("results", blank | row, False) for row in rows))


def record(folder: Path, pipeline: Pipeline, tracks: bool, camera: int = 0) -> Recording:
    rows, found, sightings = list[dict[str, str]](), {}, []
    for result in pipeline.run(open_sequence(folder, tracks).frames()):
        frame = result.frame
        rows += result_rows(result)
        found[frame.number] = [head.track for head in result.heads]
        if frame.camera_pose:
            seen = frame.stamp, frame.camera_pose, result.people, frame.number
            sightings.append(Sightings.of(camera, *seen))
    return Recording(_table(SEQUENCE_COLUMNS, rows), found, sightings)


def cameras_of(rig: Path) -> list[Path]:
    return sorted(rig.glob("c?"))


def record_rig(rig: Path, settings: Settings, tracks: bool) -> list[Recording]:
    folders = enumerate(cameras_of(rig))
    return [record(one, Pipeline(settings), tracks, camera) for camera, one in folders]


def fuse(cameras: list[list[Sightings]]) -> Rows:
    stage = RigStage([f"c{camera}" for camera in range(len(cameras))])
    merged = heapq.merge(*cameras, key=lambda seen: seen.stamp)
    results = [one for seen in merged for one in stage.process(seen, seen.stamp)] + stage.finish()
    return _table(RIG_COLUMNS, (row for result in results for row in rig_rows(result)))


def on_the_floor(rig: Path, rows: Rows) -> Line:
    """As `evaluate` scores it, except that the heading is of the people who were found."""
    summary: dict[str, Any] = Comparison.of(read_rows(rig / "world.csv"), rows, "floor").summary()
    heading, places = summary["angles"]["body_heading"], summary["places"]
    return {
        "answered %": heading["answered"],
        "body heading": heading["mean_answered"],
        "covered %": heading["coverage"],
        "place (cm)": 100 * places["mean"],
        "IDF1 within 0.5 m": places["idf1"],
        "ids": f"{places['ids']} for {places['true_ids']}",
    }


def by_visit(meetings: list[Meeting], fps: float) -> Iterator[Meeting]:
    """With a new id on both sides after each absence, as PETS has for someone who comes back."""
    last, visits = dict[Hashable, int](), Counter[Hashable]()
    for frame, (*sides, together) in enumerate(meetings):
        keys = [[(side, id) for id in ids] for side, ids in enumerate(sides)]
        for key in keys[0] + keys[1]:
            visits[key] += frame - last.get(key, frame) > ABSENCE * fps
            last[key] = frame
        true_ids, ids = ([(key, visits[key]) for key in side] for side in keys)
        yield true_ids, ids, together


def in_the_image(folder: Path, found: dict[int, list[Track]]) -> Line:
    truth = read_tracks(folder / "tracks.txt")

    def meeting(*sides: list[Track]) -> Meeting:
        people, tracks = (np.reshape([one.box for one in side], (-1, 4)) for side in sides)
        true_ids, ids = ([one.id for one in side] for side in sides)
        return true_ids, ids, iou(people[:, None], tracks) >= SAME_PERSON

    meetings = [meeting(truth.get(frame, []), tracks) for frame, tracks in found.items()]
    true_ids, ids = ({id for one in meetings for id in one[side]} for side in (0, 1))
    # With an id of its own for each box, only the detector's misses and false boxes count.
    perfect = sum(min(one[2].any(0).sum(), one[2].any(1).sum()) for one in meetings)
    return {
        "IDF1 at IoU 0.4": idf1(meetings),
        "each visit apart": idf1(by_visit(meetings, open_sequence(folder).fps)),
        "with perfect ids": 200 * perfect / sum(len(one[0]) + len(one[1]) for one in meetings),
        "ids": f"{len(ids)} for {len(true_ids)}",
    }


def rig_lines(rig: Path, recordings: list[Recording], label: str) -> Iterator[Line]:
    tables = {one.name: own.rows for one, own in zip(cameras_of(rig), recordings)}
    for name, rows in (tables | {"fused": fuse([one.sightings for one in recordings])}).items():
        yield {"rig": f"{rig.name}, {label}", "cameras": name, **on_the_floor(rig, rows)}


def keeps_ids(video: Path, settings: Settings) -> bool:
    """Whether the one on the left before a crossing has the same id as the one there after it."""
    found = record(video.parent, Pipeline(settings), tracks=False).tracks
    return len({min(found[frame], key=lambda one: one.box[0]).id for frame in (5, 32)}) == 1


def return_line(name: str, folders: list[Path]) -> Line:
    counts = sum((returns.trials(returns.shots_of(one)) for one in folders), Counter[str]())
    return {
        "set": name,
        "returns": str(counts["returned"]),
        "own id %": 100 * counts["recognised"] / counts["returned"],
        "newcomers": str(counts["new"]),
        "another's id %": 100 * counts["mistaken"] / counts["new"],
    }


def step_cost(cameras: int, people: int) -> Line:
    """Of simulated sightings, in which every camera sees everyone."""
    rig, fusion, costs = SimulatedRig(cameras, people), Fusion(list(map(str, range(cameras)))), []
    for stamp in np.arange(90) / 30:
        views = [rig.sightings(camera, stamp) for camera in range(cameras)]
        start = time.thread_time()
        fused = fusion.step(stamp, views)
        costs.append(time.thread_time() - start)
    cost = float(np.median(costs))
    return {
        "cameras": str(cameras),
        "people": str(people),
        "found": str(len(fused.cameras)),
        "ms a step": f"{1e3 * cost:.2f}",
        "µs a camera and person": 1e6 * cost / (cameras * people),
    }


def real_rigs(settings: Settings) -> None:
    campus, terrace, lab, pets = (
        DATA / "test" / one for one in ("campus", "terrace", "lab", "pets")
    )
    given, bare = record_rig(campus, settings, True), record_rig(terrace, settings, False)
    print_table([*rig_lines(campus, given, "given tracks"), *rig_lines(terrace, bare, "bare")])
    found = {one: own.tracks for one, own in zip(cameras_of(terrace), bare)}
    found[pets] = record(pets, Pipeline(settings, "heads"), False).tracks
    names = {one: str(one.relative_to(DATA / "test")) for one in found}
    print_table([{"bare": names[one], **in_the_image(one, found[one])} for one in found])
    views = record_rig(lab, settings, False)
    apart, fused = (one.rows["id"] for one in views), fuse([one.sightings for one in views])["id"]
    print(f"lab: {sum(len(set(ids)) for ids in apart)} ids apart, {len(set(fused))} fused")
    swap = keeps_ids(DATA / "cases" / "id_swap" / "video.mp4", settings)
    print(f"id_swap: ids are {'kept' if swap else 'swapped'}\n")
    print_table(
        [return_line(one.name, cameras_of(one) or [one]) for one in (terrace, campus, pets)]
    )


def rendered_rigs(folder: Path, settings: Settings) -> None:
    rigs, lines, alone = sorted(folder.glob("rig_*")), list[Line](), list[Line]()
    for rig in rigs:
        lines += rig_lines(rig, record_rig(rig, settings, True), "given tracks")
        lines += rig_lines(rig, bare := record_rig(rig, settings, False), "bare")
        for camera, own in zip(cameras_of(rig), bare):
            alone.append({"bare": f"{rig.name}/{camera.name}", **in_the_image(camera, own.tracks)})
    print_table(lines)
    print_table(alone)
    print_table([return_line("rendered", [one for rig in rigs for one in cameras_of(rig)])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", default="", help="a folder of models; by default the package's")
    parser.add_argument("--rendered", type=Path, help="score what `rig_scenes` wrote there instead")
    arguments = parser.parse_args()
    settings = Settings(models=arguments.models)
    if arguments.rendered:
        rendered_rigs(arguments.rendered, settings)
    else:
        real_rigs(settings)
        print_table([step_cost(*size) for size in ((4, 10), (8, 30), (16, 100))])


if __name__ == "__main__":
    main()
