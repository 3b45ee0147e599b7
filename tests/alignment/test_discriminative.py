import json
import random
from dataclasses import replace

import numpy as np
import pytest

from alignment.engine.discriminative import search
from alignment.engine.discriminative.aligner import Aligner, align_discriminative
from alignment.engine.discriminative.candidates import CandidateSpace
from alignment.engine.discriminative.weights import DiscriminativeSettings, Weights
from alignment.engine.link_keys import links_of
from alignment.engine.links import Links
from alignment.engine.scores import score_links
from alignment.engine.weight_files import parse_weights
from tests.alignment.discriminative_oracle import FirstPass, SecondPass, cells_of, invented_pairs
from workbench.core.compute.threads import using_threads
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError

PAPER = Weights.untuned(DiscriminativeSettings())
EXTENDED = Weights.untuned(DiscriminativeSettings(features="extended"), extra=True)
GOLD = invented_pairs(600, 4, 14)


@pytest.fixture(scope="module")
def aligner():
    return Aligner(GOLD.text)


@pytest.fixture(scope="module")
def extended():
    return Aligner(GOLD.text, "extended", GOLD.links)


def changed(weights, values=(), **settings):
    return Weights({**weights.values, **dict(values)}, replace(weights.settings, **settings))


def random_passes(text, seed, **settings):
    """An aligner under random weights and random extra links, and each pass's model with its oracle."""
    rng = random.Random(seed)
    values = {name: rng.uniform(0, 4.5 if "lb" in name else 1) for name in EXTENDED.values}
    weights = changed(EXTENDED, values, discount=rng.choice([0, 0.4, 1]), **settings)
    extra = Links.from_rows(
        [(rng.randrange(height), rng.randrange(width))] * (seed % 2)
        for height, width in zip(text.source.lengths, text.target.lengths, strict=True)
    )
    aligner = Aligner(text, extra=extra)
    first = aligner.search(aligner.first_model(weights), PAPER.settings)
    return (
        aligner,
        weights.settings,
        [
            (aligner.first_model(weights), FirstPass(aligner.text, weights, extra, aligner.lexicon)),
            (aligner.second_model(weights, first), SecondPass(aligner.text, weights, extra, first)),
        ],
    )


