import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from head_body_pose.errors import InputError
from head_body_pose.gllim.estimator import Gllim, choose_components
from head_body_pose.gllim.filter import FilterState, Motion, filtered

forms = {
    "seed": st.integers(0, 2**31),
    "noise": st.sampled_from(["isotropic", "diagonal", "shared"]),
    "latent": st.integers(0, 2),
}


def curved(seed, count=150):
    rng = np.random.default_rng(seed)
    targets = rng.uniform(-1, 1, (count, 2))
    features = np.sin(targets @ rng.normal(0, 1.5, (2, 12)) + rng.uniform(0, 6, 12))
    return features + rng.normal(0, 0.1, features.shape), targets


def dense_components(model):
    """Each component as the paper writes it: pi, c, Gamma, A, b and Sigma."""
    latent = model.maps.shape[1] - 1 - model.centres.shape[1]
    for k, share in enumerate(model.shares):
        axes = np.eye(model.maps.shape[2]) if model.axes is None else model.axes
        centre = np.append(model.centres[k], np.zeros(latent))
        spread = block_diag(model.covariances[k], np.eye(latent))
        yield (
            share,
            centre,
            spread,
            model.maps[k, :-1].T,
            model.maps[k, -1],
            axes * model.variances[k] @ axes.T,
        )


@given(**forms, components=st.sampled_from([1, 4, 40]))
def test_the_likelihood_never_falls(seed, noise, latent, components):
    fitted = Gllim(components, noise, latent, 1e-3, 12, seed).fit(*curved(seed))
    assert np.diff(fitted.log_likelihoods).min() > -1e-7


@given(**forms)
def test_the_likelihood_equals_the_dense_formula(seed, noise, latent):
    features, targets = curved(seed)
    fitted, terms = Gllim(3, noise, latent, 1e-3, 3, seed).fit(features, targets), []
    for share, c, gamma, a, b, sigma in dense_components(fitted.parameters):
        lift = np.vstack([np.eye(len(c))[:2], a])
        joint = multivariate_normal(
            lift @ c + np.append([0, 0], b),
            lift @ gamma @ lift.T + block_diag(np.zeros((2, 2)), sigma),
        )
        terms.append(np.log(share) + joint.logpdf(np.hstack([targets, features])))
    assert fitted.log_likelihoods[-1] == pytest.approx(logsumexp(terms, axis=0).mean(), abs=1e-6)


@given(**forms)
def test_the_posterior_equals_the_dense_formulas(seed, noise, latent):
    features, targets = curved(seed)
    fitted = Gllim(4, noise, latent, 0.3, 4, seed).fit(features, targets)
    weights, means, covariances = [], [], []
    for share, c, gamma, a, b, sigma in dense_components(fitted.parameters):
        marginal = sigma + a @ gamma @ a.T
        gain = gamma @ a.T @ np.linalg.inv(marginal)
        weights.append(np.log(share) + multivariate_normal(a @ c + b, marginal).logpdf(features))
        means.append((c + (features - a @ c - b) @ gain.T)[:, :2])
        covariances.append((gamma - gain @ a @ gamma)[:2, :2])
    weights = np.exp(weights - logsumexp(weights, axis=0))
    mean = np.einsum("kn,knl->nl", weights, means)
    second = np.einsum("kn,kni,knj->nij", weights, means, means) + np.einsum(
        "kn,kij->nij", weights, covariances
    )

    posterior = fitted.posterior(features)
    np.testing.assert_allclose(posterior.weights, weights.T, atol=1e-8)
    np.testing.assert_allclose(fitted.predict(features), mean, atol=1e-8)
    np.testing.assert_allclose(
        posterior.covariance, second - mean[:, :, None] * mean[:, None], atol=1e-8
    )


def test_more_components_are_chosen_for_a_curved_map_and_invert_it():
    features, targets = curved(3, 1200)
    chosen = choose_components(
        Gllim(), [1, 12], features[:1000], targets[:1000], np.arange(1000) // 50
    )
    assert chosen.components == 12
    found = chosen.fit(features[:1000], targets[:1000]).predict(features[1000:])
    assert np.abs(found - targets[1000:]).mean() < 0.04


def test_components_without_samples_are_dropped():
    targets = np.repeat([[0.0], [1.0], [2.0]], 20, axis=0)
    features = targets * [1, -2, 3] + np.random.default_rng(0).normal(0, 0.01, (60, 3))
    fitted = Gllim(components=10, noise_floor=1e-4).fit(features, targets)
    assert len(fitted.parameters.shares) == 3
    np.testing.assert_allclose(fitted.predict(features), targets, atol=0.02)


def test_nan_is_refused():
    with pytest.raises(InputError, match="NaN"):
        Gllim(1).fit(np.full((5, 3), np.nan), np.zeros((5, 1)))


UNSEEN = FilterState(np.full((1, 1), np.nan), np.full((1, 1), np.nan), np.full(1, np.nan))


def follow(motion, stamps, degrees, spread=4.0):
    state, noise, angles = UNSEEN, np.radians([[spread]]) ** 2, []
    for at, seen in zip(stamps, degrees):
        state = filtered(motion, state, at, np.ones((1, 1)), np.radians([[[seen]]]), noise)
        angles.append(state.means[0, 0])
    return np.degrees(angles)


def test_one_motion_and_one_component_make_a_kalman_filter():
    rng = np.random.default_rng(0)
    stamps, seen = np.cumsum(rng.uniform(0.01, 0.5, 20)), rng.normal(0, 4, 20)
    expected, variance = [seen[0]], 16.0
    for seconds, value in zip(np.diff(stamps), seen[1:]):
        variance += 25 * seconds
        expected.append((16 * expected[-1] + variance * value) / (variance + 16))
        variance = 1 / (1 / variance + 1 / 16)
    motion = Motion(np.radians([5]) ** 2, np.ones(1), outliers=0)
    np.testing.assert_allclose(follow(motion, stamps, seen), expected, atol=1e-9)


SWITCHING = Motion(np.radians([5, 130]) ** 2, np.array([0.9, 0.1]), outliers=0.01)


def test_the_filter_stays_at_the_back():
    assert (np.abs(follow(SWITCHING, np.arange(9) / 30, [178, 179, -179] * 3)) > 177).all()


def test_one_flipped_frame_is_ignored_and_a_lasting_turn_is_followed():
    found = follow(SWITCHING, np.arange(30) / 30, [0] * 10 + [170] + [0] * 9 + [60] * 10)
    assert np.abs(found[:20]).max() < 3
    assert np.abs(found[23:] - 60).max() < 3


def test_the_filter_picks_the_component_that_fits_the_past():
    state, noise = UNSEEN, np.full((1, 1), 0.005)
    for at, weights, means in ((0.0, [1.0, 0.0], [0.6, 0.0]), (0.03, [0.3, 0.7], [0.6, -0.6])):
        state = filtered(
            SWITCHING, state, at, np.array([weights]), np.array([means])[..., None], noise
        )
    assert state.means[0, 0] == pytest.approx(0.6, abs=0.01)
