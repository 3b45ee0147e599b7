"""What each system's errors are made of, in one row that stays readable however many systems there are."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from annotation.engine.schemes import Scheme
from annotation.engine.tagging import Reading, by_output, counted

UNGRADED = "Ungraded"  # errors without a severity, in a scheme that has some


class SystemErrors(NamedTuple):
    """Means over the system's segments. Several judges of one output are averaged."""

    system: str
    categories: dict[str, float]  # the weight of each main category's errors. They sum to the error score
    severities: dict[str, float]  # the number of errors
    clean: float  # segments without an error, in percent


class Breakdown(NamedTuple):
    categories: list[str]  # the main categories that weigh anything in any system
    severities: list[str]  # likewise those that were used
    rows: list[SystemErrors]


def breakdown(readings: Iterable[Reading], scheme: Scheme) -> Breakdown:
    segments: dict[str, int] = defaultdict(int)
    clean: dict[str, float] = defaultdict(float)
    weights: dict[tuple[str, str], float] = defaultdict(float)
    counts: dict[tuple[str, str], float] = defaultdict(float)
    for (system, _), group in by_output(readings).items():
        segments[system] += 1
        group_that_counts = counted(group)
        share = 1 / len(group_that_counts)
        for reading in group_that_counts:
            errors = list(filter(scheme.blames, reading.tags))
            clean[system] += share * (not errors)
            for tag in errors:
                weights[system, tag.category.partition("/")[0]] += share * scheme.weight(tag)
                counts[system, tag.severity or UNGRADED] += share

    weighty, used = {name for (_, name), weight in weights.items() if weight}, {name for _, name in counts}
    categories = [main.path for main in scheme.categories if main.path in weighty]
    severities = [name for name in (*scheme.severities, UNGRADED) if name in used and scheme.severities]
    rows = [
        SystemErrors(
            system=system,
            categories={name: weights[system, name] / size for name in categories},
            severities={name: counts[system, name] / size for name in severities},
            clean=100 * clean[system] / size,
        )
        for system, size in segments.items()
    ]
    return Breakdown(categories, severities, rows)
