"""Keeps numerical libraries to one thread in our own processes."""

import os


def use_one_thread() -> None:
    """Call before NumPy is imported. On matrices this small, more threads only spin."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    import cv2

    cv2.setNumThreads(1)  # Debian's and Ubuntu's builds use TBB, which no variable limits
