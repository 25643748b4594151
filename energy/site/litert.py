"""Running a network through LiteRT, without TensorFlow."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_REDIRECTING = threading.Lock()


class Network(threading.local):
    """A LiteRT model, or its file, with one input and one output. Each thread loads its own on first use."""

    def __init__(self, model: Path | bytes) -> None:
        self._model = model
        self._interpreter: Any = None

    def __call__(self, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        if self._interpreter is None:
            from ai_edge_litert.interpreter import Interpreter

            content = self._model if isinstance(self._model, bytes) else self._model.read_bytes()
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            with _quiet():
                self._interpreter.allocate_tensors()
        interpreter = self._interpreter
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], inputs[None])
        interpreter.invoke()
        return np.asarray(interpreter.get_tensor(interpreter.get_output_details()[0]["index"])[0])


@contextmanager
def _quiet() -> Iterator[None]:
    """LiteRT announces its delegate on standard error, from C++, and has no setting against that."""
    with _REDIRECTING, Path(os.devnull).open("wb") as nowhere, os.fdopen(os.dup(2), "wb") as stderr:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)
