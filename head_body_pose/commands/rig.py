"""`head-body-pose run` on a rig file, or on a bag with several cameras."""

from __future__ import annotations

import heapq
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cache
from itertools import combinations
from math import nan
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from tqdm import tqdm

from head_body_pose.attention.stage import Attention
from head_body_pose.commands.arguments import settings_from
from head_body_pose.commands.destinations import check_destinations, is_table
from head_body_pose.commands.interrupts import uninterrupted
from head_body_pose.commands.looks import LooksFile
from head_body_pose.commands.outputs import csv_rows
from head_body_pose.commands.provenance import provenance
from head_body_pose.commands.sources import Complain, Source, open_source
from head_body_pose.errors import InputError, SeveralCameras
from head_body_pose.geometry.transforms import Transforms
from head_body_pose.io.files.bag_files import is_bag
from head_body_pose.io.files.outputs import record_path, replace_text
from head_body_pose.io.files.results import RIG_COLUMNS, rig_rows
from head_body_pose.io.files.rig_files import Rig, RigCamera
from head_body_pose.io.files.video_writer import VideoFile
from head_body_pose.io.messages.people import people_message, robot_position
from head_body_pose.io.messages.placement import Lookup
from head_body_pose.pipeline import Pipeline, Result
from head_body_pose.rig.plan import RigOverlay
from head_body_pose.rig.sightings import UNCALIBRATED, UNPLACED, Sightings, is_placed
from head_body_pose.rig.stage import RigResult, RigStage, Room
from head_body_pose.settings import Settings

SAME_VIEW = 0.25  # metres and radians: as between a stereo pair, or raw and rectified images
_OF_ONE_CAMERA: tuple[str, ...] = ("tracks", "camera", "camera_pose", "target_frame")
_OF_ONE_CAMERA += ("image_topic", "camera_info_topic", "tracks_topic", "depth_topic")
_OF_ONE_CAMERA += ("load_adaptation", "save_adaptation", "freeze_adaptation", "reset_adaptation")


def _options_of_one_camera(arguments: Namespace) -> list[str]:
    return [f"--{name.replace('_', '-')}" for name in _OF_ONE_CAMERA if getattr(arguments, name)]


class _Camera:
    """One camera's recording and its own pipeline."""

    def __init__(
        self, name: str, camera: RigCamera, arguments: Namespace, stack: ExitStack, say: Complain
    ) -> None:
        if not camera.source:
            raise InputError(f"camera {name} has no `source`, which `run` reads")
        own = {
            "sources": [camera.source],
            "tracks": camera.tracks,
            "camera": camera.camera,
            "camera_pose": str(camera.camera_pose or ""),
            "image_topic": camera.image,
            "camera_info_topic": camera.camera_info,
            "tracks_topic": camera.tracks_topic,
            "depth_topic": camera.depth,
        }
        self.name, self.arguments, self._say = name, Namespace(**vars(arguments) | own), say
        if len(arguments.sources) == 1:
            check_destinations(self.arguments)
        self.source: Source = open_source(camera.source, self.arguments, stack, self.complain)
        self.pipeline = Pipeline(settings_from(arguments, Settings), until="orientations")

    def complain(self, cause: str) -> None:
        self._say(f"{self.name}: {cause}")

    def results(self, index: int) -> Iterator[tuple[Sightings, Result]]:
        pipeline, frames = self.pipeline, self.source.frames
        results = pipeline.run_offline(frames) if self.arguments.offline else pipeline.run(frames())
        for count, result in enumerate(results):
            frame = result.frame
            for problem in result.problems:
                self.complain(problem)
            if not result.lens.calibrated:
                self.complain(UNCALIBRATED)
            if is_placed(frame.camera_pose):
                found = frame.camera_pose, result.people, frame.number, frame.origin.nanoseconds
                yield Sightings.of(index, frame.stamp, *found), result
            elif count:
                self.complain(UNPLACED)
            else:
                raise InputError(f"{self.name}: {UNPLACED}")


def run_rig(
    rig: Rig, arguments: Namespace, path: Path, out: Path, stack: ExitStack, complain: Complain
) -> None:
    """Write the rig's results to `out`. `path` is the file that described it."""
    if options := _options_of_one_camera(arguments):
        raise InputError(f"{options[0]} is for one camera; a rig file describes each of its own")
    cameras = [_Camera(*one, arguments, stack, complain) for one in rig.cameras.items()]
    _fuse(rig, cameras, arguments, path, out, stack, complain)


