"""Many outputs at once, other tools' scores, the ranking, and the check for outputs that do not fit."""

import csv
import io
import json
import zipfile

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from scipy import stats

from tests.web import upload
from translation.engine.misfits import MisfitCheck
from translation.engine.output_files import read_outputs
from translation.engine.score_files import read_scores
from translation.outputs.models import Output
from workbench.core.errors import InputError
from workbench.core.formats.sides import File
from workbench.core.text import read_lines

LINES = 60
REFERENCE = [f"The cat number {row} sat on the old mat again." for row in range(LINES)]
SYSTEMS = {
    "good": REFERENCE,
    "twin": REFERENCE,
    "=poor_1": [line.replace("cat", "dog") for line in REFERENCE],
}


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def json_lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


WMT_XML = b"""<?xml version="1.0"?><dataset><doc id="d">
<src lang="es"><p><seg id="1">Uno</seg><seg id="2">Dos</seg>
</p></src><hyp system="A" language="en"><p><seg id="1">a</seg><seg id="2">b</seg></p></hyp>
<hyp system="B-3.5" language="en"><p><seg id="1">c</seg><seg id="2">d</seg></p></hyp></doc></dataset>"""
LONG = [("A", 1, "b"), ("B-3.5", 0, "c"), ("A", 0, "a"), ("B-3.5", 1, "d")]


@pytest.mark.parametrize(
    "files",
    [
        {"A.txt": b"a\nb\n", "B-3.5": b"\xef\xbb\xbfc\r\nd"},
        {"all.zip": zipped({"out/A.en": "a\nb\n", "__MACOSX/out/._A.en": "\0", "out/B-3.5.en": "c\nd\n"})},
        {"all.jsonl": json_lines(*({"system": name, "line": row, "mt": text} for name, row, text in LONG))},
        {
            "all.jsonl": json_lines(
                {"source": "Uno", "A": "a", "B-3.5": "c"}, {"source": "Dos", "A": "b", "B-3.5": "d"}
            )
        },
        {"A.jsonl": json_lines({"src": "Uno", "hypothesis": "a"}, {"hypothesis": "b"}), "B-3.5.txt": b"c\nd"},
        {"all.xml": WMT_XML},
    ],
)
def test_every_form_of_upload_gives_the_same_outputs(files):
    found = read_outputs([File(*file) for file in files.items()], ("es", "en"))
    assert {own.name: own.lines for own in found} == {"A": ["a", "b"], "B-3.5": ["c", "d"]}


def test_files_that_differ_only_in_folder_or_ending_keep_their_whole_names():
    found = read_outputs([File("all.zip", zipped({"a/out.txt": "a", "b/out.txt": "b"}))], ("es", "en"))
    assert [own.name for own in found] == ["a/out.txt", "b/out.txt"]


@pytest.mark.parametrize(
    ("name", "text", "metric", "system"),
    [
        ("COMET-refA.seg.score", "A\t0.5\nA\tNone\nA\t-1\n", "COMET-refA", "A"),
        (
            "x.json",
            json.dumps({"A": [{"mt": "", "COMET": own} for own in (0.5, None, -1)]}, indent=1),
            "COMET",
            "A",
        ),
        ("log", "A\tSegment 0\tscore: 0.5\nA\tSegment 2\tscore: -1\nA\tscore: 0.1\n", "COMET", "A"),
        ("mine.txt", "0.5\r\n\r\n-1\r\n\r\n", "mine", ""),
        ("mine.txt", "score\n0,5\nNaN\n-1", "mine", ""),
        ("mine.csv", "\ufeffLine;System;BLEURT\n3;A;-1\n1;A;0,5\n", "BLEURT", "A"),
        ("mine.tsv", "A\t0\t0.5\nA\t2\t-1\n", "mine", "A"),
        ("mine.tsv", "A\t0.5\t\n  \nA\tNone\t\nA\t-1\t\n", "mine", "A"),
        ("mine.tsv", "1\t0.5\n3\t-1\n", "mine", ""),
        ("mine.csv", "Our scores\n\nsystem,line,score,\nA,1.0,0.5,\nA,3.0,-1,\n", "mine", "A"),
        ("mine.csv", "sep=;\nsystem;line;score\nA;1;0,5\nA;3;-1\n", "mine", "A"),
        ("mine.csv", ",MetricX\n0,0.5\n1,\n2,-1\n", "MetricX", ""),
        (
            "x.jsonl",
            "".join(f'{{"hypothesis": "h", "prediction": {own}}}\n' for own in (0.5, "null", -1)),
            "x",
            "",
        ),
    ],
)
def test_every_form_of_scores_gives_the_same_numbers(name, text, metric, system):
    found = read_scores(File(name, text.encode()), 3)
    assert (found.metric, list(found.systems)) == (metric, [system])
    np.testing.assert_array_equal(found.systems[system], [0.5, np.nan, -1])


