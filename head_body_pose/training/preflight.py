"""What must hold before hours of training begin."""

from __future__ import annotations

import subprocess
from pathlib import Path

from PIL import Image

from head_body_pose.errors import InputError
from head_body_pose.training import sources
from head_body_pose.training.corpus import FACE_LIMIT, FACE_SIDE, Corpus
from head_body_pose.training.label_files import BOXES, PEOPLE

RECORD = "inputs.txt"
# As Market-1501 is published. People look wider than they are, so a teacher sees them more frontal.
STRETCHED_CROP = (64, 128)


def check_sources(corpus: Corpus, photographs_named: bool = True) -> None:
    """Further photographs are optional, unless the user named their folder."""
    coco, prima = sources.read_coco(corpus.data / "coco"), sources.read_prima(corpus.data / "prima")
    if photographs_named and not corpus.photographs.is_dir():
        raise InputError(f"{corpus.photographs}: no such folder")
    if not (faces := sources.list_pictures(corpus.faces)[:FACE_LIMIT]):
        raise InputError(f"{corpus.faces}: no pictures of faces")
    for path in {*coco.images, *prima.images}:
        Image.open(path).close()
    for path in faces:
        with Image.open(path) as face:
            if face.size != (FACE_SIDE, FACE_SIDE):
                raise InputError(f"{path}: not one of FairFace's {FACE_SIDE}-pixel crops")
    for path in sources.list_pictures(corpus.photographs / "market"):
        if sources.size_of_picture(path) == STRETCHED_CROP:
            raise InputError(f"{path}: Market-1501's crops are stretched; resize them to 48x128")


def check_given(start: Path | None, labels: Path | None) -> None:
    """A folder of models to go on from, and one of the teachers' labels."""
    networks = "network/body.onnx", "network/head.onnx", "people/detector.onnx"
    for folder, names in ((start, networks), (labels, (BOXES, PEOPLE))):
        for name in names:
            if folder and not (folder / name).is_file():
                raise InputError(f"{folder / name}: no such file")


def check_mediapipe(python: str) -> None:
    """Refuse an interpreter that cannot run Face Mesh."""
    probe = [python, "-I", "-c", "import mediapipe.python.solutions.face_mesh"]
    if subprocess.run(probe, capture_output=True, check=False).returncode:
        raise InputError(f"{python} cannot load Face Mesh; give it mediapipe==0.10.21")


def claim_work(corpus: Corpus, **options: object) -> None:
    """Finished steps are reused, so other inputs would get back the models of the first."""
    folders = {"data": corpus.data, "--faces": corpus.faces, "--extra": corpus.photographs}
    inputs = "".join(f"{name} {path.resolve()}\n" for name, path in folders.items())
    inputs += "".join(f"--{name} {value}\n" for name, value in options.items())
    record = corpus.work / RECORD
    if not record.exists():
        corpus.work.mkdir(parents=True, exist_ok=True)
        record.write_text(inputs)
    elif record.read_text() != inputs:
        raise InputError(f"{corpus.work} was begun with the inputs in {record}; name a new --work")
