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
    if not is_stored(name):
        cache_folder().mkdir(parents=True, exist_ok=True)
        with holding(cache_folder() / "lock"):  # one process converts at a time, since that takes gigabytes
            if not is_stored(name):
                _store(name)
    identity = _remembered(name)
    assert identity
    return identity


def obtain_again(identity: Identity) -> Identity:
    """The very encoder that a saved aligner was made with."""
    if not identity.folder.is_dir() and obtain(identity.name).digest != identity.digest:
        raise InputError(
            f"The encoder {identity.name} is no longer revision {identity.revision}, which this aligner was "
            "made with. Train the aligner again."
        )
    return identity


def _store(name: str) -> None:
    from alignment.engine.neural.conversion import convert  # these two are slow to import, and seldom needed
    from alignment.engine.neural.download import download

    known, earlier = published(name), _remembered(name)
    if _is_folder(name):
        files = Path(name).expanduser().resolve()
        origin, revision = str(files), None
    else:
        origin = known.name if known else name
        with stage("Downloading the encoder", 0.8):
            files = download(origin, earlier.revision if earlier else None)
        revision = files.name
    with stage("Preparing the encoder", 1):
        with (files / WEIGHTS).open("rb") as weights:
            digest = hashlib.file_digest(weights, "sha256").hexdigest()
        if known and digest != known.digest:
            raise InputError.at(files / WEIGHTS, None, "the download is damaged", "Remove it, and try again")
        same = (Identity.of(model) for model in PUBLISHED if model.digest == digest)
        identity = next(same, Identity(origin, revision or digest[:12], digest))
        if not identity.folder.is_dir():
            note(f"Preparing {identity.name} in {cache_folder()}. This happens only on first use.")
            for abandoned in cache_folder().glob(f"{store.DRAFT}*"):
                store.remove(abandoned)
            with store.writing_folder(identity.folder) as draft:
                convert(files, draft)
    if not known:
        draft = store.draft_beside(_memo(name))
        draft.write_text(json.dumps(identity), encoding="utf-8")
        draft.replace(_memo(name))


def _is_folder(name: str) -> bool:
    return not published(name) and Path(name).expanduser().is_dir()


def _remembered(name: str) -> Identity | None:
    if known := published(name):
        return Identity.of(known)
    memo = _memo(name)
    return Identity(*json.loads(memo.read_text(encoding="utf-8"))) if memo.exists() else None


def _memo(name: str) -> Path:
    """The file that remembers a name. A folder's changes with its weights, which are too large to hash."""
    if _is_folder(name):
        folder = Path(name).expanduser().resolve()
        if missing := [file for file in FILES if not (folder / file).is_file()]:
            remedy = f"An encoder's folder holds {', '.join(FILES)}"
            raise InputError.at(name, None, f"it has no {' or '.join(missing)}", remedy)
        status = (folder / WEIGHTS).stat()
        name = f"{folder} {status.st_size} {status.st_mtime_ns}"
    return cache_folder() / f"{hashlib.sha256(os.fsencode(name)).hexdigest()[:32]}.json"
