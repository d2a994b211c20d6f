"""The operations of `lanes` in NumPy, so that kernels run under a debugger or a coverage tool."""

from typing import Any

import numpy as np

WIDTH = 16


class _Lanes(np.ndarray[Any, Any]):
    """An array that acts as a value: `+=` makes a new one, and a scalar takes on its dtype."""

    def __array_ufunc__(self, ufunc: Any, method: Any, *operands: Any, **_: Any) -> Any:
        return ufunc(*(np.asarray(each).astype(self.dtype) for each in operands)).view(_Lanes)


def _window(array: Any, index: Any) -> Any:
    start = int(np.ravel_multi_index(np.array(index, np.intp, ndmin=1), array.shape))
    return array.reshape(-1)[start : start + WIDTH].reshape(WIDTH)


def _where(condition: Any, then: Any, otherwise: Any) -> Any:
    like = then if isinstance(then, _Lanes) else otherwise
    return np.where(condition, then, otherwise).astype(like.dtype).view(_Lanes)


def _bits(condition: Any) -> int:
    return int.from_bytes(np.packbits(condition, bitorder="little"), "little")


def _fold(combine: Any, a: Any) -> Any:
    while half := len(a) // 2:
        a = combine(a[:half], a[half:])
    return a[0]


TWINS: dict[str, Any] = {
    "load": lambda array, index: _window(array, index).copy().view(_Lanes),
    "gather": lambda array, rows, column: array[np.asarray(rows), column].view(_Lanes),
    "store": lambda array, index, a: np.copyto(_window(array, index), a),
    "prefetch": lambda array, index: None,
    "splat": lambda value, like: np.full(WIDTH, value, like.dtype).view(_Lanes),
    "single": lambda a: a.astype(np.float32),
    "reinterpret": lambda a: a.view(np.int32 if a.dtype == np.float32 else np.float32),
    "lane": lambda a, position: a[position],
    "minimum": lambda a, b: _where(a < b, a, b),
    "maximum": lambda a, b: _where(a > b, a, b),
    "sqrt": np.sqrt,
    "multiply_add": lambda a, b, c: a * b + c,
    "where_less": lambda a, b, then, otherwise: _where(a < b, then, otherwise),
    "where_equal": lambda a, b, then, otherwise: _where(a == b, then, otherwise),
    "less": lambda a, b: _bits(a < b),
    "equal": lambda a, b: _bits(a == b),
    "lowest_bit": lambda bits: int(bits & -bits).bit_length() - 1,
    "total": lambda a: _fold(np.add, a),
    "least": lambda a: _fold(TWINS["minimum"], a),
    "greatest": lambda a: _fold(TWINS["maximum"], a),
}
