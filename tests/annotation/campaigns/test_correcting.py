"""A correction of a pair's tokens, wherever it meets other features."""

import io
import json
import random
from zipfile import ZipFile

import pytest

from alignment.gold.forms import GoldForm
from alignment.gold.models import GoldSet
from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign, Task
from annotation.campaigns.records import SentTrace
from annotation.campaigns.trail import Revision
from annotation.kinds.links import suggestions
from annotation.kinds.table import kind_of
from annotation.managing.growing import GrowForm
from annotation.managing.leaving import StatusForm
from tests.annotation.campaigns.correcting import (
    AFTER_SPLIT,
    DIAGONAL,
    SOURCE,
    SPLIT,
    TARGET,
    Reviewer,
    links,
)
from tests.annotation.campaigns.people import Worker
from tests.annotation.test_retokenising import followed, links_by_name, random_edit
from tests.web import upload
from tests.workbench.conftest import archives  # noqa: F401
from workbench.archives import rows
from workbench.projects.models import Membership


@pytest.fixture
def team(open_campaign, make_corpus, worker, member):
    """`team(people, **form_values)` gives a reviewer, and then that many annotators."""

    def make(people=1, **values):
        campaign = open_campaign(
            "links", corpus=make_corpus(SOURCE, TARGET).pk, people_per_item=people, **values
        )
        return Reviewer(campaign, member("researcher")), *(worker(campaign) for _ in range(people))

    return make


def test_an_accepted_proposal_applies_to_everybody_and_is_gold_once_they_have_looked(team):
    reviewer, proposer, other = team(2, size=1)
    proposer.save(proposer.draw(), DIAGONAL | {"proposals": [SPLIT]})
    other.save(other.draw(), DIAGONAL)
    (entry,) = reviewer.queue()
    assert entry["remarks"][0]["proposals"][0]["words"] == SPLIT["words"]
    assert reviewer.results()["flagged"] == 1

    reviewer.correct()
    assert not reviewer.queue()
    assert (reviewer.results()["pairs"], reviewer.results()["awaiting_look"]) == (1, 1)
    reviewer.freeze(400)
    for person in (proposer, other):
        hand = person.hand()
        (task,) = hand["tasks"]
        assert (hand["done"], hand["left"], task["state"], links(task["answer"])) == (
            0,
            1,
            "open",
            AFTER_SPLIT,
        )
        assert (task["content"]["corrected"], "proposals" in task["answer"]) == ({"source": [1, 2]}, False)
        assert "was corrected" in task["notices"][0]
        person.save(task, {"links": [link for link in AFTER_SPLIT if link[0] != 1], "null_source": [1]})
        assert not person.draw()
    gold = GoldSet.objects.get(pk=reviewer.freeze()["gold_sets"][0]["id"])
    (sentence,) = gold.sentences(0)
    assert (sentence.raw, sentence.words[1:3], gold.record.corrected_pairs) == (SOURCE[0], SPLIT["words"], 1)
    assert [link[:2] for link in gold.gold.links.row(0)] == [(0, 0), (2, 1), (3, 2), (4, 3)]


def test_saves_from_a_tab_that_missed_any_corrections_land_on_their_own_words(team):
    reviewer, person = team()
    task, chance = person.draw(), random.Random(1)
    names = {side: [frozenset([word]) for word in range(4)] for side in ("source", "target")}
    for _ in range(8):
        edit = random_edit(chance, {side: len(own) for side, own in names.items()})
        reviewer.correct(edit._asdict())
        names[edit.side] = followed(names[edit.side], edit)
        sent = [[chance.randrange(4), word, chance.random() < 0.5] for word in range(4)]
        reply = person.save(task, {"links": sent}, fingerprint=task["fingerprint"]).json()
        assert links(reply["task"]["answer"]) == links_by_name(sent, names)
        assert reply["task"]["notices"]


@pytest.mark.parametrize("cause", ["no fingerprint", "another tab"])
def test_a_change_that_cannot_be_applied_is_kept_and_can_be_restored(team, cause):
    reviewer, person = team()
    task = person.draw()
    if cause == "another tab":
        person.save(task, {}, state="open", writer="other")
    reviewer.correct()
    fingerprint = {"fingerprint": task["fingerprint"]} if cause == "another tab" else {}
    assert person.save(task, DIAGONAL, **fingerprint).json()["code"] == "corrected"
    assert not person.load(task)["answer"]["links"]
    person.client.post(
        f"/projects/{person.campaign.project_id}/revisions/{Revision.objects.last().pk}/restore/"
    )
    assert links(person.load(task)["answer"]) == AFTER_SPLIT
    assert person.save(person.load(task), {"links": [[4, 0, True]]}).status_code == 200


