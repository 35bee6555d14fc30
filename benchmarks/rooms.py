"""Plain indoor scenes on which a network can fail though it scores well on benchmarks."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.datasets import DATA, open_sequence, print_table
from head_body_pose.commands.arguments import build_parser
from head_body_pose.commands.sources import open_source
from head_body_pose.evaluation.scores import GUESS, difference
from head_body_pose.geometry.boxes import centre_of, size_of
from head_body_pose.io.files.people_files import read_boxes
from head_body_pose.io.files.pictures import load_picture
from head_body_pose.io.files.tables import read_table
from head_body_pose.pipeline import Pipeline, Result
from head_body_pose.settings import Settings

CASES = DATA / "cases"
TURNED_AWAY = range(520, 681)  # frames of `one_by_one`
CAP = (80, 120, 70), (98, 255, 255)  # the hue, saturation and value of the man's cap in `lab`


def _run(path: Path, settings: Settings, *options: str) -> Iterator[Result]:
    arguments = build_parser().parse_args(["run", str(path), *options, "--out="])
    with ExitStack() as stack:
        yield from Pipeline(settings).run(open_source(path, arguments, stack, print).frames())


def _settled(path: Path, settings: Settings) -> list[np.ndarray]:
    """Each frame's (people, 4) degrees from left to right, once the tracker has had 0.3 s."""
    return [
        np.degrees(
            [one.angles for one in sorted(result.people, key=lambda one: one.head.box[0])]
        ).reshape(-1, 4)
        for result in islice(_run(path, settings), 3, None)
    ]


def _share(frames: list[np.ndarray], is_right: Callable[[np.ndarray], object]) -> float:
    return 100 * float(np.mean([bool(is_right(angles)) for angles in frames]))


def woman_from_behind(settings: Settings) -> float:
    """Her body and her head are both within 45° of 180°."""
    results = islice(_run(DATA / "test/indoor/one_by_one.mp4", settings), TURNED_AWAY.stop - 1)
    frames = [
        np.degrees([one.angles[:2] for one in result.people])
        for result in results
        if result.frame.number in TURNED_AWAY
    ]
    return _share(frames, lambda yaws: len(yaws) == 1 and (np.abs(yaws) > 135).all())


def man_in_lab(camera: str, settings: Settings) -> float:
    """Someone's head box is on his cap, which nothing else in the room matches in colour."""
    found = []
    for result in Pipeline(settings).run(open_sequence(DATA / "test/lab" / camera).frames()):
        mask = cv2.inRange(cv2.cvtColor(result.frame.image[::4, ::4], cv2.COLOR_BGR2HSV), *CAP)
        cap = 4 * np.array(cv2.minMaxLoc(cv2.blur(mask, (11, 11)))[3])
        heads = np.array([one.head.box for one in result.people]).reshape(-1, 4)
        found.append((np.abs(centre_of(heads) - cap) < size_of(heads)).all(1).any())
    return 100 * float(np.mean(found))


def face_fills(settings: Settings) -> float:
    """One person, within 10° of facing the camera."""
    frames = _settled(CASES / "face_fills/video.mp4", settings)
    return _share(frames, lambda angles: len(angles) == 1 and abs(angles[0, 1]) < 10)


def filling_faces_error(settings: Settings) -> float:
    """The mean error of the yaw in degrees, by `stills`."""
    table, pipeline = CASES / "face_fills/boxes.csv", Pipeline(settings)
    truth = [row.number("true_head_yaw") for row in read_table(table, ["image"])]
    results = (pipeline.still(load_picture(path), one.box) for _, path, one in read_boxes(table))
    yaws = np.degrees([result.people[0].angles[1] for result in results])
    return float(np.nan_to_num(np.abs(difference(yaws, np.array(truth))), nan=GUESS).mean())


def head_out_of_frame(name: str, settings: Settings) -> float:
    """No one has a head's yaw."""
    frames = _settled(CASES / "head_out_of_frame" / f"{name}.mp4", settings)
    return _share(frames, lambda angles: np.isnan(angles[:, 1]).all())


def heads_touching(settings: Settings) -> float:
    """Two people, with head yaws within 15° of -34° and 13°."""
    frames = _settled(CASES / "heads_touching/video.mp4", settings)
    return _share(frames, lambda two: len(two) == 2 and (np.abs(two[:, 1] - (-34, 13)) < 15).all())


def lying_down(turn: int, settings: Settings) -> float:
    """One person, whose roll is unknown or within 15° of the truth."""
    frames = _settled(CASES / "lying_down" / f"turned_{turn}.mp4", settings)
    return _share(frames, lambda one: len(one) == 1 and not abs(one[0, 3] - turn - 8) > 15)


def carpet(settings: Settings) -> float:
    """No one."""
    topic = "--image-topic=/spot/camera/hand_color/image/compressed"
    results = _run(CASES / "false_person/spot.bag", settings, topic)
    return 100 * float(np.mean([not result.people for result in results]))


# Each gives the percentage of frames that are right.
SCENES: dict[str, Callable[[Settings], float]] = {
    "a woman from behind": woman_from_behind,
    **{f"the man in lab, c{n}": partial(man_in_lab, f"c{n}") for n in range(4)},
    "a face that fills the picture": face_fills,
    "chests without heads": partial(head_out_of_frame, "video"),
    "legs without a head": partial(head_out_of_frame, "back"),
    "heads that touch": heads_touching,
    **{f"a man turned by {turn}°": partial(lying_down, turn) for turn in (0, 60, 90)},
    "a carpet": carpet,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", default="")
    settings = Settings(models=parser.parse_args().models)
    print_table([{"scene": name, "frames right %": one(settings)} for name, one in SCENES.items()])
    print(f"Faces that fill the picture, by stills: {filling_faces_error(settings):.1f}°.")


if __name__ == "__main__":
    main()
