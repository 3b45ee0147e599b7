"""Scores and spans that were really given, followed to the results, the downloads and back."""

import html
import re

import pytest

from annotation.campaigns.models import Campaign
from annotation.results.exports import exports_of
from tests.annotation.campaigns.people import Worker, tag
from tests.annotation.campaigns.test_scale_checks import reading, unread
from tests.web import upload

SOURCE = ["Hola 👩‍👩‍👧, ¿qué tal?", "Un café.", "你好 amigo."]
OUTPUTS = {
    "Ames": ["Hi 👩‍👩‍👧, 😂 wonderful day?", "One cafe\u0301 😀 wonderful.", '"Hello" <v> 😀 wonderful pal.'],
    "Bede": ["Hey 😀😀 wonderful?", "𝒜 wonderful coffee.", "שלום 😀 wonderful friend."],
}


def api_of(campaign):
    return f"/api/projects/{campaign.project_id}/results/{campaign.pk}/"


def page_of(campaign):
    return f"/projects/{campaign.project_id}/campaigns/{campaign.pk}/results/"


def scored(*scores, tags=()):
    return {"outputs": [{"score": score, "tags": list(tags)} for score in scores]}


@pytest.fixture
def read_back(researcher, run_jobs):
    def load(campaign, name):
        values = {"file": upload(name, researcher.get(f"{api_of(campaign)}files/{name}/").content)}
        address = f"/api/projects/{campaign.project_id}/imported-campaigns/"
        reply = researcher.post(address, values | {"test_set": campaign.corpus_id})
        assert reply.status_code == 201, reply.text
        run_jobs()
        return Campaign.objects.get(pk=reply.json()["id"])

    return load


def marking_letters(task):
    """Marks "onder" in each output, and an omission. Longer outputs score higher."""
    sheets = []
    for output in task["content"]["outputs"]:
        word, start = output["tokens"].index("wonderful"), output["raw"].index("onder")
        letters = tag(word, word + 1, "", severity="Major") | {"start_char": start, "end_char": start + 5}
        sheets.append({"tags": [letters, tag(0, 0, "", "missing", "Minor")], "score": len(output["raw"])})
    return {"outputs": sheets}


def test_a_grown_campaign_on_emoji_reads_back_from_each_format(
    open_campaign, raw_outputs, worker, researcher, run_jobs, read_back
):
    *first, later = raw_outputs(SOURCE, **OUTPUTS, Cole=[f"So 😀 {line}" for line in OUTPUTS["Bede"]])
    campaign = open_campaign("errors", outputs=first, scheme="esa", people_per_item=2)
    judges = worker(campaign), worker(campaign)
    judges[0].membership.person.name = '"Al", a judge'
    judges[0].membership.person.save()
    judges[0].finish_all(marking_letters)
    researcher.post(f"{judges[0].api}/campaigns/{campaign.pk}/grow/", {"outputs": [later]}, format="json")
    run_jobs()
    for judge in judges:
        judge.finish_all(marking_letters)
    original = researcher.get(api_of(campaign)).json()
    assert [row["segments"] for row in original["scores"]["standings"]] == [3, 3, 3]
    assert [row["scores"] for row in original["scores"]["judges"]] == [9, 9]
    for name in ("esa.csv", "ratings.zip", "mqm.tsv"):
        copy = api_of(read_back(campaign, name))
        found = researcher.get(copy).json()
        for part in ("scores", "table", "taggers"):
            assert found[part] == original[part], (name, part)
        for system in (*OUTPUTS, "Cole"):
            rows = researcher.get(f"{copy}sentences/", {"system": system}).json()["results"]
            marks = {(own["side"], own["text"]) for row in rows for own in row["tags"]}
            assert marks == {("output", "onder"), ("missing", "")}, name


def test_a_source_error_costs_no_system_anything(open_campaign, worker, researcher, read_back):
    campaign = open_campaign("errors", scheme="mqm", size=2)
    sheet = {"clean": True, "tags": [tag(0, 1, "Source error", "source", "Major")]}
    worker(campaign).finish_all(lambda task: {"outputs": [sheet, sheet]})
    for own in (campaign, read_back(campaign, "mqm.tsv"), read_back(campaign, "ratings.zip")):
        found = researcher.get(api_of(own)).json()
        assert [row["score"] for row in found["scores"]["standings"]] == [0, 0]
        assert [row["clean"] for row in found["breakdown"]["rows"]] == [100, 100]
        assert [column["clean"] for column in found["table"]["columns"]] == [2, 2]


def test_every_page_and_download_of_direct_assessment(open_documents, worker, researcher, read_back):
    campaign = open_documents("errors", scheme="da", people_per_item=2, checks=50, repeats=50)
    for _ in range(2):
        worker(campaign).finish_all(reading)
    for own in (campaign, read_back(campaign, "esa.csv")):
        page = researcher.get(page_of(own)).text
        assert "Adjudicate" not in page
        for address in set(re.findall(rf'href="(/projects/{own.project_id}/campaigns/[^"]*)"', page)):
            assert researcher.get(html.unescape(address)).status_code in (200, 302), address
        for name in exports_of(own):
            assert researcher.get(f"{api_of(own)}files/{name}/", {"normalize": "on"}).status_code == 200
    task = campaign.items.first().tasks.first()
    for path in (f"campaigns/{campaign.pk}/", f"campaigns/{campaign.pk}/tasks/", f"tasks/{task.pk}/"):
        assert researcher.get(f"/projects/{campaign.project_id}/{path}").status_code == 200


def test_repeats_under_a_scale_compare_the_scores(open_campaign, worker, researcher):
    campaign, seen = open_campaign("errors", 1, scheme="da", size=4, repeats=50), set()

    def fickle(task):
        again = task["fingerprint"] in seen
        seen.add(task["fingerprint"])
        return scored(20 if again else 90)

    worker(campaign).finish_all(fickle)
    (person,) = researcher.get(api_of(campaign)).json()["people"]
    assert (person["repeats"], person["consistency"], person["score_difference"]) == (2, None, 70)


def test_the_results_say_that_a_stopped_judge_still_counts(open_campaign, worker, researcher):
    campaign = open_campaign("errors", scheme="da", size=60, checks=50, quota=6, stop_after=1)
    worker(campaign).finish_all(reading)
    worker(campaign).finish_all(unread)
    (query,) = re.findall(r'href="([^"]*)">Leave them out', researcher.get(page_of(campaign)).text)
    assert "Leave them out" not in researcher.get(page_of(campaign) + query).text
    assert [row["mean"] for row in researcher.get(api_of(campaign) + query).json()["scores"]["judges"]] == [
        80
    ]


def test_an_adjudication_lapses_when_a_score_that_it_replaced_changes(
    open_campaign, worker, owner, researcher
):
    campaign = open_campaign("errors", 1, scheme="esa", size=1, people_per_item=2)
    first, second = worker(campaign), worker(campaign)
    (task,) = first.finish_all(lambda task: scored(8))
    second.finish_all(lambda task: scored(60, tags=[tag(0, 1, "", severity="Minor")]))
    adjudicator = Worker(campaign, owner.memberships.get(), adjudicating=True)
    adjudicator.finish_all(lambda task: task["answer"])

    def score_after(score):
        first.save(first.load(task), scored(score))
        found = researcher.get(api_of(campaign)).json()
        return found["scores"]["standings"][0]["score"], found["adjudicated"]

    assert [score_after(score) for score in (80, 8, 80)] == [(70, 0), (34, 1), (70, 0)]
    assert adjudicator.draw()["answer"]["outputs"][0]["score"] == 70
