import pytest

from alignment.engine.links import Gold, Links
from alignment.gold.models import GoldSet
from alignment.sets.importing import ImportLinksForm
from annotation.campaigns.models import Task
from annotation.kinds.links.checks import with_traps
from annotation.kinds.links.doubts import find_doubts
from annotation.kinds.links.rules import LinkRules
from annotation.kinds.links.suggestions import finished_dev_pairs
from tests.annotation.campaigns.people import numbered_pairs, row_of
from tests.web import upload
from workbench.core.corpus import Bitext

UNUSUAL = [0, 1]  # the article also goes with the adjective, which no aligner would guess


def test_test_items_and_shared_items_get_no_suggestions(open_campaign, worker):
    campaign = open_campaign("links", size=20, suggestions=True, people_per_item=2, overlap=30)
    suggested = {row_of(task) for task in worker(campaign).finish_all() if task["content"]["suggestions"]}
    assert (
        suggested == set(campaign.items.filter(split="dev", wanted=1).values_list("line", flat=True)) != set()
    )
    assert len(finished_dev_pairs(campaign).text) == 10


@pytest.mark.parametrize(("test_share", "suggested"), [(0, 4), (50, 2)])
def test_checks_get_suggestions_as_often_as_other_items(open_campaign, gold, test_share, suggested):
    campaign = open_campaign(
        "links", size=8, suggestions=True, test_share=test_share, checks=50, gold=gold.pk
    )
    assert campaign.items.filter(purpose="check", suggestion__isnull=False).count() == suggested


def test_accepting_every_suggestion_fails_a_check_that_reading_passes(open_campaign, project, worker):
    source, target = (side[60:] for side in numbered_pairs(64))
    right = [(0, 0), (1, 2), (2, 1), *((word, word) for word in range(3, 8))]
    known = Gold(Bitext.from_lines(source, target), Links.from_rows([right] * 4))
    gold = GoldSet.freeze(project, "known", known, {})
    campaign = open_campaign("links", size=8, suggestions=True, test_share=0, checks=50, gold=gold.pk)
    accepting, reading = worker(campaign), worker(campaign)
    for _ in range(6):
        task = accepting.draw()
        if task:
            accepting.save(task, {"links": [[*cell, True] for cell in task["content"]["suggestions"]]})
        if task := reading.draw():
            reading.save(task, {"links": [[*cell, True] for cell in right]})
    grades = Task.objects.filter(purpose="check", state="done").values_list("participant__user", "passed")
    assert set(grades) == {(accepting.membership.person_id, False), (reading.membership.person_id, True)}
    for check in campaign.items.filter(purpose="check"):  # even if all else is suggested rightly
        task = Task(item=check, suggestion=with_traps(check, right))
        task.answer = {"links": [[*cell, True] for cell in task.suggestion]}
        assert not LinkRules().grade(task, check.expected).passed


def test_a_link_keeps_its_origin_whatever_the_client_says(open_campaign, worker):
    person = worker(open_campaign("links", suggestions=True, test_share=0))
    task = person.draw()
    assert [3, 3] in task["content"]["suggestions"]
    person.save(task, {"links": [[0, 7, True, "suggested"], [3, 3, False, "manual"]]})
    assert person.load(task)["answer"]["links"] == [[0, 7, True, "manual"], [3, 3, False, "suggested"]]


def test_suggestions_learn_the_annotators_habit_from_finished_dev_pairs(open_campaign, worker, run_jobs):
    person = worker(open_campaign("links", size=40, suggestions=True, test_share=0))
    cells = [[0, 0], UNUSUAL, [1, 2], [2, 1], *([word, word] for word in range(3, 8))]
    offered = []
    while task := person.draw():
        offered.append(UNUSUAL in task["content"]["suggestions"])
        person.save(task, {"links": [[*cell, True] for cell in cells]})
        run_jobs()
    assert not any(offered[:5])
    assert sum(offered[-10:]) > 5


