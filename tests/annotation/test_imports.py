import csv
import io

import pytest

from annotation.campaigns.models import Campaign, Item, Task
from annotation.campaigns.schemes import ProjectScheme, project_schemes
from annotation.engine.wmt import HEADER
from annotation.results import importing
from annotation.results.schemes import EXAMPLE
from tests.annotation.finished import Finished, tag, tagged, verdict
from tests.web import signed_in, upload
from workbench.core.text import read_lines
from workbench.jobs import queue

RANKS = [
    HEADER,
    "es,en,1,1,x,B,1,A,2,1",
    "es,en,1,1,x,A,2,B,1,2",
    "es,en,2,2,y,A,1,B,1,3",
    "es,en,3,3,y,A,1,B,2,4",
]


@pytest.fixture
def api(project):
    return f"/api/projects/{project.pk}/"


@pytest.fixture
def imported(researcher, api, run_jobs):
    """Import a file, and give the address of its results."""

    def run(content, **values):
        reply = researcher.post(f"{api}imported-campaigns/", {"file": upload("file.txt", content), **values})
        assert reply.status_code == 201, reply.text
        run_jobs()
        return f"{api}results/{reply.json()['id']}/"

    return run


def test_wmt15_gives_its_kappa_and_exports_the_same_judgments(researcher, imported, data, command, tmp_path):
    original = data / "human" / "wmt15.fre-eng.csv"
    address = imported(original.read_bytes())
    found = researcher.get(address).json()
    assert (round(found["between"]["kappa"], 3), len(found["ranking"])) == (0.337, 7)
    (tmp_path / "out.csv").write_bytes(researcher.get(f"{address}files/wmt.csv/").content)
    assert command("judgments", tmp_path / "out.csv") == command("judgments", original)


def test_the_ted_ratings_give_their_published_scores(researcher, imported, data):
    address = imported((data / "human" / "mqm_ted_ende.tsv").read_bytes(), format="mqm")
    _, *ours = csv.reader(io.StringIO(researcher.get(f"{address}files/scores.csv/").text))
    rows = [line.split() for line in read_lines(data / "human" / "mqm_ted_ende.avg_seg_scores.tsv")[1:]]
    published = {(name.removesuffix("-A"), n): -float(score) for name, score, n in rows if score != "None"}
    assert {(name, n): float(score) for name, n, score in ours} == pytest.approx(published)
    exported = researcher.get(f"{address}files/mqm.tsv/").text.split("\n")
    assert exported[1].rpartition("\t")[0] == read_lines(data / "human" / "mqm_ted_ende.tsv")[1]


def test_a_campaigns_tags_survive_a_trip_through_mqm(researcher, project, imported):
    work = Finished(project, "errors", ["A", "B"])
    item = work.item()
    work.answer(item, "Ann", tagged([tag("Word order", 1, 3), tag("Missing words", 0, 1, "reference")], []))
    work.answer(item, "Bo", tagged([], [tag("Missing words/Filler words", 0, 1, "source")]))
    address = imported(researcher.get(f"{work.page}files/mqm.tsv").content, format="mqm", scheme="vilar")
    assert researcher.get(address).json()["table"] == researcher.get(work.api).json()["table"]


def test_segment_numbers_that_restart_in_each_document_stay_apart(researcher, imported):
    rows = [f"A\t{doc}\t1\tx\ts\t<v>t</v>\tOther\tMajor" for doc in ("one", "two")]
    address = imported(
        ["system\tdoc\tseg_id\trater\tsource\ttarget\tcategory\tseverity", *rows], format="mqm"
    )
    (column,) = researcher.get(address).json()["table"]["columns"]
    assert (column["sentences"], column["score"]) == (2, 5)


