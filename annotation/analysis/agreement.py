"""How far each metric agrees with the judges of a test set's outputs."""

from typing import Any

import numpy as np

from annotation.analysis.evidence import HumanEvidence
from annotation.engine.metric_agreement import kendall_taus
from translation.outputs import scores
from workbench.core.compute.arrays import Array


def agreement(evidence: HumanEvidence) -> dict[str, Any]:
    """As JSON: with the pairwise judgments, and under `by_scores` with each campaign that has scores."""
    by_scores = [
        {"campaign": campaign.pk, "name": campaign.name, **_agreement_with(evidence, verdicts)}
        for campaign, verdicts in evidence.verdicts_of_scores()
    ]
    return {
        **_agreement_with(evidence, evidence.verdicts),
        "imports": evidence.imports,
        "by_scores": by_scores,
    }


def _agreement_with(evidence: HumanEvidence, verdicts: Array) -> dict[str, Any]:
    """A metric is measured on the verdicts for which it has both outputs' sentence scores."""
    judged = np.union1d(verdicts["first"], verdicts["second"]).tolist()
    found = [scores.scores_of(evidence.comparison, evidence.outputs[pk]) for pk in judged]
    decided, leads = int(np.count_nonzero(verdicts["verdict"])), _leads(verdicts)
    first, second = (np.searchsorted(judged, verdicts[side]) for side in ("first", "second"))
    rows, unscored = verdicts["row"], np.full(evidence.comparison.test_set.pairs, np.nan)
    metrics, gains = [], []
    for name, column in scores.columns(evidence.comparison).items() if decided else ():
        table = column.sign * np.array([own[name].sentences if name in own else unscored for own in found])
        gain = table[first, rows] - table[second, rows]
        if np.isnan(gain[verdicts["verdict"] != 0]).all():
            continue
        totals = {
            pk: own[name].figures["score"] for pk, own in zip(judged, found, strict=True) if name in own
        }
        agrees = [
            column.sign * (totals[one] - totals[other]) * lead > 0
            for (one, other), lead in leads.items()
            if one in totals and other in totals
        ]
        metrics.append(
            {"metric": name, "label": column.label, "pairs_agreed": sum(agrees), "pairs": len(agrees)}
        )
        gains.append(gain)
    taus = kendall_taus(rows, verdicts["verdict"], gains) if gains else []
    metrics = [own | tau._asdict() for own, tau in zip(metrics, taus, strict=True)]
    counts = {"judgments": len(verdicts), "decided": decided, "pairs": len(leads)}
    return {**counts, "metrics": metrics}


def _leads(verdicts: Array) -> dict[tuple[int, int], int]:
    """For each pair of outputs of which the judges prefer one, the first's wins less the second's."""
    first, second = verdicts["first"], verdicts["second"]
    packed = (np.minimum(first, second) << 32) | np.maximum(first, second)  # the lower id above the higher
    keys, pairs = np.unique(packed, return_inverse=True)
    leads = np.bincount(pairs, verdicts["verdict"] * np.sign(second - first))
    return {divmod(key, 1 << 32): int(lead) for key, lead in zip(keys.tolist(), leads, strict=True) if lead}
