import numpy as np
import pytest

from workbench.core.compute.sorting import number_pairs, stable_order

SIZES = (0, 1, 2, 255, 256, 5000)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("bits", [1, 20, 55, 61])
def test_the_order_is_that_of_a_stable_argsort_for_keys_of_any_width(size, bits):
    draw = np.random.default_rng(size)
    keys = draw.choice(draw.integers(-(1 << bits), 1 << bits, size // 2 + 1), size)
    assert stable_order(keys).tolist() == np.argsort(keys, kind="stable").tolist()


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("top", [3, 2**31 - 1])
def test_pairs_are_numbered_as_a_sorted_list_would_number_them(size, top):
    draw = np.random.default_rng(size)
    first, second = draw.choice(np.array([-1, 0, 2, top], np.int32), (2, size))
    pairs = list(zip(first.tolist(), second.tolist(), strict=True))
    distinct, last = sorted(set(pairs)), {pair: index for index, pair in enumerate(pairs)}
    examples, numbers, counts = number_pairs(first, second)
    assert numbers.tolist() == [distinct.index(pair) for pair in pairs]
    assert examples.tolist() == [last[pair] for pair in distinct]
    assert counts.tolist() == [pairs.count(pair) for pair in distinct]