@pytest.mark.parametrize("seed", range(6))
def test_unpruned_search_equals_exhaustive_search(seed):
    text = invented_pairs(60, 1, 5, seed, vocabulary=12).text
    aligner, settings, passes = random_passes(text, seed, link_beam=1024, link_margin=1e6)
    for model, oracle in passes:
        rows = np.array([row for row in range(len(text)) if 4 < len(oracle.candidates(row)) <= 10][:6])
        links = aligner.search(model, settings, rows)
        found = [oracle.total(row, cells_of(links, at)) for at, row in enumerate(rows)]
        assert found == pytest.approx([oracle.lowest_total(row) for row in rows], abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_long_pairs_get_only_candidates_and_their_exact_cost(seed):
    text = invented_pairs(150, 3, 8, seed).text + invented_pairs(1, 45, 60, seed).text
    aligner, _, passes = random_passes(text, seed)
    row, room = len(text) - 1, 100 * 100
    for model, oracle in passes:
        beam, keys = search.Beam.with_room(8, 3, room), np.empty(room, np.int64)
        arguments = aligner.repeats, np.array([row]), CandidateSpace.with_room(room), beam, keys
        (used,) = aligner.index.map(lambda cells, *_: search._align_rows(model, cells, *arguments))  # noqa: B023
        links = cells_of(links_of(keys[:used], len(text)), row)
        assert len(oracle.candidates(row)) > 64
        assert set(links) <= set(oracle.candidates(row))
        assert beam.costs[0] == pytest.approx(oracle.total(row, links) - oracle.total(row, []), abs=1e-3)


def test_untuned_weights_recover_many_to_many_links(aligner):
    links = aligner.align(PAPER)
    assert score_links(links, GOLD.links).aer < 15
    assert any(len({i for i, _ in cells_of(links, row)}) < len(links.row(row)) for row in range(len(links)))


@pytest.mark.parametrize("name", PAPER.values)
def test_each_of_the_papers_free_weights_changes_some_alignment(aligner, name):
    assert len(PAPER.values) == 12
    assert (
        aligner.align(changed(PAPER, {name: PAPER.values[name] + 0.5})).digest != aligner.align(PAPER).digest
    )


@pytest.mark.parametrize("name", sorted(EXTENDED.values.keys() - PAPER.values.keys()))
def test_each_extended_weight_changes_some_alignment(extended, name):
    assert extended.align(changed(EXTENDED, {name: 0})).digest != extended.align(EXTENDED).digest


def test_good_extra_links_improve_the_alignment(aligner, extended):
    plain, helped = aligner.align(PAPER), extended.align(EXTENDED)
    assert score_links(helped, GOLD.links).aer < score_links(plain, GOLD.links).aer


def test_a_heavy_weight_reproduces_the_extra_links(extended):
    assert extended.align(changed(EXTENDED, {"pass2.il": 50})).digest == GOLD.links.digest


def test_the_threshold_trades_recall_for_precision(aligner):
    low, high = (score_links(aligner.align(changed(PAPER, threshold=at)), GOLD.links) for at in (0.1, 0.9))
    assert low.precision < high.precision
    assert low.recall > high.recall


def test_aligning_some_rows_equals_aligning_all(aligner):
    rows = np.array([599, 3, 3, 40])
    assert aligner.align(PAPER, rows).digest == aligner.align(PAPER).select(rows).digest


def test_threads_and_letter_case_change_nothing(aligner):
    source = [line.title() if row % 2 else line for row, line in enumerate(GOLD.text.source.lines())]
    with using_threads(3):
        links = align_discriminative(Bitext.from_lines(source, GOLD.text.target.lines()), PAPER)
    with using_threads(1):
        assert links.digest == aligner.align(PAPER).digest


@pytest.mark.parametrize(
    ("source", "target", "linked"),
    [
        ([], [], []),
        ([""], [""], [False]),
        (["a", "", "a " * 1001, "b"], ["x", "x", "x", "y"], [True, False, False, True]),
        (["a " * 200], ["x " * 200], [True]),
    ],
)
def test_odd_pairs_keep_their_rows(source, target, linked):
    links = align_discriminative(Bitext.from_lines(source, target), PAPER)
    assert (np.diff(links.offsets) > 0).tolist() == linked


def test_weights_and_extra_links_must_go_together():
    with pytest.raises(InputError, match="tuned with extra links"):
        align_discriminative(GOLD.text, EXTENDED)
    with pytest.raises(InputError, match="tuned without extra links"):
        align_discriminative(GOLD.text, PAPER, GOLD.links)


@pytest.mark.parametrize("weights", [PAPER, changed(EXTENDED, threshold=0.7)])
def test_weights_survive_json(weights):
    assert parse_weights(json.dumps(weights.record()), "file") == weights


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{\n nope", "file, line 2: this is not JSON"),
        ("[" * 100_000, "this is not JSON"),
        ("[1]", "holds no aligner weights"),
        ('{"weights": {}}', "'pass1.a2' is missing"),
        ('{"weights": {"lb": 1}}', "'lb' is unknown"),
        ('{"weights": {"pass1.a2": NaN}}', "'pass1.a2' must be a number from 0 to 100"),
        ('{"weights": {"pass1.a2": -1}}', "'pass1.a2' must be a number"),
        ('{"weights": {"pass1.a2": "1"}}', "'pass1.a2' must be a number"),
        ('{"weights": {}, "aligner": {"link_beam": 0}}', "file: The setting link-beam must be"),
    ],
    ids=range(9),
)
def test_bad_weights_are_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_weights(text, "file")


@pytest.mark.parametrize("features", ["paper", "extended"])
def test_repeating_pairs_in_any_case_changes_no_link(features):
    text, weights = invented_pairs(60, 4, 9).text, Weights.untuned(DiscriminativeSettings(features=features))
    copies = Bitext(text.source.map_words(str.upper), text.target).select(range(30))
    once = align_discriminative(text, weights)
    assert align_discriminative(text + copies, weights).digest == (once + once.select(range(30))).digest