@pytest.mark.parametrize("header", ["line,score", ",score"])
def test_whole_scores_beside_line_numbers_are_no_decimal_commas(header):
    found = read_scores(File("gemba.csv", f"{header}\n1,85\n2,90\n3,70\n".encode()), 3)
    assert found.systems[""].tolist() == [85, 90, 70]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no score"),
        ("system,line,score\nA,1,0,5\nA,3,1,5\n", "4 cells, but the first has 3"),
        ("1\n2\n", "2 scores, but the test set has 3"),
        ("1\n2\ninf\n", "is no score"),
        ("A\t1\t0.5\nA\t2\t0.5\n", "from 0 or from 1"),
        ("A\t0\t0.5\nA\t3\t0.5\n", "no line 3"),
        ("A\t0\t0.5\nA\t0\t0.5\n", "a second score"),
        ("These are\nno scores at\nall here\n", "no column is named score"),
    ],
)
def test_a_doubtful_file_of_scores_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_scores(File("scores", text.encode()), 3)


@pytest.fixture
def test_set(make_corpus):
    documents = upload(
        "documents.tsv", [f"{'news' if row < 40 else 'talk'}\td{row // 10}" for row in range(LINES)]
    )
    source = [f"El gato {row}." for row in range(LINES)]
    return make_corpus(source, REFERENCE, purpose="evaluation", text_form="raw", documents=documents)


@pytest.fixture
def api(project):
    return f"/api/projects/{project.pk}/"


@pytest.fixture
def outputs(test_set, researcher, api):
    """Ids by name."""
    files = [upload(f"{name}.txt", lines) for name, lines in SYSTEMS.items()]
    saved = researcher.post(f"{api}outputs/upload/", {"test_set": test_set.pk, "file": files}).json()
    return {own["name"]: own["id"] for own in saved["outputs"]}


@pytest.fixture
def page(test_set):
    return f"/projects/{test_set.project_id}/comparisons/{test_set.pk}/"


def test_one_bad_file_stores_none_of_the_others(test_set, researcher, api):
    archive = zipped({"a.txt": "\n".join(REFERENCE), "b.txt": "One line."})
    values = {"test_set": test_set.pk, "file": SimpleUploadedFile("all.zip", archive)}
    assert "b.txt: it has 1 lines" in researcher.post(f"{api}outputs/upload/", values).json()["detail"]
    assert not Output.objects.exists()


def test_names_are_unique_within_a_test_set_and_can_be_changed(
    outputs, test_set, make_corpus, researcher, api
):
    def add(to, **values):
        values |= {"test_set": to.pk, "file": upload("good.txt", REFERENCE)}
        return researcher.post(f"{api}outputs/upload/", values).json()

    assert add(test_set)["name"] == "good (2)"
    assert add(make_corpus(REFERENCE, REFERENCE, purpose="evaluation"))["name"] == "good"
    assert "has an output named “twin”" in add(test_set, name="twin")["detail"]
    rename = f"{api}outputs/{outputs['good']}/rename/"
    assert researcher.post(rename, {"name": "twin"}).status_code == 400
    assert researcher.post(rename.removeprefix("/api"), {"name": "best"}).status_code == 302
    assert Output.objects.get(pk=outputs["good"]).name == "best"


