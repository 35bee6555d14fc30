"""ROS parameters, derived from the settings' declarations."""

from __future__ import annotations

from dataclasses import fields
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import InvalidParameterValueException
from rclpy.node import Node

from head_body_pose.errors import InputError

Declared = TypeVar("Declared")


def _descriptor(declared: Any) -> ParameterDescriptor:
    # Typed dynamically, so that `window: 8` is as good as `window: 8.0`.
    descriptor = ParameterDescriptor(
        description=declared.metadata["meaning"], dynamic_typing=True, read_only=True
    )
    if "choices" in declared.metadata:
        descriptor.additional_constraints = "One of " + ", ".join(declared.metadata["choices"])
    if "limits" in declared.metadata:
        low, high = declared.metadata["limits"]
        if isinstance(declared.default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        else:
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    return descriptor


def declare(node: Node, kind: type[Declared]) -> Declared:
    """Declare a parameter for each field of a settings class, and return their values in one."""
    values = {}
    for declared in fields(kind):  # type: ignore[arg-type]
        try:
            values[declared.name] = node.declare_parameter(
                declared.name, declared.default, _descriptor(declared)
            ).value
        except InvalidParameterValueException as error:
            raise InputError(str(error)) from error
    return kind(**values)
