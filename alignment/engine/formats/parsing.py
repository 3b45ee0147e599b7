"""The syntax of link files. Indices stay as they are written: `reading` decides what they mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.text import MAX_LINE_CHARACTERS, split_tokens

PHARAOH, TALP, NAACL, GIZA = "Pharaoh", "TALP", "NAACL", "GIZA A3"
MAX_INDEX = MAX_LINE_CHARACTERS // 2
CHUNK_LINES = 10_000  # bounds the memory of the byte-level arrays
SAMPLED_RECORDS = 100

LINK = r"[0-9]{1,9}+(?:-[0-9]{1,9}+(?:-[SPsp])?+|[?SPsp][0-9]{1,9}+)"
LINK_LINES = re.compile(rf"[ \t\n]*+(?:{LINK}[ \t\n]++)*+")
NAACL_LINE = re.compile(
    r"[ \t]*([0-9]{1,9})[ \t]+([0-9]{1,9})[ \t]+([0-9]{1,9})"
    r"(?:[ \t]+([SPsp]))?(?:[ \t]+([0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?))?[ \t]*"
)
NAACL_START = re.compile(r"[ \t]*[0-9]+[ \t]+[0-9]")
GIZA_HEADER = re.compile(r"# Sentence pair \(([0-9]{1,9})\)")
GIZA_WORD = re.compile(r"[ \t]*([^ \t]+)[ \t]+\(\{((?:[ \t]+[0-9]{1,9})*)[ \t]+\}\)")
DIGITS_ONLY = bytes(byte if byte in b"0123456789" else ord(" ") for byte in range(256))


@dataclass(frozen=True, eq=False)
class LinkFile:
    """A file's links in its own order, with an item in each array per link."""

    name: str
    format: str
    numbers: Array  # ascending: the sentence numbers that the file mentions, or its line numbers
    number: Array
    line: Array
    first: Array
    second: Array
    sure: Array
    confidence: Array | None = None
    words: dict[int, list[str]] = field(default_factory=dict)  # some first sides by number, in GIZA's files
    text: Bitext | None = None  # the pairs, in a table that holds them beside their links

    def __post_init__(self) -> None:
        if len(beyond := np.flatnonzero(np.maximum(self.first, self.second) > MAX_INDEX)):
            cause = f"an index is above {MAX_INDEX:,}, beyond any sentence"
            raise InputError.at(self.name, self.line[beyond[0]], cause, "Give positions of words")

    @property
    def line_per_pair(self) -> bool:
        return self.format in (PHARAOH, TALP)

    @property
    def has_zero(self) -> bool:
        return not (self.first.all() and self.second.all())


def parse_links(lines: Sequence[str], name: str) -> LinkFile:
    """Parse any link format, which its first line tells. `name` is for messages."""
    opening = next((line for line in lines if line.strip(" \t")), "")
    if _is_table_row(opening):
        return _parse_table(lines, name)
    if GIZA_HEADER.match(opening):
        return _parse_giza(lines, name)
    return _parse_naacl(lines, name) if NAACL_START.match(opening) else _parse_pharaoh(lines, name)


def _is_table_row(line: str) -> bool:
    """Whether a line is XL-WA's source, target and links, rather than links that tabs keep apart."""
    return line.count("\t") == 2 and not (LINK_LINES.fullmatch(f"{line}\n") or NAACL_LINE.fullmatch(line))


def _parse_table(lines: Sequence[str], name: str) -> LinkFile:
    rows = [line.split("\t") if line.strip() else ["", ""] for line in lines]
    for number, cells in enumerate(rows, 1):
        if len(cells) not in (2, 3):  # an editor may strip the tab before an empty last cell
            cause = f"this row has {len(cells)} column{'s' * (len(cells) > 1)}"
            raise InputError.at(name, number, cause, "Give the source, the target and the links, with tabs")
    text = Bitext.from_pairs((cells[0], cells[1]) for cells in rows)
    return replace(_parse_pharaoh(["".join(cells[2:]) for cells in rows], name), text=text)


def _parse_pharaoh(lines: Sequence[str], name: str) -> LinkFile:
    starts = range(0, max(1, len(lines)), CHUNK_LINES)
    chunks = [_scan(lines[start : start + CHUNK_LINES], start + 1, name) for start in starts]
    line, first, second, mark = map(np.concatenate, zip(*chunks, strict=True))
    layout = TALP if (mark == ord("s")).any() else PHARAOH
    sure = (mark != ord("p")) & (mark != ord("?"))
    return LinkFile(name, layout, np.arange(1, len(lines) + 1), line, line, first, second, sure)


