"""SIMD vectors of sixteen numbers ("lanes") as a Numba type, for explicitly vectorised kernels.

LLVM vectorises a loop over rows only while no loop over objectives lies inside it, and each NumPy
call in a kernel costs seconds of compiling. These operations compile to the vector instructions of
whatever processor runs them, and add up in the same order on all of them.

Lanes hold float32, float64 or int32, and take `+ - * /` with their own kind or with a scalar;
int32 lanes take `& |` too.
Everything here works inside kernels only. Nothing checks bounds: pad arrays with `padded`. Each
operation has a twin in `plain_lanes`, for when compiling is switched off.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from paretoid.geometry import jit, plain_lanes

WIDTH = plain_lanes.WIDTH
ALL = (1 << WIDTH) - 1  # a bit for every lane

Lanes: TypeAlias = Any
_Operation: TypeAlias = Callable[..., Any]
_INT32 = ir.IntType(32)
_CACHE_LINE = 64  # bytes
_WORTH_ALIGNING = 1024  # elements; for fewer, finding the address takes longer than it saves


def padded(count: int) -> int:
    """Round `count` up to whole lanes."""
    return -(-count // WIDTH) * WIDTH


def aligned(shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """Return an empty array. A large one starts on a cache line, so that no load straddles two."""
    size = math.prod(shape)
    if size < _WORTH_ALIGNING:
        return np.empty(shape, dtype)
    spare = np.empty(size + WIDTH, dtype)
    skip = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[skip : skip + size].reshape(shape)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, WIDTH))


def _operation(typer: _Operation) -> _Operation:
    operation: _Operation = intrinsic(typer) if jit.ENABLED else plain_lanes.TWINS[typer.__name__]
    return operation


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(_INT32, len(order)), order)
    return builder.shuffle_vector(vector, vector, mask)


def _as_lanes(context: Any, builder: Any, value: Any, given: Any, wanted: _LanesType) -> Any:
    if isinstance(given, _LanesType):
        return value
    scalar = context.cast(builder, value, given, wanted.dtype)
    empty = ir.Constant(context.get_value_type(wanted), ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, scalar, _INT32(0)), [0] * WIDTH)


def _common(*kinds: Any) -> Any:
    """Return the one lanes type among `kinds`, if all the others are scalars."""
    found = {kind for kind in kinds if not isinstance(kind, types.Number)}
    return found.pop() if len(found) == 1 and isinstance(next(iter(found)), _LanesType) else None


def _operands(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    wanted = _common(*kinds)
    return [_as_lanes(context, builder, *pair, wanted) for pair in zip(values, kinds, strict=True)]


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    array = context.make_array(kinds[0])(context, builder, values[0])
    if isinstance(kinds[1], types.BaseTuple):
        parts = zip(cgutils.unpack_tuple(builder, values[1]), kinds[1], strict=True)
    else:
        parts = zip([values[1]], [kinds[1]], strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    first = cgutils.get_item_pointer(context, builder, kinds[0], array, index)
    return builder.bitcast(first, context.get_value_type(_LanesType(kinds[0].dtype)).as_pointer())


def _rounded(context: Any, builder: Any, vector: Any, dtype: Any) -> Any:
    wanted = context.get_value_type(_LanesType(dtype))
    return vector if vector.type == wanted else builder.fptrunc(vector, wanted)


def _compare(builder: Any, relation: str, a: Any, b: Any) -> Any:
    compare = builder.icmp_signed if a.type.element == _INT32 else builder.fcmp_ordered
    return compare(relation, a, b)


def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(_compare(builder, "<", a, b), a, b)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(_compare(builder, ">", a, b), a, b)


def _arithmetic(floats: str, integers: str) -> _Operation:
    return lambda builder, a, b: getattr(builder, integers if a.type.element == _INT32 else floats)(
        a, b
    )


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    full_name = f"llvm.{name}.v{WIDTH}{kind.element.intrinsic_name}"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, full_name), vectors
    )


def _lanewise(emit: _Operation, *kinds: Any, returns: Any = None) -> Any:
    """Type and generate an operation whose scalar arguments stand for all lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_operands(context, builder, signature.args, values))

    return _common(*kinds) and ((returns or _common(*kinds))(*kinds), generate)


