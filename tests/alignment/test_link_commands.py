import json
import re

import pytest


@pytest.fixture
def write(tmp_path):
    def file(name, *lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return tmp_path / name

    return file


@pytest.fixture
def text(write):
    return "--text", write("src", "a b", "c"), write("tgt", "x y z", "w")


def test_score_links_prints_unrounded_percentages(command, write, text):
    links, gold = write("links", "0-0 1-1", "0-0"), write("gold", "1-1 2p2 2-3", "")
    code, out, err = command("score_links", links, gold, *text, "--json")
    assert (code, json.loads(out)) == (
        0,
        pytest.approx({"precision": 200 / 3, "recall": 50, "f": 400 / 7, "aer": 40}),
    )
    assert "gold as Pharaoh, 1-based, source-target" in err


def test_score_links_names_the_option_that_settles_the_base(command, write):
    files = write("links", "0-0 1-1"), write("gold", "1-1 2-2")
    code, out, err = command("score_links", *files)
    assert (code, out) == (1, "")
    assert "--gold-base 1" in err
    assert "aer         0.00" in command("score_links", *files, "--gold-base", 1)[1]


def test_score_links_takes_naacl_gold_without_the_text(command, write):
    files = write("links", "0-0", "0-1", ""), write("gold", "1 1 1 S", "2 1 2 S", "2 0 1 S")
    assert json.loads(command("score_links", *files, "--json")[1])["aer"] == 0


@pytest.mark.parametrize(
    ("gold", "message"), [(["0-0"] * 3, "3 lines, but .*links has 2"), (["", ""], "no links")]
)
def test_score_links_refuses_gold_that_cannot_score_the_links(command, write, gold, message):
    code, _, err = command("score_links", write("links", "0-0", ""), write("gold", *gold))
    assert code == 1
    assert re.search(message, err)


def test_symmetrize_keeps_a_base_that_it_cannot_tell(command, write):
    files = write("forward", "1-1 1-2"), write("reverse", "1-1")
    code, out, err = command("symmetrize", *files, "--heuristic", "union")
    assert (code, out) == (0, "1-1 1-2\n")
    assert "If the links count from 1, so does the result" in err
    assert command("symmetrize", *files, "--heuristic", "union", "--forward-base", 1)[1] == "0-0 0-1\n"


def test_symmetrize_warns_of_files_in_the_wrong_order(command, write):
    files = write("reverse", "0-0 1-0"), write("forward", "0-0 0-1")
    assert "check their order" in command("symmetrize", *files, "--heuristic", "union")[2]


def test_symmetrize_takes_both_giza_files_as_they_are(command, data):
    outputs = [
        command("symmetrize", *(data / "moses" / name for name in names), "--heuristic", "grow-diag")[1]
        for names in (("en-es.A3.final", "es-en.A3.final"), ("align.fwd", "align.rev"))
    ]
    assert outputs[0] == outputs[1] != ""


def test_links_converts_and_describes(command, write, text):
    links = write("links", "0-0 1?2", "0-0")
    assert command("links", links, "--format", "naacl")[1] == "0001 1 1 S\n0001 2 3 P\n0002 1 1 S\n"
    assert command("links", links, *text, "--format", "naacl-target")[1].endswith("<s snum=0002> w </s>\n")
    assert json.loads(command("links", links, *text, "--statistics")[1])["unlinked_target"] == 25
    assert "--text" in command("links", links, "--statistics")[2]


def test_gold_without_a_link_is_refused_rather_than_scored_as_perfect(command, tmp_path):
    (text := tmp_path / "text").write_text("a\n")
    (links := tmp_path / "links").write_text("\n")
    code, _, err = command("align", text, text, "--gold", text, text, links)
    assert code == 1
    assert "links: it has no links" in err
