"""Every kind of file besides parallel text, damaged at random, gives a result or a one-line message."""

import json
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from alignment.engine.discriminative.weights import DiscriminativeSettings, Weights
from alignment.engine.formats.writing import FORMATS, format_links
from annotation.engine import wmt
from annotation.engine.ratings import appraise, metrics_eval, mqm
from annotation.engine.schemes import MQM, Scheme
from tests.translation import toy as language
from tests.translation.studies import toy
from translation.engine.studies.file import read_study
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.tagging.conllu import read_treebank
from workbench.core.text import read_lines

TRIALS = 40
ODD_NUMBERS = [
    "0",
    "-1",
    "99",
    "1e300",
    "nan",
    "inf",
    "²",
    "٣",
    "1,5",
    "",
    str(2**31),
    str(2**64),
    "9" * 5000,
]
SOURCE, TARGET, LINKS = language.pairs(3)
TEXT = ["source", "target"]


def damaged(whole, draw):
    """With one number replaced, one line dropped or doubled, or some bytes overwritten."""
    numbers, lines = list(re.finditer(rb"\d+(\.\d+)?", whole)), whole.splitlines(keepends=True)
    if numbers and draw.random() < 0.5:
        number = draw.choice(numbers)
        return whole[: number.start()] + draw.choice(ODD_NUMBERS).encode() + whole[number.end() :]
    if draw.random() < 0.4:
        at = draw.randrange(len(lines))
        return b"".join([*lines[:at], *[lines[at]] * draw.choice((0, 2)), *lines[at + 1 :]])
    at, other = draw.randrange(len(whole)), draw.choice((draw.randbytes(3), bytes(draw.choices(whole, k=3))))
    return whole[:at] + other + whole[at + draw.randrange(12) :]


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def versions(name):
    """Write each damaged version of a file in its place."""
    whole, draw = Path(name).read_bytes(), random.Random(1)
    for _ in range(TRIALS):
        Path(name).write_bytes(damaged(whole, draw))
        yield


@pytest.fixture
def withstands(command, tmp_path, monkeypatch):
    """Check that a command accepts a file, and then accepts or clearly refuses each damaged version."""
    monkeypatch.chdir(tmp_path)
    write("source", SOURCE)
    write("target", TARGET)
    write("links", format_links(LINKS))

    def check(name, *arguments):
        assert command(*arguments, stdin=SOURCE[0])[0] == 0
        for _ in versions(name):
            code, out, messages = command(*arguments, stdin=SOURCE[0])
            if code:
                assert (code, out) == (1, "")
                assert messages.split("\n")[-2].startswith(f"workbench {arguments[0]}: ")

    return check


@pytest.mark.parametrize("format", FORMATS)
def test_links(withstands, format):
    write("file", format_links(LINKS, format, Bitext.from_lines(SOURCE, TARGET)))
    withstands("file", "links", "file", "--text", *TEXT, "--statistics")
    write("file", format_links(LINKS, format, Bitext.from_lines(SOURCE, TARGET)))
    withstands("file", "score_links", "file", "links", "--text", *TEXT)


def test_an_aligners_weights(withstands):
    write("file", [json.dumps(Weights.untuned(DiscriminativeSettings(), False).record(), indent=1)])
    withstands("file", "align", *TEXT, "--weights", "file")


def test_moses_weights_and_a_language_model(withstands, command):
    command("train", *TEXT, "links", "--out", "system")
    command("export", "system", "--moses", "moses")
    write("file", re.findall(r"(?s)\[weight\].*", Path("moses/moses.ini").read_text()))
    withstands("file", "translate", "system", "--weights", "file")
    for number, _ in enumerate(versions("moses/lm.arpa")):
        if command("train", *TEXT, "links", "--arpa", "moses/lm.arpa", "--out", number)[0] == 0:
            assert len(command("translate", number, stdin=SOURCE[0])[1].split()) == 7


def test_rankings(withstands):
    write("file", [wmt.HEADER, "es,en,1,1,x,A,1,B,2,1", "es,en,1,1,y,B,3,A,1,2", "es,en,2,2,x,A,2,C,2,3"])
    withstands("file", "judgments", "file", "--json")


RATINGS = ["A\td\t1\t1\tx\tuno\t<v>one</v> two\tOther\tMajor", "B\td\t1\t2\tx\tdos\ttwo\tNo-error\tNo-error"]
TREEBANK = [
    "# text = del gato",
    "1-2\tdel" + "\t_" * 8,
    "1\tde\tde\tADP" + "\t_" * 6,
    "2\tel\tel\tDET" + "\t_" * 6,
]
ESA_ROWS = [
    'x,A,1,TGT,eng,ces,70,d,False,"[{""start_i"":0,""end_i"":4,""severity"":""minor""}]",1.5,2.5',
    "y,B,2,TGT,eng,ces,100,d,False,[],1,2",
]
SEGMENT_RATINGS = [
    'A\t{"errors": [{"start": 0, "end": 2, "category": "other", "severity": "major"}]}',
    "A\tNone",
]
SCHEME = Path(wmt.__file__).with_name("mqm.json")
READERS = {
    "ratings": (["\t".join(mqm.HEADER), *RATINGS], lambda lines: mqm.read_mqm(lines, "file", MQM)),
    "treebank": (TREEBANK, lambda lines: read_treebank(lines, "file", "es")),
    "esa": (ESA_ROWS, lambda lines: appraise.read_appraise(lines, "file")),
    "segment ratings": (SEGMENT_RATINGS, lambda lines: metrics_eval.read_metrics_eval({"file": lines})),
    "scheme": (read_lines(SCHEME), lambda lines: Scheme.from_json("\n".join(lines))),
}


def accepted(name, read):
    """How many damaged versions `read` accepts. It must accept the whole one, and refuse only in words."""
    read()
    count = 0
    for _ in versions(name):
        with suppress(InputError, OSError):  # the two that a command prints as one line
            read()
            count += 1
    return count


@pytest.mark.parametrize("kind", READERS)
def test_ratings_treebanks_and_schemes(tmp_path, kind):
    lines, read = READERS[kind]
    write(file := tmp_path / "file", lines)
    assert accepted(file, lambda: read(read_lines(file))) < TRIALS


def test_a_study_file(tmp_path):
    file = toy.write_study(tmp_path, toy.texts("train", "mert", "dev", "test"), **toy.TUNING, fractions=[0.5])
    assert accepted(file, lambda: read_study(file)) < TRIALS
