"""TMX, and WMT's test sets in XML and SGML."""

import html
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from lxml import etree

from workbench.core.errors import InputError
from workbench.core.formats.sides import File, Parallel, Side, closest_language, side_of

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
NATIVE_CODES = ("bpt", "ept", "it", "ph", "ut")  # TMX elements that hold the original file's formatting
SGML_START = re.compile(r"\s*(<[?!][^<>]*>\s*|<mteval>\s*)*<(src|ref|tst)set\b", re.IGNORECASE)
SGML_TAG = re.compile(r"<(/?)(doc|seg|refset)\b([^<>]*)>", re.IGNORECASE)
SGML_ATTRIBUTE = re.compile(r"""\b(\w{1,20})\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
SGML_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")

Segments = dict[tuple[str, str], str]  # by document and segment id


def read_xml(file: File, languages: Sequence[str]) -> Parallel:
    """No DTD or outside entity is loaded, and libxml2 refuses nesting past 256 levels and entity bombs."""
    try:
        events = etree.iterparse(
            io.BytesIO(file.data),
            ("start", "end"),
            resolve_entities="internal",
            load_dtd=False,
            no_network=True,
        )
        kind = etree.QName(next(events)[1]).localname
        if kind == "tmx":
            return _read_tmx(_finished(events, "tu"), file.name, languages)
        if kind == "dataset":
            return _read_wmt(_finished(events, "doc"), file.name, languages)
    except etree.XMLSyntaxError as error:
        cause = f"the XML is faulty ({error.msg.partition(', line')[0]})"
        raise InputError.at(file.name, error.lineno or None, cause, "Export the file again") from error
    raise InputError.at(file.name, None, "this XML is neither TMX nor a WMT test set", "Choose another file")


def _finished(events: Any, name: str) -> Iterator[Any]:
    """Each element of this name once it is whole. It is then emptied, so that the tree stays small."""
    for event, element in events:
        if event == "end" and element.tag.rpartition("}")[2] == name:
            yield element
            element.clear()


def _read_tmx(elements: Iterator[Any], name: str, languages: Sequence[str]) -> Parallel:
    units = []
    for element in elements:
        etree.strip_elements(element, *(f"{{*}}{code}" for code in NATIVE_CODES), with_tail=False)
        variants = (
            (variant.get(XML_LANG) or variant.get("lang", ""), variant) for variant in element.iter("{*}tuv")
        )
        units.append({code: _text(seg) for code, variant in variants for seg in variant.iterfind("{*}seg")})
    found = sorted({code for unit in units for code in unit})
    codes = [closest_language(language, found, name) for language in languages]
    pairs = [[next((unit[code] for code in side if code in unit), None) for side in codes] for unit in units]
    whole = [(source, target) for source, target in pairs if source is not None and target is not None]
    sides = [side_of(f"{name} ({side[0]})", [pair[n] for pair in whole]) for n, side in enumerate(codes)]
    lacking = (
        f", without {len(pairs) - len(whole):,} units that lack a language" if len(whole) < len(pairs) else ""
    )
    return Parallel(sides, f"TMX{lacking}")


def _text(element: Any) -> str:
    return str(etree.tostring(element, method="text", encoding="unicode", with_tail=False))


def _read_wmt(documents: Iterator[Any], name: str, languages: Sequence[str]) -> Parallel:
    texts: dict[tuple[str, str, str], Segments] = defaultdict(dict)  # by language, role and translator
    for number, document in enumerate(documents):
        for part in document.iter("src", "ref"):
            translator = part.get("translator", "") if part.tag == "ref" else ""
            segments = {
                (str(number), seg.get("id", str(n))): _text(seg) for n, seg in enumerate(part.iter("seg"))
            }
            texts[part.get("lang", ""), part.tag, translator].update(segments)
    found = sorted({language for language, _, _ in texts})
    codes = [closest_language(language, found, name) for language in languages]
    sources, references = ([texts[key] for key in texts if key[0] in side] for side in codes)
    return _matched(name, sources[0], [(name, reference) for reference in references], "WMT XML")


def is_sgml(text: str) -> bool:
    return bool(SGML_START.match(text[:2000]))


def read_sgml(source: tuple[str, str], targets: Sequence[tuple[str, str]]) -> Parallel:
    """Each file is a name and its text. A reference file may hold several references."""
    references = [(name, segments) for name, text in targets for segments in _sgml_sets(name, text)]
    return _matched(source[0], _sgml_sets(*source)[0], references, "WMT SGML")


def _sgml_sets(name: str, text: str) -> list[Segments]:
    """Such files are seldom valid XML, and a bare & or < in a segment is text, so only tags are sought."""
    sets: dict[tuple[str, str], Segments] = defaultdict(dict)
    outer: dict[str, dict[str, str]] = defaultdict(dict)
    start = 0
    for tag in SGML_TAG.finditer(text):
        if not tag[1]:
            found = SGML_ATTRIBUTE.findall(tag[3])
            outer[tag[2].lower()], start = {key.lower(): "".join(values) for key, *values in found}, tag.end()
        elif tag[2].lower() == "seg":
            segments = sets[outer["refset"].get("refid", ""), outer["doc"].get("sysid", "")]
            key = outer["doc"].get("docid", ""), outer["seg"].get("id", str(len(segments)))
            if key in segments:
                cause = f"segment {key[1]} of document {key[0]} stands twice"
                raise InputError.at(name, text.count("\n", 0, start) + 1, cause, "Remove one")
            segments[key] = SGML_ENTITY.sub(
                lambda entity: html.unescape(entity[0]), text[start : tag.start()]
            )
    if not sets:
        raise InputError.at(name, None, "it holds no <seg>", "Give WMT SGML for every side, or for none")
    return list(sets.values())


def _matched(name: str, source: Segments, references: Sequence[tuple[str, Segments]], kind: str) -> Parallel:
    """Where a reference lacks a segment, another stands in, which changes no score."""
    keys = [key for key in source if any(key in segments for _, segments in references)]
    any_reference = {key: text for _, segments in reversed(references) for key, text in segments.items()}
    sides: list[Side] = [side_of(name, [source[key] for key in keys])]
    for file, segments in references:
        sides.append(side_of(file, [segments.get(key, any_reference[key]) for key in keys]))
    lacking = f", without {len(source) - len(keys):,} segments that have no reference" * (
        len(keys) < len(source)
    )
    return Parallel(sides, kind + lacking)
