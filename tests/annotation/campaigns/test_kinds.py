"""A kind of campaign is one entry in one table, and an item holds any number of outputs as raw text."""

from collections import Counter

import pytest
from django import forms
from pydantic import BaseModel, Field

from annotation.campaigns.collected import Examples
from annotation.campaigns.models import Campaign, Task
from annotation.kinds.answers import parse
from annotation.kinds.base import Feedback, Kind, Report, ResultFile, Rules
from annotation.kinds.imports import AnsweredItem, Contents, Importer
from annotation.kinds.item_text import translations
from annotation.kinds.outputs import OutputSetup
from annotation.kinds.table import KINDS
from tests.annotation.campaigns.people import MARKS, SYSTEMS, tag
from tests.web import upload
from translation.outputs.forms import UploadOutputForm
from workbench.projects.models import Role


class Pick(BaseModel):
    best: int = Field(ge=0, le=2)


class PickSetup(OutputSetup):
    def fields(self, project):
        return super().fields(project) | {"question": forms.CharField(initial="Which is best?")}

    def configure(self, campaign, values):
        campaign.settings["question"] = values["question"]
        return super().configure(campaign, values)

    def guidelines(self, campaign):
        return campaign.settings["question"]

    def items_per_line(self, outputs):
        return 1

    def groups(self, texts, chance):
        return [texts.systems]

    def plant(self, item, texts, practice, chance):
        item.expected = {"best": 0}


class PickRules(Rules):
    title, editor = "Pick the best", "judgments"

    def blank(self, task):
        return {}

    def content(self, task):
        return translations(task)

    def read(self, task, answer, finished):
        return {"best": task.order[parse(Pick, answer).best]}

    def describe(self, task, answer):
        return [f"Picked {answer['best']}"]

    def grade(self, task, expected):
        return Feedback(task.answer == expected, [])


class PickImporter(Importer):
    label = "A list of winners"

    def recognises(self, lines):
        return False

    def fields(self, project):
        return {}

    def configure(self, campaign, values):
        pass

    def read(self, campaign, files):
        lines = next(iter(files.values()))
        return Contents(
            [AnsweredItem([name], {"line": n}, [("x", {"best": 0})]) for n, name in enumerate(lines)],
            {},
            sorted(set(lines)),
        )


def wins(work):
    picks = work.finished().values_list("item__systems", "answer")
    return {"wins": dict(Counter(work.systems[systems[answer["best"]]] for systems, answer in picks))}


PICKS = Kind(
    name="picks",
    label="Best of several",
    role=Role.JUDGE,
    setup=PickSetup(),
    rules=PickRules(),
    report=Report(
        summary=wins,
        template="annotation/results/page.html",
        examples=lambda work, query: Examples("Picks", [1], lambda lines: [{"line": n} for n in lines]),
        examples_template="annotation/results/sentences.html",
        exports={"winners.txt": ResultFile("Winners", lambda work: " ".join(wins(work)["wins"]))},
        columns=["best"],
        rows=lambda item, task, systems: [[systems[task.answer["best"]]]],
        marks=lambda answer: [answer["best"]],
    ),
    importers={"winners": PickImporter()},
)


@pytest.fixture
def picks(monkeypatch):
    monkeypatch.setitem(KINDS, PICKS.name, PICKS)


