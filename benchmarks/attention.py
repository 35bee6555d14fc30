"""Attention: targets on Prima's grid, `p_camera`, the events of a scripted scene, and its time."""

from __future__ import annotations

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from benchmarks import conversation as scripted
from benchmarks.crowds import crowd_frames
from benchmarks.datasets import DATA, open_sequence, print_table
from benchmarks.eye_contact import area_under_curve
from head_body_pose.attention.probabilities import attention_probabilities
from head_body_pose.attention.relations import CONVERSATION
from head_body_pose.attention.stage import Attention, AttentionStage
from head_body_pose.attention.targets import Target
from head_body_pose.clock import Clock
from head_body_pose.evaluation.rows import read_rows
from head_body_pose.geometry.angles import direction_of, rotation_of, wrap
from head_body_pose.geometry.sight import world_from_sight
from head_body_pose.io.files.results import POSITION
from head_body_pose.orientation.world import ANGLES, people_of
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings
from head_body_pose.training.corpus import Corpus
from head_body_pose.training.examples import Examples, read_image
from head_body_pose.training.rendering.scripts import Scene
from head_body_pose.training.sources import read_prima
from head_body_pose.world import Identity, World

CONE = np.radians(15)
PITCHES = [(0,), (-30, 0, 30), (-60, -30, 0, 30, 60)]  # rows of seven markers, 30° of yaw apart
MARKER_RANGE = 2.0  # metres
SHORTEST, ON_TIME = 0.35, 0.5  # seconds that make a true relation; that an event may be off
Row = dict[str, str | float]
Key = tuple[str, tuple[str, ...], str]


def on_grid(pipeline: Pipeline, prima: Examples, pitches: tuple[int, ...]) -> Row:
    """The marker straight ahead is the camera, and so is the robot."""
    grid = np.radians([(yaw, pitch, 0) for yaw in range(-90, 91, 30) for pitch in pitches])
    markers, ahead = rotation_of(grid)[..., 0], len(grid) // 2
    truth = (rotation_of(prima.pose * (1, 1, 0))[..., 0] @ markers.T).round(6)
    rows, right, sure, cone = np.flatnonzero(truth.max(1) == 1), [], [], []
    for row in rows:
        (person,) = pipeline.still(read_image(prima.images[row]), prima.box[row]).people
        directions = markers @ world_from_sight(-person.head_position).T
        places = person.head_position + MARKER_RANGE * np.delete(directions, ahead, 0)
        targets = [Target(f"marker {at}", place, 0.05) for at, place in enumerate(places)]
        people = people_of([person], [Identity("")])
        chances = np.nan_to_num(attention_probabilities(people, np.zeros(3), targets)[0])
        chances = np.insert(chances[1:], ahead, chances[0])
        right.append(chances.argmax() == truth[row].argmax())
        sure.append(chances.max())
        cosines = directions @ person.world_from_head[:, 0]
        cone.append(cosines.max() > np.cos(CONE) and cosines.argmax() == truth[row].argmax())
    bins = np.minimum(10 * np.array(sure), 9).astype(int)
    gap = np.abs(np.bincount(bins, np.subtract(right, sure))).sum() / len(rows)
    return {
        "markers": str(len(grid)),
        "pictures": str(len(rows)),
        "likeliest is right %": 100 * float(np.mean(right)),
        "calibration error": f"{gap:.3f}",
        "15° cone is right %": 100 * float(np.mean(cone)),
    }


def camera_auc(pipeline: Pipeline, name: str, people: Examples) -> Row:
    looks = rotation_of(people.pose)[:, 0, 0] > np.cos(CONE)
    results = (
        pipeline.still(read_image(path), box) for path, box in zip(people.images, people.box)
    )
    chances = np.nan_to_num([one.attention.probabilities[:1, 0].sum() for one in results])
    area = area_under_curve(chances, looks)
    return {
        "heads": name,
        "count": str(len(looks)),
        "within 15°": str(looks.sum()),
        "AUC": f"{area:.3f}",
    }


def _true_relations(folder: Path, scene: Scene) -> Iterator[set[Key]]:
    """For each frame, by plain geometry on the renderer's truth."""
    truth, before = read_rows(folder / "truth.csv"), dict[str, float]()
    angles = np.radians(truth.table(ANGLES))
    seen = truth.table(POSITION)
    robot = scene.camera.position
    for frame in range(1, int(truth["frame"].max()) + 1):
        rows = np.flatnonzero(truth["frame"] == frame)
        camera = scene.camera_at((frame - 1) / scene.fps)
        heads = dict(zip(truth["id"][rows], robot + seen[rows] @ camera.world_from_camera.T))
        places = {f"person:{name}": head for name, head in heads.items()}
        places |= {"robot": robot, scripted.OBJECT.name: scripted.OBJECT.position}
        holding, foci = set[Key](), {}
        for row, (name, head) in zip(rows, heads.items()):
            nose = (world_from_sight(robot - head) @ rotation_of(angles[row, 1:]))[:, 0]
            misses = {
                target: abs(wrap(direction_of(place - head) - direction_of(nose)))
                for target, place in places.items()
                if target != f"person:{name}"
            }
            if (
                misses[nearest := min(misses, key=misses.__getitem__)] < CONE
                and abs(nose[2]) < 0.35
            ):
                foci[name] = nearest
            distance = float(np.hypot(*(head - robot)[:2]))
            states = {
                "facing": abs(angles[row, 0]) < np.radians(35),
                "approaching": (before.get(name, distance) - distance) * scene.fps > 0.5,
            }
            holding |= {(kind, (name,), "robot") for kind, holds in states.items() if holds}
            before[name] = distance
        for name, focus in foci.items():
            holding.add(("attending", (name,), focus))
            if foci.get(other := focus.removeprefix("person:")) == f"person:{name}":
                holding.add(("mutual", tuple(sorted((name, other))), ""))
            if other == focus and Counter(foci.values())[focus] > 1:
                holding.add(("joint", (), focus))
        yield holding


