"""Running a small ONNX network on one core."""

import os

import numpy as np


class Network:
    def __init__(self, onnx: np.ndarray) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime  # 30 MB that a node with no network should not pay

        options = onnxruntime.SessionOptions()
        # A thread pool spins between frames and costs ten times the work itself.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level, options.enable_cpu_mem_arena = 3, False
        self._session = onnxruntime.InferenceSession(
            onnx.tobytes(), options, ["CPUExecutionProvider"]
        )

    def __call__(self, batch: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, {"input": batch})


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)
