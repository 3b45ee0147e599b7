"""The first layers of a BERT encoder as an ONNX graph with 8-bit arithmetic, built from its weights.

The graph takes `embeddings`, [sentence, subword, dimension], for sentences of one length, so nothing is
padded or masked. It gives the vectors after each of LAYERS, [subword of any sentence, dimension].

Two choices keep the rounding harmless:
- Each subword's vector is scaled to 8 bits by its own largest value. One scale for a whole batch, which is
  ONNX Runtime's way, lets a few huge values flatten the rest, and makes a sentence depend on its batch.
- Weights use 7 bits. Processors with AVX2 but no VNNI add pairs of products in 16 bits, which 8-bit weights
  would overflow. With 7, every processor finds the same integer sums with its fastest instructions.
"""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from workbench.core.compute.arrays import Array

LAYERS = (0, 4, 6)  # 0 is the embeddings; no layer above the last is ever run
LARGEST_WEIGHT = 63
LARGEST_ACTIVATION = 127
ZERO_POINT = 128  # activations are unsigned bytes, in which this stands for 0
CONTRIB = "com.microsoft"  # the domain of ONNX Runtime's own fused operators


class Shape(NamedTuple):
    width: int
    heads: int
    epsilon: float  # of layer normalisation


def build_graph(tensor: Callable[[str], Array], shape: Shape, quantised: bool = True) -> bytes:
    """The serialised model. `tensor` gives a float32 weight by its name in Hugging Face's BertModel.

    Without `quantised` the arithmetic is exact, which serves to measure what quantising costs.
    """
    graph = _Builder(tensor, shape, quantised)
    rows = graph.add("Reshape", "embeddings", np.array([-1, shape.width]))
    states = [graph.normalise(rows, "embeddings")]
    for layer in range(max(LAYERS)):
        states.append(graph.layer(states[-1], f"encoder.layer.{layer}"))
    inputs = [helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, [None, None, shape.width])]
    outputs = [helper.make_tensor_value_info(states[layer], TensorProto.FLOAT, None) for layer in LAYERS]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(CONTRIB, 1)],
        ir_version=8,
    )
    return model.SerializeToString()


class _Builder:
    """Collects nodes. Values are known by their names, and are [subword, dimension] unless said otherwise."""

    def __init__(self, tensor: Callable[[str], Array], shape: Shape, quantised: bool) -> None:
        self.tensor, self.shape, self.quantised = tensor, shape, quantised
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._names = (f"value{number}" for number in count())

    def add(self, operator: str, *inputs: str | Array, domain: str = "", **attributes: float) -> str:
        """Add a node, whose inputs are values or constants, and return its output."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = next(self._names)
        self.nodes.append(helper.make_node(operator, names, [output], None, None, domain, None, **attributes))
        return output

    def _constant(self, array: Array) -> str:
        self.constants.append(numpy_helper.from_array(array, next(self._names)))
        return self.constants[-1].name

    def layer(self, state: str, name: str) -> str:
        attended = self._attention(state, f"{name}.attention.self")
        state = self._add_and_normalise(attended, state, f"{name}.attention.output")
        (inner,) = self._products(state, f"{name}.intermediate.dense")
        inner = self.add("BiasGelu", inner, self.tensor(f"{name}.intermediate.dense.bias"), domain=CONTRIB)
        return self._add_and_normalise(inner, state, f"{name}.output")

    def _attention(self, state: str, name: str) -> str:
        parts = [f"{name}.{part}" for part in ("query", "key", "value")]
        by_sentence = self.add("Shape", "embeddings")
        inputs = [self.add("Reshape", product, by_sentence) for product in self._products(state, *parts)]
        biases = np.concatenate([self.tensor(f"{part}.bias") for part in parts])
        mixed = self.add("MultiHeadAttention", *inputs, biases, domain=CONTRIB, num_heads=self.shape.heads)
        return self.add("Reshape", mixed, np.array([-1, self.shape.width]))

    def _add_and_normalise(self, inner: str, state: str, name: str) -> str:
        (product,) = self._products(inner, f"{name}.dense")
        # ONNX Runtime's fused SkipLayerNormalization takes five times as long as these three steps.
        total = self.add("Add", self.add("Add", product, self.tensor(f"{name}.dense.bias")), state)
        return self.normalise(total, name)

    def normalise(self, vectors: str, name: str) -> str:
        weights = self.tensor(f"{name}.LayerNorm.weight"), self.tensor(f"{name}.LayerNorm.bias")
        return self.add("LayerNormalization", vectors, *weights, epsilon=self.shape.epsilon)

    def _products(self, vectors: str, *names: str) -> list[str]:
        """The vectors times each named matrix, without its bias."""
        matrices = [self.tensor(f"{name}.weight").T for name in names]
        if not self.quantised:
            return [self.add("MatMul", vectors, matrix) for matrix in matrices]
        zero, one = np.array(ZERO_POINT, np.uint8), np.array(1, np.float32)
        largest = self.add("ReduceMax", self.add("Abs", vectors), np.array([1]))
        row_steps = self.add("Div", largest, np.array(LARGEST_ACTIVATION, np.float32))
        flat_steps = self.add("Reshape", row_steps, np.array([-1]))
        zeros = self.add("Expand", zero, self.add("Shape", flat_steps))
        rounded = self.add("QuantizeLinear", vectors, flat_steps, zeros, axis=0)
        products = []
        for matrix in matrices:
            column_steps = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / LARGEST_WEIGHT
            weights = np.rint(matrix / column_steps).astype(np.int8)
            product = self.add(
                "MatMulIntegerToFloat", rounded, weights, one, column_steps, zero, domain=CONTRIB
            )
            products.append(self.add("Mul", product, row_steps))
        return products
