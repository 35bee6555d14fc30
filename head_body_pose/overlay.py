"""Boxes, direction arrows and attention, drawn on a copy of the image."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from head_body_pose.attention.targets import ELSEWHERE, PERSON, ROBOT
from head_body_pose.geometry.angles import rotation_of
from head_body_pose.geometry.boxes import centre_of, size_of
from head_body_pose.geometry.camera import LEVEL_POSE
from head_body_pose.geometry.sight import sights_through
from head_body_pose.pipeline import Result
from head_body_pose.tracks import HeadBox

BODY_COLOUR, HEAD_COLOUR, BRIDGED_COLOUR = (80, 220, 60), (0, 210, 255), (160, 160, 160)
FOCUS_COLOUR, GROUP_COLOUR = (205, 80, 255), (50, 100, 255)
DIAL_TILT = 0.5  # a dial is a circle on the floor, seen from above: its near side is lower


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


def draw_label(image: np.ndarray, text: str, corner: np.ndarray, colour: tuple[int, ...]) -> None:
    """The first 12 letters, from the lower left `corner` in pixels."""
    plain = ascii(text[:12])[1:-1]
    cv2.putText(
        image, plain, pixel_of(corner), cv2.FONT_HERSHEY_SIMPLEX, 0.4, colour, 1, cv2.LINE_AA
    )


def _draw_attention(image: np.ndarray, result: Result) -> None:
    """A line to the person, a ring for the robot, or the target's name; a bar under each group."""
    heads = {PERSON + person.head.track.id: person.head for person in result.people}
    for person, focus in zip(result.people, result.attention.foci):
        box = person.head.box
        at, side = centre_of(box), min(size_of(box)[0], 4000)
        if focus in heads:
            cv2.line(
                image,
                pixel_of(at),
                pixel_of(centre_of(heads[focus].box)),
                FOCUS_COLOUR,
                1,
                cv2.LINE_AA,
            )
        elif focus == ROBOT:
            cv2.circle(image, pixel_of(at), round(0.8 * side), FOCUS_COLOUR, 2, cv2.LINE_AA)
        elif focus != ELSEWHERE and not focus.startswith(PERSON):
            draw_label(image, focus, box[[2, 3]] + (3, 0), FOCUS_COLOUR)
    for group in result.attention.groups:
        boxes = np.array([heads[PERSON + name].track.box for name in group.people])
        low = min(boxes[:, 3].max() + 4, len(image) - 3)
        ends = np.array([[boxes[:, 0].min(), low], [boxes[:, 2].max(), low]])
        cv2.line(image, pixel_of(ends[0]), pixel_of(ends[1]), GROUP_COLOUR, 3)


def _draw_boxes(
    image: np.ndarray, heads: list[HeadBox], ids: Mapping[str, str] | None
) -> np.ndarray:
    image = image.copy()
    for head in heads:
        person, colour = head.track.box, HEAD_COLOUR if head.detected else BRIDGED_COLOUR
        cv2.rectangle(image, pixel_of(person[:2]), pixel_of(person[2:]), BODY_COLOUR)
        cv2.rectangle(image, pixel_of(head.box[:2]), pixel_of(head.box[2:]), colour)
        name = head.track.id if ids is None else ids.get(head.track.id, "")
        draw_label(image, name.removeprefix("person_"), person[[0, 3]] + (2, -3), BODY_COLOUR)
    return image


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
    """Yaws are arrows on dials; down is toward the camera. A large head shows its nose's line.

    `ids` replace the tracks' own. The image is resized by `scale` first, so that lines stay sharp.
    """
    result = result if scale == 1 else _scaled(result, scale)
    image = _draw_boxes(result.frame.image, [person.head for person in result.people], ids)
    _draw_attention(image, result)
    for person in result.people:
        box, head, (body_yaw, yaw, pitch, _) = person.head.track.box, person.head.box, person.angles
        at = centre_of(head).clip(0, image.shape[1::-1])
        upright = sights_through(
            at[None], result.lens, result.frame.camera_pose or LEVEL_POSE
        ).upright[0]
        side = size_of(head)[0]
        radius, weight = float(np.clip(1.3 * side, 16, 80)), 2 + int(side > 60)
        dials = [
            (centre_of(box), body_yaw, BODY_COLOUR),
            (at - upright[:, 1] * (side + radius) / 2, yaw, HEAD_COLOUR),
        ]
        if side > 40 and not math.isnan(pitch):
            nose = rotation_of([yaw, pitch, 0.0])[1:, 0] * (1, -1)
            draw_arrow(image, at, upright @ nose * side, HEAD_COLOUR, weight)
            dials.pop()
        for centre, angle, colour in dials:
            centre = np.maximum(centre, (0, DIAL_TILT * radius))  # a head may touch the top edge
            if not math.isnan(angle):
                axes = pixel_of(radius * np.array([1, DIAL_TILT]))
                turn = math.degrees(math.atan2(upright[1, 0], upright[0, 0]))
                cv2.ellipse(image, pixel_of(centre), axes, turn, 0, 360, colour, 1, cv2.LINE_AA)
                draw_arrow(
                    image,
                    centre,
                    upright @ (math.sin(angle), DIAL_TILT * math.cos(angle)) * radius,
                    colour,
                    weight,
                )
    return image
