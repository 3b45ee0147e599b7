"""Compiling kernels: without the GIL, and cached under a hash of every source file that they depend on."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, overload

import numba
from numba.core import event

from workbench.core.compute import kernel_cache, process
from workbench.core.progress import note

F = TypeVar("F", bound=Callable[..., Any])

BLAS = "scipy.linalg.cython_blas"


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function that Python calls. Options go to `numba.njit`."""
    if function is None:
        return lambda later: kernel(later, **options)
    compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    kernel_cache.attach(compiled)
    return compiled


@overload
def step(function: F, /) -> F: ...
@overload
def step(**options: Any) -> Callable[[F], F]: ...
def step(function: Any = None, /, **options: Any) -> Any:
    """Compile a function that only kernels call. It gets no Python wrapper, which halves its compile time.

    `@step(_nrt=False)` spares a step that allocates nothing the reference counting of its arrays, which
    costs more than a small step's work. `@step(forceinline=True)` makes LLVM inline it.
    """
    if function is None:
        return lambda later: step(later, **options)
    return numba.extending.register_jitable(error_model="numpy", no_cfunc_wrapper=True, **options)(function)


def _start_without_blas() -> None:
    """numba looks for BLAS by importing SciPy, which is a third of its start. No kernel uses BLAS."""
    if BLAS not in sys.modules:
        sys.modules[BLAS] = None  # type: ignore[assignment]  # Python's way to make an import fail
        import_module("numba.np.arraymath")
        del sys.modules[BLAS]


class _CompileNotice(event.Listener):
    """Explains the pause of a first run, once."""

    told = False

    def on_start(self, _: event.Event) -> None:
        if not self.told:
            self.told = True
            note("Compiling for this machine. This happens only on first use.")

    def on_end(self, _: event.Event) -> None:
        pass


if process.is_ours():  # in a notebook, the user's own numba code may need BLAS
    _start_without_blas()
event.register("numba:compile", _CompileNotice())
