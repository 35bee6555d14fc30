"""Who is who: the one place that gives out ids, and that begins and ends a person's state."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from head_body_pose.people.appearance import Appearances
from head_body_pose.people.association import GLIMPSE, FollowedBox, associate, follow_camera
from head_body_pose.people.reidentification import Gallery
from head_body_pose.people.search import Search
from head_body_pose.tracks import Track
from head_body_pose.world import Identity

# Seconds unseen after which a person is forgotten: about as long as a passer-by hides them.
FORGET_AFTER = 1.25
# A box that has moved further than this, in its own heights, shows someone else. A runner covers
# about two heights a second, and the rest allows for a box that jumps from torso to whole body.
JUMP, JUMP_PER_SECOND = 0.6, 2.5
Describe = Callable[[np.ndarray], Appearances]  # of (N, 4) boxes in a frame


@dataclass(frozen=True, eq=False)
class _Record:
    identity: Identity
    seen_at: float
    box: np.ndarray

    def is_same_person(self, time: float, box: np.ndarray) -> bool:
        (old_x1, old_y1, old_x2, old_y2), (x1, y1, x2, y2) = self.box.tolist(), box.tolist()
        old_height, height = old_y2 - old_y1, y2 - y1
        moved = math.hypot((x1 + x2 - old_x1 - old_x2) / 2, y1 - old_y1) / max(old_height, height)
        resized = abs(math.log(height / old_height)) / 2
        limit = JUMP + JUMP_PER_SECOND * (time - self.seen_at)
        return moved < limit and resized < limit


class Registry:
    """The people that one stream of frames has shown lately. Times are a `Clock`'s, in seconds."""

    def __init__(self) -> None:
        self.followed: list[FollowedBox] = []  # those whose ids are ours
        self.detected_at = -math.inf  # when boxes were last matched to them
        self._records: dict[str, _Record] = {}
        self._ids = map("person_{}".format, itertools.count(1))
        self.gallery, self.search = Gallery(self._ids.__next__), Search()

    def __len__(self) -> int:
        return len(self._records)

    def forget(self, time: float) -> None:
        """Drop whoever has been unseen for too long. Call it first for each frame."""
        oldest = time - FORGET_AFTER
        self.followed = [one for one in self.followed if one.seen_at > oldest]
        self._records = {id: one for id, one in self._records.items() if one.seen_at > oldest}
        self.gallery.forget(time)

    def follow(
        self,
        time: float,
        boxes: np.ndarray,
        sure: np.ndarray,
        appearances: Appearances | None = None,
    ) -> list[FollowedBox | None]:
        """Whom each of (N, 4) boxes shows. Only one that is `sure` can be someone new."""
        seconds, self.detected_at = time - self.detected_at, time
        if appearances:
            follow_camera(time, seconds, boxes[sure], appearances.vectors[sure], self.followed)
        shown = associate(time, boxes, sure, self.followed, appearances)
        for row in np.flatnonzero(sure).tolist():
            if shown[row] is None:
                shown[row] = new = FollowedBox(next(self._ids), time, boxes[row])
                self.followed.append(new)
        for known in self.followed:
            known.missed_for = time - known.seen_at
        if appearances:
            for row, one in enumerate(shown):
                if one:
                    one.clear_for = min(seconds, GLIMPSE) * float(
                        appearances.clarity[row] * sure[row]
                    )
                    one.at_side = bool(appearances.at_side[row])
                    one.appearance.add(appearances.vectors[row], one.clear_for)
            self.gallery.update(time, self.followed)
        return shown

    def with_ids(
        self, time: float, tracks: list[Track], describe: Describe | None = None
    ) -> list[Track]:
        """`tracks`, with an id for each sound box that lacks one."""
        rows = [row for row, track in enumerate(tracks) if not track.id and not track.fault()]
        if not rows:
            return tracks
        boxes, tracks = np.array([tracks[row].box for row in rows]), list(tracks)
        appearances = describe(boxes) if describe else None
        for row, one in zip(rows, self.follow(time, boxes, np.ones(len(rows), bool), appearances)):
            assert one
            tracks[row] = replace(tracks[row], id=one.id)
        return tracks

    def identify(self, time: float, tracks: list[Track]) -> list[Identity]:
        """Each track's person. An id that is empty, repeated or has jumped is someone new."""
        ids, identities = [track.id for track in tracks], []
        for track in tracks:
            record = self._records.pop(track.id, None)
            unique = track.id and ids.count(track.id) == 1
            if unique and record and record.is_same_person(time, track.box):
                identity = record.identity
            else:
                identity = Identity(track.id)
            if unique:
                self._records[track.id] = _Record(identity, time, track.box)
            identities.append(identity)
        return identities
