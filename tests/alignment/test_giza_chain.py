import random

import pytest

from alignment.engine.formats.sentences import read_gold
from alignment.engine.giza.chain import align_directions
from alignment.engine.giza.settings import SCHEDULES, GizaSettings
from alignment.engine.scores import score_links
from alignment.engine.symmetrize import symmetrize
from workbench.core.compute.threads import using_threads
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError


def toy_text(pairs):
    """Word for word, but the target's first two words change places."""
    rng = random.Random(0)
    sentences = [rng.sample(range(40), rng.randint(3, 8)) for _ in range(pairs)]
    return Bitext.from_lines(
        (" ".join(f"s{word}" for word in words) for words in sentences),
        (" ".join(f"t{word}" for word in [second, first, *rest]) for first, second, *rest in sentences),
    )


@pytest.mark.parametrize(("method", "schedule"), [*SCHEDULES.items(), ("ibm4", "2x4,hx5,4x4")])
def test_each_schedule_learns_a_toy_language(method, schedule):
    text = toy_text(200)
    for links in align_directions(text, method, GizaSettings(schedule)):
        for row, length in enumerate(text.source.lengths):
            assert [link[:2] for link in links.row(row)] == [
                (0, 1),
                (1, 0),
                *((n, n) for n in range(2, length)),
            ]


def test_links_do_not_depend_on_the_number_of_threads():
    rng = random.Random(0)
    sides = (
        [" ".join(rng.choices("abcdefghij", k=rng.randint(1, 9))) for _ in range(1600)] for _ in range(2)
    )
    text = Bitext.from_lines(*sides)
    digests = []
    for threads in (1, 3):
        with using_threads(threads):
            digests.append(
                [links.digest for links in align_directions(text, "ibm4", GizaSettings("2x1,hx1,4x1"))]
            )
    assert digests[0] == digests[1]


def test_each_model_improves_on_the_one_before(data):
    folder = data / "europarl-es-en"
    gold = read_gold(*(folder / f"gold-dev.{end}" for end in ("es", "en", "links")))
    text = gold.text + Bitext.read(folder / "mert.es", folder / "mert.en")
    errors = []
    for method in ("ibm1", "ibm2", "ibm4"):
        links = symmetrize(*align_directions(text, method, GizaSettings()), "grow-diag-final")
        errors.append(score_links(links.select(range(len(gold.links))), gold.links).aer)
    assert errors == sorted(errors, reverse=True)


LONG = " ".join(f"w{n % 7}" for n in range(200))


@pytest.mark.parametrize("method", SCHEDULES)
@pytest.mark.parametrize(
    "pairs",
    [
        [],
        [("", "")],
        [("a", "b")],
        [("a", LONG), ("", "b"), (LONG, "NULL"), (LONG, LONG), (f"{LONG} a", "b")],
    ],
)
def test_odd_pairs_keep_their_rows_and_links_stay_in_range(method, pairs):
    text = Bitext.from_lines((source for source, _ in pairs), (target for _, target in pairs))
    forward, reverse = align_directions(text, method, GizaSettings())
    for links, chooser in ((forward, forward.target), (reverse, reverse.source)):
        assert len(links) == len(pairs)
        assert text.alignable[links.rows].all()
        assert (links.source < text.source.lengths[links.rows]).all()
        assert (links.target < text.target.lengths[links.rows]).all()
        assert len(set(zip(links.rows, chooser, strict=True))) == len(chooser)


def test_a_schedule_may_have_spaces_and_capitals():
    assert GizaSettings("2x4, Hx5, 4×4").stages("ibm4") == {"ibm2": 4, "hmm": 5, "ibm4": 4}


@pytest.mark.parametrize("schedule", ["1x5,3x3", "hx5,1x5", "1x5,1x5", "1x0", "1x100", "ibm1", "1x5,"])
def test_an_unreadable_schedule_is_refused(schedule):
    with pytest.raises(InputError, match="cannot be read"):
        GizaSettings(schedule)


def test_a_schedule_must_end_with_the_method():
    with pytest.raises(InputError, match="ends with hmm, but the method is ibm4"):
        GizaSettings("1x5,hx5").stages("ibm4")
