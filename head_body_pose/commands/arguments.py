"""The commands and their options."""

from __future__ import annotations

from argparse import Action, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from head_body_pose import __version__
from head_body_pose.errors import InputError
from head_body_pose.settings import InputSettings, Settings

Kind = TypeVar("Kind")
SOURCE = "a video, a folder of frames, or a bag"
NAMES = "a .yaml or .csv that names ids and merges them into participants"
OUT_BAG = "a name that ends in .mcap or .db3 for one file, and any other for an MCAP bag's folder"


# What describes one camera, and so may differ from source to source.
PER_SOURCE = {"tracks", "camera", "camera_pose", "targets", "fps", "numbering", "rotation"}
PER_SOURCE |= {"field_of_view", "load_adaptation", "person_classes", "world_frame", "target_frame"}
PER_SOURCE |= {f"{role}_topic" for role in ("image", "camera_info", "tracks", "depth")}


class _KeepAll(Action):
    """Stores the last value, as is usual, and lists all of them in `given`."""

    def __call__(self, _: Any, namespace: Namespace, value: Any, option: Any = None) -> None:
        setattr(namespace, self.dest, value)
        if self.dest in PER_SOURCE:
            vars(namespace).setdefault("given", {}).setdefault(self.dest, []).append(value)


def for_each_source(arguments: Namespace) -> list[Namespace]:
    """`run`'s options for each source. One that is given once holds for all."""
    count, given = len(arguments.sources), vars(arguments).get("given", {})
    repeated = {name: values for name, values in given.items() if len(values) > 1}
    for name, values in repeated.items():
        if len(values) != count and len(set(values)) > 1:
            raise InputError(
                f"--{name.replace('_', '-')} is given {len(values)} times for {count} "
                f"source{'s' * (count > 1)}; give it once, or once for each in their order"
            )
    if count > 1 and arguments.tracks and len(given["tracks"]) != count:
        raise InputError("for several sources, give --tracks once for each in their order")
    each = {name: values for name, values in repeated.items() if len(values) == count}
    return [
        Namespace(**vars(arguments) | {name: values[index] for name, values in each.items()})
        for index in range(count)
    ]


def settings_from(arguments: Namespace, kind: type[Kind]) -> Kind:
    """The settings of this kind that the options give, and the defaults of the rest."""
    names = {declared.name for declared in fields(kind)}  # type: ignore[arg-type]
    return kind(**{name: value for name, value in vars(arguments).items() if name in names})


def _add_settings(group: Any, kind: type, only: Sequence[str] = ()) -> None:
    for declared in fields(kind):
        if only and declared.name not in only:
            continue
        option, default = "--" + declared.name.replace("_", "-"), declared.default
        meaning, choices = declared.metadata["meaning"], declared.metadata.get("choices")
        if isinstance(default, bool):
            group.add_argument(option, action=BooleanOptionalAction, default=default, help=meaning)
        else:
            meaning += f" Default: {default}." if default != "" else ""
            group.add_argument(
                option, type=type(default), default=default, choices=choices, help=meaning
            )


def _add_numbering(group: Any) -> None:
    group.add_argument(
        "--numbering",
        choices=("auto", "names", "order"),
        default="auto",
        help="whether a folder's frames go by the numbers in their names, or by their order",
    )


def _add_footage(parser: ArgumentParser, settings: Sequence[str] = ()) -> None:
    add = (group := parser.add_argument_group("what comes with the images")).add_argument
    add("--tracks", type=Path, metavar="FILE", help="person boxes in MOTChallenge's format")
    add("--camera", type=Path, metavar="FILE", help="a calibration of ROS, OpenCV or Kalibr")
    add("--fps", type=float, help="the frame rate, for a folder or to overrule the video's")
    _add_numbering(group)
    _add_settings(group, InputSettings, settings)


def _add_topics(parser: ArgumentParser, roles: Sequence[str]) -> None:
    about = "Topics are found by themselves unless there are several. `none` leaves one out."
    add = parser.add_argument_group("bags", about).add_argument
    for role in roles:
        add(f"--{role}-topic", default="", metavar="TOPIC")
    add(
        "--msgs",
        type=Path,
        action="append",
        default=[],
        metavar="FOLDER",
        help="a message package that the bag does not define",
    )


def _add_source(parser: ArgumentParser) -> None:
    _add_footage(parser)
    _add_topics(parser, ("image", "camera-info", "tracks", "depth"))


