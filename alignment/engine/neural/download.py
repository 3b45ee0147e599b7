"""Fetching an encoder's three files from the Hugging Face hub. None of them is code."""

import io
from contextvars import copy_context
from pathlib import Path
from typing import Any

from httpx2 import HTTPError
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from huggingface_hub.errors import (
    HFValidationError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
)
from tqdm import tqdm

from alignment.engine.neural.catalogue import CONFIG, FILES, TOKENIZER, WEIGHTS, readable_size
from workbench.core.errors import InputError
from workbench.core.progress import advance, note, stage


def download(name: str, revision: str | None) -> Path:
    """The folder in the hub's cache that holds the model's FILES. Its name is the revision."""
    try:
        if revision and all(
            isinstance(try_to_load_from_cache(name, file, revision=revision), str) for file in FILES
        ):
            return Path(hf_hub_download(name, WEIGHTS, revision=revision, local_files_only=True)).parent
        # Unlike a download, this question is not retried, so a missing network is reported at once.
        weights = get_hf_file_metadata(hf_hub_url(name, WEIGHTS, revision=revision))
        size = weights.size or 0
        note(f"Downloading {name} ({readable_size(size)}) from the Hugging Face hub, for its first use.")
        for file in (CONFIG, TOKENIZER):
            hf_hub_download(name, file, revision=weights.commit_hash, tqdm_class=_Silent)
        return Path(
            hf_hub_download(name, WEIGHTS, revision=weights.commit_hash, tqdm_class=_reporter(size))
        ).parent
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise InputError(
            f"The encoder “{name}” is neither a folder nor a public model on the Hugging Face hub. "
            "Give labse, minilm, a model's full name, or a folder."
        ) from error
    except RemoteEntryNotFoundError as error:
        raise InputError(f"The model {name} lacks one of {', '.join(FILES)}. Choose another.") from error
    except (OSError, HTTPError) as error:
        if isinstance(error, OSError) and error.filename:  # the fault is the disk's
            raise
        raise InputError(
            f"The encoder {name} could not be downloaded. Check the network, or fetch {', '.join(FILES)} "
            f"from https://huggingface.co/{name} elsewhere, put them in a folder, and give that folder "
            "as the encoder (--encoder, or WORKBENCH_ENCODERS on a server)."
        ) from error


def _reporter(size: int) -> type[tqdm]:
    """A progress bar for the hub's client, which passes the bytes so far to the current stage."""
    caller = copy_context()  # the client may report from threads of its own

    def report(before: float, now: float) -> None:
        with stage(
            f"Downloading the encoder: {readable_size(now)} of {readable_size(size)}",
            (now - before) / max(1, size),
        ):
            advance(1)

    class Reporter(_Silent):
        def update(self, n: float | None = 1) -> None:
            before = self.n
            super().update(n)
            caller.copy().run(report, before, self.n)

    return Reporter


class _Silent(tqdm):
    """A progress bar that counts, but draws nothing."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})
