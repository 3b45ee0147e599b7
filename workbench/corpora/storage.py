"""A corpus on disk. Side 0 is the source, side 1 the target, and later sides are further references."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypedDict

import numpy as np

from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext, Corpus, pack_words, unpack_words
from workbench.core.errors import InputError
from workbench.core.sentences import Sentence

KIND = "corpus"


class Pair(TypedDict):
    """A row as the API gives it."""

    line: int
    source: list[str]
    targets: list[list[str]]
    raw_source: str
    raw_targets: list[str]
    document: str
    domain: str


def pair_of(row: int, sides: Sequence[Sentence]) -> Pair:
    source, *targets = sides
    return Pair(
        line=row + 1,
        source=source.words,
        targets=[target.words for target in targets],
        raw_source=source.raw,
        raw_targets=[target.raw for target in targets],
        document=source.document,
        domain=source.domain,
    )


class StoredText:
    """Memory-mapped, so any pair opens by its offset."""

    def __init__(self, folder: Path) -> None:
        record, self._arrays = store.load(folder, KIND)
        self.sides = [Corpus.from_arrays(self._arrays, f"{side}.words") for side in range(record["sides"])]
        self._raw_starts: dict[int, Array] = {}  # by side, once a row of it is asked for

    def __len__(self) -> int:
        return len(self.sides[0])

    @cached_property
    def bitext(self) -> Bitext:
        if len(self.sides) < 2:
            raise InputError("This set has no reference, and this needs text in both languages.")
        return Bitext(self.sides[0], self.sides[1])

    def sentence(self, side: int, row: int) -> Sentence:
        """A row's raw string and tokens on one side, with its document and domain."""
        words = self.sides[side].sentence(row)
        place = self._label("documents", row), self._label("domains", row)
        if f"{side}.raw" not in self._arrays:
            return Sentence.from_tokens(words, *place)
        return Sentence.located(self._raw_line(side, row), words, *place)

    def sentences(self, side: int, rows: Iterable[int] | None = None) -> list[Sentence]:
        """These rows of a side, or all. The time depends on the rows asked for, not on the corpus."""
        return [self.sentence(side, row) for row in (range(len(self)) if rows is None else rows)]

    @property
    def has_documents(self) -> bool:
        return "documents" in self._labels

    @cached_property
    def documents(self) -> list[str]:
        """The name of each row's document, or "" where it has none."""
        return self._all_labels("documents")

    @cached_property
    def domains(self) -> list[str]:
        """The name of each row's domain, or "" where it has none."""
        return self._all_labels("domains")

    def rows_of_document(self, name: str) -> Array:
        documents = self._labels.get("documents")
        if documents is None or name not in documents.words:
            return np.zeros(0, np.int64)
        return np.flatnonzero(documents.tokens == documents.words.index(name))

    @cached_property
    def _labels(self) -> dict[str, Corpus]:
        """Documents and domains are each stored like a text that has one word in every row."""
        kinds = [kind for kind in ("documents", "domains") if f"{kind}.tokens" in self._arrays]
        return {kind: Corpus.from_arrays(self._arrays, kind) for kind in kinds}

    def _label(self, kind: str, row: int) -> str:
        return self._labels[kind].sentence(row)[0] if kind in self._labels else ""

    def _all_labels(self, kind: str) -> list[str]:
        if (labels := self._labels.get(kind)) is None:
            return [""] * len(self)
        return [labels.words[label] for label in labels.tokens.tolist()]

    def _raw_line(self, side: int, row: int) -> str:
        packed = self._arrays[f"{side}.raw"]  # UTF-8, with an LF after each line
        if side not in self._raw_starts:
            self._raw_starts[side] = np.append(0, np.flatnonzero(packed == ord("\n")) + 1)
        start, following = self._raw_starts[side][row : row + 2]
        return packed[start : following - 1].tobytes().decode()

    def factors(self, side: int) -> tuple[Corpus, Corpus] | None:
        """A side's tags and lemmas, if it came with them."""
        if f"{side}.tags.tokens" not in self._arrays:
            return None
        return Corpus.from_arrays(self._arrays, f"{side}.tags"), Corpus.from_arrays(
            self._arrays, f"{side}.lemmas"
        )

    def original_lines(self, side: int) -> list[str]:
        """A side as it was before tokenising; for text that came tokenised, its tokens."""
        raw = self._arrays.get(f"{side}.raw")
        return list(self.sides[side].lines()) if raw is None else unpack_words(raw)

    def search(self, word: str) -> Array:
        """The rows that hold this token on any side, whatever its case."""
        found = np.zeros(len(self), bool)
        for side in self.sides:
            found[side.rows_of(side.positions_of(word))] = True
        return np.flatnonzero(found)


@lru_cache(maxsize=16)
def open_text(folder: Path) -> StoredText:
    return StoredText(folder)


def side_arrays(side: int, parts: Sequence[Corpus], raw: Sequence[str] | None) -> dict[str, Array]:
    """The arrays of one side. `parts` are its words, then perhaps its tags and lemmas."""
    arrays = {} if raw is None else {f"{side}.raw": pack_words(raw)}
    for name, part in zip(("words", "tags", "lemmas"), parts, strict=False):
        arrays |= part.to_arrays(f"{side}.{name}")
    return arrays


def label_arrays(kind: str, labels: Sequence[str]) -> dict[str, Array]:
    """The arrays of each row's document or domain, as `kind` says; none if no row has one."""
    return Corpus.from_sentences([label] for label in labels).to_arrays(kind) if any(labels) else {}
