"""A rig's overlay: each camera's view, beside a plan of the room from above."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from head_body_pose import overlay
from head_body_pose.attention.targets import PERSON, ROBOT
from head_body_pose.geometry.angles import unit_vectors
from head_body_pose.overlay import draw_arrow, draw_label, pixel_of
from head_body_pose.pipeline import Result
from head_body_pose.rig.stage import RigResult

TILE = 480  # pixels along a view's longer side
MARGIN = 1.0  # metres around all that the plan has shown
BESIDE = np.array([8, -6])  # pixels from a place to its name
FLOOR, GRID, INK = (32, 32, 32), (56, 56, 56), (230, 230, 230)


class RigOverlay:
    """Every picture has the size of the first. The plan grows to hold whoever comes."""

    def __init__(self, cameras: Sequence[str]) -> None:
        self._cameras = cameras
        self._rows = math.isqrt(len(cameras) + 2) if len(cameras) > 1 else 1
        self._tile: tuple[int, int] | None = None  # width and height
        self._low, self._high = np.full(2, np.inf), np.full(2, -np.inf)

    def draw(self, result: RigResult, views: Mapping[int, Result]) -> np.ndarray:
        """8-bit BGR. `views` are the running cameras' results, by their places in the rig."""
        if self._tile is None:
            size = np.max([one.frame.image.shape[1::-1] for one in views.values()], axis=0)
            self._tile = pixel_of(size * TILE / size.max())
        (width, height), columns = self._tile, math.ceil(len(self._cameras) / self._rows)
        mosaic = np.zeros((self._rows * height, columns * width, 3), np.uint8)
        for camera, name in enumerate(self._cameras):
            row, column = divmod(camera, columns)
            tile = mosaic[row * height :, column * width :][:height, :width]
            if view := views.get(camera):
                ids = {own: id for (at, own), id in result.fused.ids.items() if at == camera}
                scale = min(np.divide(self._tile, view.frame.image.shape[1::-1]))
                image = overlay.draw(view, ids, scale)[:height, :width]
                tile[: len(image), : image.shape[1]] = image
            tile[:18, : 10 + 8 * len(name[:12])] = FLOOR
            draw_label(tile, name, np.array([4, 13]), INK)
        return np.hstack([mosaic, self._plan(result, len(mosaic))])

    def _plan(self, result: RigResult, side: int) -> np.ndarray:
        """x is to the right and y is up, with a line every metre."""
        people, room, views = result.fused.people, result.room, result.instant.views
        things = {one.name: one.position for one in room.targets}
        things |= {ROBOT: room.robot} if np.isfinite(room.robot).all() else {}
        heads = {PERSON + one.id: at for one, at in zip(people.identities, people.positions)}
        places = [*things.values(), *heads.values(), *(one.pose.position for one in views)]
        floor = np.array(places)[:, :2]
        self._low = np.minimum(self._low, np.floor(floor.min(0) - MARGIN))
        self._high = np.maximum(self._high, np.ceil(floor.max(0) + MARGIN))
        middle, metres = (self._low + self._high) / 2, (self._high - self._low).max()
        scale, image = np.array([1, -1]) * side / metres, np.full((side, side, 3), FLOOR, np.uint8)

        def on_plan(place: np.ndarray) -> np.ndarray:
            pixels: np.ndarray = side / 2 + (place[:2] - middle) * scale
            return pixels

        for metre in range(int(metres) + 1 if metres < side / 4 else 0):
            x, y = pixel_of(on_plan(np.ceil(middle - metres / 2) + metre))
            image[:, x : x + 1] = image[y : y + 1] = GRID
        for view in views:
            at, ahead = on_plan(view.pose.position), view.pose.world_from_camera[:2, 2]
            draw_arrow(image, at, 24 * ahead * (1, -1), INK, 1)
            draw_label(image, self._cameras[view.camera], at + BESIDE, INK)
        for name, place in things.items():
            cv2.circle(image, pixel_of(on_plan(place)), 5, overlay.FOCUS_COLOUR, 2, cv2.LINE_AA)
            draw_label(image, name, on_plan(place) + BESIDE, overlay.FOCUS_COLOUR)
        for group in result.attention.groups:
            centre, radius = (
                pixel_of(on_plan(np.array(group.centre))),
                round(group.radius * scale[0]),
            )
            cv2.circle(image, centre, radius, overlay.GROUP_COLOUR, 1, cv2.LINE_AA)
        for row, focus in enumerate(result.attention.foci):
            at = on_plan(people.positions[row])
            if focus in things | heads:
                ends = pixel_of(at), pixel_of(on_plan((things | heads)[focus]))
                cv2.line(image, *ends, overlay.FOCUS_COLOUR, 1, cv2.LINE_AA)
            for heading, length, colour in (
                (people.body_headings[row], 34, overlay.BODY_COLOUR),
                (people.head_headings[row], 22, overlay.HEAD_COLOUR),
            ):
                if not math.isnan(heading):
                    draw_arrow(image, at, length * unit_vectors(-heading), colour, 2)
            cv2.circle(image, pixel_of(at), 4, INK, -1, cv2.LINE_AA)
            draw_label(image, people.identities[row].id.removeprefix("person_"), at + BESIDE, INK)
        return image
