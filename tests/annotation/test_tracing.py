"""Traces, and the loop from an error through corrected links to a rebuilt system."""

from itertools import chain

import pytest
from playwright.sync_api import expect

from alignment.engine.links import Links
from alignment.sets.models import AlignmentSet
from annotation.campaigns.models import Campaign
from annotation.managing.forms import CampaignForm
from tests.annotation.campaigns.correcting import Reviewer
from tests.annotation.campaigns.people import Worker, tag
from tests.annotation.campaigns.screens import at_item, cell_centre, saved, serious_faults
from tests.translation.toy import ORDER, pairs
from translation.engine.model import Factored
from translation.outputs.building import BuildForm
from translation.outputs.models import Output
from translation.systems.translating import open_system
from workbench.core.corpus import Corpus

RIGHT, DIAGONAL = list(enumerate(ORDER)), [(place, place) for place in range(7)]
EXTRA = [  # faro is linked wrongly, twice in one text. oso has no link, and coche is once an automobile
    *[("El faro rojo ve un gato .", "The red lighthouse sees a cat .", DIAGONAL)] * 2,
    ("El gato rojo ve un oso .", "The red cat sees a bear .", [*RIGHT[:5], (4, 5), (5, 4), (6, 6)]),
    ("El gato viejo ve un coche .", "The old cat sees a automobile .", RIGHT),
]
TEST = [
    ("El perro viejo tiene un faro .", "The old dog has a lighthouse ."),
    ("El perro viejo tiene un coche .", "The old dog has a automobile ."),
    ("El perro viejo tiene oso .", "The old dog has bear ."),
    ("El perro viejo tiene un ñu .", "The old dog has a gnu ."),
    ("", ""),
    ("El perro viejo tiene un Gato .", "The old dog has a cat ."),
    ("El perro viejo tiene un faro .", "The old dog has a lighthouse ."),
]


@pytest.fixture
def build(project, make_corpus, run_jobs):
    def output_of(kind):
        source, target, links = pairs(120)
        sources, targets, rows = zip(*EXTRA, strict=True)
        corpus = make_corpus([*source, *sources], [*target, *targets], name="train")
        alignment = AlignmentSet.objects.create(
            project=project, name="links", corpus=corpus, method="imported"
        )
        alignment.store_links(corpus.text.bitext, links + Links.from_rows(rows))
        test_set = make_corpus(*zip(*TEST, strict=True), name="held out", purpose="evaluation")
        values = {"alignment": alignment.pk, "system": kind, "test_set": test_set.pk}
        BuildForm.filled(values, project=project).submit()
        run_jobs()
        return Output.objects.get()

    return output_of


@pytest.fixture
def trace(researcher):
    return lambda output, **query: researcher.get(f"/api{output.get_absolute_url()}trace/", query).json()


def assert_scored_as_by_the_search(output, report):
    """A rival's margin is the gap between the two whole translations in an n-best list."""
    system = open_system(output.system.model_folder)
    (found,) = system.decode(Factored(Corpus.from_sentences([report["source"]])), 100)
    scores = dict(zip(found.words.lines(), found.scores, strict=True))
    rival = next(own for own in report["options"] if own["whole"] and not own["chosen"])
    targets = [unit["target"] for unit in report["units"]]
    targets[report["unit"]] = rival["target"]
    assert rival["margin"] == pytest.approx(scores[" ".join(chain(*targets))] - found.scores[0], abs=1e-3)


@pytest.mark.parametrize("kind", ["pb-msd", "pbf-distance", "nb-monotone", "nb-graph"])
def test_a_trace_names_the_cause_and_the_training_pairs(kind, build, trace, researcher):
    output = build(kind)
    wrong, lost, unknown = (trace(output, line=line, side="source", word=6) for line in (1, 2, 4))
    assert (wrong["cause"], lost["cause"], unknown["cause"]) == ("no-better", "lost", "unknown")
    assert [pair["line"] for pair in wrong["pairs"]] == [121, 122]
    assert next(own for own in wrong["options"] if own["chosen"])["count"] == 2
    assert "automobile" in next(own for own in lost["options"] if own["better"])["target"]
    assert not unknown["pairs"]
    assert_scored_as_by_the_search(output, lost)
    missing = trace(output, line=2, side="reference", word=6, pairs="better")
    assert (missing["unit"], [pair["line"] for pair in missing["pairs"]]) == (lost["unit"], [124])
    assert trace(output, line=2, word=6, expected="wagon")["cause"] == "no-better"
    for line in range(1, 5):
        assert (
            researcher.get(f"{output.get_absolute_url()}trace/", {"line": line, "word": 5}).status_code == 200
        )