def _add_truth(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("truth").add_argument
    add(
        "--truth",
        type=Path,
        help="a table of true angles, a bag with motion capture, or for `evaluate` coded looks",
    )
    add("--truth-tracks", type=Path, metavar="FILE", help="the boxes of the truth's ids")
    add(
        "--match",
        choices=("auto", "id", "box", "position", "floor"),
        default="auto",
        help="how to match people to the truth; auto tries floor, box, position, then id",
    )
    for part in ("head", "body"):
        add(
            f"--{part}",
            action="append",
            default=[],
            metavar="[ID=]NAME",
            help=f"the TF frame or pose topic of a {part}; once for each person",
        )
        add(
            f"--{part}-offset",
            type=float,
            nargs=3,
            metavar=("YAW", "PITCH", "ROLL"),
            help=f"degrees from the markers' axes to the {part}'s; default 0 0 0",
        )
    add("--estimate-offsets", action="store_true", help="estimate missing offsets from the results")
    add(
        "--camera-frame",
        default="",
        metavar="FRAME",
        help="the optical frame, if there are several",
    )


def _run(parser: ArgumentParser) -> None:
    parser.register("action", None, _KeepAll)
    add = parser.add_argument
    add("sources", type=Path, nargs="+", metavar="SOURCE", help=f"{SOURCE}; or a rig file")
    add(
        "--out",
        type=Path,
        required=True,
        help="the results: a .csv file, a .mcap or .db3 file, or a bag's folder. "
        "For several sources, a folder of .csv files",
    )
    add("--video", type=Path, help="write the overlay to this .mp4")
    add("--looks", type=Path, metavar="FILE", help="write every relation to this .csv or .eaf")
    add("--names", type=Path, metavar="FILE", help=f"{NAMES}, for --looks")
    add("--offline", action="store_true", help="use whole tracks, later frames included")
    add("--jobs", type=int, default=1, metavar="N", help="sources to run at once")
    _add_source(parser)
    add = parser.add_argument_group("the scene's adaptation").add_argument
    add("--load-adaptation", type=Path, metavar="FILE", help="start from a saved one")
    add("--freeze-adaptation", action="store_true", help="use it, but learn no more")
    add(
        "--reset-adaptation",
        type=int,
        nargs="+",
        default=[],
        metavar="FRAME",
        help="reset the adaptation at these frames",
    )
    add("--save-adaptation", type=Path, metavar="FILE", help="save it at the end")
    _add_settings(parser.add_argument_group("settings"), Settings)


def _stills(parser: ArgumentParser) -> None:
    about = "a picture, a folder of them, or a table with the columns image, x1, y1, x2, y2"
    parser.add_argument("source", type=Path, help=about)
    parser.add_argument("--out", type=Path, required=True, help="the results, as CSV")
    names = ("features", "models", "field_of_view", "adapt", "eyes", "threads", "provider")
    _add_settings(parser.add_argument_group("settings"), Settings, names)


def _evaluate(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("results", type=Path, nargs="+", help="a table or a bag; several are set side by side")
    add("--report", type=Path, metavar="DIR", help="write index.html and scores.json there")
    add("--json", type=Path, metavar="FILE", help="write the scores; - prints them")
    add("--max-error", type=float, metavar="DEGREES", help="exit with 1 if a mean error is larger")
    add(
        "--pictures",
        type=Path,
        metavar="SOURCE",
        help="the recording, to show who each id is and the worst cases",
    )
    add("--names", type=Path, metavar="FILE", help=NAMES)
    _add_numbering(parser)
    _add_truth(parser)
    _add_topics(parser, ("results", "image"))


def _pack(parser: ArgumentParser) -> None:
    parser.add_argument("source", type=Path, help="a video or a folder of frames")
    parser.add_argument("--out", type=Path, required=True, help=OUT_BAG)
    parser.add_argument("--jpeg", action="store_true", help="smaller, but not the same pixels")
    _add_footage(parser, ("camera_pose", "world_frame"))


def _play(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, help=SOURCE)
    add("--rate", type=float, default=1.0, help="2 is twice as fast")
    add("--loop", action="store_true", help="start over at the end")
    add(
        "--wait",
        type=float,
        default=10.0,
        metavar="SECONDS",
        help="how long to wait for a subscriber; default 10",
    )
    add("--jpeg", action="store_true", help="publish a video's frames compressed")
    add("--all", action="store_true", help="play every topic, not only the kinds that we read")
    _add_footage(parser, ("camera_pose", "world_frame"))


def _train(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        type=Path,
        help=f"with --truth, {SOURCE}, or a table of stills; "
        "without, the folder that holds coco/, prima/ and fairface/",
    )
    add("--out", type=Path, required=True, help="the folder of models to write")
    add("--seed", type=int, default=0)
    _add_truth(parser)
    _add_source(parser)
    _add_settings(
        parser.add_argument_group("the models to start from"),
        Settings,
        ("features", "models", "field_of_view"),
    )
    add = parser.add_argument_group("from nothing, without --truth").add_argument
    add("--work", type=Path, help="for renders, labels and checkpoints; it resumes from there")
    add("--mediapipe-python", help="a Python that has mediapipe 0.10.21")
    add("--faces", type=Path, help="a larger folder of FairFace crops")
    add("--extra", type=Path, help="a folder with a folder of photographs for each source")
    add("--scale", choices=["small", "large"], help="of the teachers; by default large on a GPU")
    add("--labels", type=Path, help="use the labels in this folder and run no teacher")
    add("--start", type=Path, help="continue training the networks in this folder")
    parts = ["network", "hog", "people", "eyes"]
    add("--only", nargs="+", choices=parts, default=parts, help="which models to make")


def build_parser() -> ArgumentParser:
    """Of all commands."""
    parser = ArgumentParser(
        prog="head-body-pose", description="Head and body orientation of people."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, describe, about in (
        ("run", _run, f"follow the people in {SOURCE}"),
        ("stills", _stills, "estimate the people in photographs, each picture alone"),
        ("evaluate", _evaluate, "score results against truth, and write a report"),
        ("pack", _pack, "turn a video, its tracks and its calibration into a bag"),
        ("play", _play, "publish a bag or a video on live topics, with /clock"),
        ("train", _train, "fit the models to a labelled recording, or train them from nothing"),
    ):
        describe(commands.add_parser(name, help=about, description=about))
    return parser
