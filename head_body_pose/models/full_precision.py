"""A network without its eight-bit steps, for accelerators.

Eight bits suit a CPU. TensorRT takes no unsigned ones, and other providers run them slower.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper


def constants_of(graph: onnx.GraphProto) -> dict[str, np.ndarray]:
    """Copies by name, with eight-bit weights also as the numbers that they stand for."""
    known = {one.name: numpy_helper.to_array(one).copy() for one in graph.initializer}
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in known:
            levels, step, zero = (known[name].astype(np.float32) for name in node.input)
            known[node.output[0]] = ((levels.T - zero) * step).T
    return known


def in_full_precision(path: Path) -> onnx.ModelProto:
    """The same weights as floats. Pixels still come as bytes, and become floats at once."""
    model = onnx.load(path)
    graph, pixels = model.graph, model.graph.input[0].name
    constants = constants_of(graph)
    nodes = [helper.make_node("Cast", [pixels], ["floats"], to=onnx.TensorProto.FLOAT)]
    same, rounded = {pixels: "floats"}, set()
    for node in graph.node:
        source, result = node.input[0] if node.input else "", node.output[0]
        node.input[:] = [same.get(name, name) for name in node.input]
        if node.op_type not in ("QuantizeLinear", "DequantizeLinear"):
            nodes.append(node)
            continue
        if source in constants:
            continue
        zero = constants[node.input[2]].astype(np.float32)
        if node.op_type == "QuantizeLinear":
            # Rounding also clips, and the quantiser has left out each ReLU that this replaces.
            rounded.add(result)
            if zero:
                same[result] = node.input[0]
            else:
                nodes.append(helper.make_node("Relu", node.input[:1], [result]))
        elif source in rounded:
            same[result] = node.input[0]
        else:  # the pixels
            constants[f"{result}_zero"] = zero
            nodes += [
                helper.make_node("Sub", [node.input[0], f"{result}_zero"], [f"{result}_centred"]),
                helper.make_node("Mul", [f"{result}_centred", node.input[1]], [result]),
            ]
    used = sorted({name for node in nodes for name in node.input} & constants.keys())
    weights = [numpy_helper.from_array(constants[name], name) for name in used]
    model.graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, weights))
    return model
