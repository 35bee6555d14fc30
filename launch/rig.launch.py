"""Several cameras, each with nodes in its own namespace.

Takes the arguments of head_body_pose.launch.py too. Relative topics are in each camera's namespace.
"""

import posixpath

from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch_ros.substitutions import FindPackageShare


def cameras(context: LaunchContext) -> list[GroupAction]:
    one_camera = (
        FindPackageShare("head_body_pose").perform(context) + "/launch/head_body_pose.launch.py"
    )
    listed = context.launch_configurations["images"].replace(",", " ").split()
    images = ["/" + name.lstrip("/") for name in listed]
    spaces = [posixpath.dirname(name.removesuffix("/compressed")) for name in images]
    if not images or len(set(spaces)) < len(spaces):
        raise ValueError("`images` needs one or more topics, each in a namespace of its own")
    return [
        GroupAction(
            [
                IncludeLaunchDescription(
                    one_camera, launch_arguments=[("image", image), ("namespace", space)]
                )
            ]
        )
        for image, space in zip(images, spaces)
    ]


def generate_launch_description() -> LaunchDescription:
    about = "Image topics with commas between, such as /front/image_raw,/back/image_raw."
    return LaunchDescription(
        [DeclareLaunchArgument("images", description=about), OpaqueFunction(function=cameras)]
    )
