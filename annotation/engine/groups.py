"""WMT's `A+B`: one name for several systems whose outputs for a sentence are identical."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from annotation.engine.judgments import EQUAL, NO_JUDGE, Judgments
from workbench.core.compute.arrays import Array, offsets_of, row_numbers, select_rows
from workbench.core.errors import InputError

MAX_SYSTEMS = 100
MAX_UNGROUPED_JUDGMENTS = 5_000_000


def group_members(judgments: Judgments) -> dict[str, list[str]]:
    """The names that stand for several systems, with those systems.

    A plus may also be part of one system's name, as in `PB+MSD`. So a name is a group only if each of its
    parts occurs in another name too, and it is never judged against a name that shares a part with it.
    """
    parts = [set(name.split("+")) for name in judgments.systems]
    uses = Counter(part for name in parts for part in name)
    firsts, seconds = np.divmod(np.unique(judgments.pair), max(len(parts), 1))
    rivals = [pair for pair in zip(firsts, seconds, strict=True) if parts[pair[0]] & parts[pair[1]]]
    whole = {system for pair in rivals for system in pair}
    return {
        name: sorted(own)
        for system, (name, own) in enumerate(zip(judgments.systems, parts, strict=True))
        if len(own) > 1 and system not in whole and all(part and uses[part] > 1 for part in own)
    }


def ungroup(judgments: Judgments, groups: Mapping[str, Sequence[str]]) -> Judgments:
    """Each judgment of a group as one for each member, and a tie of identical outputs between members."""
    members = [groups.get(name, [name]) for name in judgments.systems]
    names = sorted({name for group in members for name in group})
    if len(names) > MAX_SYSTEMS:
        raise InputError(f"The judgments name {len(names):,} systems. Compare at most {MAX_SYSTEMS}.")
    if not groups:
        return judgments
    offsets = offsets_of([len(group) for group in members])
    member = np.array([names.index(name) for group in members for name in group])
    rows = _with_own_ties(judgments, np.diff(offsets) > 1)
    if np.diff(offsets)[rows.first] @ np.diff(offsets)[rows.second] > MAX_UNGROUPED_JUDGMENTS:
        raise InputError(f"The groups stand for over {MAX_UNGROUPED_JUDGMENTS:,} judgments. Split the file.")
    places, spread = select_rows(offsets, rows.first)
    rows = replace(rows.take(row_numbers(spread)), first=member[places])
    places, spread = select_rows(offsets, rows.second)
    rows = replace(rows.take(row_numbers(spread)), second=member[places], systems=names)
    return rows.take(rows.first != rows.second).turned()


def _with_own_ties(judgments: Judgments, is_group: Array) -> Judgments:
    """Add a tie of each group with itself, for each sentence in which it was shown."""
    shown = np.concatenate([judgments.first, judgments.second])
    _, places = np.unique(np.tile(judgments.sentence, 2) * len(is_group) + shown, return_index=True)
    places = places[is_group[shown[places]]]
    rows = judgments.take(np.concatenate([np.arange(len(judgments)), places % len(judgments)]))
    added = slice(len(judgments), None)
    rows.first[added] = rows.second[added] = shown[places]
    rows.verdict[added], rows.identical[added] = EQUAL, True
    rows.judge[added] = judgments.judges.index(NO_JUDGE)
    return rows