def test_an_interrupted_import_shows_nothing_and_resumes_without_doubles(
    researcher, api, run_jobs, monkeypatch
):
    def fail_halfway(fraction):
        if fraction > 0.5:
            raise OSError("disk full")

    monkeypatch.setattr(importing, "BATCH", 1)
    researcher.post(f"{api}imported-campaigns/", {"file": upload("ranks.csv", RANKS)})
    campaign = Campaign.objects.get()
    with monkeypatch.context() as patch:
        patch.setattr(importing, "advance", fail_halfway)
        run_jobs(check=False)
    assert Item.objects.count() == 2
    assert researcher.get(f"{api}results/{campaign.pk}/").status_code == 400
    queue.retry(campaign.job)
    run_jobs()
    (wins,) = researcher.get(f"{api}results/{campaign.pk}/").json()["wins"]
    assert (Task.objects.count(), wins["first_better"], wins["second_better"], wins["equal"]) == (4, 1, 1, 1)


def test_a_preview_or_a_bad_file_leaves_nothing_behind(researcher, api):
    preview = researcher.post(
        f"{api}imported-campaigns/preview/", {"file": upload("ranks.csv", RANKS)}
    ).json()
    assert (preview["answers"], preview["systems"]) == (4, ["A", "B"])
    reply = researcher.post(
        f"{api}imported-campaigns/", {"file": upload("ranks.csv", [*RANKS, "es,en,4,4,y,A,?,B,2,5"])}
    )
    assert "ranks.csv, line 6: '?' is no rank" in reply.json()["detail"]
    assert not Campaign.objects.exists()


def test_an_import_can_be_deleted_but_work_done_here_cannot(researcher, project, imported):
    work = Finished(project, "judgments")
    work.answer(work.item(), "Ann", verdict("first"))
    assert researcher.post(f"{work.page}delete/").status_code == 400
    assert researcher.delete(imported(RANKS).replace("results", "imported-campaigns")).status_code == 204
    assert (Campaign.objects.get(), Task.objects.count()) == (work.campaign, 1)


def test_a_project_adds_changes_and_deletes_its_own_scheme(researcher, project, api):
    pk = researcher.post(f"{api}schemes/", {"definition": EXAMPLE}, format="json").json()["id"]
    researcher.put(f"{api}schemes/{pk}/", {"definition": EXAMPLE | {"name": "<Ours>"}}, format="json")
    assert [scheme.name for scheme in project_schemes(project).values()][-3:] == [
        "ESA",
        "Direct assessment",
        "<Ours>",
    ]
    pages = f"/projects/{project.pk}/schemes/"
    for page in ("", f"{pk}/", f"{pk}/change/", f"new/?copy={pk}"):
        assert "&lt;Ours&gt;" in researcher.get(pages + page).text
    assert researcher.get(f"{pages}{pk}/?download").json()["categories"] == EXAMPLE["categories"]
    researcher.post(f"{pages}{pk}/delete/")
    assert not ProjectScheme.objects.exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{\n'typed'", "line 2: this is not JSON"),
        ('{"name": "MQM", "categories": [{"label": "typed"}]}', "Another scheme"),
    ],
)
def test_a_refused_scheme_keeps_what_was_typed(researcher, project, text, message):
    page = researcher.post(f"/projects/{project.pk}/schemes/new/", {"definition": text}).text
    assert message in page
    assert "typed" in page


def test_only_researchers_import_and_manage_schemes(project, member, api):
    judge = signed_in(member("judge").person)
    pages = [f"/projects/{project.pk}/{page}/" for page in ("campaigns/import", "schemes", "schemes/new")]
    for address in (*pages, f"{api}schemes/", f"{api}imported-campaigns/"):
        assert judge.post(address).status_code == 403


def test_an_export_keeps_sentence_numbers_that_start_at_zero(researcher, imported):
    address = imported([HEADER, "es,en,0,0,x,A,1,B,2,1"])
    assert researcher.get(f"{address}files/wmt.csv/").text.split()[1] == "es,en,0,0,x,A,1,B,2,1"


@pytest.mark.parametrize(
    "rows",
    [
        ["judge,system1,0,TGT,eng,ces,80,document,False,[],1,2"],
        [
            "system\tdoc\tdoc_id\tseg_id\trater\tsource\ttarget\tcategory\tseverity",
            "system1\tidea\t1\t1\tjudge\tSystem 1\tSistema 1\tNo-error\tNo-error",
        ],
    ],
)
def test_a_system_named_like_a_ranking_column_does_not_make_a_ranking_file(imported, rows):
    imported(rows)
    assert Campaign.objects.get().kind == "errors"
