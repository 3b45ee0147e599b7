"""Scoring translations."""

from collections.abc import Sequence
from typing import Any

from translation.engine.metrics.scoring import Measurement, score_outputs
from translation.engine.metrics.settings import ScoreSettings
from translation.engine.metrics.significance import Difference, paired_bootstrap
from translation.engine.metrics.table import METRICS
from translation.engine.misfits import MisfitCheck
from workbench.core.errors import InputError
from workbench.core.progress import note
from workbench.library.arguments import Sentences, calling, is_path, lines_of, listed
from workbench.library.html_tables import html_table


class OutputScores(dict[str, Measurement]):
    """Each metric's result by name, with `score`, `interval`, `signature` and `sentence_scores()`."""

    def against(self, baseline: "OutputScores") -> dict[str, Difference]:
        """Test each score against another output's, on the same references, by Koehn's paired bootstrap."""
        if not isinstance(baseline, OutputScores):
            raise InputError(f"baseline must be a result of score, not {type(baseline).__name__}.")
        shared = [name for name in self if name in baseline]
        for name in shared:
            own, other = self[name], baseline[name]
            if (own.signature, len(own.statistics)) != (other.signature, len(other.statistics)):
                raise InputError(
                    "The two outputs were not scored alike. Give the same references and settings."
                )
        return {name: paired_bootstrap(self[name].resampled, baseline[name].resampled) for name in shared}

    def to_records(self) -> list[dict[str, Any]]:
        return [
            {"metric": name, "score": own.score, "signature": own.signature} for name, own in self.items()
        ]

    def _repr_html_(self) -> str:
        return html_table(
            [record | {"metric": METRICS[record["metric"]].label} for record in self.to_records()]
        )


def score(
    output: Sentences,
    *references: Sentences,
    metrics: Sequence[str] | None = None,
    language: str | None = None,
    tokenize: str | None = None,
    lowercase: bool = False,
    threads: int | None = None,
) -> OutputScores:
    """Score a system's translations against one or more references. BLEU, chrF and TER equal sacrebleu's.

    output, references: each the sentences of one whole text, or the path of a file with one on each line.
    metrics: some of "bleu", "chrf", "ter", "nist", "wer" and "per"; all by default.
    language: the references' code, such as "ja", which chooses the tokeniser. Without it their script does.
    tokenize: a tokeniser of your own choice: "13a", "intl", "zh", "char", or "none" for tokenised text.
    lowercase: compare without case.
    """
    with calling(threads):
        settings = ScoreSettings.pick({"language": language, "tokenize": tokenize, "lowercase": lowercase})
        lines = lines_of(output, "output")
        texts = [
            _reference(own, f"reference {number}", len(lines)) for number, own in enumerate(references, 1)
        ]
        (measured,) = score_outputs(
            [lines], texts, settings, [metrics] if isinstance(metrics, str) else metrics
        )
        for misfit in MisfitCheck(None, texts)(lines):
            note(f"output: {misfit}")
        return OutputScores(measured)


def _reference(sentences: Sentences, name: str, output_lines: int) -> list[str]:
    """sacrebleu takes a list of references. Here that would pass for sentences as lists of tokens."""
    if is_path(sentences):
        return lines_of(sentences, name)
    rows = listed(sentences, name, "sentences")
    lines = lines_of(rows, name)
    whole_texts = all(isinstance(row, list | tuple) and len(row) == output_lines for row in rows)
    if whole_texts and any(" " in token for row in rows for token in row):
        raise InputError(
            f"{name} holds lists of sentences. Give each reference as an argument of its own: "
            "score(output, *references)."
        )
    return lines
