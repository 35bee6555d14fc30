"""ROS parameters, derived from the settings' declarations."""

from __future__ import annotations

import difflib
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node

from head_body_pose.errors import InputError
from head_body_pose.ros.launching import KINDS

Kind = TypeVar("Kind")
DECLARED = {declared.name: (kind, declared) for kind in KINDS for declared in fields(kind)}


def _descriptor(declared: Any) -> ParameterDescriptor:
    # Typed dynamically, so that `window: 8` is as good as `window: 8.0`.
    descriptor = ParameterDescriptor(description=declared.metadata["meaning"], dynamic_typing=True)
    rules = [] if declared.metadata["live"] else ["Can be changed only while unconfigured."]
    if "choices" in declared.metadata:
        rules.append(f"One of {', '.join(map(str, declared.metadata['choices']))}.")
    descriptor.additional_constraints = " ".join(rules)
    if "limits" in declared.metadata:
        low, high = declared.metadata["limits"]
        if isinstance(declared.default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        else:
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    return descriptor


class Parameters:
    """For a node that declares its overrides automatically, which alone shows misspelt ones."""

    def __init__(self, node: Node, is_configured: Callable[[], bool]) -> None:
        self._is_configured = is_configured
        given = {name: one.value for name, one in node.get_parameters_by_prefix("").items()}
        for name in given.keys() - DECLARED.keys():
            # Anything else may be meant for another node that reads the same file.
            if meant := difflib.get_close_matches(name.lower(), DECLARED, 1, 0.8):
                raise InputError(f"there is no parameter {name}; write {meant[0]}")
        self._settings = self._changed({kind: kind() for kind in KINDS}, given)
        for name, (_, declared) in DECLARED.items():
            if name in given:
                node.undeclare_parameter(name)
            node.declare_parameter(name, declared.default, _descriptor(declared))
        node.add_on_set_parameters_callback(self._set)

    def of(self, kind: type[Kind]) -> Kind:
        """The present settings of this kind."""
        settings: Kind = self._settings[kind]
        return settings

    @staticmethod
    def _changed(settings: dict[type, Any], values: dict[str, Any]) -> dict[type, Any]:
        return {
            kind: replace(old, **{name: values[name] for name in values.keys() & vars(old).keys()})
            for kind, old in settings.items()
        }

    def _set(self, parameters: list[Any]) -> SetParametersResult:
        values = {one.name: one.value for one in parameters if one.name in DECLARED}
        try:
            for name, value in values.items():
                kind, declared = DECLARED[name]
                fixed = self._is_configured() and not declared.metadata["live"]
                if fixed and value != getattr(self._settings[kind], name):
                    raise InputError(f"{name} can be changed only while the node is unconfigured")
            self._settings = self._changed(self._settings, values)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
