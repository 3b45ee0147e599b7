"""A tuning run: the search, then the confirmation of its best points."""

from collections.abc import Mapping, Sequence

import numpy as np

from alignment.engine.gold import join_gold
from alignment.engine.links import Gold, Links
from alignment.engine.scores import score_links
from alignment.engine.statistics import link_statistics
from alignment.engine.tuning.checkpoint import Checkpoint
from alignment.engine.tuning.history import Evaluation, Finalist, RunState, best_evaluation
from alignment.engine.tuning.objective import FObjective, Objective
from alignment.engine.tuning.point_search import search_for
from alignment.engine.tuning.result import TuningResult, tuning_result
from alignment.engine.tuning.settings import CONFIRMED, F_OBJECTIVE, TuneSettings
from workbench.core.compute.arrays import Array
from workbench.core.corpus import MAX_ALIGNED_WORDS, Bitext
from workbench.core.errors import InputError
from workbench.core.progress import note, skip, stage, tracked

FRESH_SEEDS_FROM = 10_000  # above the run's own seed, and so apart from the seeds of a study's systems


def tune(
    text: Bitext,
    settings: TuneSettings,
    *,
    gold: Gold | None = None,
    objective: Objective | None = None,
    extra: Links | None = None,
    checkpoint: Checkpoint | None = None,
) -> TuningResult:
    """Search for an aligner's best weights on a tokenised text.

    gold: the pairs that F is measured on. Their sentences join the aligner's text, and teach it nothing.
    objective: scores the links of `text` alone. It must be given unless the settings' objective is F.
    extra: another aligner's links, for the rows of `text` or for all those of `join_gold(text, gold)`.
    checkpoint: keeps each evaluation, and gives back those of an earlier attempt.
    """
    run = _Run(text, settings, gold, objective, extra, checkpoint)
    confirming = settings.choose == CONFIRMED
    with stage("", settings.evaluations / settings.scorings):
        run.search_all()
    if confirming:
        run.confirm()
    result = tuning_result(settings, run.state, confirming)
    if result.gain:
        note(result.gain.verdict)
    return result