def test_a_new_kind_is_offered_worked_on_and_reported(picks, open_campaign, worker, researcher, project):
    form = researcher.get(f"/projects/{project.pk}/campaigns/new/").text
    assert "Best of several" in form and "Which is best?" in form
    campaign = open_campaign("picks", systems=3, size=12, question="Which reads well?")
    judge = worker(campaign)
    assert "Which reads well?" in judge.client.get(f"/projects/{project.pk}/work/{campaign.pk}/").text
    assert judge.save(judge.draw(), {"best": 7}).status_code == 400

    def place_of_second_system(task):
        return {
            "best": [output["tokens"][0] for output in task["content"]["outputs"]].index(MARKS[SYSTEMS[1]])
        }

    tasks = judge.finish_all(place_of_second_system)
    assert Counter(place_of_second_system(task)["best"] for task in tasks) == {0: 4, 1: 4, 2: 4}
    page, api = campaign.get_absolute_url(), f"/api/projects/{project.pk}"
    assert researcher.get(f"{api}/results/{campaign.pk}/").json()["wins"] == {SYSTEMS[1]: 12}
    assert researcher.get(f"{api}/campaigns/{campaign.pk}/items/").json()["results"][0]["systems"] == [
        *SYSTEMS
    ]
    for address in (f"/projects/{project.pk}/campaigns/", page, f"{page}results/"):
        assert "Best of several" in researcher.get(address).text
    assert "Line 1" in researcher.get(f"{page}results/sentences/").text
    assert researcher.get(f"{page}results/files/winners.txt").text == SYSTEMS[1]
    assert researcher.get(f"{page}results/files/all.csv").text.count(SYSTEMS[1]) == 12
    assert "Picked 1" in researcher.get(f"/projects/{project.pk}/tasks/{tasks[0]['id']}/").text
    assert researcher.post(f"{api}/campaigns/{campaign.pk}/adjudicate/").status_code == 400
    assert researcher.post(f"{api}/results/{campaign.pk}/freeze/").status_code == 400


def test_a_new_kind_brings_its_own_import_format(picks, researcher, project, run_jobs):
    api = f"/api/projects/{project.pk}"
    values = {"format": "winners", "file": upload("winners", ["A", "B", "A"])}
    made = researcher.post(f"{api}/imported-campaigns/", values).json()
    run_jobs()
    assert researcher.get(f"{api}/results/{made['id']}/").json()["wins"] == {"A": 2, "B": 1}


def test_an_unknown_kind_is_an_error(open_campaign, researcher, project):
    campaign, api = open_campaign("links"), f"/api/projects/{project.pk}"
    assert researcher.post(f"{api}/campaigns/", {"kind": "picks"}).status_code == 400
    Campaign.objects.update(kind="picks")
    assert "no kind of campaign “picks”" in researcher.get(f"{api}/results/{campaign.pk}/").json()["detail"]


@pytest.fixture
def raw_outputs(project, make_corpus, make_outputs):
    texts = ["El primer ministro de Japón, hoy."], ["Japan's prime minister, today."]
    test_set = make_corpus(*texts, purpose="evaluation", text_form="raw")
    values = {"test_set": test_set.pk, "file": upload("out", ["Japan's 😀 premiership, today."])}
    return [UploadOutputForm.filled(values, project=project).submit().pk]


def test_judges_and_exports_get_raw_text_and_a_tag_may_be_part_of_a_word(
    open_campaign, raw_outputs, worker, researcher
):
    campaign = open_campaign("errors", outputs=raw_outputs)
    judge = worker(campaign)
    task = judge.draw()
    [output] = task["content"]["outputs"]
    assert output["raw"] == "Japan's 😀 premiership, today."
    word = output["tokens"].index("premiership")
    outside = tag(word, word + 1) | {"start_char": 0, "end_char": 21}
    assert judge.save(task, {"outputs": [{"tags": [outside]}]}).status_code == 400
    judge.save(task, {"outputs": [{"tags": [outside | {"start_char": 17}]}]})
    assert ",ship,manual,17,21" in researcher.get(f"{campaign.get_absolute_url()}results/files/all.csv").text
    judge.save(task, {"outputs": [{"tags": [outside | {"start_char": 10}]}]})
    assert "start_char" not in Task.objects.get().answer["outputs"][0]["tags"][0]


@pytest.mark.parametrize("shown", [True, False])
def test_a_hidden_reference_is_not_sent_suggested_or_tagged(open_campaign, raw_outputs, worker, shown):
    judge = worker(open_campaign("errors", outputs=raw_outputs, show_reference=shown, suggestions=True))
    task = judge.draw()
    assert ("minister" in str(task)) == shown
    assert shown or all(own["side"] == "output" for own in task["content"]["suggestions"][0])
    missing = tag(0, 1, "Missing words", "reference")
    assert judge.save(task, {"outputs": [{"tags": [missing]}]}).status_code == (200 if shown else 400)
