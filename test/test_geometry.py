from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from head_body_pose.errors import InputError
from head_body_pose.geometry.angles import pose_of, rotation_of, wrap
from head_body_pose.geometry.camera import LEVEL_FROM_OPTICAL, LEVEL_POSE, CameraPose, Lens
from head_body_pose.geometry.crops import PADDING, Patch
from head_body_pose.geometry.ground import Footing, Trail, is_whole
from head_body_pose.geometry.sight import sights_through
from head_body_pose.orientation.filtering import Angles
from head_body_pose.orientation.world import into_world

seeds = st.integers(0, 2**31)
MATRIX = np.array([[400.0, 0, 318], [0, 405, 243], [0, 0, 1]])
LENSES = [
    Lens(640, 480, MATRIX),
    Lens(640, 480, MATRIX, np.array([-0.28, 0.08, 0.001, -0.002, 0.0])),
    Lens(640, 480, MATRIX, np.array([0.5, -0.1, 0, 0, 0.01, 0.8, 0.02, 0]), "rational_polynomial"),
    Lens(640, 480, MATRIX, np.array([0.05, -0.02, 0.003, 0.0]), "equidistant"),
]


def project(lens, points):
    function = cv2.fisheye.projectPoints if lens.model == "equidistant" else cv2.projectPoints
    distortion = lens.distortion if len(lens.distortion) else None
    points = np.reshape(points, (-1, 1, 3)).astype(float)
    return function(points, np.zeros(3), np.zeros(3), lens.matrix, distortion)[0][:, 0] + 0.5


def tilted(pose, position=(0, 0, 0)):
    turned = Rotation.from_euler("ZYX", pose).as_matrix()
    return CameraPose(turned @ LEVEL_FROM_OPTICAL, np.array(position, float))


def placed(sights, camera, angles, distance):
    places = SimpleNamespace(
        camera=camera,
        identities=[],
        sights=sights,
        body_bearings=sights.bearing,
        distances=np.array([distance]),
        distance_sigmas=np.ones(1),
    )
    readings = SimpleNamespace(angles=Angles(angles[None], np.ones((1, 4))), eyes=np.zeros((1, 5)))
    return into_world(places, readings)


@given(seeds)
def test_poses_are_rep_103_rotations(seed):
    poses = np.random.default_rng(seed).uniform([-3, -1.5, -3], [3, 1.5, 3], (2, 3, 3))
    expected = Rotation.from_euler("ZYX", poses.reshape(-1, 3)).as_matrix().reshape(2, 3, 3, 3)
    np.testing.assert_allclose(rotation_of(poses), expected, atol=1e-12)
    np.testing.assert_allclose(pose_of(expected), poses, atol=1e-9)


def test_angles_wrap_at_the_back():
    assert np.degrees(wrap(np.radians(179 - -179))) == pytest.approx(-2)


@given(seeds, st.sampled_from(LENSES))
def test_a_world_orientation_comes_back_through_any_lens_and_camera_pose(seed, lens):
    rng = np.random.default_rng(seed)
    camera = tilted(rng.uniform([-3, -0.5, -3], [3, 0.5, 3]), rng.normal(size=3))
    seen = np.append(rng.uniform(-0.55, 0.55, 2), 1) * rng.uniform(1, 9)
    place = camera.position + camera.world_from_camera @ seen
    head = Rotation.from_euler("ZYX", rng.uniform([-3, -0.5, -0.5], [3, 0.5, 0.5])).as_matrix()
    body_heading = rng.uniform(-3, 3)

    x = (camera.position - place) / np.linalg.norm(seen)
    y = np.cross([0, 0, 1], x) / np.hypot(*x[:2])
    in_sight = Rotation.from_matrix(np.array([x, y, np.cross(x, y)]) @ head).as_euler("ZYX")
    angles = np.append(body_heading - np.arctan2(x[1], x[0]), in_sight)

    sights = sights_through(project(lens, seen), lens, camera)
    found = placed(sights, camera, angles, np.linalg.norm(seen))
    assert np.degrees(Rotation.from_matrix(found.world_from_head[0].T @ head).magnitude()) < 0.1
    assert np.degrees(abs(wrap(found.body_headings[0] - body_heading))) < 0.1
    np.testing.assert_allclose(found.positions[0], place, atol=0.01)


@given(st.floats(-3, 3), st.floats(-0.9, 0.9))
def test_a_head_of_unknown_pitch_and_roll_is_level_in_the_world(yaw, tilt):
    camera = tilted([0.3, tilt, 0])
    sights = sights_through(np.array([[100.0, 200.0]]), LENSES[0], camera)
    found = placed(sights, camera, np.array([0, yaw, np.nan, np.nan]), 2.5)
    np.testing.assert_allclose(found.world_from_head[0, :, 2], [0, 0, 1], atol=1e-9)


def test_a_fisheye_bearing_is_right_at_60_degrees():
    ray = np.array([np.sin(np.pi / 3), 0, np.cos(np.pi / 3)])
    assert np.degrees(np.arccos(LENSES[3].rays(project(LENSES[3], ray))[0] @ ray - 1e-12)) < 0.01


