"""Tracing a word of any linked output: its source words, the others' choices, and the training links."""

from functools import cached_property
from typing import Any

from django import forms

from alignment.browser.concordance import Concordance
from alignment.sets.models import AlignmentSet
from translation.engine.findings.choices import VERDICTS, Choice, Seen, other_forms
from translation.engine.findings.survey import Json
from translation.engine.markup import raw_of
from translation.findings.stored import LinkedSet, caught_up
from translation.outputs.comparison import Comparison
from translation.outputs.pointing import PointingForm
from workbench.core.errors import InputError
from workbench.core.sentences import Sentence
from workbench.corpora.models import CorpusPurpose, ParallelCorpus

LISTED_PARTNERS = 10
MOST_SOURCE_WORDS = 4  # that are looked up in the training corpus


class WordForm(PointingForm):
    """Which word to trace through the links."""

    alignment = forms.ModelChoiceField(
        AlignmentSet.objects.filter(corpus__purpose=CorpusPurpose.TRAINING).select_related(
            "job", "corpus__job"
        ),
        required=False,
        empty_label="The newest",
        help_text="The training corpus's links. By default the system's own, or else the project's newest",
    )

    @cached_property
    def alignment_set(self) -> AlignmentSet | None:
        if chosen := self.cleaned_data["alignment"] or (self.output.system and self.output.system.alignment):
            return chosen
        offered: Any = self.fields["alignment"]
        return next((own for own in offered.queryset if own.ready), None)

    @cached_property
    def corpus(self) -> ParallelCorpus | None:
        """Without links, the newest training corpus still tells which words are unseen."""
        if self.alignment_set:
            return self.alignment_set.corpus
        corpora = ParallelCorpus.of(self.project).filter(purpose=CorpusPurpose.TRAINING)
        return next((own for own in corpora if own.ready), None)

    @cached_property
    def _links(self) -> LinkedSet:
        return caught_up(Comparison(self.output.test_set))

    def _texts(self, number: int, row: int) -> dict[int, Sentence]:
        """The output's line and then the references', by their numbers in the survey."""
        comparison, survey = self._links.comparison, self._links.required_survey()
        texts = {number: self.output.text} | dict(
            zip(survey.references, comparison.reference_texts, strict=True)
        )
        return {
            own: Sentence.located(
                comparison.form.readable([text.lines[row]], text.tokenized)[0],
                survey.translations[own].words.tokens.sentence(row),
            )
            for own, text in texts.items()
        }

    def _source_places(self, row: int, source: Sentence, texts: dict[int, Sentence]) -> list[int]:
        """The source words behind the word that was asked for. The reference is the first that has words."""
        side, word = self.cleaned_data["side"], self.cleaned_data["word"] - 1
        output, *references = texts
        pointed = output if side == "output" else next((own for own in references if texts[own]), -1)
        if word >= len(source if side == "source" else texts.get(pointed, ())):
            raise InputError(f"The {side} of line {row + 1} has no word {word + 1}.")
        if side == "source":
            return [word]
        pairs = self._links.required_survey().translations[pointed].pairs(row)
        places = [one for one, other in pairs if other == word]
        if not places and side == "reference":
            raise InputError("That word of the reference is linked to no source word. Choose another.")
        return places

    def report(self) -> Json:
        survey, number = self._links.required_survey(), self._links.number(self.output)
        test_set, row = self.output.test_set, self.cleaned_data["line"] - 1
        if number is None:
            raise InputError(f"“{self.output}” is not linked yet. Its test set's likely errors show the job.")
        if row >= test_set.pairs:
            raise InputError(f"“{test_set}” has only {test_set.pairs:,} lines.")
        source, texts = test_set.text.sentence(0, row), self._texts(number, row)
        places, word = self._source_places(row, source, texts), self.cleaned_data["word"] - 1
        choice = Choice(survey, number, row, places)
        seen = [self._seen(source[place].text) for place in places[:MOST_SOURCE_WORDS] if self.corpus]
        verdict = choice.verdict(seen, self.project.target_language)
        source_raw, raws = raw_of(source), {own: raw_of(text) for own, text in texts.items()}
        survey.decorate(row, source_raw, list(raws.items()))
        return {
            "line": row + 1,
            "verdict": verdict,
            "verdict_label": VERDICTS[verdict],
            "source": {"raw": source_raw, "marked": places, "words": [source[at].text for at in places]},
            "translations": [
                {
                    **survey.members[own]._asdict(),
                    "raw": raws[own],
                    "marked": choice.places_in(own) if places else [word] * (own == number),
                }
                for own in raws
            ],
            "choices": choice.of_all() if places else [],
            "standard": choice.standard,
            "corpus": self.corpus and self.corpus.pk,
            "alignment": self.alignment_set and self.alignment_set.pk,
            "training": [
                own._asdict() | {"partners": own.partners and own.partners[:LISTED_PARTNERS]} for own in seen
            ],
        }

    def _seen(self, word: str) -> Seen:
        assert self.corpus
        text, partners = self.corpus.text.bitext, None
        occurrences = len(text.source.positions_of(word))
        if self.alignment_set:
            partners = Concordance(text, self.alignment_set.links, word, "source").summary()["partners"]
        forms = [] if occurrences else other_forms(word, text.source.words, self.project.source_language)
        return Seen(word, occurrences, forms, partners)
