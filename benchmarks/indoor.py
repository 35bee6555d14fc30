"""Attention on real clips: who is engaged, who talks, and what is said of people from behind."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby, islice
from pathlib import Path

from benchmarks.datasets import DATA
from head_body_pose.commands.arguments import build_parser
from head_body_pose.commands.sources import open_source
from head_body_pose.pipeline import Pipeline, Result


def results_of(video: Path, frames: slice = slice(None)) -> Iterator[Result]:
    arguments: Namespace = build_parser().parse_args(["run", str(video), "--out="])
    with ExitStack() as stack:
        source = open_source(video, arguments, stack, print)
        yield from Pipeline().run(islice(source.frames(), frames.start, frames.stop))


def main() -> None:
    for name in (
        "test/indoor/corridor.mp4",
        "cases/face_to_face/video.mp4",
        "test/indoor/one_by_one.mp4",
    ):
        attentions = [one.attention for one in results_of(DATA / name)]
        print(name, "partners:", [key for key, _ in groupby(one.partner for one in attentions)])
        print("  engagement at the end:", [round(one, 2) for one in attentions[-1].engagements])
        for event in (event for one in attentions for event in one.events if event.started):
            print(f"  {event.stamp:.1f} s: {event.relation}")


if __name__ == "__main__":
    main()
