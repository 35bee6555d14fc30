"""Boxes, directions, eyes and attention, drawn on a copy of the image."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from head_body_pose.attention.targets import ELSEWHERE, PERSON, ROBOT
from head_body_pose.geometry.boxes import centre_of, intersection, size_of
from head_body_pose.geometry.camera import LEVEL_POSE
from head_body_pose.geometry.sight import sights_through
from head_body_pose.orientation.world import Orientation
from head_body_pose.pipeline import Result

BODY_COLOUR, HEAD_COLOUR, BRIDGED_COLOUR = (80, 220, 60), (0, 210, 255), (160, 160, 160)
FOCUS_COLOUR, GROUP_COLOUR = (205, 80, 255), (50, 100, 255)
DIAL_TILT = 0.5  # a dial is a circle on the floor, seen from above: its near side is lower
EYE_COLOUR, DARK, BLACK = (255, 240, 200), (40, 40, 40), (0, 0, 0)
FONT, GAP = cv2.FONT_HERSHEY_SIMPLEX, 3  # pixels
NEAR, FACE = 40, 0.85  # the pixels of a near head, and the share of its side that is kept clear
CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
PLACES = np.array([[0, -1], [1, -1], [-1, -1], [1, 0], [-1, 0], [1, 0.7], [-1, 0.7], [0, 1]])


def pixel_of(point: np.ndarray) -> tuple[int, int]:
    """Whole pixels, within what OpenCV can draw."""
    x, y = np.clip(point, -30_000, 30_000)
    return round(x), round(y)


def draw_arrow(
    image: np.ndarray, start: np.ndarray, step: np.ndarray, colour: tuple[int, ...], weight: int
) -> None:
    """With a black edge. `start`, `step` and `weight` are in pixels."""
    for ink, thickness in (((0, 0, 0), weight + 2), (colour, weight)):
        cv2.arrowedLine(
            image,
            pixel_of(start),
            pixel_of(start + step),
            ink,
            thickness,
            cv2.LINE_AA,
            tipLength=0.3,
        )


def _plain(text: str) -> str:
    return ascii(text[:12])[1:-1]


def draw_label(
    image: np.ndarray, text: str, corner: np.ndarray, colour: tuple[int, ...], scale: float = 0.4
) -> None:
    """The first 12 letters, from the lower left `corner` in pixels."""
    cv2.putText(
        image, _plain(text), pixel_of(corner), FONT, scale, colour, 1 + (scale > 0.7), cv2.LINE_AA
    )


class _Canvas:
    """A copy of the image, on which signs find room beside the faces and each other."""

    def __init__(self, image: np.ndarray, heads: np.ndarray) -> None:
        """`heads` are (N, 4) boxes in pixels."""
        self.image, self._original, self._size = image.copy(), image, np.array(image.shape[1::-1])
        self._taken, self._near = heads, heads[size_of(heads)[:, 0] > NEAR]
        self._letters = max(0.5, float(self._size.max()) / 1500)

    def room_by(self, box: np.ndarray, size: np.ndarray) -> np.ndarray:
        """The centre of the freest place for a sign of that size: above the box, or else by it."""
        centres = centre_of(box) + (size_of(box) / 2 + size / 2 + GAP) * PLACES
        centres = np.maximum(np.minimum(centres, self._size - size / 2), size / 2)
        signs = np.hstack([centres - size / 2, centres + size / 2])
        best = intersection(signs[:, None], self._taken).sum(1).argmin()
        self.take(centres[best], size)
        return np.asarray(centres[best])

    def take(self, centre: np.ndarray, size: np.ndarray) -> None:
        """Keep later signs off this place."""
        self._taken = np.vstack([self._taken, np.append(centre - size / 2, centre + size / 2)])

    def plate(self, text: str, box: np.ndarray, colour: tuple[int, ...]) -> None:
        """Dark letters on a plate of that colour, which can be read on any background."""
        size = np.add(cv2.getTextSize(_plain(text), FONT, self._letters, 1)[0], 2 * GAP)
        corner = self.room_by(box, size) - size / 2
        cv2.rectangle(self.image, pixel_of(corner), pixel_of(corner + size), colour, cv2.FILLED)
        draw_label(self.image, text, corner + np.array([GAP, size[1] - GAP]), BLACK, self._letters)

    def finished(self) -> np.ndarray:
        """With the near faces as they were, whatever has crossed them."""
        for box in self._near:
            half = FACE * size_of(box) / 2
            (x1, y1), (x2, y2) = (
                pixel_of(np.maximum(centre_of(box) + way * half, 0)) for way in (-1, 1)
            )
            self.image[y1:y2, x1:x2] = self._original[y1:y2, x1:x2]
        return self.image


def _draw_attention(image: np.ndarray, result: Result) -> None:
    """A line to the person, or a ring for the robot; and a bar under each group."""
    heads = {PERSON + person.head.track.id: person.head for person in result.people}
    for person, focus in zip(result.people, result.attention.foci):
        at, side = centre_of(person.head.box), min(size_of(person.head.box)[0], 4000)
        if focus in heads:
            ends = pixel_of(at), pixel_of(centre_of(heads[focus].box))
            cv2.line(image, *ends, FOCUS_COLOUR, 2, cv2.LINE_AA)
        elif focus == ROBOT:
            cv2.circle(image, pixel_of(at), round(0.72 * side), FOCUS_COLOUR, 2, cv2.LINE_AA)
    for group in result.attention.groups:
        boxes = np.array([heads[PERSON + name].track.box for name in group.people])
        low = min(boxes[:, 3].max() + 4, len(image) - 3)
        bar = np.array([[boxes[:, 0].min(), low], [boxes[:, 2].max(), low]])
        cv2.line(image, pixel_of(bar[0]), pixel_of(bar[1]), GROUP_COLOUR, 3)


def _draw_dial(
    image: np.ndarray, centre: np.ndarray, axes: np.ndarray, yaw: float, colour: tuple[int, ...]
) -> None:
    """`axes` are the scene's right and down in the image, as long as the dial's radius."""
    if not math.isnan(yaw):
        radius, turn = math.hypot(*axes[:, 0]), math.degrees(math.atan2(axes[1, 0], axes[0, 0]))
        radii = pixel_of(radius * np.array([1, DIAL_TILT]))
        cv2.ellipse(image, pixel_of(centre), radii, turn, 0, 360, colour, 1, cv2.LINE_AA)
        draw_arrow(image, centre, axes @ (math.sin(yaw), DIAL_TILT * math.cos(yaw)), colour, 2)


def _seen(yaw: float, pitch: float) -> np.ndarray:
    """A direction as the camera sees it: to the right and down."""
    return np.array([math.sin(yaw) * math.cos(pitch), math.sin(pitch)])


def _draw_face(
    image: np.ndarray, centre: np.ndarray, axes: np.ndarray, person: Orientation
) -> None:
    """A sketch in place of marks on the face itself: the nose's line, and the eyes if they show."""
    radius, (_, yaw, pitch, roll) = math.hypot(*axes[:, 0]), np.nan_to_num(person.angles)
    cv2.circle(image, pixel_of(centre), round(radius), DARK, cv2.FILLED, cv2.LINE_AA)
    cv2.circle(image, pixel_of(centre), round(radius), HEAD_COLOUR, 1, cv2.LINE_AA)
    rolled = axes @ _rolled(roll)
    for side in (-1, 1):
        eye = centre + rolled @ (0.4 * side, -0.28)
        colour = EYE_COLOUR if person.gaze else BRIDGED_COLOUR
        cv2.circle(
            image,
            pixel_of(eye),
            round((0.33 if person.gaze else 0.1) * radius),
            colour,
            cv2.FILLED,
            cv2.LINE_AA,
        )
        if person.gaze:
            # Small turns of the eyes matter, so they are drawn larger.
            pupil = eye + 0.22 * axes @ np.tanh(2.5 * _seen(person.gaze.yaw, person.gaze.pitch))
            cv2.circle(image, pixel_of(pupil), round(0.14 * radius), BLACK, cv2.FILLED, cv2.LINE_AA)
    draw_arrow(image, centre + rolled @ (0, 0.35), axes @ _seen(yaw, pitch), HEAD_COLOUR, 2)


