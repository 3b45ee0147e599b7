"""Results as HTML, for a notebook."""

from collections.abc import Mapping, Sequence
from html import escape

SHOWN_ROWS = 10


def html_table(records: Sequence[Mapping[str, object]], total: int | None = None) -> str:
    """A column for each key. `total` is the number of rows, if these are only the first."""
    if not records:
        return "<p>Nothing</p>"
    head = "".join(f"<th>{escape(name)}</th>" for name in records[0])
    body = "".join(f"<tr>{''.join(map(_cell, record.values()))}</tr>" for record in records)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{more(len(records), total)}"


def more(shown: int, total: int | None) -> str:
    return f"<p>… and {total - shown:,} more</p>" if total and total > shown else ""


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"<td>{value:.2f}</td>"
    return f'<td dir="auto" style="text-align: start">{escape("" if value is None else str(value))}</td>'
