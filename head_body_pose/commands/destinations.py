"""Everything that a command line would write, checked before any work begins."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from head_body_pose.errors import InputError
from head_body_pose.io.files import outputs
from head_body_pose.io.files.outputs import OutputKind, record_path

OUTPUT_OPTIONS = ("out", "video", "looks", "save_adaptation", "json", "report", "work")
Destination = tuple[Path | None, OutputKind]


def results_paths(sources: list[Path], out: Path) -> list[Path]:
    """Where `run` puts the results of each source."""
    if len(sources) == 1:
        return [out]
    names = [path.resolve().name if path.is_dir() else path.stem for path in sources]
    if len(set(names)) < len(names):
        raise InputError("two sources have the same name, which their results would share")
    return [out / f"{name}.csv" for name in names]


def is_table(results: Path) -> bool:
    """Whether `run` writes these results as a table, and not as a bag."""
    return results.suffix.lower() not in ("", *outputs.BAG.suffixes)


def _destinations(arguments: Namespace) -> Iterator[Destination]:
    match arguments.command:
        case "run":
            if len(arguments.sources) > 1:
                yield arguments.out, outputs.FOLDER
            for path in results_paths(arguments.sources, arguments.out):
                yield path, outputs.RESULTS if is_table(path) else outputs.BAG
                yield record_path(path), outputs.SETTINGS
            yield arguments.video, outputs.OVERLAY
            if arguments.looks:
                yield arguments.looks, outputs.LOOKS
                yield record_path(arguments.looks), outputs.LOOKS_RECORD
            yield arguments.save_adaptation, outputs.ADAPTATION
        case "stills":
            yield arguments.out, outputs.STILLS
        case "evaluate":
            if str(arguments.json) != "-":
                yield arguments.json, outputs.SCORES
            if arguments.report:
                yield arguments.report, outputs.FOLDER
                yield arguments.report / "index.html", outputs.REPORT
                yield arguments.report / "scores.json", outputs.SCORES
        case "pack":
            yield arguments.out, outputs.BAG
        case "train":
            yield arguments.out, outputs.MODELS
            yield vars(arguments).get("work"), outputs.FOLDER


def _inputs(arguments: Namespace, kind: OutputKind) -> Iterator[Path]:
    # An adaptation may be loaded, learn more and be saved again.
    spared = [*OUTPUT_OPTIONS, *["load_adaptation"] * (kind is outputs.ADAPTATION)]
    for name, value in vars(arguments).items():
        for one in value if isinstance(value, list) else [value]:
            if name not in spared and isinstance(one, Path) and one.exists():
                yield one


def _check_not_read(path: Path, kind: OutputKind, arguments: Namespace) -> None:
    for source in _inputs(arguments, kind) if path.is_file() else ():
        # A folder of frames may hold its own earlier results.
        inside = source.samefile(path.parent) and not kind.is_free(path)
        if inside or source.samefile(path):
            raise InputError(f"{path} is an input; name another file for the output")


def check_destinations(arguments: Namespace) -> None:
    """Raise InputError if any output would cost the user a file, or cannot be written."""
    planned = [(path, kind) for path, kind in _destinations(arguments) if path]
    if len({path.resolve() for path, _ in planned}) < len(planned):
        raise InputError("two outputs have the same name")
    for path, kind in planned:
        _check_not_read(path, kind, arguments)
        kind.check(path)
