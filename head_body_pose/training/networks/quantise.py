"""Eight-bit convolutions, which take half the time of full-precision ones."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnxruntime import quantization


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, batches: Iterable[np.ndarray]) -> None:
        self._feeds = ({"crops": batch} for batch in batches)

    def get_next(self) -> Any:
        return next(self._feeds, None)


def quantise(path: Path, batches: Iterable[np.ndarray]) -> None:
    """In place. The read-outs, and the decoding after them, keep their precision."""
    quantization.quant_pre_process(path, path, skip_symbolic_shape=True)
    inner = [
        node.name
        for node in onnx.load(path).graph.node
        if any(
            part in node.name
            for part in (
                "/stem/",
                "/stages",
                "/blocks",
                "/laterals",
                "/mixers",
                "/decoder",
                "/heads.0.0",
                "/heads.1.0",
                "/heads.2.0",
            )
        )
    ]
    quantization.quantize_static(
        path,
        path,
        _Examples(batches),
        nodes_to_quantize=inner,
        per_channel=True,
        reduce_range=True,  # processors without VNNI overflow on weights of all eight bits
        activation_type=quantization.QuantType.QUInt8,
        calibrate_method=quantization.CalibrationMethod.Percentile,
        extra_options={"CalibPercentile": 99.995},
    )
