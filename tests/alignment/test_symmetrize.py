import pytest

from alignment.engine.formats.reading import read_links
from alignment.engine.heuristics import HEURISTICS
from alignment.engine.links import Links
from alignment.engine.symmetrize import symmetrize


@pytest.mark.parametrize("heuristic", HEURISTICS)
def test_each_heuristic_equals_moses(data, heuristic):
    forward, reverse = read_links(data / "moses/align.fwd"), read_links(data / "moses/align.rev")
    expected = read_links(data / f"moses/symal.{heuristic.replace('intersection', 'intersect')}")
    assert symmetrize(forward, reverse, heuristic).digest == expected.digest


@pytest.mark.parametrize(
    ("heuristic", "added"),
    [
        ("intersection", []),
        ("grow-diag", [(1, 1)]),
        ("grow-diag-final-and", [(1, 1), (4, 5)]),
        ("grow-diag-final", [(0, 3), (1, 1), (4, 5)]),
        ("union", [(0, 3), (1, 1), (4, 0), (4, 5)]),
    ],
)
def test_each_heuristic_adds_its_own_links(heuristic, added):
    forward = Links.from_rows([[], [(0, 0), (1, 1), (0, 3), (4, 5)], []])
    reverse = Links.from_rows([[], [(0, 0), (4, 0)], []])
    expected = Links.from_rows([[], [(0, 0), *added], []])
    assert symmetrize(forward, reverse, heuristic).digest == expected.digest


def test_no_pairs_give_no_links():
    assert len(symmetrize(Links.from_rows([]), Links.from_rows([]), "grow-diag")) == 0
