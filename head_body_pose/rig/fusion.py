"""One step from the cameras' sightings to one set of people in the world."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from head_body_pose.clock import ROUNDING, SILENCE
from head_body_pose.geometry.angles import rotation_of
from head_body_pose.people.association import assignment_solver
from head_body_pose.people.registry import FORGET_AFTER
from head_body_pose.people.reidentification import REMEMBERED
from head_body_pose.rig.agreement import Agreement
from head_body_pose.rig.directions import clearer_gaze, fused_angles
from head_body_pose.rig.motion import GATE, SPEED_SIGMA, Motions, separations
from head_body_pose.rig.naming import Key, Names
from head_body_pose.rig.sightings import BODY, HEAD, PITCH, Sightings
from head_body_pose.world import Gaze, Identity, People

# In the units of GATE: what it adds that a camera's id has shown this person before, and what it
# is worth to continue a head at all, which is more than a vague head's volume can take away.
LINKED, CONTINUED = 6.0, 10.0
# The same for the log of the cameras that saw a head last. Lines of sight to different people cross
# by chance, but seldom those of many cameras.
WITNESSED = 12.0
SAME_HEAD = 9.0  # squared sigmas within which two heads that share no camera are one
INSEPARABLE = 0.8  # seconds of that, if both have ids: two who only pass do not take so long
# Seconds before someone gets an id, unless most cameras see them: a sighting that is off for a
# moment looks like a newcomer.
PROBATION = 0.3
# It lasts longer within these metres of someone whom the same cameras no longer see.
LONG_PROBATION, MISPLACED = 1.0, 2.0
TURNING = math.radians(40)  # a second: how fast an older frame's angles go out of date
WAITING_NEAR = 1.0  # metres from where someone was when their only camera stopped
JUDGE_EVERY = 0.2  # seconds between checks of each camera against the others


@dataclass(eq=False)
class _Head:
    first_seen_at: float
    seen_at: float
    cameras: int = 0  # a bit for each that saw it then
    person: Identity | None = None
    ever_seen_by: int = 0  # the same bits, of its whole life


@dataclass(frozen=True, eq=False)
class Fused:
    """A rig's people at one instant."""

    people: People
    cameras: list[list[str]]  # for each, the names of those that see them
    ids: dict[Key, str]  # from a camera's place in the rig and its own id to the rig's id


class _Batch:
    """The N sightings of all views, camera after camera."""

    def __init__(self, stamp: float, views: Sequence[Sightings], fresh: Sequence[bool]) -> None:
        counts = [len(view.ids) for view in views]
        ends = np.cumsum(counts).tolist()
        self.views = list(zip(views, map(slice, [0, *ends], ends)))
        self.keys = [(view.camera, id) for view in views for id in view.ids]
        self.cameras = np.repeat([view.camera for view in views], counts)
        self.ages = np.repeat([stamp - view.stamp for view in views], counts)[:, None]
        self.fresh = np.repeat(fresh, counts)  # not yet used in an earlier step
        self.positions = np.concatenate([view.positions for view in views])
        self.covariances = np.concatenate([view.covariances for view in views])
        self.covariances += self.ages[..., None] ** 2 * np.diag(SPEED_SIGMA**2)
        self.angles = np.concatenate([view.angles for view in views])
        self.sigmas = np.hypot(np.concatenate([view.sigmas for view in views]), TURNING * self.ages)


def _gains(
    positions: np.ndarray,
    covariances: np.ndarray,
    heads: Motions,
    bonus: np.ndarray | float = 0.0,
    support: np.ndarray | float = 0.0,
) -> np.ndarray:
    """(sightings, heads) how well each pair fits; 0 for not at all. A `bonus` widens the gate."""
    distances, volumes = separations((positions, covariances), heads.places)
    gains = GATE + CONTINUED + support + bonus - distances - volumes
    return np.where(distances - bonus < GATE, gains.clip(1), 0)


