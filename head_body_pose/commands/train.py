"""`head-body-pose train`."""

from __future__ import annotations

from argparse import Namespace

from head_body_pose.errors import InputError


def execute(arguments: Namespace) -> None:
    try:
        from head_body_pose.training.corpus import Corpus
        from head_body_pose.training.steps import train

        faces = arguments.faces or arguments.data / "fairface"
        corpus = Corpus(
            arguments.data,
            faces,
            arguments.work.resolve(),
            arguments.mediapipe_python,
            arguments.unlabelled,
        )
        train(corpus, arguments.out, arguments.features, arguments.seed)
    except ModuleNotFoundError as error:
        raise InputError(f'training needs {error.name}: pip install ".[train]"') from error
