"""ARPA files. An ordinary word that is spelled like a mark is written with a backslash before it.

Models that come from Moses's pipeline spell `'s` as `&apos;s`. Such escapes are undone on reading.
"""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from translation.engine.lm.automaton import build_automaton, levels_of
from translation.engine.lm.model import LanguageModel
from translation.engine.lm.ngrams import MARKS, MAX_ORDER, START, NgramLevel
from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError
from workbench.core.text import read_lines, split_tokens

LN_10 = math.log(10)
NEVER = -99.0  # log10, by ARPA's convention
FLOOR = -100.0  # log10 of a mark that the file lacks, as KenLM scores an unknown word
LIKE_A_MARK = re.compile(rf"\\*({'|'.join(MARKS)})")
COUNT_LINE = re.compile(r"ngram\s+([0-9]{1,9})\s*=\s*([0-9]{1,18})")
MOSES_ESCAPES = {
    "&amp;": "&",
    "&#124;": "|",
    "&bar;": "|",
    "&lt;": "<",
    "&gt;": ">",
    "&apos;": "'",
    "&quot;": '"',
    "&#91;": "[",
    "&#93;": "]",
}
MOSES_ESCAPE = re.compile("|".join(MOSES_ESCAPES))
WHOLE_FILE = "Give the whole file, as the toolkit wrote it"


class _Section(NamedTuple):
    """The n-grams of one order, as the file lists them."""

    words: Array  # int32 [n-gram, place]: word ids
    log_p: Array  # natural logs, like `backoff`
    backoff: Array


def arpa_lines(model: LanguageModel) -> Iterator[str]:
    """The model's ARPA file, without line ends."""
    levels = [
        level._replace(log_p=level.log_p / LN_10, backoff=level.backoff / LN_10)
        for level in levels_of(model.automaton)
    ]
    levels[0].log_p[len(model.words) + START] = NEVER
    names = [*(f"\\{word}" if LIKE_A_MARK.fullmatch(word) else word for word in model.words), *MARKS]
    yield "\\data\\"
    yield from (f"ngram {order}={len(level.word)}" for order, level in enumerate(levels, 1))
    ngrams = names
    for order, level in enumerate(levels, 1):
        if order > 1:
            pairs = zip(level.context.tolist(), level.word.tolist(), strict=True)
            ngrams = [f"{ngrams[context]} {names[word]}" for context, word in pairs]
        yield from ("", f"\\{order}-grams:")
        line = "{:.7g}\t{}\t{:.7g}" if order < len(levels) else "{:.7g}\t{}"
        yield from map(line.format, level.log_p.tolist(), ngrams, level.backoff.tolist())
    yield from ("", "\\end\\")


def read_arpa(path: Path | str, encoding: str = "utf-8") -> LanguageModel:
    """The model in an ARPA file, which may be compressed or pruned."""
    names, sections = _parse(read_lines(path, encoding), path)
    return LanguageModel(build_automaton(_link(sections, len(names) + len(MARKS))), _words_of(names))


def check_arpa(lines: list[str], name: str) -> None:
    """Refuse the lines that `read_arpa` would, without building the model."""
    _parse(lines, name)


def spelled_like(model: LanguageModel, words: Collection[str]) -> LanguageModel:
    """The model for a text of these words. Where the text itself has Moses's escapes, they are put back."""
    own, known = set(words), set(model.words)
    spellings = {_unescape(word): word for word in words if "&" in word and word not in known}
    return replace(model, words=[word if word in own else spellings.get(word, word) for word in model.words])


def _parse(lines: list[str], path: Path | str) -> tuple[list[str], list[_Section]]:
    """The file's spelling of each word, by id, and its n-grams. The marks have the ids after the words."""
    rows_by_order = _find_sections(lines, path)
    spelled = dict.fromkeys(name for row in rows_by_order[0] for name in split_tokens(lines[row])[1:2])
    # Some toolkits write the unknown word in capitals, and KenLM takes that too.
    marks = ["<UNK>" if mark == "<unk>" and mark not in spelled else mark for mark in MARKS]
    names = [name for name in spelled if name not in marks]
    ids = {name: number for number, name in enumerate([*names, *marks])}
    return names, [
        _read_section(lines, rows, order, ids, path) for order, rows in enumerate(rows_by_order, 1)
    ]


