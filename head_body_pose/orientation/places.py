"""What a frame and the frames before it say of where each person is and how they walk."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from head_body_pose.geometry.boxes import square_box
from head_body_pose.geometry.ground import Footing, Trail, Walk, is_whole
from head_body_pose.geometry.ranging import Range, Source, Stature
from head_body_pose.geometry.sight import Sights
from head_body_pose.people.view import View
from head_body_pose.world import Identity

STANDING = 4.5  # head sides; a shorter box may end at a desk, not at the feet
_NO_WALK = Walk(0.0, math.inf)


@dataclass(frozen=True, eq=False)
class Places:
    """Of N people."""

    distances: np.ndarray  # (N,) metres from the camera to the head
    distance_sigmas: np.ndarray  # (N,) metres
    sources: list[Source]  # what told each distance
    walk_headings: np.ndarray  # (N,) radians in the world's floor plane
    walk_sigmas: np.ndarray  # (N,) radians; infinite for someone who is not seen to walk


def locate(
    time: float, view: View, identities: Sequence[Identity], heads: np.ndarray, sights: Sights
) -> Places:
    """`heads` are (N, 3) squares in pixels, and `sights` go through them. `time` is in seconds."""
    camera, depth = view.camera_pose, view.frame.depth
    whole, downs = is_whole(view.boxes, view.lens), view.patches.axes[..., 1]
    # Boxes tell of the floor only if the camera is calibrated and its own motion is known.
    grounded = whole & (view.lens.calibrated and camera.fixed_world)
    footing = Footing.of(view.boxes, downs, view.lens, camera)
    head_angles = (heads[:, 2] * sights.pixel_angle).tolist()
    body_angles = (np.hypot(*downs.T) * view.sights.pixel_angle).tolist()
    numbers, sources = [], []
    for row, (identity, track) in enumerate(zip(identities, view.tracks)):
        to_head = -sights.world_from_sight[row, :, 0]
        if track.velocity is not None:
            walk = Walk.along(camera.world_from_camera @ track.velocity)
        else:
            # Under a guessed pose, the robot's own motion would pass for the person's.
            places = footing.places[row] if grounded[row] and not camera.position_sigma else None
            walk = identity.state(Trail).walk(time, places, camera.position[2])

        seen, measured = Range.by_size(head_angles[row]), None
        if track.position is not None:
            measured = Range.by_tracker(camera.world_from_camera @ track.position, to_head)
        if measured is None and depth is not None:
            box = square_box(heads[row]) * len(depth) / len(view.frame.image)
            measured = seen.by_depth(depth, box, to_head @ camera.world_from_camera[:, 2])
        level = math.hypot(*to_head[:2]) + 1e-9  # from above, people look shorter
        if grounded[row] and body_angles[row] > STANDING * head_angles[row] * level**2:
            seen = seen.with_floor(footing.ranges[row] / level, footing.sigmas[row] / level)
        if whole[row]:
            seen = identity.state(Stature).steadied(time, seen, body_angles[row])
        best, walk = measured or seen, walk or _NO_WALK
        numbers.append((best.distance, best.sigma, walk.heading, walk.sigma))
        sources.append(best.source)
    distances, distance_sigmas, walk_headings, walk_sigmas = np.array(numbers).T
    return Places(distances, distance_sigmas, sources, walk_headings, walk_sigmas)
