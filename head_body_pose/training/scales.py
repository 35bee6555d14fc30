"""How much training there is: a large setting for a GPU, and a small one for two CPU cores."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    """How long and how fast a network learns."""

    steps: int
    batch_size: int
    rate: float  # the learning rate's plateau
    echoes: int = 0  # repeats of each sample, since a GPU learns faster than CPUs augment


@dataclass(frozen=True)
class TeacherScale:
    """How much of DINOv2 a teacher has, and how it learns."""

    model: str  # a DINOv2 on Hugging Face
    layers: int  # that are kept, from the first
    frozen: int  # of those
    size: tuple[int, int]  # width and height of its crops
    schedule: Schedule


@dataclass(frozen=True)
class Scale:
    """The size of every step of training."""

    renders: int  # for training, of whole figures
    rendered_heads: int
    detr_side: int  # pixels; the root of the area that DETR sees
    detr_photographs: int  # at most, of each source
    body_teacher: TeacherScale
    head_teacher: TeacherScale
    labelled_bodies: int  # at most
    labelled_heads: int
    mirrored_looks: bool  # whether a teacher also labels each mirror image, in twice the time
    second_opinions: bool  # whether Face Mesh and an earlier student help the head teacher
    body: Schedule
    head: Schedule
    people: Schedule


_BASE, _LARGE = "facebook/dinov2-base", "facebook/dinov2-large"
SCALES = {
    "small": Scale(
        renders=12_000,
        rendered_heads=10_000,
        detr_side=336,
        detr_photographs=4_000,
        body_teacher=TeacherScale(_BASE, 10, 5, (98, 196), Schedule(2_700, 24, 1e-4)),
        head_teacher=TeacherScale(_BASE, 9, 4, (84, 84), Schedule(1_300, 24, 1e-4)),
        labelled_bodies=51_000,
        labelled_heads=22_000,
        mirrored_looks=False,
        second_opinions=True,
        body=Schedule(21_500, 96, 1e-3),
        head=Schedule(9_000, 128, 8e-4),
        people=Schedule(5_500, 16, 6e-4),
    ),
    "large": Scale(
        renders=42_000,
        rendered_heads=35_000,
        detr_side=560,
        detr_photographs=100_000,
        body_teacher=TeacherScale(_LARGE, 20, 0, (112, 224), Schedule(1_400, 96, 7e-5)),
        head_teacher=TeacherScale(_LARGE, 20, 0, (126, 126), Schedule(1_400, 96, 7e-5)),
        labelled_bodies=400_000,
        labelled_heads=400_000,
        mirrored_looks=True,
        second_opinions=False,
        body=Schedule(30_000, 1280, 2e-3, echoes=4),
        head=Schedule(30_000, 1000, 2e-3, echoes=4),
        people=Schedule(30_000, 48, 1.5e-3),
    ),
}


def default_scale() -> str:
    """The large one where PyTorch finds a GPU."""
    import torch

    return "large" if torch.cuda.is_available() else "small"
