"""Saved adaptations from earlier releases."""

from pathlib import Path

import numpy as np

from head_body_pose.adaptation.saved import read_adaptation, write_adaptation

STORED = Path(__file__).parent / "stored" / "adaptation_0.1.0.npz"


def test_a_file_of_the_first_release_corrects_as_it_did_and_is_saved_again_whole(tmp_path):
    state, fingerprint = read_adaptation(STORED)
    corrected = state.correction.apply(state.correction.basis).means[0]
    np.testing.assert_allclose(corrected, [[0.97018, 0.08262], [0.99707, -0.04543]], atol=1e-3)
    write_adaptation(tmp_path / "again.npz", state, fingerprint)
    with np.load(STORED) as before, np.load(tmp_path / "again.npz") as after:
        for key in before.keys() - {"format_version"}:
            np.testing.assert_array_equal(after[key], before[key])
