"""A test set's lines beside their translations, as JSON, for the pages and the API."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from translation.engine.common_form import Text
from translation.outputs import scores
from translation.outputs.choosing import ViewForm
from translation.outputs.comparison import Comparison
from translation.outputs.error_classes import classes_of
from translation.outputs.models import Output
from translation.systems.translating import unit_records
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Corpus
from workbench.core.sentences import Sentence
from workbench.web.pagination import LazyRows

LISTED_CHARACTERS = 2000  # a page of several lines cuts each text after this many. One line is shown whole
LISTED_UNITS = 200


class Lines:
    """The lines of some outputs. For a page, `shorten` cuts long texts unless one line was asked for."""

    def __init__(
        self,
        view: ViewForm,
        outputs: Sequence[Output],
        shorten: bool = False,
        tokens: Mapping[Output, Corpus] | None = None,
    ) -> None:
        """`tokens` are those of any outputs for which the caller has loaded them already."""
        self.comparison: Comparison = view.comparison
        self.outputs = outputs
        self._asked = view.cleaned_data
        self._shorten = shorten and not self._asked["line"]
        metric = self._asked["metric"]
        self._sign = view.column.sign if view.column else 1
        self._scores = [scores.scores_of(self.comparison, output).get(metric) for output in outputs]
        # The error classes hold each text's tokens, which spares a page from loading the tokeniser.
        self._tokens = dict(tokens or {})
        for output in outputs:
            if output not in self._tokens and (own := classes_of(self.comparison, output)):
                self._tokens[output] = own.output
        first = next(filter(None, (classes_of(self.comparison, output) for output in outputs)), None)
        self._reference_tokens = (
            first.reference if first and len(self.comparison.reference_texts) == 1 else None
        )

    def rows(self) -> LazyRows:
        return LazyRows(self.ordered(), self.build)

    def ordered(self) -> Array:
        """The rows, in the order that was asked for. Those without a score come last."""
        rows, line = np.arange(self.comparison.test_set.pairs), self._asked["line"]
        if line:
            return rows[line - 1 : line]
        keys = self._sort_keys(self._asked["order"])
        return rows if keys is None else np.argsort(np.ma.filled(keys, np.inf), kind="stable")

    def _sort_keys(self, order: str) -> np.ma.MaskedArray | None:
        known = [score.sentences for score in self._scores if score]
        if order == "line" or not known:
            return None
        quality = np.ma.masked_invalid(known) * self._sign  # by output and row; higher is better
        if order in ("gain", "loss"):
            if len(known) < max(2, len(self.outputs)):
                return None
            gains = quality[1:].mean(axis=0) - quality[0]  # the first output is the baseline
            return -gains if order == "gain" else gains
        if order == "differing":
            return quality.min(axis=0) - quality.max(axis=0)
        return quality.mean(axis=0) * (1 if order == "worst" else -1)

    def build(self, row: int) -> dict[str, Any]:
        source = self.comparison.source_sentence(row)
        references = [
            self._read(text, row, self._reference_tokens) for text in self.comparison.reference_texts
        ]
        source_words, source_raw = self._shown(source)
        return {
            "line": row + 1,
            "document": source.document,
            "domain": source.domain,
            "source": source_words,
            "source_raw": source_raw,
            "references": [words for words, _ in references],
            "references_raw": [raw for _, raw in references],
            "translations": [
                self._translation(output, score, row)
                for output, score in zip(self.outputs, self._scores, strict=True)
            ],
        }

    def _translation(self, output: Output, score: scores.AnyScore | None, row: int) -> dict[str, Any]:
        words, raw = self._read(output.text, row, self._tokens.get(output))
        value = float(score.sentences[row]) if score else np.nan
        units = unit_records(output.derivations, row) if output.derivations else None
        return {
            "output": output.pk,
            "name": output.name,
            "tokens": words,
            "raw": raw,
            "score": None if np.isnan(value) else value,
            "units": units[:LISTED_UNITS] if units and self._shorten else units,
        }

    def _read(self, text: Text, row: int, tokens: Corpus | None) -> tuple[list[str], dict[str, Any]]:
        """`tokens` are the text's, if they are stored. Of a long line, little more is read than is shown."""
        line = text.lines[row][: 2 * LISTED_CHARACTERS] if self._shorten else text.lines[row]
        if tokens is None or line != text.lines[row]:
            return self._shown(self.comparison.line_sentence(line, text.tokenized))
        raw = self.comparison.form.readable([line], text.tokenized)[0]
        return self._shown(Sentence.located(raw, tokens.sentence(row)))

    def _shown(self, sentence: Sentence) -> tuple[list[str], dict[str, Any]]:
        """The tokens, and the raw `text` with each token's range in it and whether it was `cut`."""
        text, tokens = sentence.raw, sentence.tokens
        if cut := self._shorten and len(text) > LISTED_CHARACTERS:
            tokens = tuple(token for token in tokens if token.end <= LISTED_CHARACTERS)
            text = text[: tokens[-1].end if tokens else LISTED_CHARACTERS]
        ranges = [(token.start, token.end) for token in tokens]
        return [token.text for token in tokens], {"text": text, "ranges": ranges, "cut": cut}
