"""Runs a command. Its module is imported only then, so that `--help` is quick."""

from __future__ import annotations

import importlib
import logging
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress

from head_body_pose.commands.arguments import build_parser
from head_body_pose.commands.interrupts import interruptible
from head_body_pose.errors import InputError
from head_body_pose.threads import use_one_thread


def prepare_process(one_thread: bool = True) -> None:
    """Set up logging and the libraries' threads, before NumPy is imported."""
    logging.basicConfig(format="head-body-pose: %(message)s")
    if one_thread:
        use_one_thread()


def _execute(arguments: Namespace) -> int:
    from head_body_pose.commands.destinations import check_destinations

    check_destinations(arguments)
    command = importlib.import_module(f"head_body_pose.commands.{arguments.command}")
    return command.execute(arguments) or 0


def _say(text: str) -> None:
    with suppress(OSError):  # the terminal may be gone
        print(f"head-body-pose: {text}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    """The exit status: 2 for bad input or a file that cannot be written, 130 if interrupted."""
    arguments = build_parser().parse_args(argv)
    prepare_process(one_thread=arguments.command != "train" or bool(arguments.truth))
    with interruptible():
        try:
            return _execute(arguments)
        except (InputError, OSError) as error:
            _say(str(error))
            return 2
        except KeyboardInterrupt:
            _say("interrupted; what was written is kept")
            return 130
