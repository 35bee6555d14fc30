from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from head_body_pose.errors import InputError
from head_body_pose.io.messages import images
from head_body_pose.io.messages.inputs import lens_of
from head_body_pose.io.messages.pairing import Pairing
from head_body_pose.io.messages.types import is_rectified

ENCODINGS = [
    "rgb8",
    "bgr8",
    "rgba8",
    "bgra8",
    "mono8",
    "mono16",
    "yuv422",
    "uyvy",
    "yuv422_yuy2",
    "yuyv",
    "nv21",
]
ENCODINGS += [f"bayer_{order}8" for order in ("rggb", "bggr", "gbrg", "grbg")]


def encoded(bgr, encoding, padding=1):
    """The message that a camera would send, and the picture that it stands for."""
    height, width = bgr.shape[:2]
    planes = dict(zip("bgra", [*bgr.transpose(2, 0, 1), np.full((height, width), 255, np.uint8)]))
    if encoding.startswith("mono"):
        rows = planes["g"] * np.uint16(257) if "16" in encoding else planes["g"].copy()
        bgr = np.dstack([planes["g"]] * 3)
    elif encoding.startswith("bayer"):
        rows = np.empty((height, width), np.uint8)
        for (row, column), colour in zip(np.ndindex(2, 2), encoding[6:10]):
            rows[row::2, column::2] = planes[colour][row::2, column::2]
    elif encoding.endswith("8"):
        rows = np.dstack([planes[colour] for colour in encoding[:-1]])
    else:
        bt601 = np.array([[25, 129, 66], [112, -74, -38], [-18, -94, 112]]) / 256
        y, u, v = (bgr @ bt601.T + (16, 128, 128)).round().astype(np.uint8).transpose(2, 0, 1)
        if encoding == "nv21":
            rows = np.vstack([y, np.dstack([v[::2, ::2], u[::2, ::2]]).reshape(-1, width)])
        else:
            chroma = np.dstack([u[:, ::2], v[:, ::2]]).reshape(-1, width)
            rows = np.dstack([y, chroma] if "yuy" in encoding else [chroma, y])
    rows = np.pad(rows.reshape(len(rows), -1).view(np.uint8), ((0, 0), (0, padding)))
    size = {"height": height, "width": width, "step": rows.shape[1]}
    return SimpleNamespace(encoding=encoding, is_bigendian=0, data=rows.tobytes(), **size), bgr


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_gives_the_scene_despite_row_padding(portrait, encoding):
    message, expected = encoded(portrait[0][:400], encoding)
    assert np.abs(images.to_bgr(message).astype(int) - expected).mean() < 4


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_cv_bridge_gives_the_same_pixels(portrait, encoding):
    if images.node_converter() is not images.with_cv_bridge:
        pytest.skip("cv_bridge is not installed, or not built for this NumPy")
    message, _ = encoded(portrait[0][:400], encoding)
    np.testing.assert_allclose(
        images.to_bgr(message, images.with_cv_bridge), images.to_bgr(message), atol=1
    )


@pytest.mark.parametrize("form", ["rgb8; jpeg compressed bgr8", "jpeg", ""])
def test_compressed_images_decode(portrait, form):
    message = SimpleNamespace(format=form, data=cv2.imencode(".jpg", portrait[0])[1].tobytes())
    assert np.abs(images.to_bgr(message).astype(int) - portrait[0]).mean() < 4


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data": b"short"}, "cannot be made of 5 bytes"),
        ({"encoding": "16UC1"}, "depth"),
        ({"width": 20_000}, "8192"),
        ({"format": "jpeg", "data": b"broken"}, "damaged"),
        ({"format": "16UC1; compressedDepth"}, "compressedDepth"),
    ],
)
def test_a_bad_image_is_named(portrait, change, cause):
    with pytest.raises(InputError, match=cause):
        images.to_bgr(SimpleNamespace(**vars(encoded(portrait[0], "bgr8")[0]) | change))


def test_binning_and_a_region_of_interest_keep_each_pixels_ray():
    def info(binning=0, **region):
        roi = SimpleNamespace(**{"x_offset": 0, "y_offset": 0, "width": 0, "height": 0} | region)
        k = [500, 0, 320, 0, 500, 240, 0, 0, 1]
        lens = {"k": k, "p": [0] * 12, "d": [-0.2, 0.05], "distortion_model": "plumb_bob"}
        return SimpleNamespace(
            width=640, height=480, roi=roi, binning_x=binning, binning_y=binning, **lens
        )

    whole = lens_of(info(), False)
    part = lens_of(info(2, x_offset=100, y_offset=50, width=400, height=300), False)
    np.testing.assert_allclose(
        part.rays(np.array([10.0, 20.0])), whole.rays(np.array([120.0, 90.0])), atol=1e-6
    )
    without_p = lens_of(info(), rectified=True)
    assert (without_p.matrix[0, 0], without_p.distortion.any()) == (500, False)
    (uncalibrated := info()).k = np.zeros(9)
    assert lens_of(uncalibrated, False) is lens_of(uncalibrated, True) is None


def test_a_topics_name_says_whether_it_is_rectified():
    rectified = ["/cam/image_rect", "/image_rect_color/compressed", "/zed/rgb/color/rect/image"]
    assert all(map(is_rectified, rectified))
    assert not any(map(is_rectified, ["/image_raw", "/direct/image", "/corrected", "/unrectified"]))


def paired(events):
    """Events are ("image" or "people", milliseconds); the result is pairs of milliseconds."""
    pairing, pairs = Pairing(), []
    for kind, at in events:
        stamp = SimpleNamespace(sec=at // 1000, nanosec=at % 1000 * 10**6)
        pairs += getattr(pairing, f"add_{kind}")(
            SimpleNamespace(header=SimpleNamespace(stamp=stamp), data=b"", at=at)
        )
    return [(image.at, people.at) for image, people in pairs]


@pytest.mark.parametrize("delay", [-50, 0, 300])
def test_slow_and_late_tracks_meet_their_own_image_on_every_loop(delay):
    timed = [(at, "image", at) for at in range(0, 990, 33)] + [
        (at + delay, "people", at) for at in range(0, 990, 99)
    ]
    events = [event[1:] for event in sorted(timed)]
    assert paired(events * 2) == [(at, at) for at in range(0, 990, 99)] * 2


def test_tracks_with_stamps_of_their_own_meet_the_nearest_image_or_none():
    assert paired(
        [("image", 0), ("people", 25), ("image", 33), ("people", 2033), ("image", 66)]
    ) == [(33, 25)]


def test_zero_stamps_pair_as_they_come():
    assert paired([("image", 0), ("people", 0)] * 3) == [(0, 0)] * 3
