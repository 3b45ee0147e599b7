import numpy as np

from translation.engine.phrases.printing import put_float
from workbench.core.compute.kernels import kernel


@kernel(_nrt=False)
def print_float(buffer, value):
    return put_float(buffer, np.int64(0), value)


def test_floats_are_printed_as_by_percent_g():
    buffer, random = np.zeros(20, np.uint8), np.random.default_rng(1)
    edges = [0, 1, 0.5, np.e, 100, 1e-4, 1e-5, 9.999996e-5, 0.9999996, 1.5e-10, 2e-123]
    for value in map(float, [*edges, *np.exp(random.uniform(-40, 2, 2000))]):
        assert buffer[: print_float(buffer, value)].tobytes().decode() == f"{value:g}"
