"""Head boxes, orientations and attention for one camera."""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

from head_body_pose.ros import launching

PACKAGE = "head_body_pose"
STAGES = ["head_tracker", "orientation_estimator", "attention"]
OF_THE_OTHER_FILES = ("bag", "rate", "loop", "images", "only")


def nodes(context: LaunchContext) -> list[Node]:
    """The nodes, and RViz, as the arguments describe them."""
    given, share = context.launch_configurations, FindPackageShare(PACKAGE).perform(context)
    for warning in launching.unknown_arguments(context.argv, OF_THE_OTHER_FILES):
        get_logger(PACKAGE).warning(warning)
    overrides = {
        name: ParameterValue(value, value_type=type(value))
        for name, value in launching.parameters(given).items()
    }
    config = Path(given["config"] or f"{share}/config/head_body_pose.yaml").expanduser()
    config.stat()  # launch would only warn of a missing file, and go on with the defaults
    common = {"namespace": given["namespace"], "remappings": launching.remappings(given)}
    # The rest of a rig goes on without one of its nodes, which is started again.
    of_rig = given.get(launching.RIG_NODE)
    stages = STAGES if launching.is_on(given, "split") else [of_rig or PACKAGE]
    actions = [
        Node(
            package=PACKAGE,
            executable=f"{name}_node",
            name=name,  # or a section of the file under the node's name would overrule the line
            parameters=[config, *filter(None, [overrides])],
            output="screen",
            on_exit=lambda _, context: None if context.is_shutdown or of_rig else Shutdown(),
            respawn=bool(of_rig),
            respawn_delay=2.0,
            **common,
        )
        for name in stages
    ]
    if launching.is_on(given, "rviz"):
        frame = given["target_frame"] or given["world_frame"]
        viewer = Node(
            package="rviz2",
            executable="rviz2",
            parameters=[{"use_sim_time": launching.is_on(given, "use_sim_time")}],
            arguments=["-d", f"{share}/config/head_body_pose.rviz", *["-f", frame] * bool(frame)],
            **common,
        )
        actions.append(viewer)
    return actions


def generate_launch_description() -> LaunchDescription:
    """Declares an argument for each topic, switch and setting."""
    declared = [
        DeclareLaunchArgument(name, default_value="", description=about)
        for name, about in launching.ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