class _Run:
    def __init__(
        self,
        text: Bitext,
        settings: TuneSettings,
        gold: Gold | None,
        objective: Objective | None,
        extra: Links | None,
        checkpoint: Checkpoint | None,
    ) -> None:
        self.to_f = settings.objective == F_OBJECTIVE
        if (objective is None) != self.to_f:
            raise ValueError(f"{settings.objective!r} does not name the objective that was given")
        self.text, self.settings, self.gold, self.extra = text, settings, gold, extra
        self.joined = join_gold(text, gold)
        self.search = search_for(settings, self.joined.text, extra)
        if not self.joined.text.alignable.any():
            raise InputError(
                f"No pair has 1 to {MAX_ALIGNED_WORDS:,} words on each side. Give parallel text."
            )
        self.objective = objective or FObjective(self._gold_for_f().links)
        self.checkpoint = checkpoint
        earlier = checkpoint.load(self._inputs()) if checkpoint else RunState([], [])
        self.state = RunState(earlier.history[: settings.evaluations], earlier.finalists)
        self.surplus = earlier.history[settings.evaluations :]  # of a longer run, which stays resumable
        # For F, by digest: the gold pairs' links of the start and of its best rival, for `confirm`.
        self._kept_links: dict[str, Links] = {}

    def _gold_for_f(self) -> Gold:
        if self.gold is None or not self.gold.links.sure.any():
            raise InputError("Tuning to F needs gold pairs with at least one Sure link. Give gold links.")
        if self.extra is not None and (missing := int((self.joined.rows >= len(self.extra)).sum())):
            raise InputError(
                f"The extra links do not cover {missing:,} of the gold pairs, so F cannot weigh them. "
                "Have the other aligner link the gold sentences too, after the training text."
            )
        return self.gold

    def _inputs(self) -> list[object]:
        """All that the evaluations depend on."""
        own = {
            "text": self.joined.text.digest,
            "rows": [len(self.text), *self.joined.rows.tolist()],
            "links": [self.gold and self.gold.links.digest, self.extra.digest if self.extra else None],
            "settings": self.settings.of_search(),
        }
        return [own, *self.objective.inputs]

    def _save(self) -> None:
        if self.checkpoint:
            self.checkpoint.save(self.state._replace(history=self.state.history + self.surplus))

    def search_all(self) -> None:
        """Make the evaluations that the history lacks."""
        history, total = self.state.history, self.settings.evaluations
        if not history and (left_out := int((~self.joined.text.alignable).sum())):
            note(f"Left out {left_out:,} pairs with an empty side or more than {MAX_ALIGNED_WORDS:,} words.")
        skip(len(history) / total)
        for number in tracked(range(len(history) + 1, total + 1)):
            with stage(f"Evaluation {number} of {total}", 1):
                history.append(self._evaluate(self.search.next_point(history)))
            score, best = history[-1]["score"], best_evaluation(history)["score"]
            note(f"Evaluation {number}: {self.settings.objective} {score:.2f}, best {best:.2f}")
            self._save()

    def _links(self, point: Mapping[str, float]) -> tuple[Links, Links]:
        """The links that the objective scores, and those of the gold pairs."""
        if self.to_f:
            on_gold = self.search.links(point, self.joined.rows)
            return on_gold, on_gold
        with stage("", 0.2):
            links = self.search.links(point)
        return links.first_rows(len(self.text)), links.select(self.joined.rows)

    def _evaluate(self, point: dict[str, float]) -> Evaluation:
        links, on_gold = self._links(point)
        gold = score_links(on_gold, self.gold.links)._asdict() if self.gold else None
        if same := next((past for past in self.state.history if past["digest"] == links.digest), None):
            return {**same, "weights": point, "gold": gold}
        with stage("", 1):
            score, guide = self.objective.evaluate(links)
        if self.to_f:
            self._keep_if_finalist(links, score)
        statistics = link_statistics(links, self.gold.text if self.gold and self.to_f else self.text)
        evaluation = Evaluation(
            weights=point, score=score, gold=gold, digest=links.digest, statistics=statistics._asdict()
        )
        return evaluation if guide is None else {**evaluation, "guide": guide}

    def _keep_if_finalist(self, links: Links, score: float) -> None:
        history = self.state.history
        start = history[0]["digest"] if history else None
        if all(score > past["score"] for past in history if past["digest"] != start):
            kept = {digest: own for digest, own in self._kept_links.items() if digest == start}
            self._kept_links = kept | {links.digest: links}

    @property
    def fresh_seeds(self) -> list[int]:
        first = self.settings.seed + FRESH_SEEDS_FROM
        return [] if self.to_f else [(first + n) % 2**31 for n in range(self.settings.fresh_seeds)]

    def confirm(self) -> None:
        """Score the start and the most promising points again, unless an earlier attempt has."""
        history, finalists = self.state
        earlier = {own["evaluation"]: own for own in finalists if self._is_reusable(own)}
        finalists.clear()
        wanted = 1 if self.to_f else self.settings.finalists  # F would only repeat itself
        numbers = _finalists(history, self.search.promise(history).tolist(), wanted)
        for number in tracked(numbers):
            finalists.append(earlier.get(number) or self._repeat(number))
            if number not in earlier:
                self._save()

    def _is_reusable(self, finalist: Finalist) -> bool:
        """One that was kept without its guides cannot be set against those that have them."""
        needs_guides = not self.to_f and bool(finalist["resampled"])
        return finalist["seeds"] == self.fresh_seeds and ("guides" in finalist or not needs_guides)

    def _repeat(self, number: int) -> Finalist:
        with stage(f"Scoring evaluation {number} again", 1):
            evaluation = self.state.history[number - 1]
            if (links := self._kept_links.get(evaluation["digest"])) is None:
                links, _ = self._links(evaluation["weights"])
            scores, resampled, guides = self.objective.repeat(links, self.fresh_seeds)
        if self.fresh_seeds:
            note(f"Evaluation {number} with fresh seeds: {', '.join(f'{score:.2f}' for score in scores)}")
        finalist = Finalist(
            evaluation=number, seeds=self.fresh_seeds, scores=scores, resampled=_shortened(resampled)
        )
        return finalist if guides is None else {**finalist, "guides": _shortened(guides)}


def _shortened(scores: Array) -> list[float]:
    """Rounded, to keep the checkpoint small."""
    return np.round(scores, 3).tolist()


def _finalists(history: Sequence[Evaluation], promise: Sequence[float], count: int) -> list[int]:
    """The numbers of the start and of the `count` most promising evaluations with other links."""
    by_links = {history[0]["digest"]: 1}
    for place in sorted(range(len(history)), key=lambda place: -promise[place]):
        by_links.setdefault(history[place]["digest"], place + 1)
    return list(by_links.values())[: count + 1]
