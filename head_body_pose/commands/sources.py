"""A video, a folder of frames or a bag, opened as the options say."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from head_body_pose.commands.arguments import settings_from
from head_body_pose.errors import InputError
from head_body_pose.frames import Frame, check_crowd
from head_body_pose.geometry.transforms import Transforms
from head_body_pose.io.files.bag_files import is_bag
from head_body_pose.io.files.camera_files import read_lens
from head_body_pose.io.files.footage import Footage
from head_body_pose.io.files.people_files import read_tracks
from head_body_pose.io.messages.intake import Origin
from head_body_pose.io.messages.placement import Surroundings
from head_body_pose.io.messages.rotation import turned
from head_body_pose.io.messages.types import VIDEO_EPOCH, is_rectified
from head_body_pose.settings import InputSettings

Complain = Callable[[str], None]
CAMERA_FRAME = "camera"
SINCE_1970 = 10**18  # nanoseconds; a picture's name with more gives its date


@dataclass(frozen=True)
class Source:
    """`frames` starts from the first at each call."""

    frames: Callable[[], Iterable[Frame]]
    count: int
    fps: float
    topics: dict[str, str]
    has_gaps: bool = False  # in the frames' numbers


def open_source(
    path: Path,
    arguments: Namespace,
    cleanup: ExitStack,
    complain: Complain,
    tracked: Collection[int] = (),
) -> Source:
    """Files that are named in the options take the place of what a bag has.

    `tracked` are frames that are known to have people, which tells how a folder's are numbered.
    """
    given, settings = vars(arguments).get, settings_from(arguments, InputSettings)
    tracks = read_tracks(arguments.tracks) if given("tracks") else None
    opened = (
        _bag(path, arguments, cleanup, complain)
        if is_bag(path)
        else _footage(path, arguments, complain, tracked or tracks or ())
    )
    topic = opened.topics.get("image", "")
    rectified = settings.rectified or is_rectified(topic)
    lens = read_lens(arguments.camera, rectified, topic) if given("camera") else None
    check_crowd(max(map(len, tracks.values())) if tracks else 0)

    def frames() -> Iterator[Frame]:
        number = 0  # of the last
        for frame in opened.frames():
            number = frame.number
            people = frame.tracks if tracks is None else tracks.get(number, [])
            yield replace(frame, tracks=people, lens=lens or frame.lens)
        if not number:
            raise InputError(f"{path} has no frame that can be used")
        if tracks and max(tracks) > number:
            complain(f"the tracks go on to frame {max(tracks)}, but {path} ends at {number}")

    return replace(opened, frames=frames)


def _footage(
    path: Path, arguments: Namespace, complain: Complain, tracked: Collection[int]
) -> Source:
    footage = Footage(path, arguments.fps, arguments.numbering, tracked)
    settings = settings_from(arguments, InputSettings)
    surroundings, no_tf = Surroundings(settings, complain), Transforms().lookup
    placement = surroundings.place(CAMERA_FRAME, settings.target_frame, 0.0, no_tf)
    placement = turned(placement, settings.rotation)

    def refuse(cause: str) -> None:
        raise InputError(
            f"{cause}. A video has the frame `camera`, and the world with --camera-pose"
        )

    targets = Surroundings(settings, refuse).targets(placement, 0.0, no_tf)

    def frames() -> Iterator[Frame]:
        for number, image, time in footage.shots():
            stamp = time / 10**9
            origin = Origin(time if time >= SINCE_1970 else VIDEO_EPOCH + time, placement)
            pose = placement.camera_pose
            yield Frame(
                stamp, image, camera_pose=pose, targets=targets, number=number, origin=origin
            )

    return Source(frames, footage.count, footage.fps, {}, footage.has_gaps)


def _bag(path: Path, arguments: Namespace, cleanup: ExitStack, complain: Complain) -> Source:
    # Only here, since rosbags takes a while to import.
    from head_body_pose.io.bags.frames import BagFrames
    from head_body_pose.io.bags.reader import Bag
    from head_body_pose.io.bags.topics import NONE, CameraTopics, find_topics

    given = vars(arguments).get
    bag = cleanup.enter_context(closing(Bag(path, complain, arguments.msgs)))
    named = CameraTopics(
        arguments.image_topic,
        NONE if given("camera") else given("camera_info_topic", NONE),
        NONE if given("tracks") else given("tracks_topic", NONE),
        given("depth_topic", NONE),
    )
    topics = find_topics(bag, named)
    frames = BagFrames(bag, topics, settings_from(arguments, InputSettings), complain)
    paced = topics.tracks or topics.image
    return Source(frames.__iter__, bag.count(paced), given("fps") or bag.rate(paced), vars(topics))
