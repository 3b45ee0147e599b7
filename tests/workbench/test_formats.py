"""Files as people bring them: each kind of silent misreading has its right result here."""

import json

import pytest

from tests.workbench.test_parallel import as_zip, read
from workbench.core.errors import InputError
from workbench.core.formats.reading import read_files
from workbench.core.formats.sides import File
from workbench.core.formats.text_tables import ColumnLanguage, ColumnSettings
from workbench.core.tagging.conllu import read_treebank


def parallel(name, text, languages=("es", "en"), **columns):
    files = [File(name, text if isinstance(text, bytes) else text.encode())]
    return read_files(files, [*map(ColumnLanguage, languages)], ColumnSettings(**columns), needs_target=False)


def tmx(*variants):
    segments = "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in variants)
    return f"<tmx><body><tu>{segments}</tu></body></tmx>"


XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="menu" source-language="en-US" target-language="es-MX"><body>
<trans-unit id="1"><source>a <g id="1">b</g><x ctype="lb"/>c</source><target>d</target>
  <alt-trans><target>no</target></alt-trans></trans-unit>
<trans-unit id="2"><source>new</source><target state="new">new</target></trans-unit>
<trans-unit id="3"><source>e. f.</source>
  <seg-source><mrk mtype="seg" mid="1">e.</mrk> <mrk mtype="seg" mid="2">f.</mrk></seg-source>
  <target><mrk mtype="seg" mid="1">g.</mrk> <mrk mtype="seg" mid="2">h.</mrk></target></trans-unit>
</body></file></xliff>"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="es" trgLang="en">
<file id="f"><unit id="1"><segment><source>u<pc id="1">n</pc>o</source><target>one</target></segment>
<ignorable><source> </source></ignorable><segment><source>dos</source></segment></unit></file></xliff>"""
PO = """msgid ""\nmsgstr "Language: en\\n"\n\nmsgid "un día"\nmsgid_plural "días"\nmsgstr[0] "a day"
msgstr[1] "days"\n\n#, fuzzy\nmsgid "sí"\nmsgstr "no"\n\n#~ msgid "viejo"\n#~ msgstr "old"\n"""


@pytest.mark.parametrize(
    ("name", "text", "pairs"),
    [
        ("a.tsv", 'es\ten\n"sí , ya"\t"yes , now"\na\tb\n', [("sí , ya", "yes , now"), ("a", "b")]),
        ("a.tsv", '"es"\t"en"\n"a"\t"b"\n', [("a", "b")]),
        ("a.tsv", 'a\tb\n"c\nd\ne"\t"f\ng\nh"\n', [("a", "b"), ("c d e", "f g h")]),
        ("a.tsv", '"Hola."\t"Hello."\na\tb\n', [('"Hola."', '"Hello."'), ("a", "b")]),
        ("a.tsv", '"a, b"\t"c, d"\ne, f\tg\n', [('"a, b"', '"c, d"'), ("e, f", "g")]),
        ("a.tsv", 'a\t"b\nc"\td\ne\tf\n', [("a", '"b'), ('c"', "d"), ("e", "f")]),
        ("a.txt", "eng_Latn\tspa_Latn\r\nyear\taño\r\n".encode("utf-16"), [("año", "year")]),
        ("a.txt", "a|||b\nc ||| d\n", [("a", "b"), ("c", "d")]),
        ("a.txt", "uno,one\ndos,two\n", [("uno", "one"), ("dos", "two")]),
        ("a.csv", "uno, one\ndos, two\n", [("uno", "one"), ("dos", "two")]),
        ("a.jsonl", json.dumps({"id": 1, "translation": {"en": "a\nb", "es": "c"}}), [("c", "a b")]),
        ("a.txt", '{"source": "a", "target": "b"}\n{"target": "d", "source": "c"}', [("a", "b"), ("c", "d")]),
        ("a.tmx", tmx(("es", 'a<ph type="lb"/>b'), ("en", "c<ph>&lt;img/&gt;</ph>d")), [("a b", "c d")]),
        ("a.tmx", tmx(("es", "a<bpt>b</bpt>c"), ("en", "d<ph>{1}</ph>.")), [("ac", "d.")]),
        ("a.tmx", tmx(("spa", "a"), ("en", "b"), ("en", "c")), [("a", "b"), ("a", "c")]),
        ("a.xlf", XLIFF_1, [("d", "a b c"), ("g.", "e."), ("h.", "f.")]),
        ("a.xliff", XLIFF_2, [("uno", "one")]),
        ("a.po", PO, [("un día", "a day"), ("días", "days")]),
    ],
)
def test_a_file_gives_the_pairs_that_its_writer_meant(name, text, pairs):
    assert read((name, text)) == pairs


