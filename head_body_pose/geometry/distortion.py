"""Distortion coefficients as drivers send them, brought to OpenCV's two layouts."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from head_body_pose.errors import InputError

COEFFICIENT_COUNTS = {"plumb_bob": 5, "rational_polynomial": 8, "equidistant": 4}
# k1, k2, p1, p2, k3; with k4 to k6; with a thin prism's four; with a tilted sensor's two.
PINHOLE_COUNTS = (5, 8, 12, 14)
_FISHEYES = {"equidistant", "equi", "fisheye", "kannala_brandt", "kannala_brandt4"}
_PINHOLES = {"plumb_bob", "rational_polynomial", "radtan", "radial_tangential", "brown_conrady"}
# A decentred lens has thousandths. More comes of columns in another order, or of decimal commas.
LARGEST_TANGENTIAL = 0.5


def standard_distortion(
    model: str, coefficients: NDArray[np.float64]
) -> tuple[str, NDArray[np.float64]]:
    """ROS's name for the model, and its coefficients without the zeros that a driver added."""
    name, count = model.strip().lower().replace(" ", "_").replace("-", "_"), len(coefficients)
    if name in _FISHEYES:
        # Orbbec's driver leaves a fisheye's k1 to k4 in a pinhole's places.
        if count == 8 and not coefficients[[2, 3, 6, 7]].any():
            return "equidistant", coefficients[[0, 1, 4, 5]]
        if not coefficients[4:].any():
            return "equidistant", coefficients[:4]
    elif not coefficients.any():
        return "plumb_bob", coefficients[:5]
    elif name in _PINHOLES and (count < 5 or count in PINHOLE_COUNTS):
        if np.abs(coefficients[2:4]).max(initial=0) > LARGEST_TANGENTIAL:
            raise InputError(
                f"the tangential distortion is {coefficients[2:4].tolist()}, which no lens has; "
                "the order is k1, k2, p1, p2, k3"
            )
        needed = next(one for one in PINHOLE_COUNTS if not coefficients[one:].any())
        return "plumb_bob" if needed == 5 else "rational_polynomial", coefficients[:needed]
    raise InputError(
        f"cannot use distortion model {model!r} with {count} coefficients; equidistant has 4, "
        "and plumb_bob and rational_polynomial have 4, 5, 8, 12 or 14"
    )
