"""How far each metric agrees with the judges of a test set's outputs."""

from typing import Any

import numpy as np

from annotation.analysis.evidence import Evidence
from annotation.engine.metric_agreement import kendall_taus
from translation.outputs import scores
from workbench.core.compute.arrays import Array


def agreement(evidence: Evidence) -> dict[str, Any]:
    """As JSON, for the metrics that all judged outputs have."""
    verdicts, judged = evidence.verdicts, evidence.judged_outputs
    found = [scores.scores_of(evidence.comparison, evidence.outputs[pk]) for pk in judged]
    decided, leads = int(np.count_nonzero(verdicts["verdict"])), _leads(verdicts)
    columns = scores.columns(evidence.comparison)
    names = [name for name in columns if decided and all(name in own for own in found)]
    first, second = (np.searchsorted(judged, verdicts[side]) for side in ("first", "second"))
    rows, gains, agreed = verdicts["row"], [], []
    for name in names:
        sign = columns[name].sign
        table = sign * np.array([own[name].sentences for own in found])
        gains.append(table[first, rows] - table[second, rows])
        totals = {pk: sign * own[name].figures["score"] for pk, own in zip(judged, found, strict=True)}
        agreed.append(sum((totals[one] - totals[other]) * lead > 0 for (one, other), lead in leads.items()))
    taus = kendall_taus(rows, verdicts["verdict"], gains) if names else []
    metrics = [
        {"metric": name, "label": columns[name].label, **tau._asdict(), "pairs_agreed": count}
        for name, tau, count in zip(names, taus, agreed, strict=True)
    ]
    counts = {"judgments": len(verdicts), "decided": decided, "pairs": len(leads)}
    return {**counts, "metrics": metrics, "imports": evidence.imports}


def _leads(verdicts: Array) -> dict[tuple[int, int], int]:
    """For each pair of outputs of which the judges prefer one, the first's wins less the second's."""
    first, second = verdicts["first"], verdicts["second"]
    keys, pairs = np.unique(np.minimum(first, second) << 32 | np.maximum(first, second), return_inverse=True)
    leads = np.bincount(pairs, verdicts["verdict"] * np.sign(second - first))
    return {divmod(key, 1 << 32): int(lead) for key, lead in zip(keys.tolist(), leads, strict=True) if lead}