def test_a_corpus_metric_ranks_by_the_bootstrap_overall_and_by_domain(outputs, page, researcher):
    found = researcher.get(f"/api{page}ranking/").json()
    places = [(own["system"], own["rank"], own["cluster"]) for own in found["standings"]]
    assert places == [("good", [1, 2], 1), ("twin", [1, 2], 1), ("=poor_1", [3, 3], 2)]
    tested = researcher.get(f"/api{page}").json()["outputs"][2]["scores"]["bleu"]
    assert found["standings"][2]["score"] == tested["score"]
    assert found["head_to_head"][1]["p"] == tested["against_baseline"]["p"]
    talk = researcher.get(f"/api{page}ranking/", {"domain": "talk"}).json()["standings"][2]
    assert (talk["segments"], talk["score"]) == (20, found["standings"][2]["domains"]["talk"])
    assert "Head to head" in researcher.get(f"{page}ranking/").text


def test_the_ranking_downloads_keep_names_as_text(outputs, page, researcher):
    def file(name):
        return researcher.get(f"{page}ranking/", {"file": name}).content.decode("utf-8-sig")

    last = list(csv.DictReader(file("ranking.csv").splitlines()))[-1]
    assert (last["System"], last["Rank low"], last["Cluster"]) == ("'=poor_1", "3", "2")
    assert len(file("head-to-head.csv").splitlines()) == 4
    assert all(r"=poor\_1" in file(name) for name in ("ranking.tex", "head-to-head.tex"))


def test_uploaded_scores_join_the_table_the_tests_the_order_and_the_ranking(outputs, page, researcher):
    errors = np.random.default_rng(1).random((2, LINES)) + np.array([[0.5], [0]])
    errors[0, 0], errors[1, 7] = np.nan, 9
    lines = [f"{name}\t{own}" for name, row in zip(("good", "twin"), errors, strict=True) for own in row]
    values = {"file": upload("MetricX.seg.score", [*lines, *["refA\t0"] * LINES]), "direction": "lower"}
    saved = researcher.post(f"/api{page}segment-scores/", values).json()
    assert [own["output"] for own in saved["scores"]] == ["good", "twin", None]

    good, twin, poor = (own["scores"] for own in researcher.get(f"/api{page}").json()["outputs"])
    assert good["MetricX"]["score"] == pytest.approx(np.nanmean(errors[0]))
    test = twin["MetricX"]["against_baseline"]
    assert (test["p"], test["better"]) == (pytest.approx(stats.wilcoxon(*errors[:, 1:]).pvalue), True)
    assert "MetricX" not in poor

    query = {"metric": "MetricX", "order": "loss", "output": outputs["twin"], "page_size": LINES}
    order = [row["line"] for row in researcher.get(f"/api{page}judged/", query).json()["results"]]
    assert (order[0], order[-1]) == (8, 1)
    ranking = researcher.get(f"/api{page}ranking/", {"metric": "MetricX"}).json()
    assert [own["system"] for own in (*ranking["standings"], *ranking["unscored"])] == [
        "twin",
        "good",
        "=poor_1",
    ]
    for address in (page, f"{page}ranking/", f"{page}analysis/", f"{page}segment-scores/"):
        assert "MetricX" in researcher.get(address, {"metric": "MetricX"}).text

    assert researcher.delete(f"/api{page}segment-scores/?metric=MetricX").status_code == 204
    assert "MetricX" not in researcher.get(page).text


