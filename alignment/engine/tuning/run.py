"""A tuning run, one evaluation at a time."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from alignment.engine.discriminative.aligner import Aligner
from alignment.engine.discriminative.weights import FEATURES, MAX_WEIGHT, Weights
from alignment.engine.gold import join_gold
from alignment.engine.links import Gold, Links
from alignment.engine.scores import score_links
from alignment.engine.tuning.checkpoint import Checkpoint
from alignment.engine.tuning.history import Evaluation, best_evaluation
from alignment.engine.tuning.settings import F_OBJECTIVE, TuneSettings
from alignment.engine.tuning.spsa import Problem, Trial, next_point
from workbench.core.corpus import MAX_TRAINING_WORDS, Bitext
from workbench.core.errors import InputError
from workbench.core.progress import note, stage, steps

Objective = Callable[[Links], float]  # from the links of the training text to a score from 0 to 100

F_GAIN, BLEU_GAIN = 8.0, 25.0  # BLEU moves less than F does


class Tuning:
    """The fixed part of a run. All that changes is the history, which the caller keeps.

    Gold sentences join the aligner's text, but `objective` gets links for the pairs of `text` alone. It must
    be given unless the objective is F, and must always give the same links the same score. `extra` holds
    another aligner's links for the rows of `text`, or for all those of `join_gold(text, gold)`.
    """

    def __init__(
        self,
        text: Bitext,
        settings: TuneSettings,
        *,
        gold: Gold | None = None,
        objective: Objective | None = None,
        extra: Links | None = None,
    ) -> None:
        if (objective is None) != (settings.objective == F_OBJECTIVE):
            raise ValueError(f"{settings.objective!r} does not name the objective that was given")
        self.settings, self.gold, self.objective, self.extra = settings, gold, objective, extra
        self.pairs = len(text)
        self.joined = join_gold(text, gold)
        self.start = Weights.untuned(settings.aligner, extra is not None)
        if not self.joined.text.usable.any():
            raise InputError(f"No pair has 1 to {MAX_TRAINING_WORDS} words on each side. Give parallel text.")
        if objective is None:
            self._require_gold()

    @cached_property
    def aligner(self) -> Aligner:
        return Aligner(self.joined.text, self.settings.features, self.extra)

    @property
    def inputs(self) -> dict[str, object]:
        """All that the evaluations depend on, apart from what lies inside `objective`."""
        links = [self.gold and self.gold.links.digest, self.extra.digest if self.extra else None]
        rows = [self.pairs, *self.joined.rows.tolist()]
        settings = self.settings.record() | {"evaluations": None}
        return {"text": self.joined.text.digest, "rows": rows, "links": links, "settings": settings}

    def run(self, checkpoint: Checkpoint | None = None) -> list[Evaluation]:
        """Make all the evaluations, or those that the checkpoint lacks."""
        history = checkpoint.load()[: self.settings.evaluations] if checkpoint else []
        for _ in steps(range(len(history), self.settings.evaluations)):
            history.append(self.evaluate_next(history))
            if checkpoint:
                checkpoint.save(history)
        return history

    def evaluate_next(self, history: Sequence[Evaluation]) -> Evaluation:
        """The evaluation that follows these. The first one is of the untuned weights."""
        if not history and (left_out := int((~self.joined.text.usable).sum())):
            note(f"Left out {left_out:,} pairs with an empty side or more than {MAX_TRAINING_WORDS} words.")
        weights, number = self._next_weights(history), len(history) + 1
        with stage(f"Evaluation {number} of {self.settings.evaluations}", 1):
            evaluation = self._evaluate(weights, history)
        best = best_evaluation([*history, evaluation])["score"]
        note(f"Evaluation {number}: {self.settings.objective} {evaluation['score']:.2f}, best {best:.2f}")
        return evaluation

    def _next_weights(self, history: Sequence[Evaluation]) -> Weights:
        names, settings = list(self.start.values), self.settings
        problem = Problem(
            start=list(self.start.values.values()),
            lowest=[FEATURES[name].lowest for name in names],
            highest=MAX_WEIGHT,
            gain=F_GAIN if self.objective is None else BLEU_GAIN,
            seed=settings.seed,
            two_sided=settings.two_sided,
        )
        trials = (
            Trial(np.array([past["weights"][name] for name in names]), past["score"] / 100)
            for past in history
        )
        return Weights(dict(zip(names, next_point(problem, trials).tolist(), strict=True)), settings.aligner)

    def _evaluate(self, weights: Weights, history: Sequence[Evaluation]) -> Evaluation:
        if self.objective is None:
            links = on_gold = self.aligner.align(weights, self.joined.rows)
        else:
            with stage("", 0.2):
                joined = self.aligner.align(weights)
            links, on_gold = joined.select(np.arange(self.pairs)), joined.select(self.joined.rows)
        gold = score_links(on_gold, self.gold.links)._asdict() if self.gold else {}
        known = {past["digest"]: past["score"] for past in history}
        if links.digest in known:
            score = known[links.digest]
        else:
            with stage("", 1):
                score = gold["f"] if self.objective is None else float(self.objective(links))
        return Evaluation(weights=dict(weights.values), score=score, gold=gold or None, digest=links.digest)

    def _require_gold(self) -> None:
        if self.gold is None or not self.gold.links.sure.any():
            raise InputError("Tuning to F needs gold pairs with at least one Sure link. Give gold links.")
        if self.extra is not None and (missing := int((self.joined.rows >= len(self.extra)).sum())):
            raise InputError(
                f"The extra links do not cover {missing:,} of the gold pairs, so F cannot weigh them. "
                "Have the other aligner link the gold sentences too, after the training text."
            )
