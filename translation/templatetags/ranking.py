"""The tables of a ranking, from a `RankTables`. Cells are written here, since a template would be slow."""

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from translation.engine.metrics.significance import p_text
from translation.engine.rank_tables import Meeting

register = template.Library()

VERDICT_SIGNS = {"better": "▲", "worse": "▼", "": ""}


@register.filter
def decimals(value: float | None, digits: int) -> str:
    return "–" if value is None else f"{value:z,.{digits}f}".replace("-", "−")


@register.filter
def rank_range(rank: tuple[int, int]) -> str:
    best, worst = rank
    return str(best) if best == worst else f"{best}–{worst}"


@register.simple_tag
def meeting_cells(meetings: list[Meeting], digits: int) -> SafeString:
    return format_html_join("", "{}", ((_cell(meeting, digits),) for meeting in meetings))


def _cell(meeting: Meeting, digits: int) -> SafeString:
    if meeting.difference is None:
        return format_html("<td>{}</td>", "")
    test = "too few segments to test" if meeting.p is None else p_text(meeting.p)
    return format_html(
        '<td class="number {}" title="{} {}: {}">{}{}</td>',
        meeting.verdict,
        f"{meeting.verdict.capitalize()} than" if meeting.verdict else "Against",
        meeting.opponent,
        test,
        VERDICT_SIGNS[meeting.verdict],
        decimals(meeting.difference, digits),
    )
