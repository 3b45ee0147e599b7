import json
from xml.etree import ElementTree

import pytest


@pytest.fixture
def browse(command, tmp_path):
    files = {
        "source": "a b\na c\n",
        "target": "x y\nx <z>\n",
        "links": "0-0 1-1\n0-0 0-1\n",
        "gold": "0-0 1?1\n0-0 1-1\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    *given, gold = (tmp_path / name for name in files)
    return lambda *options: command("browse", *given, "--gold", gold, *options)


def test_pairs_come_with_the_most_errors_first(browse):
    rows = [json.loads(line) for line in browse()[1].splitlines()]
    assert [(row["line"], row["differences"]) for row in rows] == [(2, 2), (1, 0)]


def test_a_word_shows_its_partners(browse):
    partners = json.loads(browse("--word", "a")[1])["partners"]
    assert partners == [{"word": "x", "links": 2}, {"word": "<z>", "links": 1}]


def test_a_pair_is_drawn(browse):
    figure = ElementTree.fromstring(browse("--figure", 2, "--view", "matrix")[1])
    assert [text.text for text in figure.findall(".//{*}text")] == ["a", "c", "x", "<z>"]
    assert "no line 3" in browse("--figure", 3)[2]
