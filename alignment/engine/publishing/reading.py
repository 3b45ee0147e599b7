"""Reading the zip back. Only its JSON and its guidelines are read: the other files are views of them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from alignment.engine.links import Gold
from alignment.engine.publishing.contents import (
    DESCRIPTION_FILE,
    FORMAT,
    PAIRS_FILE,
    Description,
    OwnLinks,
    Publication,
    links_of_pairs,
)
from alignment.engine.publishing.pair_lines import PairLine
from workbench.core.corpus import Bitext, Corpus
from workbench.core.errors import InputError
from workbench.core.formats.zipping import files_in
from workbench.core.text import decode

M = TypeVar("M", bound=BaseModel)

ANNOTATOR_FILE = re.compile(r"annotators/([\w-]+)\.jsonl")
REMEDY = "Give the zip as the workbench wrote it"


def read_publication(data: bytes, name: str) -> Publication:
    """From the zip's bytes. `name` is for messages."""
    files = _files_beside_description(files_in(data, name), name)
    place = f"{name}: {DESCRIPTION_FILE}"
    description = _parsed(Description, decode(files[DESCRIPTION_FILE], place), place, None)
    if description.format > FORMAT:
        raise InputError.at(name, None, "a later version of the workbench wrote it", "Upgrade the workbench")
    place = f"{name}: {PAIRS_FILE}"
    pairs: list[PairLine] = []
    for line, pair in _parsed_lines(PairLine, files[PAIRS_FILE], place):
        if pair.pair != len(pairs) + 1:
            raise InputError.at(place, line, "the pairs are not numbered 1, 2, 3", REMEDY)
        if not pair.has_tokens_for(pair):
            raise InputError.at(place, line, "a link is beyond the pair's tokens", REMEDY)
        pairs.append(pair)
    if making := description.making:
        making.guidelines = decode(files.get("guidelines.md", b""), f"{name}: guidelines.md")
        making.annotators = {
            found[1]: list(_own_links(content, pairs, f"{name}: {file}"))
            for file, content in files.items()
            if (found := ANNOTATOR_FILE.fullmatch(file))
        }
    sentences = [pair.sentence(pair.source) for pair in pairs], [pair.sentence(pair.target) for pair in pairs]
    text = Bitext(*(Corpus.from_sentences(sentence.words for sentence in side) for side in sentences))
    return Publication(description, Gold(text, links_of_pairs(pairs)), sentences)


def _files_beside_description(files: Mapping[str, bytes], name: str) -> dict[str, bytes]:
    """By their paths from the set's folder. Whoever packs it again usually puts that folder in the zip."""
    folders = [
        file.removesuffix(DESCRIPTION_FILE) for file in files if file.split("/")[-1] == DESCRIPTION_FILE
    ]
    if len(folders) != 1 or f"{folders[0]}{PAIRS_FILE}" not in files:
        cause = f"this zip is not one published gold set, with its {DESCRIPTION_FILE} and {PAIRS_FILE}"
        raise InputError.at(name, None, cause, "Unpack it, and give the sentences and the links")
    return {
        file.removeprefix(folders[0]): data for file, data in files.items() if file.startswith(folders[0])
    }


def _own_links(data: bytes, pairs: Sequence[PairLine], place: str) -> Iterator[OwnLinks]:
    for line, own in _parsed_lines(OwnLinks, data, place):
        if not (1 <= own.pair <= len(pairs) and pairs[own.pair - 1].has_tokens_for(own)):
            raise InputError.at(place, line, f"these links do not fit pair {own.pair}", REMEDY)
        yield own


def _parsed_lines(model: type[M], data: bytes, place: str) -> Iterator[tuple[int, M]]:
    for line, text in enumerate(decode(data, place).split("\n"), 1):
        if text.strip():
            yield line, _parsed(model, text, place, line)


def _parsed(model: type[M], text: str, place: str, line: int | None) -> M:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "it"
        raise InputError.at(place, line, f"{field} cannot be read ({first['msg']})", REMEDY) from error
