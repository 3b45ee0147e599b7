"""Stored folders: a JSON manifest and memory-mapped arrays, written whole and then renamed into place."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError

FORMAT = 1
MANIFEST = "manifest.json"
DRAFT = ".draft-"  # starts the name of whatever is not whole

_shared_root: ContextVar[Path | None] = ContextVar("shared_root", default=None)


def product_version() -> str:
    return version("alignment-workbench")


def draft_beside(path: Path) -> Path:
    return path.with_name(f"{DRAFT}{uuid.uuid4().hex}")


@contextmanager
def writing_folder(path: Path) -> Iterator[Path]:
    """Give a draft folder that becomes `path` if the block succeeds. `path` must be absent or empty.

    Within `sharing_work`, another run may have made the same folder meanwhile. Then that one stays.
    """
    sharing = _shared_root.get() is not None
    if not sharing:
        require_free(path)
    draft = draft_beside(path.resolve())
    draft.mkdir(parents=True)
    try:
        yield draft
        for file in draft.rglob("*"):
            if file.is_file():
                with file.open("rb+") as handle:
                    os.fsync(handle.fileno())
        with suppress(OSError):
            path.resolve().rmdir()  # Windows renames nothing over a folder, even an empty one
        try:
            draft.rename(path.resolve())
        except OSError:
            if not (sharing and path.is_dir()):
                raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def remove(path: Path) -> None:
    """Remove a folder or file if possible. It is renamed first, so that nobody finds half of it."""
    with suppress(OSError):
        path = path.rename(draft_beside(path))
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def require_free(path: Path) -> None:
    """Refuse a place that holds something. Commands call this before long work."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError.at(path, None, "it exists already", "Remove it, or choose another folder")


def save(path: Path | str, kind: str, record: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Store a JSON record and arrays as the folder `path`."""
    with writing_folder(Path(path)) as draft:
        for name, array in arrays.items():
            with (draft / f"{name}.npy").open("wb") as file:
                # Given the file itself, NumPy misses a disk that fills up within the last block.
                np.save(SimpleNamespace(write=file.write), array, allow_pickle=False)
        manifest = {"kind": kind, "format": FORMAT, "version": product_version(), "arrays": list(arrays)}
        text = json.dumps({**manifest, "record": record}, indent=1, ensure_ascii=False)
        (draft / MANIFEST).write_text(text, encoding="utf-8")


def load(path: Path, kind: str, mapped: bool = True) -> tuple[dict[str, Any], dict[str, Array]]:
    """The record and arrays of a stored folder.

    The maps are copy-on-write, so that numba types them like fresh arrays and compiles no second kernel.
    Each holds a file open, so small arrays that are kept for long should not be `mapped`.
    """
    try:
        manifest = json.loads((path / MANIFEST).read_text(encoding="utf-8"))
        if manifest["kind"] != kind:
            raise ValueError(manifest["kind"])
        if manifest["format"] > FORMAT:
            raise InputError.at(
                path, None, f"version {manifest['version']} wrote it", "Upgrade the workbench"
            )
        arrays = {
            name: np.load(path / f"{name}.npy", mmap_mode="c" if mapped else None)
            for name in manifest["arrays"]
        }
        return manifest["record"], {name: np.asarray(array) for name, array in arrays.items()}
    except (FileNotFoundError, NotADirectoryError, EOFError, ValueError, KeyError, TypeError) as error:
        cause = f"this is not a whole stored {kind}"
        raise InputError.at(path, None, cause, "Give a folder that the workbench wrote") from error


def prefixed(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Name one part's arrays for a folder that holds several parts."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Undo `prefixed`."""
    start = f"{prefix}."
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}


@contextmanager
def sharing_work(root: Path) -> Iterator[None]:
    """Keep the results of `shared` under `root`, which may be removed at any time."""
    token = _shared_root.set(root)
    try:
        yield
    finally:
        _shared_root.reset(token)


def shared_root() -> Path | None:
    """The folder that `sharing_work` was given, or None outside it."""
    return _shared_root.get()


def shared(
    kind: str, key: Mapping[str, Any], build: Callable[[], Mapping[str, Array]]
) -> Mapping[str, Array]:
    """Arrays that runs share. `key` holds the inputs' digests, the settings and the algorithm's version."""
    root = _shared_root.get()
    if root is None:
        return build()
    path = root / f"{kind}-{hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:24]}"
    with suppress(InputError):
        return load(path, kind)[1]
    arrays = build()
    with suppress(InputError, FileNotFoundError):
        save(path, kind, key, arrays)
        return load(path, kind)[1]
    return arrays