def test_a_later_outputs_scores_do_not_turn_the_others_round(outputs, page, researcher):
    def post(*names, **values):
        lines = [f"{name}\t1" for name in names for _ in range(LINES)]
        return researcher.post(f"/api{page}segment-scores/", {"file": upload("MetricX.tsv", lines), **values})

    post("good", direction="lower")
    assert "lower is better" in post("twin").json()["detail"]
    assert post("twin", direction="lower").status_code == 201
    assert post("good", "twin", direction="higher").status_code == 201


def test_ticked_outputs_keep_the_baseline_if_it_is_among_them(outputs, page, researcher):
    good, twin, poor = outputs.values()
    assert f'name="baseline_if_ticked" value="{poor}"' in researcher.get(page, {"baseline": poor}).text
    for ticked, baseline in (([twin, poor], poor), ([good, twin], good)):
        form = researcher.get(f"{page}analysis/", {"outputs": ticked, "baseline_if_ticked": poor}).context[
            "form"
        ]
        assert ([own.pk for own in form.compared], form.baseline_output.pk) == (ticked, baseline)


def test_an_informed_output_is_marked_and_takes_no_rank(outputs, page, researcher, monkeypatch):
    monkeypatch.setattr(Output, "informed", property(lambda own: ["It saw the set."] * (own.name == "twin")))
    found = researcher.get(f"/api{page}ranking/").json()
    assert [(own["system"], own["rank"]) for own in found["standings"]] == [
        ("good", [1, 1]),
        ("=poor_1", [2, 2]),
    ]
    assert [own["system"] for own in found["informed"]] == ["twin"]
    for address in (page, f"{page}ranking/", f"{page}analysis/"):
        assert "informed by the test set" in researcher.get(address).text


def test_a_plain_file_of_scores_needs_its_output_and_a_name_of_its_own(outputs, page, researcher):
    def post(file, **values):
        return researcher.post(
            f"/api{page}segment-scores/", {"file": upload(file, ["1"] * LINES), **values}
        ).json()

    assert "No output" in post("mine.txt")["detail"]
    assert "the metric’s name" in post("good.txt")["detail"]
    assert "computed here too" in post("good.txt", name="chrF")["detail"]
    assert post("mine.txt", output=outputs["twin"])["scores"][0]["output"] == "twin"
    assert post("twin.txt", name="MINE")["scores"][0]["metric"] == "mine"


@pytest.fixture
def wmt(data):
    """A source, a reference and an output."""
    names = "source.en", "refA.txt", "outputs/GPT-4.txt"
    return [read_lines(data / "wmt24-en-cs" / name)[:150] for name in names]


@pytest.mark.parametrize("given", ["source", "reference", "both"])
def test_a_slip_and_a_wrong_language_are_named_with_their_first_line(wmt, given):
    source, reference, output = wmt
    check = MisfitCheck(None if given == "reference" else source, [] if given == "source" else [reference])
    assert check(output) == []
    assert [misfit[:2] for misfit in check([*output[:70], *output[71:], ""])] == [("slipped", 71)]
    assert [misfit[:2] for misfit in check([*output[:70], *source[70:]])] == [("language", 71)]


def test_the_command_and_the_preview_name_the_first_bad_line(
    wmt, command, tmp_path, make_corpus, researcher, api
):
    source, reference, output = wmt
    short = [*output[:70], *output[71:]]
    for name, lines in {"reference": reference, "short": short, "slipped": [*short, "Konec."]}.items():
        (tmp_path / name).write_text("\n".join(lines))
    for name, expected in (("short", 1), ("slipped", 0)):
        code, _, err = command("score", tmp_path / name, tmp_path / "reference", "--metrics", "bleu")
        assert (code, "line 71 it has slipped" in err) == (expected, True)
    test_set = make_corpus(source, reference, purpose="evaluation", text_form="raw")
    values = {
        "test_set": test_set.pk,
        "file": upload("slipped.txt", [*short, "Konec."]),
        "text_form": "auto",
        "encoding": "utf-8",
    }
    assert "line 71 it has slipped" in researcher.post(f"{api[4:]}outputs/upload/?preview", values).text
