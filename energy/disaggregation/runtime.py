"""Running the shipped network, without TensorFlow."""

import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

NETWORK = Path(__file__).with_name("network.tflite")


class Network(threading.local):
    """A network in a LiteRT file, with one input and one output. Each thread loads its own on first use."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._interpreter: Any = None

    def __call__(self, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        if self._interpreter is None:
            from ai_edge_litert.interpreter import Interpreter

            self._interpreter = Interpreter(str(self._path), num_threads=1)
            self._interpreter.allocate_tensors()
        interpreter = self._interpreter
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], inputs[None])
        interpreter.invoke()
        return np.asarray(interpreter.get_tensor(interpreter.get_output_details()[0]["index"])[0])


shipped = Network(NETWORK)
