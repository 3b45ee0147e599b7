import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignment.engine.formats import parsing
from alignment.engine.formats.parsing import parse_links
from alignment.engine.formats.reading import AmbiguousBaseError, LinkSettings, interpret, read_links
from alignment.engine.formats.sentences import parse_sentences, read_gold
from alignment.engine.formats.writing import FORMATS, format_links, naacl_sentences
from alignment.engine.links import Links
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError

TEXT = Bitext.from_lines(["a b c", "d", "e f"], ["w x y z", "v", "u t"])
EXPECTED = [[(0, 0, True), (1, 3, False), (2, 1, True)], [], [(1, 0, True)]]
WORDS = st.sampled_from(["a", "NULL", "({", "})", "1", "</s>", "<s", "#", "|||", "x\u00a0y", "\u2028"])


def rows_of(links):
    return [links.row(row) for row in range(len(links))]


def read(lines, text=TEXT, numbers=None, **settings):
    return interpret(parse_links(lines, "links"), text, LinkSettings(**settings), numbers=numbers)


@st.composite
def linked_pairs(draw):
    pairs = draw(st.lists(st.tuples(*[st.lists(WORDS, max_size=12)] * 2), min_size=1, max_size=4))
    rows = [
        [
            (i, j, draw(st.booleans()))
            for i in range(len(s))
            for j in range(len(t))
            if draw(st.integers(0, 4)) == 4
        ]
        for s, t in pairs
    ]
    return Bitext.from_lines(
        *([" ".join(side) for side in sides] for sides in zip(*pairs, strict=True))
    ), rows


@pytest.mark.parametrize(
    ("lines", "description"),
    [
        (["0-0 1?3 2-1", "", "1-0"], "Pharaoh, 0-based, source-target"),
        (["2-1\t1-3-P  0-0-S ", " ", "1-0 1-0"], "Pharaoh, 0-based, source-target"),
        (["0-0 0p0 1p3 2-1", "", "1-0"], "Pharaoh, 0-based, source-target"),
        (["1-1 2p4 3-2", "", "2-1"], "Pharaoh, 1-based, source-target"),
        (["0-0 3?1 1-2", "", "0-1"], "Pharaoh, 0-based, target-source (sides swapped)"),
        (["1-1 4p2 2-3", "", "1-2"], "Pharaoh, 1-based, target-source (sides swapped)"),
        (
            ["1-1 2p4 3-2 0-3", "1-0", "2-1"],
            "Pharaoh, 1-based, source-target, without its 2 links to NULL (kept as “no translation” marks)",
        ),
        (
            ["1s1 2p4 3-2", "0s1", "2s1"],
            "TALP, 1-based, source-target, without its 1 link to NULL (kept as “no translation” marks)",
        ),
        (["003 2 1", "1 1 1 S", "", "1 2 4 P 0.5", "1\t3\t2 1"], "NAACL, 1-based, source-target"),
        (["11 1 1", "11 2 4 P", "11 3 2", "13 2 1"], "NAACL, 1-based, source-target"),
    ],
)
def test_every_spelling_gives_the_same_links_and_says_how_it_was_read(lines, description):
    reading = read(lines)
    assert (rows_of(reading.links), reading.description) == (EXPECTED, description)


def test_two_bases_that_fit_are_both_offered():
    with pytest.raises(AmbiguousBaseError) as caught:
        read(["1-1 2-3", "", ""])
    assert [reading.links.row(0)[0][:2] for reading in caught.value.readings] == [(1, 1), (0, 0)]
    assert read(["1-1 2-3", "", ""], base="1").links.row(0) == [(0, 0, True), (1, 2, True)]


def test_without_the_text_only_an_index_zero_tells_the_base():
    assert read(["1-1 0-2"], None).base == 0
    assert len(read(["", ""], None).links) == 2
    with pytest.raises(AmbiguousBaseError):
        read(["1-1 2-2"], None)


