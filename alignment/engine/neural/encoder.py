"""Sentences as vectors. A sentence's vectors depend on that sentence alone, to the last bit."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from alignment.engine.neural.cache import Identity, obtain
from alignment.engine.neural.catalogue import DEFAULT_ENCODER, GRAPH, POSITIONS, SUBWORDS, TOKENIZER
from alignment.engine.neural.cutting import sentences_in, windows
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.compute.threads import run_together, thread_count, using_threads

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

BATCH_SUBWORDS = 384  # more would not be faster, since a batch's vectors should stay in the processor's cache
MOST_THREADS = 32  # each needs about 20 MB
WORD_SUBWORDS = 32  # a longer word, such as an address, is represented by its two ends

_opening = threading.Lock()


class Encoded(NamedTuple):
    """A sentence's vectors, each of length 1."""

    words: Sequence[str]
    vectors: Array  # [layer of graph.LAYERS, word, dimension]: the mean of each word's subwords
    subwords: Array  # [subword, dimension], at the last layer
    offsets: Array  # word i has the subwords offsets[i]:offsets[i + 1], and always at least one

    @classmethod
    def joined(cls, parts: Sequence["Encoded"]) -> "Encoded":
        if len(parts) == 1:
            return parts[0]
        return cls(
            words=tuple(chain.from_iterable(part.words for part in parts)),
            vectors=np.concatenate([part.vectors for part in parts], axis=1),
            subwords=np.concatenate([part.subwords for part in parts]),
            offsets=offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        )


class Encoder:
    """A converted model. Any number of threads may use it at once."""

    def __init__(self, identity: Identity, folder: Path) -> None:
        self.identity, self._folder = identity, folder
        self._tokenizer = Tokenizer.from_file(folder / TOKENIZER).compile()
        self._session = _start_session(folder / GRAPH)
        self._positions = np.load(folder / POSITIONS)
        self._first, self._last = self._tokenizer.encode("", padding=None, truncation=None).ids
        self._unknown = self._tokenizer.token_to_id("[UNK]") or self._tokenizer.token_to_id("<unk>") or 0

    @staticmethod
    def open(name: str | Identity = DEFAULT_ENCODER) -> "Encoder":
        """The encoder with this name on the hub or in this folder. The last one used stays in memory."""
        identity = name if isinstance(name, Identity) else obtain(name)
        with _opening:
            return _opened(identity, identity.folder)

    def encode(self, lines: Sequence[Sequence[str]]) -> list[Encoded]:
        """The vectors of tokenised sentences or paragraphs, on all threads. Copies are encoded once.

        With LaBSE the result takes about 13 kB for each word, so give a large text in pieces.
        """
        sentences = [sentences_in(tuple(words)) for words in lines]
        distinct = list(dict.fromkeys(chain.from_iterable(sentences)))
        spelling = {word: self._subwords_of(word) for word in set(chain.from_iterable(distinct))}
        by_length = defaultdict[int, list[tuple[str, ...]]](list)
        for words in distinct:
            by_length[sum(len(spelling[word]) for word in words)].append(words)
        batches = list(_batches(by_length))
        with using_threads(min(thread_count(), MOST_THREADS)):
            results = run_together(*(partial(self._encode_batch, batch, spelling) for batch in batches))
        encoded = dict(zip(chain.from_iterable(batches), chain.from_iterable(results), strict=True))
        return [Encoded.joined([encoded[words] for words in parts]) for parts in sentences]

    def _subwords_of(self, word: str) -> list[int]:
        """A word that the tokeniser drops, such as a soft hyphen, is unknown, so that it keeps its place."""
        ids = self._tokenizer.encode(
            word, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        ).ids
        if len(ids) > WORD_SUBWORDS:
            return ids[: WORD_SUBWORDS // 2] + ids[-WORD_SUBWORDS // 2 :]
        return ids or [self._unknown]

    def _encode_batch(self, batch: Sequence[Sequence[str]], spelling: dict[str, list[int]]) -> list[Encoded]:
        """Sentences with equally many subwords."""
        ids = np.array([[piece for word in words for piece in spelling[word]] for words in batch], np.int64)
        parts = []
        for start, stop, keep_start, keep_stop in windows(ids.shape[1], len(self._positions) - 2):
            parts.append(self._run(ids[:, start:stop])[:, :, keep_start - start : keep_stop - start])
        states = np.concatenate(parts, axis=2) if len(parts) > 1 else parts[0]
        return [
            _pooled(words, states[:, number], offsets_of([len(spelling[word]) for word in words]))
            for number, words in enumerate(batch)
        ]

    def _run(self, ids: Array) -> Array:
        """From [sentence, subword] to [layer, sentence, subword, dimension]."""
        framed = np.empty((len(ids), ids.shape[1] + 2), np.int64)
        framed[:, 0], framed[:, 1:-1], framed[:, -1] = self._first, ids, self._last
        # The table is mapped afresh, because the pages of a lasting map would add up to all of it.
        table = np.load(self._folder / SUBWORDS, mmap_mode="r")
        embeddings = table[framed] + self._positions[: framed.shape[1]]
        layers = self._session.run(None, {"embeddings": embeddings})
        return np.stack(layers).reshape(len(layers), *embeddings.shape)[:, :, 1:-1]


@lru_cache(maxsize=1)
def _opened(identity: Identity, folder: Path) -> Encoder:
    return Encoder(identity, folder)


def _start_session(graph: Path) -> "InferenceSession":
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or the runtime reports its use to its makers
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # batches run on our own threads
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # run it as built
    options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _batches(by_length: dict[int, list[tuple[str, ...]]]) -> Iterator[list[tuple[str, ...]]]:
    """The longest first, so that threads end together."""
    for length, sentences in sorted(by_length.items(), reverse=True):
        count = min(len(sentences), len(sentences) * (length + 2) // BATCH_SUBWORDS + 1)
        yield from (sentences[first::count] for first in range(count))


def _pooled(words: Sequence[str], states: Array, offsets: Array) -> Encoded:
    """From one sentence's [layer, subword, dimension]."""
    sums = states.take(offsets[:-1], axis=1)
    for word in np.flatnonzero(np.diff(offsets) > 1).tolist():
        sums[:, word] = states[:, offsets[word] : offsets[word + 1]].sum(axis=1)
    return Encoded(words, unit(sums), unit(states[-1]), offsets)


def unit(vectors: Array) -> Array:
    """The vectors along the last axis, scaled to length 1."""
    return vectors * (1 / np.sqrt(np.vecdot(vectors, vectors)))[..., None]
