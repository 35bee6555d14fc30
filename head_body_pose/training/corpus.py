"""The labelled sets that training starts from. Each is made once and kept in the work folder."""

from __future__ import annotations

import csv
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from head_body_pose.geometry.boxes import square_box
from head_body_pose.io.files.people_files import CORNERS
from head_body_pose.training import labels, sources
from head_body_pose.training.examples import VALIDATION_EVERY, Examples
from head_body_pose.training.face_mesh import FaceMeshes
from head_body_pose.training.rendering.bodies import Bodies, make_bodies
from head_body_pose.training.rendering.wardrobe import Wardrobe
from head_body_pose.training.scales import SCALES, Scale
from head_body_pose.training.surroundings import cut_surroundings

SHAPES = 96
FACE_LIMIT = 24_000
FACE_SIDE = 224  # FairFace's crops
MESH_SIZE = 36  # pixels; the mesh is unreliable on smaller heads
# Pictures for validation, their size, and whether they show the head alone.
RENDERS = {"bodies": (600, (128, 192), False), "heads": (800, (128, 128), True)}


@dataclass(frozen=True)
class Corpus:
    """The sources of training. What is made from them is kept in `work`."""

    data: Path  # holds coco/ and prima/
    faces: Path
    work: Path
    mediapipe_python: str  # the interpreter that runs label_faces.py
    photographs: Path  # a folder for each source of unlabelled ones
    scale: Scale = SCALES["small"]

    def kept(self, name: str, make: Callable[[], Examples]) -> Examples:
        """What an earlier run left under this name, or else what `make` gives."""
        path = self.work / f"{name}.npz"
        if not path.exists():
            make().save(path.with_suffix(".part.npz"))
            path.with_suffix(".part.npz").replace(path)
        return Examples.load(path)

    def cut_out(self, name: str, make: Callable[[], Examples], heads: bool) -> Examples:
        """The examples, each in a small picture of its own."""
        name = f"{name}_{'heads' if heads else 'bodies'}"
        return self.kept(name, lambda: cut_surroundings(make(), self.work / name, heads))

    def _meshes(self, name: str, images: np.ndarray, boxes: np.ndarray) -> FaceMeshes:
        request, answer = self.work / f"{name}_boxes.csv", self.work / f"{name}_mesh.csv"
        if not answer.exists():
            with request.open("w", newline="") as file:
                rows = [[image, *box] for image, box in zip(images, boxes)]
                csv.writer(file).writerows([["image", *CORNERS], *rows])
            script = Path(__file__).with_name("label_faces.py")
            subprocess.run(
                [self.mediapipe_python, "-I", script, request, answer.with_suffix(".part")],
                check=True,
            )
            answer.with_suffix(".part").replace(answer)
        return FaceMeshes.load(answer, images)

    @cached_property
    def bodies(self) -> Bodies:
        """The body shapes that are rendered."""
        return make_bodies(SHAPES, seed=0)

    @cached_property
    def face_meshes(self) -> FaceMeshes:
        """Face Mesh's findings on the portraits."""
        images = np.array(sources.list_pictures(self.faces)[:FACE_LIMIT])
        return self._meshes(
            "fairface", images, np.tile([0, 0, FACE_SIDE, FACE_SIDE], (len(images), 1))
        )

    def wardrobe(self, validation: bool) -> Wardrobe:
        """Rendered people for validation wear, and stand before, photographs of their own."""
        faces = self.face_meshes.select(
            (self.face_meshes.rows % VALIDATION_EVERY == 0) == validation
        )
        return Wardrobe.collect(sources.read_coco(self.data / "coco").split(validation), faces)

    def rendered(self, kind: str) -> Examples:
        """Rendered "bodies" or "heads", for validation and for training."""

        def render(validation: bool) -> Examples:
            from head_body_pose.training.rendering.renderer import Renderer
            from head_body_pose.training.rendering.stills import render_stills

            held_out, size, close_up = RENDERS[kind]
            counts = self.scale.rendered_heads if close_up else self.scale.renders, held_out
            folder = self.work / f"{kind}_{'validation' if validation else 'training'}"
            seed = 2 * close_up + validation
            renderer, wardrobe = Renderer(self.bodies), self.wardrobe(validation)
            made = render_stills(
                renderer, wardrobe, folder, counts[validation], seed, size, close_up
            )
            return replace(made, group=made.group * VALIDATION_EVERY + (not validation))

        return self.kept(f"rendered_{kind}", lambda: Examples.joined([render(True), render(False)]))

    def meshed_heads(self, name: str, examples: Examples) -> FaceMeshes:
        """Meshes of the faces that are large enough and may show; rows count all the examples."""
        rows = np.flatnonzero(
            (examples.head[:, 2] > MESH_SIZE) & (np.abs(examples.pose[:, 0]) < 1.6)
        )
        meshes = self._meshes(name, examples.images[rows], square_box(examples.head[rows]))
        return replace(meshes, rows=rows[meshes.rows])

    @cached_property
    def mesh_correction(self) -> labels.MeshCorrection:
        """From Face Mesh's findings to our labels, fitted on rendered heads."""
        rendered = self.rendered("heads").split(validation=False)[:4000]
        return labels.MeshCorrection.fit(self.meshed_heads("rendered", rendered), rendered)

    def coco(self) -> Examples:
        """COCO's people, labelled from their keypoints and by Face Mesh."""

        def label() -> Examples:
            from head_body_pose.training.lifter import lift

            people = sources.read_coco(self.data / "coco")
            lifted = labels.drop_unseen_heads(
                self.kept("lifted", lambda: lift(people, self.bodies))
            )
            meshed = self.mesh_correction.apply(self.meshed_heads("coco", lifted))
            return labels.label_coco(lifted, people.body_yaw, meshed)

        return self.kept("coco", label)

    def prima(self) -> Examples:
        """Prima's heads."""

        def label() -> Examples:
            prima = sources.read_prima(self.data / "prima")
            return labels.label_prima(
                prima, self.mesh_correction.apply(self.meshed_heads("prima", prima))
            )

        return self.kept("prima", label)

    def fairface(self) -> Examples:
        """The portraits, labelled by Face Mesh."""
        return self.kept("fairface", lambda: self.mesh_correction.apply(self.face_meshes))