def test_a_stated_direction_is_obeyed():
    assert read(["0-1", "", ""], direction="target-source").links.row(0) == [(1, 0, True)]
    with pytest.raises(InputError, match="out of range"):
        read(["3-0 0-0", "", ""], direction="source-target")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (
            ["0-0 1-3", "0-0", "2-1"],
            "line 3: the link 2-1 is out of range for a pair of 2 source and 2 target",
        ),
        (["3-4", "1-1", "2-9"], "line 3: the link 2-9 .* read as 1-based"),
        (["0-0", "0-0"], "it has 2 lines, but there are 3 sentence pairs"),
        (["0-0", "0-0 1:1", ""], "line 2: '1:1' is not a link"),
        (["0-0", "", "-1-0"], "line 3: '-1-0' is not a link"),
        (["0-0", "0-1-2", ""], "line 2: '0-1-2' is not a link"),
        (["0-0", "0-٣", ""], "line 2: .* is not a link"),
        (["0-0", "0-65536", ""], "line 2: an index is above"),
        (["0-0", "0-99999999999999999999", ""], "line 2: .* is not a link"),
        (["1 1 1", "1 2 X"], "line 2: '1 2 X' is not a NAACL link"),
        (["1 1 1", "1 2 2 S 7"], "line 2: the confidence is above 1"),
        (["1 1 1", "7 1 1"], "line 2: there is no sentence 7"),
        (["1 1 1", "2 1 5"], "line 2: the link 1-5 is out of range"),
        (["# Sentence pair (1)", "w"], "line 1: no whole A3 record"),
        (["# Sentence pair (1)", "w", "NULL ({ }) a ({ 1"], "line 3: this is not the last line"),
        (["# Sentence pair (1)", "w", "NULL ({ }) a ({ 2 })"], "line 3: a position of 'a' is outside"),
        (["# Sentence pair (1)", "w", "NULL ({ 1 })"] * 2, "line 4: pair 1 occurs twice"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(lines, message):
    with pytest.raises(InputError, match=message):
        read(lines)


def test_lines_keep_their_numbers_across_chunks(monkeypatch):
    monkeypatch.setattr(parsing, "CHUNK_LINES", 2)
    assert rows_of(read(["0-0 1?3 2-1", "", "1-0"]).links) == EXPECTED
    with pytest.raises(InputError, match="line 3"):
        read(["0-0", "", "x"])


def test_naacl_links_follow_the_numbers_of_the_sentence_files():
    text, numbers = parse_sentences(
        ["<s snum=0020> a b </s>", "<s snum=0008> </s> c </s>"],
        ["<s snum=20> x </s>", "<s snum=8> y </s>"],
        "s",
        "t",
    )
    links = read(["0008 2 1 S 0.25", "20 1 1 P"], text, numbers).links
    assert text.source.sentence(1) == ["</s>", "c"]
    assert (rows_of(links), links.confidence.tolist()) == ([[(0, 0, False)], [(1, 0, True)]], [1, 0.25])


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("<s snum=3> y </s>", "this is sentence 3"),
        ("<s snum=1> y </s>", "occurs twice"),
        ("y", "not a NAACL"),
    ],
)
def test_sentence_files_that_disagree_are_refused(second, message):
    with pytest.raises(InputError, match=f"t, line 2: .*{message}"):
        parse_sentences(["<s snum=1> a </s>", "<s snum=2> b </s>"], ["<s snum=1> x </s>", second], "s", "t")


def test_giza_records_are_matched_by_number_and_turned_by_their_words():
    third = ["# Sentence pair (3)", "e f", "NULL ({ 1 }) u ({ 2 }) t ({ })"]
    second = ["# Sentence pair (2)", "d", "NULL ({ }) v ({ 1 })"]
    reading = read(third + second)
    assert reading.swapped
    assert rows_of(reading.links) == [[], [(0, 0, True)], [(1, 0, True)]]


