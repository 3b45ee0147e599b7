"""A glossary, and how far a translation follows it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import regex

from translation.engine.findings.phrases import Index, Span, index_of, linked_places
from translation.engine.findings.translations import LinkedTranslation, Words, lemma_of
from translation.engine.misfits import HAS_UNSPACED
from workbench.core.errors import InputError
from workbench.core.formats.reading import read_files
from workbench.core.formats.sides import File
from workbench.core.formats.text_tables import ColumnLanguage, ColumnSettings
from workbench.core.languages import fold_case
from workbench.core.sentences import sentences_of

MAX_ENTRIES = 20_000
MAX_TERM_CHARACTERS = 200
HEADERS = (("term", "source term"), ("target term",))  # besides those of any parallel text
HANGUL = regex.compile(r"\p{Hangul}")  # Korean writes a noun's particles onto it


class Wording(NamedTuple):
    text: str
    lemmas: Sequence[str]


class GlossaryEntry(NamedTuple):
    source: Wording
    targets: Sequence[Wording]  # any of them is right


class TermUse(NamedTuple):
    """An occurrence of an entry's source term."""

    entry: GlossaryEntry
    span: Span


def read_glossary(
    file: File, languages: Sequence[ColumnLanguage], encoding: str = "utf-8"
) -> list[tuple[str, str]]:
    """The source and target terms in any file that holds parallel text, such as TSV, CSV, xlsx or TMX."""
    languages = [
        ColumnLanguage(code, [*names, *headers])
        for (code, names), headers in zip(languages, HEADERS, strict=True)
    ]
    source, *targets = read_files([file], languages, ColumnSettings(), encoding, needs_target=False).sides
    if not targets:
        remedy = "Put a source term and its translation on each line, with a tab between them"
        raise InputError.at(file.name, None, "it holds one language only", remedy)
    return [pair for target in targets for pair in zip(source.lines, target.lines, strict=True)]


def entries_of(
    pairs: Iterable[tuple[str, str]], languages: Sequence[str], tokenized: bool = False
) -> list[GlossaryEntry]:
    """A source term that is given twice may be translated in either way. A language may be ""."""
    pairs = [(one.strip(), other.strip()) for one, other in pairs if one.strip() and other.strip()]
    if not 0 < len(pairs) <= MAX_ENTRIES:
        raise InputError(f"A glossary has from 1 to {MAX_ENTRIES:,} entries, and this has {len(pairs):,}.")
    if long := next((term for pair in pairs for term in pair if len(term) > MAX_TERM_CHARACTERS), None):
        raise InputError(f"A term has at most {MAX_TERM_CHARACTERS} characters. “{long[:40]}…” has more.")
    sources, targets = map(_wordings, zip(*dict.fromkeys(pairs), strict=True), languages, [tokenized] * 2)
    entries: dict[str, GlossaryEntry] = {}
    for source, target in zip(sources, targets, strict=True):
        known = entries.get(key := fold_case(source.text), GlossaryEntry(source, []))
        entries[key] = GlossaryEntry(known.source, [*known.targets, target])
    return list(entries.values())


def _wordings(terms: Sequence[str], language: str, tokenized: bool) -> list[Wording]:
    return [
        Wording(sentence.raw, [lemma_of(word, language) for word in sentence.words])
        for sentence in sentences_of(terms, None if tokenized or not language else language)
    ]


def _in_source(index: Index, term: Wording) -> list[Span]:
    """A source term inside a longer word may mean something else, so only a Korean ending may follow it."""
    return index.find_inside(term.text, at_start=True) if HANGUL.search(term.text) else index.find(*term)


def _in_translation(index: Index, term: Wording) -> list[Span]:
    """Where spaces do not show words, it is only the tokeniser's guess that 中央银行 is one, and not two."""
    runs_on = HANGUL.search(term.text) or HAS_UNSPACED.search(term.text)
    return index.find_inside(term.text) if runs_on else index.find(*term)


def uses_of(entries: Iterable[GlossaryEntry], source: Words) -> list[TermUse]:
    """In the order of the text. Where terms overlap, as “bank” and “central bank” do, the longer counts."""
    index = index_of(source)
    found = [TermUse(entry, span) for entry in entries for span in _in_source(index, entry.source)]
    taken: set[int] = set()
    uses = []
    for use in sorted(found, key=lambda use: use.span.start - use.span.stop):
        if taken.isdisjoint(places := range(*use.span)):
            taken.update(places)
            uses.append(use)
    return sorted(uses, key=lambda use: use.span)


def misses_of(uses: Sequence[TermUse], source: Words, translation: LinkedTranslation) -> list[TermUse]:
    """The uses whose line lacks the entry's translation, in any form.

    A translation that stands once serves one use. Links only tell which, so a wrong link changes no count.
    """
    index, words = index_of(translation.words), translation.words
    by_entry = defaultdict[str, list[TermUse]](list)
    for use in uses:
        by_entry[use.entry.source.text].append(use)
    missed = []
    for own in by_entry.values():
        offered = defaultdict[int, set[int]](set)  # by line: where the entry's translations stand
        counts = defaultdict[int, int](int)
        for span in sorted(
            {span for target in own[0].entry.targets for span in _in_translation(index, target)}
        ):
            row = int(words.rows[span.start])
            places = {place - int(words.tokens.offsets[row]) for place in range(*span)}
            counts[row] += offered[row].isdisjoint(places)
            offered[row] |= places
        by_line = defaultdict[int, list[TermUse]](list)
        for use in own:
            by_line[int(source.rows[use.span.start])].append(use)
        for row, wanted in by_line.items():
            if 0 < counts[row] < len(wanted):
                wanted.sort(
                    key=lambda use: offered[row].isdisjoint(linked_places(source, translation, use.span))
                )
            missed += wanted[counts[row] :]
    return sorted(missed, key=lambda use: use.span)