@pytest.mark.parametrize("k1", [0.05, 0.0, -0.04])
def test_a_fisheye_is_right_to_its_rim(k1):
    angles, outward = np.radians([[0], [40], [85], [90], [93], [105]]), np.array([0.8, -0.6])
    pixels = MATRIX[:2, 2] + 0.5 + (400, 405) * outward * (angles + k1 * angles**3)
    lens = Lens(640, 480, MATRIX, np.array([k1, 0, 0, 0]), "equidistant")
    expected = np.hstack([np.sin(angles) * outward, np.cos(angles)])
    np.testing.assert_allclose(lens.rays(pixels), expected, atol=1e-6)


@pytest.mark.parametrize(
    "terms", [(-0.5, 0, 0, 0, 0), (0.15, -0.9, 0, 0, 0), (-0.3, 0, 0, 0, -0.1)]
)
def test_rays_go_on_smoothly_where_a_calibration_folds_over(terms):
    lens = Lens(640, 480, MATRIX, np.array(terms, float))
    pixels = np.linspace(MATRIX[:2, 2] + 0.5, (640, 480), 400)  # about a pixel apart
    rays = lens.rays(pixels)
    steps = 400 * np.diff(np.arccos(rays[:, 2]))
    assert 0.7 < steps.min() <= steps.max() < 3.5
    np.testing.assert_allclose(project(lens, rays[:180]), pixels[:180], atol=0.01)


def test_a_calibration_is_rescaled_or_refused():
    half = LENSES[1].scaled_to(320, 240)
    pixel = np.array([[500.0, 100.0]])
    np.testing.assert_allclose(half.rays(pixel / 2), LENSES[1].rays(pixel), atol=1e-6)
    with pytest.raises(InputError, match=r"1280x720.*640x480"):
        LENSES[1].scaled_to(1280, 720)


@pytest.mark.parametrize("shrink", [1, 2, 4])
def test_a_crop_is_the_mean_of_the_pixels_in_its_box(portrait, shrink):
    image, box = portrait[0], np.array([132.0, 68.0, 260.0, 196.0])
    crop = Patch.of_box(box, np.eye(2)).cut(image, 128 // shrink, 128 // shrink)
    expected = image[68:196, 132:260].reshape(-1, shrink, 128 // shrink, shrink, 3).mean((1, 3))
    assert np.abs(crop - expected).mean() < 0.6


def test_a_crop_outside_the_image_is_padding(portrait):
    crop = Patch.of_box(np.array([-90.0, -90, -20, -20]), np.eye(2)).cut(portrait[0], 8, 8)
    assert (crop == PADDING).all()


def test_a_level_camera_looking_ahead_cuts_plain_crops():
    sights = sights_through(np.array([[320.0, 240.0]]), Lens.assumed(640, 480, 1.0), LEVEL_POSE)
    np.testing.assert_allclose(sights.upright[0], np.eye(2), atol=1e-4)


def walks(path, height=1.7, camera_at=lambda _: (0, 0, 1.2), noise=0.0):
    """The walk seen at each tenth of a second for someone at `path(t)`."""
    lens, trail, rng, seen = LENSES[0], Trail(), np.random.default_rng(0), []
    for stamp in np.arange(0, 3, 0.1):
        camera = tilted([0, 0.1, 0], camera_at(stamp))
        top = height(stamp) if callable(height) else height
        ends = np.array([[*path(stamp), top], [*path(stamp), 0]]) - camera.position
        (x1, y1), (x2, y2) = project(lens, ends @ camera.world_from_camera)
        box = np.array([(x1 + x2) / 2 - 15, y1, (x1 + x2) / 2 + 15, y2]) + rng.normal(0, noise, 4)
        down = np.array([[x2 - x1, box[3] - box[1]]])
        places = Footing.of(box[None], down, lens, camera).places[0]
        seen.append(trail.walk(stamp, places if is_whole(box[None], lens)[0] else None, 1.2))
    return seen


@pytest.mark.parametrize("heading", [0.0, 1.0, 2.5, -1.57])
def test_the_walking_direction_comes_from_the_box(heading):
    seen = walks(lambda t: (7 + 1.3 * t * np.cos(heading), 1.3 * t * np.sin(heading)))
    assert all(abs(wrap(walk.heading - heading)) < 0.03 for walk in seen[5:])


@pytest.mark.parametrize(
    "case",
    [{"path": lambda t: (7, 0.7 * t)}, {"path": lambda t: (5, 0.6 * t), "height": 1.1}],
    ids=["under 3 km/h", "slow child"],
)
def test_a_slow_walk_counts_less_surely_than_a_brisk_one(case):
    brisk = walks(lambda t: (7, 1.3 * t - 1))[-1]
    for walk in walks(**case)[5:]:
        assert walk.heading == pytest.approx(np.pi / 2, abs=0.03)
        assert walk.sigma > brisk.sigma


@pytest.mark.parametrize(
    "case",
    [
        {"path": lambda t: (7, 0.15 * t)},
        {"path": lambda t: (7, 0), "noise": 1.5},
        {"path": lambda t: (8, 1), "camera_at": lambda t: (1.2 * t, 0, 1.2)},
        {"path": lambda t: (7, 0), "height": lambda t: np.interp(t, [1, 2], [1.7, 1.2])},
        {"path": lambda t: (1.5, 1.2 * t - 1)},
    ],
    ids=["shifts their weight", "jitter", "camera drives", "sits down", "feet cut off"],
)
def test_no_walk_is_seen_where_none_can_be_told(case):
    assert not any(walks(**case))
