import pytest
from django.db.models import ProtectedError

from annotation.campaigns.models import Task
from annotation.campaigns.trail import Revision
from tests.annotation.campaigns.people import CLEAN, KINDS, tag

ONE, TWO = {"links": [[0, 0, True]]}, {"links": [[1, 1, True]]}


def cells(task):
    return [link[:2] for link in Task.objects.get(pk=task["id"]).answer["links"]]


@pytest.fixture
def person(open_campaign, worker):
    return worker(open_campaign("links"))


def test_a_repeated_or_late_request_changes_nothing(person):
    task = person.draw()
    for answer, sequence in ((ONE, 1), (TWO, 3), (ONE, 1), (ONE, 2), (ONE, 3)):
        assert person.save(task, answer, sequence=sequence).status_code == 200
    assert cells(task) == [[1, 1]]
    assert Revision.objects.count() == 2
    assert Task.objects.get(pk=task["id"]).item.vacancies == 0


def test_the_second_tab_gets_a_conflict_and_its_version_is_kept(person):
    task = person.draw()
    person.save(task, ONE)
    replies = [person.save(task, TWO, writer="other", sequence=1) for _ in range(2)]
    assert [(reply.status_code, reply.json()["code"]) for reply in replies] == [(409, "conflict")] * 2
    assert cells(task) == [[0, 0]]
    history = person.client.get(f"{person.api}/tasks/{task['id']}/history/").json()["results"]
    assert [(row["number"], row["answer"]["links"][0][:2]) for row in history] == [
        (1, [0, 0]),
        (None, [1, 1]),
    ]
    assert person.save(replies[0].json()["task"], TWO, writer="other").status_code == 200
    assert person.save(task, ONE).status_code == 409


def test_an_earlier_version_can_be_restored_by_its_author_only(person, researcher):
    task = person.draw()
    person.save(task, ONE)
    person.save(task, TWO)
    url = f"/projects/{person.campaign.project_id}/revisions/{Revision.objects.first().pk}/restore/"
    assert researcher.post(url).status_code == 404
    assert "la\u2069 – \u2068the" in person.client.post(url, follow=True).text
    assert (cells(task), Revision.objects.count()) == ([[0, 0]], 3)


def test_a_paused_campaign_deals_nothing_and_a_closed_one_only_keeps_changes(person, researcher):
    task, url = person.draw(), f"{person.api}/campaigns/{person.campaign.pk}/state/"
    researcher.post(url, {"state": "paused"})
    assert "paused" in person.hand()["message"]
    assert person.save(task, ONE).status_code == 200
    researcher.post(url, {"state": "closed"})
    assert person.save(task, TWO).json()["code"] == "closed"
    assert (cells(task), Revision.objects.count()) == ([[0, 0]], 2)


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_with_work_on_it_can_be_deleted(open_campaign, worker, researcher, kind):
    campaign = open_campaign(kind)
    person = worker(campaign)
    task = person.draw()
    person.save(task)
    assert researcher.delete(f"{person.api}/campaigns/{campaign.pk}/").status_code == 400
    assert researcher.delete(f"{person.api}/corpora/{campaign.corpus_id}/").status_code == 409
    stored = Task.objects.get(pk=task["id"])
    for thing in (campaign.project, campaign, stored.item, stored.participant, stored):
        with pytest.raises(ProtectedError):
            thing.delete()


def test_a_campaign_that_was_only_looked_at_can_be_deleted(person, researcher):
    person.draw()
    assert researcher.delete(f"{person.api}/campaigns/{person.campaign.pk}/").status_code == 204


BAD_ANSWERS = {
    "links": [
        *(
            {"links": [link]}
            for link in ([8, 0, True], [-1, 0, True], [0, 0], [0, 0, 1], [0.0, 0, True], "00")
        ),
        {"links": None},
        {"links": [[0, 0, True]], "null_source": [0]},
        {"null_target": [[]]},
        [],
    ],
    "judgments": [{}, {"verdict": "first"}, {"verdict": []}],
    "errors": [
        *({"outputs": outputs} for outputs in ([CLEAN], [CLEAN, {}], [CLEAN, None], [CLEAN, {"tags": [1]}])),
        {"outputs": [CLEAN, {"clean": True, "tags": [tag(0, 1)]}]},
        *(
            {"outputs": [CLEAN, {"tags": [faulty]}]}
            for faulty in (
                *(tag(1, 1), tag(0, 10), tag(0, 1, "Nonsense"), tag(0, 1, []), tag(0, 1, severity="Major")),
                *(tag(0, 1, "Missing words"), tag(0, 1, side="source"), tag(0, 1, side={})),
            )
        ),
    ],
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_faulty_answer_is_refused_and_stores_nothing(open_campaign, worker, kind):
    person = worker(open_campaign(kind))
    task = person.draw()
    assert [answer for answer in BAD_ANSWERS[kind] if person.save(task, answer).status_code != 400] == []
    assert not Revision.objects.exists()


def test_tags_are_stored_with_their_system_whichever_side_it_was_on(open_campaign, worker):
    def tag_the_bad_one(task):
        bad = {"tags": [tag(0, 2), tag(1, 3, "Word order")]}
        return {
            "outputs": [bad if side["tokens"][0] == "bad" else CLEAN for side in task["content"]["outputs"]]
        }

    person = worker(open_campaign("errors", size=4))
    for task in person.finish_all(tag_the_bad_one):
        shown = [part.get("clean", False) for part in person.load(task)["answer"]["outputs"]]
        assert shown == [part.get("clean", False) for part in tag_the_bad_one(task)["outputs"]]
    assert [[len(part["tags"]) for part in task.answer["outputs"]] for task in Task.objects.all()] == [
        [0, 2]
    ] * 4
