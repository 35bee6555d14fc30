"""`head-body-pose run`."""

from __future__ import annotations

import json
import multiprocessing
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict
from functools import partial
from pathlib import Path

from tqdm import tqdm

from head_body_pose import __version__, overlay
from head_body_pose.adaptation.control import check_replaceable
from head_body_pose.commands.arguments import settings_from
from head_body_pose.commands.main import prepare_process
from head_body_pose.commands.outputs import LOG, Complaints, csv_rows, protect_inputs
from head_body_pose.commands.sources import Source, open_source
from head_body_pose.errors import InputError
from head_body_pose.frames import Frame
from head_body_pose.io.files.footage import VideoFile
from head_body_pose.io.files.results import SEQUENCE_COLUMNS, result_rows
from head_body_pose.models.store import PEOPLE
from head_body_pose.pipeline import Pipeline, Result
from head_body_pose.settings import InputSettings, Settings

BAG_SUFFIXES = ("", ".mcap", ".db3")


def execute(arguments: Namespace) -> int:
    sources, out = arguments.sources, arguments.out
    if arguments.jobs < 1:
        raise InputError(f"--jobs is {arguments.jobs}; give 1 or more")
    if len(sources) == 1:
        _run(arguments, sources[0], out)
        return 0
    if arguments.video or arguments.tracks or arguments.save_adaptation or out.suffix:
        raise InputError(
            "for several sources, --out is a folder, and --video, --tracks and --save-adaptation "
            "cannot be used"
        )
    names = [path.resolve().name if path.is_dir() else path.stem for path in sources]
    if len(set(names)) < len(names):
        raise InputError("two sources have the same name, which their results would share")
    jobs = [(path, out / f"{name}.csv") for path, name in zip(sources, names)]
    with multiprocessing.get_context("spawn").Pool(
        min(arguments.jobs, len(jobs)), prepare_process
    ) as pool:
        return max(pool.starmap(partial(_run_one_of_many, arguments), jobs, chunksize=1))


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
    alone, record = len(arguments.sources) == 1, out.with_name(out.name + ".settings.json")
    with ExitStack() as stack:
        complain = stack.enter_context(closing(Complaints("" if alone else f"{path}: ")))
        source = open_source(path, arguments, stack, complain)
        outputs = [out, record, arguments.video]
        protect_inputs([*outputs, arguments.save_adaptation], source.files)
        protect_inputs(outputs, [arguments.load_adaptation])
        pipeline = Pipeline(settings_from(arguments, Settings))
        _prepare_scene(pipeline, arguments)
        write = _writer(out, stack)
        video = arguments.video and stack.enter_context(
            closing(VideoFile(arguments.video, source.fps))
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
        count = 0
        for count, result in enumerate(results, 1):
            if video:
                video.write(overlay.draw(result))
            write(result)
            if count == 1:
                record.write_text(_provenance(arguments, path, source, pipeline), encoding="utf-8")
            for _, cause in result.skipped:
                complain(f"person without angles: {cause}")
        if not count:
            raise InputError(f"{path} has no frame that can be used")
    if arguments.save_adaptation:
        pipeline.scene.save(arguments.save_adaptation)


def _writer(out: Path, stack: ExitStack) -> Callable[[Result], None]:
    if out.suffix not in BAG_SUFFIXES:
        write = stack.enter_context(csv_rows(out, SEQUENCE_COLUMNS))
        return lambda result: write(result_rows(result))
    from head_body_pose.io.bags.writer import BagWriter, result_records

    bag = stack.enter_context(closing(BagWriter(out)))
    return lambda result: bag.write(result_records(result))


def _prepare_scene(pipeline: Pipeline, arguments: Namespace) -> None:
    if arguments.offline and arguments.reset_adaptation:
        raise InputError("--offline learns from the whole scene at once; drop --reset-adaptation")
    if arguments.save_adaptation:
        check_replaceable(arguments.save_adaptation)
    if arguments.load_adaptation:
        pipeline.scene.load(arguments.load_adaptation)
    if arguments.freeze_adaptation or arguments.save_adaptation:
        pipeline.scene.freeze(arguments.freeze_adaptation)  # refuses early if nothing adapts


def _provenance(arguments: Namespace, path: Path, source: Source, pipeline: Pipeline) -> str:
    options = (
        "tracks",
        "camera",
        "fps",
        "offline",
        "load_adaptation",
        "freeze_adaptation",
        "reset_adaptation",
    )
    parts = (pipeline.settings.features, PEOPLE.parent.name)
    content = {
        "version": __version__,
        "source": path,
        "topics": source.topics,
        "options": {name: getattr(arguments, name) for name in options},
        "settings": asdict(pipeline.settings) | asdict(settings_from(arguments, InputSettings)),
        "models_sha256": {part: pipeline.models.fingerprint(part) for part in parts},
    }
    return json.dumps(content, indent=2, default=str) + "\n"
