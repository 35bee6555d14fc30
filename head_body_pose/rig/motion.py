"""Heads in the world, each with a Kalman filter of its position and velocity.

A camera knows a head's direction far better than its range, and its covariance says so. Two
cameras' sightings in one filter therefore triangulate it.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

# In m/s a root second along x, y and z: people turn and stop, but seldom duck.
ACCELERATION = np.array([0.8, 0.8, 0.25])
SPEED_SIGMA = np.array([0.8, 0.8, 0.1])  # m/s, of someone who has just been seen
REACH = 3.0  # metres beyond which a head and a sighting are not compared
GATE = 16.0  # squared sigmas within which all but one in a thousand sightings of a head lie
_NOISE = np.diag(ACCELERATION**2)
_NOISE_BY_POWER = [  # of the seconds: the first, the second and the third
    np.kron(part, _NOISE) for part in ([[0, 0], [0, 1]], [[0, 0.5], [0.5, 0]], [[1 / 3, 0], [0, 0]])
]
_STILL, _MOVING = np.eye(6), np.eye(6, k=3)


@dataclass(frozen=True, eq=False)
class Motions:
    """Of M heads."""

    means: np.ndarray  # (M, 6) metres, then m/s
    covariances: np.ndarray  # (M, 6, 6)
    # (M, 3, 3) of the last sightings together. A camera misjudges one person's range in the same
    # way frame after frame, so this much never averages out.
    biases: np.ndarray

    @classmethod
    def first_seen(cls, positions: np.ndarray, covariances: np.ndarray) -> Motions:
        """At (M, 3) positions with their (M, 3, 3) covariances."""
        whole = np.zeros((len(positions), 6, 6))
        whole[:, :3, :3], whole[:, 3:, 3:] = covariances, np.diag(SPEED_SIGMA**2)
        return cls(np.hstack([positions, 0 * positions]), whole, covariances)

    def __getitem__(self, rows: np.ndarray | list[int]) -> Motions:
        return Motions(self.means[rows], self.covariances[rows], self.biases[rows])

    def __add__(self, more: Motions) -> Motions:
        return Motions(*map(np.concatenate, zip(vars(self).values(), vars(more).values())))

    @property
    def places(self) -> tuple[np.ndarray, np.ndarray]:
        """(M, 3) positions and their (M, 3, 3) covariances."""
        return self.means[:, :3], self.covariances[:, :3, :3] + self.biases

    def after(self, seconds: float) -> Motions:
        """The prediction, at a steady velocity."""
        step, (first, second, third) = _STILL + seconds * _MOVING, _NOISE_BY_POWER
        noise = seconds * (first + seconds * (second + seconds * third))
        return Motions(self.means @ step.T, step @ self.covariances @ step.T + noise, self.biases)

    def corrected(
        self, shown: np.ndarray, fresh: np.ndarray, misses: np.ndarray, covariances: np.ndarray
    ) -> Motions:
        """By N sightings: (M, N) whom each shows, (N,) whether it has not been counted yet,
        (N, 3) its metres from that head, and (N, 3, 3) its covariance."""
        weights, biases, seen = np.linalg.inv(covariances), self.biases.copy(), shown.any(1)
        biases[seen] = np.linalg.inv((shown[seen] @ weights.reshape(-1, 9)).reshape(-1, 3, 3))
        shown = shown * fresh
        information = np.linalg.inv(self.covariances)
        information[:, :3, :3] += (shown @ weights.reshape(-1, 9)).reshape(-1, 3, 3)
        after, pulls = np.linalg.inv(information), shown @ (weights @ misses[..., None])[..., 0]
        return Motions(self.means + (after[..., :3] @ pulls[..., None])[..., 0], after, biases)


def separations(
    these: tuple[np.ndarray, np.ndarray], those: tuple[np.ndarray, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Between N and M positions with covariances: (N, M) squared sigmas, infinite beyond `REACH`,
    and (N, M) logs of the determinant of their covariances' sum."""
    (here, own), (there, theirs) = these, those
    squares = (here**2).sum(1)[:, None] + (there**2).sum(1) - 2 * here @ there.T
    rows, columns = np.nonzero(squares < REACH**2)
    x, y, z = (here[rows] - there[columns]).T
    xx, xy, xz, _, yy, yz, _, _, zz = (own[rows] + theirs[columns]).reshape(-1, 9).T
    # Elimination by hand, since LAPACK is slow on many small matrices.
    y_by_x, z_by_x = xy / xx, xz / xx
    y, yy, yz = y - y_by_x * x, yy - y_by_x * xy, yz - y_by_x * xz
    z, zz = z - z_by_x * x - yz / yy * y, zz - z_by_x * xz - yz**2 / yy
    distances, volumes = np.full(squares.shape, np.inf), np.zeros(squares.shape)
    distances[rows, columns] = x**2 / xx + y**2 / yy + z**2 / zz
    volumes[rows, columns] = np.log(xx * yy * zz)
    return distances, volumes
