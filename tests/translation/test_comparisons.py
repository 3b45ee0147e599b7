import json
import shutil

import numpy as np
import pytest
import sacrebleu
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.web import upload
from translation.engine.metrics.metric import Metric
from translation.engine.metrics.table import METRICS
from translation.outputs import scheduling, scores
from translation.outputs.comparison import Comparison
from translation.outputs.forms import UploadOutputForm
from translation.outputs.models import Output
from workbench.core import store
from workbench.jobs import queue
from workbench.jobs.models import Job

SOURCE = ["Uno.", "Dos.", "Tres."] * 7
RAW = ["Anna's cat sat on the mat, again.", 'He said "no" to all of them.', "We left (at last) for Riga."] * 7
TOKENS = [
    "Anna 's cat sat on the mat , again .",
    'He said " no " to all of them .',
    "We left ( at last ) for Riga .",
] * 7


def spoiled(lines):
    return [line.replace("cat", "dog").replace("all", "some").replace("Riga", "home") for line in lines]


@pytest.fixture
def raw_set(make_corpus):
    return make_corpus(SOURCE, RAW, purpose="evaluation", text_form="raw", name="news")


@pytest.fixture
def tokenized_set(make_corpus):
    return make_corpus(SOURCE, TOKENS, purpose="evaluation", name="news")


@pytest.fixture
def add(project, run_jobs):
    def add_output(test_set, lines, name="system", run=True):
        values = {"test_set": test_set.pk, "file": upload(f"{name}.en", lines)}
        output = UploadOutputForm.filled(values, project=project).submit()
        if run:
            run_jobs()
        return Output.objects.get(pk=output.pk)

    return add_output


@pytest.fixture
def report(researcher, project):
    return lambda test_set, **query: researcher.get(
        f"/api/projects/{project.pk}/comparisons/{test_set.pk}/", query
    ).json()


def page_of(test_set):
    return f"/projects/{test_set.project_id}/comparisons/{test_set.pk}/"


def test_running_text_scores_as_in_sacrebleu_with_several_references(make_corpus, add, report):
    other = [line.replace("cat", "dog") for line in RAW]
    test_set = make_corpus(SOURCE, RAW, other, purpose="evaluation", text_form="raw")
    add(test_set, spoiled(RAW))
    bleu = report(test_set)["outputs"][0]["scores"]["bleu"]
    assert bleu["score"] == pytest.approx(sacrebleu.corpus_bleu(spoiled(RAW), [RAW, other]).score)
    assert bleu["signature"].startswith("nrefs:2|case:mixed|eff:no|tok:13a")


def test_tokens_stay_as_they_are_on_a_tokenised_set(tokenized_set, add, report):
    output = add(tokenized_set, spoiled(TOKENS))
    assert "tok:none" in report(tokenized_set)["outputs"][0]["scores"]["bleu"]["signature"]
    assert Comparison(tokenized_set).tokens(output, [0]) == [spoiled(TOKENS)[0].split()]


def scores_in(report):
    return [{name: own["score"] for name, own in row["scores"].items()} for row in report["outputs"]]


MOSES = [line.replace("'", "&apos;").replace('"', "&quot;") for line in spoiled(TOKENS)]
LOWER = [line.lower() for line in spoiled(RAW)]


@pytest.mark.parametrize("kind", ["raw_set", "tokenized_set"])
def test_each_output_is_brought_to_the_sets_form_and_no_score_changes(kind, request, add, report):
    test_set = request.getfixturevalue(kind)
    add(test_set, spoiled(TOKENS))
    before = report(test_set)["outputs"][0]
    for lines in (spoiled(RAW), MOSES, LOWER):
        add(test_set, lines)
    tokens, raw, escaped, lower = scores_in(report(test_set))
    assert report(test_set)["outputs"][0] == before
    assert len(tokens) == 6
    assert tokens == raw == escaped != lower


