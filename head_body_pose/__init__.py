"""Head boxes and head and body orientation from camera images and people tracks."""

import os

__version__ = "0.1.0"

# Recent builds of ONNX Runtime keep a device id and report to their maker, unless told beforehand.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
