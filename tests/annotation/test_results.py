import csv
import io
import json
import zipfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from alignment.engine.formats.sentences import read_gold
from alignment.engine.formats.writing import FORMATS, format_links
from alignment.engine.links import NULL
from alignment.gold.models import GoldSet
from annotation.campaigns.models import Task
from annotation.results.exports import exports_of
from tests.annotation.finished import SOURCE, Finished, linked, tag, tagged, verdict
from tests.web import signed_in
from workbench.projects.forms import NewProjectForm

EXTRA, MISSING = "Incorrect words/Extra words", "Missing words/Content words"
ANSWERS = {"judgments": verdict("first"), "links": linked("0-0"), "errors": tagged([tag(EXTRA)], [])}
CELLS = {"judgments": "first=PB&second=NB&verdict=first", "links": "", "errors": "system=PB"}


@pytest.fixture
def judged(project):
    work = Finished(project, "judgments")
    for words in ("first first second", "first second", "second", "second second equal"):
        item = work.item()
        for name, word in zip(("Ann", "Bo", "=Cy"), words.split(), strict=False):
            work.answer(item, name, verdict(word), order=[1, 0] if name == "Bo" else [0, 1])
    work.answer(item, "Ann", verdict("first"), purpose="repeat")
    work.item(identical=True)
    work.add_what_never_counts(verdict("first"))
    return work


@pytest.fixture
def tags(project):
    work = Finished(project, "errors")
    shared, settled = work.item(), work.item()
    work.answer(shared, "Ann", tagged([tag(EXTRA), tag("Word order", 1, 3)], []))
    work.answer(shared, "Bo", tagged([tag(EXTRA)], [tag(MISSING, 1, 2, "source")]))
    work.answer(shared, "Bo", tagged([tag(EXTRA, 0, 2)], [tag(MISSING, 1, 2, "source")]), purpose="repeat")
    work.answer(settled, "Ann", tagged([tag("Punctuation")], []), suggestion=[[], []])
    work.answer(settled, "Bo", tagged([], []), suggestion=[[], []])
    work.answer(settled, "Cy", tagged([], [tag("Punctuation", 3, 4)]), purpose="adjudication")
    work.add_what_never_counts(ANSWERS["errors"])
    return work


@pytest.fixture
def links(project):
    work = Finished(project, "links")
    open_dispute, settled, alone = (work.item(split=split, wanted=3) for split in ("dev", "test", "dev"))
    for name, text in {"Ann": "0-0 1-2 2-1", "Bo": "0-0 1-2", "Cy": "0-0 1?2"}.items():
        work.answer(open_dispute, name, linked(text))
    work.answer(settled, "Ann", linked("0-0"))
    work.answer(settled, "Bo", linked("1-1"))
    work.answer(settled, "Cy", linked("0-0 1?1"), purpose="adjudication")
    work.answer(alone, "Ann", linked("2-2"), suggestion=[[2, 2]])
    work.answer(alone, "Ann", linked("2-2 0-1"), purpose="repeat")
    work.add_what_never_counts(linked("0-2"))
    return work


