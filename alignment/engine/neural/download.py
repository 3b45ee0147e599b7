"""Fetching an encoder's three files from the Hugging Face hub. None of them is code."""

import io
from contextvars import copy_context
from pathlib import Path
from typing import Any

from httpx2 import HTTPError
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import (
    HFValidationError,
    LocalEntryNotFoundError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
)
from tqdm import tqdm

from alignment.engine.neural.catalogue import CONFIG, FILES, TOKENIZER, WEIGHTS, published, readable_size
from workbench.core.errors import InputError
from workbench.core.progress import advance, note, stage


def download(name: str, revision: str | None) -> Path:
    """The folder in the hub's cache that holds the model's FILES. Its name is the revision."""
    try:
        revision = Path(_fetch(name, CONFIG, revision)).parent.name  # so that all three are of one revision
        _fetch(name, TOKENIZER, revision)
        try:
            return Path(hf_hub_download(name, WEIGHTS, revision=revision, local_files_only=True)).parent
        except LocalEntryNotFoundError:
            return Path(_fetch_weights(name, revision)).parent
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise InputError(
            f"The encoder {name} is neither a folder nor a public model on the Hugging Face hub. "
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


def _fetch(name: str, file: str, revision: str | None) -> str:
    return hf_hub_download(name, file, revision=revision, tqdm_class=_Silent)


def _fetch_weights(name: str, revision: str) -> str:
    known = published(name)
    size = known.size if known else hf_hub_download(name, WEIGHTS, revision=revision, dry_run=True).file_size
    amount = f" ({readable_size(size)})" if size else ""
    note(f"Downloading {name}{amount} from the Hugging Face hub. This happens only on first use.")
    with stage(f"Downloading the encoder{amount}", 1):
        caller = copy_context()  # the hub may report from threads of its own

        class Reporting(_Silent):
            def update(self, n: float | None = 1) -> None:
                super().update(n)
                caller.copy().run(advance, min(1, self.n / (self.total or size or 1)))

        return hf_hub_download(name, WEIGHTS, revision=revision, tqdm_class=Reporting)


class _Silent(tqdm):
    """A progress bar that counts, but draws nothing."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})
