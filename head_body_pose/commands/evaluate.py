"""`head-body-pose evaluate`."""

from __future__ import annotations

import json
import math
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from head_body_pose import __version__
from head_body_pose.commands.outputs import LOG, Complaints, show
from head_body_pose.commands.truth import coding_of, truth_for
from head_body_pose.errors import InputError
from head_body_pose.evaluation import tables
from head_body_pose.evaluation.coding import coded_spells, focus_scores
from head_body_pose.evaluation.comparison import Comparison
from head_body_pose.evaluation.dwell import first_stamp, spells_of
from head_body_pose.evaluation.looks import look_summary
from head_body_pose.evaluation.participants import by_participant, portraits
from head_body_pose.evaluation.pictures import cut_pictures, worst_cases
from head_body_pose.evaluation.rows import Rows, read_rows
from head_body_pose.io.files.bag_files import is_bag
from head_body_pose.io.files.look_files import Look
from head_body_pose.io.files.name_files import Names, read_names
from head_body_pose.io.files.outputs import replace_text


def execute(arguments: Namespace) -> int:
    """The exit status: 1 if an error is over --max-error."""
    _check(arguments, coding := coding_of(arguments.truth))
    complain, paths = Complaints(), arguments.results
    short = len({path.name for path in paths}) == len(paths)
    results = {
        path.name if short else str(path): _results(path, arguments, complain) for path in paths
    }
    names = read_names(arguments.names)
    named = {name: by_participant(rows, names, complain) for name, rows in results.items()}
    spells = {name: spells_of(rows) for name, rows in named.items()}
    runs = {
        name: Comparison.of(truth_for(rows, arguments, complain), rows, arguments.match)
        for name, rows in results.items()
        if arguments.truth and not coding
    }
    content = {name: run.summary() for name, run in runs.items()}
    for name, rows in named.items():
        content[name] = content.get(name, {}) | look_summary(spells[name], rows)
        if coding:
            # Coders count from the start of the recording, unless they copy its stamps.
            start = first_stamp(rows)
            shift = start if min(look.start for look in coding) < start - 1 else 0.0
            coded = coded_spells(coding, spells[name], names, shift)
            content[name]["focus"] = focus_scores(
                arguments.truth.name, coded, spells[name], complain
            )
    galleries = _galleries(results, runs, names, arguments, complain) if arguments.pictures else {}
    scores = _json({"version": __version__, "notes": list(complain.counts), "runs": content})

    if str(arguments.json) == "-":
        show(scores.rstrip())
    else:
        if arguments.json:
            replace_text(arguments.json, scores)
        show("\n\n".join(_tables(content, bool(runs), bool(coding))))
    if arguments.report:
        from head_body_pose.evaluation.report import report

        page = report(runs, content, spells, galleries, list(complain.counts))
        replace_text(arguments.report / "index.html", page)
        replace_text(arguments.report / "scores.json", scores)
    return int(arguments.max_error is not None and _exceeds(content, arguments.max_error))


def _check(arguments: Namespace, coding: list[Look]) -> None:
    if arguments.max_error is not None and (not arguments.truth or coding):
        raise InputError("--max-error needs --truth, with true angles")
    if arguments.pictures and not arguments.report:
        raise InputError("--pictures needs --report")


def _tables(content: dict[str, dict[str, Any]], has_angles: bool, coded: bool) -> Iterator[str]:
    if has_angles:
        yield tables.as_columns(list(tables.overall(content)), 2)
        if any("places" in run for run in content.values()):
            yield tables.as_columns(list(tables.places(content)), 1)
    elif coded:
        yield tables.as_columns(list(tables.agreements(content)), 2)
    else:
        for name, run in content.items():
            yield f"{name}\n{tables.as_columns(list(tables.looks(run)), 2)}"
            if run["mutual"] or run["joint"]:
                yield tables.as_columns(list(tables.shared_looks(run)), 2)


def _results(path: Path, arguments: Namespace, complain: Complaints) -> Rows:
    if not is_bag(path):
        return read_rows(path)
    from head_body_pose.evaluation.recorded import recorded_results
    from head_body_pose.io.bags.reader import Bag

    with closing(Bag(path, complain, arguments.msgs)) as bag:
        return recorded_results(bag, arguments.results_topic)


def _galleries(
    results: dict[str, Rows],
    runs: dict[str, Comparison],
    names: Names,
    arguments: Namespace,
    complain: Complaints,
) -> dict[str, list[tuple[str, bytes]]]:
    """Who each id is, and the largest errors of the first run."""
    from head_body_pose.commands.sources import open_source

    wanted = {f"Who is who in {name}": portraits(rows, names) for name, rows in results.items()}
    if (run := next(iter(runs.values()), None)) and run.angles:
        wanted["The largest errors"] = worst_cases(run)
    if not (everyone := [one for own in wanted.values() for one in own]):
        complain("no pictures: the results have no boxes with frame numbers, as a rig's have none")
        return {}
    with ExitStack() as stack:
        any_rate = Namespace(**vars(arguments), fps=1.0)
        answered = {int(one) for rows in results.values() for one in rows["frame"] if one >= 1}
        source = open_source(arguments.pictures, any_rate, stack, complain, answered)
        cut = cut_pictures(everyone, source.frames())
    return {
        title: [(one.caption, cut[one]) for one in own if one in cut]
        for title, own in wanted.items()
    }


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
