"""Links as the lines of each format."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from alignment.engine.links import NULL, Links
from workbench.core.compute.arrays import offsets_of
from workbench.core.corpus import Bitext, Corpus
from workbench.core.errors import InputError
from workbench.core.progress import note

FORMATS = {
    "pharaoh": "Pharaoh: 0-based, i-j Sure and i?j Possible",
    "pharaoh-1": "Pharaoh gold: 1-based, i-j Sure and ipj Possible",
    "talp": "TALP: 1-based, isj Sure and ipj Possible",
    "naacl": "NAACL (WPT 2003): a line per link, with its confidence",
    "giza": "GIZA A3: three lines per pair, with the words",
}
BLOCK_ROWS = 10_000  # laid out at once
WITH_WORDS = ("giza",)
WITH_NULL_LINKS = ("talp", "naacl")  # these write a "no translation" mark as a link to word 0
LINE_STYLES = {"pharaoh": (0, "?-"), "pharaoh-1": (1, "p-"), "talp": (1, "ps")}  # base; Possible, Sure


def format_links(
    links: Links, format: str = "pharaoh", text: Bitext | None = None, first_row: int = 0
) -> Iterator[str]:
    """The lines of a file in one of `FORMATS`, without line ends. Only `giza` needs the text.

    `first_row` is how many pairs the file has already, where it is written in pieces.
    """
    if format in WITH_NULL_LINKS:
        links = _with_null_links(links)
    if format == "naacl":
        return _naacl_lines(links, first_row)
    if format not in WITH_WORDS:
        starts = range(0, len(links), BLOCK_ROWS)
        blocks = (links.select(np.arange(start, min(start + BLOCK_ROWS, len(links)))) for start in starts)
        return chain.from_iterable(_line_per_pair(block, *LINE_STYLES[format]) for block in blocks)
    if text is None:
        raise InputError("GIZA's format holds the words. Give the text as well as the links.")
    if not links.sure.all():
        note("GIZA's format has no Possible links: they are written like the Sure ones.")
    return _giza_lines(links, text, first_row)


def naacl_sentences(side: Corpus) -> Iterator[str]:
    """The sentence file that goes with NAACL links."""
    return (f"<s snum={number:04d}> {line} </s>" for number, line in enumerate(side.lines(), 1))


def _with_null_links(links: Links) -> Links:
    """The links with their "no translation" marks among them, as links to the position NULL."""
    if not (nulls := links.nulls):
        return links
    if links.confidence is not None and nulls.confidence is None:
        nulls = replace(nulls, confidence=np.ones(len(nulls.source), np.float32))
    both = links + nulls
    order = np.lexsort((both.target, both.source, np.append(links.rows, nulls.rows)))
    return Links(
        offsets=links.offsets + nulls.offsets,
        source=both.source[order],
        target=both.target[order],
        sure=both.sure[order],
        confidence=None if both.confidence is None else both.confidence[order],
    )


def _line_per_pair(links: Links, base: int, marks: str) -> Iterator[str]:
    """Lay all links out in NUL-padded fields and drop the padding, which formats no number twice."""
    positions = max(links.source.max(initial=0), links.target.max(initial=0)) + 1
    # NULL is -1, so as an index it finds the last numeral.
    numerals = np.array([str(position + base) for position in [*range(positions), NULL]], np.bytes_)
    fields = np.empty(
        len(links.source), [("i", numerals.dtype), ("mark", "S1"), ("j", numerals.dtype), ("end", "S1")]
    )
    fields["i"], fields["j"], fields["end"] = numerals[links.source], numerals[links.target], b" "
    fields["mark"] = np.where(links.sure, marks[1].encode(), marks[0].encode())
    text = fields.tobytes().translate(None, b"\0").decode()
    widths = np.strings.str_len(numerals).astype(np.int8) + 1
    bounds = offsets_of(widths[links.source] + widths[links.target])[links.offsets]
    return (text[start:stop].rstrip(" ") for start, stop in pairwise(bounds.tolist()))


def _naacl_lines(links: Links, first_row: int) -> Iterator[str]:
    for row in range(len(links)):
        for at, link in enumerate(links.row(row), links.offsets[row]):
            line = (
                f"{first_row + row + 1:04d} {link.source + 1} {link.target + 1} {'S' if link.sure else 'P'}"
            )
            yield line if links.confidence is None else f"{line} {links.confidence[at]:.4f}"


def _giza_lines(links: Links, text: Bitext, first_row: int) -> Iterator[str]:
    """The target side is the generated one. A target word with several links is listed under each."""
    for row in range(len(links)):
        source, target = text.source.sentence(row), text.target.sentence(row)
        pairs = links.row(row)
        unlinked = sorted(set(range(len(target))) - {link.target for link in pairs})
        positions = [unlinked, *([] for _ in source)]
        for link in pairs:
            positions[link.source + 1].append(link.target)
        lengths = f"source length {len(source)} target length {len(target)}"
        yield f"# Sentence pair ({first_row + row + 1}) {lengths} alignment score : 1"
        yield "".join(f"{word} " for word in target)
        yield "".join(
            f"{word} ({{ {''.join(f'{position + 1} ' for position in listed)}}}) "
            for word, listed in zip(["NULL", *source], positions, strict=True)
        )
