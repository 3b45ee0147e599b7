import csv
import gzip
import io
import subprocess
import sys
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.web import toy_pairs
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.formats import zipping
from workbench.core.formats.preparing import PreparationSettings, prepare
from workbench.core.formats.reading import read_files
from workbench.core.formats.sides import File
from workbench.core.formats.text_tables import ColumnLanguage, ColumnSettings
from workbench.corpora.models import ParallelCorpus

PAIRS = [('Dijo: "sí", y; se fue', 'He said "yes", and; left'), ("a & <b>", "1,5"), ("=año", "year")]


def read(*files, languages=("es", "en"), **columns):
    files = [File(name, data if isinstance(data, bytes) else data.encode()) for name, data in files]
    names = {"es": ["Spanish"], "en": ["English"]}
    parallel = read_files(
        files, [ColumnLanguage(code, names.get(code, ())) for code in languages], ColumnSettings(**columns)
    )
    return list(zip(*(side.lines for side in parallel.sides), strict=True))


def as_csv(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


def as_xlsx(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell in (cell for row in book.active for cell in row if cell.value):
        cell.data_type = "s"
    book.save(data := io.BytesIO())
    return data.getvalue()


def as_zip(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def as_tmx(pairs):
    variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format
    units = (
        f"<tu>{variant('EN-GB', escape(target))}{variant('es', escape(source))}</tu>"
        for source, target in pairs
    )
    return f"<tmx><body>{''.join(units)}</body></tmx>"


def as_sgml(kind, lines):
    documents = (f'<DOC docid="d{n}"><seg id=1>{escape(line)}</seg></DOC>' for n, line in enumerate(lines))
    return f"<{kind}set>\n" + "\n".join(documents)


def column(pairs, side):
    return "".join(f"{pair[side]}\n" for pair in pairs)


WRITERS = {
    "bars": lambda pairs: [("a.txt", "".join(f"{source} ||| {target}\n" for source, target in pairs))],
    "csv": lambda pairs: [("a.csv", as_csv([("es", "en"), *pairs]))],
    "semicolons": lambda pairs: [
        ("a.csv", as_csv([("id", "EN", "ES"), *((1, t, s) for s, t in pairs)], ";"))
    ],
    "title": lambda pairs: [
        ("a.csv", as_csv([["My text", ""], [], ("Spanish", "English"), *pairs, ["", ""]]))
    ],
    "xlsx": lambda pairs: [("a.xlsx", as_xlsx([["My text"], [], ("Source", "Target"), *pairs]))],
    "tmx": lambda pairs: [("a.tmx.gz", gzip.compress(as_tmx(pairs).encode("utf-16")))],
    "zip": lambda pairs: [
        ("a.zip", as_zip({"README": "", "../x.en": column(pairs, 1), "x.es": column(pairs, 0)}))
    ],
    "sgml": lambda pairs: [
        (kind, as_sgml(kind, [pair[n] for pair in pairs])) for n, kind in enumerate(("src", "ref"))
    ],
}
SENTENCES = st.lists(st.text("aé中\"',;&<>=", min_size=1), min_size=1, max_size=4).map(" ".join)


@pytest.mark.parametrize("form", WRITERS)
@given(pairs=st.lists(st.tuples(SENTENCES, SENTENCES), max_size=4))
def test_every_form_round_trips(form, pairs):
    assert read(*WRITERS[form](PAIRS + pairs)) == PAIRS + pairs


@pytest.mark.parametrize("text", [as_csv(PAIRS, "\t"), "".join("\t".join(pair) + "\n" for pair in PAIRS)])
def test_tabs_are_read_with_or_without_a_spreadsheets_quotes(text):
    assert read(("a.tsv", text)) == PAIRS


@pytest.mark.parametrize("files", [write(PAIRS) for write in WRITERS.values()], ids=WRITERS)
@given(st.data())
def test_damaged_files_give_text_or_a_message(files, data):
    (name, whole), *others = files
    whole = whole if isinstance(whole, bytes) else whole.encode()
    at = data.draw(st.integers(0, len(whole)))
    damaged = whole[:at] + data.draw(st.binary(max_size=8)) + whole[at + data.draw(st.integers(0, 40)) :]
    try:
        assert all("\n" not in line for pair in read((name, damaged), *others) for line in pair)
    except InputError as error:
        assert "\n" not in str(error)


def test_columns_are_chosen_by_header_or_number():
    table = ("a.csv", "key,one,two,three\n1,a,b,c\n")
    assert read(table, source_column="Two", target_columns="one, three") == [("b", "a", "c")]
    assert read(table, source_column="3", target_columns="2", first_row=2) == [("b", "a")]


def test_no_row_of_text_is_taken_for_the_header_of_numbered_columns():
    rows = "1\tuno\tone\tes\n2\tdos\ttwo\tes\n3\tes\tis\tes\n"
    for text in (rows, f"id\tes\ten\tfrom\n{rows}"):
        pairs = read(("a.tsv", text), source_column="2", target_columns="3")
        assert pairs == [("uno", "one"), ("dos", "two"), ("es", "is")]


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (("a.csv", "key,one,two\n1,a,b\n"), "not clear which columns to read among 'key', 'one', 'two'"),
        (("a.csv", "es,en\na,b\na, b,c\n"), "a.csv, line 3: the row has 3 cells"),
        (("a.txt", "a ||| b\nc ||| d\na ||| b ||| c\n"), "a.txt, line 3"),
        (("a.es", "una frase\notra\n"), "one language only"),
        (
            ("a.tmx", as_tmx(PAIRS).replace('"es"', '"fr"')),
            "no text in the project's language es, only in EN-GB, fr",
        ),
        (("a.tmx", "<tmx>" + "<a>" * 5000), "the XML is faulty"),
    ],
)
def test_an_unclear_file_is_refused_with_the_cause(file, message):
    with pytest.raises(InputError, match=message):
        read(file)


def test_xml_loads_no_outside_entity(tmp_path):
    (tmp_path / "private").write_text("private")
    declaration = f'<!DOCTYPE tmx [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    with pytest.raises(InputError, match="the XML is faulty"):
        read(("a.tmx", declaration + as_tmx([("X", "b")]).replace(">X<", ">&x;<")))


def test_an_archive_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(zipping, "MAX_TEXT_BYTES", 1 << 20)
    with pytest.raises(InputError, match="unpacks to over 2 MiB"):
        read(("a.zip", as_zip({"x.es": "a\n" * 600_000, "x.en": "b\n" * 600_000})))


def far_row():
    book = zipfile.ZipFile(io.BytesIO(as_xlsx(PAIRS)))
    return as_zip(
        {name: book.read(name).replace(b'row r="3"', b'row r="2000000000"') for name in book.namelist()}
    )


def nested_entities():
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(10))
    return f'<!DOCTYPE tmx [{entities}<!ENTITY e10 "x">]><tmx>&e0;</tmx>'.encode()


