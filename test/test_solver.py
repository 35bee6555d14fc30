"""The solver against Chen & Odobez's equations, written out as the paper has them."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag, circulant, solve_sylvester
from scipy.spatial.distance import cdist

from head_body_pose.adaptation.solver import Energy, neighbour_graph

CLASSES = np.arange(8) * np.pi / 4
READ_OUT = np.column_stack([np.cos(CLASSES), np.sin(CLASSES)])
SMOOTHING = circulant([1, 1, 0, 0, 0, 0, 0, 1])
LAMBDA, DELTA, NEIGHBOURS = 0.01, 10, 3
SMOOTHING_GAIN = (1 + np.sqrt(2)) ** 2  # of the label smoothing on the first harmonic, squared


def nearest(distances):
    similar = np.zeros_like(distances)
    for row, order in enumerate(np.argsort(distances, axis=1)):
        similar[row, order[1 : NEIGHBOURS + 1]] = 1
    return np.maximum(similar, similar.T)


@given(st.integers(0, 2**31), st.sampled_from([(1, 0.5, 0.5), (0, 0, 0), (3, 2, 0), (0, 1, 4)]))
def test_the_solver_equals_the_sylvester_equation(seed, weights):
    (alpha, beta, gamma), rng = weights, np.random.default_rng(seed)
    bodies, heads, targets = 14, 11, 9
    distances = [
        cdist(*[rng.normal(0, 0.15, (count + targets, 5))] * 2) for count in (bodies, heads)
    ]
    body_kernel, head_kernel = (np.exp(-np.sqrt(DELTA) * one) for one in distances)
    labels = np.eye(8)[rng.integers(8, size=bodies + heads)]
    walks = np.eye(8)[rng.integers(8, size=targets)]
    walking = np.append(1, rng.integers(2, size=targets - 1))

    k_l = block_diag(body_kernel[:, :bodies], head_kernel[:, :heads])
    o = block_diag(np.eye(bodies) / bodies, np.eye(heads) / heads)
    k_m = block_diag(body_kernel, head_kernel)
    laplacians = [np.diag(s.sum(1)) - s for s in map(nearest, distances)]
    l_m = block_diag(*(laplacian / np.trace(laplacian) for laplacian in laplacians))
    k_c1 = np.vstack([body_kernel[:, bodies:], -head_kernel[:, heads:]]) / np.sqrt(targets)
    k_c2 = np.vstack([body_kernel[:, bodies:], np.zeros((heads + targets, targets))])
    u, m = np.diag(walking / walking.sum()), SMOOTHING.T @ SMOOTHING
    g = (
        k_l @ o @ k_l.T
        + alpha * k_m @ l_m @ k_m.T
        + beta * k_c1 @ k_c1.T
        + gamma * k_c2 @ u @ k_c2.T
    )
    h = (k_l @ o @ labels + gamma * k_c2 @ u @ walks) @ m
    w = solve_sylvester(g, LAMBDA * np.linalg.inv(m), h @ np.linalg.inv(m))  # Eq. 10

    energy, split = Energy(len(k_m)), bodies + targets
    labelled = np.r_[:bodies, split : split + heads]
    body_targets, head_targets = slice(bodies, split), slice(split + heads, len(k_m))
    energy.add_labels(labelled, np.diag(o), labels @ READ_OUT)
    for rows, kernel in ((slice(0, split), body_kernel), (slice(split, None), head_kernel)):
        graph = neighbour_graph(kernel, NEIGHBOURS, np.ones(len(kernel), bool))
        energy.add_manifold(rows, alpha * graph / graph.sum())
    energy.add_coupling(body_targets, head_targets, np.full(targets, beta / targets))
    energy.add_labels(body_targets, gamma * np.diag(u), walks @ READ_OUT)
    gram = k_m @ k_m.T
    found = gram @ energy.minimise(gram, np.zeros((len(gram), 2)), LAMBDA / SMOOTHING_GAIN)
    np.testing.assert_allclose(found, k_m @ w @ READ_OUT, atol=1e-9)


@given(st.integers(0, 2**31))
def test_a_prior_stands_in_for_the_labels_that_it_was_fitted_to(seed):
    rng = np.random.default_rng(seed)
    basis, labels, weights = rng.normal(size=(12, 5)), rng.normal(size=(12, 2)), rng.random(12)
    gram, rows = basis @ basis.T, np.arange(12)
    together = Energy(12)
    together.add_labels(rows, weights, labels)
    expected = gram @ together.minimise(gram, np.zeros((12, 2)), LAMBDA)

    gain = gram[8:, :8] @ np.linalg.inv(gram[:8, :8] + np.diag(LAMBDA / weights[:8]))
    mean, covariance = gain @ labels[:8], gram[8:, 8:] - gain @ gram[:8, 8:]
    window = Energy(4)
    window.add_labels(rows[:4], weights[8:], labels[8:])
    np.testing.assert_allclose(
        mean + covariance @ window.minimise(covariance, mean, LAMBDA), expected[8:], atol=1e-7
    )
