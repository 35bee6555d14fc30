"""From photographs to labels, and from a folder of models back to a network that can learn."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from head_body_pose.geometry.boxes import intersection, square_box
from head_body_pose.geometry.crops import Patch
from head_body_pose.models.sessions import Runtime
from head_body_pose.models.store import PACKAGED
from head_body_pose.training import label_files, negatives, photographs
from head_body_pose.training.examples import Examples, read_image
from head_body_pose.training.predictors import calibrate
from head_body_pose.training.surroundings import cut_surroundings


def write(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), image)
    return str(path)


@pytest.mark.parametrize("heads", [False, True])
def test_labels_follow_an_example_into_its_own_small_picture(tmp_path, heads):
    image = np.zeros((900, 1200, 3), np.uint8)
    image[200:350, 600:750] = 255  # the head
    labels = {"box": np.array([[520.0, 190, 830, 890]]), "head": np.array([[675.0, 275, 150]])}
    whole = Examples.of(np.array([write(tmp_path / "a.png", image)]), np.zeros(1), **labels)
    small = cut_surroundings(whole, tmp_path / "cut", heads)
    picture = read_image(small.images[0])
    x, y, width, height = cv2.boundingRect(cv2.inRange(picture[..., 0], 128, 255))
    assert len(picture) < 300
    np.testing.assert_allclose(square_box(small.head[0]), [x, y, x + width, y + height], atol=1)


def test_sources_with_boxes_of_their_own_are_not_left_to_detr(tmp_path):
    blank = np.zeros((100, 200, 3), np.uint8)
    for name in ("human/train/images/a.jpg", "pa100k/b.jpg", "rooms/c.jpg", "mine/d.JPG"):
        write(tmp_path / name, blank)
    (tmp_path / "human/train/labels").mkdir()
    (tmp_path / "human/train/labels/a.txt").write_text("0 0.25 0.5 0.1 0.8\n")
    boxes = {
        one.source: one.sure_boxes.round().tolist() for one in photographs.with_own_boxes(tmp_path)
    }
    assert boxes == {"human": [[40, 10, 60, 90]], "pa100k": [[0, 0, 200, 100]], "rooms": []}
    assert photographs.without_boxes(tmp_path) == [str(tmp_path / "mine/d.JPG")]


def test_all_crops_of_one_pedestrian_are_on_one_side_of_the_split(tmp_path):
    for person, camera in np.ndindex(40, 3):
        write(tmp_path / f"market/{person:04}_c{camera}s1.jpg", np.zeros((8, 4, 3), np.uint8))
    held_out = [one.for_validation for one in photographs.with_own_boxes(tmp_path)]
    assert set(np.reshape(held_out, (40, 3)).sum(1)) == {0, 3}


def test_labellers_hold_a_pair_apart_in_profile_and_not_from_the_front():
    pytest.importorskip("torch")
    from head_body_pose.training import lifter

    points = np.zeros((3, 17, 2))
    points[:, lifter.PAIRS, 0] = np.multiply.outer([1, 0.01, -0.01], [[0.5, -0.5]] * 2)
    moved = lifter.held_apart(points, np.ones((3, 2)), np.random.default_rng(0))
    gaps = moved[:, lifter.PAIRS, 0] @ (1, -1)
    np.testing.assert_allclose(gaps[0], 1)
    assert (gaps[1] > 0.05).all() and (gaps[2] < -0.05).all()
    np.testing.assert_allclose(moved.mean(1), 0, atol=1e-12)


def test_a_doubtful_person_is_neither_a_label_nor_background():
    found = np.array(
        [
            [0, 0, 50, 100, 0.99, 1],
            [100, 0, 150, 100, 0.5, 1],
            [105, 10, 145, 60, 0.9, 0],  # a thing on the doubtful person
            [200, 0, 260, 60, 0.9, 0],
        ]
    )
    photo = photographs.from_detections("a.jpg", "mine", found, np.zeros((0, 4)))
    assert photo.sure_boxes.tolist() == [[0, 0, 50, 100]]
    assert negatives.nobody([photo], np.random.default_rng(0)).box.tolist() == [[200, 0, 260, 60]]


@given(st.integers(0, 1000))
def test_a_square_without_a_head_touches_no_ones_head(seed):
    rng = np.random.default_rng(seed)
    heads = np.column_stack([rng.uniform(0, 200, (40, 2)), rng.uniform(15, 30, 40)])
    boxes = square_box(heads) + heads[:, 2:] * (-1, 0, 1, 6)
    people = Examples.of(np.array(["a"] * 40), np.arange(40) // 8, box=boxes, head=heads)
    squares = negatives.headless(people, rng)
    shared = intersection(square_box(squares.head)[:, None], square_box(heads))
    assert len(squares)
    assert not shared[squares.group[:, None] == people.group].any()


def test_saved_labels_find_their_people_among_others_and_hold_no_box(tmp_path):
    people = Examples.of(np.array(list("abc")), np.arange(3), body_yaw=np.array([0.5, 1, 2]))
    label_files.save_people(people, np.array(["é#0", "b#0", "c#0"]), tmp_path / "people.npz")
    others = Examples.of(np.array(list("cxa")), np.arange(3), box=np.arange(12.0).reshape(3, 4))
    found = label_files.load_people(
        others, np.array(["c#0", "x#0", "é#0"]), tmp_path / "people.npz"
    )
    assert found.body_yaw.tolist() == [2, 0.5]
    assert found.box[:, 0].tolist() == [0, 8]
    assert "box" not in np.load(tmp_path / "people.npz")


def test_intervals_hold_on_the_hardest_source_though_it_is_the_smallest():
    rng, sources = np.random.default_rng(0), np.repeat([0, 1], [3000, 600])
    cues = rng.normal(0, 0.3, (len(sources), 1))
    misses = rng.normal(0, np.where(sources, 0.3, 0.1) * np.exp(cues[:, 0]))
    widths = calibrate(cues, misses, np.ones(len(cues)), sources).half_width(cues)
    np.testing.assert_allclose(widths, 1.645 * 0.3 * np.exp(cues[:, 0]), rtol=0.25)


@pytest.mark.parametrize("name", ["body", "head"])
def test_a_network_goes_on_from_what_its_onnx_file_computes(portrait, name):
    torch = pytest.importorskip("torch")
    from head_body_pose.training.networks import architecture, warm_start

    network = getattr(architecture, f"{name.title()}Network")(pretrained=False)
    box = portrait[1] if name == "body" else np.array([150.0, 35, 300, 185])
    boxes = box + np.random.default_rng(0).normal(0, 8, (16, 4))
    crops = Patch.of_box(boxes, np.eye(2)).cut_each(portrait[0], *network.size)
    path = PACKAGED / "network" / f"{name}.onnx"
    warm_start.load_onnx(network, path, torch.from_numpy(crops).float())
    (vectors,) = Runtime().open(path).run(["vectors"], crops)
    harmonics = network.eval()(torch.from_numpy(crops).float())["harmonics"].detach()
    np.testing.assert_allclose(harmonics[:, :2], vectors[:, :2], atol=0.05)
