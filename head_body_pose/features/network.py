"""Learned features: two compact networks, run by ONNX Runtime."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import onnxruntime

from head_body_pose.errors import InputError
from head_body_pose.features.interface import Description, log_sizes
from head_body_pose.geometry.crops import Patch

BODY_INPUT = (64, 128)  # width and height
HEAD_INPUT = (64, 64)
HEAD_MARGIN = 1.15
BODY_MARGIN = 1.1
HEAD_SIZE_UNIT = 0.2  # of the body patch's height
CANDIDATES, LOWEST_SCORE = 3, 0.04
BATCH = 16  # larger batches only take more memory


def body_patch(person: Patch) -> Patch:
    """What the body network sees: narrow boxes keep their shape, and wide ones are squeezed."""
    width, height = person.extent
    return person.grown(BODY_MARGIN * np.array([max(1.0, height / 2 / width), 1.0]))


class _Network:
    def __init__(self, path: Path, size: tuple[int, int], threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(
                str(path), options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(f"{path}: cannot load this network ({error})") from error
        self._size = size

    def run(self, image: np.ndarray, patches: list[Patch]) -> list[np.ndarray]:
        crops = np.array([patch.cut(image, *self._size) for patch in patches])
        batches = [
            self._session.run(None, {"crops": crops[start : start + BATCH]})
            for start in range(0, len(crops), BATCH)
        ]
        return [np.concatenate(parts) for parts in zip(*batches)]


class NetworkScan:
    def __init__(self, network: _Network, image: np.ndarray, people: list[Patch]) -> None:
        self._patches = [body_patch(person) for person in people]
        vectors, doubts, presence, self._cells = network.run(image, self._patches)
        self._bodies = Description(
            vectors, np.column_stack([doubts, log_sizes(people, 128)]), presence
        )

    def bodies(self) -> Description:
        return self._bodies

    def head_candidates(self) -> list[np.ndarray]:
        """The network scores each cell of its map, and zeroes all but the peaks."""
        found = []
        for patch, cells in zip(self._patches, self._cells):
            best = cells[np.argsort(-cells[:, 3])[:CANDIDATES]].astype(float)
            best = best[best[:, 3] >= min(LOWEST_SCORE, best[0, 3])]
            best[:, :2] = patch.to_image(best[:, :2])
            best[:, 2] *= patch.extent[1]
            found.append(best)
        return found


class NetworkFeatures:
    def __init__(self, folder: Path, threads: int = 1) -> None:
        self._body = _Network(folder / "body.onnx", BODY_INPUT, threads)
        self._head = _Network(folder / "head.onnx", HEAD_INPUT, threads)

    def scan(self, image: np.ndarray, people: list[Patch]) -> NetworkScan:
        return NetworkScan(self._body, image, people)

    def heads(self, image: np.ndarray, heads: list[Patch]) -> tuple[Description, np.ndarray]:
        vectors, doubts, presence = self._head.run(
            image, [head.grown(HEAD_MARGIN) for head in heads]
        )
        return Description(
            vectors, np.column_stack([doubts, log_sizes(heads, 48)]), presence
        ), vectors