def test_history_keeps_the_old_text_and_an_old_version_is_restored_on_the_new(team):
    reviewer, person = team()
    task = person.draw()
    person.save(task, DIAGONAL)
    person.save(task, {"links": [[0, 0, True], [2, 3, True]]})
    reviewer.correct()
    versions = person.client.get(f"{person.api}/tasks/{task['id']}/history/").json()["results"]
    assert [(len(row["source"]), row["carried"]) for row in versions] == [(4, False), (4, False), (5, True)]
    exported = reviewer.client.get(f"{person.api}/results/{person.campaign.pk}/files/history.jsonl/").text
    assert [len(json.loads(line)["source"]) for line in exported.splitlines()] == [4, 4, 5]
    site = f"/projects/{person.campaign.project_id}"
    page = person.client.get(f"{site}/tasks/{task['id']}/").text.replace("\u2068", "").replace("\u2069", "")
    assert page.count('class="badge done"') == 3
    assert "added</span> rules – tagad<" in page
    assert "removed</span> &#x27;General – vispārējos · rules – noteikumus · now – tagad<" in page
    person.client.post(f"{site}/revisions/{Revision.objects.first().pk}/restore/")
    assert links(person.load(task)["answer"]) == AFTER_SPLIT


def test_a_correction_on_outdated_tokens_is_refused(team):
    reviewer, _ = team()
    reviewer.correct()
    assert "since you loaded it" in reviewer.correct(status=400, text_version=0)["detail"]


def adjudicated(team):
    """The second annotator also links word 3 to word 0, and the adjudicator makes that Possible."""
    reviewer, first, second = team(2, size=1)
    first.save(first.draw(), DIAGONAL)
    second.save(second.draw(), {"links": [*DIAGONAL["links"], [3, 0, True]]})
    reviewer.save(reviewer.draw(), {"links": [[3, 0, False]]})
    return reviewer, first, second


def test_an_adjudication_stands_over_a_correction_of_other_words(team):
    reviewer, first, _ = adjudicated(team)
    reviewer.correct()
    ruling = Task.objects.get(purpose="adjudication")
    assert (ruling.state, links(ruling.answer)) == ("done", sorted([*AFTER_SPLIT, [4, 0, False]]))
    task = first.draw()
    first.save(task, {"links": AFTER_SPLIT[1:]})
    assert links(reviewer.draw()["answer"]) == [[4, 0, False]]  # it lapsed, and keeps its decision
    first.save(task, {"links": AFTER_SPLIT})
    assert reviewer.results()["adjudicated"] == 1


def test_a_dispute_over_a_split_word_is_decided_anew_even_from_an_open_tab(team):
    reviewer, *_ = adjudicated(team)
    seen = reviewer.load({"id": Task.objects.get(purpose="adjudication").pk})
    reviewer.correct({"side": "source", "start": 3, "end": 4, "words": ["no", "w"]})
    assert reviewer.results()["adjudicated"] == 0
    assert (
        reviewer.save(seen, seen["answer"], fingerprint=seen["fingerprint"]).json()["task"]["state"] == "open"
    )
    assert [own["cell"] for own in reviewer.draw()["content"]["disputes"]] == [[3, 0], [4, 0]]


def test_a_correction_does_not_settle_a_flag_that_followed_the_adjudication(team):
    reviewer, first, _ = adjudicated(team)
    task = first.load({"id": Task.objects.first().pk})
    first.save(task, task["answer"], flagged=True)
    reviewer.correct()
    assert reviewer.results()["flagged"] == 1


def test_suggestions_and_traced_words_follow_and_a_late_job_cannot_undo_that(team, monkeypatch, run_jobs):
    reviewer, person = team(suggestions=True, test_share=0)
    campaign, item = reviewer.campaign, reviewer.item()
    campaign.items.update(suggestion=[[0, 0]])
    campaign.items.filter(pk=item.pk).update(suggestion=[[2, 2]])
    campaign.record.trace = SentTrace(
        output="0" * 32, line=1, size=1, words={0: {"source": [2], "target": [2]}}
    )
    campaign.save()

    def corrected_meanwhile(campaign, renewed=suggestions.renewed):
        items = renewed(campaign)
        reviewer.correct()
        return items

    monkeypatch.setattr(suggestions, "renewed", corrected_meanwhile)
    monkeypatch.setattr(suggestions, "MIN_NEW_PAIRS", 0)
    suggestions.learn_if_due(campaign)
    run_jobs()
    content = person.draw()["content"]
    assert (content["suggestions"], content["traced"]) == ([[3, 2]], {"source": [3], "target": [2]})


