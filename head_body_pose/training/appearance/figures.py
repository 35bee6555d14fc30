"""Cut-out people, each in several views, and the boxes that a detector would make of them."""

from __future__ import annotations

import cv2
import numpy as np
import torch
from torch.nn import functional

from head_body_pose.geometry.boxes import size_of
from head_body_pose.geometry.camera import Lens
from head_body_pose.geometry.crops import Patch
from head_body_pose.training.examples import Examples, read_image
from head_body_pose.training.rendering import skeleton as sk
from head_body_pose.training.rendering.outfits import dress
from head_body_pose.training.rendering.renderer import Actor, Light, Renderer
from head_body_pose.training.rendering.stills import random_elevations
from head_body_pose.training.rendering.truth import looking_at
from head_body_pose.training.rendering.wardrobe import Wardrobe

VIEWS, SIZE = 5, (28, 64)  # of each figure; pixels to which its box is stretched
PHOTOGRAPHED = 5000  # people, about
STANDING = 2.2  # the least height of a whole, upright person's box, in widths
CUT_OFF_SHARE, NEIGHBOUR_SHARE, OBSTACLE_SHARE = 0.2, 0.35, 0.1  # of the crops


def rendered_figures(renderer: Renderer, wardrobe: Wardrobe, count: int, seed: int) -> np.ndarray:
    """(count, VIEWS, height, width, 4) BGRA. One camera sees each walk in all directions."""
    rng, figures = np.random.default_rng(seed), []
    lens = Lens.assumed(80, 128, 2 * np.arctan(1.15 / 8))
    for elevation in random_elevations(rng, count).clip(0):
        actor, light = Actor(renderer, dress(renderer.bodies, wardrobe, rng)), Light.random(rng)
        postures = sk.walking(rng.uniform(0, 2 * np.pi, VIEWS), rng.uniform(0, 1.1, VIEWS))
        postures[:, sk.ELBOW, sk.PITCH] -= rng.uniform(0, 1.3, (VIEWS, 2)) * (rng.random() < 0.3)
        for posture in postures:
            markers = renderer.bodies.posed_markers(np.array([actor.figure.shape]), posture[None])
            middle = (markers[0].min(0) + markers[0].max(0)) / 2
            angles = np.array([rng.uniform(-np.pi, np.pi), rng.normal(-elevation, 0.06), 0])
            camera = lens, looking_at(middle, angles, 8)
            layer = renderer.draw(actor, posture, np.eye(4), camera, light)
            x, y, width, height = cv2.boundingRect(layer[..., 3].copy())
            own = layer[y : y + height, x : x + width]
            figures.append(cv2.resize(own, SIZE, interpolation=cv2.INTER_AREA))
    return np.reshape(figures, (count, VIEWS, *SIZE[::-1], 4))


