"""The text that comes with gold links: plain tokenised lines, or NAACL's numbered sentences."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alignment.engine.formats.parsing import LinkFile
from alignment.engine.formats.reading import DETECT, LinkSettings, announced, parse_file
from alignment.engine.links import Gold, Links
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.text import read_lines, require_parallel

NAACL_OPENING = re.compile(r"""[ \t]*<s snum=["']?([0-9]{1,9})["']?>""")
NAACL_SENTENCE = re.compile(NAACL_OPENING.pattern + r"(.*)</s>[ \t]*")


class NumberedText(NamedTuple):
    text: Bitext
    numbers: Array | None  # each pair's sentence number, if the files give them


def read_gold(
    source: Path | str,
    target: Path | str,
    links: Path | str,
    settings: LinkSettings = DETECT,
    encoding: str = "utf-8",
) -> Gold:
    """Gold pairs from their three files. A note says how the links were read."""
    text, numbers = read_sentences(source, target, encoding)
    read = announced(parse_file(links, encoding), text, settings, numbers=numbers, flag="--gold-base")
    return Gold(text, require_gold_links(read, links))


def read_gold_table(path: Path | str, settings: LinkSettings = DETECT, encoding: str = "utf-8") -> Gold:
    """Gold pairs from one file like XL-WA's, whose columns are the source, the target and the links."""
    file = parse_file(path, encoding)
    text = text_of_table(file)
    return Gold(text, require_gold_links(announced(file, text, settings, flag="--gold-base"), path))


def text_of_table(file: LinkFile) -> Bitext:
    if file.text is None:
        remedy = "Give the sentence files too, or a table of source, target and links with tabs between them"
        raise InputError.at(file.name, None, "it holds links but no sentences", remedy)
    return file.text


def require_gold_links(links: Links, name: object) -> Links:
    """Refuse gold without a link, against which no links at all would be perfect."""
    if not len(links.source):
        raise InputError.at(name, None, "it has no links", "Give the gold links of these pairs")
    return links


def read_sentences(source: Path | str, target: Path | str, encoding: str = "utf-8") -> NumberedText:
    return parse_sentences(
        read_lines(source, encoding), read_lines(target, encoding), str(source), str(target)
    )


def parse_sentences(
    source: Sequence[str], target: Sequence[str], source_name: str, target_name: str
) -> NumberedText:
    """The pairs in two files' lines, without NAACL's markup if they have it."""
    source, numbers = _unwrap(source, source_name)
    target, target_numbers = _unwrap(target, target_name)
    require_parallel([(source_name, len(source)), (target_name, len(target))])
    for line, (expected, number) in enumerate(zip(numbers, target_numbers, strict=False), 1):
        if number != expected:
            cause = f"this is sentence {number}, but {source_name} has sentence {expected} here"
            raise InputError.at(target_name, line, cause, "Give the same sentences in the same order")
    numbers = numbers or target_numbers
    return NumberedText(Bitext.from_lines(source, target), np.array(numbers) if numbers else None)


def _unwrap(lines: Sequence[str], name: str) -> tuple[Sequence[str], list[int]]:
    if not (lines and NAACL_OPENING.match(lines[0])):
        return lines, []
    sentences: dict[int, str] = {}
    for line, text in enumerate(lines, 1):
        if match := NAACL_SENTENCE.fullmatch(text):
            if (number := int(match[1])) in sentences:
                raise InputError.at(name, line, f"sentence {number} occurs twice", "Give each its own number")
            sentences[number] = match[2]
        elif text.strip(" \t"):
            raise InputError.at(name, line, "this is not a NAACL sentence", "Write <s snum=1> tokens </s>")
    return list(sentences.values()), list(sentences)
