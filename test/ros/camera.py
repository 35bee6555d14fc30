"""A camera and a people tracker for the nodes to listen to."""

import array
import itertools

import cv2
from builtin_interfaces.msg import Time
from head_body_pose_msgs.msg import Orientations, PersonTracks
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from benchmarks.datasets import open_sequence
from head_body_pose.ros.interfaces import MESSAGES
from head_body_pose.tracks import Track

EPOCH = 1_800_000_000


def header_at(seconds):
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Header(stamp=Time(sec=EPOCH + sec, nanosec=nanosec), frame_id="camera")


class Camera:
    """Publishes frames and their tracks."""

    def __init__(self, rig, portrait, topic="image", kind=Image, quality=10):
        self.rig, self.image, self.people = rig, portrait[0], [Track("a", portrait[1])]
        self.images = rig.node.create_publisher(kind, topic, quality)
        self.tracks = rig.node.create_publisher(PersonTracks, "tracks", 10)
        self.stamps = itertools.count(0, 0.1)

    def send(self, header=None, image=None, people=None, tracks_header=None):
        header = header or header_at(next(self.stamps))
        if self.images.msg_type is CompressedImage:
            packed = array.array("B", cv2.imencode(".jpg", self.image)[1].tobytes())
            image = CompressedImage(header=header, format="jpeg", data=packed)
        self.images.publish(image or MESSAGES.image(header, self.image))
        people = self.people if people is None else people
        self.tracks.publish(MESSAGES.person_tracks(tracks_header or header, people))

    def until_answered(self, received):
        count = len(received)
        self.rig.until(lambda: len(received) > count, self.send)
        return received[-1]


class Feed:
    """One camera's driver and detector."""

    def __init__(self, rig, name):
        self.frames = list(open_sequence(rig.folder / name).frames())
        self.images = rig.node.create_publisher(Image, f"{name}/image", 10)
        self.tracks = rig.node.create_publisher(PersonTracks, f"{name}/tracks", 10)
        self.results = rig.listen(Orientations, f"{name}/orientations")

    def send(self, header, frame, people):
        self.images.publish(MESSAGES.image(header, self.frames[frame].image))
        self.tracks.publish(MESSAGES.person_tracks(header, self.frames[frame].tracks[people]))

    def has_answered(self, header):
        return self.results and self.results[-1].header.stamp == header.stamp


def rotation(quaternion):
    return Rotation.from_quat([quaternion.x, quaternion.y, quaternion.z, quaternion.w]).as_matrix()
