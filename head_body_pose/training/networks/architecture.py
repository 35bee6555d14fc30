"""The two networks. Both take (N, height, width, 3) BGR crops with values from 0 to 255."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
import timm
import torch
from torch import nn
from torch.nn import functional

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
YAW_BINS = 72
BIN_YAWS = torch.arange(YAW_BINS) * 2 * np.pi / YAW_BINS
HARMONICS = torch.stack(
    [wave(order * BIN_YAWS) for order in (1, 2) for wave in (torch.cos, torch.sin)], 1
)
HIDDEN = 192
GREY, CONTRAST = 114, 58  # the mean and the spread of pixels
BODY_MARGIN = 1.1  # a crop's size, in sizes of the person's box
HEAD_SIZE_UNIT = 0.2  # of a body crop's height
# Added to the outputs, so that an untrained network expects someone there and an error of 13°.
PRESENT_BIAS, ERROR_BIAS = 3.0, -1.5
# Of a depthwise filter's output. A channel that seldom fires has almost none, and normalising by
# that would multiply it by hundreds in the one crop where it does.
LEAST_VARIANCE = 0.01
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# A processor that has to emulate bfloat16 trains six times as fast without it.
_HAS_BFLOAT16 = DEVICE == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16")
PRECISION = torch.bfloat16 if _HAS_BFLOAT16 else torch.float32
Outputs = dict[str, torch.Tensor]


def mixed_precision() -> torch.autocast:
    """Within it, networks compute at the `PRECISION` that is fastest here."""
    return torch.autocast(DEVICE, torch.bfloat16, enabled=torch.bfloat16 == PRECISION)


class _FullPrecision(nn.Module):
    """On a CPU, bfloat16 trains dense convolutions twice as fast and depthwise ones far slower."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        if maps.is_cuda:
            return self.layer(maps)
        with torch.autocast("cpu", enabled=False):
            return self.layer(maps.float()).to(maps.dtype)


def block(inputs: int, outputs: int, kernel: int) -> nn.Module:
    """A convolution that keeps the map's size, with batch normalisation and ReLU."""
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def normalised_convolutions(network: nn.Module) -> dict[nn.Conv2d, nn.BatchNorm2d]:
    """Each convolution that a batch normalisation follows, with that normalisation."""
    layers = [one for one in network.modules() if isinstance(one, nn.Conv2d | nn.BatchNorm2d)]
    return {a: b for a, b in pairwise(layers) if isinstance(b, nn.BatchNorm2d)}


def backbone(pretrained: bool) -> tuple[nn.Module, nn.Module]:
    """MobileNetV4's stem and stages."""
    model = timm.create_model(BACKBONE, pretrained=pretrained, features_only=True)
    for module in list(model.modules()):
        for name, child in module.named_children():
            if isinstance(child, nn.Conv2d) and child.groups > 1:
                # On a CPU, the gradients of the few wide filters would take a sixth of the time.
                child.requires_grad_(child.kernel_size[0] < 5 or DEVICE != "cpu")
                setattr(module, name, _FullPrecision(child))
    for convolution, norm in normalised_convolutions(model).items():
        if convolution.groups > 1:
            norm.eps = LEAST_VARIANCE
    # The stem learns little and is the dearest layer to train. It is turned to take BGR.
    stem = nn.Sequential(model.conv_stem, model.bn1, nn.ReLU(inplace=True)).requires_grad_(False)
    model.conv_stem.weight.copy_(model.conv_stem.weight.flip(1))
    return stem, model.blocks


def normalised(crops: torch.Tensor) -> torch.Tensor:
    """(N, height, width, 3) pixels from 0 to 255, to (N, 3, height, width) around zero."""
    return (crops.permute(0, 3, 1, 2) - GREY) / CONTRAST


class _Trunk(nn.Module):
    """MobileNetV4's maps at strides 8, 16 and 32, and a vector that keeps their layout."""

    def __init__(self, size: tuple[int, int], pretrained: bool) -> None:
        super().__init__()
        self.stem, self.stages = backbone(pretrained)
        self.pool = nn.AdaptiveAvgPool2d(1)
        cells = size[0] * size[1] // 32**2
        self.summary = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(960 + 128 * cells, HIDDEN), nn.BatchNorm1d(HIDDEN), nn.ReLU()
        )

    def forward(self, crops: torch.Tensor) -> tuple[list[torch.Tensor], torch.Tensor]:
        """For (N, height, width, 3) crops."""
        maps = [self.stem.eval()(normalised(crops))]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        layout = torch.cat([self.pool(maps[5]).flatten(1), maps[4].flatten(1)], 1)
        return maps[2:5], self.summary(layout)


class _Readout(nn.Linear):
    """Named slices of one full-precision layer."""

    def __init__(self, **sizes: int) -> None:
        super().__init__(HIDDEN, sum(sizes.values()))
        self.sizes = sizes
        nn.init.normal_(self.weight, std=0.01)

    def read(self, hidden: torch.Tensor) -> Outputs:
        with torch.autocast(hidden.device.type, enabled=False):
            outputs = dict(
                zip(self.sizes, self(hidden.float()).split(list(self.sizes.values()), 1))
            )
            waves = HARMONICS.to(hidden.device, non_blocking=True)
            harmonics = outputs["yaw"].softmax(1) @ waves
        return outputs | {"harmonics": harmonics, "hidden": hidden}


def body_readout() -> _Readout:
    """The last layer of a network for bodies."""
    return _Readout(yaw=YAW_BINS, log_error=1, present=1)


def head_readout() -> _Readout:
    """The last layer of a network for heads."""
    return _Readout(yaw=YAW_BINS, tilt=2, offset=3, log_error=3, present=1)


class BodyNetwork(nn.Module):
    """A body's yaw and presence, with maps of its head and keypoints."""

    size, margin = (64, 128), BODY_MARGIN

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.trunk = _Trunk(self.size, pretrained)
        self.readout = body_readout()
        self.laterals = nn.ModuleList(block(channels, 48, 1) for channels in (64, 96, 128))
        self.decoder = block(48, 48, 3)
        self.head_maps = nn.Conv2d(48, 4, 1)  # a head's score, offset from the cell, and log size
        self.keypoint_maps = nn.Conv2d(48, 17, 1)  # supervision only

    def forward(self, crops: torch.Tensor) -> Outputs:
        """For (N, height, width, 3) crops."""
        maps, hidden = self.trunk(crops)
        fine, middle, coarse = (lateral(level) for lateral, level in zip(self.laterals, maps))
        middle = middle + functional.interpolate(coarse, scale_factor=2.0)
        decoded = self.decoder(fine + functional.interpolate(middle, scale_factor=2.0))
        spatial = {
            "heads": self.head_maps(decoded).float(),
            "keypoints": self.keypoint_maps(decoded).float(),
        }
        return self.readout.read(hidden) | spatial


class HeadNetwork(nn.Module):
    """A head's pose, its offset in the crop, and its presence."""

    size, margin = (64, 64), 1.15

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.trunk = _Trunk(self.size, pretrained)
        self.readout = head_readout()

    def forward(self, crops: torch.Tensor) -> Outputs:
        """For (N, height, width, 3) crops."""
        return self.readout.read(self.trunk(crops)[1])
