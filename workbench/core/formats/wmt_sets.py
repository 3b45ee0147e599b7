"""WMT's test sets in XML and SGML, and the file that names each line's document."""

import html
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workbench.core.errors import InputError
from workbench.core.formats.markup import Events, finished, segment_text
from workbench.core.formats.sides import Parallel, closest_language, one_line, side_of, without
from workbench.core.languages import closest_codes
from workbench.core.text import require_parallel

SGML_START = re.compile(r"\s*(<[?!][^<>]*>\s*|<mteval>\s*)*<(src|ref|tst)set\b", re.IGNORECASE)
SGML_TAG = re.compile(r"<(/?)(doc|seg|refset)\b([^<>]*)>", re.IGNORECASE)
SGML_ATTRIBUTE = re.compile(r"""\b(\w{1,20})\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
SGML_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")


class Segment(NamedTuple):
    text: str
    document: str
    domain: str


Segments = dict[tuple[str, str], Segment]  # by the document's and the segment's id


def read_wmt_xml(events: Events, name: str, languages: Sequence[str]) -> Parallel:
    """The source, its references, and the outputs of any systems, which are "" where one lacks a segment."""
    texts: dict[tuple[str, str, str], Segments] = defaultdict(dict)  # by language, role and author
    outputs: dict[tuple[str, str], Segments] = defaultdict(dict)  # by language and system
    for number, document in enumerate(finished(events, "doc"), 1):
        place = document.get("id", str(number)), document.get("domain", "")
        for part in document.iter("src", "ref", "hyp"):
            language = part.get("lang") or part.get("language", "")
            if part.tag == "hyp":
                segments = outputs[language, part.get("system", "")]
            else:
                segments = texts[language, part.tag, part.get("translator", "") if part.tag == "ref" else ""]
            for position, segment in enumerate(part.iter("seg")):
                segments[str(number), segment.get("id", str(position))] = Segment(
                    segment_text(segment), *place
                )

    found = sorted({language for language, _, _ in texts})
    source_codes = closest_language(languages[0], found, name)
    has_references = any(role == "ref" for _, role, _ in texts)
    target_codes = closest_language(languages[1], found, name) if has_references else []
    source = next(segments for (language, _, _), segments in texts.items() if language in source_codes)
    references = [
        (name, segments) for (language, _, _), segments in texts.items() if language in target_codes
    ]
    output_codes = ["", *closest_codes(languages[1], [language for language, _ in outputs])]
    systems = {system: found for (language, system), found in outputs.items() if language in output_codes}
    return _matched("WMT XML", name, source, references, systems)


def is_sgml(lines: Sequence[str]) -> bool:
    return bool(SGML_START.match("\n".join(lines[:10])[:2000]))


def read_sgml(source: tuple[str, str], targets: Sequence[tuple[str, str]]) -> Parallel:
    """Each file is a name and its text. A reference file may hold several references."""
    references = [(name, segments) for name, text in targets for segments in _sgml_sets(name, text)]
    return _matched("WMT SGML", source[0], _sgml_sets(*source)[0], references, {})


def _sgml_sets(name: str, text: str) -> list[Segments]:
    """Such files are seldom valid XML, and a bare & or < in a segment is text, so only tags are sought."""
    sets: dict[tuple[str, str], Segments] = defaultdict(dict)  # by reference and system
    attributes: dict[str, dict[str, str]] = defaultdict(dict)  # of the latest tag of each name
    start = 0
    for tag in SGML_TAG.finditer(text):
        is_closing, tag_name = bool(tag[1]), tag[2].lower()
        if not is_closing:
            found = SGML_ATTRIBUTE.findall(tag[3])
            attributes[tag_name] = {key.lower(): _unescape("".join(values)) for key, *values in found}
            start = tag.end()
        elif tag_name == "seg":
            document = attributes["doc"]
            segments = sets[attributes["refset"].get("refid", ""), document.get("sysid", "")]
            key = document.get("docid", ""), attributes["seg"].get("id", str(len(segments)))
            if key in segments:
                cause = f"segment {key[1]} of document {key[0]} stands twice"
                raise InputError.at(name, text.count("\n", 0, start) + 1, cause, "Remove one")
            segments[key] = Segment(_unescape(text[start : tag.start()]), key[0], document.get("genre", ""))
    if not sets:
        raise InputError.at(name, None, "it holds no <seg>", "Give WMT SGML for every side, or for none")
    return list(sets.values())


def _unescape(text: str) -> str:
    return SGML_ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _matched(
    kind: str,
    name: str,
    source: Segments,
    references: Sequence[tuple[str, Segments]],
    outputs: Mapping[str, Segments],
) -> Parallel:
    """The source's segments that have a reference, or all of them in a set with no reference.

    Where one reference lacks a segment another stands in, which changes no score.
    """
    any_reference = {key: found for _, segments in reversed(references) for key, found in segments.items()}
    keys = [key for key in source if key in any_reference or not references]
    sides = [side_of(name, [source[key].text for key in keys])]
    for file, segments in references:
        sides.append(side_of(file, [segments.get(key, any_reference[key]).text for key in keys]))
    left_out = len(source) - len(keys)
    return Parallel(
        sides,
        kind + without(left_out, "segment that has no reference", "segments that have no reference"),
        documents=[one_line(source[key].document) for key in keys],
        domains=[one_line(source[key].domain) for key in keys],
        outputs={
            system: side_of(name, [segments[key].text if key in segments else "" for key in keys]).lines
            for system, segments in outputs.items()
        },
    )


def with_documents(parallel: Parallel, lines: Sequence[str], name: str) -> Parallel:
    """The text with the documents of a file that has `domain<TAB>document`, or a name alone, for each row."""
    source = parallel.sides[0]
    require_parallel([(source.name, len(source.lines)), (name, len(lines))])
    documents, domains = [], []
    for number, line in enumerate(lines, 1):
        *domain, document = (one_line(cell) for cell in line.split("\t"))
        if len(domain) > 1:
            remedy = "Write a domain, a tab and a document, or a document alone"
            raise InputError.at(name, number, f"the line has {len(domain) + 1} cells", remedy)
        documents.append(document)
        domains.append("".join(domain))
    return parallel._replace(documents=documents, domains=domains if any(domains) else parallel.domains)
