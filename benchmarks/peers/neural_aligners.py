"""Two neural peers, as their papers describe them. Run it with a Python that has torch and transformers.

awesome-align SRC TGT   only its encoder: mBERT's first 8 layers, on unsorted batches of 32 pairs.
                        Prints the CPU seconds of that, without those of starting and loading.
accalign SRC TGT        prints links: LaBSE's layer 6, where a softmax in each direction passes 0.1.
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

BATCH = 32


def load(name: str, layers: int) -> tuple[Any, Any]:
    return AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(
        name, num_hidden_layers=layers
    ).eval()


def encode(
    tokenizer: Any, model: Any, sentences: list[list[str]], size: int
) -> Iterator[tuple[Any, list[int]]]:
    """Each sentence's subword vectors, and the word of each subword."""
    for first in range(0, len(sentences), size):
        batch = tokenizer(
            sentences[first : first + size], is_split_into_words=True, padding=True, return_tensors="pt"
        )
        for number, vectors in enumerate(model(**batch).last_hidden_state):
            words = batch.word_ids(number)
            places = [place for place, word in enumerate(words) if word is not None]
            yield vectors[places], [words[place] for place in places]


def awesome_align(sides: list[list[list[str]]]) -> None:
    encoder = load("google-bert/bert-base-multilingual-cased", 8)
    began = time.process_time()
    for side in sides:
        for _ in encode(*encoder, side, BATCH):
            pass
    print(time.process_time() - began)


def accalign(sides: list[list[list[str]]]) -> None:
    encoder = load("sentence-transformers/LaBSE", 6)
    pairs = zip(*(encode(*encoder, side, 2) for side in sides), strict=True)
    for (source, source_words), (target, target_words) in pairs:
        products = source @ target.T
        cells = ((products.softmax(0) > 0.1) & (products.softmax(1) > 0.1)).nonzero().tolist()
        print(*(f"{i}-{j}" for i, j in sorted({(source_words[i], target_words[j]) for i, j in cells})))


if __name__ == "__main__":
    torch.set_num_threads(1)  # waiting threads would add CPU seconds that do no work
    torch.set_grad_enabled(False)
    files = (Path(name).read_text(encoding="utf-8").splitlines() for name in sys.argv[2:])
    {"awesome-align": awesome_align, "accalign": accalign}[sys.argv[1]](
        [[line.split() for line in lines] for lines in files]
    )
