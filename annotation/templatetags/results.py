"""How result pages show figures and marked words. A figure that is undefined shows as a dash."""

from collections.abc import Collection, Sequence

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from annotation.engine.ranking import Wins
from annotation.engine.statistics import Split
from translation.engine.metrics.significance import is_significant, p_text
from workbench.core.tokenising import is_right_to_left

register = template.Library()

DASH = "–"
SMALL_P, SMALLEST_P = 0.01, 1e-300


@register.filter
def fixed(value: float | None, digits: int) -> str:
    return DASH if value is None else f"{value:,.{digits}f}"


@register.filter
def percent(value: float | None) -> str:
    return DASH if value is None else f"{value:.1f}%"


@register.filter
def averaged(value: float) -> str:
    """A count, with decimals only where averaging gave it some."""
    return f"{value:,.2f}".rstrip("0").removesuffix(".")


@register.filter
def p_value(value: float | None) -> str:
    """Small values keep three digits. Others are rounded as everywhere, so never across the level."""
    if value is None:
        return DASH
    if value < SMALLEST_P:
        return f"< {SMALLEST_P}"
    return f"{value:.3g}" if value < SMALL_P else p_text(value).removeprefix("p = ")


@register.filter
def favours(split: Split, side: str) -> bool:
    """Whether the sign test finds the "first" or the "second" better."""
    if split.p is None or split.share is None:
        return False
    return is_significant(split.p) and (split.share > 50) == (side == "first")


@register.filter
def verdict_counts(wins: Wins) -> list[tuple[str, int]]:
    counts = wins.first_better, wins.second_better, wins.equal, wins.identical
    return list(zip(("first", "second", "equal", "identical"), counts, strict=True))


@register.simple_tag
def marked(tokens: Sequence[str], places: Collection[int] = ()) -> SafeString:
    """A sentence with some tokens marked. Its letters decide its direction: imports name no language."""
    words = (
        (format_html("<mark>{}</mark>", token) if place in places else token,)
        for place, token in enumerate(tokens)
    )
    direction = "rtl" if is_right_to_left(text=" ".join(tokens)) else "ltr"
    isolated = format_html_join(" ", "<bdi>{}</bdi>", words)
    return format_html('<span class="sentence" dir="{}">{}</span>', direction, isolated)


@register.filter
def zipped(first: Sequence[object], second: Sequence[object]) -> list[tuple[object, object]]:
    return list(zip(first, second, strict=True))
