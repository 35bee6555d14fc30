"""The message types that each input may have, and what a topic's name says."""

import re

IDS, GAZE = "hri_msgs/msg/IdsList", "hri_msgs/msg/Gaze"
REGION = "hri_msgs/msg/NormalizedRegionOfInterest2D"
TF, OLD_TF = "tf2_msgs/msg/TFMessage", "tf/msg/tfMessage"

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
DEPTHS = IMAGES[:1]
CALIBRATIONS = ("sensor_msgs/msg/CameraInfo",)
TRACKS = (
    "head_body_pose_msgs/msg/PersonTracks",
    "vision_msgs/msg/Detection2DArray",
    "yolo_msgs/msg/DetectionArray",
    IDS,
)
HEAD_BOXES = ("head_body_pose_msgs/msg/HeadBoxes",)
ORIENTATIONS = ("head_body_pose_msgs/msg/Orientations",)
TARGETS = ("head_body_pose_msgs/msg/Targets",)
INPUTS = (*IMAGES, *CALIBRATIONS, *TRACKS, *TARGETS, REGION, TF, OLD_TF)


def is_static_tf(topic: str) -> bool:
    return topic.endswith("tf_static")


def is_rectified(topic: str) -> bool:
    """By image_proc's and the drivers' custom: `image_rect`, `image_rect_color`, `rect/image`."""
    return bool({"rect", "rectified"} & set(re.split("[/_]", topic)))
