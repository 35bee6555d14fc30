"""Model-made labels for real photographs, from the keypoint lifter and the face mesh."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from head_body_pose.geometry.angles import direction_of, rotation_of, unit_vectors, wrap
from head_body_pose.geometry.boxes import intersection, square_box
from head_body_pose.training.examples import Examples
from head_body_pose.training.face_mesh import FaceMeshes

PEER_BODY_ERROR = np.radians(11)
PRIMA_ERROR = np.radians([4, 4, 10])  # subjects were told where to look, but not how to tilt
STEADY_MESH = np.radians(12)  # beyond this disagreement with its mirror image, a mesh is dropped


def _fuse(
    a: np.ndarray, a_error: np.ndarray, b: np.ndarray, b_error: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Two estimates of the same angles as one, which is less sure the more they differ."""
    mean = unit_vectors(a) / a_error[..., None] ** 2 + unit_vectors(b) / b_error[..., None] ** 2
    return direction_of(mean), np.hypot(
        a_error * b_error / np.hypot(a_error, b_error), wrap(a - b) / 4
    )


def _powers(angle: np.ndarray) -> np.ndarray:
    return np.stack([np.ones_like(angle), angle, angle * np.abs(angle)], axis=-1)


@dataclass(frozen=True, eq=False)
class MeshCorrection:
    """Corrects the mesh's angles and places a head box, as learnt on rendered faces."""

    gains: np.ndarray  # (3, 3) each angle's offset, and linear and quadratic gain
    box_weights: np.ndarray  # pose terms to the head's offset and log size, in landmark spreads

    @staticmethod
    def _layout(meshes: FaceMeshes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        points = np.stack(list(meshes.landmarks.values()), axis=1)
        rotation = rotation_of(meshes.pose).reshape(-1, 9)
        terms = np.column_stack([np.ones(len(points)), rotation, rotation[:, [3, 6]] ** 2])
        return points.mean(1), np.sqrt(points.var(1).sum(1, keepdims=True)), terms

    @classmethod
    def fit(cls, meshes: FaceMeshes, rendered: Examples) -> MeshCorrection:
        """To rendered heads, whose truth is known."""
        truth = rendered[meshes.rows]
        sound = (meshes.disagreement < STEADY_MESH) & (np.abs(meshes.pose - truth.pose) < 0.6).all(
            1
        )
        meshes, truth = meshes.select(sound), truth[sound]
        gains = [
            np.linalg.lstsq(_powers(seen), true, rcond=None)[0]
            for seen, true in zip(meshes.pose.T, truth.pose.T)
        ]
        centre, spread, terms = cls._layout(meshes)
        wanted = np.column_stack(
            [(truth.head[:, :2] - centre) / spread, np.log(truth.head[:, 2:] / spread)]
        )
        ridge = terms.T @ terms + 0.1 * np.eye(terms.shape[1])
        return cls(np.array(gains), np.linalg.solve(ridge, terms.T @ wanted))

    def apply(self, meshes: FaceMeshes) -> Examples:
        """Head boxes and poses, for the meshes that agree with their mirror images."""
        meshes = meshes.select(meshes.disagreement < STEADY_MESH)
        centre, spread, terms = self._layout(meshes)
        box = terms @ self.box_weights
        pose = (_powers(meshes.pose) * self.gains).sum(-1)
        error = np.radians(2) + 0.3 * meshes.disagreement + 0.05 * np.abs(pose[:, 0])
        head = np.column_stack([centre + spread * box[:, :2], spread * np.exp(box[:, 2:])])
        return Examples.of(
            meshes.images, meshes.rows, head=head, pose=pose, pose_error=np.tile(error, (3, 1)).T
        )


def drop_unseen_heads(lifted: Examples) -> Examples:
    """Without a face keypoint, a head counts only if it lies in the box, above two shoulders."""
    labelled = lifted.keypoints[..., 2] > 0
    inside = intersection(square_box(lifted.head), lifted.box) / lifted.head[:, 2] ** 2
    seen = np.where(labelled[:, :5].any(1), inside > 0.3, labelled[:, 5:7].all(1) & (inside > 0.7))
    blank = np.where(seen, 0, np.nan)[:, None]
    return replace(lifted, head=lifted.head + blank, pose=lifted.pose + blank)


def label_coco(lifted: Examples, peer_body_yaw: np.ndarray, meshed: Examples) -> Examples:
    """`meshed.group` holds the rows of `lifted` whose faces the mesh found."""
    yaw, error = _fuse(
        lifted.body_yaw, lifted.body_error, peer_body_yaw, np.full(len(lifted), PEER_BODY_ERROR)
    )
    known = np.isfinite(peer_body_yaw)
    return replace(
        with_meshes(lifted, meshed),
        body_yaw=np.where(known, yaw, lifted.body_yaw),
        body_error=np.where(known, error, lifted.body_error),
    )


def with_meshes(people: Examples, meshed: Examples) -> Examples:
    """Head poses fused with the mesh's, where it found the same face in about the same pose."""
    pose, pose_error = people.pose.copy(), people.pose_error.copy()
    own = people[meshed.group]
    same_face = (np.abs(meshed.head - own.head) < 0.3 * own.head[:, 2:]).all(1)
    meshed = meshed[same_face & (np.abs(meshed.pose - own.pose) < np.radians(40)).all(1)]
    rows = meshed.group
    pose[rows], pose_error[rows] = _fuse(
        pose[rows], pose_error[rows], meshed.pose, meshed.pose_error
    )
    return replace(people, pose=pose, pose_error=pose_error)


def _head_squares(prima: Examples, found: Examples) -> np.ndarray:
    """Prima's face boxes as head squares, by how they relate to those `found` in rows `group`."""
    terms = np.column_stack([np.ones(len(prima)), rotation_of(prima.pose)[..., 0]])
    sittings = np.array([image.rsplit("person", 1)[1][:3] for image in prima.images])
    sides = {one: np.median(found.head[sittings[found.group] == one, 2]) for one in set(sittings)}
    side = np.array([[sides[one]] for one in sittings])
    offsets = (found.head[:, :2] - prima.head[found.group, :2]) / side[found.group]
    weights = np.linalg.lstsq(terms[found.group], offsets, rcond=None)[0]
    return np.column_stack([prima.head[:, :2] + side * (terms @ weights), side])


def label_prima(prima: Examples, meshed: Examples) -> Examples:
    """Head boxes, and the roll where the mesh finds a face."""
    head, rows = _head_squares(prima, meshed), meshed.group
    head[rows, :2] = meshed.head[:, :2]
    pose, error = prima.pose.copy(), np.tile(PRIMA_ERROR, (len(prima), 1))
    pose[rows, 2], error[rows, 2] = meshed.pose[:, 2], meshed.pose_error[:, 2]
    return replace(prima, head=head, pose=pose, pose_error=error)
