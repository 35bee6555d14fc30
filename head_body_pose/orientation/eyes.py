"""Where the eyes of near faces look, from one image alone."""

from __future__ import annotations

import math

import numpy as np

from head_body_pose.geometry.crops import Patch
from head_body_pose.models.manifest import EYES, EyesManifest
from head_body_pose.models.store import ModelFolder

# Where the eyes begin to count, and where they count in full: by the head's side in pixels, and by
# its yaw. In between their weight grows evenly, so that nothing jumps as someone comes nearer.
SIDES, YAWS = (48.0, 80.0), (math.radians(85), math.radians(60))
BATCH = 16  # larger batches only take more memory
UNREAD = (math.nan, math.nan, math.nan, math.nan, 0.0)


def _ramp(value: float, ends: tuple[float, float]) -> float:
    return min(max((value - ends[0]) / (ends[1] - ends[0]), 0.0), 1.0)


class EyeReader:
    """One network finds a strip that holds both eyes, and another reads it."""

    def __init__(self, models: ModelFolder) -> None:
        self.manifest = listed = EyesManifest.read(folder := models.path / EYES)
        self._locator = models.runtime.open(folder / listed.locator.file)
        self._reader = models.runtime.open(folder / listed.reader.file)

    @classmethod
    def load(cls, models: ModelFolder) -> EyeReader | None:
        """None if the folder of models has no networks for the eyes."""
        return cls(models) if (models.path / EYES).is_dir() else None

    def read(self, image: np.ndarray, heads: Patch, yaws: np.ndarray) -> np.ndarray | None:
        """(N, 5) the gaze's yaw and pitch, their 90% half-widths, and its weight from 0 to 1.

        `heads` are upright squares, and angles are radians from the line of sight. A face that is
        far or turned away has NaN and no weight. If all are, the result is None.
        """
        sides = heads.extent[:, 1].tolist()
        if max(sides) <= SIDES[0]:
            return None
        weights = [
            _ramp(side, SIDES) * _ramp(abs(yaw), YAWS) for side, yaw in zip(sides, yaws.tolist())
        ]
        near, gazes = [row for row, one in enumerate(weights) if one > 0], [UNREAD] * len(sides)
        for start in range(0, len(near), BATCH):
            rows = near[start : start + BATCH]
            for row, gaze in zip(rows, self._gazes(image, heads[np.array(rows)])):
                gazes[row] = (*gaze, weights[row])
        return np.array(gazes) if near else None

    def _gazes(self, image: np.ndarray, heads: Patch) -> list[tuple[float, float, float, float]]:
        locator, reader = self.manifest.locator, self.manifest.reader
        heads = heads.grown(locator.margin)
        crops = heads.cut_each(image, locator.width, locator.height)
        (in_heads,) = self._locator.run(locator.outputs, crops)
        in_image = heads.axes @ in_heads
        strips = Patch(heads.centre + in_image[..., 2], in_image[..., :2])
        crops = strips.cut_each(image, reader.width, reader.height)
        (readings,) = self._reader.run(reader.outputs, crops)
        return list(map(self._upright, in_heads[..., 0].tolist(), readings.tolist()))

    def _upright(
        self, along: list[float], reading: list[float]
    ) -> tuple[float, float, float, float]:
        """One strip's reading as angles. The strip lies `along` the eyes, whatever the roll."""
        (offset_x, offset_y), (width_x, width_y) = self.manifest.offsets, self.manifest.widths
        x, y, scale_x, scale_y = reading
        x, y, roll = x + offset_x, y + offset_y, math.atan2(-along[1], along[0])
        cosine, sine, across, down = (
            math.cos(roll),
            math.sin(roll),
            width_x * scale_x,
            width_y * scale_y,
        )
        right, up = cosine * x - sine * y, sine * x + cosine * y
        ahead = math.sqrt(max(1 - x * x - y * y, 0.04))
        return (
            math.atan2(right, ahead),
            -math.atan2(up, math.hypot(right, ahead)),
            math.hypot(cosine * across, sine * down) / math.hypot(ahead, up),
            math.hypot(sine * across, cosine * down) / math.hypot(ahead, right),
        )
