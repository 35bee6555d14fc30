"""What a frame and the frames before it say of where each person is and how they walk."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from head_body_pose.geometry.boxes import square_box, square_of
from head_body_pose.geometry.camera import CameraPose
from head_body_pose.geometry.ground import Footing, Trail, Walk, is_whole
from head_body_pose.geometry.ranging import Range, Source, Stature
from head_body_pose.geometry.sight import Sights
from head_body_pose.people.view import View
from head_body_pose.tracks import HeadBox
from head_body_pose.world import Identity

STANDING = 4.5  # head sides; a shorter box may end at a desk, not at the feet
_NO_WALK = Walk(0.0, math.inf)


@dataclass(frozen=True, eq=False)
class Places:
    """Of N people."""

    camera: CameraPose
    identities: Sequence[Identity]
    heads: Sequence[HeadBox]
    squares: np.ndarray  # (N, 3) the heads' centres and sides, in pixels
    sights: Sights  # through those
    body_bearings: np.ndarray  # (N,) from the person to the camera, in the world's floor plane
    distances: np.ndarray  # (N,) metres from the camera to the head
    distance_sigmas: np.ndarray  # (N,) metres
    sources: list[Source]  # what told each distance
    walk_yaws: np.ndarray  # (N,) radians from the line of sight
    walk_sigmas: np.ndarray  # (N,) radians; infinite for someone who is not seen to walk


def locate(
    time: float,
    view: View,
    identities: Sequence[Identity],
    boxes: Sequence[HeadBox],
    use_walks: bool = True,
) -> Places:
    """`time` is in seconds. The identities and the head boxes follow the view's tracks."""
    camera, depth = view.camera_pose, view.frame.depth
    heads = square_of(np.array([head.box for head in boxes]))
    sights = view.sights_through(heads[:, :2])
    whole, downs = is_whole(view.boxes, view.lens), view.patches.axes[..., 1]
    # Boxes tell of the floor only if the camera is calibrated and its own motion is known.
    has_floor = view.lens.calibrated and camera.fixed_world
    footing = Footing.of(view.boxes, downs, view.lens, camera) if has_floor else None
    to_heads, bearings = -sights.world_from_sight[..., 0], view.sights.bearing
    head_angles = (heads[:, 2] * sights.pixel_angle).tolist()
    body_angles = (np.hypot(*downs.T) * view.sights.pixel_angle).tolist()
    numbers, sources = [], []
    for row, (identity, track, to_head) in enumerate(zip(identities, view.tracks, to_heads)):
        stands = footing if whole[row] else None
        if track.velocity is not None:
            walk = Walk.along((camera.world_from_camera @ track.velocity).tolist())
        else:
            # Under a guessed pose, the robot's own motion would pass for the person's.
            places = stands.places[row] if stands and not camera.position_sigma else None
            walk = identity.state(Trail).walk(time, places, camera.position[2])

        seen, measured = Range.by_size(head_angles[row]), None
        if track.position is not None:
            measured = Range.by_tracker(camera.world_from_camera @ track.position, to_head)
        if measured is None and depth is not None:
            box = square_box(heads[row]) * len(depth) / len(view.frame.image)
            measured = seen.by_depth(depth, box, to_head @ camera.world_from_camera[:, 2])
        level = math.hypot(*to_head[:2]) + 1e-9  # from above, people look shorter
        if stands and body_angles[row] > STANDING * head_angles[row] * level**2:
            seen = seen.with_floor(stands.ranges[row] / level, stands.sigmas[row] / level)
        if whole[row]:
            seen = identity.state(Stature).steadied(time, seen, body_angles[row])
        best, walk = measured or seen, (use_walks and walk) or _NO_WALK
        numbers.append((best.distance, best.sigma, walk.heading, walk.sigma))
        sources.append(best.source)
    distances, distance_sigmas, walk_headings, walk_sigmas = np.array(numbers).T
    walk_yaws = np.isfinite(walk_sigmas) * (walk_headings - bearings)
    return Places(
        camera=camera,
        identities=identities,
        heads=boxes,
        squares=heads,
        sights=sights,
        body_bearings=bearings,
        distances=distances,
        distance_sigmas=distance_sigmas,
        sources=sources,
        walk_yaws=walk_yaws,
        walk_sigmas=walk_sigmas,
    )
