"""Stored folders: a JSON manifest and memory-mapped arrays, written whole and then renamed into place."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import InputError

FORMAT = 1
MANIFEST = "manifest.json"

_shared_root: ContextVar[Path | None] = ContextVar("shared_root", default=None)


def product_version() -> str:
    return version("alignment-workbench")


@contextmanager
def writing_folder(path: Path) -> Iterator[Path]:
    """Give a draft folder that becomes `path` if the block succeeds. `path` must be absent or empty."""
    require_free(path)
    draft = path.resolve().with_name(f".draft-{uuid.uuid4().hex}")
    draft.mkdir(parents=True)
    try:
        yield draft
        for file in draft.rglob("*"):
            if file.is_file():
                with file.open("rb+") as handle:
                    os.fsync(handle.fileno())
        draft.rename(path.resolve())
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def require_free(path: Path) -> None:
    """Refuse a place that holds something. Commands call this before long work."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError.at(path, None, "it exists already", "Remove it, or choose another folder")


def save(path: Path, kind: str, record: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Store a JSON record and arrays as the folder `path`."""
    with writing_folder(path) as draft:
        for name, array in arrays.items():
            np.save(draft / f"{name}.npy", array, allow_pickle=False)
        manifest = {"kind": kind, "format": FORMAT, "version": product_version(), "arrays": list(arrays)}
        text = json.dumps({**manifest, "record": record}, indent=1, ensure_ascii=False)
        (draft / MANIFEST).write_text(text, encoding="utf-8")


def load(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, Array]]:
    """The record and arrays of a stored folder.

    The maps are copy-on-write, so that numba types them like fresh arrays and compiles no second kernel.
    """
    try:
        manifest = json.loads((path / MANIFEST).read_text(encoding="utf-8"))
        if manifest["kind"] != kind:
            raise ValueError(manifest["kind"])
        if manifest["format"] > FORMAT:
            raise InputError.at(
                path, None, f"version {manifest['version']} wrote it", "Upgrade the workbench"
            )
        arrays = {name: np.load(path / f"{name}.npy", mmap_mode="c") for name in manifest["arrays"]}
        return manifest["record"], {name: np.asarray(array) for name, array in arrays.items()}
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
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
    """Keep the results of `shared` under `root`."""
    token = _shared_root.set(root)
    try:
        yield
    finally:
        _shared_root.reset(token)


def shared(
    kind: str, key: Mapping[str, Any], build: Callable[[], Mapping[str, Array]]
) -> Mapping[str, Array]:
    """Arrays that runs share. `key` holds the inputs' digests, the settings and the algorithm's version."""
    root = _shared_root.get()
    if root is None:
        return build()
    path = root / f"{kind}-{hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:24]}"
    if not path.exists():
        arrays = build()
        try:
            save(path, kind, key, arrays)
        except (InputError, OSError):
            if not path.exists():  # otherwise another worker stored the same arrays first
                raise
    return load(path, kind)[1]