def _scan(lines: Sequence[str], first_line: int, name: str) -> tuple[Array, Array, Array, Array]:
    """The line, both indices and the lower-case mark of each link. `i-j-P` counts as `ipj`."""
    text = "\n".join([*lines, " "])
    valid = LINK_LINES.match(text)
    if valid and (end := valid.end()) < len(text):
        token = split_tokens(text[end : text.index("\n", end)])[0]
        remedy = "Write Sure links like 3-4 and Possible ones like 3?4, with spaces between them"
        raise InputError.at(
            name, first_line + text.count("\n", 0, end), f"{token[:40]!r} is not a link", remedy
        )
    data = text.lower().encode()
    digits = data.translate(DIGITS_ONLY)
    byte, is_digit = np.frombuffer(data, np.uint8), np.frombuffer(digits, np.uint8) != ord(" ")
    ends = np.flatnonzero(is_digit[:-1] > is_digit[1:]) + 1
    values = np.fromstring(digits, np.int32, len(ends), sep=" ")
    line = first_line + np.searchsorted(np.flatnonzero(byte == ord("\n")), ends[::2])
    mark = np.where(byte[ends[1::2] + 1] == ord("p"), ord("p"), byte[ends[::2]])
    return line.astype(np.int32), values[::2], values[1::2], mark


def _parse_naacl(lines: Sequence[str], name: str) -> LinkFile:
    cells: list[int] = []
    confidences = []
    stated = False
    for line, text in enumerate(lines, 1):
        if match := NAACL_LINE.fullmatch(text):
            number, first, second, mark, confidence = match.groups()
            cells += (int(number), line, int(first), int(second), mark not in ("P", "p"))
            confidences.append(float(confidence or 1))
            stated = stated or confidence is not None
            if confidences[-1] > 1:
                raise InputError.at(name, line, "the confidence is above 1", "Give one from 0 to 1, or none")
        elif text.strip(" \t"):
            remedy = "Write the sentence number, both positions, then optionally S or P and a confidence"
            raise InputError.at(name, line, f"{text[:40]!r} is not a NAACL link", remedy)
    numbers, places, firsts, seconds, sure = np.array(cells, np.int32).reshape(-1, 5).T
    kept = np.array(confidences, np.float32) if stated else None
    return LinkFile(
        name, NAACL, np.unique(numbers), numbers, places, firsts, seconds, sure.astype(bool), kept
    )


def _parse_giza(lines: Sequence[str], name: str) -> LinkFile:
    cells: list[int] = []
    seen: set[int] = set()
    sample: dict[int, list[str]] = {}
    at = 0
    while at < len(lines):
        if not lines[at].strip(" \t"):
            at += 1
            continue
        header = GIZA_HEADER.match(lines[at])
        if not header or at + 3 > len(lines):
            remedy = "Give three lines for each pair, the first like '# Sentence pair (1)'"
            raise InputError.at(name, at + 1, "no whole A3 record starts here", remedy)
        if (number := int(header[1])) in seen:
            raise InputError.at(
                name, at + 1, f"pair {number} occurs twice", "Give each part of the file once"
            )
        seen.add(number)
        words = _giza_words(lines[at + 2], len(split_tokens(lines[at + 1])), name, at + 3)
        for first, (_, positions) in enumerate(words):
            for second in positions:
                cells += (number, at + 3, first, second)
        if len(sample) < SAMPLED_RECORDS:
            sample[number] = [word for word, _ in words[1:]]
        at += 3
    numbers, places, firsts, seconds = np.array(cells, np.int32).reshape(-1, 4).T
    sure = np.ones(len(numbers), bool)
    return LinkFile(name, GIZA, np.array(sorted(seen)), numbers, places, firsts, seconds, sure, words=sample)


def _giza_words(text: str, generated: int, name: str, line: int) -> list[tuple[str, list[int]]]:
    """NULL and each word, with its positions. Only its place makes a token a word: it may be a bracket."""
    words = []
    end = 0
    while match := GIZA_WORD.match(text, end):
        positions = list(map(int, match[2].split()))
        if positions and not 1 <= min(positions) <= max(positions) <= generated:
            cause = f"a position of {match[1][:40]!r} is outside the {generated} words of the line before"
            raise InputError.at(name, line, cause, "Count positions from 1")
        words.append((match[1], positions))
        end = match.end()
    if text[end:].strip(" \t") or not words or words[0][0] != "NULL":
        remedy = "Write NULL and then each word, each followed by its positions like ({ 1 2 })"
        raise InputError.at(name, line, "this is not the last line of an A3 record", remedy)
    return words