def run_cameras_of_bag(
    several: SeveralCameras,
    arguments: Namespace,
    path: Path,
    out: Path,
    stack: ExitStack,
    complain: Complain,
) -> None:
    """The same for all the cameras of the bag at `path`. If they are no rig, one must be chosen."""
    if _options_of_one_camera(arguments):
        raise several
    rig = Rig({topic: RigCamera(path, image=topic) for topic in several.topics})
    cameras = [_Camera(*one, arguments, stack, complain) for one in rig.cameras.items()]
    poses = {one.name: next(iter(one.source.frames())).camera_pose for one in cameras}
    placed = {name: pose for name, pose in poses.items() if is_placed(pose)}
    if missing := poses.keys() - placed.keys():
        raise InputError(
            f"{several}\nTo fuse them, TF must connect {min(missing)} to the --world-frame, "
            f"which is {arguments.world_frame}"
        )
    for (name, one), (other_name, other) in combinations(placed.items(), 2):
        if np.abs(one.matrix - other.matrix).max() < SAME_VIEW:
            raise InputError(f"{several}\n{name} and {other_name} are one view, so they are no rig")
    _fuse(rig, cameras, arguments, path, out, stack, complain)


def _fuse(
    rig: Rig,
    cameras: list[_Camera],
    arguments: Namespace,
    path: Path,
    out: Path,
    stack: ExitStack,
    complain: Complain,
) -> None:
    behind: WeakKeyDictionary[Sightings, Result] = WeakKeyDictionary()
    world, tf = arguments.world_frame, _transforms(rig, arguments, stack, complain)

    def room(pace: Sightings) -> Room:
        robot = robot_position(rig.robot, world, pace.stamp, tf, complain)
        return Room(behind[pace].frame.targets, robot)

    stage, overlay = RigStage(list(rig.cameras), room), RigOverlay(list(rig.cameras))
    looks, stop = LooksFile(arguments, path), cache(stage.stop)
    stack.callback(lambda: looks.close(stop()))
    stage.dwell, write = arguments.dwell, _writer(out, stage.cameras, stop, world, stack)
    video = arguments.video and stack.enter_context(
        closing(VideoFile.overlay(arguments.video, cameras[0].source.fps))
    )

    def results() -> Iterator[RigResult]:
        streams = (camera.results(index) for index, camera in enumerate(cameras))
        for seen, result in tqdm(
            heapq.merge(*streams, key=lambda one: one[0].stamp),
            total=sum(camera.source.count for camera in cameras),
            unit="frame",
            leave=False,
            disable=None if len(arguments.sources) == 1 else True,
        ):
            behind[seen] = result
            try:
                yield from stage.process(seen, arrival=seen.stamp)
            except InputError as error:
                cameras[seen.camera].complain(f"frame skipped: {error}")
        yield from stage.finish()

    for count, result in enumerate(results(), 1):
        with uninterrupted():
            if video:
                views = {one.camera: behind[one] for one in result.instant.views}
                stamp = nan if arguments.fps else result.instant.pace.stamp
                video.write(overlay.draw(result, views), stamp)
            write(result)
            looks.add(result.attention)
            if count == 1:
                replace_text(record_path(out), _provenance(arguments, path, cameras))
        for problem in result.problems:
            complain(problem)


def _provenance(arguments: Namespace, path: Path, cameras: list[_Camera]) -> str:
    files = ("sources", "tracks", "camera", "camera_pose")
    read = {
        one.name: {name: getattr(one.arguments, name) for name in files} | one.source.topics
        for one in cameras
    }
    return provenance(arguments, path, {"cameras": read}, cameras[0].pipeline)


def _transforms(rig: Rig, arguments: Namespace, stack: ExitStack, complain: Complain) -> Lookup:
    """Those of the first bag, if the robot needs any."""
    bags = [one.source for one in rig.cameras.values() if one.source and is_bag(one.source)]
    if not (bags and rig.robot and rig.robot.frame):
        return Transforms().lookup
    from head_body_pose.io.bags.reader import Bag
    from head_body_pose.io.bags.transforms import lookup_in

    bag = stack.enter_context(closing(Bag(bags[0], complain, arguments.msgs)))
    return lookup_in(bag, complain)


def _writer(
    out: Path, cameras: Sequence[str], stop: Callable[[], Attention], world: str, stack: ExitStack
) -> Callable[[RigResult], None]:
    if is_table(out):
        write = stack.enter_context(csv_rows(out, RIG_COLUMNS))
        return lambda result: write(rig_rows(result))
    from head_body_pose.io.bags.definitions import MESSAGES
    from head_body_pose.io.bags.writer import BagWriter, event_records, rig_records

    bag, last = stack.enter_context(closing(BagWriter(out))), deque[Any](maxlen=1)

    def record(result: RigResult) -> None:
        last.append(people := people_message(MESSAGES, result, world))
        bag.write(rig_records(people, result, cameras))

    stack.callback(lambda: bag.write(event_records(last[0], stop()) if last else ()))
    return record
