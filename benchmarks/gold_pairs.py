"""The eight language pairs with gold links, on which the neural aligner is fitted and scored."""

from pathlib import Path
from typing import NamedTuple

from alignment.engine.links import Gold, Links
from benchmarks.workloads import DATA
from workbench.core.corpus import Bitext
from workbench.core.text import read_lines

XL_WA = ("bg", "es", "it", "nl", "sl")  # each with English
CORPORA = {"es-en": "europarl-es-en", "en-fr": "hansards-en-fr", "zh-en": "dialogue-zh-en"}
NAMES = (*XL_WA, *CORPORA)


class GoldPair(NamedTuple):
    corpus: Bitext  # the training text, then the sentences of `development` and of `test`
    development: Gold
    test: Gold


def read_gold_pair(name: str, data: Path = DATA) -> GoldPair:
    if name in XL_WA:
        train, development, test = (
            _xl_wa(data / f"xl-wa/en-{name}/{part}.tsv") for part in ("train", "dev", "test")
        )
        return GoldPair(train.text + development.text + test.text, development, test)
    folder, languages = data / CORPORA[name], name.split("-")
    development, test = (
        _gold(*(read_lines(folder / f"{part}.{suffix}") for suffix in (*languages, "links")))
        for part in ("gold-dev", "gold-test")
    )
    source, target = (next(folder.glob(f"train.{language}*")) for language in languages)
    return GoldPair(Bitext.read(source, target) + development.text + test.text, development, test)


def _xl_wa(file: Path) -> Gold:
    return _gold(*map(list, zip(*(line.split("\t") for line in read_lines(file)), strict=True)))


def _gold(source: list[str], target: list[str], links: list[str]) -> Gold:
    return Gold(Bitext.from_lines(source, target), parse_links(links))


def parse_links(lines: list[str]) -> Links:
    """`i-j` is Sure and `i?j` Possible."""
    return Links.from_rows(
        [(*map(int, link.replace("?", "-").split("-")), "-" in link) for link in line.split()]
        for line in lines
    )
