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


@kernel
def exercise_bits(values, tags, position):
    lanes.prefetch(values, 0)
    keys = lanes.reinterpret(lanes.load(values, 0)) & -4 | 1
    lanes.store(values, 0, lanes.reinterpret(keys))
    matches = lanes.equal(lanes.load(tags, 0), 2)
    lanes.store(tags, 0, lanes.where_equal(lanes.load(tags, 0), 2, keys, 0))
    return matches, lanes.lane(keys, position)


def test_bit_operations_agree_with_numpy():
    values = np.random.default_rng(0).random(lanes.WIDTH, np.float32)
    keys, tags = values.view(np.int32) & -4 | 1, np.arange(lanes.WIDTH, dtype=np.int32) % 8
    expected = np.where(tags == 2, keys, 0)
    assert exercise_bits(values, tags, 5) == (1 << 2 | 1 << 10, keys[5])
    np.testing.assert_array_equal([values.view(np.int32), tags], [keys, expected])


@kernel
def exercise_gather(matrix, rows, out):
    lanes.store(out, 0, lanes.gather(matrix, lanes.load(rows, 0), 2))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_gather_reads_a_column_at_any_rows(dtype):
    rng = np.random.default_rng(0)
    matrix, rows = rng.random((9, 3), dtype), rng.integers(9, size=lanes.WIDTH, dtype=np.int32)
    exercise_gather(matrix, rows, out := np.empty(lanes.WIDTH, dtype))
    np.testing.assert_array_equal(out, matrix[rows, 2])
