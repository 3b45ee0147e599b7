import re
from datetime import timedelta

import pytest

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign, Task
from annotation.managing.forms import CampaignForm
from annotation.results import reports
from tests.annotation.campaigns.people import Worker
from tests.annotation.finished import tag, tagged, verdict
from tests.web import upload
from translation.outputs.forms import UploadOutputForm

REFERENCE = ["Anna's cat sat on the mat.", "We left for Riga at last.", "It rains all day long."]
FIRST = [REFERENCE[0], "We went home.", REFERENCE[2]]
SECOND = ["Anna's dog sat.", REFERENCE[1], "It pours."]


@pytest.fixture
def test_set(make_corpus):
    return make_corpus(["Uno.", "Dos.", "Tres."], REFERENCE, purpose="evaluation", text_form="raw")


@pytest.fixture
def open_on(project, test_set, run_jobs):
    files = upload("first", FIRST), upload("second", SECOND)
    outputs = [
        UploadOutputForm.filled({"test_set": test_set.pk, "file": file}, project=project).submit()
        for file in files
    ]

    def open_campaign(kind):
        CampaignForm.filled({"kind": kind, "outputs": [own.pk for own in outputs]}, project=project).submit()
        run_jobs()
        return Campaign.objects.first()

    return open_campaign


@pytest.fixture
def address(test_set):
    return f"/projects/{test_set.project_id}/comparisons/{test_set.pk}/"


@pytest.fixture
def browse(researcher, address):
    return lambda **query: {
        row["line"]: row for row in researcher.get(f"/api{address}judged/", query).json()["results"]
    }


def answer(campaign, name, answers):
    person = campaign.participants.create(name=name)
    for item, given in zip(campaign.items.order_by("line"), answers, strict=False):
        item.tasks.create(participant=person, state="done", answer=given)


def test_pages_without_a_judged_line_have_no_verdicts(open_on, browse):
    campaign = open_on("judgments")
    assert not any(row.get("verdicts") for row in browse().values())
    answer(campaign, "Ann", [verdict("first")])
    assert not browse(verdict="disputed")
    assert [line for line, row in browse().items() if row["verdicts"]] == [1]


def test_verdicts_filter_the_lines_and_test_the_metrics(open_on, browse, researcher, address):
    campaign = open_on("judgments")
    answer(campaign, "Ann", map(verdict, ("first", "second", "second")))
    answer(campaign, "Bob", map(verdict, ("first", "equal")))
    assert [list(browse(verdict=word)) for word in ("better", "worse", "disputed")] == [[3], [1], [2]]
    assert list(browse(verdict="better", baseline=campaign.entrants.last().output_id)) == [1]
    assert browse()[1]["verdicts"][0]["first_better"] == 2
    [wins] = reports.results(Work(campaign))["wins"]  # one win and one tie is no majority, here as there
    assert (wins.second_better, wins.equal, list(browse(verdict="equal"))) == (1, 1, [2])
    assert browse()[2]["verdicts"][0]["verdict"] == "equal"
    found = researcher.get(f"/api{address}agreement/").json()
    figures = {row["metric"]: (row["concordant"], row["discordant"], row["tau"]) for row in found["metrics"]}
    assert (found["decided"], figures["chrf"], figures["ter"]) == (4, (3, 1, 0.5), (3, 1, 0.5))
    assert "0.500" in researcher.get(f"{address}analysis/").text
    assert "better than" in researcher.get(address).text

    errors = upload("QE.tsv", ["first\t1", "first\tNone", "first\t1", "second\t5", "second\t5", "second\t5"])
    researcher.post(f"/api{address}segment-scores/", {"file": errors, "direction": "lower"})
    uploaded = researcher.get(f"/api{address}agreement/").json()["metrics"][-1]
    assert (uploaded["metric"], uploaded["concordant"], uploaded["discordant"], uploaded["ties"]) == (
        "QE",
        2,
        1,
        0,
    )


def test_tags_stand_beside_their_output_and_filter_by_any_level(open_on, browse, researcher, address):
    campaign = open_on("errors")
    answer(
        campaign, "Ann", [tagged([], [tag("Missing words/Content words", 3, 4, "reference")]), tagged([], [])]
    )
    first, second = browse()[1]["translations"]
    assert (first["tags"], second["tags"][0]["words"], second["tags"][0]["word"]) == ([], ["sat"], 4)
    assert browse()[3]["translations"][0]["tags"] is None
    assert list(browse(category="Missing words")) == list(browse(category="*")) == [1]
    assert not browse(category="Missing words", output=first["output"])
    assert researcher.get(address, {"category": "Missing"}).status_code == 400


def test_imported_judgments_count_for_the_outputs_that_they_name(
    open_on, test_set, browse, researcher, address
):
    def imported(*rows):
        file = upload("wmt.csv", ["srcIndex,judgeId,system1Id,system1rank,system2Id,system2rank", *rows])
        values = {"file": file, "test_set": test_set.pk}
        return researcher.post(f"/api/projects/{test_set.project_id}/imported-campaigns/", values).json()

    assert "has only 3" in imported("4,Ann,first,1,second,2")["detail"]
    imported("1,Ann,first,1,news.second.7,2", "2,Ann,first+third,2,news.second.7,1", "3,Ann,third,1,first,2")
    answer(open_on("judgments"), "Bob", [verdict("second")])
    assert [list(browse(verdict=word)) for word in ("judged", "better", "disputed")] == [[1, 2], [2], [1]]
    found = researcher.get(f"/api{address}agreement/").json()
    assert (found["decided"], found["metrics"][0]["concordant"]) == (3, 2)
    assert found["imports"][0]["outputs"] == {"first": "first", "news.second.7": "second", "third": None}


def test_results_are_kept_until_the_work_changes(open_on, member, django_assert_max_num_queries):
    def equal():
        return reports.results(Work(campaign))["wins"][0].equal

    campaign = open_on("judgments")
    worker = Worker(campaign, member("judge"))
    first, second, _ = worker.finish_all()
    assert equal() == 0
    with django_assert_max_num_queries(2):
        equal()
    worker.save(first, {"verdict": "equal"})
    assert equal() == 1
    worker.save(second, {"verdict": "equal"})
    Task.objects.filter(pk=second["id"]).update(
        touched=campaign.created - timedelta(hours=1)
    )  # a clock set back
    assert equal() == 2
    worker.save(first, {"verdict": None}, "skipped")
    assert equal() == 1


def test_judged_lines_are_found_when_the_baseline_was_not_judged(project, test_set, request, researcher):
    UploadOutputForm.filled({"test_set": test_set.pk, "file": upload("old", FIRST)}, project=project).submit()
    open_on, browse, address = map(request.getfixturevalue, ("open_on", "browse", "address"))
    answer(open_on("judgments"), "Ann", map(verdict, ("first", "second")))
    assert (list(browse(verdict="judged")), list(browse(verdict="worse"))) == ([1, 2], [])
    link = re.search(r'href="([^"]+verdict=worse[^"#]+)', researcher.get(f"{address}analysis/").text)[1]
    assert "Source, line 1" in researcher.get(link.replace("&amp;", "&")).text
