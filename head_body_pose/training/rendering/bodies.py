"""Unclothed body meshes of many shapes, from the Anny model, bound to our skeleton."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.spatial.transform import Rotation

from head_body_pose.training.rendering import skeleton as sk

ANNY_JOINTS = ["root", "spine04", "spine02", "neck01", "head"] + [
    f"{bone}.{side}"
    for bone in ("upperleg01", "lowerleg01", "foot", "upperarm01", "lowerarm01")
    for side in "LR"
]
BODY_FROM_ANNY = np.array([[0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]])
# The joint that carries each COCO keypoint, then the head's centre.
MARKER_JOINTS = [sk.HEAD] * 5 + [sk.CHEST] * 2
MARKER_JOINTS += [*sk.SHOULDER, *sk.ELBOW, sk.PELVIS, sk.PELVIS, *sk.HIP, *sk.KNEE, sk.HEAD]
HEAD_CENTRE = 17


@dataclass(frozen=True, eq=False)
class Bodies:
    """S shapes that share V vertices, standing straight. The first is the average adult."""

    vertices: np.ndarray  # (S, V, 3) metres
    joints: np.ndarray  # (S, 15, 3)
    markers: np.ndarray  # (S, 18, 3)
    head_sizes: np.ndarray  # (S,) the side of the head box in metres: from chin to hair
    triangles: np.ndarray  # (T, 3)
    skinning: np.ndarray  # (V, 15)

    @cached_property
    def smoothed(self) -> np.ndarray:
        """The shapes without anatomical detail, for clothes to follow."""
        edges = self.triangles.ravel(), np.roll(self.triangles, 1, axis=1).ravel()
        linked = sparse.csr_matrix((np.ones(self.triangles.size, np.float32), edges))
        average = sparse.diags(1 / np.asarray(linked.sum(1)).ravel()) @ linked
        flat = self.vertices.transpose(1, 0, 2).reshape(len(self.skinning), -1)
        for _ in range(14):
            flat = average @ flat
        return flat.reshape(len(self.skinning), -1, 3).transpose(1, 0, 2).copy()

    def posed_markers(self, shape: np.ndarray, posture: np.ndarray) -> np.ndarray:
        """(N, 18, 3) markers in the body's frame, for N shape numbers and postures."""
        rotations, positions = sk.joint_transforms(self.joints[shape], posture)
        local = self.markers[shape] - self.joints[shape][:, MARKER_JOINTS]
        return (
            positions[:, MARKER_JOINTS] + (rotations[:, MARKER_JOINTS] @ local[..., None])[..., 0]
        )


def make_bodies(count: int, seed: int) -> Bodies:
    """That many random shapes of the Anny body model."""
    import anny
    import torch

    model = anny.Anny()
    low, high = [0, 0.4, 0.2, 0.2, 0.2, 0.2], [1, 1, 0.8, 1, 0.5, 0.8]
    traits = np.random.default_rng(seed).uniform(low, high, (count, 6))
    traits[0] = 0.5, 0.7, 0.5, 0.5, 0.5, 0.5
    rest = model(phenotype_kwargs=dict(zip(model.phenotype_labels, torch.tensor(traits.T))))
    keypoints = anny.KeypointsRegressor.coco(model)({"vertices": rest["rest_vertices"]})[:, :17]
    bones = [model.bone_labels.index(name) for name in ANNY_JOINTS]
    vertices, joints, keypoints = (
        points.detach().numpy() @ BODY_FROM_ANNY.T
        for points in (rest["rest_vertices"], rest["rest_bone_heads"][:, bones], keypoints)
    )

    owners: list[int] = []
    for bone, parent in enumerate(model.bone_parents):
        owners.append(bones.index(bone) if bone in bones else owners[parent])
    skinning = np.zeros((vertices.shape[1], len(bones)), np.float32)
    columns = np.array(owners)[model.vertex_bone_indices.numpy()]
    rows = np.arange(len(skinning))[:, None]
    np.add.at(skinning, (rows, columns), model.vertex_bone_weights.numpy())

    skull = vertices[:, skinning[:, sk.HEAD] > 0.8]
    centres = (skull.min(1) + skull.max(1)) / 2
    markers = np.concatenate([keypoints, centres[:, None]], axis=1)
    for shape in range(count):
        _straighten(vertices[shape], joints[shape], markers[shape], skinning)
    sizes = 1.08 * np.ptp(skull[..., 2], axis=1)
    return Bodies(
        vertices.astype(np.float32), joints, markers, sizes, model.faces.numpy(), skinning
    )


def _straighten(
    vertices: np.ndarray, joints: np.ndarray, markers: np.ndarray, skinning: np.ndarray
) -> None:
    """Anny rests with spread limbs; make them hang straight down, in place."""
    rotations = np.tile(np.eye(3), (len(joints), 1, 1))
    limbs = np.concatenate([sk.HIP, sk.KNEE, sk.SHOULDER, sk.ELBOW])
    ends = np.concatenate([joints[sk.KNEE], joints[sk.ANKLE], joints[sk.ELBOW], markers[9:11]])
    for limb, end in zip(limbs, ends):
        rotations[limb] = Rotation.align_vectors([0, 0, -1], end - joints[limb])[0].as_matrix()
    moved = joints.copy()
    for joint, parent in list(enumerate(sk.PARENTS))[1:]:
        moved[joint] = moved[parent] + rotations[parent] @ (joints[joint] - joints[parent])
    for points, weights in ((vertices, skinning), (markers, np.eye(len(joints))[MARKER_JOINTS])):
        by_joint = (points - joints[:, None]) @ rotations.swapaxes(1, 2) + moved[:, None]
        points[:] = np.einsum("vj,jvi->vi", weights, by_joint)
    joints[:] = moved