def _rolled(roll: float) -> np.ndarray:
    """Counter-clockwise in an image, whose y is down."""
    return np.array([[math.cos(roll), math.sin(roll)], [-math.sin(roll), math.cos(roll)]])


def _draw_person(canvas: _Canvas, person: Orientation, upright: np.ndarray) -> None:
    image, box, head = canvas.image, person.head.track.box, person.head.box
    (body_yaw, yaw, pitch, roll), side = person.angles, size_of(head)[0]
    cv2.rectangle(image, pixel_of(box[:2]), pixel_of(box[2:]), BODY_COLOUR)
    corners = centre_of(head) + side / 2 * CORNERS @ (upright @ _rolled(np.nan_to_num(roll))).T
    colour = HEAD_COLOUR if person.head.detected else BRIDGED_COLOUR
    cv2.polylines(
        image, [np.array([*map(pixel_of, corners)], np.int32)], True, colour, 1, cv2.LINE_AA
    )

    radius = float(np.clip(1.3 * side, 16, 60))
    # Of someone very near, the box's middle is the face.
    below_chin = centre_of(head) + upright[:, 1] * (side / 2 + DIAL_TILT * radius + GAP)
    chest = max(centre_of(box), below_chin, key=lambda point: point @ upright[:, 1])
    canvas.take(chest, 2 * radius * np.array([1, DIAL_TILT]))
    _draw_dial(image, chest, radius * upright, body_yaw, BODY_COLOUR)
    if side > NEAR and abs(yaw) < math.pi / 2 + 0.3 and not math.isnan(pitch):
        radius = float(np.clip(0.25 * side, 18, 44))
        _draw_face(image, canvas.room_by(head, np.full(2, 2 * radius)), radius * upright, person)
    elif not math.isnan(yaw):
        radius = min(radius, 32)
        centre = canvas.room_by(head, 2 * radius * np.array([1, DIAL_TILT]))
        _draw_dial(image, centre, radius * upright, yaw, HEAD_COLOUR)


