"""`head-body-pose run`."""

from __future__ import annotations

import multiprocessing
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import cache
from math import nan
from pathlib import Path

from tqdm import tqdm

from head_body_pose import overlay
from head_body_pose.attention.stage import Attention
from head_body_pose.commands.arguments import for_each_source, settings_from
from head_body_pose.commands.destinations import is_table, results_paths
from head_body_pose.commands.interrupts import uninterrupted
from head_body_pose.commands.looks import LooksFile
from head_body_pose.commands.main import prepare_process
from head_body_pose.commands.outputs import LOG, Complaints, csv_rows
from head_body_pose.commands.provenance import provenance
from head_body_pose.commands.rig import run_cameras_of_bag, run_rig
from head_body_pose.commands.sources import open_source
from head_body_pose.errors import InputError, SeveralCameras
from head_body_pose.frames import Frame
from head_body_pose.io.files.outputs import record_path, replace_text, writing
from head_body_pose.io.files.results import SEQUENCE_COLUMNS, result_rows
from head_body_pose.io.files.rig_files import is_rig_file, read_rig
from head_body_pose.io.files.video_writer import VideoFile
from head_body_pose.pipeline import Pipeline, Result
from head_body_pose.settings import Settings


def execute(arguments: Namespace) -> int:
    """The exit status: the worst of any source."""
    sources = arguments.sources
    if arguments.jobs < 1:
        raise InputError(f"--jobs is {arguments.jobs}; give 1 or more")
    jobs = list(zip(for_each_source(arguments), sources, results_paths(sources, arguments.out)))
    if arguments.names and not arguments.looks:
        raise InputError("--names needs --looks; give it to `evaluate` for the results")
    if len(jobs) == 1:
        _run(*jobs[0])
        return 0
    if arguments.video or arguments.looks or arguments.save_adaptation:
        raise InputError(
            "for several sources, --video, --looks and --save-adaptation cannot be used"
        )
    with multiprocessing.get_context("spawn").Pool(
        min(arguments.jobs, len(jobs)), prepare_process
    ) as pool:
        return max(pool.starmap(_run_one_of_many, jobs, chunksize=1))


def _run_one_of_many(arguments: Namespace, path: Path, out: Path) -> int:
    """One bad recording does not stop the others."""
    try:
        _run(arguments, path, out)
    except (InputError, OSError) as error:
        LOG.error("%s: %s", path, error)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _run(arguments: Namespace, path: Path, out: Path) -> None:
    alone = len(arguments.sources) == 1
    with ExitStack() as stack:
        complain = stack.enter_context(closing(Complaints("" if alone else f"{path}: ")))
        if is_rig_file(path):
            run_rig(read_rig(path), arguments, path, out, stack, complain)
            return
        try:
            source = open_source(path, arguments, stack, complain)
        except SeveralCameras as several:
            run_cameras_of_bag(several, arguments, path, out, stack, complain)
            return
        pipeline = Pipeline(settings_from(arguments, Settings))
        _prepare_scene(pipeline, arguments)
        # The bag and the looks both need the last stops, which the pipeline gives only once.
        looks, stop = LooksFile(arguments, path), cache(pipeline.stop)
        stack.callback(lambda: looks.close(stop()))
        write = _writer(out, stop, stack)
        video = arguments.video and stack.enter_context(
            closing(VideoFile.overlay(arguments.video, source.fps))
        )

        def frames() -> Iterator[Frame]:
            shown = None if alone else True
            for frame in tqdm(
                source.frames(), total=source.count, unit="frame", leave=False, disable=shown
            ):
                if frame.number in arguments.reset_adaptation:
                    pipeline.scene.reset()
                yield frame

        results = pipeline.run_offline(frames) if arguments.offline else pipeline.run(frames())
        for count, result in enumerate(results, 1):
            with uninterrupted():
                if video:
                    video.write(overlay.draw(result), nan if arguments.fps else result.frame.stamp)
                write(result)
                looks.add(result.attention)
                if count == 1:
                    read = {"topics": source.topics}
                    replace_text(record_path(out), provenance(arguments, path, read, pipeline))
            for problem in result.problems:
                complain(problem)
    if arguments.save_adaptation:
        with writing(arguments.save_adaptation):
            pipeline.scene.save(arguments.save_adaptation)


def _writer(out: Path, stop: Callable[[], Attention], stack: ExitStack) -> Callable[[Result], None]:
    if is_table(out):
        write = stack.enter_context(csv_rows(out, SEQUENCE_COLUMNS))
        return lambda result: write(result_rows(result))
    from head_body_pose.io.bags.definitions import MESSAGES
    from head_body_pose.io.bags.writer import BagWriter, event_records, result_records

    bag = stack.enter_context(closing(BagWriter(out)))
    last: deque[Result] = deque(maxlen=1)

    def record(result: Result) -> None:
        bag.write(result_records(result))
        last.append(result)

    @stack.callback
    def end() -> None:
        """However the run ends, each relation that started has its stop."""
        if last:
            bag.write(event_records(MESSAGES.orientations(last[0]), stop()))

    return record


def _prepare_scene(pipeline: Pipeline, arguments: Namespace) -> None:
    if arguments.offline and arguments.reset_adaptation:
        raise InputError("--offline learns from the whole scene at once; drop --reset-adaptation")
    if arguments.load_adaptation:
        pipeline.scene.load(arguments.load_adaptation)
    if arguments.freeze_adaptation or arguments.save_adaptation:
        pipeline.scene.freeze(arguments.freeze_adaptation)  # refuses early if nothing adapts
