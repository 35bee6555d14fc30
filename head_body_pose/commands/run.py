"""`head-body-pose run`."""

from __future__ import annotations

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing

from tqdm import tqdm

from head_body_pose import overlay
from head_body_pose.commands.main import settings_from
from head_body_pose.commands.outputs import csv_rows, protect_inputs, report_skipped
from head_body_pose.errors import InputError
from head_body_pose.frames import Frame
from head_body_pose.pipeline import Pipeline
from head_body_pose.recordings.camera_files import read_camera_pose, read_lens
from head_body_pose.recordings.footage import Footage, Sequence, VideoFile
from head_body_pose.recordings.people_files import read_tracks
from head_body_pose.recordings.results import SEQUENCE_COLUMNS, result_rows


def execute(arguments: Namespace) -> None:
    footage = Footage(arguments.source, arguments.fps)
    inputs = [arguments.source, arguments.tracks, arguments.camera, arguments.camera_pose]
    protect_inputs(
        [arguments.out, arguments.video], [*inputs, *footage.pictures, arguments.load_adaptation]
    )
    protect_inputs([arguments.out, arguments.video, arguments.save_adaptation], inputs)
    sequence = Sequence(
        footage,
        read_tracks(arguments.tracks),
        arguments.camera and read_lens(arguments.camera),
        arguments.camera_pose and read_camera_pose(arguments.camera_pose),
    )
    pipeline = Pipeline(settings_from(arguments))

    _prepare_scene(pipeline, arguments)

    def frames() -> Iterator[Frame]:
        for frame in tqdm(
            sequence.frames(), total=footage.count, unit="frame", leave=False, disable=None
        ):
            if frame.number in arguments.reset_adaptation:
                pipeline.scene.reset()
            yield frame

    skipped: Counter[str] = Counter()
    with ExitStack() as stack:
        write = stack.enter_context(csv_rows(arguments.out, SEQUENCE_COLUMNS))
        video = arguments.video and stack.enter_context(
            closing(VideoFile(arguments.video, footage.fps))
        )
        for result in pipeline.run_offline(frames) if arguments.offline else pipeline.run(frames()):
            if video:
                video.write(overlay.draw(result))
            write(result_rows(result))
            skipped.update(cause for _, cause in result.skipped)
    report_skipped(skipped)
    if arguments.save_adaptation:
        pipeline.scene.save(arguments.save_adaptation)


def _prepare_scene(pipeline: Pipeline, arguments: Namespace) -> None:
    if arguments.offline and arguments.reset_adaptation:
        raise InputError("--offline learns from the whole scene at once; drop --reset-adaptation")
    if arguments.save_adaptation:
        pipeline.scene.check_target(arguments.save_adaptation)
    if arguments.load_adaptation:
        pipeline.scene.load(arguments.load_adaptation)
    if arguments.freeze_adaptation:
        pipeline.scene.freeze()
