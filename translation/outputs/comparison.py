"""The outputs of one test set: as the metrics read them, as pages show them, and as judges see them."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from django.db.models import prefetch_related_objects
from django.urls import reverse

from translation.engine.common_form import BlindForm, CommonForm, Text, has_other_stops
from translation.engine.metrics.settings import ScoreSettings
from translation.outputs.models import Output, SegmentScores
from workbench.core.sentences import Sentence
from workbench.corpora.models import ParallelCorpus, TextForm
from workbench.corpora.storage import StoredText
from workbench.jobs.lineage import with_shared_lineage

TOKENIZERS = {
    "13a": "cut into words by sacrebleu's 13a",
    "none": "",
    "zh": "cut into characters by sacrebleu's zh",
    "char": "cut into characters",
}


class Comparison:
    """Each output is brought to the test set's form, and never the set to an output's."""

    def __init__(
        self, test_set: ParallelCorpus, outputs: Iterable[Output] | None = None, ignore_case: bool = False
    ) -> None:
        """`outputs` are all of the test set's, for a caller that has fetched them already.

        `ignore_case` gives a second view of the same outputs, which has scores of its own.
        """
        if outputs is None:
            outputs = with_shared_lineage(Output.objects.filter(test_set=test_set).select_related("job"))
        self.test_set = test_set
        self.outputs = sorted(outputs, key=lambda output: output.pk or 0)
        self.finished = [output for output in self.outputs if output.ready]
        self.ignore_case = ignore_case and not self.form.lowercase

    def get_absolute_url(self) -> str:
        return reverse("translation:comparison", args=[self.test_set.project_id, self.test_set.pk])

    @cached_property
    def uploaded(self) -> dict[str, dict[int, SegmentScores]]:
        """Other tools' scores, by the metric's name and then by the output's id."""
        prefetch_related_objects(self.finished, "segment_scores")
        found: dict[str, dict[int, SegmentScores]] = {}
        for output in self.finished:
            for scores in output.segment_scores.all():
                found.setdefault(scores.metric, {})[output.pk] = scores
        return found

    def ignoring_case(self) -> "Comparison":
        return Comparison(self.test_set, self.outputs, ignore_case=True)

    @property
    def has_references(self) -> bool:
        """Without any, outputs can be read and judged, but have no scores except uploaded ones."""
        return self.test_set.references > 0

    @property
    def form(self) -> CommonForm:
        """The test set's own, whatever the view."""
        return self._form_and_references[0]

    @property
    def reference_texts(self) -> list[Text]:
        return self._form_and_references[1]

    @cached_property
    def _form_and_references(self) -> tuple[CommonForm, list[Text]]:
        test_set = self.test_set
        return _read_references(
            test_set.text if test_set.ready else None,
            test_set.project.target_language,
            test_set.text_form != TextForm.RAW,
            test_set.lowercased,
            test_set.tokeniser,
        )

    @property
    def scored_form(self) -> CommonForm:
        return self.form._replace(lowercase=True) if self.ignore_case else self.form

    @property
    def score_settings(self) -> ScoreSettings:
        return self.scored_form.score_settings

    def storage_key(self, output: Output) -> str:
        """Ends the names of an output's stored scores.

        Version 0.1 stored them under the short key. It took 13a for most scripts without spaces, and missed
        tokenised Hindi and Urdu. A longer key passes over what it stored in those cases.
        """
        form = self.scored_form
        key = f"{'tokens' if form.tokenized else 'running'}-{'lower' if form.lowercase else 'cased'}"
        misread = output.is_tokenized != output.tokenized or self._has_other_stops
        return f"{key}-{form.tokenizer}" if misread or form.tokenizer in ("zh", "char") else key

    @cached_property
    def _has_other_stops(self) -> bool:
        return any(has_other_stops(text.lines) for text in self.reference_texts if text.tokenized)

    @property
    def description(self) -> str:
        """How the outputs are scored, for researchers."""
        if not self.has_references:
            return "The test set has no reference, so BLEU and its like cannot score its outputs."
        form = self.form
        words = "Outputs are scored " + ("in the test set's own tokens" if form.tokenized else "as raw text")
        if tokenizer := TOKENIZERS[form.tokenizer]:
            words += f", {tokenizer}"
        if form.lowercase:
            words += ", without case, because the test set is in lower case."
        else:
            words += ", without case." if self.ignore_case else ", with case."
        if any(output.is_tokenized != form.tokenized for output in self.finished):
            change = "Raw outputs are tokenised" if form.tokenized else "Tokenised outputs are detokenised"
            words += f" {change} first, so their files as they are would score otherwise."
        return words

    def lines(self, output: Output) -> list[str]:
        """An output as the metrics read it."""
        return _as_scored(self.scored_form, output.text)

    def reference_lines(self) -> list[list[str]]:
        """Each reference as the metrics read it."""
        return [_as_scored(self.scored_form, text) for text in self.reference_texts]

    def tokens(self, output: Output, rows: Sequence[int] | None = None) -> list[list[str]]:
        """The tokens that the analysis compares: of these rows of an output, or of all."""
        return self.tokens_of(output.text, rows)

    def tokens_of(self, text: Text, rows: Sequence[int] | None = None) -> list[list[str]]:
        lines = text.lines if rows is None else [text.lines[row] for row in rows]
        return self.form.tokens(lines, text.tokenized, self.ignore_case)

    def source(self, row: int) -> list[str]:
        return self.test_set.text.sides[0].sentence(row)

    def references(self, row: int) -> list[list[str]]:
        """The tokens of a row's references."""
        return [self.tokens_of(text, [row])[0] for text in self.reference_texts]

    def source_sentence(self, row: int) -> Sentence:
        return self.test_set.text.sentence(0, row)

    def sentence(self, output: Output, row: int) -> Sentence:
        """A row of an output as people read it, with the same tokens as `tokens` gives."""
        return self.line_sentence(output.lines[row], output.is_tokenized, *self.place(row))

    def reference_sentences(self, row: int) -> list[Sentence]:
        place = self.place(row)
        return [
            self.line_sentence(lines[row], tokenized, *place) for lines, tokenized in self.reference_texts
        ]

    def line_sentence(self, line: str, tokenized: bool, document: str = "", domain: str = "") -> Sentence:
        words = self.form.tokens([line], tokenized, self.ignore_case)[0]
        return Sentence.located(self.form.readable([line], tokenized)[0], words, document, domain)

    def place(self, row: int) -> tuple[str, str]:
        """A row's document and domain, each "" if it has none."""
        return self.test_set.text.documents[row], self.test_set.text.domains[row]

    def for_judges(self, outputs: Iterable[Output], form: BlindForm | None = None) -> "BlindView":
        """The texts of a campaign on these outputs. A campaign that is open already gives its own `form`."""
        return BlindView(self, form or BlindForm.of(self.form, [output.text for output in outputs]))