def photographed_figures(people: Examples, rendered: np.ndarray, seed: int) -> np.ndarray:
    """The same for the people who stand. Rendered outlines cut them from their surroundings."""
    widths, heights = size_of(people.box).T
    people = people[(heights > STANDING * widths) & (heights > SIZE[1])]
    people = people[:: max(1, len(people) // PHOTOGRAPHED)]
    patches = zip(people.images, Patch.of_box(people.box, np.eye(2)))
    crops = np.array([patch.cut(read_image(str(path)), *SIZE) for path, patch in patches])
    outlines = rendered[np.random.default_rng(seed).integers(len(rendered), size=len(crops))]
    outlines[..., :3] = crops[:, None] * (outlines[..., 3:] / np.float32(255))
    return outlines


def _uniform(low: float, high: float, *shape: int) -> torch.Tensor:
    return torch.empty(shape).uniform_(low, high)


def _redyed(figures: torch.Tensor) -> torch.Tensor:
    """(N, views, 4, height, width), each figure in other colours. Many are dull and dark."""
    count = len(figures)
    swaps = torch.rand(count, 3).argsort(1)
    swaps[torch.rand(count) < 0.7] = torch.arange(3)
    mixing = torch.eye(4).repeat(count, 1, 1)
    dyes = torch.lerp(torch.tensor(1 / 3), torch.eye(3)[swaps], _uniform(0.3, 1.2, count, 1, 1))
    mixing[:, :3, :3] = dyes * _uniform(0.35, 1.25, count, 1, 1)
    return (mixing[:, None] @ figures.flatten(3)).reshape(figures.shape)


def _framed(layers: torch.Tensor, shifts: torch.Tensor, size: tuple[int, int]) -> torch.Tensor:
    """As in boxes that are a little off, and moved by (N, 2) half sizes."""
    count, warps = len(layers), torch.zeros(len(layers), 2, 3)
    shown = torch.where(torch.rand(count) < CUT_OFF_SHARE, _uniform(0.5, 1, count), 1)
    warps[:, 0, 0] = _uniform(0.85, 1.5, count) * torch.randn(count).sign()
    warps[:, 0, 1] = 0.07 * torch.randn(count)
    warps[:, 1, 1] = shown * _uniform(0.93, 1.12, count)
    warps[:, :, 2] = shifts + torch.randn(count, 2) * torch.tensor([0.15, 0.04])
    warps[:, 1, 2] += shown - 1
    grid = functional.affine_grid(warps, [count, 4, *size[::-1]], align_corners=False)
    return functional.grid_sample(layers, grid, align_corners=False)


def pairs_of_crops(
    figures: np.ndarray, walls: np.ndarray, count: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """Two crops in a row of each of `count` figures, and how much of each pixel shows them.

    `walls` are backgrounds of the crops' size. Both results have their channels first.
    """
    size, total = (walls.shape[2], walls.shape[1]), 2 * count
    views = torch.rand(count, VIEWS).argsort(1)[:, :2].numpy()
    chosen = figures[torch.randperm(len(figures))[:count, None].numpy(), views]
    layers = _redyed(torch.from_numpy(chosen).permute(0, 1, 4, 2, 3) / 255).flatten(0, 1)
    own = _framed(layers, torch.zeros(total, 2), size)
    behind = torch.from_numpy(walls[torch.randint(len(walls), (total,))]).permute(0, 3, 1, 2) / 255
    rows = torch.randperm(total)[: int(NEIGHBOUR_SHARE * total)]
    sides = _uniform(0.7, 1.8, len(rows)) * torch.randn(len(rows)).sign()
    shifts = torch.stack([sides, _uniform(-0.4, 0.3, len(rows))], 1)
    neighbours, in_front = _framed(layers[rows - 2], shifts, size), shifts[:, 1] < 0
    own[rows] *= 1 - neighbours[:, 3:] * in_front[:, None, None, None]
    behind[rows] = neighbours[:, :3] + (1 - neighbours[:, 3:]) * behind[rows]
    edges = torch.where(torch.rand(total) < OBSTACLE_SHARE, _uniform(0.5, 0.9, total), 2)
    own *= torch.linspace(0, 1, size[1])[:, None] < edges[:, None, None, None]
    return _filmed(own[:, :3] + (1 - own[:, 3:]) * behind), own[:, 3:]


def _filmed(crops: torch.Tensor) -> torch.Tensor:
    """In a slightly different light each, blurred and noisy, from 0 to 255."""
    count = len(crops)
    gains = (0.13 * torch.randn(count, 1, 1, 1) + 0.02 * torch.randn(count, 3, 1, 1)).exp()
    # One camera lifts black and tints both crops of a pair alike.
    haze = _uniform(0, 0.1, count // 2, 1, 1, 1) + 0.008 * torch.randn(count // 2, 3, 1, 1)
    haze = haze.repeat_interleave(2, 0) + 0.008 * torch.randn(count, 1, 1, 1)
    blurred = functional.avg_pool2d(crops, 3, 1, 1, count_include_pad=False)
    crops = torch.lerp(crops, blurred, _uniform(-0.3, 0.9, count, 1, 1, 1))
    noise = _uniform(0, 0.015, count, 1, 1, 1) * torch.randn(crops.shape[1:])
    return 255 * (gains * crops + haze + noise).clamp(0, 1)
