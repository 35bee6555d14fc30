"""Turns 2-D keypoints into body yaw, head pose and a head box, each with its expected error.

COCO has none of these labels. A small network learns them from projected skeletons, whose
keypoints are displaced and left out the way labellers displace and omit them.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import torch
from torch import nn

from head_body_pose.geometry.angles import wrap
from head_body_pose.training.examples import Examples
from head_body_pose.training.rendering import skeleton as sk
from head_body_pose.training.rendering.bodies import Bodies
from head_body_pose.training.rendering.stills import random_elevations
from head_body_pose.training.rendering.truth import looking_at, observe

SKELETONS, STEPS, BATCH = 200_000, 7_000, 512
KEYPOINT_NOISE = np.array([0.005] * 3 + [0.009] * 2 + [0.018] * 6 + [0.028] * 2 + [0.022] * 4)  # m
# A face keypoint is labelled while the head's yaw is within a reach of the yaw that shows it best.
BEST_YAW, REACH = np.radians([0, -25, 25, -90, 90]), np.radians([115, 92, 92, 112, 112])
# Labellers mark the shoulders and the hips partly on the trunk's outline, so in COCO a pair almost
# never coincides. These are the widest gaps that they leave in profile, in widths of the pair.
PROFILE_GAPS = np.array([0.55, 0.85])
PAIRS = np.array([[5, 6], [11, 12]])  # left, then right
FAR_SIDE_OMITTED = np.repeat([0.2, 0.45, 0.45, 0.15], 2)  # in profile: shoulder, elbow, wrist, hip


def held_apart(points: np.ndarray, widths: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(N, 17, 2) keypoints, given the (N, 2) `widths` that the pairs would have from the front."""
    left, right = points[:, PAIRS[:, 0]], points[:, PAIRS[:, 1]]
    unseen = np.maximum(widths**2 - np.square(left - right).sum(-1), 0)
    gaps, apart = PROFILE_GAPS * rng.uniform(0.1, 1, (len(points), 1)), (left - right)[..., 0]
    growth = np.sign(apart) * np.sqrt(apart**2 + gaps**2 * unseen) - apart
    points = points.copy()
    points[:, PAIRS, 0] += growth[..., None] * (0.5, -0.5)
    return points