def events(folder: Path, verbose: bool) -> Row:
    scene = getattr(scripted, folder.name.rpartition("_")[0])(np.random.default_rng(0))
    posed = (
        replace(frame, camera_pose=scene.camera_at(frame.stamp), targets=[scripted.OBJECT])
        for frame in open_sequence(folder).frames()
    )
    found = (result.attention for result in Pipeline().run(posed))
    truth = list(_true_relations(folder, scene))
    return {"scene": folder.name} | scored_events(found, truth, scene.fps, verbose)


def scored_events(
    found: Iterable[Attention], frames: list[set[Key]], fps: float, verbose: bool
) -> Row:
    """A conversation has no true instant, so it is scored by its share of the time."""
    due = defaultdict(list)
    for key in set().union(*frames):
        for holds, run in groupby(range(len(frames)), lambda at, key=key: key in frames[at]):  # type: ignore[misc]
            if holds and len(spell := list(run)) >= SHORTEST * fps:
                due[key, True].append(spell[0] / fps)
                due[key, False] += [(spell[-1] + 1) / fps] * (spell[-1] + 1 < len(frames))
    count, delays, false, grouped = sum(map(len, due.values())), [], [], []
    for attention in found:
        if 8 < (stamp := attention.stamp) < 14:
            grouped.append([len(group.people) for group in attention.groups] == [3])
        for event in (one for one in attention.events if one.relation.kind != CONVERSATION):
            kind, people, target = event.relation.kind, event.relation.people, event.relation.target
            waiting = due[
                what := ((kind, () if kind == "joint" else people, target), event.started)
            ]
            if near := [at for at in waiting if abs(stamp - at) < 1.5]:
                waiting.remove(near[0])
                delays.append((abs(stamp - near[0]), stamp, what))
            else:
                false.append((stamp, what))
    late = [delay for delay in delays if delay[0] > ON_TIME + 1e-3]
    if verbose:
        print("late", late, "false", false, "missed", {k: v for k, v in due.items() if v})
    counts = {"due": count, "on time": len(delays) - len(late), "late": len(late)}
    counts |= {"missed": count - len(delays), "false": len(false)}
    return {
        **{k: str(v) for k, v in counts.items()},
        "group of three %": 100 * float(np.mean(grouped)),
    }


def milliseconds(count: int, target_count: int) -> float:
    """For a frame of that many people and targets, at 30 Hz."""
    results, stage = list(Pipeline().run(crowd_frames(count, (640, 480), 10))), AttentionStage()
    places = np.random.default_rng(0).uniform(-5, 5, (target_count, 3))
    targets = [Target(str(at), place) for at, place in enumerate(places)]
    clock, identities = Clock(), [Identity(one.head.track.id) for one in results[0].people]
    batches = [people_of(result.people, identities) for result in results]
    start = time.process_time()
    for at, people in enumerate(batches * 30):
        stage.update(World(clock.tick(at / 30), people, np.zeros(3)), targets, 0.2)
    return 1000 * (time.process_time() - start) / (30 * len(results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="the work folder of `train`")
    parser.add_argument("--split", default="report", help="as given to benchmarks.scenes")
    parser.add_argument("--verbose", action="store_true", help="list the events that are wrong")
    arguments = parser.parse_args()
    # The labels of these pictures are the head's direction, so the eyes are left out.
    pipeline = Pipeline(Settings(eyes=False))
    corpus = Corpus(DATA / "train", DATA, arguments.work, "", DATA)
    tuning = arguments.split == "tuning"
    prima = corpus.prima().split(True) if tuning else read_prima(DATA / "test" / "prima", 15)
    print_table([on_grid(pipeline, prima, pitches) for pitches in PITCHES])
    rendered = Examples.joined(
        [corpus.rendered(kind).split(True)[:1500] for kind in ("bodies", "heads")]
    )
    coco = corpus.coco().split(True)
    coco = coco[coco.pose_error[:, :2].max(1) < np.radians(10)]
    print_table(
        [
            camera_auc(pipeline, "rendered", rendered),
            camera_auc(pipeline, "COCO, model-labelled", coco),
        ]
    )
    folders = sorted((arguments.work / arguments.split).glob("conversation_*"))
    print_table([events(folder, arguments.verbose) for folder in folders])
    for sizes in ((1, 0), (10, 20), (100, 20)):
        print(f"{milliseconds(*sizes):.2f} ms of CPU a frame for (people, targets) = {sizes}.")


if __name__ == "__main__":
    main()
