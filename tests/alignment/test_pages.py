"""Alignment sets, gold sets and tuning runs, through pages and the API."""

import json
from xml.etree import ElementTree

import pytest

from alignment.browser.drawing import draw
from alignment.engine.links import NULL, Gold, Links
from alignment.gold.models import GoldSet
from alignment.sets.models import AlignmentSet
from alignment.tuning.models import TuningRun
from tests.web import TOY_LINKS, toy_pairs, upload
from workbench.core.corpus import Bitext
from workbench.core.sentences import Sentence, sentences_of
from workbench.jobs import queue, running
from workbench.jobs.models import Job


@pytest.fixture
def api(researcher, project):
    """`api(path)` gets JSON, and `api(path, field=...)` posts."""

    def call(path, **values):
        url = f"/api/projects/{project.pk}/{path}"
        return (researcher.post(url, values) if values else researcher.get(url)).json()

    return call


def gold_files(source, target, links):
    return {
        "source": upload("g.es", source),
        "target": upload("g.en", target),
        "links": upload("g.links", links),
    }


@pytest.fixture
def gold(api):
    return api("gold-sets/", **gold_files(*toy_pairs(20, seed=5), [TOY_LINKS] * 20))["id"]


@pytest.fixture
def small(make_corpus):
    return make_corpus(["a b c", "a <i> d", "e"], ["x y z", "x \f w", "v"])


@pytest.fixture
def imported(api, small):
    def make(*lines, **values):
        return api("alignments/import/", corpus=small.pk, links=upload("mine.links", lines), **values)

    return make


def test_links_that_fit_both_bases_are_shown_both_ways_and_not_saved(api):
    sentences = ["a b c"], ["x y z"]
    preview = api("gold-sets/preview/", **gold_files(*sentences, ["1-1 2?1"]))
    assert [reading["rows"] for reading in preview["readings"]] == [
        [[["b", "y", True], ["c", "y", False]]],
        [[["a", "x", True], ["b", "x", False]]],
    ]
    assert "Choose the base" in api("gold-sets/", **gold_files(*sentences, ["1-1 2?1"]))["detail"]
    api("gold-sets/", **gold_files(*sentences, ["1-1 2?1"]), base="1")
    assert GoldSet.objects.get().gold.links.row(0) == [(0, 0, True), (1, 0, False)]


def test_a_link_out_of_range_is_refused_with_its_line(imported):
    assert "mine.links, line 2: the link 7-7 is out of range" in imported("0-0", "7-7", "")["detail"]
    assert not AlignmentSet.objects.exists()


@pytest.mark.parametrize("kind", ["pharaoh", "pharaoh-1", "talp", "naacl", "giza"])
def test_exported_links_import_as_the_same_set(imported, researcher, kind):
    first = AlignmentSet.objects.get(pk=imported("0-0 2-1 1-2", "", "0-0")["id"])
    lines = researcher.get(f"{first.get_absolute_url()}files/{kind}/").text.split("\n")[:-1]
    assert AlignmentSet.objects.get(pk=imported(*lines)["id"]).links.digest == first.links.digest


def test_files_of_one_name_give_sets_that_can_be_told_apart(imported):
    assert [imported("0-0", "", "")["name"] for _ in range(2)] == ["mine", "mine (2)"]


def test_two_sets_are_overlaid_worst_first(api, imported):
    one, other = imported("0-0 1-1", "0-0 1-1 2-2", "0-0")["id"], imported("0-0 1-1", "0-0 2-1", "")["id"]
    rows = api(f"alignments/{one}/pairs/?other={other}&order=differences")["results"]
    assert [(row["line"], row["differences"]) for row in rows] == [(2, 3), (3, 1), (1, 0)]
    assert [link["kind"] for link in rows[0]["links"]] == ["sure", "first", "first", "second"]


def test_a_set_is_scored_on_the_gold_pairs_that_it_holds(api, imported, researcher):
    gold = api("gold-sets/", **gold_files(["q", "a b c"], ["r", "x y z"], ["0-0", "0-0 1-1 2?2"]))["id"]
    alignment = AlignmentSet.objects.get(pk=imported("0-0 2-2 2-1", "", "")["id"])
    [row] = api(f"alignments/{alignment.pk}/scores/")["results"]
    assert (row["pairs"], row["recall"], row["aer"]) == (1, 50, 40)
    page = researcher.get(alignment.get_absolute_url(), {"gold": gold}).text
    assert "Line 2 · 2 errors" in page


