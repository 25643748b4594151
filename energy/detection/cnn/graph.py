"""The network's weights as a LiteRT model, which needs no TensorFlow to build or to run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from energy.site.litert import Network

Weights = list[NDArray[np.float32]]
"""As Keras keeps them: a kernel and a bias for each of two convolutions and two dense layers."""

_AT_ONCE = 256


class Graph:
    def __init__(self, weights: Weights, columns: int) -> None:
        self._network = Network(_flatbuffer(weights, columns))

    def logits(self, pictures: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each picture, the log-odds of each label."""
        padded = np.pad(pictures, ((0, -len(pictures) % _AT_ONCE), (0, 0), (0, 0)))
        batches = padded.reshape(-1, _AT_ONCE, *pictures.shape[1:])
        return np.concatenate([self._network(batch)[:, 0] for batch in batches])[: len(pictures)]


def _flatbuffer(weights: Weights, columns: int) -> bytes:
    """Pictures are stacked along the height, which no layer mixes, and a dense layer is a convolution of full width."""
    import flatbuffers
    from ai_edge_litert import schema_py_generated as schema

    model: Any = schema.ModelT(version=3, buffers=[schema.BufferT()])
    graph: Any = schema.SubGraphT(tensors=[], operators=[])
    codes = [schema.BuiltinOperator.CONV_2D, schema.BuiltinOperator.MAX_POOL_2D]
    model.operatorCodes = [schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code) for code in codes]
    model.subgraphs = [graph]

    def tensor(shape: tuple[int, ...], buffer: int = 0) -> int:
        graph.tensors.append(schema.TensorT(shape=list(shape), buffer=buffer, name=str(len(graph.tensors))))
        return len(graph.tensors) - 1

    def constant(values: NDArray[np.float32]) -> int:
        model.buffers.append(schema.BufferT(data=np.frombuffer(values.astype("<f4").tobytes(), np.uint8)))
        return tensor(values.shape, len(model.buffers) - 1)

    def convolved(x: int, kernel: NDArray[np.float32], bias: NDArray[np.float32], *, dense: bool, relu: bool) -> int:
        *_, width, depth = graph.tensors[x].shape
        inputs = [x, constant(kernel.reshape(1, -1, depth, len(bias)).transpose(3, 0, 1, 2)), constant(bias)]
        options = schema.Conv2DOptionsT(schema.Padding.VALID if dense else schema.Padding.SAME, strideW=1, strideH=1)
        options.fusedActivationFunction = schema.ActivationFunctionType.RELU if relu else 0
        output = tensor((1, _AT_ONCE, 1 if dense else width, len(bias)))
        graph.operators.append(schema.OperatorT(0, inputs, [output], schema.BuiltinOptions.Conv2DOptions, options))
        return output

    def pooled(x: int) -> int:
        *_, width, depth = graph.tensors[x].shape
        options = schema.Pool2DOptionsT(schema.Padding.SAME, strideW=2, strideH=1, filterWidth=3, filterHeight=1)
        output = tensor((1, _AT_ONCE, (width + 1) // 2, depth))
        graph.operators.append(schema.OperatorT(1, [x], [output], schema.BuiltinOptions.Pool2DOptions, options))
        return output

    first, second, hidden, last = zip(weights[::2], weights[1::2], strict=True)
    x = pictures = tensor((1, _AT_ONCE, columns, first[0].shape[2]))
    for layer in (first, second):
        x = pooled(convolved(x, *layer, dense=False, relu=True))
    x = convolved(convolved(x, *hidden, dense=True, relu=True), *last, dense=True, relu=False)
    graph.inputs, graph.outputs = [pictures], [x]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