@pytest.mark.parametrize(("name", "text"), [("a.xlf", XLIFF_1), ("a.xlf", XLIFF_2), ("a.po", PO)])
def test_untranslated_entries_are_counted(name, text):
    assert parallel(name, text).description.endswith("without 1 untranslated entry")


def test_the_user_can_say_what_quotes_are():
    assert read(("a.tsv", '"a"\t"b"\nc\td\n'), quotes="wrap")[0] == ("a", "b")
    assert read(("a.tsv", '"a, b"\t"c, d"\n'), quotes="text") == [('"a, b"', '"c, d"')]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.es", "Hola, señor.\nSí, claro.\n", "Choose the target text's file too"),
        ("a.es", '"Sí", dijo él.\n"No\nBien.\n', "Choose the target text's file too"),
        ("a.csv", "Hola, señor.\nSí, claro.\nBien.\n", "Choose the target text's file too"),
        ("a.docx", as_zip({"word/document.xml": ""}), "it is a Word document"),
        ("a.pdf", "%PDF-1.7\n", "it is a PDF"),
        ("a.jsonl", '{"es": "a", "en": "b"}\n{"es": \n', "line 2: the line is not a JSON object"),
        ("a.jsonl", '{"es": "\\ud800", "en": "b"}', "half a character"),
        ("a.jsonl", '{"de": "a", "fr": "b"}', "not clear which columns to read among 'de', 'fr'"),
        ("a.po", PO.replace("Language: en", "Language: fr"), "its text is in fr"),
        ("a.po", 'msgid "a"\nmsgstr "b"\nhello\n', "a.po, line 3: this is not a PO entry"),
    ],
)
def test_a_refusal_names_the_real_cause(name, text, message):
    with pytest.raises(InputError, match=message):
        read((name, text))


def test_a_table_names_documents_and_may_have_no_target():
    table = parallel("a.tsv", "doc_id\tdomain\tes\nd1\tnews\tuno\nd2\tchat\tdos\n")
    assert [side.lines for side in table.sides] == [["uno", "dos"]]
    assert (table.documents, table.domains) == (["d1", "d2"], ["news", "chat"])
    chosen = parallel("a.csv", "es,en,talk\na,b,t1\n", document_column="talk")
    assert chosen.documents == ["t1"]


def test_wmt_xml_gives_documents_and_outputs(data):
    name = "wmttest2022.liv-en.all.xml"
    found = parallel(name, (data / "formats" / name).read_bytes(), ("liv", "en"))
    assert found.documents[0] == "349"
    assert {len(lines) for lines in found.outputs.values()} == {420}
    assert found.outputs["TAL-SJTU"][0].startswith("We thank you for all the comments")


def test_sgml_gives_documents_and_domains():
    found = parallel("a.sgm", '<srcset><DOC docid="d&amp;1" genre=news><seg id=1>a</seg></DOC></srcset>')
    assert (found.sides[0].lines, found.documents, found.domains) == (["a"], ["d&1"], ["news"])


def test_a_treebank_keeps_the_spaces_that_were_written():
    rows = [("Việt Nam", "PROPN", "CorrectSpaceAfter=No"), ("ơi", "X", "A=B|SpaceAfter=No"), ("a", "X", "_")]
    lines = [f"{n}\t{form}\t_\t{tag}\t_\t_\t0\t_\t_\t{misc}" for n, (form, tag, misc) in enumerate(rows, 1)]
    words, tags, _ = read_treebank(lines, "f", "vi")
    assert (words.sentence(0), tags.sentence(0)) == (["Việt", "Nam", "ơia"], ["PROPN", "PROPN", "X"])