def test_ignoring_case_is_a_view(raw_set, add, report, researcher):
    add(raw_set, spoiled(RAW)), add(raw_set, LOWER, "small")
    cased, lower = scores_in(before := report(raw_set))
    assert lower["bleu"] < cased["bleu"]
    assert scores_in(report(raw_set, ignore_case="on")) == [pytest.approx(cased, abs=0.5)] * 2
    assert report(raw_set) == before
    assert "has no capitals" in researcher.get(page_of(raw_set)).text
    assert "case:lc" in researcher.get(page_of(raw_set), {"ignore_case": "on"}).text


def test_a_large_set_gets_bleu_without_case_at_once_and_the_rest_from_a_job(
    raw_set, add, report, run_jobs, monkeypatch
):
    monkeypatch.setattr(scheduling, "SMALL_CHARACTERS", 0)
    add(raw_set, LOWER)
    assert list(scores_in(report(raw_set, ignore_case="on"))[0]) == ["bleu"]
    run_jobs()
    assert len(scores_in(report(raw_set, ignore_case="on"))[0]) == 6


@pytest.mark.parametrize("ignore_case", ["", "on"])
@pytest.mark.parametrize("kind", ["raw_set", "tokenized_set"])
def test_the_files_as_scored_give_the_pages_figures_in_sacrebleu(
    kind, ignore_case, request, add, report, researcher
):
    test_set, query = request.getfixturevalue(kind), {"ignore_case": ignore_case, "as_scored": ""}
    outputs = [add(test_set, lines) for lines in (MOSES, LOWER)]
    reference = researcher.get(f"/api{page_of(test_set)}reference/", query)
    for output, shown in zip(outputs, scores_in(report(test_set, **query)), strict=True):
        file = researcher.get(f"{output.get_absolute_url()}file/", query)
        peers = {
            "bleu": sacrebleu.BLEU(tokenize="13a" if kind == "raw_set" else "none"),
            "chrf": sacrebleu.CHRF(),
            "ter": sacrebleu.TER(case_sensitive=True),
        }
        for name, peer in peers.items():
            texts = file.text.splitlines(), [reference.text.splitlines()]
            assert shown[name] == pytest.approx(peer.corpus_score(*texts).score)


def test_different_downloads_have_different_names(raw_set, add, researcher):
    first, second = add(raw_set, RAW), add(raw_set, LOWER)
    files = [
        f"{first.get_absolute_url()}file/?{query}" for query in ("", "as_scored", "as_scored&ignore_case=on")
    ]
    queries = "", "ignore_case=on", f"outputs={first.pk}", f"baseline={second.pk}"
    files += [f"{page_of(raw_set)}{page}?csv&{query}" for page in ("", "analysis/") for query in queries]
    files += [f"{page_of(raw_set)}reference/?{query}" for query in queries[:2]]
    assert len({researcher.get(file)["Content-Disposition"] for file in files}) == len(files)
    chosen = researcher.get(page_of(raw_set), {"csv": "", "outputs": second.pk}).text
    assert {line.split(",")[0] for line in chosen.splitlines()[1:]} == {second.name}


@pytest.fixture
def case_set(project, make_corpus, data):
    def make(language):
        project.target_language = language
        project.save()
        reference, output = (
            (data / "cases" / f"{language}.{end}").read_text().splitlines() for end in ("ref", "hyp")
        )
        return make_corpus(
            ["A line."] * len(output), reference, purpose="evaluation", text_form="raw"
        ), output

    return make


@pytest.mark.parametrize(("language", "bleu"), [("ja", 53.67), ("th", 66.87), ("hi", 100)])
def test_other_scripts_get_their_right_scores_even_if_the_first_version_stored_them(
    language, bleu, case_set, add, report
):
    test_set, lines = case_set(language)
    output = add(test_set, lines)
    assert scores_in(report(test_set))[0]["bleu"] == pytest.approx(bleu, abs=0.01)
    for part in set(output.folder.iterdir()) - {output.folder / "text"}:
        shutil.rmtree(part)
    wrong = dict.fromkeys(("samples", "sentences", "statistics"), np.zeros(1))
    for case in ("cased", "lower"):
        store.save(output.folder / f"bleu-running-{case}", scores.KIND, {"score": 0}, wrong)
    Output.objects.update(tokenized=False, record={"file": "system"})
    assert scores_in(report(test_set))[0]["bleu"] == pytest.approx(bleu, abs=0.01)


