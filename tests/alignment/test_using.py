"""The dictionary, carried labels and pair scores, in the engine and as commands."""

import random
from collections import Counter

import numpy as np
import pytest

from alignment.engine.formats.parsing import parse_links
from alignment.engine.formats.reading import LinkSettings, interpret
from alignment.engine.links import Links
from alignment.engine.using.bio import spans_of
from alignment.engine.using.dictionary import build_dictionary
from alignment.engine.using.labels import project_labels
from alignment.engine.using.pair_scores import score_pairs, worst_first
from workbench.cli import main
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.sentences import Sentence


def linked(*rows):
    """From `source | target | links` for each pair."""
    source, target, links = zip(*(row.split("|") for row in rows), strict=True)
    text = Bitext.from_lines(source, target)
    return text, interpret(parse_links(links, "links"), text, LinkSettings(base="0")).links


def random_pairs(draw, count):
    sides = [[draw.choices("abcdef", k=draw.randrange(9)) for _ in range(count)] for _ in range(2)]
    rows = [
        [
            (i, j, draw.random() < 0.8)
            for i in range(len(source))
            for j in range(len(target))
            if draw.random() < 0.2
        ]
        for source, target in zip(*sides, strict=True)
    ]
    return Bitext.from_lines(*(map(" ".join, side) for side in sides)), Links.from_rows(rows)


def entries(dictionary, **search):
    return list(dictionary.entries(dictionary.find(**search)))


def test_the_dictionary_equals_plain_counting():
    text, links = random_pairs(random.Random(1), 200)
    linked_words = [
        (text.source.sentence(row)[link.source], text.target.sentence(row)[link.target], row)
        for row in range(len(text))
        for link in links.row(row)
    ]
    pairs = Counter(words[:2] for words in linked_words)
    sources, targets = (Counter(words[side] for words in linked_words) for side in (0, 1))
    dictionary = build_dictionary(text, links)
    found = entries(dictionary)
    assert sorted(found) == sorted((s, t, n, n / sources[s], n / targets[t]) for (s, t), n in pairs.items())
    assert [entry.links for entry in found] == sorted(pairs.values(), reverse=True)
    assert set(dictionary.examples(3)) == {
        row for *words, row in linked_words if tuple(words) == found[3][:2]
    }


def test_case_is_merged_under_the_commonest_spelling_by_the_languages_rules():
    pairs = linked(
        "Rīga Işık | Riga Light | 0-0 1-1", "Rīga ışık | Riga light | 0-0 1-1", "RĪGA sik | RIGA x | 0-0"
    )
    merged = build_dictionary(*pairs, languages=("tr", "en"))
    assert entries(merged) == [("Rīga", "Riga", 3, 1, 1), ("ışık", "light", 2, 1, 1)]
    assert len(build_dictionary(*pairs, keep_case=True)) == 4


def test_a_search_gives_the_whole_word_before_those_that_start_with_it():
    dictionary = build_dictionary(
        *linked("casas casas casa mesa | houses houses house casa | 0-0 1-1 2-2 3-3")
    )
    assert [entry.source for entry in entries(dictionary, word="CASA")] == ["casa", "mesa", "casas"]
    assert [entry.source for entry in entries(dictionary, word="casa", side="target")] == ["mesa"]
    assert [entry.source for entry in entries(dictionary, min_count=2)] == ["casas"]


@pytest.mark.parametrize(
    ("pair", "labels", "carried"),
    [
        ("Unión Europea | the European Union | 0-2 1-1", "B-ORG I-ORG", "O B-ORG I-ORG"),
        ("Latvijas Banka | Bank of Latvia | 0-2 1-0", "B-ORG I-ORG", "B-ORG I-ORG I-ORG"),
        ("Ana Luis | Ana Luis | 0-0 1-1", "B-PER B-PER", "B-PER B-PER"),
        ("Ana Paz a b | Ana Paz a b it | 0-0 0-4 1-1 2-2 3-3", "B-PER I-PER O O", "B-PER I-PER O O O"),
        ("Ana Paz vino | Ana Paz came | 0-0 1-1 2-2", "I-PER I-PER O", "B-PER I-PER O"),
        ("Ana Paz Luis | Ana Paz Luis | 0-0 1-1 2-2", "B-PER E-PER S-PER", "B-PER I-PER B-PER"),
        ("Ana vino | came | 1-0", "B-PER O", "O"),
        ("Ana Luis | to Ana Luis | 0?0 0-1 1?2", "B I", "O B O"),
        ("Ana | to Ana | 0?1", "B-PER", "O B-PER"),
        ("of the Council | Padomes arī | 0-0 1-0 2-0", "ADP DET NOUN", "NOUN _"),
    ],
)
def test_labels_are_carried(pair, labels, carried):
    assert project_labels(*linked(pair), [labels], "labels") == [carried]


def test_carried_spans_are_well_formed_and_end_on_their_own_words():
    draw = random.Random(2)
    text, links = random_pairs(draw, 400)
    # Every span has a type of its own, which names its words.
    given = [[draw.choice([f"B-{word}", "O"]) for word in range(length)] for length in text.source.lengths]
    carried = project_labels(text, links, list(map(" ".join, given)), "labels")
    assert [len(line.split()) for line in carried] == text.target.lengths.tolist()
    for row, line in enumerate(carried):
        spans, cells = spans_of(line.split()), {link[:2] for link in links.row(row)}
        assert len(spans) == line.count("B-") == len({span.label for span in spans})
        assert all(
            {(int(label[1:]), start), (int(label[1:]), end - 1)} <= cells for start, end, label in spans
        )


