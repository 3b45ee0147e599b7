"""Campaigns with scores: their ranking, and files that read back to the same tables."""

import csv
import io
import json

import pytest

from annotation.engine.schemes import ESA, MQM
from tests.annotation.finished import Finished, tag
from tests.web import signed_in, upload
from translation.outputs.models import Output
from workbench.core.sentences import sentences_of
from workbench.core.text import read_lines

SOURCE = ["El correo de Japón.", "Gafas doradas.", "Adiós."]
REFERENCE = ["Japan's e-mail.", "Golden glasses.", "Bye."]
OUTPUTS = {
    "Zeta": ["Japan's mail isn't here.", "😂 Gold glasses.", "Bye."],
    "=A&1": ["Mail.", "Glasses.", ""],
}


@pytest.fixture
def api(project):
    return f"/api/projects/{project.pk}/"


@pytest.fixture
def post(researcher, api, run_jobs):
    def run(route, **values):
        reply = researcher.post(f"{api}{route}/", values)
        assert reply.status_code == 201, reply.text
        run_jobs()
        return reply.json()["id"]

    return run


@pytest.fixture
def test_set(post):
    files = {"source": SOURCE, "target": REFERENCE, "documents": ["news\ta", "news\ta", "chat\tb"]}
    pk = post("corpora", purpose="evaluation", **{name: upload(name, files[name]) for name in files})
    for name, lines in OUTPUTS.items():
        post("outputs/upload", test_set=pk, name=name, file=upload("output.txt", lines))
    return pk


def judged(project, scheme, sheets):
    """A campaign on OUTPUTS, in which each judge gave these sheets for the first and the second line."""
    work = Finished(project, "errors", OUTPUTS)
    work.campaign.scheme = scheme
    work.campaign.save()
    for line in range(2):
        source, target, *outputs = sentences_of(
            [own[line] for own in (SOURCE, REFERENCE, *OUTPUTS.values())], "en"
        )
        source = type(source)(source.raw, source.tokens, "a", "news")
        item = work.item(source=source, target=target, outputs=outputs)
        for judge, answers in sheets.items():
            work.answer(item, judge, {"outputs": answers[line]})
    return work


def sheet(*tags, **score):
    return {"clean": not tags, "tags": list(tags), **score}


def rows_of(reply):
    assert reply.status_code == 200, reply.text
    return list(csv.reader(io.StringIO(reply.content.decode("utf-8-sig"))))


def test_our_mqm_export_reads_back_to_the_same_whole_table(researcher, project, api, post):
    scheme = {**MQM.record, "categories": [*MQM.record["categories"], {"label": "Fatal!", "weight": 14}]}
    lost = tag("Accuracy/Omission", 2, 3, "reference") | {"severity": "Minor"}
    fatal = tag("Fatal!") | {"severity": "Major", "start_char": 1, "end_char": 3}
    work = judged(project, scheme, {"Ann": [[sheet(fatal), sheet(lost)], [sheet(), sheet()]]})
    copy = post(
        "imported-campaigns", file=upload("own.tsv", researcher.get(f"{work.api}files/mqm.tsv/").content)
    )
    for name in ("table.csv", "ranking.csv", "scores.csv", "mqm.tsv"):
        original, read_back = (
            researcher.get(f"{own}files/{name}/") for own in (work.api, f"{api}results/{copy}/")
        )
        assert read_back.content == original.content, name
    assert [row[3:5] for row in rows_of(researcher.get(f"{work.api}files/ranking.csv/"))] == [
        ["System", "Error score"],
        ["'=A&1", "0.5"],
        ["Zeta", "7.0"],
    ]
    (row,) = researcher.get(f"{api}results/{copy}/sentences/", {"system": "=A&1"}).json()["results"]
    assert row["tags"][0]["text"] == "e-mail"


