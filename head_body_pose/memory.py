"""Keeps the memory of one frame for the next, in our own processes."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # of glibc's malloc.h
KEPT_BYTES, LARGEST_BLOCK = 26 * 2**20, 32 * 2**20


def reuse_freed_memory() -> None:
    """glibc gives each freed image back, and the next one's page faults take 10 ms at 1080p."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_TRIM_THRESHOLD, KEPT_BYTES)
        libc.mallopt(_MMAP_THRESHOLD, LARGEST_BLOCK)