@pytest.mark.parametrize(
    ("kind", "others", "shown"),
    [
        ("raw_set", [RAW], spoiled(RAW)),
        ("tokenized_set", [RAW], spoiled(RAW)),
        ("raw_set", [MOSES], spoiled(RAW)),
        ("tokenized_set", [MOSES, LOWER], LOWER),
    ],
)
def test_judges_see_raw_text_in_a_form_that_gives_no_system_away(kind, others, shown, request, add):
    test_set = request.getfixturevalue(kind)
    outputs = [add(test_set, lines, run=False) for lines in (spoiled(RAW), *others)]
    blind = Comparison(test_set).for_judges(outputs)
    assert [blind.sentence(outputs[0], row).raw for row in range(3)] == shown[:3]
    if others != [RAW]:
        assert all(len({blind.sentence(output, row) for output in outputs}) == 1 for row in range(3))


def test_pages_show_raw_text_and_stay_small(make_corpus, add, researcher):
    long = " ".join(f"w{number}" for number in range(10_000))
    test_set = make_corpus(["Uno.", long], [RAW[0], long], purpose="evaluation", text_form="raw")
    output = add(test_set, ["Anna's <cat>, again.", long], run=False)
    for page in (page_of(test_set), output.get_absolute_url()):
        text = researcher.get(page).text
        assert "Anna&#x27;s cat sat on the mat, again." in text
        assert "<cat>" not in text
        assert len(text) < 30_000
        assert "w9999" in researcher.get(page, {"line": 2}).text


def test_an_automatic_class_marks_its_own_words(raw_set, add, researcher):
    add(raw_set, ["Anna's dog sat on the mat, again really.", "He said to all of them.", *RAW[2:]])

    def first(name):
        return researcher.get(f"/api{page_of(raw_set)}judged/", {"automatic": name}).json()["results"][0]

    for name, words in (("lexical", ["dog"]), ("extra", ["really"])):
        own = first(name)["translations"][0]
        assert [own["tokens"][place] for place in own["marked"]] == words
    assert first("missing")["translations"][0]["missing"] == ['"', "no", '"']
    assert first("missing")["matches"]["references"] == [[2, 3, 4]]


def test_outputs_of_a_set_without_a_reference_open_and_have_no_scores(make_corpus, add, report, researcher):
    test_set = make_corpus(["一。"] * len(RAW), purpose="evaluation", text_form="raw")
    output = add(test_set, RAW)
    add(test_set, spoiled(RAW))
    assert scores_in(report(test_set)) == [{}, {}]
    for page in (page_of(test_set), output.get_absolute_url()):
        assert "Anna" in researcher.get(page).text
    for page in (f"{page_of(test_set)}analysis/", f"/projects/{output.project_id}/translation/"):
        assert "reference" in researcher.get(page).text
    assert researcher.get(f"{page_of(test_set)}reference/").status_code == 404
    assert Comparison(test_set).for_judges([output]).sentence(output, 0).raw == RAW[0]


def test_a_metric_is_added_in_one_place(raw_set, add, report, researcher, command, monkeypatch, tmp_path):
    class Length(Metric):
        label = "Mean length"

        def statistics(self, output):
            return np.array([[len(words), 1] for words in self.words(output)])

        @staticmethod
        def formula(totals):
            return totals[0] / totals[1]

    add(raw_set, ["One two."] * len(RAW))
    monkeypatch.setitem(METRICS, "length", Length)
    assert scores_in(report(raw_set))[0]["length"] == 3
    for page in ("", "analysis/"):
        assert "Mean length" in researcher.get(f"{page_of(raw_set)}{page}", {"metric": "length"}).text
    (tmp_path / "text").write_text("One two.\n")
    files = [tmp_path / "text"] * 2
    assert json.loads(command("score", *files, "--metrics", "length", "--json")[1])["length"] == 3


def test_a_capital_that_has_no_small_form_leaves_an_output_in_lower_case(raw_set, add):
    assert add(raw_set, [f"{line} ℝ".lower() for line in RAW], run=False).lowercase
    assert not add(raw_set, ["1 ℝ"] * len(RAW), run=False).lowercase


