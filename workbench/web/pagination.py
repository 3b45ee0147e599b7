from collections.abc import Callable, Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from rest_framework.pagination import PageNumberPagination

PAGE_SIZE = 50


class ApiPagination(PageNumberPagination):
    page_size = PAGE_SIZE
    page_size_query_param = "page_size"
    max_page_size = 1000


def paginate(request: HttpRequest, items: Any, size: int = PAGE_SIZE) -> Page[Any]:
    """The page that `?page=` asks for, for the template workbench/pages.html."""
    return Paginator(items, size).get_page(request.GET.get("page"))


class LazyRows:
    """Rows of a large file that are built only for the page that shows them."""

    def __init__(self, numbers: Sequence[int] | Any, build: Callable[[int], Any]) -> None:
        self.numbers = numbers
        self.build = build

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice) -> list[Any]:
        return [self.build(int(number)) for number in self.numbers[rows]]