def test_gold_pairs_may_follow_the_corpus_in_an_imported_file(api, imported):
    gold = api("gold-sets/", **gold_files(["q p"], ["r s"], ["0-0 1-1"]))["id"]
    alignment = imported("0-0", "", "", "0-0", gold=gold)
    assert alignment["record"]["statistics"]["pairs"] == 3
    assert api(f"alignments/{alignment['id']}/scores/")["results"][0]["recall"] == 50


def test_the_concordance_counts_partners_and_finds_their_pairs(api, imported):
    path = f"alignments/{imported('0-0 0-1', '1-1', '0-0')['id']}"
    partners = [{"word": "x", "links": 1}, {"word": "y", "links": 1}]
    assert api(f"{path}/concordance/?word=A") == {"occurrences": 2, "unlinked": 1, "partners": partners}
    assert [row["line"] for row in api(f"{path}/pairs/?word=a&unlinked=on")["results"]] == [2]
    assert [row["line"] for row in api(f"{path}/pairs/?word=v&side=target&partner=e")["results"]] == [3]


@pytest.mark.parametrize("view", ["lines", "matrix"])
def test_a_figure_is_well_formed_whatever_the_words(imported, researcher, view):
    url = AlignmentSet.objects.get(pk=imported("", "0-0 1-1", "")["id"]).get_absolute_url()
    figure = ElementTree.fromstring(researcher.get(f"{url}figures/2/", {"view": view}).content)
    assert [text.text for text in figure.findall(".//{*}text")] == ["a", "<i>", "d", "x", "\ufffd", "w"]
    assert researcher.get(f"{url}figures/4/").status_code == 404


def test_two_directions_are_symmetrised(api, imported, run_jobs):
    forward, reverse = imported("0-0 0-1", "", "0-0")["id"], imported("0-0 1-2", "", "")["id"]
    combined = api("alignments/symmetrize/", forward=forward, reverse=reverse, heuristic="union")
    run_jobs()
    assert AlignmentSet.objects.get(pk=combined["id"]).links.row(0) == [
        (0, 0, True),
        (0, 1, True),
        (1, 2, True),
    ]


@pytest.mark.parametrize("method", ["joint", "discriminative", "ibm4"])
def test_an_aligner_links_the_corpus_and_is_scored_on_gold(api, corpus, gold, run_jobs, researcher, method):
    alignment = AlignmentSet.objects.get(pk=api("alignments/", corpus=corpus.pk, method=method)["id"])
    run_jobs()
    alignment = AlignmentSet.objects.get()
    [row] = api(f"alignments/{alignment.pk}/scores/")["results"]
    assert (len(alignment.links), row["pairs"]) == (corpus.pairs, 20)
    assert row["aer"] < 40
    assert "Save as SVG" in researcher.get(alignment.get_absolute_url()).text


def test_no_score_comes_from_pairs_that_the_aligner_learned_from(api, corpus, gold, run_jobs, make_corpus):
    source, target = toy_pairs(2, seed=5)
    api(
        "gold-sets/", **gold_files([*source, "la luz"], [*target, "the light"], [TOY_LINKS] * 2 + ["0-0 1-1"])
    )
    taught = api("alignments/", corpus=corpus.pk, gold=gold)["id"]
    applied = api("alignments/", corpus=make_corpus(["la casa azul"], ["the blue house"]).pk, model=taught)[
        "id"
    ]
    run_jobs()
    rows = api(f"alignments/{taught}/scores/")["results"]
    assert [(row["pairs"], row["note"]) for row in rows] == [
        (20, "cross-validated"),
        (1, "without 2 pairs that it learned from"),
    ]
    assert (1, 2, True) in AlignmentSet.objects.get(pk=applied).links.row(0)


def test_what_a_set_learned_passes_to_the_sets_that_build_on_it(api, corpus, gold, run_jobs, researcher):
    taught = api("alignments/", corpus=corpus.pk, gold=gold)["id"]
    built = api("alignments/", corpus=corpus.pk, method="discriminative", extra=taught)["id"]
    run_jobs()
    assert api(f"alignments/{built}/scores/")["results"][0]["note"] == "learned from these pairs"
    url = AlignmentSet.objects.get(pk=built).get_absolute_url()
    assert "fewer errors here" in researcher.get(url, {"gold": gold}).text