def _skeletons(bodies: Bodies, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Keypoints (N, 17, 3), and as targets body yaw, head pose and head square (N, 7)."""
    count = SKELETONS
    shape = rng.integers(len(bodies.joints), size=count)
    posture = sk.random_postures(rng, count, 0.3)
    markers = bodies.posed_markers(shape, posture)
    markers[:, :5] += rng.normal(0, 0.003, (count, 5, 3))  # faces differ more than Anny's do
    view = [
        rng.uniform(-np.pi, np.pi, count),
        -random_elevations(rng, count),
        rng.normal(0, 0.06, count),
    ]
    distance = np.exp(rng.uniform(np.log(2), np.log(15), count))
    camera = looking_at(markers[:, 5:7].mean(1), np.column_stack(view), distance)
    truth = observe(markers, posture, bodies.head_sizes[shape], camera)

    care = rng.uniform(0.4, 1.6, (count, 1, 1)) / distance[:, None, None]
    points = truth.keypoints + care * KEYPOINT_NOISE[:, None] * rng.standard_t(5, (count, 17, 2))
    widths = np.linalg.norm(markers[:, PAIRS[:, 0]] - markers[:, PAIRS[:, 1]], axis=-1)
    points = held_apart(points, widths / distance[:, None], rng)
    labelled = rng.random((count, 17)) > rng.choice([0.02, 0.2], (count, 1))
    # A positive yaw turns the left side, whose keypoints are the odd ones, away.
    turn = np.sin(truth.body_yaw)[:, None] * np.resize([1, -1], 8)
    labelled[:, 5:13] &= rng.random((count, 8)) > FAR_SIDE_OMITTED * turn.clip(0) ** 4
    turned_away = np.abs(wrap(truth.pose[:, :1] - BEST_YAW)) > REACH + rng.normal(
        0, 0.22, (count, 5)
    )
    labelled[:, :5] &= ~turned_away | (rng.random((count, 1)) < 0.06)
    labelled[:, 3:5] &= rng.random((count, 1)) > 0.2  # hair over the ears
    labelled[:, :5] &= rng.random((count, 1)) > 0.05
    lowest = rng.choice([17, 15, 13, 11, 7], (count, 1), p=[0.5, 0.1, 0.2, 0.12, 0.08])
    labelled &= np.arange(17) < lowest
    keep = labelled.sum(1) >= 2
    targets = np.column_stack([truth.body_yaw, truth.pose, truth.head])
    return np.dstack([points, labelled])[keep], targets[keep]


def _centred(points: np.ndarray, labelled: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    count = np.maximum(labelled.sum(1, keepdims=True), 1)
    centre = (points * labelled).sum(1, keepdims=True) / count
    offsets = (points - centre) * labelled
    return offsets, centre[:, 0], np.sqrt((offsets**2).sum((1, 2)) / count[:, 0, 0])[:, None]


def _describe(keypoints: np.ndarray) -> tuple[torch.Tensor, np.ndarray, np.ndarray]:
    """The network's input, and the origin and unit of the head square that it predicts."""
    points, labelled = keypoints[..., :2], keypoints[..., 2:] > 0
    body, body_centre, body_unit = _centred(points, labelled)
    face, face_centre, face_unit = _centred(points[:, :5], labelled[:, :5])
    body_unit = body_unit + 1e-6
    face_unit = face_unit + 0.03 * body_unit
    origin = np.where(labelled[:, :5].any(1), face_centre, body_centre)
    pairs = (points[:, 5::2] - points[:, 6::2]) * labelled[:, 5::2] * labelled[:, 6::2]
    flat = [part.reshape(len(points), -1) for part in (body, 3 * pairs, face, labelled)]
    parts = [flat[0] / body_unit, flat[1] / body_unit, flat[2] / face_unit, flat[3]]
    features = np.hstack([*parts, np.log(face_unit / body_unit) + 2])
    return torch.tensor(features, dtype=torch.float32), origin, body_unit


def _decode(output: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    yaws = torch.atan2(output[:, 0:2], output[:, 2:4])
    return torch.cat([yaws, output[:, 4:9]], 1), output[:, 9:] - 2


def lift(people: Examples, bodies: Bodies, seed: int = 0) -> Examples:
    """`people` with the labels that their keypoints imply."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    keypoints, targets = _skeletons(bodies, rng)
    features, origin, unit = _describe(keypoints)
    targets[:, 4:6] = (targets[:, 4:6] - origin) / unit
    targets[:, 6:] = np.log(targets[:, 6:] / unit)
    wanted = torch.tensor(targets, dtype=torch.float32)

    widths = [features.shape[1], 256, 256, 256]
    layers = [layer for a, b in zip(widths, widths[1:]) for layer in (nn.Linear(a, b), nn.SiLU())]
    network = nn.Sequential(*layers, nn.Linear(widths[-1], 16))
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=STEPS)
    for _ in range(STEPS):
        batch = rng.integers(len(wanted), size=BATCH)
        output = network(features[batch])
        value, log_error = _decode(output)
        error = ((value - wanted[batch] + np.pi) % (2 * np.pi) - np.pi).abs()
        on_circle = (torch.hypot(output[:, 0:2], output[:, 2:4]) - 1).square().mean()
        loss = (
            error.mean()
            + 0.1 * (error.detach() / log_error.exp() + log_error).mean()
            + 0.05 * on_circle
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()

    features, origin, unit = _describe(people.keypoints)
    labels, log_errors = (part.detach().double().numpy() for part in _decode(network(features)))
    head = np.column_stack([origin + unit * labels[:, 4:6], unit * np.exp(labels[:, 6:])])
    errors = np.exp(log_errors)
    head[(errors[:, 6] > 0.3) | (head[:, 2] < 3)] = np.nan  # too few keypoints to tell its size
    return replace(
        people,
        body_yaw=labels[:, 0],
        body_error=errors[:, 0],
        pose=labels[:, 1:4],
        pose_error=errors[:, 1:4],
        head=head,
    )
