"""How far each metric agrees with the judges of a test set's outputs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from annotation.analysis.evidence import Evidence
from annotation.engine.metric_agreement import kendall_tau
from translation import scores
from translation.engine.metrics.settings import ERROR_RATES, LABELS
from workbench.core.arrays import Array


def agreement(evidence: Evidence) -> dict[str, Any]:
    """As JSON, for the metrics that all judged outputs have."""
    verdicts = evidence.verdicts
    judged = np.union1d(verdicts["first"], verdicts["second"]).tolist()
    found = {pk: scores.scores_of(evidence.comparison, evidence.outputs[pk]) for pk in judged}
    decided, leads = int(np.count_nonzero(verdicts["verdict"])), _leads(verdicts)
    metrics = [
        _of_metric(name, [found[pk][name] for pk in judged], judged, verdicts, leads)
        for name in LABELS
        if decided and all(name in own for own in found.values())
    ]
    return {"judgments": len(verdicts), "decided": decided, "pairs": len(leads), "metrics": metrics}


def _leads(verdicts: Array) -> dict[tuple[int, int], int]:
    """For each pair of outputs of which the judges prefer one, the first's wins less the second's."""
    first, second = verdicts["first"], verdicts["second"]
    keys, pairs = np.unique(np.minimum(first, second) << 32 | np.maximum(first, second), return_inverse=True)
    leads = np.bincount(pairs, verdicts["verdict"] * np.sign(second - first))
    return {divmod(key, 1 << 32): int(lead) for key, lead in zip(keys.tolist(), leads, strict=True) if lead}


def _of_metric(
    name: str,
    own: list[scores.Score],
    judged: list[int],
    verdicts: Array,
    leads: Mapping[tuple[int, int], int],
) -> dict[str, Any]:
    sign = -1 if name in ERROR_RATES else 1
    table = sign * np.array([score.sentences for score in own])
    first, second = (
        table[np.searchsorted(judged, verdicts[side]), verdicts["row"]] for side in ("first", "second")
    )
    totals = {pk: sign * score.figures["score"] for pk, score in zip(judged, own, strict=True)}
    return {
        "metric": name,
        **kendall_tau(verdicts["row"], verdicts["verdict"], first - second)._asdict(),
        "pairs_agreed": sum((totals[one] - totals[other]) * lead > 0 for (one, other), lead in leads.items()),
    }
