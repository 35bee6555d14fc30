"""`head-body-pose train`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack

from head_body_pose.commands.arguments import settings_from
from head_body_pose.commands.outputs import Complaints
from head_body_pose.commands.sources import open_source
from head_body_pose.commands.truth import truth_for
from head_body_pose.errors import InputError
from head_body_pose.evaluation import tables
from head_body_pose.evaluation.comparison import Comparison
from head_body_pose.evaluation.rows import rows_from
from head_body_pose.frames import Frame
from head_body_pose.io.files.people_files import read_boxes
from head_body_pose.io.files.pictures import load_picture
from head_body_pose.io.files.results import SEQUENCE_COLUMNS, result_rows
from head_body_pose.io.files.tables import Row
from head_body_pose.pipeline import Pipeline
from head_body_pose.settings import Settings
from head_body_pose.training.refit import refit, save_refitted


def execute(arguments: Namespace) -> None:
    """Refit to a labelled recording if `--truth` is given, or else train from the sources."""
    (_to_recording if arguments.truth else _from_nothing)(arguments)


def _to_recording(arguments: Namespace) -> None:
    if arguments.out.exists() and any(arguments.out.iterdir()):
        raise InputError(f"{arguments.out} is not empty; name a new folder for the models")
    pipeline, complain = Pipeline(settings_from(arguments, Settings)), Complaints()
    stills = read_boxes(arguments.source) if arguments.source.suffix.lower() == ".csv" else []

    def pictures() -> Iterator[Frame]:
        """All stamped zero, so that none has a history."""
        for number, (_, path, person) in enumerate(stills, 1):
            yield Frame(0.0, load_picture(path), [person], number=number)

    with ExitStack() as stack:
        frames = (
            pictures if stills else open_source(arguments.source, arguments, stack, complain).frames
        )
        blank = dict.fromkeys(SEQUENCE_COLUMNS, "")
        table = (
            Row(
                "",
                blank | row | ({"image": stills[result.frame.number - 1][0]} if stills else {}),
                False,
            )
            for result in pipeline.run(frames())
            for row in result_rows(result)
        )
        results = rows_from(str(arguments.source), table)
        labelled = Comparison.of(truth_for(results, arguments, complain), results, arguments.match)
        predictors, held_out, about = refit(pipeline, labelled, frames, arguments.seed)
    save_refitted(pipeline.models, predictors, arguments.out)
    print(f"Single frames of {about}, which the fit did not see:")
    print(tables.as_columns(list(tables.overall(held_out)), 2))
    print(f"To use these models, set `models` to {arguments.out}.")


def _from_nothing(arguments: Namespace) -> None:
    if not (arguments.work and arguments.mediapipe_python):
        raise InputError(
            "give --truth to fit the models to a recording, or --work and --mediapipe-python to "
            "train them from nothing"
        )
    try:
        from head_body_pose.training import preflight
        from head_body_pose.training.corpus import Corpus
        from head_body_pose.training.scales import SCALES, default_scale
        from head_body_pose.training.steps import train
        from head_body_pose.training.teaching import Teaching

        data, work = arguments.source, arguments.work.resolve()
        scale, start = arguments.scale or default_scale(), arguments.start
        faces, photographs = (
            arguments.faces or data / "fairface",
            arguments.extra or data / "photos",
        )
        corpus = Corpus(data, faces, work, arguments.mediapipe_python, photographs, SCALES[scale])
        preflight.check_sources(corpus, photographs_named=bool(arguments.extra))
        preflight.check_given(start, arguments.labels)
        preflight.check_mediapipe(corpus.mediapipe_python)
        preflight.claim_work(
            corpus, seed=arguments.seed, scale=scale, start=start, labels=arguments.labels
        )
        teaching = Teaching(corpus, arguments.labels or work / "labels", start, arguments.seed)
        train(teaching, arguments.out, arguments.only)
    except ModuleNotFoundError as error:
        raise InputError(f'training needs {error.name}: pip install ".[train]"') from error
