"""A network of about three million multiplications, from a person's crop to a unit vector."""

from __future__ import annotations

import torch
from torch import nn
from torch.nn import functional

from head_body_pose.people.appearance import CROP, DIMENSIONS

PARTS, CHANNELS, FEATURES, STRIDE = 4, 48, 64, 4
BLACK = 20.0  # grey levels added before the logarithm, so that noise in black is no colour


def _layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class AppearanceNetwork(nn.Module):
    """Pools local features over a few parts of the body, which it finds itself."""

    def __init__(self) -> None:
        super().__init__()
        self.local = nn.Sequential(_layer(3, 16, stride=2), _layer(16, CHANNELS, stride=2))
        self.texture = _layer(CHANNELS, CHANNELS)
        self.context = nn.Sequential(_layer(CHANNELS, 32, stride=2), _layer(32, CHANNELS))
        self.parts = nn.Conv2d(CHANNELS, PARTS, 1)
        self.features = _layer(CHANNELS, FEATURES, 1)
        self.embedding = nn.Sequential(
            nn.Linear(PARTS * FEATURES, DIMENSIONS), nn.BatchNorm1d(DIMENSIONS)
        )
        # The parts begin as bands from hair to shins.
        across, down = (torch.linspace(-1, 1, side // STRIDE) for side in CROP)
        bands = (down - torch.tensor([-0.85, -0.45, 0, 0.55])[:, None]) / 0.25
        self.places = nn.Parameter(-(bands[..., None] ** 2) / 2 - 2 * across**2)

    def attend(self, crops: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Of (N, 3, height, width) crops: the vectors, and (N, PARTS, cells) where they looked."""
        local = self.local(torch.log(crops + BLACK) - 4.5)
        texture = self.texture(local)
        context = functional.interpolate(self.context(texture), scale_factor=2.0)
        attention = (self.parts(texture + context) + self.places).flatten(2).softmax(2)
        pooled = attention @ self.features(local + texture).flatten(2).transpose(1, 2)
        return functional.normalize(self.embedding(pooled.flatten(1)).float()), attention

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        """(N, DIMENSIONS) of (N, height, width, 3) crops in 8-bit BGR."""
        return self.attend(crops.permute(0, 3, 1, 2).float())[0]
