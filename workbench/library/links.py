"""Links as a caller sees them: a sequence of pairs, each with its sentences and its links."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast, overload

from alignment.engine.contract import SavedModel
from alignment.engine.formats.writing import FORMATS, format_links
from alignment.engine.links import Links
from alignment.engine.scores import Scores
from workbench.core.errors import InputError
from workbench.core.sentences import Sentence
from workbench.core.tokenising import is_right_to_left
from workbench.library.arguments import GivenPairs, PathLike, calling, path_of
from workbench.library.html_tables import html_table, more

SHOWN_PAIRS = 5
NO_TEXT = Sentence("", ())


class WordLink(NamedTuple):
    source: int  # a token's index, from 0
    target: int
    confidence: float | None = None  # from 0 to 1, if the aligner gives one
    sure: bool = True  # False for a Possible link of gold


@dataclass(frozen=True, repr=False)
class LinkedPair:
    """A sentence pair and its links. It has a length, and can be indexed and iterated, by its links.

    `source[i]` is a token, with its `text`, and its `start` and `end` in `source.raw`. Links that were read
    without their text have empty sentences.
    """

    source: Sentence
    target: Sentence
    links: tuple[WordLink, ...]
    line: int = 1  # in the text that it came from

    def __len__(self) -> int:
        return len(self.links)

    def __getitem__(self, index: int) -> WordLink:
        return self.links[index]

    def __iter__(self) -> Iterator[WordLink]:
        return iter(self.links)

    def __str__(self) -> str:
        """In Pharaoh's format."""
        return " ".join(f"{link.source}{'-' if link.sure else '?'}{link.target}" for link in self.links)

    def __repr__(self) -> str:
        return f"LinkedPair({self.source.raw!r}, {self.target.raw!r}, {str(self)!r})"

    def to_records(self) -> list[dict[str, Any]]:
        """A record for each link, with its two words if they are known."""
        return [
            {
                **link._asdict(),
                "source_word": self.source[link.source].text if self.source else None,
                "target_word": self.target[link.target].text if self.target else None,
            }
            for link in self.links
        ]

    def svg(self, view: str = "lines") -> str:
        """The pair as a figure: its sentences with "lines" between them, or a "matrix"."""
        from alignment.browser.drawing import draw  # which imports parts of Django

        if view not in ("lines", "matrix"):
            raise InputError(f'view must be "lines" or "matrix", not {view!r}.')
        links = [{**link._asdict(), "kind": "sure" if link.sure else "possible"} for link in self.links]
        sides = {
            side: sentence.words
            or [str(index) for index in range(1 + max((own[side] for own in links), default=-1))]
            for side, sentence in (("source", self.source), ("target", self.target))
        }
        directions = [
            "rtl" if is_right_to_left(text=own.raw) else "ltr" for own in (self.source, self.target)
        ]
        return str(draw({"line": self.line, "links": links, **sides}, view, directions))

    def _repr_html_(self) -> str:
        return f'<div style="overflow-x: auto; padding: 6px; background: white">{self.svg()}</div>'


class LinkScores(Scores):
    """`precision`, `recall`, `f` and `aer`, in percent. It can be indexed by those names too."""

    def __getitem__(self, index: Any) -> Any:
        return self._asdict()[index] if isinstance(index, str) else super().__getitem__(index)

    def to_records(self) -> list[dict[str, float]]:
        return [self._asdict()]

    def _repr_html_(self) -> str:
        return html_table(self.to_records())


@dataclass(frozen=True, eq=False, repr=False)
class LinkedText(Sequence[LinkedPair]):
    """The links of a text, with a `LinkedPair` for each of its lines."""

    links: Links  # all of them, as arrays
    text: GivenPairs | None
    scores: LinkScores | None = None  # on the gold that `align` was given; cross-validated if it learned
    model: SavedModel | None = None  # the trained aligner: pass it to `align`, or `model.save(folder)`
    lines: range | None = None  # of a slice: its pairs' lines in the whole text, from 1

    def __len__(self) -> int:
        return len(self.links)

    @overload
    def __getitem__(self, index: int) -> LinkedPair: ...
    @overload
    def __getitem__(self, index: slice) -> "LinkedText": ...
    def __getitem__(self, index: int | slice) -> "LinkedPair | LinkedText":
        try:
            rows = range(len(self))[index]
        except IndexError:
            raise IndexError(f"There is no pair {index}: the text has {len(self):,}.") from None
        if isinstance(rows, range):
            text = self.text and GivenPairs(self.text.source.select(rows), self.text.target.select(rows))
            return LinkedText(
                self.links.select(rows), text, model=self.model, lines=self._lines[cast(slice, index)]
            )
        if self.text is None:
            return LinkedPair(NO_TEXT, NO_TEXT, self._links_of(rows), self._lines[rows])
        source, target = self.text.source.sentence(rows), self.text.target.sentence(rows)
        return LinkedPair(source, target, self._links_of(rows), self._lines[rows])

    @property
    def _lines(self) -> range:
        return range(1, len(self) + 1) if self.lines is None else self.lines

    def _links_of(self, row: int) -> tuple[WordLink, ...]:
        links, start = self.links.row(row), self.links.offsets[row]
        known = self.links.confidence
        confidences = [None] * len(links) if known is None else known[start : start + len(links)].tolist()
        return tuple(
            WordLink(link.source, link.target, confidence, link.sure)
            for link, confidence in zip(links, confidences, strict=True)
        )

    def __repr__(self) -> str:
        return f"<LinkedText: {len(self):,} pairs, {len(self.links.source):,} links>"

    def to_records(self) -> list[dict[str, Any]]:
        """A record for each pair, of plain values. Each pair has `to_records` for its links."""
        return [
            {
                "line": pair.line,
                "source": pair.source.raw,
                "target": pair.target.raw,
                "source_tokens": pair.source.words,
                "target_tokens": pair.target.words,
                "links": [link._asdict() for link in pair],
            }
            for pair in self
        ]

    def write(self, path: PathLike, format: str = "pharaoh") -> None:
        """Write the links to a file, in any of the formats of `workbench links`. A `.gz` is compressed."""
        from xopen import xopen  # slow to import

        if format not in FORMATS:
            raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}.")
        with calling():
            lines = format_links(self.links, format, self.text.bitext if self.text else None)
            with xopen(path_of(path, "path"), "wt", encoding="utf-8", newline="\n", threads=0) as file:
                file.writelines(f"{line}\n" for line in lines)

    def _repr_html_(self) -> str:
        shown = [self[row]._repr_html_() for row in range(min(len(self), SHOWN_PAIRS))]
        return "<hr>".join(shown) + more(len(shown), len(self))
