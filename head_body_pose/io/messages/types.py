"""The message types that each input may have, and what a topic's name says."""

import posixpath
import re

IDS, GAZE = "hri_msgs/msg/IdsList", "hri_msgs/msg/Gaze"
MATCH, ENGAGEMENT = "hri_msgs/msg/IdsMatch", "hri_msgs/msg/EngagementLevel"
MARKERS = "visualization_msgs/msg/MarkerArray"
REGION = "hri_msgs/msg/NormalizedRegionOfInterest2D"
TF, OLD_TF = "tf2_msgs/msg/TFMessage", "tf/msg/tfMessage"

RAW, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
FFMPEG = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
FOXGLOVE = "foxglove_msgs/msg/CompressedVideo"
# By what `image_transport` appends to a camera's topic.
TRANSPORTS = {
    "compressed": COMPRESSED,
    "compressedDepth": COMPRESSED,
    "h264": COMPRESSED,
    "ffmpeg": FFMPEG,
    "foxglove": FOXGLOVE,
}

VIDEO_EPOCH = 1000 * 10**9  # of a video's first frame in messages, where zero means no stamp

IMAGES = (RAW, COMPRESSED, FFMPEG, FOXGLOVE)
DEPTHS = (RAW, COMPRESSED)
CALIBRATIONS = ("sensor_msgs/msg/CameraInfo",)
TRACKS = (
    "head_body_pose_msgs/msg/PersonTracks",
    "vision_msgs/msg/Detection2DArray",
    "yolo_msgs/msg/DetectionArray",
    IDS,
)
HEAD_BOXES = ("head_body_pose_msgs/msg/HeadBoxes",)
ORIENTATIONS = ("head_body_pose_msgs/msg/Orientations",)
PEOPLE = ("head_body_pose_msgs/msg/People",)
TARGETS = ("head_body_pose_msgs/msg/Targets",)
INPUTS = (*IMAGES, *CALIBRATIONS, *TRACKS, *TARGETS, REGION, TF, OLD_TF)


def is_static_tf(topic: str) -> bool:
    """In any namespace."""
    return topic.endswith("tf_static")


def is_rectified(topic: str) -> bool:
    """By image_proc's and the drivers' custom: `image_rect`, `image_rect_color`, `rect/image`."""
    return bool({"rect", "rectified"} & set(re.split("[/_]", topic)))


def names_depth(topic: str, otherwise: bool) -> bool:
    """By the last word that tells: `/depth_camera/ir/image_raw` is infrared."""
    words = re.findall(r"depth|infra|thermal|mono|(?<![a-z])(?:lw|sw|n)?ir(?![a-z])", topic.lower())
    return words[-1] == "depth" if words else otherwise


def base_topic(topic: str) -> str:
    """The raw images' topic, given that of any transport."""
    base, transport = posixpath.split(topic)
    return base if transport in TRANSPORTS else topic


def camera_info_beside(image_topic: str) -> str:
    """Where a camera's driver publishes its calibration."""
    return posixpath.join(posixpath.dirname(base_topic(image_topic)), "camera_info")
