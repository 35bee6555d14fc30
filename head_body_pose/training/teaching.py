"""The teachers' part of training: find the people in the photographs, and label them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from head_body_pose.geometry.boxes import centre_of, size_of
from head_body_pose.models import arrays
from head_body_pose.training import label_files, labels, photographs, sources
from head_body_pose.training.corpus import Corpus
from head_body_pose.training.examples import Examples
from head_body_pose.training.networks import recipes
from head_body_pose.training.networks.labelling import Look, label_bodies, label_heads, looks_of
from head_body_pose.training.photographs import Photograph

SMALLEST_BODY, NARROWEST_BODY, SMALLEST_HEAD = 48, 14, 11  # pixels
# Against the head teacher's one. A student that training starts from errs on other heads. It has
# no vote on bodies: there it is far worse, and would cast doubt on the labels that it most needs.
STUDENT_WEIGHT = 0.4


@dataclass(frozen=True)
class Teaching:
    """The teachers, and the labels that they give to photographs."""

    corpus: Corpus
    labels: Path  # a folder; what it lacks is made and put there
    start: Path | None  # a folder of models whose networks go on learning
    seed: int

    def _name(self, path: str) -> str:
        """The same on every machine."""
        if path.startswith(root := self._roots["photographs"]):
            return path.removeprefix(root)
        return f"{'coco' if path.startswith(self._roots['coco']) else 'prima'}/{Path(path).stem}"

    @cached_property
    def _roots(self) -> dict[str, str]:
        folders = {"photographs": self.corpus.photographs, "coco": self.corpus.data / "coco"}
        return {name: f"{folder.resolve()}/" for name, folder in folders.items()}

    def sources_of(self, people: Examples) -> np.ndarray:
        """The name of the source that each comes from."""
        return np.array([self._name(path).split("/")[0] for path in people.images], str)

    def _detect(self, paths: list[str]) -> dict[str, np.ndarray]:
        """DETR's boxes by the pictures' names. Each source is kept as soon as it is done."""
        from head_body_pose.training.people.teacher import find_objects

        by_source, found = defaultdict(list), dict[str, np.ndarray]()
        for path in paths:
            by_source[self._name(path).split("/")[0]].append(path)
        for source, own in by_source.items():
            if not (kept := self.corpus.work / f"boxes_{source}.npz").exists():
                rows = find_objects(own, self.corpus.scale.detr_side)
                each = {self._name(path): rows[rows[:, 0] == at, 1:] for at, path in enumerate(own)}
                arrays.save(label_files.Detections.of(each), kept)
            found |= arrays.load(label_files.Detections, kept).by_name()
        return found

    @cached_property
    def photographs(self) -> list[Photograph]:
        """All that have boxes, of their own or from DETR; with COCO's and Prima's."""
        folder, coco = self.corpus.photographs, sources.read_coco(self.corpus.data / "coco")
        if not (kept := self.labels / label_files.BOXES).exists():
            paths = photographs.without_boxes(folder, self.corpus.scale.detr_photographs)
            found = self._detect([*paths, *np.unique(coco.images).tolist()])
            arrays.save(label_files.Detections.of(found), kept)
        found = arrays.load(label_files.Detections, kept, "a file of labels").by_name()
        photos = list(photographs.with_own_boxes(folder))
        for path in photographs.without_boxes(folder):
            if (name := self._name(path)) in found:
                source, listed = name.split("/")[0], np.zeros((0, 4))
                photos.append(photographs.from_detections(path, source, found[name], listed))
        for path, row in zip(*np.unique(coco.images, return_index=True)):
            if (name := self._name(path)) in found:
                listed = coco.box[coco.images == path]
                photo = photographs.from_detections(str(path), "coco", found[name], listed)
                photos.append(replace(photo, group=int(coco.group[row])))
        # Prima's pictures have real heads at steep angles. Its angles are not used.
        prima = sources.read_prima(self.corpus.data / "prima")[::2]
        return photos + [
            Photograph(str(path), "prima", np.append(box, 1)[None], group=int(subject))
            for path, box, subject in zip(prima.images, prima.box, prima.group)
        ]

    @cached_property
    def _people(self) -> tuple[Examples, np.ndarray]:
        """Everyone but COCO's, who have labels from their keypoints; and a name for each."""
        photos = [one for one in self.photographs if one.source != "coco"]
        names = [
            f"{self._name(one.path)}#{row}" for one in photos for row in range(len(one.sure_boxes))
        ]
        return photographs.boxes_of(photos, [one.sure_boxes for one in photos]), np.array(names)

    def taught(self) -> Examples:
        """The people whom the teachers have labelled."""
        people, names = self._people
        if not (kept := self.labels / label_files.PEOPLE).exists():
            rows = _worth_labelling(people, self.corpus.scale.labelled_bodies, self.seed)
            bodies = self.corpus.kept("labelled_bodies", lambda: self._label_bodies(people[rows]))
            label_files.save_people(self._label_heads(bodies), names[rows], kept)
        return label_files.load_people(people, names, kept)

    def _teacher_looks(self, heads: bool) -> list[Look]:
        teacher = recipes.train_teacher(self.corpus, self.photographs, heads, self.seed)
        return looks_of(teacher, 1.0, self.corpus.scale.mirrored_looks)

    def _student_looks(self) -> list[Look]:
        if not (self.start and self.corpus.scale.second_opinions):
            return []
        student = recipes.new_student(self.corpus, True, self.start, self.seed)
        return looks_of(student, STUDENT_WEIGHT, mirrored_too=True)

    def _label_bodies(self, people: Examples) -> Examples:
        people = label_bodies(people, self._teacher_looks(heads=False))
        athletes = sources.read_lsp(self.corpus.photographs.resolve() / photographs.JOINT_SOURCE)
        _, rows, theirs = np.intersect1d(people.images, athletes.images, return_indices=True)
        people.head[rows] = athletes.head[theirs]
        # Someone who hangs or lies has no yaw about gravity that a teacher would know.
        upright = (
            people.head[rows, 1] < centre_of(people.box[rows])[:, 1] - people.head[rows, 2] / 2
        )
        people.body_yaw[rows[~upright]] = np.nan
        return people

    def _label_heads(self, people: Examples) -> Examples:
        sides = np.where(np.isfinite(people.body_yaw), people.head[:, 2], 0)
        rows = np.flatnonzero(sides > SMALLEST_HEAD)
        weights = sides[rows].clip(max=48) * recipes.balance(people.body_yaw[rows])
        rows = rows[_chosen(weights, self.corpus.scale.labelled_heads, self.seed)]
        prima = self.sources_of(people[rows]) == "prima"
        # An earlier student may have learnt Prima's instructed angles, and must not hand them on.
        teacher = self._teacher_looks(heads=True)
        for own, looks in ((rows[prima], teacher), (rows[~prima], teacher + self._student_looks())):
            if len(own):
                heads = label_heads(people[own], looks)
                people.head[own], people.pose[own] = heads.head, heads.pose
                people.pose_error[own] = heads.pose_error
        if not self.corpus.scale.second_opinions:
            return people
        meshes = self.corpus.meshed_heads("taught", people)
        return labels.with_meshes(people, self.corpus.mesh_correction.apply(meshes))


def _chosen(weights: np.ndarray, most: int, seed: int) -> np.ndarray:
    """Up to `most` rows in rising order, drawn by their weights."""
    count = min(most, int(np.count_nonzero(weights)))
    drawn = np.random.default_rng(seed).choice(len(weights), count, False, weights / weights.sum())
    return np.sort(drawn)


def _worth_labelling(people: Examples, most: int, seed: int) -> np.ndarray:
    """Whole, upright people first: photographs have few of them, and a robot meets many."""
    width, height = size_of(people.box).T
    visible = (np.maximum(width, height) > SMALLEST_BODY) & (width > NARROWEST_BODY)
    return _chosen(visible * (1.0 + 4 * (height > 1.8 * width)), most, seed)
