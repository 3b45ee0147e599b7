"""Finding what systems omitted, added, left untranslated or changed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, overload

from translation.engine.findings import analysis as engine
from translation.engine.findings.glossary import entries_of, read_glossary
from translation.engine.findings.settings import JOINT, KINDS, AlignerChoice
from workbench.core.errors import InputError
from workbench.core.formats.sides import File
from workbench.core.formats.text_tables import ColumnLanguage
from workbench.core.sentences import Sentence
from workbench.core.text import require_parallel
from workbench.library.arguments import (
    GivenPairs,
    Languages,
    PathLike,
    Sentences,
    calling,
    file_at,
    is_path,
    language_codes,
    lines_of,
    listed,
    text_of,
)
from workbench.library.html_tables import html_table

Record = dict[str, Any]


class Findings(Sequence[Record]):
    """A record for each output and line, as `workbench analyze --jsonl` prints them."""

    def __init__(self, analysis: engine.Analysis) -> None:
        self._analysis, self._survey = analysis, analysis.survey
        self._all = [*self._survey.outputs, *self._survey.references]
        self.misfits = analysis.misfits

    def __len__(self) -> int:
        return len(self._survey.outputs) * len(self._analysis.source)

    @overload
    def __getitem__(self, index: int) -> Record: ...

    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...

    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        return self._analysis.record(*divmod(range(len(self))[index], len(self._analysis.source)))

    def to_records(self) -> list[Record]:
        return list(self)

    def counts(self) -> list[Record]:
        """Each translation's findings by kind, with intervals, and tests against the first output."""
        return self._survey.counts(self._all, baseline=0)

    def term(self, phrase: str) -> list[Record]:
        """How each translation rendered a source word or phrase, and how often."""
        return self._survey.term(self._survey.find(phrase), self._all)

    def disputed_terms(self) -> list[Record]:
        """The terms on which the outputs differ most."""
        return self._survey.disputed(self._survey.outputs)

    def inconsistent_terms(self) -> list[Record]:
        """The terms that an output renders in several ways within a document."""
        return self._survey.unsteady(self._survey.outputs)

    def term_accuracy(self) -> list[Record]:
        """Each translation's accuracy on the glossary, with all of its `misses`."""
        if not (check := self._analysis.glossary):
            raise InputError("Term accuracy needs a glossary. Give one to `analyze`.")
        return [
            own | {"misses": [check.describe(number, use) for use in check.missed(number)]}
            for number, own in zip(self._all, check.accuracy(self._all), strict=False)
        ]

    def save_html(self, path: PathLike) -> None:
        """Write the report that `workbench analyze --out` does."""
        from translation.findings.standalone import report_html

        Path(path).write_text(report_html(self._analysis, "the source"), encoding="utf-8")

    def _repr_html_(self) -> str:
        return html_table(
            [
                {"": own["name"]}
                | {KINDS[kind].plural: cell["count"] for kind, cell in own["findings"].items()}
                for own in self.counts()
            ]
        )


def analyze(
    source: Sentences,
    *outputs: Sentences | Mapping[str, Sentences],
    languages: Languages | None = None,
    reference: Sentences | None = None,
    references: Iterable[Sentences] = (),
    method: str | None = None,
    encoder: str | None = None,
    corpus: tuple[Sentences, Sentences] | None = None,
    documents: PathLike | Iterable[str] | None = None,
    glossary: PathLike | Mapping[str, str] | Iterable[tuple[str, str]] | None = None,
    threads: int | None = None,
) -> Findings:
    """Link a source to each system's output, and find likely omissions, additions and other errors.

    outputs: each the sentences of one system or the path of its file, or a mapping from names to those.
    languages: the two codes, if the strings are raw text. Without them, strings are tokenised.
    reference, references: one reference or several. None is needed.
    method: "neural", the default, or "joint", which learns from these texts and from any `corpus`.
    documents: each line's document, within which terms should be consistent.
    glossary: source terms with their translations, or a file of them.
    """
    with calling(threads):
        settings = AlignerChoice.pick({"method": method, "encoder": encoder})
        if corpus is not None and settings.method != JOINT:
            raise InputError('Only joint learns from a corpus. Give method="joint", or no corpus.')
        codes = language_codes(languages)
        sentences = _sentences(source, "source", codes[0])
        if documents is not None:
            names = [label.split("\t")[-1].strip() for label in lines_of(documents, "documents")]
            require_parallel([("source", len(sentences)), ("documents", len(names))])
            sentences = [replace(own, document=name) for own, name in zip(sentences, names, strict=True)]
        given = ([] if reference is None else [reference]) + listed(references, "references", "references")
        return Findings(
            engine.analyze(
                sentences,
                {name: _sentences(text, name, codes[1]) for name, text in _named(outputs).items()},
                [_sentences(text, f"reference {number}", codes[1]) for number, text in enumerate(given, 1)],
                codes,
                settings,
                None if corpus is None else GivenPairs.of(*corpus, languages).bitext,
                () if glossary is None else entries_of(_term_pairs(glossary, codes), codes),
            )
        )


def _sentences(sentences: Sentences, name: str, language: str) -> list[Sentence]:
    text = text_of(sentences, name, language)
    return list(map(text.sentence, range(len(text))))


def _named(outputs: Iterable[Any]) -> dict[str, Sentences]:
    named: dict[str, Sentences] = {}
    for number, output in enumerate(outputs, 1):
        if not isinstance(output, Mapping):
            output = {Path(output).name if is_path(output) else f"output {number}": output}
        for name, text in output.items():
            if str(name) in named:
                raise InputError(f"Two outputs are named {name!r}. Give a mapping from names to outputs.")
            named[str(name)] = text
    return named


def _term_pairs(glossary: Any, codes: Languages) -> list[tuple[str, str]]:
    if is_path(glossary):
        path = file_at(glossary, "glossary")
        return read_glossary(
            File(str(path), path.read_bytes()), [ColumnLanguage(code, [code]) for code in codes]
        )
    pairs = listed(glossary.items() if isinstance(glossary, Mapping) else glossary, "glossary", "pairs")
    for pair in pairs:
        match pair:
            case (str(), str()):
                continue
        raise InputError(f"glossary must hold pairs of a source term and its translation, not {pair!r:.80}.")
    return pairs
