import pytest

from annotation.engine.schemes import MQM, VILAR, Tag
from annotation.engine.tagging import Reading, category_agreement, error_table, tagger_agreement

EXTRA, SENSE = "Incorrect words/Extra words", "Incorrect words/Sense"


def tag(category, start=0, end=1, severity=""):
    return Tag("output", start, end, category, severity)


def counts(readings, systems=("A",)):
    rows = error_table(readings, VILAR, systems).rows
    return {
        (row.path, row.unspecified): [c.errors for c in row.cells]
        for row in rows
        if any(c.errors for c in row.cells)
    }


def test_subtotals_add_up_and_tags_at_an_inner_category_get_their_own_row():
    readings = [
        Reading("A", 0, "x", 20, [tag(EXTRA), tag(SENSE), tag(f"{SENSE}/Wrong lexical choice")]),
        Reading("B", 0, "x", 10, [tag("Punctuation")]),
    ]
    assert counts(readings, ["A", "B"]) == {
        ("Incorrect words", False): [3, 0],
        (SENSE, False): [2, 0],
        (f"{SENSE}/Wrong lexical choice", False): [1, 0],
        (SENSE, True): [1, 0],
        (EXTRA, False): [1, 0],
        ("Punctuation", False): [0, 1],
    }
    table = error_table(readings, VILAR, ["A", "B"])
    assert [column.total for column in table.columns] == [(3, 15), (1, 10)]
    assert table.same_sentences


def test_taggers_are_averaged_on_each_output_and_never_summed():
    readings = [
        Reading("A", 0, "x", 10, [tag(EXTRA)] * 3),
        Reading("A", 0, "y", 10, []),
        Reading("A", 1, "x", 15, [tag(EXTRA)]),
    ]
    (column,) = error_table(readings, VILAR, ["A"]).columns
    assert column == ("A", 2, 25, 0.5, (2.5, 10), None)


def test_an_adjudication_replaces_the_taggers_but_takes_no_part_in_agreement():
    readings = [Reading("A", 0, "x", 5, [tag(EXTRA)]), Reading("A", 0, "z", 5, [tag("Punctuation")], True)]
    assert counts(readings) == {("Punctuation", False): [1]}
    assert tagger_agreement(readings) == []


def test_a_system_that_nobody_read_has_no_rate_and_no_score():
    table = error_table([Reading("A", 0, "x", 5, [tag("Style", severity="Major")])], MQM, ["A", "B"])
    assert [(column.total, column.score) for column in table.columns] == [((1, 20), 5), ((0, None), None)]
    assert not table.same_sentences


def test_taggers_agree_on_words_more_than_on_categories():
    readings = [
        Reading("A", 0, "y", 9, [tag(EXTRA, 0, 2), tag("Punctuation", 5, 7)]),
        Reading("A", 0, "x", 9, [tag(SENSE, 0, 1), tag(EXTRA, 1, 2), tag(EXTRA, 4, 6)]),
        Reading("A", 1, "x", 9, [tag(EXTRA)]),
    ]
    assert tagger_agreement(readings) == [("x", "y", 1, 75, 50, 25)]


def test_kappa_on_whether_an_output_has_an_error_of_a_category():
    marks = [(1, 1), (1, 0), (0, 0), (0, 0)]
    readings = [
        Reading("A", line, tagger, 5, [tag(EXTRA)] * count)
        for line, pair in enumerate(marks)
        for tagger, count in zip("xy", pair, strict=True)
    ]
    agreement = category_agreement(readings, VILAR)
    assert agreement[""] == agreement["Incorrect words"] == pytest.approx((7 / 15, 75, 100 * 34 / 64, 4))
    assert agreement["Punctuation"] == (None, 100, 100, 4)
