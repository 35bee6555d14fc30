"""The teachers: DINOv2 with the students' outputs, far too slow to ship."""

from __future__ import annotations

import torch
from torch import nn
from transformers import Dinov2Model

from head_body_pose.training.networks.architecture import (
    HIDDEN,
    PRECISION,
    Outputs,
    body_readout,
    head_readout,
    normalised,
)
from head_body_pose.training.networks.optimisers import Group
from head_body_pose.training.scales import TeacherScale

TOKEN = 14  # pixels
LAYOUT = 24  # numbers kept of each token, so that the read-out knows what is where
HEAD_MARGIN = 1.35  # wider than a student's: the neck and shoulders help a teacher
DROP_PATH = 0.1  # of the layers, where all learn: so large a network could memorise its labels
LAYER_DECAY, NEW_PACE = 0.88, 8.0  # of the learning rate: for each layer down, and for new weights


class Teacher(nn.Module):
    """For whole people or for heads. Its lower layers stay as they were trained."""

    def __init__(self, scale: TeacherScale, heads: bool) -> None:
        super().__init__()
        self.size, self.margin, self._frozen = scale.size, HEAD_MARGIN, scale.frozen
        self._grid = scale.size[1] // TOKEN, scale.size[0] // TOKEN
        model = Dinov2Model.from_pretrained(
            scale.model, drop_path_rate=DROP_PATH * (not scale.frozen)
        )
        width = model.config.hidden_size
        self.embeddings = model.embeddings.requires_grad_(False)
        self.layers = model.encoder.layer[: scale.layers]
        self.layers[: scale.frozen].requires_grad_(False).to(PRECISION)
        self.norm, self.layout = nn.LayerNorm(width), nn.Linear(width, LAYOUT)
        summary = 2 * width + LAYOUT * self._grid[0] * self._grid[1]
        self.summary = nn.Sequential(nn.Linear(summary, HIDDEN), nn.GELU())
        self.readout = head_readout() if heads else body_readout()
        maps = nn.Conv2d(width, 128, 1), nn.GELU(), nn.Conv2d(128, 4 + 17, 3, padding=1)
        self.maps = None if heads else nn.Sequential(*maps)

    def groups(self) -> list[Group]:
        """Upper layers learn faster than lower ones, and the new ones fastest."""
        trained = self.layers[self._frozen :][::-1]
        new = [
            weight
            for name, weight in self.named_parameters()
            if not name.startswith(("embeddings", "layers"))
        ]
        decayed = [(list(one.parameters()), LAYER_DECAY**at) for at, one in enumerate(trained)]
        return [*decayed, (new, NEW_PACE)]

    def forward(self, crops: torch.Tensor) -> Outputs:
        """For (N, height, width, 3) crops."""
        tokens = self.embeddings(normalised(crops).flip(1))
        for layer in self.layers:
            tokens = layer(tokens.to(layer.norm1.weight.dtype))
        tokens = self.norm(tokens.float())
        whole, patches = tokens[:, 0], tokens[:, 1:]
        summary = torch.cat([whole, patches.mean(1), self.layout(patches).flatten(1)], 1)
        outputs = self.readout.read(self.summary(summary))
        if self.maps is None:
            return outputs
        maps = self.maps(patches.transpose(1, 2).unflatten(2, self._grid)).float()
        return outputs | {"heads": maps[:, :4], "keypoints": maps[:, 4:]}
