"""The encoders that the default weights were fitted for. Forms and `--help` import this, so it is light."""

from typing import NamedTuple

# The files of a model as it is published, and those that it is converted to, beside its tokeniser.
CONFIG, TOKENIZER, WEIGHTS = FILES = ("config.json", "tokenizer.json", "model.safetensors")
GRAPH, SUBWORDS, POSITIONS = "layers.onnx", "subwords.npy", "positions.npy"


class Published(NamedTuple):
    """A model on the Hugging Face hub, pinned so that its links never change."""

    name: str
    short_name: str
    revision: str
    digest: str  # the SHA-256 of its weights, by which a copy in a folder is recognised
    size: int  # of its weights, which are nearly all of the download, in bytes


LABSE = Published(
    name="sentence-transformers/LaBSE",
    short_name="labse",
    revision="836121a0533e5664b21c7aacc5d22951f2b8b25b",
    digest="77d8e1f2dbab6eb5d3c261ce9d3dbf1e3c69e02938c95f934f94f42c22dfa31f",
    size=1_883_734_344,
)
MINILM = Published(
    name="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    short_name="minilm",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    digest="eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    size=470_641_600,
)
PUBLISHED = (LABSE, MINILM)
DEFAULT_ENCODER = LABSE.name


def published(name: str) -> Published | None:
    """The entry with this full or short name, whatever its case."""
    return next((each for each in PUBLISHED if name.lower() in (each.name.lower(), each.short_name)), None)


def readable_size(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(1, size / 1e6):.0f} MB"