def _scaled(result: Result, scale: float) -> Result:
    image = cv2.resize(result.frame.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    people = []
    for person in result.people:
        track = replace(person.head.track, box=scale * person.head.track.box)
        head = replace(person.head, track=track, box=scale * person.head.box)
        people.append(replace(person, head=head))
    lens = result.lens.scaled_to(*image.shape[1::-1])
    return replace(result, frame=replace(result.frame, image=image), lens=lens, people=people)


def draw(result: Result, ids: Mapping[str, str] | None = None, scale: float = 1.0) -> np.ndarray:
    """Yaws are arrows on dials; down is toward the camera. A near face has a sketch beside it.

    `ids` replace the tracks' own. The image is resized by `scale` first, so that lines stay sharp.
    """
    result = result if scale == 1 else _scaled(result, scale)
    frame, attention = result.frame, result.attention
    heads = np.reshape([person.head.box for person in result.people], (-1, 4))
    canvas, centres = (
        _Canvas(frame.image, heads),
        centre_of(heads).clip(0, frame.image.shape[1::-1]),
    )
    _draw_attention(canvas.image, result)
    uprights = sights_through(centres, result.lens, frame.camera_pose or LEVEL_POSE).upright
    for person, upright in zip(result.people, uprights):
        _draw_person(canvas, person, upright)
    for person, head in zip(result.people, heads):
        own = person.head.track.id
        if name := (own if ids is None else ids.get(own, "")).removeprefix("person_"):
            canvas.plate(name, head, FOCUS_COLOUR if own == attention.partner else BODY_COLOUR)
    for head, focus in zip(heads, attention.foci):
        if focus not in (ROBOT, ELSEWHERE) and not focus.startswith(PERSON):
            canvas.plate(f"> {focus}", head, FOCUS_COLOUR)
    return canvas.finished()
