"""A network with one hidden layer, which corrects the log odds of links."""

from typing import NamedTuple

import numpy as np

from workbench.core.compute.arrays import Array

UNITS = 48
BATCH = 256
EXAMPLES_PER_STEP, FEWEST_STEPS, MOST_STEPS = 20, 300, 2000
RATE = 0.03
PENALTY = 1.0  # on the squared weights, against the log likelihood of all the examples
TINY = 1e-8  # smaller numbers multiply to denormal ones, which slow some processors a hundredfold
FORGETTING = 0.3  # how often an example's word kinds are hidden in training


class Inputs(NamedTuple):
    prior: Array  # log odds
    features: Array  # [example, feature]
    kinds: Array  # [example, source or target], rows of `Network.kinds`; row 0 says nothing


class Network(NamedTuple):
    """Float32 weights. Unit 0 is not rectified, so it is a logistic regression beside the others."""

    features: Array  # [feature, unit]
    kinds: Array  # [kind, unit]
    output: Array  # [unit]

    def probabilities(self, inputs: Inputs) -> Array:
        return _logistic(inputs.prior + self._hidden(inputs) @ self.output)

    def _hidden(self, inputs: Inputs) -> Array:
        hidden = inputs.features @ self.features
        for kinds in inputs.kinds.T:
            hidden += self.kinds.take(kinds, axis=0)
        return np.maximum(hidden, self._floors(), out=hidden)

    def _floors(self) -> Array:
        floors = np.zeros_like(self.output)
        floors[0] = -np.inf
        return floors

    def gradients(self, inputs: Inputs, linked: Array) -> "Network":
        """Of the mean log loss."""
        hidden = self._hidden(inputs)
        errors = (_logistic(inputs.prior + hidden @ self.output) - linked) / len(linked)
        blame = np.outer(errors, self.output) * (hidden > self._floors())
        present = np.zeros((len(self.kinds), len(linked)), np.float32)
        for kinds in inputs.kinds.T:
            present[kinds, np.arange(len(linked))] += 1
        return Network(inputs.features.T @ blame, present @ blame, errors @ hidden)


def fit(inputs: Inputs, linked: Array, kinds: int) -> Network:
    """Train by Adam on seeded batches, with a rate that falls to 0. There must be an example."""
    random = np.random.default_rng(0)
    network = Network(
        0.1 * random.standard_normal((inputs.features.shape[1], UNITS), np.float32),
        np.zeros((kinds, UNITS), np.float32),
        0.1 * random.standard_normal(UNITS, np.float32),
    )
    network.output[0] = 1
    means, squares = ([np.zeros_like(weights) for weights in network] for _ in range(2))
    steps = min(max(len(linked) // EXAMPLES_PER_STEP, FEWEST_STEPS), MOST_STEPS)
    for done in range(1, steps + 1):
        chosen = random.integers(len(linked), size=BATCH)
        batch = Inputs(*(array[chosen] for array in inputs))
        batch.kinds[random.random(BATCH) < FORGETTING] = 0
        rate = RATE * (1 - done / (steps + 1)) * (1 - 0.99**done) ** 0.5 / (1 - 0.9**done)
        gradients = network.gradients(batch, linked[chosen])
        for weights, gradient, mean, square in zip(network, gradients, means, squares, strict=True):
            gradient += PENALTY / len(linked) * weights
            mean += 0.1 * (gradient - mean)
            square += 0.01 * ((np.abs(gradient) + TINY) ** 2 - square)
            weights -= rate * mean / np.sqrt(square)
    return Network(*(weights * (np.abs(weights) > TINY) for weights in network))


def _logistic(log_odds: Array) -> Array:
    return (1 + np.tanh(log_odds / 2)) / 2
