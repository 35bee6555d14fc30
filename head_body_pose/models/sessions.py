"""ONNX Runtime, set up to leave the CPU to others between calls."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import onnxruntime

from head_body_pose.errors import InputError


@dataclass(frozen=True)
class Runtime:
    """How networks are run."""

    threads: int = 1
    provider: str = "CPU"  # ONNX Runtime's name, with or without "ExecutionProvider"

    def open(self, path: Path) -> onnxruntime.InferenceSession:
        """A session for an ONNX file, on the provider that was asked for and no other."""
        names = {
            name.removesuffix("ExecutionProvider"): name
            for name in onnxruntime.get_available_providers()
        }
        wanted = self.provider.lower().removesuffix("executionprovider")
        chosen = [name for short, name in names.items() if short.lower() == wanted]
        if not chosen:
            raise InputError(
                f"provider is {self.provider!r}; this ONNX Runtime has {', '.join(names)}. "
                "Others come with packages such as onnxruntime-gpu and onnxruntime-openvino"
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads
        options.enable_mem_pattern = False  # it would keep a block for each size of input
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            session = onnxruntime.InferenceSession(str(path), options, chosen)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(f"{path}: cannot load this network ({error})") from error
        if chosen[0] not in session.get_providers():  # it has fallen back on the CPU
            raise InputError(
                f"provider {self.provider} cannot start; check its driver and libraries"
            )
        return session
