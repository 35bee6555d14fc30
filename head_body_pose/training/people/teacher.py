"""Boxes for the people whom a data set leaves out, from a DETR that is too slow to ship."""

from __future__ import annotations

from collections.abc import Iterable

import cv2
import numpy as np
import torch
from tqdm import tqdm
from transformers import DetrForObjectDetection

from head_body_pose.training.examples import read_next_image

TEACHER, PERSON = "facebook/detr-resnet-50", 1
LONGEST_SIDE = 544
LOWEST_SCORE = 0.25


@torch.no_grad()
def find_people(images: Iterable[str]) -> np.ndarray:
    """(N, 6) rows: which of the images, a box in it, and the teacher's score."""
    model = DetrForObjectDetection.from_pretrained(TEACHER, dtype=torch.bfloat16).eval()
    model.to(memory_format=torch.channels_last)
    rows = [np.zeros((0, 6))]
    for index, path in enumerate(tqdm(images, "person teacher", mininterval=30)):
        image = read_next_image(path)
        size = np.array(image.shape[1::-1])
        # Few distinct sizes, because each one makes the CPU's kernels anew.
        seen = 32 * np.ceil(size * LONGEST_SIDE / size.max() / 32).astype(int)
        picture = cv2.resize(image, seen.tolist(), interpolation=cv2.INTER_AREA)[None, ..., ::-1]
        pixels = torch.tensor((picture - np.array([124, 116, 104], "f4")) / 58).permute(0, 3, 1, 2)
        found = model(pixels.bfloat16())
        scores = found.logits[0].float().softmax(1)[:, PERSON].numpy()
        centres, extents = np.hsplit(found.pred_boxes[0].float().numpy() * np.tile(size, 2), 2)
        table = [np.full(len(scores), index), centres - extents / 2, centres + extents / 2, scores]
        rows.append(np.column_stack(table)[scores > LOWEST_SCORE])
    return np.concatenate(rows)
