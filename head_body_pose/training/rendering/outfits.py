"""Dress a body: clothes, hair, bags, and a face and shirt taken from photographs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from head_body_pose.training.rendering import skeleton as sk
from head_body_pose.training.rendering.bodies import HEAD_CENTRE, Bodies
from head_body_pose.training.rendering.wardrobe import FACE_SPAN, Wardrobe

FACE, HAIR, SHIRT, CREASES = range(4)  # columns of `Figure.materials`
HAIR_COLOURS = np.array(
    [[20, 18, 20], [28, 30, 38], [35, 50, 75], [55, 85, 120], [110, 160, 195], [170, 172, 175]]
)
HAIR_SHARES = [0.32, 0.26, 0.17, 0.09, 0.09, 0.07]


@dataclass(frozen=True, eq=False)
class Figure:
    """One dressed person, standing straight. Colours are BGR from 0 to 255."""

    shape: int
    vertices: np.ndarray  # (V, 3)
    triangles: np.ndarray  # (T, 3)
    skinning: np.ndarray  # (V, 15)
    paint_at: np.ndarray  # (V, 3) the place on the average adult, from the head's centre
    colours: np.ndarray  # (V, 3)
    materials: np.ndarray  # (V, 4)
    hair_colour: np.ndarray
    face: np.ndarray
    shirt: np.ndarray


def _ramp(value: np.ndarray, zero: float, one: float) -> np.ndarray:
    return np.clip((value - zero) / (one - zero), 0, 1)


def vertex_normals(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """(V, 3) unit vectors, from the triangles around each vertex by their areas."""
    a, b, c = vertices[triangles.T]
    faces = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    sums = np.stack([np.bincount(triangles.ravel(), axis, len(vertices)) for axis in faces.T], 1)
    return sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-12)


def _ball(rings: int = 9, spokes: int = 14) -> tuple[np.ndarray, np.ndarray]:
    polar, around = np.meshgrid(
        np.linspace(0, np.pi, rings), np.arange(spokes) * 2 * np.pi / spokes, indexing="ij"
    )
    points = np.stack(
        [np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar)]
    )
    here = np.arange((rings - 1) * spokes).reshape(-1, spokes)
    beside = np.roll(here, -1, axis=1)
    corners = [here, here + spokes, beside, beside, here + spokes, beside + spokes]
    return points.reshape(3, -1).T, np.stack(corners, axis=-1).reshape(-1, 3)


class _Tailor:
    """Builds one figure. Sizes are metres on the average adult, from the head's centre."""

    def __init__(self, bodies: Bodies, wardrobe: Wardrobe, rng: np.random.Generator) -> None:
        self.bodies, self.wardrobe, self.rng = bodies, wardrobe, rng
        self.shape = int(rng.integers(len(bodies.vertices)))
        self.vertices = bodies.vertices[self.shape].astype(float)
        self.triangles, self.skinning = bodies.triangles, bodies.skinning
        self.paint_at = bodies.vertices[0] - bodies.markers[0, HEAD_CENTRE]
        self.normals = vertex_normals(bodies.smoothed[self.shape], bodies.triangles)
        self.face, skin = wardrobe.face(rng)
        self.colours = np.tile(skin, (len(self.vertices), 1))
        self.materials = np.zeros((len(self.vertices), 4))
        self.hair_colour = rng.choice(HAIR_COLOURS, p=HAIR_SHARES) * rng.uniform(0.7, 1.3)
        self.shirt = wardrobe.shirt(rng)

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def lumps(self, wavelength: float) -> np.ndarray:
        waves = self.rng.normal(0, 2 * np.pi / wavelength, (3, 4))
        return np.sin(self.paint_at @ waves + self.rng.uniform(0, 6, 4)).mean(1)

    def cover(self, region: np.ndarray, thickness: np.ndarray | float, colour: np.ndarray) -> None:
        loose = self.bodies.smoothed[self.shape] + self.normals * np.reshape(thickness, (-1, 1))
        self.vertices[region], self.colours[region] = loose[region], colour
        self.materials[region] = np.eye(4)[CREASES] * self.rng.random() ** 2

    def clothes(self) -> None:
        rng, (x, y, z) = self.rng, self.paint_at.T
        arm = self.skinning[:, [*sk.SHOULDER, *sk.ELBOW]].sum(1) > 0.5
        hem = rng.uniform(-0.92, -0.66)
        cuff = rng.choice([-0.77, -0.6, -0.42, -0.22], p=[0.62, 0.06, 0.27, 0.05])
        ankle = rng.choice([-1.64, -1.15], p=[0.83, 0.17])
        baggy = rng.uniform(0.012, 0.03) * (1 + self.lumps(0.3)) + 0.012 * _ramp(z, -0.9, -1.4)
        self.cover(~arm & (z <= hem) & (z > ankle), baggy, self.wardrobe.trousers(rng))
        self.cover(z <= -1.64, rng.uniform(0.012, 0.02), self.wardrobe.trousers(rng) * 0.8)
        collar = rng.uniform(-0.15, -0.11) - rng.uniform(0.25, 0.8) * (x + 0.1)
        below_neck = (z < collar) | ((np.abs(y) > 0.085) & (z < -0.12))
        top = np.where(arm, z > cuff, z > hem) & below_neck & (self.skinning[:, sk.HEAD] < 0.3)
        padding = rng.uniform(0.01, 0.038) * (1 + 0.7 * self.lumps(0.35)) * np.where(arm, 0.85, 1)
        self.cover(top, padding, self.shirt.mean((0, 1)))
        self.materials[top & ~arm, SHIRT] = 1

    def head(self) -> None:
        rng, (x, y, z) = self.rng, self.paint_at.T
        oval = np.hypot(y / 0.066, (z + 0.025) / (FACE_SPAN / 2))
        self.materials[:, FACE] = _ramp(oval, 1.05, 0.85) * _ramp(x, 0.02, 0.05) * (z > -0.122)
        around = np.degrees(np.arctan2(np.abs(y), x))
        fringe, nape = rng.uniform(0.025, 0.095), rng.uniform(-0.1, -0.05)
        long = self.chance(0.42)
        side = rng.uniform(-0.11, -0.04) if long and self.chance(0.7) else rng.uniform(0.005, 0.025)
        line = [fringe, fringe, 0.035, min(side, -0.015), side, side - 0.01, nape - 0.01, nape]
        hairline = np.interp(around, [0, 30, 55, 72, 88, 108, 128, 180], line)
        hair = _ramp(z - hairline - 0.012 * self.lumps(0.08), -0.012, 0.012)
        if not long and self.chance(0.1):
            hair *= _ramp(z, rng.uniform(0, 0.07), -0.03)  # bald
        volume = rng.uniform(0.003, 0.018) * (2 if self.chance(0.2) else 1)
        self.vertices += self.normals * (hair * volume * (1 + self.lumps(0.09)))[:, None]
        self.materials[:, HAIR] = hair
        if self.chance(0.17):
            hat, colour = z > 0.025 + 0.25 * x, self.wardrobe.trousers(rng)
            self.cover(hat, volume + 0.008, colour)
            if self.chance(0.6):
                brim = ([0.11, 0, 0.05], [0.08, 0.075, 0.008])
                wide = ([0, 0, 0.045], [0.16, 0.145, 0.01])
                self.attach(sk.HEAD, *(brim if self.chance(0.75) else wide), colour)
        if self.chance(0.06):
            for eye in (-0.033, 0.033):
                self.attach(sk.HEAD, [0.098, eye, 0], [0.006, 0.029, 0.02], np.full(3, 20.0))
        if long and side < 0:
            drop = rng.uniform(0.1, 0.2)
            self.attach(sk.HEAD, [-0.045, 0, 0.07 - drop], [0.08, 0.09 + volume, drop], None)
        elif long:
            drop = rng.uniform(0.035, 0.13)
            self.attach(
                sk.HEAD, [-0.125, 0, rng.uniform(0.03, 0.1) - drop], [0.035, 0.035, drop], None
            )

    def belongings(self) -> None:
        rng, cloth = self.rng, self.shirt.mean((0, 1))
        if self.chance(0.2):
            size = rng.uniform([0.06, 0.13, 0.17], [0.11, 0.17, 0.25])
            self.attach(sk.CHEST, [-0.24, 0, -0.46], size, self.wardrobe.trousers(rng), 0.6)
        if self.chance(0.22):
            place = [rng.uniform(-0.15, 0), rng.choice([-0.25, 0.25]), rng.uniform(-1.1, -0.62)]
            size = rng.uniform([0.1, 0.03, 0.09], [0.19, 0.07, 0.17])
            self.attach(sk.PELVIS, place, size, self.wardrobe.trousers(rng), 0.5)
        if self.chance(0.15):  # a hood or a scarf
            self.attach(
                sk.CHEST, [-0.11, 0, -0.16], rng.uniform(0.8, 1.2, 3) * [0.09, 0.11, 0.07], cloth
            )
        if self.chance(0.17):  # a coat or a skirt
            size = rng.uniform([0.15, 0.19, 0.2], [0.19, 0.22, 0.35])
            self.attach(sk.PELVIS, [-0.05, 0, -0.6 - size[2]], size, cloth, 0.7)

    def attach(
        self,
        joint: int,
        place: list[float],
        radii: list[float] | np.ndarray,
        colour: np.ndarray | None,
        roundness: float = 1.0,
    ) -> None:
        """Add a rounded lump that moves with `joint`; without a colour it is hair."""
        ball, triangles = _ball()
        ball = np.sign(ball) * np.abs(ball) ** roundness * self.rng.normal(1, 0.03, (len(ball), 1))
        points = ball * radii + place
        joints = self.bodies.joints[:, joint]
        scale = self.bodies.head_sizes[self.shape] / self.bodies.head_sizes[0]
        from_joint = points + self.bodies.markers[0, HEAD_CENTRE] - joints[0]

        def grown(array: np.ndarray, row: np.ndarray) -> np.ndarray:
            return np.vstack([array, np.broadcast_to(row, (len(ball), array.shape[1]))])

        self.triangles = np.vstack([self.triangles, triangles + len(self.vertices)])
        self.vertices = grown(self.vertices, joints[self.shape] + scale * from_joint)
        self.paint_at = grown(self.paint_at, points)
        self.skinning = grown(self.skinning, np.eye(len(sk.PARENTS))[joint])
        self.colours = grown(self.colours, self.hair_colour if colour is None else colour)
        self.materials = grown(self.materials, np.eye(4)[HAIR] * (colour is None))


def dress(bodies: Bodies, wardrobe: Wardrobe, rng: np.random.Generator) -> Figure:
    """A random figure, with clothes and belongings."""
    tailor = _Tailor(bodies, wardrobe, rng)
    tailor.clothes()
    tailor.head()
    tailor.belongings()
    return Figure(**{name: getattr(tailor, name) for name in Figure.__dataclass_fields__})
