"""Head boxes, orientations and attention for one camera."""

import posixpath
from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

PACKAGE = "head_body_pose"
STAGES = ["head_tracker", "orientation_estimator", "attention"]
ARGUMENTS = {
    "image": ("image", "Raw or compressed images."),
    "tracks": ("", "People's boxes, with the images' stamps. By default we find them ourselves."),
    "camera_info": ("", "By default, beside the image topic."),
    "depth": ("", "Depth images that are aligned with the images."),
    "targets": ("", "A file of things that people may attend to."),
    "target_frame": ("", "The frame of the results."),
    "config": ("", "The parameter file."),
    "namespace": ("", "For the nodes and their outputs."),
}
SWITCHES = {
    "split": "Run each stage as a process of its own.",
    "use_sim_time": "Follow /clock.",
    "rviz": "Show the results in RViz.",
}


def nodes(context: LaunchContext) -> list[Node]:
    given, share = context.launch_configurations, FindPackageShare(PACKAGE).perform(context)
    on = {name: given[name].lower() == "true" for name in SWITCHES}
    beside_image = posixpath.dirname(given["image"].removesuffix("/compressed"))
    topics = {"camera_info": posixpath.join(beside_image, "camera_info")}
    topics |= {
        name: given[name] for name in ("image", "tracks", "camera_info", "depth") if given[name]
    }
    values = {name: given[name] for name in ("targets", "target_frame") if given[name]}
    values |= {"tracker": "topic"} if given["tracks"] else {}
    overrides = {name: ParameterValue(value, value_type=str) for name, value in values.items()}
    clock = {"use_sim_time": True} if on["use_sim_time"] else {}
    config = given["config"] or f"{share}/config/head_body_pose.yaml"
    Path(config).stat()  # launch would only warn of a missing file, and go on with the defaults
    actions = [
        Node(
            package=PACKAGE,
            executable=f"{name}_node",
            namespace=given["namespace"],
            parameters=[config, *filter(None, [overrides, clock])],
            remappings=list(topics.items()),
            output="screen",
            on_exit=lambda _, context: None if context.is_shutdown else Shutdown(),
        )
        for name in (STAGES if on["split"] else [PACKAGE])
    ]
    if on["rviz"]:
        fixed_frame = ["-f", given["target_frame"]] if given["target_frame"] else []
        viewer = Node(
            package="rviz2",
            executable="rviz2",
            namespace=given["namespace"],
            parameters=[{"use_sim_time": on["use_sim_time"]}],
            arguments=["-d", f"{share}/config/head_body_pose.rviz", *fixed_frame],
        )
        actions.append(viewer)
    return actions


def generate_launch_description() -> LaunchDescription:
    choices = ["true", "false", "True", "False"]
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=about)
                for name, (default, about) in ARGUMENTS.items()
            ),
            *(
                DeclareLaunchArgument(
                    name, default_value="false", choices=choices, description=about
                )
                for name, about in SWITCHES.items()
            ),
            OpaqueFunction(function=nodes),
        ]
    )
