import gzip
import json

import pytest

from annotation.engine.judgments import EQUAL, FIRST, SECOND, Judgment
from annotation.engine.wmt import HEADER, ranking_lines, read_rankings
from workbench.core.text import decode_lines

ROWS = ["es,en,1,1,x,A,1,B,2,1", "es,en,1,1,y,B,3,A,1,2", "es,en,2,2,x,A,2,B,2,3", "es,en,2,2,y,A,2,B,1,4"]
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"


@pytest.fixture
def report(command, tmp_path):
    def run(content, *options):
        (tmp_path / "ranks.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return command("judgments", tmp_path / "ranks.csv", *options)

    return run


def test_wmt15_gives_its_kappa(command, data):
    found = json.loads(command("judgments", data / "human" / "wmt15.fre-eng.csv", "--json")[1])
    assert round(found["kappa"], 3) == 0.337
    assert len(found["wins"]) == 21
    assert "online-B" in found["ranking"][0]["system"]


def test_a_five_way_ranking_gives_ten_judgments(command, data):
    assert "judgments 2,000," in command("judgments", data / "human" / "wmt13-five-way.csv")[1]


def test_the_report_shows_kappa_with_its_parts(report):
    code, out, _ = report(CLEAN)
    assert code == 0
    assert "between judges: 0.238 (raw agreement 50.0%, chance 34.4%, n = 2)" in out
    assert "within judges:  undefined" in out


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\r\n").replace("judgeId", "judgeID"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Our results\n\n" + CLEAN.replace(",", "\t") + "\t\t\n",
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n").replace(",1,", ",1.0,"),
        '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
        "\n".join([HEADER, *ROWS[:2], HEADER, *ROWS[2:], "es,en,3,3,x,A,-1,B,1,5"]),
        gzip.compress(CLEAN.encode()),
    ],
    ids=["windows", "semicolons", "title", "spaces", "decimals", "quoted", "joined", "gzip"],
)
def test_a_file_as_people_save_it_gives_the_clean_result(report, saved):
    assert report(saved, "--json")[:2] == report(CLEAN, "--json")[:2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        (HEADER, "no row ranks two systems"),
        (CLEAN.replace("system2rank", "other"), "the column system2rank"),
        (CLEAN.replace("rankingID", "judgeID"), "two columns are named judgeId"),
        (CLEAN.replace("B,3", "B,best"), "line 3: 'best' is no rank"),
        (CLEAN.replace("2,2,x", "n/a,2,x"), "line 4: 'n/a' is no sentence number"),
        (CLEAN.replace(",y,B", ",,B"), "line 3: the judge's name is empty"),
        (CLEAN.replace(",y,B", ',"y,B'), "line 3: a quote"),
        (CLEAN.replace(",y,B", ",y,z,B"), "line 3: the row has 11 cells"),
        (CLEAN + "de,en,1,1,x,A,1,B,2,5", "de-en, es-en. Choose one with --languages"),
    ],
    ids=range(10),
)
def test_a_mistake_gets_one_line_with_its_cause(report, content, message):
    code, out, err = report(content)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert "ranks.csv" in err
    assert message in err


def test_language_pairs_are_never_mixed(report):
    assert report(CLEAN + "de,en,1,1,x,A,1,B,2,5", "--languages", "es-en") == report(CLEAN)


def test_the_export_puts_systems_in_a_fixed_order_and_reads_back():
    rows = [Judgment(1, "x, y", "B", "A", FIRST), Judgment(2, "x", "A", "B", EQUAL)]
    lines = decode_lines("".join(ranking_lines(rows, ("es", "en"))).encode(), "out")
    assert read_rankings(lines, "out") == {("es", "en"): [Judgment(1, "x, y", "A", "B", SECOND), rows[1]]}
