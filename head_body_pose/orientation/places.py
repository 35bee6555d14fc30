"""What a frame and the frames before it say of where each person is and how they walk."""

from __future__ import annotations

import math

import numpy as np

from head_body_pose.frames import View
from head_body_pose.geometry.ground import Footing, Trail, Walk, is_whole
from head_body_pose.geometry.ranging import Range, Stature
from head_body_pose.geometry.sight import Sights
from head_body_pose.tracks import TrackStates

STANDING = 4.5  # head sides; a shorter box may end at a desk, not at the feet


class Places:
    def __init__(self) -> None:
        self._states = TrackStates(lambda: (Trail(), Stature()))

    def skip(self, stamp: float) -> None:
        """A frame without people."""
        self._states.advance(stamp, [])

    def update(
        self, view: View, head_boxes: np.ndarray, sights: Sights
    ) -> list[tuple[Walk | None, Range]]:
        """`sights` go through the heads."""
        stamp, camera, depth = view.frame.stamp, view.camera_pose, view.frame.depth
        whole, downs = is_whole(view.boxes, view.lens), view.patches.axes[..., 1]
        # Boxes tell of the floor only if the camera is calibrated and its own motion is known.
        grounded = whole & view.lens.calibrated & camera.fixed_world
        footing = Footing.of(view.boxes, downs, view.lens, camera)
        head_angles = (head_boxes[:, 2] - head_boxes[:, 0]) * sights.pixel_angle
        body_angles = np.hypot(*downs.T) * view.body_sights.pixel_angle
        found = []
        for row, (trail, stature) in enumerate(self._states.advance(stamp, view.tracks)):
            track, to_head = view.tracks[row], -sights.world_from_sight[row, :, 0]
            if track.velocity is not None:
                walk = Walk.along(camera.world_from_camera @ track.velocity)
            else:
                places = footing.places[row] if grounded[row] else None
                walk = trail.walk(stamp, places, camera.position[2])

            seen, measured = Range.by_size(float(head_angles[row])), None
            if track.position is not None:
                measured = Range.by_tracker(camera.world_from_camera @ track.position, to_head)
            if measured is None and depth is not None:
                box = head_boxes[row] * len(depth) / len(view.frame.image)
                measured = seen.by_depth(depth, box, to_head @ camera.world_from_camera[:, 2])
            level = math.hypot(*to_head[:2]) + 1e-9  # from above, people look shorter
            if grounded[row] and body_angles[row] > STANDING * head_angles[row] * level**2:
                seen = seen.with_floor(footing.ranges[row] / level, footing.spreads[row] / level)
            if whole[row]:
                seen = stature.steadied(stamp, seen, body_angles[row])
            found.append((walk, measured or seen))
        return found
