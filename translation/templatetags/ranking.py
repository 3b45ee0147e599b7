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


@register.simple_tag(takes_context=True)
def meeting_cells(context: template.Context, system: str, meetings: list[Meeting], digits: int) -> SafeString:
    """A system's row. A cell is a link if the page has `meeting_addresses`, by the two systems' names."""
    addresses = context.get("meeting_addresses") or {}
    cells = (_cell(meeting, digits, addresses.get((system, meeting.opponent))) for meeting in meetings)
    return format_html_join("", "{}", ((cell,) for cell in cells))


def _cell(meeting: Meeting, digits: int, address: str | None) -> SafeString:
    if meeting.difference is None:
        return format_html("<td>{}</td>", "")
    test = "too few segments to test" if meeting.p is None else p_text(meeting.p)
    text = VERDICT_SIGNS[meeting.verdict] + decimals(meeting.difference, digits)
    return format_html(
        '<td class="number {}" title="{} {}: {}">{}</td>',
        meeting.verdict,
        f"{meeting.verdict.capitalize()} than" if meeting.verdict else "Against",
        meeting.opponent,
        test,
        format_html('<a href="{}">{}</a>', address, text) if address else text,
    )
