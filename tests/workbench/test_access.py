"""Every route, tried by a stranger, by each role, and by a member of another project."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.contrib.admindocs.views import simplify_regex
from django.core.management import call_command
from django.db import transaction
from django.urls import URLResolver, get_resolver
from rest_framework.test import APIClient

from annotation.campaigns.models import Task
from annotation.results.forms import ImportForm
from tests.web import signed_in, upload
from tests.workbench.world import populate
from workbench.projects.forms import NewProjectForm
from workbench.projects.models import Person

AUDIENCES = ("anyone", "signed-in", "member", "own", "researcher", "owner")
ANYONE, SIGNED_IN, MEMBER, OWN, RESEARCHER, OWNER = AUDIENCES
_, *ROWS = Path(__file__).with_name("routes.txt").read_text().splitlines()
AUDIENCE = {route: who for who, route in map(str.split, ROWS)}
METHODS = ("get", "post", "put", "patch", "delete")


def routes(patterns=None, prefix=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + re.sub(r"<\w+:", "<", simplify_regex(str(entry.pattern))[1:])
        yield from routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [f"/{route}"]


def address(route, project, ids):
    before = re.search(r"([\w-]+)/<(pk|key)>", route)
    values = {"project_id": project.pk, "kind": "pharaoh", "name": "all.csv"}
    values["pk"] = values["key"] = before and {**ids, "projects": project.pk}[before[1]]
    return re.sub(r"<(\w+)>", lambda match: str(values.get(match[1], 1)), route)


def admitted(client, url):
    """The methods that get past the door, with their status codes."""
    responses = {method: getattr(client, method)(url) for method in METHODS}
    return {
        method: response.status_code
        for method, response in responses.items()
        if response.status_code not in (401, 403, 404, 405)
        and "/signin/?" not in response.get("Location", "")
    }


@pytest.fixture
def ids(project, run_jobs):
    rankings = ["srcIndex,judgeId,system1Id,system1rank,system2Id,system2rank", "1,judge,a,1,b,2"]
    imported = ImportForm.filled({"file": upload("ranks.csv", rankings)}, project=project).submit()
    return populate(project, run_jobs) | {"imported-campaigns": imported.pk}


def test_the_table_holds_every_route_and_no_other():
    assert set(routes()) == set(AUDIENCE), "mend routes.txt"
    assert set(AUDIENCE.values()) == set(AUDIENCES)


def test_a_stranger_gets_nowhere(project, ids):
    for route in routes():
        if AUDIENCE[route] != ANYONE:
            assert not admitted(APIClient(), address(route, project, ids)), route


@pytest.mark.parametrize("role", ["annotator", "judge"])
def test_a_role_opens_nothing_of_researchers_or_of_other_people(project, ids, member, role):
    client = signed_in(member(role).person)
    for route in routes():
        if AUDIENCE[route] in (RESEARCHER, OWNER, OWN):
            assert not admitted(client, address(route, project, ids)), route


def test_a_member_of_another_project_reaches_nothing_by_either_address(project, ids, owner):
    values = {"name": "Other", "source_language": "es", "target_language": "en"}
    other = NewProjectForm.filled(values, person=owner).submit()
    outsider = other.memberships.create(person=Person.objects.create(name="outsider"), roles=["researcher"])
    client = signed_in(outsider.person)
    for route in routes():
        if AUDIENCE[route] not in (ANYONE, SIGNED_IN):
            assert not admitted(client, address(route, project, ids)), route
        if "<project_id>" in route and re.search("<(pk|key)>", route):
            assert not admitted(client, address(route, other, ids)), route


def test_a_researcher_meets_no_fault_on_any_page(project, ids, researcher):
    codes = {route: researcher.get(address(route, project, ids)).status_code for route in routes()}
    assert not {route: code for route, code in codes.items() if code in (401, 403) or code >= 500}
    assert sum(code == 200 for code in codes.values()) > len(codes) / 2


def test_each_route_admits_its_audience(project, ids, owner):
    """Or a refusal in the other tests might come of a wrong address."""
    annotator, shut = Task.objects.get(pk=ids["tasks"]).participant.user, []
    for route in routes():
        person = owner if AUDIENCE[route] in (RESEARCHER, OWNER) else annotator
        with transaction.atomic():
            codes = admitted(signed_in(person), address(route, project, ids))
            transaction.set_rollback(True)
        if not codes or max(codes.values()) >= 500:
            shut.append((route, codes))
    assert not shut


def test_the_api_description_is_valid_and_complete(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema")
    described = set(re.findall(r"^  (/api/.*):$", (tmp_path / "schema").read_text(), re.MULTILINE))
    offered = {route for route in routes() if route.startswith("/api/") and AUDIENCE[route] != ANYONE}
    assert len(described) == len(offered - {"/api/unsent-work/"})  # which only our own scripts call


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run")


def test_the_deployment_check_is_clean_behind_an_https_proxy():
    settings = {
        "DJANGO_SETTINGS_MODULE": "workbench.settings",
        "WORKBENCH_PUBLIC_URL": "https://lab.example.org",
    }
    command = [
        sys.executable,
        "-m",
        "workbench",
        "check",
        "--deploy",
        "--tag",
        "security",
        "--fail-level",
        "WARNING",
    ]
    assert subprocess.run(command, env=os.environ | settings).returncode == 0
