"""Every way in which a camera or a file holds a picture, or depth, gives the same one."""

import struct
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from head_body_pose.commands.main import main
from head_body_pose.errors import InputError
from head_body_pose.io.bags.definitions import MESSAGES
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.bags.topics import CameraTopics, find_topics
from head_body_pose.io.bags.writer import BagWriter, record_of
from head_body_pose.io.files.footage import Footage
from head_body_pose.io.files.pictures import load_picture
from head_body_pose.io.messages import types
from head_body_pose.io.messages.images import to_bgr, to_metres
from test.files.making import grey, run, write_video

HEADER = MESSAGES.header(10**9, "camera")


@pytest.fixture
def colour(portrait):
    return portrait[0][::4, ::4].copy()


def raw(pixels, encoding):
    size = {"height": len(pixels), "width": pixels.shape[1], "step": pixels[0].nbytes}
    data, big = np.frombuffer(pixels.tobytes(), np.uint8), pixels.dtype.byteorder == ">"
    return MESSAGES.build(
        types.RAW, header=HEADER, encoding=encoding, is_bigendian=big, data=data, **size
    )


def compressed(data, kind):
    data = np.frombuffer(data, np.uint8)
    return MESSAGES.build(types.COMPRESSED, header=HEADER, format=kind, data=data)


def png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


def bag_of(path, **messages):
    with closing(BagWriter(path := Path(path))) as bag:
        bag.write(record_of(name, 10**9, message) for name, message in messages.items())
    return path


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_any_number_of_bits_in_sixteen_gives_the_same_picture(colour, tmp_path, bits):
    deep = colour.astype(np.uint16) << bits - 8
    deep[3, 3], colour[3, 3] = 65535, 255  # a reflector
    green, mosaic = deep[..., 1].copy(), "bayer_rggb"
    (tmp_path / "a.png").write_bytes(png(deep))
    cv2.imwrite(str(tmp_path / "a.tif"), green)
    for found in (
        to_bgr(raw(deep, "bgr16")),
        to_bgr(raw(deep[..., ::-1].astype(">u2"), "rgb16")),
        to_bgr(raw(deep, "16UC3")),
        load_picture(tmp_path / "a.png"),
    ):
        np.testing.assert_array_equal(found, colour)
    for found in (
        to_bgr(raw(green, "mono16")),
        to_bgr(raw(green, "16UC1"), topic="/camera/image_raw"),
        to_bgr(compressed(png(green), "mono16; png compressed")),
        load_picture(tmp_path / "a.tif"),
    ):
        np.testing.assert_array_equal(found, colour[..., [1, 1, 1]])
    np.testing.assert_array_equal(
        to_bgr(raw(green, f"{mosaic}16")), to_bgr(raw(colour[..., 1], f"{mosaic}8"))
    )


def test_a_thermal_image_is_taken_off_its_pedestal(colour):
    found = to_bgr(raw(8000 + colour[..., 1].astype(np.uint16), "mono16"))
    assert np.abs(found[..., 0].astype(int) - colour[..., 1]).max() < 12


def test_infrared_and_four_channels_in_a_bag_give_the_rows_of_a_plain_image(folder, colour):
    def rows(name, topic, pixels, encoding, *options):
        found = run(bag_of(name, **{topic: raw(pixels, encoding)}), "--tracks=tracks.txt", *options)
        assert found[0]["head_yaw"]
        return found

    green = colour[..., 1].astype(np.uint16)
    plain = rows("a", "/image", colour[..., 1], "mono8")
    assert rows("b", "/depth_camera/ir/image_raw", 4 * green, "16UC1") == plain
    assert rows("c", "/image", 16 * green, "16UC1", "--image-topic=/image") == plain
    with_alpha = cv2.cvtColor(colour, cv2.COLOR_BGR2BGRA)
    assert rows("d", "/image", with_alpha, "8UC4") == rows("e", "/image", colour, "bgr8")


def test_depth_is_no_picture_and_infrared_is_no_depth(tmp_path, colour):
    sixteen = raw(colour[..., 1].astype(np.uint16), "16UC1")
    with pytest.raises(InputError, match="depth image"):
        to_bgr(sixteen, topic="/camera/depth/image_raw")
    topics = {"/rgb/image": raw(colour, "bgr8"), "/ir/image": sixteen, "/depth/image": sixteen}
    topics["/depth/image/compressedDepth"] = compressed(b"", "16UC1; compressedDepth")
    with closing(Bag(bag_of(tmp_path / "a", **topics), pytest.fail)) as bag:
        assert find_topics(bag, CameraTopics()) == CameraTopics("/rgb/image", depth="/depth/image")


