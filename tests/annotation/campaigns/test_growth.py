"""A running campaign gets more sentences, outputs and people, and loses people."""

from collections import Counter

import pytest

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Task
from annotation.kinds.errors.readings import readings
from annotation.kinds.output_growth import OutputGrowth
from annotation.results import raw
from tests.annotation.campaigns.people import ANSWERS, KINDS, MARKS, numbered_pairs, row_of, spoil
from tests.web import upload
from translation.outputs.forms import UploadOutputForm

SCORES = {"good": 90, "bad": 10, "odd": 50, "dull": 30}


def marks_of(task):
    return [output["tokens"][0] for output in task["content"]["outputs"]]


def by_mark(task):
    return {"outputs": [{"score": SCORES[mark]} for mark in marks_of(task)]}


@pytest.fixture
def post(researcher, run_jobs):
    def send(campaign, action, expected=(200, 202), **values):
        address = f"/api/projects/{campaign.project_id}/campaigns/{campaign.pk}/{action}/"
        reply = researcher.post(address, values, format="json")
        assert reply.status_code in expected, reply.content
        run_jobs()
        campaign.refresh_from_db()
        return reply.json()

    return send


@pytest.fixture
def later_output(project):
    def make(campaign, name="secret-gamma", change=lambda line: line):
        lines = map(change, spoil(numbered_pairs(60)[1], name))
        values = {"test_set": campaign.corpus_id, "name": name, "file": upload("out", lines)}
        return UploadOutputForm.filled(values, project=project).submit().pk

    return make


@pytest.mark.parametrize("kind", KINDS)
def test_more_sentences_follow_the_first_and_none_comes_twice(open_campaign, worker, post, kind):
    campaign = open_campaign(kind, selection="sample")
    person = worker(campaign)
    first = person.finish_all()
    post(campaign, "grow", sentences=4)
    post(campaign, "grow", lines="1-60", sentences=2)
    rows = [row_of(task) for task in first + person.finish_all()]
    assert len(rows) == len(set(rows)) == campaign.record.regular_items == campaign.options.size == 11
    post(campaign, "grow", sentences=100)
    assert "every sentence" in post(campaign, "grow", [400], sentences=1)["detail"]


def test_a_document_that_was_cut_short_is_made_whole(open_documents, worker, post):
    campaign = open_documents("errors", scheme="da", size=4)
    person = worker(campaign)
    first = person.finish_all(by_mark)
    post(campaign, "grow", sentences=3)
    more = person.finish_all(by_mark)
    assert [row_of(task) for task in more] == [4, 5, 6, 7, 8]
    assert {(task["document"], *marks_of(task)) for task in more[:2]} == {
        (first[3]["document"], *marks_of(first[3]))
    }


def test_a_later_output_stands_beside_others_and_counts_once(open_documents, worker, post, later_output):
    campaign = open_documents("errors", scheme="da", size=60)
    person = worker(campaign)
    for _ in range(24):
        person.save(task := person.draw(), by_mark(task))
    before = list(Task.objects.values_list("pk", "item", "item__systems", "answer", "order"))
    post(campaign, "grow", outputs=[later_output(campaign)])
    assert list(Task.objects.values_list("pk", "item", "item__systems", "answer", "order")) == before

    rest = person.finish_all(by_mark)
    late = [place for place, task in enumerate(rest) if row_of(task) < 24]
    assert len(late) == 24
    assert {len(marks_of(rest[place])) for place in late} == {2}
    assert {marks_of(rest[place]).index("odd") for place in late} == {0, 1}
    assert late[0] < len(rest) / 2 < late[-1], "they are scattered"
    assert set(Counter(task["document"] for task in rest if row_of(task) > 26).values()) == {3}
    found = readings(Work(campaign))
    assert sorted((own.system, own.line) for own in found) == sorted(
        (system, line) for system in list(MARKS)[:3] for line in range(1, 61)
    )
    assert all(own.score == SCORES[MARKS[own.system]] for own in found)

    header, *rows = raw.rows(Work(campaign))
    table = [dict(zip(header, row, strict=True)) for row in rows]
    counted = [(row["system"], row["line"]) for row in table if row["counted"]]
    assert sorted(counted) == sorted((own.system, own.line) for own in found)
    superseded = [name for record in raw.records(Work(campaign)) for name in record.get("superseded", [])]
    assert len(superseded) == len(table) - len(counted) >= 24