def test_no_rival_outscores_the_chosen_phrase_and_bad_places_are_refused(build, trace):
    output = build("pb-msd")
    for word in range(1, 8):
        options = trace(output, line=2, word=word)["options"]
        assert max(own["margin"] for own in options if own["whole"]) == pytest.approx(0, abs=1e-4)
    unextracted = trace(output, line=3, side="source", word=5)
    assert (unextracted["cause"], unextracted["pairs"][0]["line"]) == ("never-extracted", 123)
    assert "has no word 8" in trace(output, line=1, word=8)["detail"]
    assert "has no word 1" in trace(output, line=5)["detail"]
    assert "only 7 lines" in trace(output, line=8)["detail"]


def test_a_trace_knows_other_cases_of_a_word_and_reads_expected_words_as_typed(build, trace, researcher):
    output = build("pb-msd")
    assert [trace(output, line=line, side="source", word=6)["other_cases"] for line in (4, 6)] == [
        [],
        ["gato"],
    ]
    page = researcher.get(f"{output.get_absolute_url()}trace/", {"line": 6, "side": "source", "word": 6})
    assert "in another case" in page.text
    assert trace(output, line=2, word=6, expected="Automobile. o'er")["expected"] == [
        "Automobile",
        ".",
        "o'er",
    ]


def test_the_api_rebuilds_with_the_old_weights_once_links_have_changed(build, researcher, member, run_jobs):
    old = build("nb-monotone")
    api = f"/api{old.get_absolute_url()}"
    sent = researcher.post(f"{api}correct/", {"line": 1, "word": 6}).json()
    assert researcher.post(f"{api}correct/", {"line": 1, "word": 6}).json()["id"] == sent["id"]
    run_jobs()
    assert "No pair is finished" in researcher.post(f"{api}rebuild/").json()["detail"]
    worker = Worker(Campaign.objects.get(pk=sent["id"]), member("annotator"))
    (task,) = worker.finish_all(lambda _: {"links": [[*link, True] for link in DIAGONAL]})
    assert "would not change" in researcher.post(f"{api}rebuild/").json()["detail"]
    worker.save(worker.load(task), {"links": [[*link, True] for link in RIGHT]})
    old.system.record.weights[0] = (old.system.record.weights[0][0], 1.25)
    old.system.save()
    assert "(1 of 1 pairs finished)" in researcher.get(f"{old.get_absolute_url()}rebuild/").text
    unticked = researcher.post(f"{old.get_absolute_url()}rebuild/", {"rule": "majority"})
    assert "No campaign is ticked" in unticked.text
    created = researcher.post(f"{api}rebuild/").json()
    assert researcher.post(f"{api}rebuild/").json()["id"] == created["id"]  # a double click
    run_jobs()
    new = Output.objects.get(pk=created["id"])
    assert new.system.record.weights == old.system.record.weights
    assert (new.system.alignment.record.changed_pairs, new.shown_record["informed"]) == (2, True)
    assert researcher.delete(api).status_code == 409  # the effect page compares with it
    page = researcher.get(f"/projects/{old.project_id}/systems/new/")
    assert page.context["form"]["alignment"].initial == old.system.alignment_id
    assert "corrected (informed by held out)" in page.text
    traced, untraced = researcher.get(f"/api{new.get_absolute_url()}effect/").json()["parts"]
    assert (traced["sentences"], traced["changed"], untraced["sentences"], untraced["changed"]) == (
        2,  # the last line repeats the traced one
        2,
        5,
        0,
    )
    assert traced["scores"]["chrf"]["difference"] > 0

    def made(path, **values):
        return researcher.post(f"/api/projects/{old.project_id}/{path}/", values).json()

    corrected, corpus = new.system.alignment_id, old.system.alignment.corpus_id
    combined = made("alignments/symmetrize", forward=old.system.alignment_id, reverse=corrected)
    system = made("systems", alignment=combined["id"], system="nb-monotone", test_set=old.test_set_id)
    run_jobs()
    assert Output.objects.get(system=system["id"]).informed
    (gold,) = made(f"results/{sent['id']}/freeze")["gold_sets"]
    run = made("tuning-runs", corpus=corpus, gold=gold["id"])
    tuned = made("alignments", corpus=corpus, method="discriminative", tuning=run["id"])
    featured = made("alignments", corpus=corpus, method="discriminative", extra=corrected)
    for derived in (combined, gold, run, tuned, featured):
        assert list(derived["record"]["informed_by"].values()) == ["held out"]