class Fusion:
    """Follows the people whom the cameras of these names see."""

    def __init__(self, cameras: Sequence[str]) -> None:
        self._cameras, self._names, self.agreement = cameras, Names(), Agreement(cameras)
        self._heads: list[_Head] = []
        self._motions = Motions.first_seen(np.zeros((0, 3)), np.zeros((0, 3, 3)))
        self._waiting: list[tuple[_Head, np.ndarray]] = []  # whose cameras stopped, and where
        self._used: dict[int, Sightings] = {}
        self._together: dict[object, float] = {}  # since when two people have been at one place
        self._time = -math.inf
        self._judged_at: dict[int, float] = {}
        self._assign = assignment_solver()

    def step(self, time: float, views: Sequence[Sightings]) -> Fused:
        """The people at `time`, in seconds, from the newest view of each camera that runs."""
        seen = _Batch(time, views, [self._used.get(view.camera) is not view for view in views])
        self._used = {view.camera: view for view in views}
        self._predict(time)
        trusted = np.array([camera not in self.agreement.left_out for camera, _ in seen.keys], bool)
        heads = self._associate(seen)
        if (new := trusted & (heads < 0)).any():
            self._begin(time, seen, new, heads)
        shown = (np.arange(len(self._heads))[:, None] == heads) & trusted
        self._correct(seen, shown, heads)
        for head, cameras in zip(self._heads, (shown @ (1 << seen.cameras)).tolist()):
            if cameras:
                head.seen_at, head.cameras = time, cameras
                head.ever_seen_by |= cameras
        heads = self._merge(time, heads)
        shown = (np.arange(len(self._heads))[:, None] == heads) & trusted
        self._judge(time, seen, shown, heads)
        self._name(time, seen.keys, np.where(trusted, heads, -1).tolist())
        return self._read_out(seen, shown)

    def _predict(self, time: float) -> None:
        silence = time - self._time > SILENCE
        self._names.forget(time, () if silence else self._used)
        running = sum(1 << camera for camera in self._used)
        self._waiting = [one for one in self._waiting if time - one[0].seen_at < REMEMBERED]
        for head, place in zip(self._heads, self._motions.means):
            if head.person and head.cameras and (silence or not head.cameras & running):
                self._waiting.append((_Head(time, time, 0, head.person), place[:3]))
                head.cameras = 0
        kept = [row for row, one in enumerate(self._heads) if time - one.seen_at < FORGET_AFTER]
        if len(kept) < len(self._heads):
            self._keep(kept)
        self._motions, self._time = self._motions.after(min(time - self._time, SILENCE)), time

    def _keep(self, rows: list[int]) -> None:
        self._heads, self._motions = [self._heads[row] for row in rows], self._motions[rows]

    def _associate(self, seen: _Batch) -> np.ndarray:
        """(N,) the head that each sighting shows, or -1. No camera shows one head twice."""
        rows = {head.person: row for row, head in enumerate(self._heads) if head.person}
        linked = np.array(
            [rows.get(one, -1) if one else -1 for one in self._names.owners(seen.keys)], int
        )
        bonus = LINKED * (linked[:, None] == np.arange(len(self._heads)))
        support = WITNESSED * np.log([one.cameras.bit_count() or 1 for one in self._heads])
        support = support + bonus * np.reshape(self._names.credits(seen.keys), (-1, 1))
        gains = _gains(seen.positions, seen.covariances, self._motions, bonus, support)
        return np.concatenate([self._best(gains[own]) for _, own in seen.views])

    def _best(self, gains: np.ndarray) -> np.ndarray:
        """The head of each of one camera's sightings, or -1."""
        heads, (rows, columns) = np.full(len(gains), -1), self._assign(gains, maximize=True)
        heads[rows] = np.where(gains[rows, columns] > 0, columns, -1)
        return heads

    def _begin(self, time: float, seen: _Batch, new: np.ndarray, heads: np.ndarray) -> None:
        """Make heads of the `new` sightings, camera after camera, and enter them in `heads`."""
        born = self._motions[[]]
        for _, own in seen.views:
            if not (rows := own.start + np.flatnonzero(new[own])).size:
                continue
            positions, covariances = seen.positions[rows], seen.covariances[rows]
            found, count = self._best(_gains(positions, covariances, born)), len(born.means)
            if count:
                shown, misses = (
                    np.arange(count)[:, None] == found,
                    positions - born.means[found, :3],
                )
                born = born.corrected(shown, found >= 0, misses, covariances)
            born += Motions.first_seen(positions[found < 0], covariances[found < 0])
            found[found < 0] = np.arange(count, len(born.means))
            heads[rows] = len(self._heads) + found
        self._heads += [_Head(time, time) for _ in born.means]
        self._motions += born
        seen.fresh[new] = False

    def _correct(self, seen: _Batch, shown: np.ndarray, heads: np.ndarray) -> None:
        if self._heads:
            means = self._motions.means[heads]
            misses = seen.positions - (means[:, :3] - seen.ages * means[:, 3:])
            self._motions = self._motions.corrected(shown, seen.fresh, misses, seen.covariances)

    def _merge(self, time: float, heads: np.ndarray) -> np.ndarray:
        """Join the heads that different cameras have at one place, and renumber `heads`."""
        known, motions = self._heads, self._motions
        cameras = np.array([one.cameras * (one.seen_at == time) for one in known], int)
        apart = (cameras[:, None] & cameras == 0) & (cameras[:, None] * cameras != 0)
        together, self._together = self._together, {}
        if not apart.any():
            return heads
        positions, covariances = places = motions.places
        distances = separations(places, places)[0]
        pairs = np.argwhere(np.triu(apart & (distances < SAME_HEAD)))
        into = np.arange(len(known))
        for first, second in pairs[distances[tuple(pairs.T)].argsort(kind="stable")].tolist():
            older, newer = sorted(into[[first, second]].tolist())
            if all(people := (known[older].person, known[newer].person)):
                self._together[people] = since = together.get(people, time)
                if time - since < INSEPARABLE:
                    continue
            if not known[older].cameras & known[newer].cameras:
                known[older].cameras |= known[newer].cameras
                known[older].person = known[older].person or known[newer].person
                into[into == newer] = older
                miss = positions[[newer]] - positions[older]
                one = np.ones(1, bool)
                joined = motions[[older]].corrected(one[None], one, miss, covariances[[newer]])
                motions.means[older], motions.covariances[older] = joined.means, joined.covariances
        kept, renumbered = np.unique(into, return_inverse=True)
        self._keep(kept.tolist())
        return np.asarray(np.append(renumbered, -1)[heads])

    def _judge(self, time: float, seen: _Batch, shown: np.ndarray, heads: np.ndarray) -> None:
        for view, own in seen.views:
            # Each camera has its own turn, so that no step judges them all.
            last = self._judged_at.setdefault(
                view.camera, time - JUDGE_EVERY * view.camera / len(self._cameras)
            )
            if time - last > JUDGE_EVERY - ROUNDING:
                self._judged_at[view.camera], positions = time, self._motions.means[:, :3]
                witnesses = shown.sum(1) - shown[:, own].sum(1)
                self.agreement.judge(min(time - last, 1), view, heads[own], positions, witnesses)

    def _name(self, time: float, keys: list[Key], heads: list[int]) -> None:
        people = self._names.reassigned([head.person for head in self._heads], keys, heads)
        if None in people:
            # A head that a camera takes for someone else is a double until it has lasted.
            doubles = {head for head, owner in zip(heads, self._names.owners(keys)) if owner}
            for row, head in enumerate(self._heads):
                if people[row] or head.seen_at < time:
                    continue
                lasted = time - head.first_seen_at > self._probation(row) and row not in doubles
                if lasted or 2 * head.cameras.bit_count() > len(self._cameras):
                    people[row] = self._waited_for(row, people) or self._names.new()
        for head, person in zip(self._heads, people):
            head.person = person
        self._names.learn(time, keys, [people[head] if head >= 0 else None for head in heads])

    def _probation(self, row: int) -> float:
        cameras, places = self._heads[row].cameras, self._motions.means[:, :3]
        may_be_lost_one = any(
            other.person
            and cameras & other.ever_seen_by & ~other.cameras
            and math.dist(place, places[row]) < MISPLACED
            for other, place in zip(self._heads, places)
        )
        return (LONG_PROBATION if may_be_lost_one else PROBATION) - ROUNDING

    def _waited_for(self, row: int, present: list[Identity | None]) -> Identity | None:
        self._waiting = [one for one in self._waiting if one[0].person not in present]
        distances = [math.dist(place, self._motions.means[row, :3]) for _, place in self._waiting]
        if min(distances, default=math.inf) > WAITING_NEAR:
            return None
        return self._waiting.pop(distances.index(min(distances)))[0].person

    def _read_out(self, seen: _Batch, shown: np.ndarray) -> Fused:
        named = {row: head for row, head in enumerate(self._heads) if head.seen_at == self._time}
        identities = {row: head.person for row, head in named.items() if head.person}
        rows = list(identities)
        who, sightings = np.nonzero(shown[rows])
        table = np.full((2, len(rows), 4, len(self._cameras)), np.nan)
        table[0, who, :, seen.cameras[sightings]] = seen.angles[sightings]
        table[1, who, :, seen.cameras[sightings]] = seen.sigmas[sightings]
        angles, sigmas = fused_angles(*table)
        poses = np.where(np.isnan(angles), (np.nan, np.nan, 0, 0), angles)[:, HEAD:]
        persons, cameras, ids = list(identities.values()), [list[str]() for _ in rows], {}
        gazes: dict[int, Gaze] = {}
        for row, sighting in zip(who.tolist(), sightings.tolist()):
            camera, own_id = key = seen.keys[sighting]
            cameras[row].append(self._cameras[camera])
            ids[key] = persons[row].id
            if gaze := self._used[camera].gazes.get(own_id):
                gazes[row] = clearer_gaze(gazes.get(row, gaze), gaze)
        people = People(
            persons,
            *self._motions[rows].places,
            body_headings=angles[:, BODY],
            head_headings=angles[:, HEAD],
            world_from_head=rotation_of(poses),
            body_sigmas=sigmas[:, BODY],
            head_sigmas=sigmas[:, HEAD],
            pitch_sigmas=sigmas[:, PITCH],
            gazes=gazes,
        )
        return Fused(people, cameras, ids)
