"""A bag played through the nodes. Takes the arguments of head_body_pose.launch.py too."""

from contextlib import closing
from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    IncludeLaunchDescription,
    OpaqueFunction,
    Shutdown,
)
from launch_ros.substitutions import ExecutableInPackage, FindPackageShare

from head_body_pose.io.bags.reader import Bag
from head_body_pose.io.bags.topics import CameraTopics, find_tf, find_topics

PACKAGE = "head_body_pose"


def actions(context: LaunchContext) -> list[object]:
    """The nodes on the bag's topics, and the player."""
    given, share = context.launch_configurations, FindPackageShare(PACKAGE).perform(context)
    path = Path(given["bag"]).expanduser()
    named = CameraTopics(**{role: given.get(role, "") for role in vars(CameraTopics())})
    with closing(Bag(path, print)) as bag:
        found = vars(find_topics(bag, named)) | {"tf": find_tf(bag, given.get("tf", ""))}
    topics = {role: name and "/" + name.lstrip("/") for role, name in found.items()}
    options = [f"--rate={given['rate']}", "--wait=60", *["--loop"] * (given["loop"] == "true")]
    return [
        IncludeLaunchDescription(
            f"{share}/launch/head_body_pose.launch.py",
            launch_arguments=[*topics.items(), ("use_sim_time", "true")],
        ),
        ExecuteProcess(
            cmd=[ExecutableInPackage("head-body-pose", PACKAGE), "play", str(path), *options],
            output="screen",
            on_exit=lambda _, context: None if context.is_shutdown else Shutdown(),
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    """Declares the bag, and how it is played."""
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="Its topics are found by themselves."),
            DeclareLaunchArgument("rate", default_value="1.0", description="2 is twice as fast."),
            DeclareLaunchArgument("loop", default_value="false", choices=["true", "false"]),
            OpaqueFunction(function=actions),
        ]
    )
