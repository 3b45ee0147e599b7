"""The corpora to time, laid out as tokenised files in a scratch folder."""

import os
import random
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from workbench.core.text import read_lines
from workbench.core.tokenising import tokenize_lines

DATA = Path(os.environ.get("WORKBENCH_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
PARTS = ("train", "mert", "dev", "test", "gold-dev", "gold-test")
NEW_WORD_SHARE = 0.05  # of the tokens of resampled pairs


class Source(NamedTuple):
    folder: str
    languages: tuple[str, str]
    pairs: int | None = None  # the first so many of the training pairs, made up to that many by resampling
    raw: bool = False


SOURCES = {
    "europarl-1k": Source("europarl-es-en", ("es", "en"), 1000),
    "europarl": Source("europarl-es-en", ("es", "en")),
    "hansards-1k": Source("hansards-en-fr", ("en", "fr"), 1000),
    "hansards-20k": Source("hansards-en-fr", ("en", "fr"), 20_000),
    "hansards": Source("hansards-en-fr", ("en", "fr")),
    "hansards-1m": Source("hansards-en-fr", ("en", "fr"), 1_000_000),
    "dialogue-1k": Source("dialogue-zh-en", ("zh", "en"), 1000),
    "dialogue": Source("dialogue-zh-en", ("zh", "en")),
    "acquis": Source("acquis-en-lv", ("lv", "en"), raw=True),  # a direction on which nothing was tuned
}


@dataclass(frozen=True)
class Workload:
    name: str
    origin: Path
    folder: Path
    languages: tuple[str, str]

    def __str__(self) -> str:
        return self.name

    def __truediv__(self, name: str) -> Path:
        return self.folder / name

    def text(self, part: str) -> list[Path]:
        return [self / f"{part}.{language}" for language in self.languages]

    def gold(self, part: str) -> list[Path]:
        return [*self.text(part), self / f"{part}.links"]

    @property
    def has_gold(self) -> bool:
        return (self / "gold-test.links").exists()


def write_lines(path: Path, lines: list[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def _resized(lines: list[str], size: int) -> list[str]:
    """Both sides draw the same rows. New words make vocabulary and phrases grow, as in real text."""
    rows, words = random.Random(1), random.Random(2)

    def varied(word: str) -> str:
        return f"{word}{words.choice(ascii_lowercase)}" if words.random() < NEW_WORD_SHARE else word

    drawn = rows.choices(lines, k=max(0, size - len(lines)))
    return lines[:size] + [" ".join(map(varied, line.split(" "))) for line in drawn]


def lay_out(name: str, data: Path, scratch: Path) -> Workload:
    """Also writes `all`: the training text, then the sentences of gold-dev and gold-test."""
    source = SOURCES[name]
    workload = Workload(name, data / source.folder, scratch / name, source.languages)
    workload.folder.mkdir(parents=True, exist_ok=True)
    for suffix in (*source.languages, "links"):
        aligned = []
        for part in PARTS:
            for path in workload.origin.glob(f"{part}.{suffix}*"):
                lines = read_lines(path)
                lines = _resized(lines, source.pairs) if part == "train" and source.pairs else lines
                lines = tokenize_lines(lines, suffix) if source.raw else lines
                write_lines(workload / f"{part}.{suffix}", lines)
                aligned += lines if part.startswith(("train", "gold")) else []
        write_lines(workload / f"all.{suffix}", aligned)
    return workload