@pytest.mark.parametrize("suffix", [".jpg", ".JPEG", ".png", ".webp", ".tif"])
@pytest.mark.parametrize(("note", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_a_photo_is_turned_as_its_exif_says(tmp_path, colour, suffix, note, turns):
    upright, exif = colour[:, :96], Image.Exif()
    exif[0x0112] = note
    photo = tmp_path / f"photo{suffix}"
    Image.fromarray(np.rot90(upright[..., ::-1], turns)).save(photo, exif=exif)
    (shot,) = Footage(photo).shots()
    assert cv2.absdiff(shot.image, upright).mean() < 10


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_phones_video_is_turned_as_its_note_says(tmp_path, colour, degrees):
    upright = colour[:, :96]
    video = write_video(tmp_path / "a.mov", [np.rot90(upright, degrees // 90).copy()])
    cos, sin = (round(65536 * one(np.radians(degrees))) for one in (np.cos, np.sin))
    content = bytearray(video.read_bytes())
    struct.pack_into(">5i", content, content.index(b"tkhd") + 44, cos, sin, 0, -sin, cos)
    video.write_bytes(content)
    (shot,) = Footage(video).shots()
    assert cv2.absdiff(shot.image, upright).mean() < 15


def rvl(values):
    """Wilson's encoder, one value at a time."""
    numbers, previous, rest = [], 0, values.ravel().tolist()
    while rest:
        zeros = next((at for at, one in enumerate(rest) if one), len(rest))
        count = [*rest[zeros:], 0].index(0)
        numbers += zeros, count
        for one in rest[zeros : zeros + count]:
            numbers.append(2 * (one - previous) if one >= previous else 2 * (previous - one) - 1)
            previous = one
        rest = rest[zeros + count :]
    digits = ""
    for number in numbers:
        lowest_first = [int(digit) for digit in reversed(f"{number:o}")]
        digits += "".join(f"{8 + one:x}" for one in lowest_first[:-1]) + str(lowest_first[-1])
    words = [int(digits[at : at + 8].ljust(8, "0"), 16) for at in range(0, len(digits), 8)]
    return struct.pack(f"<{2 + len(words)}I", *values.shape[::-1], *words)


@pytest.mark.parametrize(("name", "encode"), [("", png), (" png", png), (" rvl", rvl)])
def test_compressed_depth_is_in_metres(name, encode):
    metres = np.random.default_rng(0).uniform(0.5, 9, (12, 16))
    metres[metres % 1 < 0.3] = 0
    whole = compressed(
        bytes(12) + encode((1000 * metres).astype("u2")), f"16UC1; compressedDepth{name}"
    )
    np.testing.assert_allclose(to_metres(whole), metres, atol=0.0011)
    scale, offset = 10100, -1009  # by the transport's defaults
    inverse = np.where(metres, scale / (metres + 1e-9) + offset, 0).astype("u2")
    data = struct.pack("<iff", 0, scale, offset) + encode(inverse)
    found = to_metres(compressed(data, f"32FC1; compressedDepth{name}"))
    np.testing.assert_allclose(found, np.where(metres, metres, np.nan), atol=0.01)
    with pytest.raises(InputError, match="damaged"):
        to_metres(compressed(data[:90], f"32FC1; compressedDepth{name}"))


def test_compressed_depth_in_a_bag_gives_the_range_of_raw_depth(folder, colour):
    image, options = {"/image": raw(colour, "bgr8")}, ["--tracks=tracks.txt"]
    by_size = float(run(bag_of("none", **image), *options)[0]["head_z"])
    depth = np.full((128, 128), millimetres := round(1200 * by_size), np.uint16)
    for name, message in {
        "depth": raw(depth, "16UC1"),
        "compressedDepth": compressed(bytes(12) + png(depth), "16UC1; compressedDepth png"),
        "compressed": compressed(png(depth), "16UC1; png compressed"),
    }.items():
        (row,) = run(bag_of(name, **image, **{f"/aligned/{name}": message}), *options)
        assert float(row["head_z"]) == pytest.approx(millimetres / 1000 + 0.09, abs=0.02)


def test_pack_fails_if_every_picture_is_too_large(folder, caplog, capsys):
    Path("wide").mkdir()
    cv2.imwrite("wide/1.png", grey(0, (2, 16000)))
    assert main(["pack", "wide", "--fps=1", "--out=a.mcap"]) == 2
    assert ("1 to 8192" in caplog.text, "no frame" in capsys.readouterr().err) == (True, True)


@pytest.mark.parametrize("command", ["pack", "run", "play"])
def test_a_huge_video_is_refused_by_its_header(folder, capsys, command):
    content = write_video("a.y4m", [grey(0)], codec="rawvideo").read_bytes()
    Path("a.y4m").write_bytes(content.replace(b"W64 H48", b"W16000 H9000"))
    assert main([command, "a.y4m", *["--out=a.mcap"] * (command != "play")]) == 2
    assert "16000x9000; each side must be 1 to 8192" in capsys.readouterr().err
