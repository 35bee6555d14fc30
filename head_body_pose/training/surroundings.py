"""Small pictures of what surrounds each example, which load far faster than whole photographs."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from tqdm import trange

from head_body_pose.geometry.boxes import centre_of, size_of
from head_body_pose.training.examples import Examples, read_image

# Pixels that are kept of a box's longer side and of a head's: more than any network takes.
BODY_PIXELS, HEAD_PIXELS = 224, 96
# In sizes of the box or the head, with room for what augmentation does to them.
BODY_REACH, HEAD_REACH = 0.75, 1.25


def cut_surroundings(examples: Examples, folder: Path, heads: bool) -> Examples:
    """The same examples, each in a picture of its own in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    if heads:
        centres, sides = examples.head[:, :2], examples.head[:, 2:]
        reaches, scales = HEAD_REACH * sides, HEAD_PIXELS / sides[:, 0]
    else:
        centres, sizes = centre_of(examples.box), size_of(examples.box)
        reaches = BODY_REACH * np.maximum(sizes, 0.6 * sizes[:, ::-1])
        scales = BODY_PIXELS / sizes.max(1)
    origins, ends = (np.clip(centres + sign * reaches, 0, None).astype(int) for sign in (-1, 1))
    scales, paths = scales.clip(max=1), [str(folder / f"{row}.jpg") for row in range(len(origins))]
    for row in trange(len(paths), desc=f"cutting {folder.name}", mininterval=30):
        image = read_image(str(examples.images[row]))
        origins[row] = x, y = np.minimum(origins[row], np.subtract(image.shape[1::-1], 4))
        region = image[y : max(ends[row, 1], y + 4), x : max(ends[row, 0], x + 4)]
        scale = scales[row] = max(scales[row], 1 / min(region.shape[:2]))
        small = cv2.resize(region, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        cv2.imwrite(paths[row], small, [cv2.IMWRITE_JPEG_QUALITY, 93])
    keypoints = examples.keypoints.copy()
    keypoints[..., :2] = (keypoints[..., :2] - origins[:, None]) * scales[:, None, None]
    return replace(
        examples,
        images=np.array(paths),
        box=(examples.box - np.tile(origins, 2)) * scales[:, None],
        head=(examples.head - np.pad(origins, ((0, 0), (0, 1)))) * scales[:, None],
        keypoints=keypoints,
    )