def test_rebuild_gets_the_links_on_the_tokens_of_the_corpus(team):
    reviewer, person = team(size=1)
    reviewer.correct()
    reviewer.correct({"side": "target", "start": 2, "end": 4, "words": ["noteikumustagad"]})
    person.save(person.draw(), {"links": [[2, 1, True], [3, 2, True], [4, 0, True]]})
    reviewer.campaign.refresh_from_db()
    (pair,) = kind_of(reviewer.campaign).linked_pairs(Work(reviewer.campaign))
    assert [link[:2] for link in pair.merged("majority")] == [(1, 1), (2, 2), (2, 3), (3, 0)]


def test_a_researchers_own_links_replace_everybodys_until_they_skip_them(team):
    reviewer, first, _ = adjudicated(team)
    task = reviewer.post(f"items/{reviewer.item().pk}/take-over")
    assert (task["state"], task["content"]["editor"], len(task["answer"]["links"])) == ("done", "links", 5)
    reviewer.save(task, {"links": [[0, 1, True]], "null_target": [0]})
    own = first.load({"id": Task.objects.first().pk})
    first.save(own, {})
    first.save(own, DIAGONAL)
    frozen = GoldSet.objects.get(pk=reviewer.freeze()["gold_sets"][0]["id"]).gold.links
    assert (frozen.row(0), frozen.nulls.row(0)) == ([(0, 1, True)], [(-1, 0, True)])
    assert reviewer.post(f"items/{reviewer.item().pk}/take-over")["id"] == task["id"]
    reviewer.save(task, {}, state="skipped")
    assert (reviewer.draw() or reviewer.draw())["content"]["disputes"]  # a skipped item waits one draw


def test_a_revision_freezes_as_the_next_version_of_the_whole_set(open_campaign, gold, worker, member):
    campaign = open_campaign("links", revises=gold.pk, lines="1-4", corpus="")
    reviewer, person = Reviewer(campaign, member("researcher")), worker(campaign)
    task = person.draw()
    assert links(task["answer"]) == [[0, 0, True], [0, 1, False], [1, 1, True], [2, 2, True]]
    person.save(task, {"links": [[0, 0, False], [1, 1, True], [2, 2, True], [2, 0, True]]})
    reviewer.correct({"side": "target", "start": 0, "end": 1, "words": ["won"]}, line=2)
    reviewer.decide("exclude", line=3, note="No translation")
    (made,) = reviewer.freeze()["gold_sets"]
    assert (made["name"], made["pairs"], made["record"]["number"]) == ("known v2", 8, 2)
    changes = reviewer.client.get(f"{reviewer.api}/gold-sets/{made['id']}/changes/").json()["results"]
    assert [tuple(link.values()) for link in changes[0]["links"]] == [
        ("uno", "one", "Sure", "Possible"),
        ("uno", "two", "Possible", None),
        ("0", "one", None, "Sure"),
    ]
    assert (changes[1]["previous_target"][0], changes[1]["target"][0], changes[1]["links"]) == (
        "one",
        "won",
        [],
    )
    assert [(own["previous_line"], own["reason"]) for own in changes[2:]] == [(3, "No translation")]
    reviewer.decide("include", line=3)
    (third,) = reviewer.freeze()["gold_sets"]
    assert (third["name"], {name for name, n in third["record"]["changes"].items() if n}) == (
        "known v3",
        {"pairs_added"},
    )
    assert (
        "known v3"
        in reviewer.client.get(f"/projects/{campaign.project_id}/gold-sets/{made['id']}/changes/").text
    )


def leave(reviewer, person):
    participant = reviewer.campaign.participants.get(user=person.membership.person)
    values = {"participant": participant.pk, "status": "left"}
    StatusForm.filled(values, project=reviewer.campaign.project, campaign=reviewer.campaign).submit()


@pytest.mark.parametrize("revoked", [False, True])
def test_a_correction_waits_for_nobody_who_has_gone(team, revoked):
    reviewer, gone, staying = team(2, size=1)
    for person in (gone, staying):
        person.save(person.draw(), DIAGONAL)
    if revoked:
        Membership.objects.filter(pk=gone.membership.pk).update(revoked=True)
    else:
        leave(reviewer, gone)
    for ask in (reviewer.correct, lambda: reviewer.decide("ask")):
        ask()
        assert reviewer.results()["awaiting_look"] == 1
        task = staying.draw()
        staying.save(task, task["answer"])
        assert reviewer.results()["awaiting_look"] == 0