def test_a_set_that_builds_on_another_is_scored_only_where_that_has_links(api, imported, small, run_jobs):
    covered = api("gold-sets/", **gold_files(["q p"], ["r s"], ["0-0 1-1"]))["id"]
    api("gold-sets/", **gold_files(["k l"], ["m n"], ["0-0 1-1"]))
    extra = imported("0-0", "", "", "0-0 1-1", gold=covered)["id"]
    built = api("alignments/", corpus=small.pk, method="discriminative", extra=extra)["id"]
    combined = api("alignments/symmetrize/", forward=api("alignments/", corpus=small.pk)["id"], reverse=extra)
    run_jobs()
    for pk in (built, combined["id"]):
        assert [row["gold"] for row in api(f"alignments/{pk}/scores/")["results"]] == [covered]


def test_a_run_that_yields_its_worker_equals_an_undisturbed_one(api, corpus, gold, run_jobs):
    values = {"corpus": corpus.pk, "gold": gold, "evaluations": 5}
    alone = api("tuning-runs/", **values)["id"]
    run_jobs()
    first, second = (TuningRun.objects.get(pk=api("tuning-runs/", **values)["id"]) for _ in range(2))
    running.execute(first.job_id)
    assert list(queue.runnable(Job.objects.all())) == [second.job, first.job]
    run_jobs()
    assert len(api(f"tuning-runs/{alone}/")["history"]) == 5
    assert api(f"tuning-runs/{first.pk}/")["history"] == api(f"tuning-runs/{alone}/")["history"]


def test_the_best_weights_align_any_corpus(api, corpus, gold, run_jobs, researcher, make_corpus):
    run = TuningRun.objects.get(pk=api("tuning-runs/", corpus=corpus.pk, gold=gold, evaluations=3)["id"])
    other = {"corpus": make_corpus(*toy_pairs(30, seed=9)).pk, "method": "discriminative"}
    from_run = api("alignments/", **other, tuning=run.pk)["id"]
    run_jobs()
    weights = researcher.get(f"{run.get_absolute_url()}weights/").content
    from_file = api("alignments/", **other, weights=upload("best.json", weights))["id"]
    run_jobs()
    assert len({AlignmentSet.objects.get(pk=pk).links.digest for pk in (from_run, from_file)}) == 1
    assert "<svg" in researcher.get(run.get_absolute_url()).text


@pytest.mark.parametrize(("asked", "used"), [({}, 0.9), ({"threshold": 0.5}, 0.5)])
def test_tuned_weights_keep_their_threshold_unless_one_is_given(api, corpus, gold, run_jobs, asked, used):
    run = api("tuning-runs/", corpus=corpus.pk, gold=gold, evaluations=1, threshold=0.9)["id"]
    made = api("alignments/", corpus=corpus.pk, method="discriminative", tuning=run, **asked)["id"]
    run_jobs()
    assert api(f"alignments/{made}/")["record"]["weights"]["aligner"]["threshold"] == used


@pytest.mark.parametrize(
    ("path", "values", "message"),
    [
        ("tuning-runs/", {}, "needs a gold set"),
        ("tuning-runs/", {"objective": "pb-distance"}, "two different sets"),
        ("alignments/", {"method": "hmm", "schedule": "4x3"}, "ends with ibm4"),
        ("alignments/", {"symmetrize": "union"}, "The method joint does not use “Symmetrize”"),
    ],
)
def test_settings_that_cannot_work_are_refused_before_any_job(api, corpus, path, values, message):
    assert message in api(path, corpus=corpus.pk, **values)["detail"]


def test_a_corpus_with_links_cannot_be_deleted(imported, small, researcher):
    imported("0-0", "", "")
    response = researcher.delete(f"/api{small.get_absolute_url()}")
    assert (response.status_code, small.folder.exists()) == (409, True)
    assert "alignment set “mine” depends on it" in response.json()["detail"]


def links_of(pk):
    return AlignmentSet.objects.get(pk=pk).links.digest


@pytest.mark.parametrize("method", ["joint", "discriminative", "hmm"])
def test_scoring_on_a_gold_set_changes_no_link(api, small, run_jobs, method):
    gold = api("gold-sets/", **gold_files(["c q", "b p"] * 2, ["x r", "z s", "x t", "z u"], ["0-0 1-1"] * 4))
    scored = api("alignments/", corpus=small.pk, method=method)["id"]
    run_jobs()
    assert api(f"alignments/{scored}/scores/")["results"][0]["pairs"] == 4
    GoldSet.objects.get(pk=gold["id"]).delete()
    plain = api("alignments/", corpus=small.pk, method=method)["id"]
    run_jobs()
    assert links_of(scored) == links_of(plain)


