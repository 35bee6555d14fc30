"""The networks as accelerators get them. The CPU runs them here."""

import numpy as np
import onnxruntime
import pytest

from head_body_pose.geometry.crops import Patch
from head_body_pose.models.full_precision import in_full_precision
from head_body_pose.models.sessions import Runtime, Session
from head_body_pose.models.store import PACKAGED

FILES = sorted(PACKAGED.glob("*/*.onnx"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_no_eight_bit_numbers_are_left_but_the_pixels(path):
    graph = in_full_precision(path).graph
    assert not {one.op_type for one in graph.node} & {"QuantizeLinear", "DequantizeLinear"}
    assert [one.op_type for one in graph.node if graph.input[0].name in one.input] == ["Cast"]
    assert all(one.data_type not in (one.INT8, one.UINT8) for one in graph.initializer)


@pytest.mark.parametrize(
    ("name", "box", "size", "output"),
    [
        ("network/body", (20, 20, 380, 510), (64, 128), "vectors"),
        ("network/head", (140, 25, 310, 195), (64, 64), "vectors"),
        ("people/detector", (-200, -100, 700, 600), (256, 192), "scores"),
    ],
)
def test_the_answers_are_those_of_the_cpus_networks(portrait, name, box, size, output):
    path = PACKAGED / f"{name}.onnx"
    crops = Patch.of_box(np.array(box, float), np.eye(2)).cut(portrait[0], *size)[None]
    floats = Session(onnxruntime.InferenceSession(in_full_precision(path).SerializeToString()))
    (found,), (wanted,) = floats.run([output], crops), Runtime().open(path).run([output], crops)
    assert np.linalg.norm(found - wanted) < 0.15 * np.linalg.norm(wanted)
