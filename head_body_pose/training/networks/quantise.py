"""Eight-bit convolutions, which take half the time of full-precision ones."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime import quantization

from head_body_pose.training.networks.architecture import CONTRAST, GREY

# The read-outs, and the decoding after them, keep their precision.
INNER = re.compile(r"/(stem|stages|laterals|mixers|decoder|heads\.\d\.0)")
SUMMARY = re.compile(r"/(pool|summary\.1)/")  # has eight bits too, without evening out
EVENING = 0.5  # the power of a channel's range that is moved into the weights
RESTORED = "_restored_"  # in the name of a node that undoes the evening out
_KEEPS_SCALE = ("Relu", "Add", "QuantizeLinear", "DequantizeLinear")


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, batches: Sequence[np.ndarray]) -> None:
        self._feeds = ({"crops": batch} for batch in batches)

    def get_next(self) -> Any:
        return next(self._feeds, None)


def _channel_ranges(model: Any, names: list[str], batches: Sequence[np.ndarray]) -> dict[str, Any]:
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(probe.SerializeToString())
    ranges = [
        [np.abs(maps).max((0, 2, 3)) for maps in session.run(names, {"crops": batch})]
        for batch in batches
    ]
    return {name: np.mean(seen, axis=0) for name, seen in zip(names, zip(*ranges))}


def streams_of(graph: Any) -> dict[str, set[str]]:
    """For each inner map, its stream: the maps that must share their channels' scales."""
    streams: dict[str, set[str]] = {}
    for node in graph.node:
        joined = [streams[name] for name in node.input if name in streams]
        starts = node.op_type == "Conv"
        if INNER.search(node.name) and (starts or (joined and node.op_type in _KEEPS_SCALE)):
            stream = {node.output[0]}.union(*([] if starts else joined))
            streams.update(dict.fromkeys(stream, stream))
    return streams


def _even_out(model: Any, batches: Sequence[np.ndarray]) -> None:
    """Rescale channels to like ranges, which changes no result.

    A map's channels share 256 levels, and a few of MobileNet's are far larger than the rest.
    """
    graph, streams = model.graph, streams_of(model.graph)
    inner = [node for node in graph.node if INNER.search(node.name)]
    rectified = {node.input[0] for node in inner if node.op_type == "Relu"}
    ranges = _channel_ranges(model, sorted(streams.keys() - rectified), batches)
    scales = {}
    pooled = {node.input[0] for node in graph.node if node.op_type == "GlobalAveragePool"}
    for name, stream in streams.items():
        if stream & pooled:  # restoring so wide a map would take longer than making it
            continue
        widest = np.max([ranges[one] for one in stream - rectified], axis=0)
        scales[name] = np.maximum(widest / widest.max(), 0.02) ** EVENING

    weights = {one.name: one for one in graph.initializer}

    def multiply(name: str, factors: np.ndarray) -> None:
        scaled = numpy_helper.to_array(weights[name]) * factors
        weights[name].CopyFrom(numpy_helper.from_array(scaled.astype("f4"), name))

    for node in list(graph.node):
        if node.op_type == "Conv":
            if (scale := scales.get(node.input[0])) is not None:
                depthwise = weights[node.input[1]].dims[1] == 1
                multiply(node.input[1], scale.reshape((-1, 1, 1, 1) if depthwise else (-1, 1, 1)))
            if (scale := scales.get(node.output[0])) is not None:
                multiply(node.input[1], 1 / scale[:, None, None, None])
                multiply(node.input[2], 1 / scale)
        elif node.output[0] not in scales:  # anything else gets the maps as they were
            for slot, name in enumerate(node.input):
                if name in scales:
                    node.input[slot] = restored = f"{node.name}{RESTORED}{slot}".replace("/", "_")
                    factor = numpy_helper.from_array(scales[name][:, None, None], f"{restored}_by")
                    graph.initializer.append(factor)
                    undo = helper.make_node("Mul", [name, factor.name], [restored], restored)
                    graph.node.insert(list(graph.node).index(node), undo)


def _take_bytes(graph: Any) -> None:
    """Let the first convolution read the pixels as they come, with an unused fourth channel.

    ONNX Runtime's fast eight-bit convolution needs a multiple of four channels.
    """
    makers = {name: node for node in graph.node for name in node.output}
    first = next(node for node in graph.node if node.op_type == "Conv")
    pixels, weights = (makers[name] for name in first.input[:2])
    node = makers[pixels.input[0]]
    while node is not None:
        earlier = makers.get(node.input[0])
        if node.op_type == "Transpose":
            node.input[0], pixels.input[0] = graph.input[0].name, node.output[0]
        else:
            graph.node.remove(node)
        node = earlier
    graph.input[0].type.tensor_type.shape.dim[3].dim_value = 4
    levels = next(one for one in graph.initializer if one.name == weights.input[0])
    padded = np.pad(numpy_helper.to_array(levels), ((0, 0), (0, 1), (0, 0), (0, 0)))
    levels.CopyFrom(numpy_helper.from_array(padded, levels.name))
    used = {name for node in graph.node for name in node.input}
    for unused in [one for one in graph.initializer if one.name not in used]:
        graph.initializer.remove(unused)
    del graph.value_info[:]


def quantise(path: Path, batches: Sequence[np.ndarray]) -> None:
    """In place. `batches` are typical inputs."""
    quantization.quant_pre_process(path, path, skip_symbolic_shape=True)
    model = onnx.load(path)
    _even_out(model, batches)
    nodes = model.graph.node
    pixels = next(node.input[0] for node in nodes if node.op_type == "Conv")
    as_bytes = {"scale": np.array(1 / CONTRAST, "f4"), "zero_point": np.array(GREY, "u1")}
    quantization.quantize_static(
        model,
        path,
        _Examples(batches),
        nodes_to_quantize=[
            node.name for node in nodes if INNER.search(node.name) or SUMMARY.search(node.name)
        ],
        per_channel=True,
        reduce_range=True,  # x86 processors without VNNI overflow on weights of all eight bits
        activation_type=quantization.QuantType.QUInt8,
        calibrate_method=quantization.CalibrationMethod.Percentile,
        extra_options={"CalibPercentile": 99.999, "TensorQuantOverrides": {pixels: [as_bytes]}},
    )
    # The quantiser declares operator sets that it does not use, and that Humble's runtime refuses.
    model = onnx.load(path)
    _take_bytes(model.graph)
    used = [one for one in model.opset_import if not one.domain]
    onnx.save(helper.make_model(model.graph, opset_imports=used, ir_version=7), path)
