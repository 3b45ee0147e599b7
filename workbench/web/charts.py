"""Charts in pages."""

from django.utils.safestring import SafeString, mark_safe

from workbench.core.charts.chart import Chart
from workbench.core.charts.files import as_svg


def chart_svg(chart: Chart) -> SafeString:
    """Put it inside an element of the class `chart`, which gives it the page's light or dark colours."""
    return mark_safe(as_svg(chart))