def test_an_alignment_set_to_correct_supplies_the_suggestions(open_campaign, project, make_corpus, worker):
    corpus = make_corpus(["a b", "c d", "e f"], ["u v", "w x", "y z"])
    file = upload("links", ["0-0", "0-1 1-0", "1-1"])
    alignment = ImportLinksForm.filled({"corpus": corpus.pk, "links": file}, project=project).submit()
    campaign = open_campaign("links", corpus=corpus.pk, alignment=alignment.pk, lines="3 2")
    offered = [task["content"]["suggestions"] for task in worker(campaign).finish_all(lambda task: {})]
    assert offered == [[[1, 1]], [[0, 1], [1, 0]]]


def test_suggested_tags_follow_their_output_and_count_only_when_accepted(open_campaign, make_outputs, worker):
    reference = [f"the cat sleeps {row}" for row in range(4)]
    wrong = [line.replace("cat", "cats") for line in reference]
    outputs = make_outputs(list("abcd"), reference, right=reference, wrong=wrong)
    person = worker(open_campaign("errors", outputs=outputs, suggestions=True))
    person.finish_all(
        lambda task: {
            "outputs": [{"clean": not tags, "tags": tags} for tags in task["content"]["suggestions"]]
        }
    )
    for task in Task.objects.all():
        right, wrong = task.answer["outputs"]
        found = [(tag["start"], tag["category"], tag["origin"]) for tag in wrong["tags"]]
        assert (right["clean"], found) == (True, [(1, "Incorrect words/Incorrect form", "suggested")])


@pytest.mark.parametrize("start", ["alignment", "revises"])
def test_a_check_is_dealt_with_traps_whenever_and_however_its_links_were_made(
    open_campaign, project, make_corpus, gold, worker, start
):
    corpus = make_corpus(["a b", "c d"], ["u v", "w x"])
    if start == "alignment":
        values = {"corpus": corpus.pk, "links": upload("links", ["0-0", "1-1"])}
        values = {
            "corpus": corpus.pk,
            "alignment": ImportLinksForm.filled(values, project=project).submit().pk,
        }
    else:
        revised = Gold(corpus.text.bitext, Links.from_rows([[(0, 0)]] * 2))
        values = {"corpus": "", "revises": GoldSet.freeze(project, "revised", revised, {}).pk}
    campaign = open_campaign("links", checks=50, gold=gold.pk, **values)
    if start == "alignment":  # as version 0.1.0 stored them
        campaign.items.filter(purpose="check").update(suggestion=[[0, 0], [1, 1], [2, 2]])
    worker(campaign).finish_all(
        lambda task: {"links": [[*cell, True] for cell in task["content"]["suggestions"]]}
    )
    check = Task.objects.get(purpose="check")
    assert (check.passed, len(set(map(tuple, check.suggestion)) - {(0, 0), (0, 1), (1, 1), (2, 2)})) == (
        False,
        2,
    )


def test_short_pairs_come_first_and_long_ones_can_be_linked(open_campaign, make_corpus, worker):
    lengths = [1000, 70, 5, 1001, 41, 40]
    corpus = make_corpus(["a b c"] * 6, [" ".join(["w"] * length) for length in lengths])

    def dealt(**values):
        tasks = worker(open_campaign("links", corpus=corpus.pk, **values)).finish_all()
        return [len(task["content"]["target"]["tokens"]) for task in tasks]

    assert dealt(suggestions=True) == [5, 40, 41, 70, 1000]
    assert dealt(short_first=False, size=2) == dealt(lines="1-2") == [1000, 70]


def test_a_pair_of_over_200_words_gets_suggestions_and_doubts(open_campaign, make_corpus, worker):
    source, target = ([*side, " ".join(side[:30])] for side in numbered_pairs(60))
    corpus = make_corpus(source, target)
    campaign = open_campaign("links", corpus=corpus.pk, lines="61", suggestions=True, test_share=0)
    (task,) = worker(campaign).finish_all(lambda task: {"links": [[0, 230, True]]})
    assert len(task["content"]["suggestions"]) > 100
    assert [(doubt.source, doubt.target) for doubt in find_doubts(campaign, {})] == [(0, 230)]