CAPPED_READING = """
import resource, sys
from workbench.core.errors import InputError
from workbench.core.formats.reading import File, read_files
from workbench.core.formats.text_tables import ColumnLanguage, ColumnSettings
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
try:
    files = [File(sys.argv[1], sys.stdin.buffer.read())]
    read_files(files, [ColumnLanguage("es"), ColumnLanguage("en")], ColumnSettings())
except InputError as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.tsv.gz", lambda: gzip.compress(b"a\tb\n" * 2**20) * 4000, "larger than 512 MiB"),
        ("a.tsv.gz", lambda: gzip.compress(b"a\tb\n" * 2**20) * 40, "more than 10,000,000 lines"),
        ("a.xlsx", far_row, "more than 1,048,576 rows"),
        ("a.tmx", nested_entities, "the XML is faulty"),
    ],
)
def test_a_small_file_that_grows_past_a_limit_is_refused_within_2_gib(name, make, message):
    command = [sys.executable, "-c", CAPPED_READING, name]
    assert message in subprocess.run(command, input=make(), capture_output=True, check=True).stdout.decode()


def test_a_partial_reference_is_filled_from_another():
    def part(tag, attributes, text):
        return f'<{tag} {attributes}><p><seg id="1">{text}</seg></p></{tag}>'

    first = part("src", 'lang="es"', "uno") + "".join(
        part("ref", f'lang="en" translator="{x}"', x) for x in "AB"
    )
    second = part("src", 'lang="es"', "dos") + part("ref", 'lang="en" translator="B"', "two")
    third = part("src", 'lang="es"', "tres") + part("hyp", 'lang="en" system="x"', "three")
    text = f"<dataset><doc>{first}</doc><doc>{second}</doc><doc>{third}</doc></dataset>"
    assert read(("a.xml", text)) == [("uno", "A", "B"), ("dos", "two", "two")]


@pytest.mark.parametrize(
    ("names", "languages", "pairs", "first"),
    [
        (["ImportTest2A.tmx"], ("en", "fr"), 0, "The big black cat sleeps."),
        (["project_save.tmx"], ("en", "fr"), 0, "Apertium"),
        (
            ["test-match-stat-en-ca.tmx"],
            ("en", "ca"),
            0,
            "<b>%{target_username}</b> is now an administrator.",
        ),
        (["wmttest2022.liv-en.all.xml"], ("liv", "en"), 420, ""),
        (["one-based.bitext"], ("en", "fr"), 447, "2 ."),
        (
            [f"newstest2015-100sents-enru-{name}.sgm" for name in ("src.en", "ref.ru")],
            ("en", "ru"),
            100,
            "India and",
        ),
    ],
)
def test_published_files_are_read(data, names, languages, pairs, first):
    files = [(name, (data / "formats" / name).read_bytes()) for name in names]
    rows = read(*files, languages=languages)
    assert len(rows) == (pairs or files[0][1].replace(b"\0", b"").count(b"</tu>"))
    assert rows[0][0].startswith(first)


def test_filters_report_what_they_drop():
    text = Bitext.from_lines(["a b", "b a", "a b", "", "a b c d e", "a b c d"], ["x y"] * 5 + ["x"])
    prepared = prepare(text, PreparationSettings(max_words=4, max_ratio=3, deduplicate=True))
    assert prepared.rows.tolist() == [0, 1]
    assert prepared.dropped == {"empty or too long": 2, "length ratio": 1, "duplicate": 1}


def test_a_seeded_split_makes_disjoint_sets(make_corpus):
    lines = [f"s{number}" for number in range(60)]
    for name in ("one", "two"):
        make_corpus(lines, lines, name=name, sample=50, mert_pairs=5, test_pairs=10)
    sets = {corpus.name: corpus.text.original_lines(0) for corpus in ParallelCorpus.objects.all()}
    assert [len(sets[name]) for name in ("one", "one, mert", "one, test")] == [35, 5, 10]
    assert len({*sets["one"], *sets["one, mert"], *sets["one, test"]}) == 50
    assert sets["one, test"] == sets["two, test"]


def test_test_sentences_that_stand_in_training_are_reported(corpus, make_corpus, researcher):
    test = make_corpus(["algo nuevo", toy_pairs(80)[0][7].upper()], ["a", "b"], purpose="evaluation")
    assert test.seen_in_training() == [{"corpus": corpus.pk, "name": "train", "lines": [2]}]
    assert "also stands in" in researcher.get(test.get_absolute_url()).text