def table(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def lines_of(client, work, query):
    return [row["line"] for row in client.get(f"{work.api}sentences/?{query}").json()["results"]]


def freeze(client, work, query="", **values):
    made = client.post(f"{work.api}freeze/{query}", values, format="json").json()["gold_sets"]
    return {row["name"]: list(format_links(GoldSet.objects.get(pk=row["id"]).gold.links)) for row in made}


def test_each_sentence_counts_once_and_only_regular_work_counts(researcher, judged):
    found = researcher.get(judged.api).json()
    (wins,) = found["wins"]
    assert list(wins.values())[:7] == ["PB", "NB", 1, 2, 1, 1, 2]
    assert (found["judgments"], found["between"]["n"], found["within"]["n"]) == (9, 7, 1)
    assert (found["sides"]["left"], found["sides"]["right"]) == (4, 4)


def test_identical_outputs_count_only_as_far_as_the_judges_have_come(researcher, project):
    work = Finished(project, "judgments")
    first, _, second, _ = (work.item(identical=identical) for identical in (False, True, False, True))
    counts = []
    for item in (first, second):
        work.answer(item, "Ann", verdict("first"))
        counts.append(researcher.get(work.api).json()["wins"][0]["identical"])
    assert counts == [1, 2]


def test_a_person_has_a_check_accuracy_and_a_consistency(researcher, judged, tags, links):
    ann = researcher.get(judged.api).json()["people"][0]
    assert list(ann.values())[1:] == ["Ann", False, False, 4, 1, 2, 1, 50, 1, 0, None]
    assert researcher.get(tags.api).json()["people"][1]["consistency"] == 80
    assert researcher.get(links.api).json()["people"][0]["consistency"] == pytest.approx(200 / 3)


def test_each_preference_opens_its_sentences(researcher, judged):
    words = ("first", "second", "equal", "identical")
    opened = [lines_of(researcher, judged, f"first=NB&second=PB&verdict={word}") for word in words]
    assert opened == [[3, 4], [1], [2], [5]]
    page = researcher.get(f"{judged.page}sentences/?{CELLS['judgments']}").text
    assert "PB is better than NB" in page
    assert "<mark>home .</mark>" in page


def test_people_can_be_left_out_of_tables_and_files(researcher, judged):
    query = f"?without={judged.person('Ann').pk}"
    assert researcher.get(judged.api + query).json()["judgments"] == 5
    assert f"wmt.csv{query}" in researcher.get(judged.page + query).text
    assert {row["judgeId"] for row in table(researcher.get(f"{judged.page}files/wmt.csv{query}"))} == {
        "Bo",
        "'=Cy",
    }


def test_namesakes_stay_apart(researcher, judged):
    judged.campaign.participants.update(name="Ann")
    judged.campaign.entrants.update(name="PB")
    found = researcher.get(judged.api).json()
    assert (len(found["judges"]), found["wins"][0]["second"]) == (3, "PB (2)")


def test_the_error_table_averages_taggers_and_takes_adjudications(researcher, tags):
    rows = table(researcher.get(f"{tags.page}files/table.csv"))
    counts = {
        (row["category"], row["row"]): (float(row["PB: errors"]), float(row["NB: errors"])) for row in rows
    }
    assert {row: cells for row, cells in counts.items() if any(cells)} == {
        ("Missing words", "subtotal"): (0, 0.5),
        (MISSING, "category"): (0, 0.5),
        ("Word order", "subtotal"): (0.5, 0),
        ("Word order", "not further specified"): (0.5, 0),
        ("Incorrect words", "subtotal"): (1, 0),
        (EXTRA, "category"): (1, 0),
        ("Punctuation", "category"): (0, 1),
        ("Total", "total"): (1.5, 1.5),
    }
    assert rows[-1]["PB: per 100 words"] == "25.0"
    assert [row["outputs"] for row in researcher.get(tags.api).json()["taggers"]] == [2]


def test_each_error_count_opens_its_sentences(researcher, tags):
    assert lines_of(researcher, tags, "system=NB") == [1, 2]
    assert lines_of(researcher, tags, "system=PB&category=Incorrect words") == [1]
    assert lines_of(researcher, tags, "system=PB&category=Incorrect words&exact=1") == []
    assert lines_of(researcher, tags, "system=PB&category=Punctuation") == []
    assert (
        "<mark>casa</mark>" in researcher.get(f"{tags.page}sentences/?system=NB&category=Missing words").text
    )


def test_link_agreement_is_of_the_originals(researcher, links):
    found = researcher.get(links.api).json()
    assert [found[key] for key in ("pairs", "disputed", "adjudicated", "incomplete")] == [3, 1, 1, 1]
    assert list(found["agreement"][0].values()) == pytest.approx(["Ann", "Bo", 2, 400 / 7, 400 / 7])
    assert (lines_of(researcher, links, ""), lines_of(researcher, links, "first=Ann&second=Bo")) == (
        [1],
        [1, 2],
    )


def test_a_gold_set_is_merged_by_the_rule_except_where_adjudicated(researcher, links):
    assert freeze(researcher, links) == {"Trial dev": ["0-0 1?2 2?1", "2-2"], "Trial test": ["0-0 1?1"]}
    whole = {"split": False, "name": "G"}
    assert freeze(researcher, links, rule="majority", complete_only=True, **whole) == {
        "G": ["0-0 1-2 2?1", "0-0 1?1"]
    }
    assert freeze(researcher, links, f"?without={links.person('Cy').pk}", **whole)["G (2)"][:2] == [
        "0-0 1-2 2?1",
        "0-0 1?1",
    ]


def test_freezing_keeps_the_originals_and_later_work_leaves_the_gold_alone(researcher, links):
    before = list(Task.objects.values())
    page = researcher.post(f"{links.page}freeze/", {"rule": "strict", "name": "Kept"}, follow=True)
    assert "Kept" in page.text
    assert list(Task.objects.values()) == before
    Task.objects.update(answer=linked(""))
    gold = GoldSet.objects.get().gold
    assert (gold.text.source.sentence(0), len(gold.links.source)) == (SOURCE, 6)


def test_freezing_needs_finished_links(researcher, project, judged):
    for work in (Finished(project, "links"), judged):
        assert researcher.post(f"{work.api}freeze/").status_code == 400
    assert not GoldSet.objects.exists()


@pytest.mark.parametrize("format", FORMATS)
def test_exported_links_read_back_with_their_text(researcher, links, format, tmp_path):
    zipfile.ZipFile(io.BytesIO(researcher.get(f"{links.page}files/{format}.zip").content)).extractall(
        tmp_path
    )
    (folder,) = tmp_path.glob("annotator-*-ann")
    gold = read_gold(folder / "source.txt", folder / "target.txt", folder / f"links.{format}")
    assert list(format_links(gold.links)) == ["0-0 1-2 2-1", "0-0", "2-2"]
    assert {path.name for path in tmp_path.glob("merged-*")} == {"merged-strict", "merged-majority"}


def test_marks_of_no_translation_reach_the_gold_and_the_downloads(researcher, project):
    work = Finished(project, "links")
    item = work.item(wanted=2)
    work.answer(item, "Ann", linked("0-0") | {"null_source": [1, 2], "null_target": [1]})
    work.answer(item, "Bo", linked("0-0 2-2") | {"null_source": [1], "null_target": []})
    freeze(researcher, work)
    gold = GoldSet.objects.get().gold
    assert gold.links.nulls.row(0) == [(NULL, 1, False), (1, NULL, True)]  # "roja" has a Possible link
    archive = zipfile.ZipFile(io.BytesIO(researcher.get(f"{work.page}files/naacl.zip").content))
    merged = archive.read("merged-strict/links.naacl").decode().splitlines()
    assert merged == list(format_links(gold.links, "naacl", gold.text))
    own = archive.read(f"annotator-{work.person('Ann').pk}-ann/links.naacl").decode().splitlines()
    assert sorted(line.split()[1:3] for line in own) == [["0", "2"], ["1", "1"], ["2", "0"], ["3", "0"]]


def test_the_answers_that_an_adjudication_replaces_are_not_counted(researcher, tags):
    rows = [row for row in table(researcher.get(f"{tags.page}files/all.csv")) if row["line"] == "2"]
    assert {row["person"]: row["counted"] for row in rows} == {"Ann": "False", "Bo": "False", "Cy": "True"}


def test_a_campaigns_own_scheme_is_shown_downloaded_and_copied(researcher, project, tags):
    tags.campaign.scheme = {"name": "Gone since", "categories": [{"label": "Only here"}]}
    tags.campaign.save()
    address = f"/projects/{project.pk}/schemes/campaign-{tags.campaign.pk}/"
    assert address in researcher.get(tags.campaign.get_absolute_url()).text
    assert "Only here" in researcher.get(address).text
    assert json.loads(researcher.get(f"{address}?download").content) == tags.campaign.scheme
    copy = f"/projects/{project.pk}/schemes/new/?copy=campaign-{tags.campaign.pk}"
    assert "Only here" in researcher.get(copy).text
    without = Finished(project, "links").campaign
    assert researcher.get(f"/projects/{project.pk}/schemes/campaign-{without.pk}/").status_code == 404


def test_the_full_exports_hold_everything_and_say_what_counts(researcher, judged):
    records = [json.loads(line) for line in researcher.get(f"{judged.page}files/all.jsonl").text.splitlines()]
    assert (len(records), sum(record["counted"] for record in records)) == (Task.objects.count() + 1, 10)
    rows = table(researcher.get(f"{judged.page}files/all.csv"))
    assert [(row["person"], row["system on the left"]) for row in rows[:3]] == [
        ("Ann", "PB"),
        ("Bo", "NB"),
        ("'=Cy", "PB"),
    ]
    assert rows[-1]["verdict"] == "identical"


def test_every_page_and_file_opens_with_work_and_without(researcher, project, judged, tags, links):
    for work in (judged, tags, links, *(Finished(project, kind) for kind in ANSWERS)):
        kind = work.campaign.kind
        assert ("No finished item" in researcher.get(work.page).text) == (work not in (judged, tags, links))
        assert researcher.get(f"{work.page}sentences/?{CELLS[kind]}").status_code == 200
        for name in exports_of(work.campaign):
            response = researcher.get(f"{work.api}files/{name}/")
            assert response["Content-Disposition"] == f'attachment; filename="Trial-{name}"'


@pytest.mark.parametrize("kind", ANSWERS)
def test_pages_take_a_fixed_number_of_queries(researcher, project, kind):
    work, counts = Finished(project, kind), []
    for size in (1, 6):
        for number in range(size):
            item = work.item()
            work.answer(item, f"person {number}", ANSWERS[kind])
            work.answer(item, "Ann", linked("1-1") if kind == "links" else ANSWERS[kind])
        with CaptureQueriesContext(connection) as queries:
            researcher.get(work.page)
            assert "Line 1" in researcher.get(f"{work.page}sentences/?{CELLS[kind]}").text
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_faulty_address_is_refused(researcher, judged, tags, links):
    assert researcher.get(f"{judged.page}files/mqm.tsv").status_code == 404
    for address in (
        f"{judged.page}?without=x",
        f"{judged.page}sentences/?first=PB&second=NB&verdict=best",
        f"{tags.api}sentences/?system=PB&category=Other",
        f"{tags.api}sentences/",
        f"{links.api}sentences/?first=Nobody",
    ):
        assert researcher.get(address).status_code == 400


def test_only_the_projects_researchers_see_results(researcher, owner, project, member, judged):
    judge = signed_in(member("judge", "annotator").person)
    values = {"name": "Other", "source_language": "es", "target_language": "en"}
    other = NewProjectForm.filled(values, person=owner).submit()
    for start in (judged.page, judged.api):
        for end in ("", "sentences/", "files/wmt.csv" + "/" * (start == judged.api), "freeze/"):
            assert judge.get(start + end).status_code == 403
            moved = start.replace(f"projects/{project.pk}/", f"projects/{other.pk}/")
            assert researcher.get(moved + end).status_code in (404, 405)
