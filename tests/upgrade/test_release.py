"""What version 0.1.0 stored opens whole, as seen through pages, the API and commands alone.

record_release.py made the file. Never make it again: add a migration, or a reader for the older format.
"""

import json
import re
import resource
import shutil
import tarfile
from pathlib import Path

import pytest
import requests
from django.core.cache import cache
from rest_framework.test import APIClient

from tests.processes import PATIENCE, until
from tests.workbench.conftest import archives  # noqa: F401

CLUSTER_LIMIT = 8 << 30  # bytes of address space
# Fields whose values have changed on purpose, as patterns of their places. The changelog says why.
CHANGED = [
    r"comparisons/\d+/\.form\.description",  # reworded
    r"comparisons/.*\.against_baseline\.(p|significant)",  # a bootstrap needs 20 sentences
]
# A project export holds no credentials, renumbers its people, and drops the jobs that made no result.
CHANGED_BY_IMPORT = [r"members/\d+/\.person", r".*\.user"]
PAGES = ("corpora", "gold-sets", "alignments", "tuning-runs", "systems", "outputs", "comparisons", "studies")


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def expected(stored):
    return json.loads((stored / "expected.json").read_text(encoding="utf-8"))


def differences(then, now, place):
    """Each released field that is gone or has another value. New fields are welcome."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from differences(value, now.get(key, "(missing)"), f"{place}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, values in enumerate(zip(then, now, strict=True)):
            yield from differences(*values, f"{place}.{index}")
    elif now != (pytest.approx(then) if isinstance(then, float) else then):
        yield place, then, now


def assert_same_replies(client, replies, changed=()):
    """`client.get` takes a path. Each kind of difference is reported once."""
    found = {}
    for path, then in replies.items():
        reply = client.get(f"/api/projects/1/{path}")
        now = reply.content.decode() if isinstance(then, str) or reply.status_code != 200 else reply.json()
        for place, old, new in differences(then, now, path):
            if not any(re.fullmatch(pattern, place) for pattern in [*CHANGED, *changed]):
                found.setdefault(re.sub(r"\d+", "N", place), f"{place}: {old!r:.150} became {new!r:.150}")
    assert not found, "\n".join(found.values())


def of_kinds(replies, *kinds):
    return {path: reply for path, reply in replies.items() if path.startswith(kinds)}


def page_paths(replies):
    things = [path for path in replies if path.count("/") == 2]
    campaigns = [path for path in things if path.startswith("campaigns/")]
    paths = ["", "people/", "jobs/", *campaigns, *(f"{path}results/" for path in campaigns)]
    paths += [path for path in things if path.startswith(PAGES)]
    paths += [f"{path}analysis/" for path in things if path.startswith("comparisons/")]
    return [f"/projects/1/{path}" for path in paths]


class Remote(requests.Session):
    def __init__(self, url, link):
        super().__init__()
        self.url, self.trust_env = url, False
        self.get("/signin/")
        self.post("/signin/", {"link": link, "csrfmiddlewaretoken": self.cookies["workbench_csrf"]})

    def request(self, method, path, **options):
        return super().request(method, self.url + path, **options | {"timeout": PATIENCE})


def test_a_data_folder_opens_whole_within_a_clusters_limit_on_memory(stored, expected, server):
    shutil.copytree(stored / "data", server.environment["WORKBENCH_DATA"])
    server.environment |= {"DATABASE_URL": "", "WORKBENCH_BROKER_URL": ""}
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (CLUSTER_LIMIT, limits[1]))  # for the server to inherit
    try:
        owner = Remote(server.url, server.start())
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)

    queued = f"alignments/{expected['queued']}/"
    until(lambda: owner.get(f"/api/projects/1/{queued}").json()["job"]["status"] not in ("queued", "running"))
    same_links = expected["replies"]["alignments/1/files/pharaoh/"]
    assert owner.get(f"/api/projects/1/{queued}files/pharaoh/").text == same_links

    pages = {path: owner.get(path) for path in page_paths(expected["replies"])}
    assert not [path for path, page in pages.items() if page.status_code != 200]
    assert all("<svg" in pages[f"/projects/1/{path}"].text for path in ("tuning-runs/1/", "studies/1/"))
    assert owner.get("/projects/1/studies/1/files/figure-1.pdf").content.startswith(b"%PDF")
    job = f"jobs/{expected['replies'][queued]['job']['id']}/"
    assert_same_replies(owner, expected["replies"], [f"({queued}|{job}).*"])


@pytest.mark.django_db(transaction=True)
@pytest.mark.usefixtures("archives")
class TestArchives:
    WORK = ("members", "corpora", "gold-sets", "campaigns", "results", "tasks")

    @pytest.fixture(autouse=True)
    def forget_throttles(self):
        cache.clear()

    def test_a_backup_opens_whole_with_its_token_and_sides(self, stored, expected, command):
        assert command("restore", stored / "backup.zip")[0] == 0
        program = APIClient(HTTP_AUTHORIZATION=f"Bearer {expected['token']}")
        assert_same_replies(program, of_kinds(expected["replies"], *self.WORK))
        for number, then in enumerate(expected["typed"]["replies"], 1):
            now = program.post(
                f"/api/projects/1/systems/{number}/translate/", {"text": expected["typed"]["text"]}
            )
            assert not list(differences(then, now.json(), f"systems/{number}/translate/"))

        judge = APIClient()  # the stored link has expired by now
        judge.post("/signin/", {"link": program.post("/api/projects/1/members/3/reissue/").json()["link"]})
        assert_same_replies(judge, expected["judge"]["replies"])

    def test_a_project_export_opens_whole(self, stored, expected, command):
        assert command("import_project", stored / "project.zip")[0] == 0
        owner = APIClient()
        owner.post("/signin/", {"link": command("signin")[1]})
        replies = of_kinds(expected["replies"], *self.WORK, "alignments", "systems")
        assert_same_replies(owner, replies, CHANGED_BY_IMPORT)


def test_a_saved_aligner_gives_the_same_links(stored, expected, command):
    printed = command("align", stored / "new.es", stored / "new.en", "--model", stored / "aligner")[1]
    assert printed == expected["printed"]["aligner"]


@pytest.mark.parametrize("system", ["pb-msd", "nb-graph"])
def test_a_saved_system_gives_the_same_translations(system, stored, expected, command):
    printed = command("translate", stored / system, stdin=(stored / "new.es").read_bytes())[1]
    assert printed == expected["printed"][system]