def _words_of(names: list[str]) -> list[str]:
    """The words that a file's names spell. An escape stays if undoing it would make two words equal."""
    words = [name[1:] if LIKE_A_MARK.fullmatch(name) else name for name in names]
    taken = set(words)
    for number, word in enumerate(words):
        if "&" in word and (plain := _unescape(word)) not in taken:
            taken.add(plain)
            words[number] = plain
    return words


def _unescape(word: str) -> str:
    return MOSES_ESCAPE.sub(lambda escape: MOSES_ESCAPES[escape[0]], word)


def _find_sections(lines: list[str], path: Path | str) -> list[list[int]]:
    """The indices of each order's lines, checked against the header."""
    heads = [number for number, line in enumerate(lines) if line.startswith("\\")]
    if not heads or lines[heads[0]].strip() != "\\data\\":
        raise InputError.at(path, None, "it has no \\data\\ line", "Give a language model as ARPA text")
    if lines[heads[-1]].strip() != "\\end\\":
        raise InputError.at(path, len(lines), "the file stops before its \\end\\ line", WHOLE_FILE)
    counts = {int(n): int(count) for n, count in COUNT_LINE.findall("\n".join(lines[heads[0] : heads[1]]))}
    if not 1 <= len(counts) <= MAX_ORDER:
        cause = f"the header lists {len(counts)} orders"
        raise InputError.at(path, heads[0] + 1, cause, f"Give a model of order 1 to {MAX_ORDER}")
    titles = [*(f"\\{order}-grams:" for order in range(1, len(counts) + 1)), "\\end\\"]
    for head, title in zip(heads[1:], titles, strict=False):
        if lines[head].strip() != title:
            raise InputError.at(path, head + 1, f"the line {title} belongs here", WHOLE_FILE)
    sections = []
    for order in range(1, len(counts) + 1):
        rows = [row for row in range(heads[order] + 1, heads[order + 1]) if lines[row].strip(" \t")]
        if len(rows) != counts.get(order, 0):
            cause = f"{len(rows):,} {order}-grams follow, but the header says {counts.get(order, 0):,}"
            raise InputError.at(path, heads[order] + 1, cause, WHOLE_FILE)
        sections.append(rows)
    return sections


def _read_section(
    lines: list[str], rows: list[int], order: int, ids: dict[str, int], path: Path | str
) -> _Section:
    words: list[int] = []
    numbers: list[float] = []
    for row in rows:
        fields = split_tokens(lines[row])
        try:
            if len(fields) - order not in (1, 2):
                raise ValueError(fields)
            log_p, backoff = float(fields[0]), float(fields[-1]) if len(fields) > order + 1 else 0.0
            if not (log_p <= 0 and backoff <= -NEVER):
                raise ValueError(fields)
            words.extend(map(ids.__getitem__, fields[1 : order + 1]))
        except KeyError as error:
            raise InputError.at(path, row + 1, f"the word {error} is not a 1-gram", WHOLE_FILE) from error
        except ValueError as error:
            cause = f"this is not a log probability, a {order}-gram and perhaps a backoff weight"
            raise InputError.at(path, row + 1, cause, WHOLE_FILE) from error
        numbers += (log_p, backoff)
    logs = np.maximum(numbers, NEVER).reshape(-1, 2) * LN_10
    return _Section(np.array(words, np.int32).reshape(-1, order), logs[:, 0], logs[:, 1])


def _link(sections: list[_Section], ids: int) -> list[NgramLevel]:
    """Point each n-gram at its prefix, adding the prefixes that pruning removed. `ids` counts the word ids.

    An added prefix has NaN for its probability, which the automaton replaces by backing off.
    """
    levels = []
    # For each n-gram of each order: the row of its first n words, in the level that was made last.
    prefixes = [np.zeros(len(section.words), np.int64) for section in sections]
    for n, section in enumerate(sections):
        # A key is a prefix's row times `ids`, plus the next word's id.
        keys = [
            rows * ids + later.words[:, n] for rows, later in zip(prefixes[n:], sections[n:], strict=True)
        ]
        distinct = np.unique(np.concatenate(keys)) if n else np.arange(ids)
        prefixes[n:] = [np.searchsorted(distinct, key) for key in keys]
        log_p = np.full(len(distinct), np.nan if n else FLOOR * LN_10, np.float32)
        backoff = np.zeros(len(distinct), np.float32)
        log_p[prefixes[n]], backoff[prefixes[n]] = section.log_p, section.backoff
        levels.append(
            NgramLevel((distinct // ids).astype(np.int32), (distinct % ids).astype(np.int32), log_p, backoff)
        )
    return levels
