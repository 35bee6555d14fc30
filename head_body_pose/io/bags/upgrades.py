"""Our messages as release 0.1.0 recorded them, brought to today's form."""

from __future__ import annotations

import math
from functools import cache
from typing import Any

from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from head_body_pose.io.bags.definitions import MESSAGES, known_types

_OWN = "head_body_pose_msgs/msg/"
_UNKNOWN = MESSAGES.angle(math.nan, math.nan)
_NO_GAZE = {"gaze_weight": 0.0, "gaze_direction": MESSAGES.geometry("Vector3", None)}
# The fields that each type has gained, with the values that say "not known".
_ADDED: dict[str, dict[str, Any]] = {
    f"{_OWN}Orientation": _NO_GAZE | {"gaze_yaw": _UNKNOWN, "gaze_pitch": _UNKNOWN},
    f"{_OWN}Person": _NO_GAZE | {"gaze_heading": _UNKNOWN, "gaze_pitch": _UNKNOWN},
    f"{_OWN}PersonAttention": {"engagement": 0.0, "engagement_level": 0},
    f"{_OWN}Relation": {"probability": 0.0},
    f"{_OWN}Attention": {"partner": ""},
}
CHANGED = {_OWN + name for name in ("Orientations", "People", "Attention", "AttentionEvent")}


@cache
def earlier_types() -> Typestore:
    """For a bag that holds no definitions, as Humble's do not."""
    store = get_typestore(Stores.EMPTY)
    store.register(
        {
            name: (constants, [one for one in fields if one[0] not in _ADDED.get(name, ())])
            for name, (constants, fields) in known_types().fielddefs.items()
        }
    )
    return store


def upgrade(message: Any) -> None:
    """Give a message of a CHANGED type the fields that it lacks."""
    fields = vars(message)
    parts = [*fields.get("people", ()), *fields.get("relations", ()), fields.get("relation")]
    for part in filter(None, [message, *parts]):
        vars(part).update(_ADDED.get(part.__msgtype__, {}) | vars(part))
