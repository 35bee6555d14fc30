"""A 15-joint skeleton and its postures. The body's frame has x forward, y left and z up.

A posture is a (..., 15, 3) array of (yaw, pitch, roll) per joint, relative to the parent, and zero
for someone who stands straight with hanging arms. The head's is relative to the body's frame.
"""

from __future__ import annotations

import numpy as np

from head_body_pose.geometry.angles import MIRROR, pose_of, rotation_of

PELVIS, SPINE, CHEST, NECK, HEAD = range(5)
HIP, KNEE, ANKLE, SHOULDER, ELBOW = (np.array([left, left + 1]) for left in range(5, 15, 2))
PARENTS = [-1, PELVIS, SPINE, CHEST, NECK, PELVIS, PELVIS, *HIP, *KNEE, CHEST, CHEST, *SHOULDER]
YAW, PITCH, ROLL = range(3)


def joint_transforms(joints: np.ndarray, posture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each joint's rotation (..., 15, 3, 3) and position (..., 15, 3) in the body's frame."""
    rotations = rotation_of(posture)
    positions = np.broadcast_to(joints, posture.shape).copy()
    for joint, parent in list(enumerate(PARENTS))[1:]:
        above = rotations[..., parent, :, :]
        if joint == NECK:  # takes half of the head's turn
            turn = pose_of(above.swapaxes(-1, -2) @ rotations[..., HEAD, :, :])
            rotations[..., NECK, :, :] = rotation_of(turn / 2)
        if joint != HEAD:
            rotations[..., joint, :, :] = above @ rotations[..., joint, :, :]
        bone = joints[..., joint, :] - joints[..., parent, :]
        positions[..., joint, :] = positions[..., parent, :] + (above @ bone[..., None])[..., 0]
    return rotations, positions


def walking(phase: np.ndarray, stride: np.ndarray) -> np.ndarray:
    """Postures at `phase` of the gait cycle; `stride` is 0 when standing and 1 at a brisk walk."""
    posture = np.zeros((len(phase), len(PARENTS), 3))
    cycle, stride = phase[:, None] + [0, np.pi], stride[:, None]
    posture[:, HIP, PITCH] = -stride * (0.38 * np.sin(cycle) + 0.13)
    posture[:, KNEE, PITCH] = stride * (0.12 + 0.95 * np.exp(2.4 * (np.cos(cycle + 0.55) - 1)))
    posture[:, ANKLE, PITCH] = -0.1 * stride * np.sin(cycle)
    posture[:, SHOULDER, PITCH] = 0.33 * stride * np.sin(cycle) + 0.05
    posture[:, ELBOW, PITCH] = -0.25 - 0.2 * stride * (1 - np.sin(cycle))
    posture[:, SHOULDER, ROLL] = [0.15, -0.15]
    posture[:, HIP, ROLL] = (1 - stride) * [0.04, -0.04]
    posture[:, SPINE, PITCH] = 0.05 * stride[:, 0]
    return posture


def random_postures(rng: np.random.Generator, count: int, athletic: float = 0.1) -> np.ndarray:
    """People who walk, stand, sit, gesture and look around; a share `athletic` do sports."""

    def some(share: float, *shape: int) -> np.ndarray:
        return rng.random((count, *shape)) < share

    stride = np.where(some(0.6), rng.uniform(0.5, 1.25, count), 0)
    seated, sporty = some(0.13), some(athletic)
    posture = walking(rng.uniform(0, 2 * np.pi, count), stride * ~seated)
    posture[seated, HIP[0] : HIP[1] + 1, PITCH] -= rng.uniform(1.2, 1.65, (seated.sum(), 2))
    posture[seated, KNEE[0] : KNEE[1] + 1, PITCH] += rng.uniform(0.9, 1.9, (seated.sum(), 2))

    sides = np.array([np.ones(3), MIRROR])
    busy = some(0.3, 2, 1) | sporty[:, None, None]
    reach = np.where(some(0.25, 2, 1) | sporty[:, None, None], 1.0, 0.3)
    arm = rng.uniform([-0.8, -1.8, 0], [0.3, 0.6, 1.2], (count, 2, 3))
    arm[..., 1:] *= reach
    posture[:, SHOULDER] += busy * arm * sides
    posture[:, ELBOW, PITCH] -= busy[..., 0] * rng.uniform(0, 2.0, (count, 2))
    leg = rng.uniform([-0.2, -0.9, 0], [0.5, 0.3, 0.4], (count, 2, 3)) * sides
    posture[:, HIP] += sporty[:, None, None] * leg
    posture[:, KNEE, PITCH] += sporty[:, None] * rng.uniform(0, 1.0, (count, 2))
    posture[:, ANKLE, YAW] += rng.normal(0.1, 0.12, (count, 2)) * [1, -1]

    looseness = np.where(sporty, 3.0, np.where(seated, 2.0, 1.0))[:, None]
    posture[:, SPINE] += looseness * rng.normal([0, 0.04, 0], [0, 0.08, 0.035], (count, 3))
    posture[:, CHEST, PITCH] += rng.normal(0.03, 0.07, count)
    posture[:, PELVIS, ROLL] += looseness[:, 0] * rng.normal(0, 0.03, count)
    twist = looseness[:, 0] * rng.normal(0, 0.06, count)  # the heading stays between hips and chest
    posture[:, PELVIS, YAW], posture[:, CHEST, YAW] = -twist, 2 * twist

    spread = np.where(some(0.5, 1), [0.75, 0.36, 0.2], [0.25, 0.17, 0.08])
    posture[:, HEAD] = np.clip(
        rng.normal([0, 0.08, 0], spread), [-1.4, -0.9, -0.7], [1.4, 1.0, 0.7]
    )
    return posture
