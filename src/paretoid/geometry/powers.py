"""Powers of float64 lanes. The C library's `pow` takes one number at a time, ten times as long."""

import math
from typing import Any

from llvmlite import ir
from numba.extending import intrinsic

from paretoid.geometry import jit, lanes
from paretoid.geometry.jit import helper
from paretoid.geometry.lanes import WIDTH, Lanes

_BITS = ir.VectorType(ir.IntType(64), WIDTH)
# Adding this to a small number rounds it, and leaves it in the low bits as a biased exponent.
_ROUNDER = 1.5 * 2.0**52 + 1023
_ROUNDER_BITS = 0x4338000000000000
_ROOT_TWO = math.sqrt(2)
# Taylor series, highest term first: log2((1 + s) / (1 - s)) / s in s², and 2^x in x.
_LOG_SERIES = tuple(2 / math.log(2) / (2 * i + 1) for i in reversed(range(9)))
_EXP_SERIES = tuple(math.log(2) ** i / math.factorial(i) for i in reversed(range(13)))


@helper
def _power_by_series(base: Lanes, exponent: float) -> Lanes:
    """Return base ** exponent to about 13 digits, for a finite base >= 0 and no overflow.

    A base of 0 gives 0, as does a result below 1e-308.
    """
    whole = _exponent_field(base * _ROOT_TWO) - _ROUNDER
    mantissa = base * _from_exponent_field(_ROUNDER - whole)  # between √½ and √2
    s = (mantissa - 1.0) / (mantissa + 1.0)
    logarithm = lanes.multiply_add(s, _series(s * s, _LOG_SERIES), whole)
    scaled = lanes.maximum(logarithm * exponent, -1023.0)
    rounded = scaled + _ROUNDER
    result = _series(scaled - (rounded - _ROUNDER), _EXP_SERIES) * _from_exponent_field(rounded)
    return lanes.where_equal(base, 0.0, 0.0, result)


def _plain_power(base: Lanes, exponent: float) -> Lanes:
    return lanes.where_equal(base, 0.0, 0.0, base**exponent)


power = _power_by_series if jit.ENABLED else _plain_power


@helper
def _series(x: Lanes, coefficients: tuple[float, ...]) -> Lanes:
    total = lanes.splat(0.0, x)
    for coefficient in coefficients:
        total = lanes.multiply_add(total, x, coefficient)
    return total


@intrinsic  # type: ignore[untyped-decorator]
def _exponent_field(_: Any, x: Any) -> Any:
    """Return floor(log2(x)) + _ROUNDER."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        field = builder.lshr(builder.bitcast(values[0], _BITS), _BITS([52] * WIDTH))
        return builder.bitcast(builder.or_(field, _BITS([_ROUNDER_BITS] * WIDTH)), values[0].type)

    return x(x), generate


@intrinsic  # type: ignore[untyped-decorator]
def _from_exponent_field(_: Any, x: Any) -> Any:
    """Return 2 ** (x - _ROUNDER)."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.shl(builder.bitcast(values[0], _BITS), _BITS([52] * WIDTH))
        return builder.bitcast(bits, values[0].type)

    return x(x), generate
