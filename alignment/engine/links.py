"""The links of a corpus, and gold pairs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from workbench.core import store
from workbench.core.compute.arrays import Array, digest, offsets_of, row_numbers, select_rows
from workbench.core.corpus import Bitext

NULL = -1  # the partner of a word that is marked as having no translation


class Link(NamedTuple):
    source: int
    target: int
    sure: bool = True


@dataclass(frozen=True, eq=False)
class Links:
    """0-based links, a row per sentence pair, sorted by (source, target) and without repeats in a row."""

    offsets: Array  # int64, one more than there are pairs
    source: Array  # int32
    target: Array  # int32
    sure: Array  # bool; an aligner's links are all Sure
    confidence: Array | None = None  # float32 in [0, 1], where the aligner gives one
    # "No translation" marks, as links whose source or target is NULL. They are stored and exported,
    # but never scored, learned from or counted.
    nulls: "Links | None" = None

    @classmethod
    def from_rows(cls, rows: Iterable[Iterable[Sequence[int]]]) -> "Links":
        """From (source, target) or (source, target, sure) in any order. A link given as both is Sure."""
        cells = [
            {link[:2]: link for link in sorted(Link._make((*item, True)[:3]) for item in row)} for row in rows
        ]
        table = np.array([link for row in cells for link in row.values()], np.int32).reshape(-1, 3)
        source, target, sure = np.ascontiguousarray(table.T)
        return cls(offsets_of([len(row) for row in cells]), source, target, sure.astype(bool))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Links":
        nulls = cls.from_arrays(store.part("nulls", arrays)) if "nulls.offsets" in arrays else None
        columns = {name: arrays[name] for name in ("offsets", "source", "target", "sure")}
        return cls(**columns, confidence=arrays.get("confidence"), nulls=nulls)

    @classmethod
    def joined(cls, parts: Sequence["Links"]) -> "Links":
        """The pairs of each part in turn. Confidences stay if all have them. There must be a part."""
        confidences = [part.confidence for part in parts if part.confidence is not None]
        marked = any(part.nulls for part in parts)
        return cls(
            offsets=offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            source=np.concatenate([part.source for part in parts]),
            target=np.concatenate([part.target for part in parts]),
            sure=np.concatenate([part.sure for part in parts]),
            confidence=np.concatenate(confidences) if len(confidences) == len(parts) else None,
            nulls=cls.joined([part.nulls or cls.none(len(part)) for part in parts]) if marked else None,
        )

    @classmethod
    def none(cls, pairs: int) -> "Links":
        """Pairs without a link."""
        return replace(cls.from_rows([]), offsets=np.zeros(pairs + 1, np.int64))

    def to_arrays(self) -> dict[str, Array]:
        arrays = {"offsets": self.offsets, "source": self.source, "target": self.target, "sure": self.sure}
        if self.confidence is not None:
            arrays["confidence"] = self.confidence
        if self.nulls is not None:
            arrays |= store.prefixed("nulls", self.nulls.to_arrays())
        return arrays

    def with_nulls(self, rows: Iterable[Iterable[Sequence[int]]]) -> "Links":
        """With "no translation" marks for each pair: (source, NULL) or (NULL, target), and perhaps `sure`."""
        nulls = Links.from_rows(rows)
        return replace(self, nulls=nulls if len(nulls.source) else None)

    def __len__(self) -> int:
        """The number of sentence pairs."""
        return len(self.offsets) - 1

    def __add__(self, other: "Links") -> "Links":
        """These pairs, then the other's. Confidences stay if both have them."""
        return Links.joined([self, other])

    @cached_property
    def rows(self) -> Array:
        """The sentence pair of each link."""
        return row_numbers(self.offsets)

    @cached_property
    def digest(self) -> str:
        return digest(self.offsets, self.source, self.target, self.sure)

    def row(self, row: int) -> list[Link]:
        span = slice(self.offsets[row], self.offsets[row + 1])
        return list(
            map(Link, self.source[span].tolist(), self.target[span].tolist(), self.sure[span].tolist())
        )

    def select(self, rows: ArrayLike) -> "Links":
        """The links of these pairs, in this order."""
        return self._take(*select_rows(self.offsets, rows), self.nulls and self.nulls.select(rows))

    def first_rows(self, count: int) -> "Links":
        """The links of the first pairs, in the same memory."""
        nulls = self.nulls and self.nulls.first_rows(count)
        return self._take(slice(self.offsets[count]), self.offsets[: count + 1], nulls)

    def where(self, mask: Array) -> "Links":
        """The same pairs with only the links in the mask, as in `where(bitext.alignable[links.rows])`."""
        return self._take(mask, offsets_of(mask)[self.offsets], self.nulls)

    def swapped(self) -> "Links":
        """The links with source and target exchanged."""
        turned = Links(self.offsets, self.target, self.source, self.sure, self.confidence)
        order = np.lexsort((self.source, self.target, self.rows))
        return turned._take(order, self.offsets, self.nulls and self.nulls.swapped())

    def _take(self, items: Array | slice, offsets: Array, nulls: "Links | None") -> "Links":
        confidence = None if self.confidence is None else self.confidence[items]
        return Links(offsets, self.source[items], self.target[items], self.sure[items], confidence, nulls)


class Gold(NamedTuple):
    """Sentence pairs with their reference links."""

    text: Bitext
    links: Links
