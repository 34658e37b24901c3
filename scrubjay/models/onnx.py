"""ONNX Runtime sessions that share the cores."""

from pathlib import Path

import onnxruntime


def open_session(path: str | Path, threads: int) -> onnxruntime.InferenceSession:
    """Its threads sleep when idle, so it can have them all: the last track to finish uses them."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
