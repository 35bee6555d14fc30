"""Whom the networks look at in a frame. The others keep their angles, and are only placed anew."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

import numpy as np

from head_body_pose.people.change import Thumbnail
from head_body_pose.people.view import View
from head_body_pose.world import Identity

SLACK = 1.1  # of the time between looks, so that jitter in the stamps costs no further look
# Seconds between looks at someone who is still, or who waits for their turn under overload. It is
# under the time for which the head tracker links its candidates.
LONGEST_PAUSE = 0.3
# A look at a few people costs little more than a look at one, so up to this many are looked at
# together. More take turns, so that no frame takes much longer than the others.
TOGETHER = 8
NEAREST = 3  # of such a crowd, and of the engaged in it: these are looked at in every frame
ONSET = 0.15  # seconds after a rest in which every frame is looked at, so that no glance is missed
SETTLING = 0.45  # seconds that the filters need after a movement; only then does a rest begin
MOVED = 0.03  # of a box's height
# Across and down: the cells in which a person's picture is compared. The upper third holds the
# head, and must not change at all. Below it, a moving hand may change this many.
CELLS, HEAD_ROWS, FIDGETING = (16, 32), 11, 24
# Someone far off who walks straight on waits for up to this many times as long.
FAR, STEADY_PAUSE = 128, 2.9  # pixels of a box's height


class _LastLook:
    """Where one person was at the last look, and their picture if they stood there."""

    def __init__(self) -> None:
        self.time = self.still_at = self._changed_at = -math.inf  # seconds
        self._place, self._velocity = complex(math.nan), complex(math.nan)  # pixels, x + iy
        self._picture: Thumbnail | None = None
        self._shape: tuple[int, ...] = ()  # of that image

    def _is_off(self, box: list[float], expected: complex) -> bool:
        return abs(_middle(box) - expected) > MOVED * (box[3] - box[1])

    def is_at_rest(self, time: float, image: np.ndarray, box: list[float]) -> bool:
        if not self._is_unchanged(image, box):
            self._changed_at = time
        elif time - self._changed_at > SETTLING:
            self.still_at = time
        return self.still_at == time

    def _is_unchanged(self, image: np.ndarray, box: list[float]) -> bool:
        if not self._picture or self._is_off(box, self._place) or image.shape != self._shape:
            return False
        changes = Thumbnail(image, self._picture.box, CELLS).changes(self._picture)
        return bool(not changes[:HEAD_ROWS].any() and changes.sum() <= FIDGETING)

    def walks_on(self, time: float, box: list[float]) -> bool:
        step = self._velocity * (time - self.time)
        is_walking = abs(step) > MOVED * (box[3] - box[1])
        return box[3] - box[1] < FAR and is_walking and not self._is_off(box, self._place + step)

    def note(self, time: float, image: np.ndarray, box: list[float]) -> None:
        self._picture = None if self._is_off(box, self._place) else Thumbnail(image, box, CELLS)
        self._velocity = (_middle(box) - self._place) / (time - self.time)
        self.time, self._place, self._shape = time, _middle(box), image.shape


def _middle(box: list[float]) -> complex:
    return complex(box[0] + box[2], box[1] + box[3]) / 2


class Looks:
    """For one stream of frames. Unless it is overloaded, the same frames give the same choices."""

    def __init__(self) -> None:
        self.engaged: Collection[str] = ()  # ids, which count as near
        self.overload = 1.0  # by this factor, the far people of a crowd wait longer for their turn
        self._time = -math.inf

    def choose(
        self, time: float, view: View, identities: Sequence[Identity], every: float
    ) -> list[int]:
        """The rows of those to look at, for a look at each in `every` seconds."""
        interval, self._time, rows = time - self._time, time, range(len(identities))
        if not every:
            return list(rows)
        image, boxes = view.frame.image, view.boxes.tolist()
        lasts = [one.state(_LastLook) for one in identities]
        # How old each last look will be at the next frame.
        ages = [time + min(interval, LONGEST_PAUSE) - last.time for last in lasts]
        if len(rows) <= TOGETHER:
            is_due = any(age > SLACK * every for age in ages)
            wanted = [
                row
                for row in rows
                if time - lasts[row].still_at < ONSET or (is_due and ages[row] > 0.8 * every)
                if ages[row] > STEADY_PAUSE * every or not lasts[row].walks_on(time, boxes[row])
            ]
        else:
            wanted = self._in_turns(boxes, identities, ages, interval, every)
        chosen = [
            row
            for row in wanted
            if not lasts[row].is_at_rest(time, image, boxes[row])
            or ages[row] > SLACK * LONGEST_PAUSE
        ]
        for row in chosen:
            lasts[row].note(time, image, boxes[row])
        return chosen

    def _in_turns(
        self,
        boxes: list[list[float]],
        identities: Sequence[Identity],
        ages: list[float],
        interval: float,
        every: float,
    ) -> list[int]:
        rows, pause = range(len(ages)), SLACK * min(every * self.overload, LONGEST_PAUSE)
        by_height = sorted(rows, key=lambda row: boxes[row][1] - boxes[row][3])
        engaged = [row for row in by_height if identities[row].id in self.engaged]
        near = {*by_height[:NEAREST], *engaged[:NEAREST]}
        far = sorted((row for row in rows if row not in near), key=lambda row: -ages[row])
        share = math.ceil(len(far) / max(1.0, pause // interval))
        return sorted(near.union(far[:share], (row for row in far if ages[row] > pause)))
