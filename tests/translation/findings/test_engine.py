"""Likely errors and terms, through the library and the command."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

import workbench
from tests.alignment.neural.conftest import encoder  # noqa: F401 - a fixture
from tests.translation.findings.conftest import DOCUMENTS, LINES, OUTPUTS, REFERENCE, SOURCE
from translation.engine.findings.glossary import entries_of, misses_of, read_glossary, uses_of
from translation.engine.findings.numbers import forms_of, numbers_of
from translation.engine.findings.phrases import Index
from translation.engine.findings.settings import KINDS
from translation.engine.findings.translations import Words
from workbench.core.corpus import Corpus
from workbench.core.formats.sides import File
from workbench.core.formats.text_tables import ColumnLanguage
from workbench.core.sentences import sentences_of

GLOSSARY = [
    ("casa", "house"),
    ("flor", "flower"),
    ("flor", "blossom"),
    ("casa roja", "red house"),
    ("sol", "sun"),
]


@pytest.fixture(scope="module")
def found():
    return workbench.analyze(
        SOURCE, OUTPUTS, reference=REFERENCE, method="joint", documents=DOCUMENTS, glossary=GLOSSARY
    )


def texts(record):
    likely = {kind: [span["text"] for span in record[kind] if span["likely"]] for kind in KINDS}
    return {kind: own for kind, own in likely.items() if own}


def words(*lines, language=""):
    return Words.of(Corpus.from_lines(lines), language)


def test_each_fault_is_found_in_its_place_and_nothing_else_is(found):
    flagged = {(own["output"], own["line"]): texts(own) for own in found if texts(own)}
    assert "mesa vieja tapa" in flagged.pop(("faulty", 1))["missing"][0]
    assert "follows a street" in flagged.pop(("faulty", 2))["added"][0]
    assert flagged == {("faulty", 3): {"untranslated": ["puerta"]}, ("faulty", 4): {"number": ["1,520"]}}
    assert max(found, key=lambda own: own["missing_score"]) == found[LINES]
    assert max(found, key=lambda own: own["added_score"]) == found[LINES + 1]


def test_words_in_fainter_doubt_follow_the_findings(found):
    finding, *doubts = found[LINES]["missing"]
    assert finding["likely"] and doubts and not any(span["likely"] for span in doubts)
    assert all(span["end"] <= finding["start"] or finding["end"] <= span["start"] for span in doubts)
    assert all(SOURCE[0][span["start"] : span["end"]] == span["text"] for span in doubts)


def test_counts_have_intervals_and_tests_against_the_first_output(found):
    good, faulty, _, reference = found.counts()
    assert [cell["count"] for cell in faulty["findings"].values()] == [1, 1, 1, 1]
    cell = faulty["findings"]["missing"]
    assert cell["low"] == 0 < cell["high"] and not cell["against_baseline"]["significant"]
    assert good["findings"]["missing"]["against_baseline"] is None and reference["output"] is None


def test_terms_are_compared_between_outputs_and_within_documents(found):
    houses = " ".join(SOURCE).count("casa")
    renderings = {own["name"]: own["renderings"][0] for own in found.term("CASA")}
    assert (renderings["other"]["text"], renderings["other"]["count"]) == ("home", houses)
    assert renderings["good"]["text"] == renderings["Reference"]["text"] == "house"
    disputed = found.disputed_terms()[0]
    assert disputed["term"] == "casa" and [way["text"] for way in disputed["ways"]] == ["house", "home"]
    unsteady = found.inconsistent_terms()[0]
    assert (unsteady["name"], unsteady["term"], unsteady["document"]) == ("other", "flor", "story 3")


def test_a_glossary_allows_alternatives_and_counts_the_longer_of_two_terms(found):
    good, _, other, _ = found.term_accuracy()
    text = " ".join(SOURCE)
    assert (good["accuracy"], good["terms"]) == (100, text.count("casa") + text.count("flor"))
    assert other["missed"] == text.count("casa")
    assert other["misses"][0] | {"written": ""} == {
        "name": "other",
        "output": 2,
        "line": 1,
        "term": "casa roja",
        "written": "",
        "expected": ["red house"],
        "found": "red home",
    }


@pytest.mark.parametrize(
    ("languages", "source", "output", "term"),
    [
        (("en", "zh"), "The central bank", "中央银行", ("bank", "银行")),
        (("en", "ko"), "The bank closed", "은행이 문을 닫았다", ("bank", "은행")),
        (("ko", "en"), "은행이 문을 닫았다", "The bank closed", ("은행", "bank")),
        (("en", "hi"), "The banks", "बैंकों ने", ("bank", "बैंक")),
    ],
)
def test_a_glossary_finds_its_terms_in_other_scripts(languages, source, output, term):
    entries = entries_of([term], languages)
    source, output = (
        Words.of(Corpus.from_sentences(own.words for own in sentences_of([line], language)), language)
        for line, language in zip((source, output), languages, strict=True)
    )
    uses = uses_of(entries, source)
    assert len(uses) == 1 and not misses_of(uses, source, SimpleNamespace(words=output))


def test_a_phrase_inside_tokens_stays_within_a_line():
    index = Index(words("中央银行 的 银", "行 银 行家"))
    assert index.find_inside("银行") == [(0, 1), (4, 6)]
    assert index.find_inside("银行", at_start=True) == [(4, 6)]


@pytest.mark.parametrize("header", ["Term,Translation,Note", "Source term,Target term,Note"])
def test_a_glossarys_own_headers_are_no_terms(header):
    file = File("terms.csv", f"{header}\nbank,banka,noun\n".encode())
    assert read_glossary(file, [ColumnLanguage("en"), ColumnLanguage("cs")]) == [("bank", "banka")]


def test_a_phrase_is_found_however_it_was_cut_and_in_its_other_forms():
    index = Index(words("中国 人民 银行", "中国人民 银行 中国", "人民 the Bank", "two banks", language="en"))
    assert index.find("中国人民银行") == [(0, 3), (3, 5)]
    assert index.find("bank") == [(8, 9), (10, 11)]
    assert index.find("中国人民 the") == index.find("") == []


@pytest.mark.parametrize(
    ("source", "output", "same"),
    [
        ("12,500", "12 500", True),
        ("1.5", "1,5", True),
        ("2024-01-05", "5.1.2024", True),
        ("0603", "6 : 03", True),
        ("٣٤", "34", True),
        ("15", "5", False),
        ("12,500", "12 600", False),
    ],
)
def test_numbers_are_compared_without_their_form(source, output, same):
    given, written = (numbers_of(words(line))[0] for line in (source, output))
    assert written[0].stands_in(forms_of(given)) == same


def test_a_conversion_to_metric_units_is_no_change():
    miles, kilometres, other = numbers_of(words("27 - 43 - 72"))[0]
    assert kilometres.converts(miles) and not other.converts(miles)


def test_changed_numbers_need_another_translation():
    assert not workbench.analyze(SOURCE, OUTPUTS["faulty"], method="joint")[3]["number"]


def test_a_name_with_an_ending_is_a_form_of_the_name():
    assert len(set(words("Greggs Greggsovi Greggse", language="cs").families)) == 1
    assert len(set(words("Haus Hausarzt", language="de").families)) == 2


def test_empty_and_over_long_lines():
    source, output = [*SOURCE, "", "la casa .", "casa " * 1001], [*REFERENCE, "the house", "", "house"]
    found = workbench.analyze(source, output, method="joint")
    assert [texts(own) for own in found[-3:]] == [{"added": ["the house"]}, {"missing": ["la casa"]}, {}]
    assert found.counts()[0]["lines_too_long"] == 1
    assert texts(workbench.analyze(["la casa"], [""], method="joint")[0]) == {"missing": ["la casa"]}


def test_neural_needs_one_line_and_no_reference(encoder):  # noqa: F811
    source = "El 😀 ministro dimitió ayer, porque los periódicos publicaron sus cuentas secretas en Suiza."
    whole = (
        "The 😀 minister resigned yesterday, because the papers published his secret accounts in Switzerland."
    )
    outputs = {"whole": [whole], "cut": ["The 😀 minister resigned yesterday."]}
    good, cut = workbench.analyze([source], outputs, languages=("es", "en"), encoder="minilm")
    (span,) = (own for own in cut["missing"] if own["likely"])
    assert not texts(good) and "periódicos publicaron sus cuentas" in span["text"]
    assert source[span["start"] : span["end"]] == span["text"]


@pytest.fixture
def files(tmp_path):
    for name, lines in {"source": SOURCE, "reference": REFERENCE, **OUTPUTS}.items():
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return [tmp_path / name for name in ("source", *OUTPUTS)]


OPTIONS = ("--languages", "es", "en", "--method", "joint", "--tokenized")


def test_the_command_prints_what_the_library_gives(command, files, found, tmp_path):
    code, printed, _ = command("analyze", *files, *OPTIONS, "--reference", tmp_path / "reference", "--jsonl")
    records = [json.loads(line) for line in printed.splitlines()]
    assert code == 0 and list(map(texts, records)) == list(map(texts, found))
    assert (records[LINES]["output"], records[LINES]["line"]) == ("faulty", 1)
    assert np.argmax([own["missing_score"] for own in records]) == LINES
    assert command("analyze", *files, *OPTIONS)[1].splitlines()[2].split()[:2] == ["faulty", "1"]


def test_the_report_stands_alone_and_keeps_text_as_text(command, files, tmp_path):
    assert command("analyze", *files, *OPTIONS, "--out", tmp_path / "new")[0] == 0
    page = (tmp_path / "new" / "report.html").read_text(encoding="utf-8")
    assert "Likely omissions" in page and " src=" not in page and "<link" not in page
    assert "\\u0026lt;b\\u0026gt;" in page and "\\u003Cb\\u003E\\u003C/a" not in page


def test_the_command_names_an_output_that_does_not_fit(command, files):
    files[1].write_text("\n".join(REFERENCE[:-1]))
    code, _, error = command("analyze", *files, *OPTIONS)
    assert code == 1 and "good" in error and "119" in error
    files[1].write_text("\n".join(REFERENCE[:50] + SOURCE[50:]))
    assert (
        "good: From about line 51 it is still in the source's language"
        in command("analyze", *files, *OPTIONS)[2]
    )
