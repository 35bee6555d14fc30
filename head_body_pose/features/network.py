"""Learned features: two compact networks, run by ONNX Runtime."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from head_body_pose.features.interface import Description, log_sizes
from head_body_pose.geometry.crops import Patch
from head_body_pose.models.sessions import Runtime

BODY_INPUT = (64, 128)  # width and height
HEAD_INPUT = (64, 64)
HEAD_MARGIN = 1.15
BODY_MARGIN = 1.1
HEAD_SIZE_UNIT = 0.2  # of the body patch's height
CANDIDATES, LOWEST_SCORE = 3, 0.04
BATCH = 16  # larger batches only take more memory


def body_patch(person: Patch) -> Patch:
    """What the body network sees: narrow boxes keep their shape, and wide ones are squeezed."""
    extent = person.extent[..., None, :]
    return person.grown(BODY_MARGIN * np.maximum(extent[..., 1:] * (0.5, 1) / extent, 1))


class _Network:
    def __init__(self, path: Path, size: tuple[int, int], runtime: Runtime) -> None:
        self._session, self._size = runtime.open(path), size

    def run(self, image: np.ndarray, patches: Patch) -> list[np.ndarray]:
        crops = patches.cut_each(image, *self._size)
        batches = [
            self._session.run(None, {"crops": crops[start : start + BATCH]})
            for start in range(0, len(crops), BATCH)
        ]
        return [np.concatenate(parts) for parts in zip(*batches)]


class NetworkScan:
    def __init__(self, network: _Network, image: np.ndarray, people: Patch) -> None:
        self._patches = body_patch(people)
        vectors, doubts, presence, self._cells = network.run(image, self._patches)
        self._bodies = Description(
            vectors, np.column_stack([doubts, log_sizes(people, 128)]), presence
        )

    def bodies(self) -> Description:
        return self._bodies

    def head_candidates(self) -> list[np.ndarray]:
        """The network scores each cell of its map, and zeroes all but the peaks."""
        order = np.argsort(-self._cells[..., 3])[:, :CANDIDATES, None]
        best = np.take_along_axis(self._cells, order, 1).astype(float)
        best[..., :2] = self._patches.to_image(best[..., :2].swapaxes(0, 1)).swapaxes(0, 1)
        best[..., 2] *= self._patches.extent[:, 1:]
        likely = best[..., 3] >= np.minimum(LOWEST_SCORE, best[:, :1, 3])
        return [own[kept] for own, kept in zip(best, likely)]


class NetworkFeatures:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self._body = _Network(folder / "body.onnx", BODY_INPUT, runtime)
        self._head = _Network(folder / "head.onnx", HEAD_INPUT, runtime)

    def scan(self, image: np.ndarray, people: Patch) -> NetworkScan:
        return NetworkScan(self._body, image, people)

    def heads(self, image: np.ndarray, heads: Patch) -> tuple[Description, np.ndarray]:
        vectors, doubts, presence = self._head.run(image, heads.grown(HEAD_MARGIN))
        return Description(
            vectors, np.column_stack([doubts, log_sizes(heads, 48)]), presence
        ), vectors
