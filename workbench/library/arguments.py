"""From what a caller passes to what the engines take. A wrong argument gets an error that names it."""

import difflib
import logging
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core.compute.threads import using_threads
from workbench.core.corpus import Bitext, Corpus
from workbench.core.errors import InputError
from workbench.core.progress import Listener, listening
from workbench.core.sentences import Sentence
from workbench.core.text import iter_lines, read_lines, require_parallel, split_tokens
from workbench.core.tokenising import tokenize_lines
from workbench.library.blas import one_blas_thread

PathLike = str | os.PathLike[str]
# A file with a sentence on each line, or the sentences themselves: each a string or a list of tokens.
Sentences = PathLike | Iterable[str] | Iterable[Sequence[str]]
Languages = tuple[str, str]

LANGUAGE_CODE = re.compile(r"[A-Za-z]{2,3}([-_]\w+)*")

logger = logging.getLogger("workbench")


class _Log(Listener):
    def note(self, message: str) -> None:
        logger.warning(message)


@contextmanager
def calling(threads: int | None = None) -> Iterator[None]:
    """Around each public function. What a command would note on standard error goes to the logger."""
    if threads is not None and (type(threads) is not int or threads < 1):
        raise InputError(f"threads must be a whole number from 1, not {threads!r}.")
    with listening(_Log()), using_threads(threads), one_blas_thread():
        yield


@dataclass(frozen=True)
class GivenText:
    """One side of a text. Its `Sentence`s are made on demand, since a corpus has millions of tokens."""

    corpus: Corpus
    raw: Sequence[str] | None = None  # absent if the tokens are all that there is

    def __len__(self) -> int:
        return len(self.corpus)

    def sentence(self, row: int) -> Sentence:
        words = self.corpus.sentence(row)
        return Sentence.from_tokens(words) if self.raw is None else Sentence.located(self.raw[row], words)

    def select(self, rows: Sequence[int]) -> "GivenText":
        return GivenText(
            self.corpus.select(rows), None if self.raw is None else [self.raw[row] for row in rows]
        )


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def path_of(path: object, name: str) -> Path:
    """With `~` for the home folder, since no shell has expanded it."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{name} must be a path, not {type(path).__name__}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises an error for "~nobody"


def file_at(path: object, name: str) -> Path:
    """A lone string is a path. One that names no file was most likely meant as a sentence."""
    found = path_of(path, name)
    if not os.path.exists(found):  # noqa: PTH110 - unlike Path.exists, it takes a whole paragraph calmly
        shown = str(path)
        raise InputError(f"{name}: there is no file {shown[:80]!r}. Give a path, or a list such as [text].")
    return found


def listed(values: object, name: str, holding: str) -> list:
    """Any ordered collection as a list. A set has no order, and a table would give its column names."""
    if (
        not isinstance(values, Iterable)
        or isinstance(values, bytes | Mapping | set)
        or hasattr(values, "columns")
    ):
        raise InputError(f"{name} must be a path or a list of {holding}, not {type(values).__name__}.")
    return list(values)


def _checked_sentences(sentences: object, name: str) -> list[str | list[str]]:
    found: list[str | list[str]] = []
    for index, sentence in enumerate(listed(sentences, name, "sentences")):
        if isinstance(sentence, str):
            found.append(sentence.rstrip("\r\n"))  # as from `file.readlines()`
            continue
        tokens: list = list(sentence) if isinstance(sentence, Iterable) else [None]
        if not all(isinstance(token, str) and token and "\n" not in token for token in tokens):
            problem = "a string, or a list of tokens that are not empty and have no line break"
            raise InputError(f"{name}[{index}] must be {problem}, not {repr(sentence)[:80]}.")
        found.append(tokens)
    return found


def lines_of(sentences: Sentences, name: str) -> list[str]:
    """Each sentence as one string, for the engines that do their own tokenising."""
    if is_path(sentences):
        return read_lines(file_at(sentences, name))
    checked = _checked_sentences(sentences, name)
    return [(own if isinstance(own, str) else " ".join(own)).replace("\n", " ") for own in checked]


def text_of(sentences: Sentences, name: str, language: str = "") -> GivenText:
    """Strings are raw text if there is a language, and else tokenised. Lists of tokens stay as they are."""
    if is_path(sentences) and not language:
        return GivenText(Corpus.from_lines(iter_lines(file_at(sentences, name))))
    given = lines_of(sentences, name) if is_path(sentences) else _checked_sentences(sentences, name)
    strings = [own.replace("\n", " ") for own in given if isinstance(own, str)]
    tokenised = iter(tokenize_lines(strings, language) if language else strings)
    tokens = (split_tokens(next(tokenised)) if isinstance(own, str) else own for own in given)
    return GivenText(
        Corpus.from_sentences(tokens), [own if isinstance(own, str) else " ".join(own) for own in given]
    )


@dataclass(frozen=True)
class GivenPairs:
    source: GivenText
    target: GivenText

    @classmethod
    def of(cls, source: Sentences, target: Sentences, languages: Languages | None = None) -> "GivenPairs":
        codes = language_codes(languages)
        pairs = cls(text_of(source, "source", codes[0]), text_of(target, "target", codes[1]))
        require_parallel([("source", len(pairs.source)), ("target", len(pairs.target))])
        return pairs

    @property
    def bitext(self) -> Bitext:
        return Bitext(self.source.corpus, self.target.corpus)


def language_codes(languages: object) -> Languages:
    """The two codes, each "" if none are given."""
    if languages is None:
        return "", ""
    match languages:
        case (str(source), str(target)) if all(map(LANGUAGE_CODE.fullmatch, (source, target))):
            return source, target
    raise InputError(f'languages must be two codes, such as ("en", "lv"), not {languages!r}.')


def checked_settings(settings: Mapping[str, object], known: Collection[str], function: str) -> dict[str, Any]:
    """A function's further keywords, as the plain values that settings hold. An unknown one is refused."""
    for name in settings:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"Its settings are {', '.join(known)}."
            raise InputError(f"{function} has no setting {name!r}. {hint}")
    return {name: plain(value) for name, value in settings.items()}


def plain(value: object) -> object:
    """A NumPy number, such as one from `linspace`, as Python's own, and a path as a string."""
    if isinstance(value, np.generic):
        return value.item()
    return str(path_of(value, "")) if isinstance(value, os.PathLike) else value
