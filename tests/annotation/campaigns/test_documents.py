"""Dealing whole documents, and what schemes with scales allow of an answer."""

from datetime import timedelta
from itertools import groupby

import pytest
from django.utils import timezone

from annotation.campaigns.models import Task
from annotation.engine.schemes import BUILT_IN
from annotation.kinds.errors.guidelines import default_guidelines
from tests.annotation.campaigns.people import CLEAN, numbered_pairs, row_of, tag
from tests.web import upload

MISSING = tag(0, 0, "", "missing", "Major")


def scored(task):
    return {"outputs": [{"score": 50} for _ in task["content"]["outputs"]]}


def systems_of(content):
    return tuple(output["tokens"][0] for output in content["outputs"])


def documents_in(dealt):
    return [list(tasks) for _, tasks in groupby(dealt, lambda task: task["document"])]


@pytest.mark.parametrize(
    ("systems", "beside", "widths"), [(1, 4, [1]), (4, 4, [4]), (4, 3, [2, 2]), (3, 1, [1] * 3)]
)
def test_a_judge_gets_each_document_whole_and_in_order(open_documents, worker, systems, beside, widths):
    campaign = open_documents("errors", systems, scheme="esa", side_by_side=beside, selection="sample")
    documents = documents_in(worker(campaign).finish_all(scored))
    assert [len(tasks[0]["content"]["outputs"]) for tasks in documents] == widths * 2
    for tasks in documents:
        first = row_of(tasks[0])
        assert first % 3 == 0 and [row_of(task) for task in tasks] == [first, first + 1, first + 2]
        assert len({systems_of(task["content"]) for task in tasks}) == 1


def test_sides_are_balanced_over_documents(open_documents, worker):
    documents = documents_in(worker(open_documents("judgments", size=12)).finish_all())
    assert sorted(systems_of(tasks[0]["content"])[0] for tasks in documents) == ["bad", "bad", "good", "good"]


def test_an_abandoned_document_goes_on_with_its_finished_part_as_context(open_documents, worker):
    campaign = open_documents("judgments")
    leaver, successor = worker(campaign), worker(campaign)
    leaver.save(leaver.draw())
    Task.objects.update(touched=timezone.now() - timedelta(days=1))
    hand = successor.hand()
    context, *own = hand["documents"][0]["segments"]
    assert own == [task["id"] for task in hand["tasks"]] and list(map(row_of, hand["tasks"])) == [1, 2]
    assert systems_of(context) == systems_of(hand["tasks"][0]["content"])
    assert [item.vacancies for item in campaign.items.all()] == [0, 0, 0, 1, 1, 1]


def test_single_lines_have_context_from_their_own_document_only(open_documents, worker):
    hand = worker(open_documents("judgments", documents=False, lines="4")).hand()
    own, *context = hand["documents"][0]["segments"]
    assert (own, [line["source"]["tokens"][-1] for line in context]) == (hand["tasks"][0]["id"], ["4", "5"])


def test_checks_and_repeats_come_as_documents_too(open_documents, worker):
    campaign = open_documents("errors", 4, scheme="esa", side_by_side=4, size=30, checks=20, repeats=10)
    person = worker(campaign)
    total, dealt = person.hand()["left"], person.finish_all(scored)
    checks = set(Task.objects.filter(purpose="check").values_list("pk", flat=True))
    assert [len(tasks) for tasks in documents_in(dealt) if tasks[0]["id"] in checks] == [3, 3]
    assert {len(task["content"]["outputs"]) for task in dealt} == {4}
    assert total == len(dealt) == 39


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ({}, True),
        ({"scheme": "mqm"}, False),
        ({"scheme": "esa"}, False),
        ({"scheme": "esa", "show_reference": True}, True),
    ],
)
def test_the_scheme_says_whether_the_reference_is_shown_by_default(open_campaign, worker, values, shown):
    assert bool(worker(open_campaign("errors", **values)).draw()["content"]["reference"]) == shown


FAULTY_SHEETS = {
    "esa": [
        *({"score": score} for score in (None, -1, 101, 1.5, "5", True)),
        *({"score": 5, "tags": [faulty]} for faulty in (tag(0, 1, "Other", severity="Minor"), tag(0, 1, ""))),
        *({"score": 5, "tags": [MISSING | change]} for change in ({"end": 1}, {"side": "source", "end": 1})),
    ],
    "da": [{"score": 5, "tags": [tag(0, 1, "")]}],
    "mqm": [CLEAN | {"score": 5}, {"tags": [MISSING | {"category": "Accuracy/Omission"}]}],
}


@pytest.mark.parametrize("scheme", FAULTY_SHEETS)
def test_an_answer_must_fit_its_scheme(open_campaign, worker, scheme):
    person = worker(open_campaign("errors", systems=1, scheme=scheme))
    task = person.draw()
    assert [
        own for own in FAULTY_SHEETS[scheme] if person.save(task, {"outputs": [own]}).status_code != 400
    ] == []


def test_the_server_merges_a_doubled_tag_and_shares_a_source_error(open_campaign, worker):
    person = worker(open_campaign("errors", scheme="mqm"))
    task, fault = person.draw(), tag(0, 1, "Source error", "source", "Minor")
    doubled = [tag(0, 1, "Other", severity="Minor"), tag(0, 1, "Other", severity="Major")]
    assert person.save(task, {"outputs": [{"tags": [*doubled, fault]}, CLEAN]}).status_code == 200
    stored = [sheet["tags"] for sheet in person.load(task)["answer"]["outputs"]]
    manual = {"origin": "manual"}
    assert stored == [[doubled[1] | manual, fault | manual], [fault | manual]]


def test_default_guidelines_explain_their_own_scheme():
    texts = {name: default_guidelines(scheme, scheme.show_reference) for name, scheme in BUILT_IN.items()}

    def saying(words):
        return [name for name, text in texts.items() if words in text]

    assert saying("Ignore capitals") == saying("reference") == ["vilar"]
    assert saying("**Minor**") == saying("**Major**") == ["mqm", "esa"]
    assert (saying("No meaning preserved"), saying("MISSING")) == (["esa", "da"], ["esa"])


@pytest.mark.parametrize("documents", [True, False])
def test_wmts_marker_line_is_not_judged(open_campaign, make_outputs, documents):
    source, target = numbered_pairs(3)
    labels = {"documents": upload("documents", ["canary\tcanary", "news\ta", "news\ta"])}
    outputs = make_outputs(source, target, labels, one=target)
    campaign = open_campaign("errors", scheme="esa", outputs=outputs, documents=documents)
    assert [item.line for item in campaign.items.all()] == [1, 2]


def test_the_form_and_a_campaigns_name_say_esa(open_campaign, researcher):
    campaign = open_campaign("errors", scheme="esa")
    assert campaign.name == f"ESA on {campaign.corpus}"
    form = researcher.get(f"/projects/{campaign.project_id}/campaigns/new/").text
    assert "Error tags or scores (ESA, MQM, direct assessment, Vilar)" in form