def test_gold_that_differs_only_in_case_is_known_to_have_been_learned(api, corpus, gold, run_jobs):
    source, target = ([line.title() for line in side] for side in toy_pairs(2, seed=5))
    api("gold-sets/", **gold_files([*source, "luz"], [*target, "light"], [TOY_LINKS] * 2 + ["0-0"]))
    taught = api("alignments/", corpus=corpus.pk, gold=gold)["id"]
    run_jobs()
    assert api(f"alignments/{taught}/scores/")["results"][1]["note"] == "without 2 pairs that it learned from"


def test_the_links_behind_each_score_download_and_give_that_score(
    api, corpus, gold, run_jobs, researcher, command, tmp_path
):
    source, target = toy_pairs(2, seed=5)
    api("gold-sets/", **gold_files([*source, "la luz"], [*target, "the light"], ["0-0", "0-0", "0-0 0-1"]))
    taught = AlignmentSet.objects.get(pk=api("alignments/", corpus=corpus.pk, gold=gold)["id"])
    run_jobs()
    for row in api(f"alignments/{taught.pk}/scores/")["results"]:
        files = [tmp_path / kind for kind in ("pharaoh", "gold", "source", "target")]
        for file in files:
            url = f"{taught.get_absolute_url()}files/{file.name}/"
            file.write_bytes(researcher.get(url, {"gold": row["gold"]}).content)
        scores = json.loads(command("score_links", *files[:2], "--text", *files[2:], "--json")[1])
        assert (files[2].read_text().count("\n"), scores["aer"]) == (row["pairs"], row["aer"])


def test_an_overlay_is_judged_by_the_same_gold(api, imported, researcher):
    gold = api("gold-sets/", **gold_files(["a b c"], ["x y z"], ["0-0 1-1"]))["id"]
    one, other = imported("0-0 1-1", "", "")["id"], imported("0-0 2-2", "", "")["id"]
    [row] = api(f"alignments/{one}/pairs/?other={other}&gold={gold}")["results"]
    assert (row["differences"], row["overlay"]["differences"]) == (0, 2)
    url = AlignmentSet.objects.get(pk=one).get_absolute_url()
    assert "mine (2)</bdi> · 2 errors" in researcher.get(url, {"gold": gold, "other": other}).text


def test_one_set_is_not_both_directions(api, imported):
    one = imported("0-0", "", "")["id"]
    assert "both directions" in api("alignments/symmetrize/", forward=one, reverse=one)["detail"]


def test_a_table_is_a_whole_gold_set_and_links_alone_are_not(api):
    api("gold-sets/", links=upload("test.tsv", ["La casa\tThe house\t0-0 1-1"]))
    gold = GoldSet.objects.get().gold
    assert (gold.text.target.sentence(0), len(gold.links.source)) == (["The", "house"], 2)
    assert "no sentences" in api("gold-sets/", links=upload("g.links", ["0-0"]))["detail"]


def test_a_gold_set_keeps_raw_text_and_no_translation_marks(project, researcher):
    source, target = sentences_of(["¡Hola, Ana!"], "es", True), [Sentence.from_tokens(["hi"], "d1", "chat")]
    text = Bitext.from_lines([" ".join(source[0].words)], ["hi"])
    links = Links.from_rows([[(1, 0)]]).with_nulls([[(0, NULL)]])
    GoldSet.freeze(project, "gold", Gold(text, links), {}, (source, target))
    gold_set = GoldSet.objects.get()
    assert (gold_set.sentences(0), gold_set.sentences(1)) == (source, target)
    files = [researcher.get(f"{gold_set.get_absolute_url()}files/{kind}/") for kind in ("raw-source", "talp")]
    assert [file.text for file in files] == ["¡Hola, Ana!\n", "1s0 2s1\n"]


@pytest.mark.parametrize(("source", "target"), [(300, 340), (120, 1), (0, 90), (0, 0)])
def test_a_long_pair_wraps_and_shows_each_word_once(source, target):
    words = {"source": [f"s{n}" for n in range(source)], "target": [f"t{n}" for n in range(target)]}
    cells = [(n, n) for n in range(min(source, target))] + [(source - 1, 0)] * bool(source)
    links = [{"source": i, "target": j, "kind": "sure", "confidence": None} for i, j in cells]
    figure = ElementTree.fromstring(draw({"line": 1, **words, "links": links}, "lines", ("ltr", "rtl")))
    shown = [text.text for text in figure.findall("{*}g/{*}text")]
    assert sorted(shown) == sorted(words["source"] + words["target"])
    assert int(figure.get("width")) < 1120
    assert len(figure.findall("{*}path")) == len(cells) + bool(source)  # only the far link is cut in two
