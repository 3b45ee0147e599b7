"""Analysing outputs that are plain sentences, as the command and the library do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from translation.engine.findings.finding import Finder, Marks, TokenRun
from translation.engine.findings.glossary import GlossaryEntry
from translation.engine.findings.linking import link_translations
from translation.engine.findings.settings import KINDS, AlignerChoice
from translation.engine.findings.survey import GlossaryCheck, Member, Survey, reference_members
from translation.engine.findings.translations import Words
from translation.engine.misfits import Misfit, MisfitCheck
from workbench.core.corpus import Bitext, Corpus
from workbench.core.errors import InputError
from workbench.core.progress import note
from workbench.core.sentences import Sentence
from workbench.core.text import require_parallel

Text = Sequence[Sentence]

SCORED_KINDS = ("missing", "added")  # which have a score for every word and line
FAINTEST = 0.005  # a word with a lower score is not listed
DECIMALS = 5


@dataclass(frozen=True, eq=False)
class Analysis:
    survey: Survey  # the outputs come first among its translations, in their given order
    languages: tuple[str, str]
    source: Text
    translations: Sequence[Text]
    misfits: Mapping[str, Sequence[Misfit]]  # by output
    glossary: GlossaryCheck | None

    def record(self, number: int, row: int) -> dict[str, Any]:
        """An output's line as JSON. Ranges count the code points of the raw source, or of the raw output."""
        record: dict[str, Any] = {"output": self.survey.members[number].name, "line": row + 1}
        for kind, marks in self.survey.finder.findings(number).items():
            sentence = (self.source if KINDS[kind].side == "source" else self.translations[number])[row]
            record[kind] = list(_spans(marks, row, sentence))
            if kind in SCORED_KINDS:
                record[f"{kind}_score"] = round(float(marks.line_scores[row]), DECIMALS)
        return record

    def records(self) -> Iterator[dict[str, Any]]:
        return (self.record(number, row) for number in self.survey.outputs for row in range(len(self.source)))


def _spans(marks: Marks, row: int, sentence: Sentence) -> Iterator[dict[str, Any]]:
    """The line's findings, which are `likely`, and then each other token in doubt, both by falling score."""
    findings = marks.in_line(row) if marks.counts[row] else []
    covered = {place for run in findings for place in range(run.start, run.stop)}
    doubts = [
        TokenRun(place, place + 1, score)
        for place, score in enumerate(marks.scores_in(row).tolist())
        if score >= FAINTEST and place not in covered
    ]
    for run in sorted([*findings, *doubts], key=lambda run: (run.start not in covered, -run.score)):
        start, end = sentence[run.start].start, sentence[run.stop - 1].end
        yield {
            "start": start,
            "end": end,
            "text": sentence.raw[start:end],
            "score": round(run.score, DECIMALS),
            "likely": run.start in covered,
        }


def analyze(
    source: Text,
    outputs: Mapping[str, Text],
    references: Sequence[Text],
    languages: tuple[str, str],
    settings: AlignerChoice,
    training: Bitext | None = None,
    glossary: Sequence[GlossaryEntry] = (),
) -> Analysis:
    """Check that the named outputs fit the source, link them, and set each among the others.

    A language may be "" if it is not known. `training` is further text for `joint` to learn from.
    """
    if not any(source):
        raise InputError("The source has no words. Give one sentence on each line.")
    if not outputs:
        raise InputError("There is no output to analyse. Give at least one.")
    members = [Member(name, number) for number, name in enumerate(outputs)]
    members += reference_members(len(references))
    translations = [*outputs.values(), *references]
    misfits = _misfits(source, outputs, references)
    if len(translations) == 1:
        note("Changed numbers are sought only beside a reference or another output.")
    tokens = _tokens(source)
    named = [(member.name, _tokens(text)) for member, text in zip(members, translations, strict=True)]
    linked = list(link_translations(tokens, named, languages[1], settings, training))
    finder = Finder(Words.of(tokens, languages[0]), linked, settings.method)
    survey = Survey(finder, members, [sentence.document for sentence in source])
    check = GlossaryCheck(survey, glossary) if glossary else None
    return Analysis(survey, languages, source, translations, misfits, check)


def _misfits(
    source: Text, outputs: Mapping[str, Text], references: Sequence[Text]
) -> dict[str, list[Misfit]]:
    """They are noted at once, since linking takes a while."""
    sizes = [(f"reference {number}", len(text)) for number, text in enumerate(references, 1)]
    require_parallel([("the source", len(source)), *sizes])
    check = MisfitCheck(_lines(source), list(map(_lines, references)))
    misfits = {}
    for name, text in outputs.items():
        check.require_length(name, _lines(text), "the source")
        misfits[name] = check(_lines(text))
        for misfit in misfits[name]:
            note(f"{name}: {misfit}")
    return misfits


def _lines(text: Text) -> list[str]:
    return [sentence.raw for sentence in text]


def _tokens(text: Text) -> Corpus:
    return Corpus.from_sentences(sentence.words for sentence in text)
