import numpy as np
import pytest

from paretoid.geometry import lanes
from paretoid.geometry.jit import kernel


@kernel
def exercise(given, out, tags):
    a, b = lanes.load(given, (0, 1)), lanes.load(given[1], 1)
    mixed = (a + b) * 2 - 1.0 / b
    mixed += a
    lanes.store(out, (0, 0), mixed)
    lanes.store(out, (1, 0), lanes.minimum(a, b))
    lanes.store(out, (2, 0), lanes.maximum(a, 0.5))
    lanes.store(out, (3, 0), lanes.sqrt(lanes.multiply_add(a, b, lanes.splat(3, out))))
    lanes.store(tags, 0, lanes.where_less(a, b, -1, lanes.load(tags, 0) + 1))
    bits = lanes.less(a, b)
    return lanes.total(a), lanes.least(a), lanes.greatest(a), bits, lanes.lowest_bit(bits)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_operations_agree_with_numpy(dtype):
    given = np.random.default_rng(0).random((2, lanes.WIDTH + 1)).astype(dtype)
    out = np.empty((4, lanes.WIDTH), dtype)
    tags = np.arange(lanes.WIDTH, dtype=np.int32)
    total, least, greatest, bits, lowest = exercise(given, out, tags)

    a, b = given[:, 1:]
    expected = [(a + b) * 2 - 1 / b + a, np.minimum(a, b), np.maximum(a, 0.5), np.sqrt(a * b + 3)]
    np.testing.assert_allclose(out, expected, rtol=1e-5)
    np.testing.assert_array_equal(tags, np.where(a < b, -1, np.arange(lanes.WIDTH) + 1))
    assert (total, least, greatest) == (pytest.approx(a.sum()), a.min(), a.max())
    assert bits == sum(1 << int(lane) for lane in np.flatnonzero(a < b))
    assert lowest == np.argmax(a < b)
