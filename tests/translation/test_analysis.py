from collections import Counter

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from alignment.engine.links import Links
from tests.web import upload
from translation.engine.analysis.causes import Goal, UnitOption
from translation.engine.analysis.differences import counterparts
from translation.engine.analysis.origins import extractions
from translation.engine.analysis.search import TextSearch
from translation.engine.analysis.words import FREQUENCIES, Classified, leading_ngrams, word_accuracy
from translation.engine.search.derivations import Unit
from translation.outputs.forms import UploadOutputForm
from translation.outputs.models import Output
from workbench.core.corpus import Bitext, Corpus

sentences = st.lists(st.sampled_from("abc"), max_size=5)
SOURCE = ["uno dos", "tres " * 12, "cuatro"]
REFERENCE = ["the cats sat on the mat .", "we left for Riga at last .", "it rains ."]
GOOD = ["the cat sat on the mat .", "we left for Riga at last .", "it rains ."]
BAD = ["the cats sat on the mat .", "at last we left for Home .", "it rains ."]


def ngrams(words):
    return Counter(
        tuple(words[at : at + size]) for size in range(1, 5) for at in range(len(words) - size + 1)
    )


@given(st.lists(st.tuples(sentences, sentences, sentences, sentences), min_size=1, max_size=4))
@settings(max_examples=50, deadline=None)
def test_leading_ngrams_are_those_with_more_clipped_matches(lines):
    one, other, *references = (Corpus.from_sentences(side) for side in zip(*lines, strict=True))
    matches = [
        sum((ngrams(line[side]) & (ngrams(line[2]) | ngrams(line[3])) for line in lines), Counter())
        for side in (0, 1)
    ]
    for found, (own, rival) in zip(
        leading_ngrams(one, other, references, 999), (matches, matches[::-1]), strict=True
    ):
        assert {tuple(words): tuple(counts) for words, *counts in found} == {
            words: (own[words], rival[words]) for words in own - rival
        }


def test_word_accuracy_counts_against_the_closest_reference():
    text = Classified.of([(["A", "b", "b"], [["x", "y", "z"], ["A", "b", "c"], []])], str)
    found = dict(zip(FREQUENCIES.labels, word_accuracy(text, {"a": 1000, "b": 7, "c": 9}), strict=True))
    assert found["1000+"] == (1, 1, 1, 100, 100, 100)
    assert found["5–9"] == (2, 2, 1, 50, 50, 50)
    assert found["0"].f is None


def test_a_token_is_found_in_another_tokenisation():
    assert counterparts(["anna", "'", "s", "e-mail", "."], ["Anna", "&apos;s", "e", "@-@", "mail", "."])[
        2:
    ] == [1, 2, 5]


cells = st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=4)
phrases = st.lists(st.sampled_from("ab"), min_size=1, max_size=2)


@given(st.lists(st.tuples(sentences, sentences, cells), min_size=1, max_size=6), phrases, phrases)
@settings(max_examples=200, deadline=None)
def test_a_phrase_pair_comes_from_the_pairs_whose_links_are_consistent_with_it(pairs, source, target):
    def has_it(words, others, links):
        return any(
            any(i <= one < i + len(source) for one, _ in links)
            and all((i <= one < i + len(source)) == (j <= other < j + len(target)) for one, other in links)
            for i in range(len(words))
            for j in range(len(others))
            if words[i : i + len(source)] == source and others[j : j + len(target)] == target
        )

    pairs = [(s, t, [(i, j) for i, j in links if i < len(s) and j < len(t)]) for s, t, links in pairs]
    sources, targets, links = zip(*pairs, strict=True)
    text = Bitext(Corpus.from_sentences(sources), Corpus.from_sentences(targets))
    found = extractions(text, Links.from_rows(links), source, target, 99)
    assert [origin.row for origin in found] == [row for row, pair in enumerate(pairs) if has_it(*pair)]


@pytest.fixture
def compared(project, make_corpus):
    """The address of a comparison of GOOD, the baseline, with BAD. No job has run."""
    test_set = make_corpus(SOURCE, REFERENCE, purpose="evaluation")
    for name, lines in (("good", GOOD), ("bad", BAD)):
        UploadOutputForm.filled(
            {"test_set": test_set.pk, "file": upload(name, lines)}, project=project
        ).submit()
    return f"/projects/{project.pk}/comparisons/{test_set.pk}/"


