"""Translators' files: TMX, XLIFF 1.2 and 2, and gettext's PO."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import polib

from workbench.core.errors import InputError
from workbench.core.formats.markup import Element, Events, finished, local_name, segment_text
from workbench.core.formats.sides import Parallel, closest_language, one_line, side_of, without
from workbench.core.languages import closest_codes

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
UNTRANSLATED_STATES = ("new", "needs-translation", "initial")  # tools then fill the target with the source

Pair = tuple[str, str]


def read_tmx(events: Events, name: str, languages: Sequence[str]) -> Parallel:
    """A unit that has several translations in one language gives a pair for each."""
    units = [_tmx_variants(unit) for unit in finished(events, "tu")]
    found = sorted({code for unit in units for code in unit})
    codes = [closest_language(language, found, name) for language in languages]
    pairs: list[Pair] = []
    lacking = 0
    for unit in units:
        sources, targets = (next((unit[code] for code in side if code in unit), []) for side in codes)
        if sources and targets:
            pairs += [(sources[0], target) for target in targets]
            pairs += [(source, targets[0]) for source in sources[1:]]
        else:
            lacking += 1
    description = "TMX" + without(lacking, "unit that lacks a language", "units that lack a language")
    return _parallel(name, [side[0] for side in codes], pairs, description)


def _tmx_variants(unit: Element) -> dict[str, list[str]]:
    """A unit's segments by their language code."""
    variants = defaultdict(list)
    for variant in unit.iter("{*}tuv"):
        for segment in variant.iterfind("{*}seg"):
            variants[variant.get(XML_LANG) or variant.get("lang", "")].append(segment_text(segment))
    return variants


def read_xliff(root: Element, events: Events, name: str, languages: Sequence[str]) -> Parallel:
    """Each `file` element is a document. Those in other languages than the project's are passed over."""
    pairs: list[Pair] = []
    documents: list[str] = []
    untranslated = foreign = 0
    found: set[str] = set()
    for unit in finished(events, "trans-unit", "segment"):
        file = next(unit.iterancestors("{*}file"), root)
        source_code = file.get("source-language") or root.get("srcLang", "")
        target_code = file.get("target-language") or root.get("trgLang", "")
        found |= {source_code, target_code} - {""}
        step = _direction(source_code, target_code, languages)
        for source, target in _xliff_pairs(unit):
            if not step:
                foreign += 1
            elif not target.strip():
                untranslated += bool(source.strip())
            else:
                pairs.append((source, target) if step > 0 else (target, source))
                documents.append(one_line(file.get("original") or file.get("id", "")))
    if foreign and not pairs and not untranslated:
        raise _other_languages(name, sorted(found), languages)
    description = "XLIFF" + without(untranslated, "untranslated entry", "untranslated entries")
    description += without(foreign, "entry in other languages", "entries in other languages")
    return _parallel(name, languages, pairs, description)._replace(documents=documents)


def _xliff_pairs(unit: Element) -> Iterator[Pair]:
    """A unit's source and target, or those of each sentence where a tool has marked its sentences."""
    source, target, segmented = (unit.find(f"{{*}}{part}") for part in ("source", "target", "seg-source"))
    if source is None or unit.get("translate") == "no":
        return
    if target is None:
        yield segment_text(source), ""
    elif segmented is not None and (targets := _marked_sentences(target)):
        yield from ((text, targets.get(number, "")) for number, text in _marked_sentences(segmented).items())
    else:
        source_text, target_text = segment_text(source), segment_text(target)
        state = (unit if local_name(unit) == "segment" else target).get("state")
        yield source_text, "" if state in UNTRANSLATED_STATES and target_text == source_text else target_text


def _marked_sentences(element: Element) -> dict[str, str]:
    marks = (mark for mark in element.iter("{*}mrk") if mark.get("mtype") == "seg")
    return {mark.get("mid", ""): segment_text(mark) for mark in marks}


def read_po(lines: Sequence[str], name: str, languages: Sequence[str]) -> Parallel:
    """Fuzzy entries count as untranslated, as in gettext. An entry with a plural gives two pairs."""
    catalogue = _parse_po(lines, name)
    target_code = catalogue.metadata.get("Language", "")
    if not (step := _direction("", target_code, languages)):
        raise _other_languages(name, [target_code], languages)
    entries = [entry for entry in catalogue if not entry.obsolete]
    translated = [entry for entry in entries if entry.translated()]
    pairs: list[Pair] = []
    for entry in translated:
        forms = [text for _, text in sorted(entry.msgstr_plural.items())] or [entry.msgstr]
        pairs += zip((entry.msgid, entry.msgid_plural), forms, strict=False)
    if step < 0:
        pairs = [(target, source) for source, target in pairs]
    description = "PO" + without(len(entries) - len(translated), "untranslated entry", "untranslated entries")
    return _parallel(name, languages, pairs, description)


def _parse_po(lines: Sequence[str], name: str) -> polib.POFile:
    # Given the text itself, polib would open any file of that name, and would end lines at U+2028.
    with TemporaryDirectory() as folder:
        path = Path(folder) / "upload.po"
        path.write_text("\n".join(lines), encoding="utf-8")
        try:
            return polib.pofile(str(path), encoding="utf-8")
        except (OSError, ValueError, IndexError) as error:
            line = re.search(r"\(line (\d+)\)", str(error))
            number = int(line[1]) if line else None
            raise InputError.at(
                name, number, "this is not a PO entry", "Check the file with msgfmt"
            ) from error


def _direction(source_code: str, target_code: str, languages: Sequence[str]) -> int:
    """1 if a file runs as the project does, -1 if the other way, and 0 if neither. No code fits any."""
    for step in (1, -1):
        sides = zip(languages[::step], (source_code, target_code), strict=True)
        if all(not code or closest_codes(language, [code]) for language, code in sides):
            return step
    return 0


def _other_languages(name: str, found: Sequence[str], languages: Sequence[str]) -> InputError:
    cause = f"its text is in {', '.join(found[:20])}, and the project's in {' and '.join(languages)}"
    return InputError.at(name, None, cause, "Upload it to a project of its languages")


def _parallel(name: str, codes: Sequence[str], pairs: Sequence[Pair], description: str) -> Parallel:
    if not pairs:
        raise InputError.at(name, None, "none of its entries is translated", "Choose another file")
    sides = [side_of(f"{name} ({code})", [pair[side] for pair in pairs]) for side, code in enumerate(codes)]
    return Parallel(sides, description)
