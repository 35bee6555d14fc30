"""A video, a folder of frames or a bag, opened as the options say."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from head_body_pose.commands.arguments import settings_from
from head_body_pose.errors import InputError
from head_body_pose.frames import Frame
from head_body_pose.geometry.transforms import Transforms
from head_body_pose.io.files.bag_files import is_bag
from head_body_pose.io.files.camera_files import read_lens
from head_body_pose.io.files.footage import Footage
from head_body_pose.io.files.people_files import read_tracks
from head_body_pose.io.messages.intake import Origin
from head_body_pose.io.messages.placement import Surroundings
from head_body_pose.io.messages.types import is_rectified
from head_body_pose.settings import InputSettings

Complain = Callable[[str], None]
CAMERA_FRAME = "camera"
VIDEO_EPOCH = 1000 * 10**9  # of a video's first frame in messages, where zero means no stamp


@dataclass(frozen=True)
class Source:
    frames: Callable[[], Iterable[Frame]]
    count: int
    fps: float
    files: list[Path]  # every file that is read
    topics: dict[str, str]


def open_source(path: Path, arguments: Namespace, cleanup: ExitStack, complain: Complain) -> Source:
    """Files that are named in the options take the place of what a bag has."""
    given, settings = vars(arguments).get, settings_from(arguments, InputSettings)
    opened = (
        _bag(path, arguments, cleanup, complain)
        if is_bag(path)
        else _footage(path, arguments, complain)
    )
    tracks = read_tracks(arguments.tracks) if given("tracks") else None
    rectified = settings.rectified or is_rectified(opened.topics.get("image", ""))
    lens = read_lens(arguments.camera, rectified) if given("camera") else None

    def frames() -> Iterator[Frame]:
        number = 0
        for frame in opened.frames():
            number = frame.number
            people = frame.tracks if tracks is None else tracks.get(number, [])
            yield replace(frame, tracks=people, lens=lens or frame.lens)
        if tracks and max(tracks) > number:
            complain(f"the tracks go on to frame {max(tracks)}, but {path} ends at {number}")

    named = [given("tracks"), given("camera"), settings.camera_pose, settings.targets]
    files = opened.files + [Path(one).expanduser() for one in named if one]
    return replace(opened, frames=frames, files=files)


def _footage(path: Path, arguments: Namespace, complain: Complain) -> Source:
    footage = Footage(path, vars(arguments).get("fps"))
    settings = settings_from(arguments, InputSettings)
    surroundings, no_tf = Surroundings(settings, complain), Transforms().lookup
    placement = surroundings.place(CAMERA_FRAME, settings.target_frame, 0.0, no_tf)

    def refuse(cause: str) -> None:
        raise InputError(
            f"{cause}. A video has the frame `camera`, and the world with --camera-pose"
        )

    targets = Surroundings(settings, refuse).targets(placement, 0.0, no_tf)

    def frames() -> Iterator[Frame]:
        for number, image in footage:
            stamp = (number - 1) / footage.fps
            origin = Origin(VIDEO_EPOCH + round(1e9 * stamp), placement)
            pose = placement.camera_pose
            yield Frame(
                stamp, image, camera_pose=pose, targets=targets, number=number, origin=origin
            )

    return Source(frames, footage.count, footage.fps, [path, *footage.pictures], {})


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
    files = [path, *(path.iterdir() if path.is_dir() else [])]
    return Source(
        frames.__iter__, bag.count(paced), given("fps") or bag.rate(paced), files, vars(topics)
    )
