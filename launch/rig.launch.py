"""Several cameras, fused as a rig file describes them, or each by itself in its own namespace.

Takes the arguments of head_body_pose.launch.py too.
"""

from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch_ros.substitutions import FindPackageShare

from head_body_pose.ros.launching import rig_cameras, rig_nodes


def cameras(context: LaunchContext) -> list[GroupAction]:
    """A group of nodes for each camera, and for a rig's fusion."""
    given = context.launch_configurations
    one_camera = (
        FindPackageShare("head_body_pose").perform(context) + "/launch/head_body_pose.launch.py"
    )
    return [
        GroupAction([IncludeLaunchDescription(one_camera, launch_arguments=camera.items())])
        for camera in (rig_nodes(given) if given["rig"] else rig_cameras(given))
    ]


def generate_launch_description() -> LaunchDescription:
    """Declares the two ways to name the cameras."""
    arguments = {
        "rig": "A rig file. Its cameras give one set of people.",
        "only": "The rig's cameras to start on this host, and `fusion`, with commas between.",
        "images": "In place of a rig: image topics, such as /front/image_raw,/back/image_raw.",
    }
    declared = [
        DeclareLaunchArgument(name, default_value="", description=about)
        for name, about in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=cameras)])
