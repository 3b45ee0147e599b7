"""An alignment set's dictionary, worst pairs and carried labels, through pages and the API."""

import json

import pytest

from alignment.sets.importing import ImportLinksForm
from alignment.using.sentences import pieces
from tests.web import TOY_LINKS, toy_pairs, upload
from workbench.corpora.forms import CorpusForm
from workbench.corpora.models import ParallelCorpus

BAD_ROW = 7


@pytest.fixture
def alignment(project):
    """Of raw text in documents, one pair of which is no translation."""
    source, target = ([line.capitalize().replace(" .", ".") for line in side] for side in toy_pairs(40))
    target[BAD_ROW] = "=1 <b> is not what that said."
    rows = (
        json.dumps({"source": one, "target": other, "document": f"d{row // 10}"})
        for row, (one, other) in enumerate(zip(source, target, strict=True))
    )
    corpus = CorpusForm.filled(
        {"source": upload("text.jsonl", rows), "text_form": "raw"}, project=project
    ).submit()
    values = {"corpus": corpus.pk, "links": upload("mine.links", [TOY_LINKS] * 40)}
    return ImportLinksForm.filled(values, project=project).submit()


@pytest.fixture
def api(alignment):
    return f"/api{alignment.get_absolute_url()}"


def test_a_part_of_the_dictionary_downloads_under_a_name_of_its_own(researcher, api):
    queries = ("", "word=casa", "word=casa&side=source", "min_count=2", "keep_case=true")
    names = {researcher.get(f"{api}dictionary/file/?{query}")["Content-Disposition"] for query in queries}
    assert len(names) == len(queries)


def test_the_dictionary_is_searched_with_examples_in_raw_text(researcher, alignment, api):
    best = researcher.get(f"{api}dictionary/?word=CASA").json()["results"][0]
    assert (best["source"], best["target"], best["source_given_target"]) == ("casa", "house", 1)
    for example in researcher.get(f"{api}dictionary/{best['entry']}/examples/").json()["results"]:
        text, marked = example["target"]["text"], example["target"]["marked"]
        assert text.startswith("The ")
        assert {text[start:end] for start, end in marked} == {"house"}
    page = f"{alignment.get_absolute_url()}dictionary/"
    assert "<mark>house</mark>" in researcher.get(f"{page}?word=casa").text
    assert "<mark>casa</mark>" in researcher.get(f"{page}{best['entry']}/examples/").text
    assert researcher.get(f"{page}99999/examples/").status_code == 404
    assert researcher.get(f"{page}file/?word=casa").text.startswith(f"casa\thouse\t{best['links']}\t")
    assert ",'=," in researcher.get(f"{page}file/?kind=csv").text


def test_the_worst_pair_is_read_and_cut_from_a_corpus_that_keeps_the_rest(researcher, alignment, api):
    assert researcher.get(f"{api}worst-pairs/").json()["results"][0]["line"] == BAD_ROW + 1
    scores = list(map(float, researcher.get(f"{api}pair-scores/").text.split()))
    assert (len(scores), scores.index(min(scores))) == (40, BAD_ROW)
    assert "=1 &lt;b&gt;" in researcher.get(f"{alignment.get_absolute_url()}worst-pairs/").text
    assert researcher.post(f"{api}clean/", {"worst": 40}).status_code == 400

    cleaned = ParallelCorpus.objects.get(pk=researcher.post(f"{api}clean/", {"worst": 1}).json()["id"])
    kept = [row for row in range(40) if row != BAD_ROW]
    for side in (0, 1):
        assert cleaned.text.sentences(side) == alignment.corpus.text.sentences(side, kept)
    assert cleaned.text.documents[-1] == "d3"
    assert (cleaned.shown_record["cleaned_from"], cleaned.shown_record["cleaned_by"]) == ("text", "mine")
    assert cleaned in alignment.lineage.dependents(alignment)
    assert researcher.delete(api).status_code >= 400


def test_labels_are_carried_either_way(researcher, alignment, api):
    page, labels = f"{alignment.get_absolute_url()}labels/", ["O B-X O O O O O"] * 40
    assert researcher.post(f"{api}labels/", {"labels": upload("l", labels)}).text.startswith(
        "O O B-X O O O O\n"
    )
    values = {"side": "source", "encoding": "utf-8"}
    assert (
        "<small>B-X</small>"
        in researcher.post(f"{page}?preview", {"labels": upload("l", labels), **values}).text
    )
    refused = researcher.post(page, {"labels": upload("l", labels), **values, "side": "target"})
    assert f"line {BAD_ROW + 1}: it has 7 labels" in refused.text
    labels[BAD_ROW] = "O " * alignment.corpus.text.sides[1].lengths[BAD_ROW]
    carried = researcher.post(page, {"labels": upload("l", labels), **values, "side": "target"})
    assert carried.text.startswith("O O B-X O O O O\n")
    assert ".es.labels.txt" in carried["Content-Disposition"]


def test_a_long_example_is_cut_around_its_word():
    shown = pieces({"text": "0123456789word0123456789", "marked": [(10, 14)]}, most=10)
    assert [piece for piece in shown if piece[0]] == [
        ("…", False),
        ("56789", False),
        ("word", True),
        ("0…", False),
    ]
