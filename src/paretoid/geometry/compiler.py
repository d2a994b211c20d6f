"""A Numba compiler that takes a quarter less time over our kernels, and gives code as quick.

Numba optimises each function three times and makes machine code of it, even if it is only ever
inlined. LLVM also unrolls our loops over a few columns sixteen times over, which only slows them.
"""

import gc
from typing import Any

import numba
from llvmlite import binding
from numba.core import codegen, compiler, config

# The oldest and newest Numba that the tests have run on. Beyond them, a mistake here could crash.
_TRIED = (0, 61), (0, 68)


def checked_compiler() -> type:
    """Return our compiler for a Numba within that range, and else Numba's own."""
    is_tried = _TRIED[0] <= numba.version_info.short <= _TRIED[1]
    return _Compiler if is_tried else compiler.Compiler


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Optimised once, with its helpers."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        options = binding.create_pipeline_tuning_options(speed_level=int(config.OPT))
        options.loop_unrolling = False
        builder = binding.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    """Kept as it is for the kernels that inline it, with no machine code of its own."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_specific(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # a copy
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_specific()


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    """Numba's passes, into one of those libraries."""

    def compile_extra(self, function: Any) -> Any:
        state, was_collecting = self.state, gc.isenabled()
        kind = _HelperLibrary if state.flags.no_cpython_wrapper else _KernelLibrary
        state.library = kind(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        gc.disable()  # compiling makes millions of objects that all stay alive
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()
