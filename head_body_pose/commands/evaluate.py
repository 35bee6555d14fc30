"""`head-body-pose evaluate`."""

from __future__ import annotations

import json
import math
from argparse import Namespace
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from head_body_pose import __version__
from head_body_pose.commands.outputs import LOG, Complaints, show
from head_body_pose.commands.truth import truth_for
from head_body_pose.errors import InputError
from head_body_pose.evaluation import tables
from head_body_pose.evaluation.comparison import Comparison
from head_body_pose.evaluation.dwell import dwell_times, spells_of
from head_body_pose.evaluation.rows import Rows, read_rows
from head_body_pose.io.files.bag_files import is_bag
from head_body_pose.io.files.outputs import replace_text


def execute(arguments: Namespace) -> int:
    """The exit status: 1 if an error is over --max-error."""
    _check(arguments)
    complain, paths = Complaints(), arguments.results
    short = len({path.name for path in paths}) == len(paths)
    results = {
        path.name if short else str(path): _results(path, arguments, complain) for path in paths
    }
    runs = {
        name: Comparison.of(truth_for(rows, arguments, complain), rows, arguments.match)
        for name, rows in results.items()
        if arguments.truth
    }
    summaries = {name: run.summary() for name, run in runs.items()}
    spells = {name: spells_of(rows) for name, rows in results.items()}
    content = {
        name: summaries.get(name, {}) | {"dwell": dwell_times(spells[name])} for name in results
    }
    scores = _json({"version": __version__, "notes": list(complain.counts), "runs": content})

    if str(arguments.json) == "-":
        show(scores.rstrip())
    else:
        if arguments.json:
            replace_text(arguments.json, scores)
        show(
            tables.as_columns(
                list(tables.overall(summaries) if runs else tables.dwells(content)), 2
            )
        )
        if any(run.places for run in runs.values()):
            show("\n" + tables.as_columns(list(tables.places(summaries)), 1))
    if arguments.report:
        from head_body_pose.evaluation.report import report

        pictures = (
            _pictures(next(iter(runs.values())), arguments, complain) if arguments.pictures else []
        )
        replace_text(
            arguments.report / "index.html",
            report(runs, summaries, spells, pictures, list(complain.counts)),
        )
        replace_text(arguments.report / "scores.json", scores)
    return int(arguments.max_error is not None and _exceeds(summaries, arguments.max_error))


def _check(arguments: Namespace) -> None:
    if not arguments.truth and (arguments.max_error is not None or arguments.pictures):
        raise InputError("--max-error and --pictures need --truth")
    if arguments.pictures and not arguments.report:
        raise InputError("--pictures needs --report")


def _results(path: Path, arguments: Namespace, complain: Complaints) -> Rows:
    if not is_bag(path):
        return read_rows(path)
    from head_body_pose.evaluation.recorded import recorded_results
    from head_body_pose.io.bags.reader import Bag

    with closing(Bag(path, complain, arguments.msgs)) as bag:
        return recorded_results(bag, arguments.results_topic)


def _pictures(
    run: Comparison, arguments: Namespace, complain: Complaints
) -> list[tuple[str, bytes]]:
    from head_body_pose.commands.sources import open_source
    from head_body_pose.evaluation.worst import worst_pictures

    with ExitStack() as stack:
        any_rate = Namespace(**vars(arguments), fps=1.0)
        answered = {int(number) for number in run.answers["frame"] if number >= 1}
        source = open_source(arguments.pictures, any_rate, stack, complain, answered)
        return worst_pictures(run, source.frames())


def _json(content: dict[str, Any]) -> str:
    """NaN is not JSON, so what cannot be told is null."""
    plain = json.loads(
        json.dumps(content),
        parse_constant=lambda _: None,
        parse_float=lambda text: round(float(text), 3),
    )
    return json.dumps(plain, indent=2) + "\n"


def _exceeds(summaries: dict[str, dict[str, Any]], limit: float) -> bool:
    errors = {
        f"{angle} of {name}": scores["mean"]
        for name, summary in summaries.items()
        for angle, scores in summary["angles"].items()
    }
    over = {name: error for name, error in errors.items() if error > limit or math.isnan(limit)}
    for name, error in over.items():
        LOG.error("the mean error in %s is %.1f degrees, over the limit of %g", name, error, limit)
    return bool(over)
