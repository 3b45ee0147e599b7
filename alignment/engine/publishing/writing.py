"""Writing the zip. The same set always gives the same files."""

import io
from collections.abc import Iterable, Iterator, Sequence
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from alignment.engine.formats.writing import FORMATS, format_links, naacl_sentences
from alignment.engine.links import Links
from alignment.engine.publishing.contents import (
    DESCRIPTION_FILE,
    PAIRS_FILE,
    AnnotatorAgreement,
    Making,
    PairLinks,
    Publication,
    links_of_pairs,
)
from alignment.engine.publishing.pair_lines import PairLine
from alignment.engine.publishing.readme import readme
from workbench.core.corpus import Bitext
from workbench.core.formats.spreadsheets import csv_text, json_lines

SIDES = ("source", "target")
READABLE_BY_ALL = 0o100644 << 16  # a zip keeps a file's Unix mode in the high half of its attributes


def write_publication(publication: Publication) -> bytes:
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for name, text in _files(publication):
            member = ZipInfo(name)  # which has a fixed date
            member.external_attr = READABLE_BY_ALL
            archive.writestr(member, text, ZIP_DEFLATED)
    return file.getvalue()


def _files(publication: Publication) -> Iterator[tuple[str, str]]:
    description, (text, links), sentences = publication
    yield "README.md", readme(publication)
    in_own_files = {"making": {"annotators", "guidelines"}}
    yield DESCRIPTION_FILE, description.model_dump_json(indent=1, exclude=in_own_files) + "\n"
    pairs = enumerate(zip(*sentences, strict=True))
    yield PAIRS_FILE, _records(PairLine.of(row, source, target, links) for row, (source, target) in pairs)
    yield "gold.tsv", _table(text, links)
    for name, side, own in zip(SIDES, (text.source, text.target), sentences, strict=True):
        yield f"text/{name}.raw.txt", _text(sentence.raw.replace("\n", " ") for sentence in own)
        yield f"text/{name}.tokens.txt", _text(side.lines())
        yield f"text/{name}.naacl.txt", _text(naacl_sentences(side))
    for format in FORMATS:
        yield f"links/gold.{format}", _text(format_links(links, format, text))
    if description.making:
        yield from _making_files(description.making, text)


def _making_files(making: Making, text: Bitext) -> Iterator[tuple[str, str]]:
    yield "guidelines.md", making.guidelines
    rows = [list(AnnotatorAgreement.model_fields), *(row.model_dump().values() for row in making.agreement)]
    yield "agreement.csv", csv_text(rows)
    for pseudonym, pairs in making.annotators.items():
        yield f"annotators/{pseudonym}.jsonl", _records(pairs)
        yield f"annotators/{pseudonym}.tsv", _own_table(text, pairs)


def _own_table(text: Bitext, pairs: Sequence[PairLinks]) -> str:
    return _table(text.select([own.pair - 1 for own in pairs]), links_of_pairs(pairs))


def _table(text: Bitext, links: Links) -> str:
    """As XL-WA is published."""
    return _text(
        map("\t".join, zip(text.source.lines(), text.target.lines(), format_links(links), strict=True))
    )


def _records(pairs: Iterable[PairLinks]) -> str:
    return "".join(json_lines(pair.model_dump(mode="json") for pair in pairs))


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
