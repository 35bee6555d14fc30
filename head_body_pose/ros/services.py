"""Services that control the scene's adaptation."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

from head_body_pose_msgs.srv import AdaptationFile
from rclpy.node import Node
from std_srvs.srv import SetBool, Trigger

from head_body_pose.adaptation.control import SceneControl


def offer_scene_services(
    node: Node, scene: SceneControl, between_frames: AbstractContextManager[Any]
) -> None:
    """Each acts inside `between_frames`, so that no frame sees half a change."""

    def answer(act: Callable[[Any], None], request: Any, response: Any) -> Any:
        try:
            with between_frames:
                act(request)
            response.success, response.message = True, "done"
        except (ValueError, OSError, RuntimeError) as error:  # a bad path raises any of these
            response.success, response.message = False, str(error)
        return response

    services: dict[str, tuple[type, Callable[[Any], None]]] = {
        "freeze": (SetBool, lambda request: scene.freeze(request.data)),
        "reset": (Trigger, lambda _: scene.reset()),
        "save": (AdaptationFile, lambda request: scene.save(Path(request.path).expanduser())),
        "load": (AdaptationFile, lambda request: scene.load(Path(request.path).expanduser())),
    }
    for verb, (kind, act) in services.items():
        node.create_service(kind, f"{verb}_adaptation", partial(answer, act))
