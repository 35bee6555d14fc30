"""Small pictures of what surrounds each example, which load far faster than whole photographs."""

from __future__ import annotations

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from head_body_pose.geometry.boxes import centre_of, size_of
from head_body_pose.threads import use_one_thread
from head_body_pose.training.examples import Examples, read_image

# Pixels that are kept of a box's longer side and of a head's: more than any network takes.
BODY_PIXELS, HEAD_PIXELS = 224, 96
# In sizes of the box or the head, with room for what augmentation does to them.
BODY_REACH, HEAD_REACH = 0.75, 1.25


def _cut(
    source: str, target: str, origin: np.ndarray, end: np.ndarray, scale: float
) -> tuple[float, float, float]:
    """Write the region, and give its corner and scale as the picture's size allows them."""
    image = read_image(source)
    x, y = np.minimum(origin, np.subtract(image.shape[1::-1], 4))
    region = image[y : max(end[1], y + 4), x : max(end[0], x + 4)]
    scale = max(scale, 1 / min(region.shape[:2]))
    small = cv2.resize(region, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    cv2.imwrite(target, small, [cv2.IMWRITE_JPEG_QUALITY, 93])
    return x, y, scale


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
    context = multiprocessing.get_context("spawn")  # OpenCV's threads do not survive a fork
    with ProcessPoolExecutor(mp_context=context, initializer=use_one_thread) as pool:
        cuts = pool.map(_cut, examples.images.tolist(), paths, origins, ends, scales, chunksize=256)
        for row, cut in enumerate(tqdm(cuts, f"cutting {folder.name}", len(paths), mininterval=30)):
            origins[row], scales[row] = cut[:2], cut[2]
    keypoints = examples.keypoints.copy()
    keypoints[..., :2] = (keypoints[..., :2] - origins[:, None]) * scales[:, None, None]
    return replace(
        examples,
        images=np.array(paths),
        box=(examples.box - np.tile(origins, 2)) * scales[:, None],
        head=(examples.head - np.pad(origins, ((0, 0), (0, 1)))) * scales[:, None],
        keypoints=keypoints,
    )