def test_a_split_that_nobody_is_left_to_look_at_waits_for_the_researcher(team):
    reviewer, gone = team(size=1)
    gone.save(gone.draw(), DIAGONAL)
    leave(reviewer, gone)
    assert "have left" in reviewer.decide("ask", status=400)["detail"]
    reviewer.correct({"side": "target", "start": 0, "end": 1, "words": ["skaties"]})
    assert not reviewer.queue("again")
    reviewer.correct()
    assert len(reviewer.queue("again")) == 1


def test_a_campaign_does_not_grow_by_the_line_that_a_corrected_pair_now_repeats(
    open_campaign, make_corpus, member, run_jobs
):
    campaign = open_campaign(
        "links", corpus=make_corpus(["teh end", "the end", "a"], ["x", "x", "y"]).pk, size=1
    )
    reviewer = Reviewer(campaign, member("researcher"))
    reviewer.correct({"side": "source", "start": 0, "end": 1, "words": ["the"]})
    GrowForm.filled({"sentences": 1}, project=campaign.project, campaign=campaign).submit()
    run_jobs()
    assert list(campaign.items.values_list("line", flat=True)) == [0, 2]


def test_corrected_and_excluded_pairs_are_published_and_read_back(team, project):
    reviewer, first, second = team(2, size=3)
    for person in (first, second):
        person.finish_all(lambda task: DIAGONAL if "rules" in task["content"]["source"]["tokens"] else {})
    reviewer.correct()
    reviewer.correct({"side": "source", "start": 0, "end": 1, "words": ["watch"]})
    first.save(first.draw(), {"links": AFTER_SPLIT[2:]})
    reviewer.decide("waive")
    reviewer.decide("exclude", line=2, note="A private reason")
    (made,) = reviewer.freeze()["gold_sets"]
    data = reviewer.client.get(f"{reviewer.api}/gold-sets/{made['id']}/files/publication/").content
    files = {
        name: ZipFile(io.BytesIO(data)).read(name).decode() for name in ZipFile(io.BytesIO(data)).namelist()
    }
    assert files["text/source.raw.txt"] == "watch 'General rules now\ngood day\n"
    source = json.loads(files["pairs.jsonl"].splitlines()[0])["source"]
    assert source["tokens"][:3] == [["watch", 0, 5], ["'", 6, 7], ["General", 7, 14]]
    own = [json.loads(files[f"annotators/annotator-{n}.jsonl"].splitlines()[0])["links"] for n in (1, 2)]
    assert own == [AFTER_SPLIT[2:], AFTER_SPLIT]
    assert "were corrected: 1." in files["README.md"] and "excluded: 1." in files["README.md"]
    assert "private" not in str(files)
    again = GoldForm.filled({"links": upload("gold.zip", data)}, project=project).submit()
    frozen = GoldSet.objects.get(pk=made["id"])
    assert (again.sentences(0), again.making()) == (frozen.sentences(0), frozen.making())
    assert again.gold.links.digest == frozen.gold.links.digest


def test_freezing_again_knows_a_corrected_pair_for_the_same_pair(team):
    reviewer, person = team()
    person.save(person.draw(), DIAGONAL)
    reviewer.freeze()
    person.save(person.draw(), {})
    reviewer.correct()
    reviewer.decide("waive")
    changes = reviewer.freeze()["gold_sets"][0]["record"]["changes"]
    assert (changes["pairs_added"], changes["pairs_removed"], changes["texts_corrected"]) == (1, 0, 1)


@pytest.mark.django_db(transaction=True)
def test_a_moved_project_keeps_its_corrections_and_takes_a_change_made_before_them(
    archives,  # noqa: F811
    team,
    project,
    command,
    tmp_path,
    settings,
):
    reviewer, person = team()
    seen = person.draw()
    reviewer.correct()
    reviewer.decide("exclude", line=3, note="No translation")
    command("export_project", project.pk, tmp_path / "one.zip")
    rows.empty_database()
    settings.DATA_DIR = tmp_path / "elsewhere"
    settings.DATA_DIR.mkdir()
    code, _, problem = command("import_project", tmp_path / "one.zip")
    assert code == 0, problem
    campaign, task = Campaign.objects.get(), Task.objects.first()
    person = Worker(campaign, Membership.objects.get(person=task.participant.user))
    reply = person.save(seen | {"id": task.pk}, DIAGONAL, fingerprint=seen["fingerprint"]).json()
    assert links(reply["task"]["answer"]) == AFTER_SPLIT
    assert campaign.items.get(line=2).decisions.get().note == "No translation"