class BlindView:
    """A test set and its outputs as judges see them, in a form that tells nothing of any output's maker."""

    def __init__(self, comparison: Comparison, form: BlindForm) -> None:
        self.comparison, self.form = comparison, form

    def source_sentence(self, row: int) -> Sentence:
        return self.comparison.source_sentence(row)

    def sentence(self, output: Output, row: int) -> Sentence:
        return self._sentence(output.text, row)

    def reference_sentences(self, row: int) -> list[Sentence]:
        return [self._sentence(text, row) for text in self.comparison.reference_texts]

    def _sentence(self, text: Text, row: int) -> Sentence:
        return self.form.sentence(text.lines[row], text.tokenized, *self.comparison.place(row))


@lru_cache(maxsize=32)
def _read_references(
    stored: StoredText | None, language: str, tokenized: bool, lowercased: bool, version: int
) -> tuple[CommonForm, list[Text]]:
    """A test set's form and references. `stored` is None until the set has been imported."""
    files = [tuple(stored.original_lines(side)) for side in range(1, len(stored.sides))] if stored else []
    form = CommonForm.of(files, language, tokenized, lowercased, version)
    return form, [form.reference(lines) for lines in files]


@lru_cache(maxsize=32)
def _as_scored(form: CommonForm, text: Text) -> list[str]:
    """Kept, because each metric needs the same lines."""
    return form.lines(*text)
