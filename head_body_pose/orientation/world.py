"""Line-of-sight angles turned into the world: line of sight, then camera, then world."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from head_body_pose.geometry.angles import WIDTH_PER_SIGMA, direction_of, rotation_of, wrap
from head_body_pose.geometry.ranging import Source, head_covariances
from head_body_pose.orientation.filtering import Angles
from head_body_pose.orientation.places import Places
from head_body_pose.orientation.readings import Readings
from head_body_pose.tracks import HeadBox
from head_body_pose.world import NOBODY, Gaze, Identity, People

ANGLES = ("body_yaw", "head_yaw", "head_pitch", "head_roll")
BASELINES = ("unadapted_body_yaw", "unadapted_head_yaw", "walking_yaw")


@dataclass(frozen=True, eq=False)
class Orientation:
    """One person in one frame. Angles are radians, and NaN where unknown.

    Where the camera's pose is unknown, the world is that of a level camera at the origin which
    looks along x. Intervals and covariances take the camera's pose as exact.
    """

    head: HeadBox
    angles: np.ndarray  # (4,) in the order of ANGLES, relative to the line of sight
    half_widths: np.ndarray  # (4,) of their 90% intervals
    baselines: list[float]  # simpler answers to compare with, in the order of BASELINES
    body_heading: float  # counter-clockwise from the world's x axis
    head_heading: float
    world_from_head: np.ndarray  # (3, 3); an unknown pitch or roll is taken as level
    head_position: np.ndarray  # (3,) metres
    position_covariance: np.ndarray  # (3, 3) square metres
    position_source: Source
    gaze: Gaze | None = None  # None unless the face is near enough to show its eyes

    @property
    def head_to_body_yaw(self) -> float:
        """Radians that the head is turned to the person's left."""
        return math.remainder(self.head_heading - self.body_heading, math.tau)


def into_world(places: Places, readings: Readings) -> People:
    """The frame's people, with nothing left of the image."""
    sights, angles = places.sights.world_from_sight, readings.angles
    rotations, to_heads = sights @ rotation_of(_levelled(angles, sights[:, 2])), -sights[..., 0]
    body_sigmas, head_sigmas, pitch_sigmas, _ = angles.half_widths.T / WIDTH_PER_SIGMA
    return People(
        identities=places.identities,
        positions=places.camera.position + places.distances[:, None] * to_heads,
        covariances=head_covariances(to_heads, places.distance_sigmas),
        body_headings=wrap(places.body_bearings + angles.values[:, 0]),
        head_headings=direction_of(rotations[..., 0]),
        world_from_head=rotations,
        body_sigmas=body_sigmas,
        head_sigmas=head_sigmas,
        pitch_sigmas=pitch_sigmas,
        gazes=_gazes(readings.eyes, sights, angles),
    )


def _gazes(eyes: np.ndarray, world_from_sight: np.ndarray, angles: Angles) -> dict[int, Gaze]:
    """The eyes count only while the filtered head, too, shows its face."""
    gazes = {}
    for row, (yaw, pitch, across, down, weight) in enumerate(eyes.tolist()):
        if weight and abs(angles.values[row, 1]) < math.pi / 2:
            level = math.cos(pitch)
            in_sight = level * math.cos(yaw), level * math.sin(yaw), -math.sin(pitch)
            gazes[row] = Gaze(world_from_sight[row] @ in_sight, yaw, pitch, (across, down), weight)
    return gazes


def _levelled(angles: Angles, up: np.ndarray) -> np.ndarray:
    """(N, 3) head poses, in which an unknown pitch or roll is the one that is level in the world.

    `up` is the world's vertical in each line-of-sight frame, in which it has no y.
    """
    pose = angles.values[:, 1:].copy()
    (yaw, pitch, roll), (up_x, _, up_z) = pose.T, up.T
    ahead, left = up_x * np.cos(yaw), -up_x * np.sin(yaw)
    np.arctan2(ahead, up_z, out=pitch, where=np.isnan(pitch))
    np.arctan2(-left, ahead * np.sin(pitch) + up_z * np.cos(pitch), out=roll, where=np.isnan(roll))
    return pose


def orientations_of(places: Places, readings: Readings, people: People) -> list[Orientation]:
    """The batch as one result for each person."""
    angles, unadapted = readings.angles, readings.unadapted.tolist()
    walks = np.where(np.isfinite(places.walk_sigmas), wrap(places.walk_yaws), np.nan).tolist()
    return [
        Orientation(
            head=head,
            angles=angles.values[row],
            half_widths=angles.half_widths[row],
            baselines=[*unadapted[row], walks[row]],
            body_heading=float(people.body_headings[row]),
            head_heading=float(people.head_headings[row]),
            world_from_head=people.world_from_head[row],
            head_position=people.positions[row],
            position_covariance=people.covariances[row],
            position_source=places.sources[row],
            gaze=people.gazes.get(row),
        )
        for row, head in enumerate(places.heads)
    ]


def people_of(orientations: Sequence[Orientation], identities: Sequence[Identity]) -> People:
    """The batch of results that have come one by one, as in a message."""
    if not orientations:
        return NOBODY
    sigmas = np.array([one.half_widths for one in orientations]) / WIDTH_PER_SIGMA
    body_sigmas, head_sigmas, pitch_sigmas, _ = sigmas.T
    return People(
        identities=identities,
        positions=np.array([one.head_position for one in orientations]),
        covariances=np.array([one.position_covariance for one in orientations]),
        body_headings=np.array([one.body_heading for one in orientations]),
        head_headings=np.array([one.head_heading for one in orientations]),
        world_from_head=np.array([one.world_from_head for one in orientations]),
        body_sigmas=body_sigmas,
        head_sigmas=head_sigmas,
        pitch_sigmas=pitch_sigmas,
        gazes={row: one.gaze for row, one in enumerate(orientations) if one.gaze},
    )