def test_lines_that_are_dealt_while_the_job_plans_keep_their_items(
    open_documents, worker, post, later_output, monkeypatch
):
    campaign = open_documents("judgments")
    person, plan = worker(campaign), OutputGrowth.plan
    monkeypatch.setattr(OutputGrowth, "plan", lambda *arguments: (plan(*arguments), person.draw())[0])
    post(campaign, "grow", outputs=[later_output(campaign)], sentences=3)
    dealt = Counter((row_of(task), frozenset(marks_of(task))) for task in person.finish_all())
    assert set(dealt.values()) == {1}
    assert len(dealt) == campaign.record.regular_items == 9 * 3


def test_an_output_takes_the_campaigns_form_or_is_refused(
    open_campaign, make_outputs, worker, post, later_output
):
    lowered = open_campaign("judgments")
    post(lowered, "grow", outputs=[later_output(lowered, change=str.title)])
    assert all(output.raw.islower() for item in lowered.items.all() for output in item.outputs)

    source, target = numbered_pairs(60)
    cased = {name: [line.title() for line in spoil(target, name)] for name in list(MARKS)[:2]}
    campaign = open_campaign("judgments", outputs=make_outputs(source, target, **cased))
    assert "no capitals" in post(campaign, "grow", [400], outputs=[later_output(campaign)])["detail"]
    assert campaign.entrants.count() == 2


def test_checks_grow_with_the_campaign(open_campaign, post, gold):
    for campaign in (open_campaign("judgments", checks=20), open_campaign("links", checks=20, gold=gold.pk)):
        post(campaign, "grow", sentences=10)
        checks = campaign.items.filter(purpose="check")
        assert len({item.line for item in checks}) == campaign.record.check_items == 3


@pytest.mark.parametrize("kind", KINDS)
def test_people_per_item_can_rise_and_fall(open_campaign, worker, post, kind):
    campaign = open_campaign(kind)
    ann, bo, cy = (worker(campaign) for _ in range(3))
    ann.finish_all()
    post(campaign, "workload", people_per_item=3)
    assert (len(ann.finish_all()), len(bo.finish_all())) == (0, 5)
    post(campaign, "workload", people_per_item=1)
    assert not cy.draw()
    post(campaign, "workload", people_per_item=3, overlap=40)
    assert len(cy.finish_all()) == 2
    assert Task.objects.counted().count() == 12


def test_a_document_is_shared_whole(open_documents, post):
    campaign = open_documents("judgments", 3, size=12)
    post(campaign, "workload", people_per_item=2, overlap=50)
    shared = Counter(item.document for item in campaign.items.filter(wanted=2, vacancies=2))
    assert list(shared.values()) == [9, 9]


@pytest.mark.parametrize("kind", KINDS)
def test_the_items_of_someone_who_left_go_to_others(open_campaign, worker, post, researcher, kind):
    campaign = open_campaign(kind)
    ann, bo = worker(campaign), worker(campaign)
    ann.save(ann.draw())
    held = ann.draw()
    participant = campaign.participants.get().pk
    post(campaign, "person-status", participant=participant, status="left")
    assert ann.save(held).json()["code"] == "removed"
    assert not ann.draw()
    assert len(bo.finish_all()) == 4

    assert post(campaign, "person-status", participant=participant, status="set_aside")["done"] == 4
    assert len(bo.finish_all()) == 1
    assert Work(campaign).finished().count() == 5
    post(campaign, "person-status", participant=participant, status="working")
    assert Work(campaign).finished().count() == 6
    assert ann.load({"id": Task.objects.first().pk})["answer"].keys() >= ANSWERS[kind].keys()


def test_revoking_a_member_frees_what_they_hold(open_campaign, worker):
    campaign = open_campaign("links")
    ann, bo = worker(campaign), worker(campaign)
    ann.draw()
    ann.membership.revoked = True
    ann.membership.save()
    assert len(bo.finish_all()) == 5


def test_checks_lose_suggestions_as_items_do(open_campaign, post):
    campaign = open_campaign("errors", size=20, checks=20, suggestions=True)
    post(campaign, "workload", people_per_item=2, overlap=75)
    assert Counter(campaign.items.filter(suggestion__isnull=False).values_list("purpose", flat=True)) == {
        "regular": 5,
        "check": 1,
    }