@pytest.mark.parametrize("name", FORMATS)
@given(linked_pairs())
def test_what_is_written_is_read_back(name, pairs):
    text, rows = pairs
    links = Links.from_rows(rows)
    lines = list(format_links(links, name, text))
    again, numbers = parse_sentences(
        list(naacl_sentences(text.source)), list(naacl_sentences(text.target)), "", ""
    )
    assert again.digest == text.digest
    if lines:
        back = read(lines, again, numbers, base="0" if name == "pharaoh" else "1").links
        assert rows_of(back) == [[(i, j, sure or name == "giza") for i, j, sure in row] for row in rows]


def test_pharaoh_is_written_with_question_marks():
    assert list(format_links(Links.from_rows([[(10, 2), (0, 100, False)], []]))) == ["0?100 10-2", ""]


def test_a_file_saved_on_windows_and_gzipped_reads_the_same(tmp_path):
    (tmp_path / "links.gz").write_bytes(gzip.compress("\ufeff0-0 1?3 2-1\r\n\r\n1-0".encode()))
    assert rows_of(read_links(tmp_path / "links.gz", TEXT)) == EXPECTED


def test_the_published_hansards_gold_is_the_same_in_both_formats(data):
    text = data / "formats/wpt03.en", data / "formats/wpt03.fr"
    naacl, pharaoh = (
        read_gold(*text, data / "formats" / name) for name in ("wpt03.naacl", "one-based.links")
    )
    assert naacl.links.digest == pharaoh.links.digest
    assert (len(naacl.links), np.count_nonzero(naacl.links.sure)) == (447, 4038)


@pytest.mark.parametrize(
    ("giza", "pharaoh"), [("en-es.A3.final", "align.fwd"), ("es-en.A3.final", "align.rev")]
)
def test_mgiza_files_hold_the_links_that_moses_took_from_them(data, giza, pharaoh):
    text = Bitext.read(data / "moses/corpus.es", data / "moses/corpus.en")
    assert read_links(data / "moses" / giza, text).digest == read_links(data / "moses" / pharaoh, text).digest


MARKED = Links.from_rows([[(0, 1)], [], [(1, 0, False)]]).with_nulls(
    [[(1, -1), (-1, 0)], [(0, -1, False)], []]
)


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("talp", ["0s1 1s2 2s0", "1p0", "2p1"]),
        ("naacl", ["0001 0 1 S", "0001 1 2 S", "0001 2 0 S", "0002 1 0 P", "0003 2 1 P"]),
    ],
)
def test_no_translation_marks_are_written_and_read_as_links_to_word_0(format, expected):
    assert list(format_links(MARKED, format)) == expected
    read = interpret(parse_links(expected, "file"), Bitext.from_lines(["a b"] * 3, ["x y"] * 3)).links
    assert (read.digest, read.nulls.digest) == (MARKED.digest, MARKED.nulls.digest)
    assert list(format_links(read)) == ["0-1", "", "1?0"]


def test_no_translation_marks_follow_their_pairs():
    moved = Links.from_arrays((Links.from_rows([[]]) + MARKED).select([2, 0]).swapped().to_arrays())
    assert list(format_links(moved, "talp")) == ["0p1", ""]


def test_a_table_holds_the_pairs_beside_their_links():
    file = parse_links(["1 2\tun deux\t0-0 1-1", "a\tb\t", "c\td"], "file")
    assert list(file.text.target.lines()) == ["un deux", "b", "d"]
    assert list(format_links(interpret(file).links)) == ["0-0 1-1", "", ""]
    assert parse_links(["0-0\t1-1\t2-2"], "file").text is parse_links(["1\t2\t3"], "file").text is None
    with pytest.raises(InputError, match="line 2: this row has 4 columns"):
        parse_links(["a\tb\t0-0", "a\tb\tc\t0-0"], "file")
