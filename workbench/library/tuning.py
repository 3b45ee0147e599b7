"""Tuning an aligner."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from alignment.engine.tuning.checkpoint import CheckpointFile
from alignment.engine.tuning.result import TuningResult
from alignment.engine.tuning.settings import F_OBJECTIVE, TuneSettings
from translation.engine.evalset import EvalSet
from translation.engine.settings import SHORT_NAMES, SYSTEMS, SystemSettings
from workbench.core.errors import InputError
from workbench.core.text import require_parallel
from workbench.library.arguments import (
    GivenPairs,
    Languages,
    PathLike,
    Sentences,
    calling,
    checked_settings,
    language_codes,
    path_of,
    text_of,
)
from workbench.library.html_tables import html_table
from workbench.library.link_arguments import GivenGold, GivenLinks, gold_of, links_of


@dataclass(frozen=True, repr=False)
class TuningOutcome:
    """Pass it to `align` as `weights`. It can be indexed and iterated by its evaluations' scores."""

    result: TuningResult  # all that the weights file holds, such as the `gain`

    @property
    def weights(self) -> dict[str, float]:
        return self.result.weights

    @property
    def score(self) -> float:
        """The objective's value with those weights."""
        return self.result.final_score

    def __len__(self) -> int:
        return len(self.result.scores)

    def __getitem__(self, index: int) -> float:
        return self.result.scores[index]

    def __iter__(self) -> Iterator[float]:
        return iter(self.result.scores)

    def __repr__(self) -> str:
        return f"<TuningOutcome: {self._headline}>"

    @property
    def _headline(self) -> str:
        result = self.result
        return f"{result.method}, {result.objective} from {result.untuned_score:.2f} to {self.score:.2f}"

    def save(self, path: PathLike) -> None:
        """Write the JSON file that `workbench align --weights` reads."""
        text = json.dumps(self.result.to_json(), indent=1)
        path_of(path, "path").write_text(f"{text}\n", encoding="utf-8")

    def to_records(self) -> list[dict[str, Any]]:
        return [
            {"evaluation": number, "score": score, "chosen": number == self.result.number}
            for number, score in enumerate(self, 1)
        ]

    def _repr_html_(self) -> str:
        verdict = self.result.gain.verdict if self.result.gain else ""
        weights = html_table([{"weight": name, "value": value} for name, value in self.weights.items()])
        return f"<p>{escape(self._headline)}. {escape(verdict)}</p>{weights}"


def tune(
    source: Sentences,
    target: Sentences,
    *,
    languages: Languages | None = None,
    method: str = "joint",
    objective: str = F_OBJECTIVE,
    gold: GivenGold | None = None,
    mert: Sequence[Sentences] | None = None,
    dev: Sequence[Sentences] | None = None,
    extra_links: GivenLinks | None = None,
    checkpoint: PathLike | None = None,
    threads: int | None = None,
    **settings: Any,
) -> TuningOutcome:
    """Search for the aligner's weights that give the best F-score or BLEU (Lambert et al. 2009).

    source, target, languages, extra_links: as for `align`.
    method: "joint", "neural" or "discriminative".
    objective: "f" for F on the `gold` links, or a kind of system for its BLEU, such as "pb" or "nb-graph".
    mert, dev: for BLEU, each (source, reference, ...). Systems are tuned on mert and scored on dev.
    checkpoint: a file that keeps every evaluation. Give it again to resume.
    settings: the options of `workbench tune`, such as `evaluations=40`.
    """
    from translation.engine.recipes import tune_aligner  # so that `align` loads no decoder
    from translation.engine.training import TrainingText

    with calling(threads):
        known = (TuneSettings.options() | SystemSettings.options()).keys() - {"system"}
        settings = checked_settings(settings, sorted(known), "tune")
        objective = SHORT_NAMES.get(objective, objective)
        if objective not in (F_OBJECTIVE, *SYSTEMS):
            raise InputError(
                f"objective must be one of {', '.join([F_OBJECTIVE, *SYSTEMS])}, not {objective!r}."
            )
        if objective == F_OBJECTIVE:
            _refuse_what_only_bleu_uses({"mert": mert, "dev": dev, **settings})
        chosen = TuneSettings.for_inputs(
            {"method": method, "objective": objective, **settings}, extra_links is not None
        )
        codes, bitext = language_codes(languages), GivenPairs.of(source, target, languages).bitext
        result = tune_aligner(
            TrainingText.of(bitext, codes),
            chosen,
            gold=gold_of(gold),
            mert=eval_set_of(mert, "mert", codes),
            dev=eval_set_of(dev, "dev", codes),
            system=SystemSettings.pick(settings),
            extra=None if extra_links is None else links_of(extra_links, "extra_links", bitext),
            checkpoint=None if checkpoint is None else CheckpointFile(path_of(checkpoint, "checkpoint")),
        )
        return TuningOutcome(result)


def _refuse_what_only_bleu_uses(given: Mapping[str, object]) -> None:
    for name, value in given.items():
        if value is not None and name not in TuneSettings.options():
            raise InputError(f'Tuning to F does not use {name}. Leave it out, or give objective="pb".')


def eval_set_of(texts: Sequence[Sentences] | None, name: str, languages: Languages) -> EvalSet | None:
    """A source and its references, tokenised like the training text."""
    if texts is None:
        return None
    if not isinstance(texts, tuple | list) or len(texts) < 2:
        raise InputError(f"{name} must be (source, reference), each a list of sentences or a path.")
    source, *references = (
        list(text_of(text, f"{name}[{side}]", languages[min(side, 1)]).corpus.lines())
        for side, text in enumerate(texts)
    )
    require_parallel([(f"{name}[{side}]", len(lines)) for side, lines in enumerate([source, *references])])
    if not source:
        raise InputError(f"{name} has no sentences. Give a few hundred.")
    return EvalSet(source, references)
