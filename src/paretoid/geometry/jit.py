"""How every kernel is compiled and cached. Only this and `compiler` use Numba's private parts.

Those are a few compiler options, its code libraries and the inside of its disk cache. Each is
optional: where one has changed or is gone, kernels compile without it, or in every process.
"""

import hashlib
import inspect
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

ENABLED = not numba.config.DISABLE_JIT  # with NUMBA_DISABLE_JIT=1, kernels run as plain Python

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^(?:from|import) paretoid([\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, on first use. It may not allocate arrays.

    Going without Numba's runtime saves compile time, and the atomic reference counts that threads
    would fight over.
    """
    if not ENABLED:
        return np.errstate(all="ignore")(function)  # compiled code overflows silently too
    dispatcher = _jit(function)
    with suppress(Exception):  # for one, if no folder is writable
        dispatcher._cache = _Cache(function, dispatcher._cache)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It is inlined, and may not allocate arrays."""
    return cast(Function, _jit(function, no_cpython_wrapper=True, forceinline=True))


def _jit(function: Callable[..., Any], **hints: bool) -> Any:
    """Compile with those of the `hints` that this Numba knows. They affect only speed."""
    known: dict[str, Any] = {}
    with suppress(Exception):
        from numba.core.cpu import CPUTargetOptions

        hints |= {"_nrt": False, "no_cfunc_wrapper": True}
        known = {name: value for name, value in hints.items() if hasattr(CPUTargetOptions, name)}
        from paretoid.geometry.compiler import checked_compiler

        known["pipeline_class"] = checked_compiler()
    # No fastmath: infinite sentinels and NaN tests hold, and sums keep their written order. Hot
    # loops get their speed from `lanes` instead. The numpy error model drops zero-division checks.
    return numba.njit(nogil=True, error_model="numpy", **known)(function)


class _Cache:
    """Numba's cache files, with two differences. Any failure means compiling again.

    An entry goes stale when a module changes that its kernel imports from. And it has a checksum,
    because damaged machine code crashes the process, and because a failed or simultaneous write
    can leave one entry's code under another's key.
    """

    def __init__(self, function: Callable[..., Any], unused: Any) -> None:
        from numba.core.caching import FunctionCache

        self._unused, self._numba = unused, FunctionCache(function)
        self._files = self._numba._cache_file
        self._source = function.__qualname__, fingerprint(Path(inspect.getfile(function)))

    def __getattr__(self, name: str) -> Any:
        """Answer anything else as a cache that is switched off."""
        return getattr(self._unused, name)

    def load_overload(self, *args: Any, **_: Any) -> Any:
        with suppress(Exception):
            from numba.core.runtime import rtsys

            signature, context = args
            # Numba would first import all that it can compile, SciPy's linear algebra included,
            # for a third of a second. Finished code needs only the runtime.
            rtsys.initialize(context)
            key = self._key(signature, context.codegen())
            checksum, code = self._files.load(key)
            if checksum == _checksum(key + code):
                return self._numba._impl.rebuild(context, pickle.loads(code))
        return None

    def save_overload(self, *args: Any, **_: Any) -> None:
        with suppress(Exception):
            signature, compiled = args
            if self._numba._impl.check_cachable(compiled):
                key = self._key(signature, compiled.codegen)
                code = self._files._dump(self._numba._impl.reduce(compiled))
                Path(self._numba.cache_path).mkdir(parents=True, exist_ok=True)
                try:
                    self._files.save(key, (_checksum(key + code), code))
                except Exception:  # saving reads the index, which may be damaged
                    self._files.flush()
                    self._files.save(key, (_checksum(key + code), code))

    def _key(self, signature: Any, codegen: Any) -> bytes:
        return repr((self._source, signature, numba.__version__, codegen.magic_tuple())).encode()


def fingerprint(path: Path) -> bytes:
    """Hash a source file and all of the package's that it imports at its top, directly or not."""
    paths = [path]
    for each in paths:
        paths += [imported for imported in _read(each)[1] if imported not in paths]
    return _checksum(b"".join(_read(each)[0] for each in paths))


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """Return a file's hash and the files that it imports. `ast` would slow every start-up."""
    source = path.read_bytes()
    imported: list[Path] = []
    for module, names in _IMPORT.findall(source):
        home = _PACKAGE.joinpath(*module.decode().split("."))
        members = re.findall(r"\w+", names.decode()) if home.is_dir() else []
        for stem in home, *(home / name for name in members):
            imported += filter(Path.is_file, [stem.with_suffix(".py"), stem / "__init__.py"])
    return _checksum(source), imported


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()
