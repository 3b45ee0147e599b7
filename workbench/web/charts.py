"""Charts from Vega-Lite specifications, drawn on the server."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from django.utils.safestring import SafeString, mark_safe

# static/workbench/parts.css restyles these colours for the dark theme.
ACCENT = "#2458c5"
INK = "#565e6b"
GRID = "#dde1e7"
TEXT = "#1b2029"
ORANGE = "#d97706"
THEME = {
    "background": "transparent",
    "font": "sans-serif",
    "view": {"stroke": None},
    "mark": {"color": ACCENT},
    "text": {"color": INK},
    "axis": {
        **dict.fromkeys(("labelColor", "titleColor"), INK),
        **dict.fromkeys(("gridColor", "domainColor", "tickColor"), GRID),
        "labelFontSize": 12,
        "titleFontSize": 12,
        "titlePadding": 10,
        "titleFontWeight": "normal",
    },
    "legend": {"labelColor": INK, "titleColor": INK, "labelFontSize": 12},
    "range": {"category": [ACCENT, ORANGE, "#2a9d8f", "#9b5de5", "#d1495b", "#8d99ae"]},
}


def chart_svg(spec: Mapping[str, Any]) -> SafeString:
    """An SVG to put in a page or to save. Users' text goes in data values only, where Vega escapes it."""
    return mark_safe(_draw(json.dumps({"config": THEME, **spec})))


@lru_cache(maxsize=64)
def _draw(spec: str) -> str:
    import vl_convert  # starts a JavaScript engine, which most processes never need

    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
