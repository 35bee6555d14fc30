import numpy as np
import pytest
from hypothesis import settings
from skimage import data

from benchmarks.datasets import DATA

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def portrait():
    """NASA's public-domain photograph of Eileen Collins, and her box."""
    return np.ascontiguousarray(data.astronaut()[..., ::-1]), np.array([20.0, 15.0, 365.0, 510.0])


@pytest.fixture(scope="session")
def test_sets():
    if not (DATA / "test").is_dir():
        pytest.skip(f"no test sets at {DATA}; set HEAD_BODY_POSE_DATA")
    return DATA / "test"