def _reduction(combine: _Operation, kind: _LanesType) -> Any:
    def fold(builder: Any, vector: Any) -> Any:
        while (half := vector.type.count // 2) > 0:
            low = _shuffle(builder, vector, list(range(half)))
            vector = combine(builder, low, _shuffle(builder, vector, list(range(half, 2 * half))))
        return builder.extract_element(vector, _INT32(0))

    return _lanewise(fold, kind, returns=kind.dtype)


def _choice(relation: str, *kinds: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        test = _operands(context, builder, signature.args[:2], values[:2])
        options = _operands(context, builder, signature.args[2:], values[2:])
        return builder.select(_compare(builder, relation, *test), *options)

    return _common(*kinds[2:])(*kinds), generate


def _bits(relation: str, *kinds: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(_compare(builder, relation, a, b), ir.IntType(WIDTH))
        return builder.zext(bits, ir.IntType(64))

    return _lanewise(emit, *kinds, returns=types.int64)


@_operation
def load(_: Any, array: Any, index: Any) -> Any:
    """Read lanes along the last axis of a C-ordered array, from an int or tuple `index` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values), align=1)

    return (_LanesType(array.dtype)(array, index), generate) if array.layout == "C" else None


@_operation
def gather(_: Any, array: Any, rows: Any, column: Any) -> Any:
    """Read one column of a C-ordered matrix, at the rows in int32 lanes."""
    kind = _LanesType(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        matrix = context.make_array(array)(context, builder, values[0])
        at = context.cast(builder, values[2], column, types.intp)
        result = ir.Constant(context.get_value_type(kind), ir.Undefined)
        for place in map(_INT32, range(WIDTH)):
            row = builder.zext(builder.extract_element(values[1], place), at.type)
            cell = cgutils.get_item_pointer(context, builder, array, matrix, [row, at])
            result = builder.insert_element(result, builder.load(cell), place)
        return result

    return (kind(array, rows, column), generate) if array.layout == "C" else None


@_operation
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write lanes where `load` would read them. A float32 array also takes float64 lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        value = _rounded(context, builder, values[2], array.dtype)
        builder.store(value, _address(context, builder, signature.args, values), align=1)

    return (types.none(array, index, lanes), generate) if array.layout == "C" else None


@_operation
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start bringing into the cache what `load` would read."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(
            _address(context, builder, signature.args, values), cgutils.voidptr_t
        )
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])  # read, keep, data

    return types.none(array, index), generate


@_operation
def splat(_: Any, value: Any, like: Any) -> Any:
    """Return `value` in every lane, with the dtype of the array or lanes `like`."""
    kind = _LanesType(like.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_lanes(context, builder, values[0], signature.args[0], kind)

    return kind(value, like), generate


@_operation
def single(_: Any, a: Any) -> Any:
    """Return float32 or float64 lanes as float32."""
    kind = _LanesType(types.float32)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _rounded(context, builder, values[0], kind.dtype)

    return kind(a), generate


@_operation
def reinterpret(_: Any, a: Any) -> Any:
    """Return the bits of float32 lanes as int32 ones, or the reverse."""
    kind = _LanesType({types.float32: types.int32, types.int32: types.float32}[a.dtype])

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(kind))

    return kind(a), generate


@_operation
def lane(_: Any, a: Any, position: Any) -> Any:
    """Return one lane as a scalar."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return a.dtype(a, types.int64), generate


@_operation
def minimum(_: Any, a: Any, b: Any) -> Any:
    """Return the smaller value in each lane, or b where either is NaN."""
    return _lanewise(_smaller, a, b)


@_operation
def maximum(_: Any, a: Any, b: Any) -> Any:
    """Return the larger value in each lane, or b where either is NaN."""
    return _lanewise(_larger, a, b)


@_operation
def sqrt(_: Any, a: Any) -> Any:
    """Return the square root of each lane."""
    return _lanewise(lambda builder, a: _call(builder, "sqrt", a), a)


@_operation
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a * b + c, in one instruction where the processor has it."""
    return _lanewise(lambda builder, *vectors: _call(builder, "fmuladd", *vectors), a, b, c)


@_operation
def where_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Return `then` in the lanes where a < b and `otherwise` in the rest."""
    return _choice("<", a, b, then, otherwise)


@_operation
def where_equal(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Return `then` in the lanes where a == b and `otherwise` in the rest."""
    return _choice("==", a, b, then, otherwise)


@_operation
def less(_: Any, a: Any, b: Any) -> Any:
    """Return an integer with bit i set where lane i of a is below that of b."""
    return _bits("<", a, b)


@_operation
def equal(_: Any, a: Any, b: Any) -> Any:
    """Return an integer with bit i set where lane i of a equals that of b."""
    return _bits("==", a, b)


@_operation
def lowest_bit(_: Any, bits: Any) -> Any:
    """Return the position of the lowest set bit. `bits &= bits - 1` then clears it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@_operation
def total(_: Any, a: Any) -> Any:
    """Return the sum of the lanes."""
    return _reduction(_arithmetic("fadd", "add"), a)


@_operation
def least(_: Any, a: Any) -> Any:
    """Return the smallest lane."""
    return _reduction(_smaller, a)


@_operation
def greatest(_: Any, a: Any) -> Any:
    """Return the largest lane."""
    return _reduction(_larger, a)


def _define(symbol: _Operation, emit: _Operation) -> None:
    type_callable(symbol)(lambda _: lambda a, b: _common(a, b))
    for kinds in (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType):
        lower_builtin(symbol, *kinds)(
            lambda context, builder, signature, values: emit(
                builder, *_operands(context, builder, signature.args, values)
            )
        )


for _symbols, _emit in {
    (operator.add, operator.iadd): _arithmetic("fadd", "add"),
    (operator.sub, operator.isub): _arithmetic("fsub", "sub"),
    (operator.mul, operator.imul): _arithmetic("fmul", "mul"),
    (operator.truediv, operator.itruediv): _arithmetic("fdiv", "sdiv"),
    (operator.and_, operator.iand): _arithmetic("and_", "and_"),
    (operator.or_, operator.ior): _arithmetic("or_", "or_"),
}.items():
    for _symbol in _symbols:
        _define(_symbol, _emit)
