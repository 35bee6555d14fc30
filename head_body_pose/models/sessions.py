"""ONNX Runtime, set up to leave the CPU to others between calls."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from head_body_pose.errors import InputError

CPU = "CPUExecutionProvider"


class Session:
    """One network, which takes (N, height, width, 3) 8-bit BGR crops."""

    def __init__(self, session: onnxruntime.InferenceSession) -> None:
        self._session, self._padded = session, session.get_inputs()[0].shape[3] == 4

    def run(self, outputs: list[str], crops: np.ndarray) -> list[np.ndarray]:
        """The outputs of those names."""
        if self._padded:  # eight-bit convolutions are twice as fast with a fourth channel
            rows = cv2.cvtColor(crops.reshape(-1, *crops.shape[2:]), cv2.COLOR_BGR2BGRA)
            crops = rows.reshape(*crops.shape[:3], 4)
        return list(self._session.run(outputs, {"crops": crops}))


def _for_accelerator(path: Path) -> bytes:
    from head_body_pose.models.full_precision import in_full_precision

    return bytes(in_full_precision(path).SerializeToString())


@dataclass(frozen=True)
class Runtime:
    """How networks are run."""

    threads: int = 1
    provider: str = "CPU"  # ONNX Runtime's name, and for OpenVINO a device: "OpenVINO:GPU"

    def open(self, path: Path) -> Session:
        """A session for an ONNX file, on the provider that was asked for and no other."""
        names = {
            name.removesuffix("ExecutionProvider"): name
            for name in onnxruntime.get_available_providers()
        }
        wanted, _, device = self.provider.partition(":")
        wanted = wanted.lower().removesuffix("executionprovider")
        chosen = [name for short, name in names.items() if short.lower() == wanted]
        if not chosen:
            raise InputError(
                f"provider is {self.provider!r}; this ONNX Runtime has {', '.join(names)}. "
                "Others come with packages such as onnxruntime-gpu and onnxruntime-openvino"
            )
        own = {}
        if wanted == "openvino":  # it has threads of its own, one for each core by default
            own = {"device_type": device.upper() or "CPU", "num_of_threads": str(self.threads)}
        elif device:
            raise InputError(f"provider is {self.provider!r}; only OpenVINO takes a device")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads
        options.enable_mem_pattern = False  # it would keep a block for each size of input
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            model = str(path) if chosen == [CPU] else _for_accelerator(path)
            session = onnxruntime.InferenceSession(model, options, chosen, [own])
        except ImportError as error:
            raise InputError(f"provider {self.provider} needs `pip install onnx`") from error
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(f"{path}: cannot load this network ({error})") from error
        if chosen[0] not in session.get_providers():  # it has fallen back on the CPU
            raise InputError(
                f"provider {self.provider} cannot start; check its driver and libraries"
            )
        return Session(session)
