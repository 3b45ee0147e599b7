"""Where encoders are kept once they are converted, and how a name or a folder leads to one.

    <cache>/<digest>-<VERSION>/    a converted encoder, named by the SHA-256 of its weights
    <cache>/<hash>.json            the `Identity` that a name on the hub, or a folder, was found to have

So a copy of LaBSE in a folder is LaBSE, and nothing asks the network once an encoder is here.
"""

import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from alignment.engine.neural.catalogue import FILES, PUBLISHED, WEIGHTS, Published, published
from alignment.engine.neural.locks import holding
from workbench.core import store
from workbench.core.errors import InputError
from workbench.core.progress import note, stage

VERSION = 1  # of the conversion


class Identity(NamedTuple):
    """Which encoder made a result. Records hold this."""

    name: str  # on the hub, or a folder's path
    revision: str  # the hub's commit; for a folder, the start of the digest
    digest: str

    @classmethod
    def of(cls, model: Published) -> "Identity":
        return cls(model.name, model.revision, model.digest)

    @property
    def folder(self) -> Path:
        return cache_folder() / f"{self.digest[:32]}-{VERSION}"


def cache_folder() -> Path:
    return Path(
        os.environ.get("WORKBENCH_ENCODER_CACHE") or user_cache_path("alignment-workbench") / "encoders"
    )


def is_stored(name: str) -> bool:
    """Whether the encoder can be used with no download or conversion."""
    identity = _remembered(name)
    return identity is not None and identity.folder.is_dir()


def obtain(name: str) -> Identity:
    """The encoder with this name on the hub, or in this folder. On first use it is fetched and converted."""
    identity = _remembered(name)
    if identity and identity.folder.is_dir():
        return identity
    identity = _store(name, identity)
    if not _published(name):
        draft = store.draft_beside(_memo(name))
        draft.write_text(json.dumps(identity), encoding="utf-8")
        draft.replace(_memo(name))
    return identity


def obtain_again(identity: Identity) -> Identity:
    """The very encoder that a saved aligner was made with."""
    if not identity.folder.is_dir() and _store(identity.name, identity).digest != identity.digest:
        raise InputError(
            f"The encoder {identity.name} is no longer revision {identity.revision}, which this aligner was "
            "made with. Train the aligner again."
        )
    return identity


def _store(name: str, expected: Identity | None) -> Identity:
    """Fetch and convert an encoder. One process does so at a time, since it takes gigabytes."""
    from alignment.engine.neural.conversion import convert  # slow to import, and seldom needed

    cache_folder().mkdir(parents=True, exist_ok=True)
    with holding(cache_folder() / "lock"):
        with stage("Fetching the encoder", 0.8):
            files, identity = _in_folder(name) if _is_folder(name) else _from_hub(name, expected)
        if not identity.folder.is_dir():
            note(f"Preparing {identity.name} in {cache_folder()}. This happens only on first use.")
            for abandoned in filter(Path.is_dir, cache_folder().glob(f"{store.DRAFT}*")):
                store.remove(abandoned)
            with stage("Preparing the encoder", 1), store.writing_folder(identity.folder) as draft:
                convert(files, draft)
    return identity


def _in_folder(name: str) -> tuple[Path, Identity]:
    files = _checked_folder(name)
    return files, _identify(files, str(files), None)


def _from_hub(name: str, expected: Identity | None) -> tuple[Path, Identity]:
    from alignment.engine.neural.download import download

    files = download(expected.name, expected.revision) if expected else download(name, None)
    identity = _identify(files, name, revision=files.name)
    if expected and identity.digest != expected.digest:
        raise InputError.at(
            (files / WEIGHTS).resolve(), None, "the download is damaged", "Remove it, and try again"
        )
    return files, identity


def _identify(files: Path, name: str, revision: str | None) -> Identity:
    with (files / WEIGHTS).open("rb") as weights:
        digest = hashlib.file_digest(weights, "sha256").hexdigest()
    same = (Identity.of(model) for model in PUBLISHED if model.digest == digest)
    return next(same, Identity(name, revision or digest[:12], digest))


def _is_folder(name: str) -> bool:
    """A folder that is called LaBSE, say, is meant if it holds a model."""
    path = Path(name).expanduser()
    return (path / WEIGHTS).is_file() if published(name) else bool(name) and path.is_dir()


def _published(name: str) -> Published | None:
    return None if _is_folder(name) else published(name)


def _checked_folder(name: str) -> Path:
    folder = Path(name).expanduser().resolve()
    if missing := [file for file in FILES if not (folder / file).is_file()]:
        raise InputError.at(
            name, None, f"it has no {missing[0]}", f"An encoder's folder holds {', '.join(FILES)}"
        )
    return folder


def _remembered(name: str) -> Identity | None:
    if known := _published(name):
        return Identity.of(known)
    memo = _memo(name)
    return Identity(*json.loads(memo.read_text(encoding="utf-8"))) if memo.exists() else None


def _memo(name: str) -> Path:
    """The file that remembers a name. A folder's changes with its weights, which are too large to hash."""
    if _is_folder(name):
        folder = _checked_folder(name)
        status = (folder / WEIGHTS).stat()
        name = f"{folder} {status.st_size} {status.st_mtime_ns}"
    return cache_folder() / f"{hashlib.sha256(os.fsencode(name)).hexdigest()[:32]}.json"
