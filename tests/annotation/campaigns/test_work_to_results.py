"""Answers given through the annotators' API, as the results show them."""

from alignment.gold.models import GoldSet
from annotation.results.exports import exports_of
from tests.annotation.campaigns.people import CLEAN, MARKS, SYSTEMS, Worker, tag


def results(client, campaign):
    address = f"/api/projects/{campaign.project_id}/results/{campaign.pk}/"
    assert all(client.get(f"{address}files/{name}/").status_code == 200 for name in exports_of(campaign))
    assert client.get(f"{campaign.get_absolute_url()}results/").status_code == 200
    return client.get(address).json()


def first_words(task):
    return [output["tokens"][0] for output in task["content"]["outputs"]]


def test_verdicts_reach_the_right_system_whichever_side_it_was_on(open_campaign, worker, researcher):
    campaign = open_campaign("judgments", size=10, people_per_item=2, practice=1, checks=20, repeats=20)
    for _ in range(2):
        worker(campaign).finish_all(
            lambda task: {"verdict": "left" if first_words(task)[0] == MARKS[SYSTEMS[0]] else "right"}
        )
    found = results(researcher, campaign)
    assert [(rank["system"], rank["expected_wins"]) for rank in found["ranking"]] == [
        (SYSTEMS[0], 100),
        (SYSTEMS[1], 0),
    ]
    assert (found["judgments"], found["between"]["n"], found["within"]["raw"]) == (20, 10, 100)
    assert found["sides"]["left"] + found["sides"]["right"] == 20
    assert all(person["checks"] and person["repeats"] for person in found["people"])


def test_tags_reach_the_right_system_and_are_averaged(open_campaign, worker, researcher):
    def spot_the_bad(task):
        return {"outputs": [{"tags": [tag(0, 1)]} if word == "bad" else CLEAN for word in first_words(task)]}

    campaign = open_campaign("errors", systems=3, people_per_item=2, practice=1)
    worker(campaign).finish_all(spot_the_bad)
    worker(campaign).finish_all(lambda task: {"outputs": [CLEAN] * len(first_words(task))})
    columns = results(researcher, campaign)["table"]["columns"]
    assert {column["system"]: column["total"]["errors"] for column in columns} == dict(
        zip(SYSTEMS, (0, 2.5, 0), strict=True)
    )


def test_adjudicated_links_become_the_gold(open_campaign, worker, researcher, owner):
    campaign = open_campaign("links", size=4, people_per_item=2)
    worker(campaign).finish_all(lambda task: {"links": [[0, 0, True], [1, 1, True]]})
    worker(campaign).finish_all(lambda task: {"links": [[0, 0, True], [2, 2, True]]})
    adjudicator = Worker(campaign, owner.memberships.get(), adjudicating=True)
    adjudicator.finish_all(lambda task: {"links": [[1, 1, True]], "dismissed": [[2, 2]]})
    assert results(researcher, campaign)["agreement"][0]["sure"] == 50
    researcher.post(f"/api/projects/{campaign.project_id}/results/{campaign.pk}/freeze/")
    assert [gold_set.pairs for gold_set in GoldSet.objects.all()] == [2, 2]
    for gold_set in GoldSet.objects.all():
        assert gold_set.gold.links.row(0) == [(0, 0, True), (1, 1, True)]
        assert researcher.get(gold_set.get_absolute_url()).status_code == 200
