"""The outputs of one test set, in the one form in which they are scored, shown and judged."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from translation.engine.common_form import CommonForm, is_lowercase, looks_tokenized
from translation.outputs.models import Output
from workbench.corpora.models import ParallelCorpus, TextForm
from workbench.jobs.lineage import with_shared_lineage

_in_form = lru_cache(maxsize=32)(CommonForm.lines)  # each metric of each output needs the same lines


class Comparison:
    """The form follows the outputs: one in lower case turns all, and one of raw text does likewise."""

    def __init__(self, test_set: ParallelCorpus, outputs: Iterable[Output] | None = None) -> None:
        """`outputs` are all of the test set's, for a caller that has fetched them already."""
        if outputs is None:
            outputs = with_shared_lineage(Output.objects.filter(test_set=test_set).select_related("job"))
        self.test_set = test_set
        self.outputs = sorted(outputs, key=lambda output: output.pk or 0)
        self.finished = [output for output in self.outputs if output.ready]

    @cached_property
    def form(self) -> CommonForm:
        return CommonForm(
            self.test_set.project.target_language,
            tokenized=self._set_is_tokenized and all(output.tokenized for output in self.outputs),
            lowercase=self._set_is_lowercase or any(output.lowercase for output in self.outputs),
        )

    @property
    def _set_is_tokenized(self) -> bool:
        return self.test_set.text_form != TextForm.RAW

    @property
    def _set_is_lowercase(self) -> bool:
        """References in lower case count, whatever the source's case."""
        test_set = self.test_set
        return test_set.lowercased or (test_set.ready and is_lowercase(test_set.text.sides[1].words))

    @property
    def description(self) -> str:
        """The form and its reasons, for researchers: it may name an output."""
        if self.form.tokenized:
            words = "All outputs are scored and shown in the test set's own tokens"
        else:
            scheme = self.form.score_settings.tokenize
            words = f"All outputs are scored as raw text ({scheme}) and shown through one tokeniser"
        if self.form.lowercase:
            lower = (f"“{output}”" for output in self.outputs if output.lowercase)
            cause = "the test set" if self._set_is_lowercase else next(lower)
            words += f", without case, because {cause} is in lower case."
        else:
            words += ", with case."
        if not self.form.tokenized and any(output.tokenized for output in self.outputs):
            words += (
                " Tokenised outputs are detokenised first, so their files as they are would score otherwise."
            )
        return words

    def lines(self, output: Output) -> list[str]:
        """An output as the metrics read it."""
        return list(_in_form(self.form, tuple(output.lines), output.tokenized))

    def reference_lines(self) -> list[list[str]]:
        return [
            list(_in_form(self.form, tuple(lines), tokenized)) for lines, tokenized in self.reference_files
        ]

    @cached_property
    def reference_files(self) -> list[tuple[list[str], bool]]:
        """Each one's lines, and whether they are tokens. A raw source may come with tokenised references."""
        files = map(self.test_set.text.original_lines, range(1, self.test_set.references + 1))
        return [(lines, self._set_is_tokenized or looks_tokenized(lines, otherwise=False)) for lines in files]

    def tokens(self, output: Output, rows: Sequence[int] | None = None) -> list[list[str]]:
        """An output's tokens as people see them: of these rows, or of all."""
        lines = output.lines if rows is None else [output.lines[row] for row in rows]
        return self.form.tokens(lines, output.tokenized)

    def source(self, row: int) -> list[str]:
        return self.test_set.text.sides[0].sentence(row)

    def references(self, row: int) -> list[list[str]]:
        """The tokens of a row's references, in the outputs' form."""
        return [self.form.tokens([lines[row]], tokenized)[0] for lines, tokenized in self.reference_files]