def conllu(*words):
    """From `ID FORM UPOS HEAD DEPREL MISC` for each word."""
    cells = (word.split() for word in words)
    return [
        *(
            f"{n}\t{form}\t_\t{tag}\t_\t_\t{head}\t{arc}\t_\t{note}"
            for n, form, tag, head, arc, note in cells
        ),
        "",
    ]


TREE = conllu(
    "1 Casa NOUN 0 root NER=O",
    "2-3 del _ _ _ _",
    "2 de ADP 4 case NER=O",
    "3 el DET 4 det NER=O",
    "4 Consejo PROPN 1 nmod NER=B-ORG",
    "4.1 es AUX _ _ _",
    "5 . PUNCT 1 punct NER=O",
)


def test_a_tree_is_carried_though_its_words_are_not_the_tokens():
    pairs = linked(" | lone | ", "casa del consejo . | padomes māja te . | 0-1 1-0 2-0 3-3")
    raw = [
        Sentence.from_tokens(["lone"]),
        Sentence.located("Padomes māja te.", ["padomes", "māja", "te", "."]),
    ]
    assert project_labels(*pairs, ["# a comment", *TREE], "tree", raw.__getitem__) == [
        *("# sent_id = 1", "# text = lone", *conllu("1 lone _ _ _ NER=O")),
        *("# sent_id = 2", "# text = Padomes māja te."),
        *conllu(
            "1 Padomes PROPN 2 nmod NER=B-ORG",
            "2 māja NOUN 0 root NER=O",
            "3 te _ _ _ NER=O|SpaceAfter=No",
            "4 . PUNCT 2 punct NER=O",
        ),
    ]


def test_an_entity_whose_word_is_several_tokens_stays_one():
    pairs = linked("Alsace - Lorraine | Elsass - Lothringen | 0-0 1-1 2-2")
    carried = project_labels(*pairs, conllu("1 Alsace-Lorraine PROPN 0 root ner=S-LOC"), "tree")
    assert [line.split("\t")[9] for line in carried[2:5]] == ["ner=B-LOC", "ner=I-LOC", "ner=I-LOC"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["O O", "O O"], "it has 2 lines, but there are 1"),
        (["B-PER"], "line 1: it has 1 labels, but the sentence has 2"),
        (["B-PER PER"], "line 1: 'PER' is not a BIO label"),
        (conllu("1 a X 0 root _", "2 c X 1 dep _"), "not that of pair 1"),
        (conllu("1 a X 2 dep _", "2 b X 1 dep _"), "run in a circle"),
        (conllu("1 a X 0 root _", "2 b X 3 dep _"), "beyond this sentence"),
        (["1\ta\t_", "2\tb\t_"], "line 1: a word's line needs 10 columns"),
        (TREE * 2, "it has 2 sentences, but the text has 1"),
    ],
)
def test_labels_that_do_not_fit_are_refused(lines, message):
    with pytest.raises(InputError, match=message):
        project_labels(*linked("a b | x y | 0-0"), lines, "labels")


def test_pairs_that_are_no_translations_score_worst_even_if_every_word_is_linked():
    draw = random.Random(3)
    sentences = [draw.choices(range(60), k=8) for _ in range(300)]
    swapped = set(range(0, 300, 20))
    source = [" ".join(f"s{word}" for word in own) for own in sentences]
    target = [" ".join(f"t{word}" for word in sentences[row + (row in swapped)]) for row in range(300)]
    scores = score_pairs(
        Bitext.from_lines(source, target), Links.from_rows([[(i, i) for i in range(8)]] * 300)
    )
    assert set(worst_first(scores)[:15]) == swapped
    assert 0 < scores.min() < scores.max() <= 1


def test_in_a_tiny_text_more_links_score_higher_and_none_score_nothing():
    scores = score_pairs(*linked("a b | x y | 0-0 1-1", "c d | v w | 0-0", "e f | t u | ", " | | "))
    assert scores[0] > scores[1] > scores[2] == scores[3] == 0


@pytest.mark.parametrize("count", [0, 2])
def test_a_text_without_links_or_without_pairs_is_no_fault(count):
    text, links = Bitext.from_lines(["a"] * count, ["x"] * count), Links.none(count)
    assert np.array_equal(score_pairs(text, links), np.zeros(count))
    assert not entries(build_dictionary(text, links))
    assert project_labels(text, links, ["B-PER"] * count, "labels") == ["O"] * count


def test_the_commands(tmp_path, capsys):
    files = {
        "es": "la casa\nla flor\n",
        "en": "the house\nflower\n",
        "links": "0-0 1-1\n1-0\n",
        "bio": "O B-X\nO B-Y\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)

    def run(command, *options):
        assert main([command, *(str(tmp_path / name) for name in ("es", "en", "links")), *options]) == 0
        return capsys.readouterr().out.splitlines()

    assert run("lexicon") == ["la\tthe\t1\t1\t1", "casa\thouse\t1\t1\t1", "flor\tflower\t1\t1\t1"]
    assert run("project_labels", "--labels", str(tmp_path / "bio")) == ["O B-X", "B-Y"]
    first, second = map(float, run("score_pairs"))
    assert first > second


@pytest.mark.parametrize("labels", ["b-per i-per o", "B_PER I_PER O"])
def test_miswritten_spans_are_refused_rather_than_carried_word_by_word(labels):
    with pytest.raises(InputError, match="is not a BIO label"):
        project_labels(*linked("a b c | x y z | 0-1 1-0"), [labels], "names")
