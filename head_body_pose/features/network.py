"""Learned features: two compact networks, run by ONNX Runtime."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from head_body_pose.features.interface import Description, log_sizes
from head_body_pose.geometry.crops import Patch
from head_body_pose.models.manifest import Manifest, NetworkFile
from head_body_pose.models.sessions import Runtime

CANDIDATES, LOWEST_SCORE = 3, 0.04  # a person's further peaks, and weaker ones, are never the head
BATCH = 16  # larger batches only take more memory
BODY_DETAIL, HEAD_DETAIL = 128, 48  # pixels of height from which more stop helping


def body_patch(person: Patch, margin: float) -> Patch:
    """What the body network sees: narrow boxes keep their shape, and wide ones are squeezed."""
    extent = person.extent[..., None, :]
    return person.grown(margin * np.maximum(extent[..., 1:] * (0.5, 1) / extent, 1))


class _Network:
    def __init__(self, folder: Path, listed: NetworkFile, runtime: Runtime) -> None:
        self._session, self._listed = runtime.open(folder / listed.file), listed
        self.margin = listed.margin

    def run(self, image: np.ndarray, patches: Patch) -> dict[str, np.ndarray]:
        listed = self._listed
        crops = patches.cut_each(image, listed.width, listed.height)
        batches = [
            self._session.run(listed.outputs, crops[start : start + BATCH])
            for start in range(0, len(crops), BATCH)
        ]
        return dict(zip(listed.outputs, map(np.concatenate, zip(*batches))))


def _described(outputs: dict[str, np.ndarray], sizes: np.ndarray) -> Description:
    cues = np.concatenate([outputs["doubts"], sizes[:, None]], axis=1)
    rivals = outputs.get("rivals", np.zeros((len(cues), 2)))
    return Description(outputs["vectors"], cues, outputs["presence"], rivals)


class NetworkScan:
    """The body network's look at the people in one image."""

    def __init__(self, network: _Network, image: np.ndarray, people: Patch) -> None:
        self._patches = body_patch(people, network.margin)
        outputs = network.run(image, self._patches)
        self._bodies = _described(outputs, log_sizes(people, BODY_DETAIL))
        self._cells = outputs["cells"]

    def bodies(self) -> Description:
        """One row for each person."""
        return self._bodies

    def head_candidates(self) -> list[np.ndarray]:
        """The network scores each cell of its map, and zeroes all but the peaks."""
        order = (-self._cells[..., 3]).argsort()[:, :CANDIDATES]
        best = self._cells[np.arange(len(order))[:, None], order].astype(float)
        best[..., :2] = self._patches.to_image(best[..., :2].swapaxes(0, 1)).swapaxes(0, 1)
        best[..., 2] *= self._patches.extent[:, 1:]
        likely = best[..., 3] >= np.minimum(LOWEST_SCORE, best[:, :1, 3])
        return [own[kept] for own, kept in zip(best, likely)]


class NetworkFeatures:
    """The networks that a folder's manifest lists."""

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        manifest = Manifest.read(folder)
        self._body = _Network(folder, manifest.body, runtime)
        self._head = _Network(folder, manifest.head, runtime)

    def scan(self, image: np.ndarray, people: Patch) -> NetworkScan:
        """Run the body network on each person's upright box."""
        return NetworkScan(self._body, image, people)

    def heads(self, image: np.ndarray, heads: Patch) -> tuple[Description, np.ndarray]:
        """Run the head network on each upright square. GLLiM reads the same vectors."""
        outputs = self._head.run(image, heads.grown(self._head.margin))
        return _described(outputs, log_sizes(heads, HEAD_DETAIL)), outputs["vectors"]
