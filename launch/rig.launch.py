"""Several cameras, each with nodes in its own namespace.

Takes the arguments of head_body_pose.launch.py too. Relative topics are in each camera's namespace.
"""

from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch_ros.substitutions import FindPackageShare

from head_body_pose.ros.launching import rig_cameras


def cameras(context: LaunchContext) -> list[GroupAction]:
    """A group of nodes for each image topic."""
    one_camera = (
        FindPackageShare("head_body_pose").perform(context) + "/launch/head_body_pose.launch.py"
    )
    return [
        GroupAction([IncludeLaunchDescription(one_camera, launch_arguments=camera.items())])
        for camera in rig_cameras(context.launch_configurations)
    ]


def generate_launch_description() -> LaunchDescription:
    """Declares the image topics."""
    about = "Image topics with commas between, such as /front/image_raw,/back/image_raw."
    return LaunchDescription(
        [DeclareLaunchArgument("images", description=about), OpaqueFunction(function=cameras)]
    )
