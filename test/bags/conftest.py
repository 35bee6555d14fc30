from contextlib import closing

import cv2
import numpy as np
import pytest

from head_body_pose.commands.main import main
from head_body_pose.io.bags.reader import Bag
from test.bags.recordings import (
    FRAMES,
    OPTIONS,
    run,
)


@pytest.fixture
def recording(tmp_path, monkeypatch, portrait):
    """A folder of frames with its files, and the same as one.mcap: its records and results."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "frames").mkdir()
    for number in range(1, FRAMES + 1):
        image = np.roll(portrait[0][::2, ::2], 2 * number, axis=1)
        grain = np.random.default_rng(number).integers(0, 4, image.shape, np.uint8)
        cv2.imwrite(f"frames/{number}.png", image ^ grain)
    files = {
        "tracks.txt": "".join(f"{n},a,{10 + 2 * n},8,172,240\n" for n in range(1, FRAMES + 1)),
        "pose.yaml": "translation: [0, 0, 1]\nrotation_xyzw: [0.5, -0.5, 0.5, -0.5]",
        "camera.yaml": "image_width: 256\nimage_height: 256\ndistortion_coefficients: [0.1]\n"
        "camera_matrix: [200, 0, 128, 0, 200, 128, 0, 0, 1]",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert main(["pack", *OPTIONS, "--out=one.mcap"]) == 0
    with closing(Bag(tmp_path / "one.mcap", pytest.fail)) as bag:
        return list(bag.records([topic.name for topic in bag.counts])), run(*OPTIONS)