@pytest.mark.parametrize("name", ["esa.csv", "ratings.zip", "mqm.tsv"])
def test_an_esa_campaign_reads_back_from_each_format(researcher, project, api, post, test_set, name):
    gold, missing = tag("", 1, 2) | {"severity": "Minor"}, tag("", 0, 0, "missing") | {"severity": "Major"}
    ann = [[sheet(score=90), sheet(missing, score=20)], [sheet(gold, score=70), sheet(score=0)]]
    bob = [[sheet(score=100), sheet(score=40)], [sheet(gold, score=80), sheet(missing, score=10)]]
    work = judged(project, ESA.record, {"Ann": ann, "Bob": bob})
    work.campaign.corpus_id = test_set
    work.campaign.save()
    file = upload(name, researcher.get(f"{work.api}files/{name}/").content)
    copy = f"{api}results/{post('imported-campaigns', file=file, test_set=test_set)}/"
    original, read_back = researcher.get(work.api).json(), researcher.get(copy).json()
    assert [(row["system"], row["score"]) for row in original["scores"]["standings"]] == [
        ("Zeta", 85),
        ("=A&1", 17.5),
    ]
    assert read_back["scores"] == original["scores"]
    assert sorted(map(str, read_back["table"]["columns"])) == sorted(map(str, original["table"]["columns"]))
    worst, _ = researcher.get(f"{copy}sentences/", {"system": "Zeta", "order": "worst"}).json()["results"]
    assert [own["text"] for own in worst["tags"]] == ["Gold", "Gold"]


def test_the_page_opens_on_the_ranking_and_can_normalise_judges(owner, researcher, project):
    ann = [[sheet(score=90), sheet(score=70)]] * 2
    work = judged(project, ESA.record, {"Ann": ann, "Bob": [[sheet(score=30), sheet(score=10)]] * 2})
    page = signed_in(owner).get(work.page).text
    assert page.index("Ranking") < page.index("Head to head") < page.index("By judge")
    assert "=A&amp;1" in page
    normal = researcher.get(work.api, {"normalize": "on"}).json()["scores"]
    assert ([row["score"] for row in normal["standings"]], normal["agreement"]["alpha"]) == ([1, -1], 1)
    assert r"=A\&1 & 40.0" in researcher.get(f"{work.api}files/ranking.tex/").text


def test_wmts_esa_file_gives_its_ranking_on_the_page(researcher, api, post, data):
    folder = data / "wmt24-en-cs"
    pk = post("imported-campaigns", file=upload("esa.csv", (folder / "esa.csv").read_bytes()))
    found = [
        [row[3], f"{float(row[4]):.3f}", f"{float(row[8]):.3f}", row[1], row[2], row[0]]
        for row in rows_of(researcher.get(f"{api}results/{pk}/files/ranking.csv/"))[1:]
    ]
    assert found == [line.split("\t") for line in read_lines(folder / "ranking.tsv")[1:]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("hello", "no header or row shows its format"),
        ("j,Other,1,TGT,eng,spa,5,d,False,[],1,2", "has the name of a system in the file"),
        ("j,Zeta,3,TGT,eng,spa,5,d,False,[],1,2", "judges line 4"),
        ("Zeta\t" + json.dumps({"errors": []}), "Zeta has 1 lines, but the test set has 3"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(researcher, api, test_set, content, message):
    reply = researcher.post(
        f"{api}imported-campaigns/", {"file": upload("file", [content]), "test_set": test_set}
    )
    assert (reply.status_code, message in reply.text) == (400, True), reply.text


def test_ratings_are_not_given_to_one_of_two_namesakes(researcher, api, test_set):
    Output.objects.update(name="Zeta")  # as the first release allowed
    file = upload("esa.csv", ["j,Zeta,0,TGT,spa,eng,5,d,False,[],1,2"])
    reply = researcher.post(f"{api}imported-campaigns/", {"file": file, "test_set": test_set})
    assert (reply.status_code, "several outputs named “Zeta”" in reply.json()["detail"]) == (400, True)


def test_imported_scores_test_the_metrics_and_stand_beside_the_outputs(
    owner, researcher, project, api, post, test_set
):
    missing = '"[{""start_i"":""missing"",""end_i"":""missing"",""severity"":""major""}]"'
    given = [
        ("Zeta", 0, 10),
        ("'=A&1", 0, 10),
        ("Zeta", 2, 90),
        ("'=A&1", 2, 0),
        ("refA", 2, 100),
        ("Zeta", 1, 5),
    ]
    rows = [f"j,{name},{line},TGT,spa,eng,{score},d,False,{missing},1,2" for name, line, score in given]
    post("imported-campaigns", file=upload("esa.csv", rows), test_set=test_set)
    (found,) = researcher.get(f"{api}comparisons/{test_set}/agreement/").json()["by_scores"]
    assert (found["judgments"], found["decided"]) == (2, 1)
    assert {own["metric"]: own["tau"] for own in found["metrics"]}["chrf"] == 1
    client, page = signed_in(owner), f"/projects/{project.pk}/comparisons/{test_set}/"
    assert "With the scores of" in client.get(f"{page}agreement/").text
    assert client.get(f"{page}judged/").status_code == 200
