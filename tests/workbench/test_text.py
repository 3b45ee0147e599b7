import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.core import text
from workbench.core.corpus import Bitext, Corpus
from workbench.core.errors import InputError

CLEAN = "a b\n\nç d\n".encode()


@pytest.mark.parametrize(
    "data",
    [CLEAN, CLEAN.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + CLEAN, CLEAN[:-1], gzip.compress(CLEAN)],
    ids=["clean", "crlf", "bom", "no final newline", "gzip"],
)
def test_a_saved_file_reads_like_the_clean_one(data):
    assert text.decode_lines(data, "f") == ["a b", "", "ç d"]


@pytest.mark.parametrize("inside", ["\r", "\u2028", "\x85", "\f"])
def test_only_lf_ends_a_line(inside):
    assert text.decode_lines(f"a{inside}b\n".encode(), "f") == [f"a{inside}b"]


def test_only_space_and_tab_end_a_token():
    assert text.split_tokens(" 1\u00a0000  a\u3000b\tc ") == ["1\u00a0000", "a\u3000b", "c"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"ok\ncaf\xe9\n", "f, line 2: the bytes are not UTF-8"),
        ("a\nb\n".encode("utf-16-le"), "f, line 1: a NUL byte"),
        (gzip.compress(CLEAN)[:-6], "f: the gzip data is damaged"),
        (b"ok\n" + b"x" * 100_001, "f, line 2: the line has more than 100,000 characters"),
    ],
    ids=["latin-1", "utf-16", "cut gzip", "long line"],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(data, message):
    with pytest.raises(InputError, match=message):
        text.decode_lines(data, "f")


def test_another_encoding_is_read_when_named():
    assert text.decode_lines("é\r\n".encode("utf-16"), "f", "utf-16") == ["é"]


@pytest.mark.parametrize("encoding", ["klingon", "hex", "idna", "undefined"])
def test_a_useless_encoding_is_refused(encoding):
    with pytest.raises(InputError):
        text.decode_lines(b"xn--\xff", "f", encoding)


def test_a_small_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(text, "MAX_TEXT_BYTES", 1 << 20)
    with pytest.raises(InputError, match="larger than 1 MiB"):
        text.decode_lines(gzip.compress(b"a\n" * 600_000), "f")


def test_unequal_files_are_refused_with_both_counts(tmp_path):
    (tmp_path / "a").write_text("1\n2\n")
    (tmp_path / "b").write_text("1\n")
    with pytest.raises(InputError, match=r"it has 1 lines, but .*a has 2"):
        Bitext.read(tmp_path / "a", tmp_path / "b")


@given(st.binary() | st.binary().map(lambda data: text.GZIP_MAGIC + data))
def test_any_bytes_give_lines_or_a_message(data):
    try:
        assert all("\n" not in line for line in text.decode_lines(data, "f"))
    except InputError as error:
        assert str(error).startswith("f")


@given(st.lists(st.lists(st.text(st.characters(codec="utf-8", exclude_characters=" \t\n"), min_size=1))))
def test_a_corpus_keeps_its_tokens_through_storage(sentences):
    corpus = Corpus.from_arrays(Corpus.from_sentences(sentences).to_arrays("c"), "c")
    assert [corpus.sentence(row) for row in range(len(corpus))] == sentences


def test_empty_and_overlong_pairs_keep_their_rows():
    pairs = Bitext.from_lines(["a", "", "b " * 201, "c"], ["x", "y", "z", "w"])
    assert list(pairs.keep(pairs.usable).target.lines()) == ["x", "", "", "w"]


def test_a_file_whose_lines_end_in_cr_is_not_taken_for_one_line():
    with pytest.raises(InputError, match="f: its lines end in CR alone"):
        text.decode_lines(b"one\rtwo\r", "f")
