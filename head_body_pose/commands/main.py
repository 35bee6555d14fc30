"""Runs a command. Its module is imported only then, so that `--help` is quick."""

from __future__ import annotations

import importlib
import logging
import signal
import sys
from collections.abc import Sequence

from head_body_pose.commands.arguments import build_parser
from head_body_pose.errors import InputError
from head_body_pose.threads import use_one_thread


def prepare_process(one_thread: bool = True) -> None:
    logging.basicConfig(format="head-body-pose: %(message)s")
    if one_thread:
        use_one_thread()


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    prepare_process(one_thread=arguments.command != "train" or bool(arguments.truth))
    # So that `kill` and `timeout` leave whole files, as Ctrl-C does.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        command = importlib.import_module(f"head_body_pose.commands.{arguments.command}")
        return command.execute(arguments) or 0
    except (InputError, OSError) as error:
        print(f"head-body-pose: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("head-body-pose: interrupted; what was written is kept", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, before)
