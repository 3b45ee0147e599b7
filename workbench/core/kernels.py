"""Compiling kernels: without the GIL, and cached under a hash of every source file that they depend on."""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from numba.core import event
from platformdirs import user_cache_path

from workbench.core.progress import note

F = TypeVar("F", bound=Callable[..., Any])

ROOT = Path(__file__).parents[2]
CACHE = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("alignment-workbench") / "kernels")
BLAS = "scipy.linalg.cython_blas"
OWN_IMPORT = re.compile(r"^from ((?:workbench|alignment|translation|annotation)[\w.]*) import ", re.MULTILINE)


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function that Python calls. Options go to `numba.njit`.

    numba notices a change in the kernel's own file only. The cache folder's name covers the files that
    it imports with `from package.module import name`, and the bounds check setting.
    """
    if function is None:
        return lambda later: kernel(later, **options)
    numba.config.CACHE_DIR = str(CACHE / _fingerprint(Path(function.__code__.co_filename)))
    return numba.njit(function, cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)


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


@cache
def _fingerprint(file: Path) -> str:
    state = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    files = [file]
    for path in files:
        source = path.read_text(encoding="utf-8")
        state.update(source.encode())
        imported = (ROOT / f"{name.replace('.', '/')}.py" for name in OWN_IMPORT.findall(source))
        files.extend(other for other in imported if other.exists() and other not in files)
    return state.hexdigest()[:16]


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


_start_without_blas()
event.register("numba:compile", _CompileNotice())