def test_bleu_its_test_and_the_sentences_wait_for_no_worker(compared, researcher, run_jobs):
    scores = researcher.get(f"/api{compared}").json()["outputs"][1]["scores"]
    assert list(scores) == ["bleu"] and "against_baseline" in scores["bleu"]
    assert "Riga" in researcher.get(compared, {"order": "gain", "automatic": ""}).text
    assert "Waiting to be classified" in researcher.get(f"{compared}analysis/").text
    run_jobs()
    assert len(researcher.get(f"/api{compared}").json()["outputs"][1]["scores"]) == 6


def test_the_analysis_tells_where_the_outputs_differ(compared, researcher, run_jobs):
    run_jobs()
    report = researcher.get(f"/api{compared}analysis/").json()
    good, bad = report["outputs"]
    short = sacrebleu.corpus_bleu(GOOD[::2], [REFERENCE[::2]], tokenize="none").score
    assert good["by_length"][:3] == pytest.approx([short, 100, None])
    assert {name for name, cell in good["classes"].items() if cell["words"]} == {"inflection"}
    assert bad["classes"]["reordering"]["words"] == 2
    assert {"words": ["Riga"], "matched": 1, "matched_by_other": 0} in report["ngrams"][0]["leads"]
    assert "error class,good,inflection,words,1" in researcher.get(f"{compared}analysis/", {"csv": ""}).text


def test_the_browser_filters_sorts_and_marks(compared, researcher, run_jobs):
    def lines(**query):
        return [row["line"] for row in researcher.get(f"/api{compared}judged/", query).json()["results"]]

    run_jobs()
    assert lines(order="gain") == lines(order="gain", metric="ter") == [1, 3, 2]
    assert lines(order="loss", changed="on") == [2, 1]
    assert lines(text="FOR  home") == lines(length="10–19") == lines(automatic="reordering") == [2]
    assert lines(text="home", within="reference") == []
    assert (lines(text="at"), lines(text="at", whole="on"), lines(text="rains.")) == ([1, 2, 3], [2], [3])
    (found,) = researcher.get(f"/api{compared}judged/", {"text": "for riga"}).json()["results"]
    assert found["matches"] == {"source": [], "references": [[2, 3]]}
    first = researcher.get(f"/api{compared}judged/").json()["results"][0]
    assert [own["marked"] for own in first["translations"]] == [[1], [1]]
    assert researcher.get(compared, {"output": 999}).status_code == 400


def test_of_a_word_that_stands_twice_only_the_one_out_of_place_has_a_better_option():
    lines = "it has two ( has one )", "que tiene dos ( tiene uno )", "que tenga dos ( tiene uno )"
    source, output, reference = map(str.split, lines)
    units = [Unit(at, [at], [source[at]], [word]) for at, word in enumerate(output)]
    rival = UnitOption(9, ["has"], ["tenga"], {}, 0.0, True)
    assert [Goal(units, at, [reference]).prefers(rival) for at in (1, 4)] == [True, False]


@pytest.mark.parametrize(
    ("text", "whole", "line", "places"),
    [
        ("CAN'T", False, "he can 't go", [1, 2]),
        ("can 't", True, "he can't go", [1]),
        ("(yes), no", True, "( yes ) , no", [0, 1, 2, 3, 4]),
        ("喜欢你", False, "我 喜欢 你", [1, 2]),
        ("don", False, "london don 't", [0, 1]),
        ("don", True, "london don 't", [1]),
        ("theme", False, "the men", []),
        ("the men", False, "themen", []),
        ("STRASSE", True, "Maße der Straße hier", [2]),
        (".*", False, "a b", []),
    ],
)
def test_text_is_found_however_it_was_tokenised(text, whole, line, places):
    search = TextSearch(text, whole)
    assert (search.places(line.split()), search.finds(line)) == (places, bool(places))


def test_some_of_many_outputs_are_compared(compared, project, researcher):
    for number in range(6):
        values = {"test_set": Output.objects.first().test_set_id, "file": upload(f"more{number}", GOOD)}
        UploadOutputForm.filled(values, project=project).submit()
    chosen = [Output.objects.get(name=name).pk for name in ("bad", "more4", "more5")]
    for part in ("", "analysis/"):
        page = researcher.get(f"{compared}{part}", {"outputs": chosen}).text
        assert "more5" in page and "more3" not in page
        assert page.count('type="hidden" name="outputs"') == 3 and f"outputs={chosen[0]}&amp;" in page
    first = researcher.get(f"/api{compared}judged/", {"outputs": chosen}).json()["results"][0]
    assert [own["output"] for own in first["translations"]] == chosen
    charts = researcher.get(f"{compared}analysis/", {"output": chosen[-1]}).context["charts"]
    assert "more5" in charts["by_length"] and "more4" not in charts["by_length"]