def test_a_cancelled_job_stays_so_until_scores_are_asked_for(raw_set, add, report, researcher, run_jobs):
    add(raw_set, RAW, run=False)
    queue.cancel(Job.objects.get(kind="translation.rescore", status="queued"))
    assert list(scores_in(report(raw_set))[0]) == ["bleu"]
    assert "Score them" in researcher.get(page_of(raw_set)).text
    researcher.post(page_of(raw_set))
    run_jobs()
    assert len(scores_in(report(raw_set))[0]) == 6


def test_the_paired_test_knows_which_way_is_better(raw_set, add, report, researcher):
    worse, better = add(raw_set, spoiled(RAW), "=worse"), add(raw_set, RAW)
    for baseline, row, expected in ((worse, 1, True), (better, 0, False)):
        tests = [
            own["against_baseline"]
            for own in report(raw_set, baseline=baseline.pk)["outputs"][row]["scores"].values()
        ]
        assert {(test["significant"], test["better"]) for test in tests} == {(True, expected)}
    assert "must be a finished output" in report(raw_set, baseline=0)["detail"]
    assert "'=worse,BLEU" in researcher.get(page_of(raw_set), {"csv": ""}).text


@pytest.mark.parametrize("metric", ["chrf", "ter"])
def test_the_worst_sentence_comes_first(metric, raw_set, add, researcher, project):
    output = add(raw_set, [*RAW[:4], "", *RAW[5:]])
    url = f"/api/projects/{project.pk}/outputs/{output.pk}/sentences/"
    assert researcher.get(url, {"order": "worst", "metric": metric}).json()["results"][0]["line"] == 5


def test_an_output_of_another_length_is_refused_with_both_counts(raw_set, researcher, project):
    values = {"test_set": raw_set.pk, "file": upload("short.en", RAW[:5])}
    detail = researcher.post(f"/api/projects/{project.pk}/outputs/upload/", values).json()["detail"]
    assert "short.en: it has 5 lines, but the test set “news” has 21" in detail
    assert not Output.objects.exists()


def test_the_preview_tells_how_the_output_is_scored_and_stores_nothing(raw_set, researcher, project):
    values = {"test_set": raw_set.pk, "file": upload("small.en", [line.lower() for line in TOKENS])}
    preview = researcher.post(f"/api/projects/{project.pk}/outputs/preview/", values).json()
    assert (preview["tokenized"], "detokenised first" in preview["comparison"]) == (True, True)
    assert not Output.objects.exists()


def test_an_output_downloads_as_written_and_as_scored(raw_set, add, researcher):
    url = f"{add(raw_set, TOKENS).get_absolute_url()}file/"
    queries = {"": TOKENS, "?as_scored": RAW, "?as_scored=true": RAW, "?as_scored=false": TOKENS}
    for root in ("", "/api"):
        for query, lines in queries.items():
            assert researcher.get(f"{root}{url}{query}").text.splitlines() == lines


def test_pages_make_as_many_queries_for_many_outputs_as_for_one(raw_set, add, researcher, project):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for page in (page_of(raw_set), f"/projects/{project.pk}/translation/"):
                assert researcher.get(page).status_code == 200
        return len(captured)

    add(raw_set, RAW)
    few = queries()
    add(raw_set, TOKENS), add(raw_set, spoiled(RAW))
    assert queries() == few


def test_references_in_lower_case_are_compared_without_case(make_corpus, add, report):
    test_set = make_corpus(SOURCE, [line.lower() for line in RAW], purpose="evaluation", text_form="raw")
    add(test_set, RAW)
    assert report(test_set)["outputs"][0]["scores"]["wer"]["score"] == 0


def test_tokenised_references_of_a_raw_source_match_running_text(make_corpus, add, report):
    escaped = [line.replace("'", "&apos;") for line in TOKENS]
    test_set = make_corpus(SOURCE, escaped, purpose="evaluation", text_form="raw")
    add(test_set, RAW)
    assert report(test_set)["outputs"][0]["scores"]["ter"]["score"] == 0
    assert Comparison(test_set).references(0) == [TOKENS[0].split()]
