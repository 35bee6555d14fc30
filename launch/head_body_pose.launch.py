"""Head boxes and orientations for one camera."""

import posixpath

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

PACKAGE = "head_body_pose"
CONFIG = PathJoinSubstitution([FindPackageShare(PACKAGE), "config", "head_body_pose.yaml"])
SWITCH = ["true", "false"]


def nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    beside_image = posixpath.dirname(given["image"].removesuffix("/compressed"))
    topics = {
        "image": given["image"],
        "camera_info": given["camera_info"] or posixpath.join(beside_image, "camera_info"),
        "tracks": given["tracks"],
    }
    names = ["head_tracker", "orientation_estimator"] if given["split"] == "true" else [PACKAGE]
    return [
        Node(
            package=PACKAGE,
            executable=f"{name}_node",
            namespace=given["namespace"],
            parameters=[given["config"], {"use_sim_time": given["use_sim_time"] == "true"}],
            remappings=list(topics.items()),
            output="screen",
            on_exit=lambda _, context: None if context.is_shutdown else Shutdown(),
        )
        for name in names
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "image", default_value="image", description="Raw or compressed images."
            ),
            DeclareLaunchArgument(
                "tracks",
                default_value="tracks",
                description="People's boxes, with the images' stamps.",
            ),
            DeclareLaunchArgument(
                "camera_info", default_value="", description="By default, beside the image topic."
            ),
            DeclareLaunchArgument(
                "config", default_value=CONFIG, description="The parameter file."
            ),
            DeclareLaunchArgument(
                "namespace", default_value="", description="For the nodes and their outputs."
            ),
            DeclareLaunchArgument(
                "split",
                default_value="false",
                choices=SWITCH,
                description="Run the stages as two processes.",
            ),
            DeclareLaunchArgument(
                "use_sim_time", default_value="false", choices=SWITCH, description="Follow /clock."
            ),
            OpaqueFunction(function=nodes),
        ]
    )
