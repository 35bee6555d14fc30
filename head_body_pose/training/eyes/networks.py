"""The locator finds a strip that holds both eyes in a head, and the reader tells where they look.

Two steps cost less than one network that sees the whole head at the resolution that irises need.
"""

from __future__ import annotations

import torch
from torch import nn

from head_body_pose.training.networks.architecture import Outputs
from head_body_pose.training.networks.batches import Batch

HIDDEN = 96
TAIL = 5  # degrees of freedom of the errors, as attention takes them
SPAN_BIAS, LOG_SCALE_BIAS = 0.28, -2.0  # so that an untrained network gives the usual values


class _Stack(nn.Module):
    """Plain convolutions, which ONNX Runtime runs fastest at this size."""

    def __init__(self, size: tuple[int, int], layers: list[tuple[int, int]], outputs: int) -> None:
        """Each of the `layers` is a number of channels and a stride."""
        super().__init__()
        steps, inputs, cells = list[nn.Module](), 3, size[0] * size[1]
        for channels, stride in layers:
            kernel = 4 if inputs == 3 else 3
            steps += [nn.Conv2d(inputs, channels, kernel, stride, 1, bias=False)]
            steps += [nn.BatchNorm2d(channels), nn.ReLU(inplace=True)]
            inputs, cells = channels, cells // stride**2
        summary = [nn.Linear(inputs * cells, HIDDEN), nn.BatchNorm1d(HIDDEN), nn.ReLU()]
        self.layers = nn.Sequential(*steps, nn.Flatten(), nn.Dropout(0.1), *summary)
        self.last = nn.Linear(HIDDEN, outputs)
        self.last.weight.data *= 0.1
        self.last.bias.data *= 0.1

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        """For (N, height, width, 3) crops, each of which is brought to the same brightness."""
        pixels = crops.float().flatten(1)
        pixels = (3 / (pixels.mean(1, keepdim=True) + 8) * pixels - 3).view(crops.shape)
        hidden = self.layers(pixels.permute(0, 3, 1, 2))
        with torch.autocast(hidden.device.type, enabled=False):
            return self.last(hidden.float())


class Locator(nn.Module):
    """Gives the strip's centre and the eyes' span, in sizes of its crop."""

    size, margin = (48, 48), 0.95

    def __init__(self) -> None:
        super().__init__()
        self.stack = _Stack(self.size, [(16, 2), (32, 2), (32, 1), (48, 2), (64, 2)], 4)

    def forward(self, crops: torch.Tensor) -> Outputs:
        """For (N, height, width, 3) crops of heads."""
        return {
            "place": 0.3 * self.stack(crops) + torch.tensor([0, 0, SPAN_BIAS, 0]).to(crops.device)
        }


class Reader(nn.Module):
    """Gives the gaze and the scale of its error. Learning the nose's direction too helps it."""

    size, span = (96, 48), (2.0, 1.0)  # pixels, and eye distances

    def __init__(self) -> None:
        super().__init__()
        layers = [(16, 2), (32, 2), (32, 1), (48, 2), (48, 1), (64, 2)]
        self.stack = _Stack(self.size, layers, 6)

    def forward(self, crops: torch.Tensor) -> Outputs:
        """For (N, height, width, 3) strips."""
        gaze, nose, scale = self.stack(crops).split(2, dim=1)
        return {"gaze": gaze, "nose": nose, "log_scale": scale + LOG_SCALE_BIAS}


def locator_loss(outputs: Outputs, batch: Batch) -> torch.Tensor:
    """The mean absolute error."""
    return 10 * (outputs["place"] - batch["place"]).abs().mean()


def reader_loss(outputs: Outputs, batch: Batch) -> torch.Tensor:
    """Student's t for the gaze, and the absolute error of both directions."""
    gaze, nose = batch["directions"].unbind(1)
    misses, log_scale = outputs["gaze"] - gaze, outputs["log_scale"]
    unlikely = log_scale + (TAIL + 1) / 2 * torch.log1p((misses / log_scale.exp()) ** 2 / TAIL)
    return unlikely.mean() + 4 * misses.abs().mean() + 3 * (outputs["nose"] - nose).abs().mean()


class DecodedLocator(nn.Module):
    """Gives `strips`: (N, 2, 3) the two axes and the centre, in sizes of the crop."""

    def __init__(self, locator: Locator) -> None:
        super().__init__()
        width, height = Reader.span
        self.locator, self.layout = locator, torch.zeros(4, 2, 3)
        self.layout[0, 0, 2] = self.layout[1, 1, 2] = 1
        self.layout[2, 0, 0] = self.layout[3, 1, 0] = width
        self.layout[2, 1, 1], self.layout[3, 0, 1] = height, -height

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        """For 8-bit crops."""
        return (self.locator(crops)["place"] @ self.layout.flatten(1)).view(-1, 2, 3)


class DecodedReader(nn.Module):
    """Gives `gazes`: (N, 4) the sines to the right and up, and the scales of their errors."""

    def __init__(self, reader: Reader) -> None:
        super().__init__()
        self.reader = reader

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        """For 8-bit strips."""
        outputs = self.reader(crops)
        return torch.cat([outputs["gaze"], outputs["log_scale"].exp()], 1)
