import bz2
import gzip
import io
import lzma
import os
import sys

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
        (gzip.compress(CLEAN)[:-6], "f: the compressed data is damaged"),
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


@given(st.binary() | st.binary().map(lambda data: b"\x1f\x8b" + data))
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


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress, lambda data: data.decode().encode("utf-16")])
def test_contents_say_how_a_file_is_packed(pack, tmp_path):
    (tmp_path / "misnamed.gz").write_bytes(pack(CLEAN))
    assert text.read_lines(tmp_path / "misnamed.gz") == ["a b", "", "ç d"]


@pytest.mark.parametrize("encoding", ["utf-32", "utf-16-be", "latin-1", "utf-8-sig", "cp437"])
def test_any_of_pythons_encodings_can_be_named(encoding):
    assert text.decode_lines("é\nb".encode(encoding), "f", encoding) == ["é", "b"]


def test_a_file_has_no_limit_and_is_read_in_pieces(monkeypatch, tmp_path):
    monkeypatch.setattr(text, "MAX_TEXT_BYTES", 10)
    monkeypatch.setattr(text, "PIECE_BYTES", 3)
    (path := tmp_path / "f").write_bytes("añb\r\n".encode() * 9)
    assert text.read_lines(path) == ["añb"] * 9
    path.write_bytes(path.read_bytes() + b"\xff")
    with pytest.raises(InputError, match="line 10: the bytes"):
        text.read_lines(path)


def test_a_pipe_gives_each_pair_as_it_arrives(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as source, os.fdopen(writing, "wb", buffering=0) as sink:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(source))
        pairs = text.iter_pairs("-")
        for line, pair in [(b"a b ||| c\n", ("a b", "c")), (b"d|||e\n", ("d", "e")), (b"\n", ("", ""))]:
            sink.write(line)
            assert next(pairs) == pair


def test_a_pair_is_recognised_whatever_its_case():
    cased = Bitext.from_lines(["x", "IŞIK İyi", "Straße"], ["y", "Good", "ΟΔΟΣ"])
    lower = Bitext.from_lines(["strasse", "ışık iyi", "y", "ışık iyi"], ["οδος", "good", "x", "good"])
    assert cased.rows_in(lower).tolist() == [-1, 1, 0]


def test_a_sentence_is_recognised_however_it_was_cut_but_a_pair_is_not():
    old = Bitext.from_lines(["東 京 で す 。", "It 's", "", "ab", "no"], ["x"] * 5)
    new = Bitext.from_lines(["it ' s", "ba", "東京 です 。", "", "no no"], ["x"] * 5)
    assert old.source.rows_in(new.source).tolist() == [2, 0, 3, -1, -1]
    assert old.rows_in(new).tolist() == [-1, -1, 3, -1, -1], "links count tokens"
