from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.engine.schemes import MQM, VILAR, Tag
from annotation.engine.suggested_tags import suggest_tags
from translation.engine.analysis.differences import automatic_classes, closest_reference, differing

sentences = st.lists(st.sampled_from(["a", "b", "c", "<s>"]), max_size=7)


def stem(word):
    return word.removesuffix("s")


@given(sentences, sentences)
def test_unmarked_words_are_common_and_the_marks_do_not_depend_on_the_sides(one, other):
    marks = differing(one, other)
    rest = [
        [w for n, w in enumerate(words) if n not in m] for words, m in zip((one, other), marks, strict=True)
    ]
    assert rest[0] == rest[1]
    assert differing(other, one) == marks[::-1]


def test_only_the_changed_words_are_marked():
    assert differing(["the", "red", "car", "stops"], ["the", "car", "halts"]) == ([1, 3], [2])


@pytest.mark.parametrize(
    ("output", "reference", "in_output", "in_reference"),
    [
        ("a cat b", "a cats b", ["", "inflection", ""], ["", "inflection", ""]),
        ("a dog b", "a cat b", ["", "lexical", ""], ["", "lexical", ""]),
        ("a b", "a cat b", ["", ""], ["", "missing", ""]),
        ("a cat b", "a b", ["", "extra", ""], ["", ""]),
        ("x a b c", "a b c x", ["reordering", "", "", ""], ["", "", "", "reordering"]),
        ("x y", "z", ["extra", "lexical"], ["lexical"]),
        ("cat cats", "cat", ["", "extra"], [""]),
    ],
)
def test_automatic_classes(output, reference, in_output, in_reference):
    assert automatic_classes(output.split(), reference.split(), stem) == (in_output, in_reference)


@given(sentences, st.lists(sentences, min_size=1, max_size=3))
def test_the_closest_reference_has_the_lowest_error_rate(output, references):
    @cache
    def distance(a, b):
        if not a or not b:
            return len(a + b)
        return min(distance(a[1:], b[1:]) + (a[0] != b[0]), distance(a[1:], b) + 1, distance(a, b[1:]) + 1)

    rates = [distance(tuple(output), tuple(words)) / max(len(words), 1) for words in references]
    assert closest_reference(output, references) == rates.index(min(rates))


def test_runs_of_a_class_become_tags_of_the_chosen_scheme():
    output, reference = ["a", "cat", "b", "c"], ["a", "cats", "b", "c", "very", "well"]
    assert suggest_tags(output, reference, VILAR, stem) == [
        Tag("output", 1, 2, "Incorrect words/Incorrect form"),
        Tag("reference", 4, 6, "Missing words"),
    ]
    assert suggest_tags(output, reference, MQM, stem)[1] == Tag(
        "reference", 4, 6, "Accuracy/Omission", "Minor"
    )
    assert suggest_tags([], reference, VILAR, stem) == [Tag("reference", 0, 6, "Missing words")]
    assert suggest_tags(output, [], VILAR, stem) == []