def test_a_system_is_rebuilt_from_a_pair_whose_tokens_were_corrected(build, researcher, member, run_jobs):
    old = build("nb-monotone")
    api = f"/api{old.get_absolute_url()}"
    campaign = Campaign.objects.get(pk=researcher.post(f"{api}correct/", {"line": 1, "word": 6}).json()["id"])
    run_jobs()
    split = {"side": "source", "start": 0, "end": 1, "words": ["E", "l"]}
    Reviewer(campaign, member("researcher")).correct(split, line=121)
    answer = {"links": [[source + 1, target, True] for source, target in RIGHT]}
    Worker(campaign, member("annotator")).finish_all(lambda _: answer)
    created = researcher.post(f"{api}rebuild/").json()
    run_jobs()
    new = Output.objects.get(pk=created["id"])
    assert [link[:2] for link in new.system.alignment.links.row(121)] == RIGHT  # the pair's repeat
    assert new.lines[0] == TEST[0][1]


def test_a_second_campaign_on_a_pair_keeps_the_first_ones_corrections(build, researcher, member, run_jobs):
    old = build("nb-monotone")
    values = {"system": "pb-msd", "alignment": old.system.alignment_id, "test_set": old.test_set_id}
    other = BuildForm.filled(values, project=old.project).submit().outputs.get()
    run_jobs()
    annotator, campaigns = member("annotator"), []
    for output, line, links in ((other, 1, RIGHT), (old, 7, DIAGONAL[:-1])):
        asked = {"line": line, "side": "source", "word": 6}
        campaigns.append(researcher.post(f"/api{output.get_absolute_url()}correct/", asked).json()["id"])
        run_jobs()
        answer = {"links": [[*link, True] for link in links]}
        Worker(Campaign.objects.get(pk=campaigns[-1]), annotator).finish_all(lambda _, own=answer: own)
    created = researcher.post(f"/api{old.get_absolute_url()}rebuild/", {"campaigns": campaigns}).json()
    run_jobs()
    system = Output.objects.get(pk=created["id"]).system
    assert [link[:2] for link in system.alignment.links.row(120)] == RIGHT[:-1]
    assert system.record.rebuilt.traced == [1, 7]


@pytest.mark.django_db(transaction=True)
def test_an_error_is_followed_from_its_tag_to_a_rebuilt_system(
    build, project, owner, member, visit, run_jobs
):
    output = build("pb-msd")
    values = {"kind": "errors", "outputs": [output.pk], "size": 1}
    tagging = CampaignForm.filled(values, project=project).submit()
    run_jobs()
    place = output.lines[0].split().index("red")
    Worker(tagging, member("judge")).finish_all(
        lambda _: {"outputs": [{"clean": False, "tags": [tag(place, place + 1)]}]}
    )

    page = visit(owner, f"/projects/{project.pk}/comparisons/{output.test_set_id}/")
    page.get_by_label("Error tag", exact=False).first.select_option("Punctuation")
    expect(page.locator("section.line")).to_have_count(1)
    assert not serious_faults(page)
    page.get_by_role("link", name="Punctuation").click()
    expect(page.locator(".chosen")).to_contain_text("faro")
    assert not serious_faults(page)
    page.get_by_role("button", name="Send to a link campaign").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("faro")
    run_jobs()
    expect(page.get_by_role("link", name="Work on it")).to_be_visible()
    campaign = page.url

    page.get_by_role("link", name="Work on it").click()
    at_item(page, 1)
    expect(page.locator(".pair .traced")).to_have_text(["faro", "red"])
    page.keyboard.press("a")
    for cell in ((1, 1), (1, 1), (2, 2), (2, 2), (1, 2), (2, 1)):
        page.mouse.click(*cell_centre(page, *cell))
    page.get_by_role("button", name="Done").click()
    expect(page.locator("#stage")).to_contain_text("Nothing is left")
    saved(page)

    page.goto(campaign)
    page.get_by_role("link", name="Rebuild the system").click()
    page.get_by_role("button", name="Rebuild").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("pb-msd, corrected")
    run_jobs()
    expect(page.get_by_role("heading", level=1)).to_contain_text("informed by the test set")
    expect(page.get_by_role("row", name="Traced").first).to_contain_text("→ 100.00")
    page.get_by_role("link", name="The sentences that changed").click()
    expect(page.locator("section.line mark")).to_have_text(["red", "lighthouse"] * 2)
