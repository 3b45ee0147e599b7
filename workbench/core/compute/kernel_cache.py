"""Where compiled kernels are kept. This is the one module that uses numba's private caching classes.

numba's own cache would not do for three reasons. Its folder is a global setting, which a library must leave
alone. It notices a change in a kernel's own file, but not in the steps that the file imports. And it raises
an error for a damaged file or a full disk, where compiling again would do.
"""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

import numba
from numba.core import caching
from platformdirs import user_cache_path

ROOT = Path(__file__).parents[3]
CACHE = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("alignment-workbench") / "kernels")
OWN_IMPORT = re.compile(r"^from ((?:workbench|alignment|translation|annotation)[\w.]*) import ", re.MULTILINE)


def attach(dispatcher: Any) -> None:
    """Make a function from `numba.njit` keep its compiled code."""
    if not numba.config.DISABLE_JIT:
        dispatcher._cache = _ForgivingCache(dispatcher.py_func)


@cache
def fingerprint(file: Path) -> str:
    """A hash of all that a file's kernels depend on: its text, and what it imports `from` our packages."""
    state = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    state.update(str(file.parts[-3:]).encode())  # compiled code names its module, so a move must show too
    files = [file]
    for path in files:
        source = path.read_text(encoding="utf-8")
        state.update(source.encode())
        imported = (ROOT / f"{name.replace('.', '/')}.py" for name in OWN_IMPORT.findall(source))
        files.extend(other for other in imported if other.exists() and other not in files)
    return state.hexdigest()[:16]


class _Locator(caching._CacheLocator):
    """Names the folder by the fingerprint alone, so that installations of the same code share it."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._py_file = file  # numba's warnings quote it
        self._line = function.__code__.co_firstlineno

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Self:
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(CACHE / self.get_source_stamp())

    def get_source_stamp(self) -> str:
        return fingerprint(Path(self._py_file))

    def get_disambiguator(self) -> str:
        return str(self._line)


class _Located(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]


class _ForgivingCache(caching.FunctionCache):
    """A cache that cannot be read or written costs a compile."""

    _impl_class = _Located

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling damaged bytes can raise nearly anything
            with suppress(OSError):
                self.flush()  # so that the new code replaces the damaged files
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)
