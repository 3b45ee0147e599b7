"""A double click or a reload does nothing twice."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import pytest
from django.db import connection
from django.urls import reverse

from tests.web import upload
from workbench.corpora.models import ParallelCorpus
from workbench.projects.models import Credential, Project

NEW = {"name": "Twice", "source_language": "es", "target_language": "en"}


def form_of(client, page):
    """The hidden field of one showing of a page."""
    return {"csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get(page).text)[1]}


@pytest.mark.django_db(transaction=True)
def test_requests_that_overlap_make_one_project(researcher):
    values = form_of(researcher, "/projects/new/") | NEW

    def post(client):
        try:
            return client.post("/projects/new/", values).url
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        pages = set(pool.map(post, [copy(researcher) for _ in range(4)]))
    assert pages == {Project.objects.get(name="Twice").get_absolute_url()}


def test_the_same_values_on_a_new_page_make_another(researcher):
    for _ in range(2):
        researcher.post("/projects/new/", form_of(researcher, "/projects/new/") | NEW)
    assert Project.objects.filter(name="Twice").count() == 2


def test_a_token_is_made_once_and_shown_both_times(researcher):
    values = form_of(researcher, "/account/") | {"token": ""}
    secrets = {researcher.post("/account/", values, follow=True).context["new_token"].secret for _ in "12"}
    assert Credential.objects.count() == len(secrets) == 1
    assert Credential.holder(secrets.pop(), Credential.Kind.TOKEN)


def test_a_new_link_is_not_replaced_by_its_own_repeat(researcher, project, member):
    page = f"/projects/{project.pk}/people/"
    address, values = f"{page}{member('judge').pk}/reissue/", form_of(researcher, page)
    first, second = (researcher.post(address, values, follow=True).context["invitation"] for _ in "12")
    assert first.link == second.link and Credential.holder(first.secret, Credential.Kind.LINK)


def test_uploads_are_told_apart_by_their_contents(researcher, project):
    page = reverse("corpora:upload", args=[project.pk])
    values = form_of(researcher, page)
    values |= {name: field.initial for name, field in researcher.get(page).context["form"].fields.items()}
    values = {name: value for name, value in values.items() if value is not None}
    for word in ("uno", "uno", "dos"):
        files = {"source": upload("a.es", [word]), "target": upload("a.en", ["one"])}
        assert "HX-Redirect" in researcher.post(page, values | files, HTTP_HX_REQUEST="true")
    assert ParallelCorpus.objects.count() == 2
