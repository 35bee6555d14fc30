"""A network without its eight-bit steps, for accelerators.

Eight bits suit a CPU. TensorRT takes no unsigned ones, and other providers run them slower.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper


def in_full_precision(path: Path) -> onnx.ModelProto:
    """The same weights as floats. Pixels still come as bytes, and become floats at once."""
    model = onnx.load(path)
    graph, pixels = model.graph, model.graph.input[0].name
    constants = {one.name: numpy_helper.to_array(one) for one in graph.initializer}
    nodes = [helper.make_node("Cast", [pixels], ["floats"], to=onnx.TensorProto.FLOAT)]
    same, rounded = {pixels: "floats"}, set()
    for node in graph.node:
        source, result = node.input[0] if node.input else "", node.output[0]
        node.input[:] = [same.get(name, name) for name in node.input]
        if node.op_type not in ("QuantizeLinear", "DequantizeLinear"):
            nodes.append(node)
            continue
        step, zero = (constants[name].astype(np.float32) for name in node.input[1:])
        if source in constants:
            constants[result] = ((constants[source].T - zero) * step).T.astype(np.float32)
        elif node.op_type == "QuantizeLinear":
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
