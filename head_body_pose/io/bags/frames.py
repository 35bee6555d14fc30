"""A bag's frames, gathered as the nodes would gather them, but with none dropped."""

from __future__ import annotations

import posixpath
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from head_body_pose.errors import InputError
from head_body_pose.frames import Frame
from head_body_pose.geometry.transforms import Transforms
from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.bags.topics import CameraTopics
from head_body_pose.io.bags.transforms import add_first_transforms, add_static_transforms, tf_topics
from head_body_pose.io.messages import types
from head_body_pose.io.messages.images import with_rosbags
from head_body_pose.io.messages.intake import Intake, Pair
from head_body_pose.io.messages.pairing import MOST_WAITING, PATIENCE
from head_body_pose.io.messages.placement import add_transforms
from head_body_pose.settings import InputSettings


@dataclass(frozen=True)
class BagFrames:
    """Each iteration reads the bag from its start."""

    bag: Bag
    topics: CameraTopics
    settings: InputSettings
    complain: Callable[[str], None]

    def __iter__(self) -> Iterator[Frame]:
        intake, transforms = Intake(self.settings, with_rosbags, self.complain), Transforms()
        intake.own_tracker, intake.image_topic = not self.topics.tracks, self.topics.image
        add_static_transforms(transforms, self.bag, self.complain)
        add_first_transforms(transforms, self.bag)
        if info := self.bag.first(self.topics.camera_info):
            intake.calibrations.append(info)

        count = 0
        for time, pair in self._pairs(intake, transforms):
            count += 1
            try:
                yield intake.frame(
                    pair, self.settings, transforms.lookup, pair[0].number, 1e-9 * time
                )
            except InputError as error:
                self.complain(f"frame skipped: {error}")
        self._check_paired(count, intake.pairing.offset)

    def _pairs(self, intake: Intake, transforms: Transforms) -> Iterator[tuple[int, Pair]]:
        """Each with the nanoseconds at which its last message was recorded."""
        bag, topics, tf = self.bag, self.topics, tf_topics(self.bag)
        bodies = {
            name: posixpath.basename(posixpath.dirname(name))
            for name in bag.topics([types.REGION])
            if posixpath.dirname(posixpath.dirname(name)) == posixpath.dirname(topics.tracks)
        }
        names = {*vars(topics).values(), *bodies, *tf, *bag.topics(types.TARGETS)}
        waiting, images = deque[tuple[int, Pair]](), 0
        for topic, time, message in bag.messages(names):
            while waiting and (
                time - waiting[0][0] > 1e9 * PATIENCE or len(waiting) > MOST_WAITING
            ):
                yield waiting.popleft()
            images += topic == topics.image
            if message is None:
                continue
            pairs = []
            if topic == topics.image:
                message.number = images
                pairs = intake.add_image(message)
            elif topic == topics.tracks:
                pairs = intake.add_people(message, 1e-9 * time)
            elif topic in bodies:
                pairs = intake.add_region(bodies[topic], message, 1e-9 * time)
            elif topic == topics.camera_info:
                intake.calibrations.append(message)
            elif topic == topics.depth:
                intake.depths.append(message)
            elif topic in tf:
                add_transforms(transforms, message, types.is_static_tf(topic), self.complain)
            else:
                intake.surroundings.add_targets(message)
            waiting.extend((time, pair) for pair in pairs)
        yield from waiting
        yield from ((time, pair) for pair in intake.finish())

    def _check_paired(self, count: int, offset: float | None) -> None:
        tracks, image = self.topics.tracks, self.topics.image
        if not tracks or count >= self.bag.count(tracks):
            return
        cause = (
            f"{count} of the {self.bag.count(tracks)} messages on {tracks} met an image on {image}"
        )
        if not count:
            raise InputError(
                f"only {cause}; their stamps are {offset or 0:+.2f} s from the images'. "
                "With --tracks-topic none, our own tracker finds the people"
            )
        self.complain(f"only {cause}")
