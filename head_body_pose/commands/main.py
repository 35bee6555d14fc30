"""Arguments and errors. A command's module is imported only when it runs, so `--help` is quick."""

from __future__ import annotations

import argparse
import importlib
import logging
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from head_body_pose import __version__
from head_body_pose.errors import InputError
from head_body_pose.settings import Settings
from head_body_pose.threads import use_one_thread

STILL_SETTINGS = ("features", "models", "field_of_view", "adapt", "threads")


def _add_settings(parser: argparse.ArgumentParser, only: Sequence[str] = ()) -> None:
    group = parser.add_argument_group("settings")
    for declared in fields(Settings):
        if only and declared.name not in only:
            continue
        option, default = "--" + declared.name.replace("_", "-"), declared.default
        meaning = declared.metadata["meaning"]
        if isinstance(default, bool):
            group.add_argument(
                option, action=argparse.BooleanOptionalAction, default=default, help=meaning
            )
        else:
            meaning += f" Default: {default}." if default != "" else ""
            choices = declared.metadata.get("choices")
            group.add_argument(
                option, type=type(default), default=default, choices=choices, help=meaning
            )


def settings_from(arguments: argparse.Namespace) -> Settings:
    names = {declared.name for declared in fields(Settings)}
    return Settings(**{name: value for name, value in vars(arguments).items() if name in names})


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="head-body-pose", description="Head and body orientation of people."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    run = commands.add_parser("run", help="follow the people in a video or a folder of frames")
    run.add_argument("source", type=Path, help="a video, or a folder of frames")
    run.add_argument(
        "--tracks", type=Path, required=True, help="person boxes in MOTChallenge's format"
    )
    run.add_argument("--camera", type=Path, help="a ROS calibration file")
    run.add_argument(
        "--camera-pose", type=Path, help="a fixed camera's pose, for headings and walking"
    )
    run.add_argument(
        "--fps", type=float, help="the frame rate, for a folder or to overrule the video's"
    )
    run.add_argument(
        "--offline", action="store_true", help="use whole tracks, later frames included"
    )
    run.add_argument("--video", type=Path, help="write the overlay to this .mp4")
    run.add_argument("--out", type=Path, required=True, help="the results, as CSV")
    scene = run.add_argument_group("the scene's adaptation")
    scene.add_argument(
        "--load-adaptation", type=Path, metavar="FILE", help="start from a saved one"
    )
    scene.add_argument("--freeze-adaptation", action="store_true", help="use it, but learn no more")
    scene.add_argument(
        "--reset-adaptation",
        type=int,
        nargs="+",
        default=[],
        metavar="FRAME",
        help="forget it at these frames",
    )
    scene.add_argument("--save-adaptation", type=Path, metavar="FILE", help="save it at the end")
    _add_settings(run)

    stills = commands.add_parser("stills", help="estimate each person in a table of pictures alone")
    stills.add_argument("boxes", type=Path, help="CSV with the columns image, x1, y1, x2, y2")
    stills.add_argument("--out", type=Path, required=True, help="the results, as CSV")
    _add_settings(stills, STILL_SETTINGS)

    train = commands.add_parser("train", help="train the models; resumes from its work folder")
    train.add_argument("data", type=Path, help="the folder that holds coco/, prima/ and fairface/")
    train.add_argument("--faces", type=Path, help="a larger folder of FairFace crops")
    train.add_argument(
        "--unlabelled", type=Path, help="a folder with INRIA Person and LSP Extended"
    )
    train.add_argument(
        "--work", type=Path, required=True, help="for renders, labels and checkpoints"
    )
    train.add_argument("--out", type=Path, required=True, help="the folder of models to write")
    train.add_argument(
        "--mediapipe-python", required=True, help="a Python that has mediapipe 0.10.21"
    )
    train.add_argument(
        "--features", nargs="+", choices=("network", "hog"), default=["network", "hog"]
    )
    train.add_argument("--seed", type=int, default=0)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    logging.basicConfig(format="head-body-pose: %(message)s")
    if arguments.command != "train":
        use_one_thread()
    try:
        importlib.import_module(f"head_body_pose.commands.{arguments.command}").execute(arguments)
    except (InputError, OSError) as error:
        print(f"head-body-pose: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("head-body-pose: interrupted; what was written is kept", file=sys.stderr)
        return 130
    return 0
