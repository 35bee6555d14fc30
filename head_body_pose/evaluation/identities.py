"""How well ids last."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

# The true ids of one frame, the found ones, and (true, found) whether each pair is at one place.
Meeting = tuple[Sequence[Hashable], Sequence[Hashable], np.ndarray]


def idf1(frames: Iterable[Meeting]) -> float:
    """In percent: the rows that are right under the best pairing of ids (Ristani et al., 2016)."""
    wanted, found, pairs, rows = dict[Hashable, int](), dict[Hashable, int](), [], 0
    for true_ids, ids, together in frames:
        rows += len(true_ids) + len(ids)
        pairs += [
            (wanted.setdefault(true_ids[row], len(wanted)), found.setdefault(ids[at], len(found)))
            for row, at in np.argwhere(together).tolist()
        ]
    counts = np.zeros((len(wanted), len(found)))
    np.add.at(counts, tuple(np.array(pairs, int).reshape(-1, 2).T), 1)
    return 200 * float(counts[linear_sum_assignment(counts, maximize=True)].sum()) / max(rows, 1)
