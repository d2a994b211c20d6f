"""How every kernel is compiled: the one place for Numba's flags and its disk cache."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath flag: infinite sentinels and NaN tests hold, and sums keep their written order.
# Hot loops get their speed from `lanes` instead. The numpy error model drops zero-division checks.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, on first use. It may not allocate arrays.

    Going without Numba's runtime saves compile time, and the atomic reference counts that threads
    would fight over.
    """
    return _cached(function, _nrt=False)


def allocating_kernel(function: Function) -> Function:
    """Compile a function that Python calls and that creates arrays of its own."""
    return _cached(function)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It is inlined, and may not allocate arrays."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**_OPTIONS, **options)(function))


def _cached(function: Function, **options: bool) -> Function:
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # no folder is writable: compile in each process
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, but stale when a file changes that the kernel's own file imports from."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import all that it can compile, SciPy's linear algebra included, for a
        # third of a second. Finished code needs only the runtime.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(signature, context)
            # Two processes that save at the same moment can leave one's code under the other's key.
            return found if found is not None and found.signature.args == signature else None

    def _index_key(self, *args: Any) -> tuple[Any, ...]:
        return *super()._index_key(*args), _fingerprint(self._py_func.__module__)


@cache
def _fingerprint(name: str) -> str:
    """Hash the source of a module and of the package's modules that it takes names from."""
    module = sys.modules[name]
    homes = {
        value.__name__ if inspect.ismodule(value) else str(getattr(value, "__module__", ""))
        for value in vars(module).values()
    }
    digest = hashlib.sha256(Path(inspect.getfile(module)).read_bytes())
    for home in sorted(homes - {name}):
        if home.startswith("paretoid.") and not hasattr(sys.modules[home], "__path__"):
            digest.update(_fingerprint(home).encode())
    return digest.hexdigest()
