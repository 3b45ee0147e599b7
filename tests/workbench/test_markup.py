"""Markup and formulas in words, names and comments stay text, wherever a researcher can click."""

import csv
import html
import io
import re
from urllib.parse import parse_qs, urljoin, urlsplit

from django.db.models import CharField, TextField

from tests import web
from tests.workbench.test_access import address, routes
from tests.workbench.test_queries import QUERIES, fill
from workbench.archives.rows import own_models

WORD = '="><zz>'
TYPED_FIELDS = ("name", "title", "comment", "guidelines", "label")


def rename_everything():
    for model in own_models():
        for field in model._meta.fields:
            if isinstance(field, CharField | TextField) and field.name in TYPED_FIELDS:
                for pk in model._base_manager.values_list("pk", flat=True):
                    model._base_manager.filter(pk=pk).update(**{field.name: f"{WORD}{pk}"})


def crawl(client, urls):
    """The answers at these addresses and at those they link to, once for each path and set of options."""
    seen = set()
    for url in urls:
        parts = urlsplit(url)
        if (kind := (parts.path, *sorted(parse_qs(parts.query)))) in seen or not url.startswith("/projects/"):
            continue
        seen.add(kind)
        response = client.get(url)
        assert response.status_code < 500, url
        text = response.getvalue().decode(errors="replace")
        yield url, response.get("Content-Type", ""), text
        urls += (urljoin(url, html.unescape(link)) for link in re.findall(r'(?:href|hx-get)="([^"#]+)', text))


def test_users_text_stays_text_in_every_page_figure_and_table(owner, run_jobs, monkeypatch):
    monkeypatch.setattr(web, "NOUNS", {f"{WORD}{word}": f"{WORD}{word}" for word in "ab"})
    project, variants, _ = fill(owner, 1, run_jobs)
    rename_everything()
    urls = [address(route, project, ids) for ids in variants for route in routes()]
    urls += [f"{url}?line=1&word={WORD}a" for url in urls if url.endswith(tuple(QUERIES))]
    showing = {"html": 0, "svg": 0, "csv": 0}
    for url, media, text in crawl(web.signed_in(owner), urls):
        for kind in filter(media.__contains__, showing):
            showing[kind] += "zz" in text
            if kind == "csv":
                assert not [
                    cell for row in csv.reader(io.StringIO(text)) for cell in row if cell[:1] == "="
                ], url
            else:
                assert "<zz" not in text and '"&gt;&lt;zz' not in "".join(re.findall("<[^<>]*>", text)), url
    assert showing["html"] > 100 and showing["svg"] and showing["csv"], showing
