"""Tells a bag by its names, without the time that it takes to import a reader."""

from __future__ import annotations

from pathlib import Path

from head_body_pose.io.files.frame_names import as_people_sort

STORAGE_SUFFIXES = (".mcap", ".db3", ".bag")


def storage_suffix(path: Path) -> str:
    """Past the suffixes of a compressed file, and of a ROS 1 bag that was never closed."""
    return Path(path.name.removesuffix(".zstd").removesuffix(".active")).suffix.lower()


def bag_files(path: Path) -> list[Path]:
    """In the order of recording."""
    files = sorted(path.iterdir(), key=as_people_sort) if path.is_dir() else [path]
    files = [one for one in files if storage_suffix(one) in STORAGE_SUFFIXES and one.name[0] != "."]
    # `ros2 bag play` leaves the unpacked file beside the compressed one.
    return [one for one in files if one.with_name(one.name + ".zstd") not in files]


def is_bag(path: Path) -> bool:
    """Whether this is a bag's file or folder."""
    return bool(bag_files(path)) or (path / "metadata.yaml").is_file()
