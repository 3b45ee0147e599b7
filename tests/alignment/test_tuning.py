import json

import numpy as np
import pytest

from alignment.engine.discriminative.aligner import align_discriminative
from alignment.engine.discriminative.weights import Weights
from alignment.engine.gold import join_gold
from alignment.engine.links import Gold
from alignment.engine.scores import score_links
from alignment.engine.tuning.history import tuning_record
from alignment.engine.tuning.run import Tuning
from alignment.engine.tuning.settings import TuneSettings
from alignment.engine.tuning.spsa import OFFSET, Problem, Trial, next_point
from tests.alignment.discriminative_oracle import invented_pairs
from workbench.core import store
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError

TRAIN, GOLD = invented_pairs(150, 4, 12), invented_pairs(30, 4, 12, seed=2)
PROBLEM = Problem(start=[1, 1, 1, 1], lowest=[0, 0, 0.5, 0], highest=100, gain=8, seed=1, two_sided=True)


def hill(point):
    return 0.8 - 0.02 * ((point - [2, 0.3, 0, 1.5]) ** 2).sum()


def climb(problem, score, count):
    trials = []
    for _ in range(count):
        point = next_point(problem, trials)
        trials.append(Trial(point, score(point)))
    return trials


@pytest.mark.parametrize("two_sided", [False, True])
def test_spsa_nears_the_highest_point_within_its_bounds(two_sided):
    trials = climb(PROBLEM._replace(two_sided=two_sided), hill, 100)
    assert max(trials, key=lambda trial: trial.score).point == pytest.approx([2, 0.3, 0.5, 1.5], abs=0.25)
    assert all((trial.point >= PROBLEM.lowest).all() for trial in trials)


@pytest.mark.parametrize("two_sided", [False, True])
def test_the_first_step_follows_the_estimated_gradient(two_sided):
    trials = climb(PROBLEM._replace(lowest=[0] * 4, two_sided=two_sided), hill, 3 + two_sided)
    start, ahead, *_, moved = (np.log(trial.point + OFFSET) for trial in trials)
    assert np.abs(ahead - start) == pytest.approx(0.25, abs=1e-3)
    slope = (trials[1].score - trials[2 if two_sided else 0].score) / (0.5 if two_sided else 0.25)
    assert moved == pytest.approx(start + 8 / 3**0.602 * slope * np.sign(ahead - start), abs=1e-3)


def test_spsa_keeps_probing_a_flat_objective():
    assert len({tuple(trial.point) for trial in climb(PROBLEM, lambda _: 0.0, 50)}) > 40


def test_evaluations_from_another_seed_are_refused():
    with pytest.raises(InputError, match="other settings"):
        next_point(PROBLEM._replace(seed=2), climb(PROBLEM, hill, 6))


def test_tuning_raises_f_and_its_weights_give_that_f_again():
    settings = TuneSettings(evaluations=30)
    record = tuning_record(settings, Tuning(TRAIN.text, settings, gold=GOLD).run())
    joined = join_gold(TRAIN.text, GOLD)
    links = align_discriminative(joined.text, Weights.from_record(record, "record"))
    assert score_links(links.select(joined.rows), GOLD.links).f == record["score"] > record["scores"][0]
    assert record["evaluations"] == 30


def test_a_run_resumed_after_every_evaluation_equals_an_undisturbed_one(tmp_path):
    settings, checkpoint = TuneSettings(evaluations=8, seed=5), "[]"
    with store.sharing_work(tmp_path):
        for _ in range(settings.evaluations):
            history = json.loads(checkpoint)
            checkpoint = json.dumps(
                [*history, Tuning(TRAIN.text, settings, gold=GOLD).evaluate_next(history)]
            )
    assert json.loads(checkpoint) == Tuning(TRAIN.text, settings, gold=GOLD).run()


def test_another_objective_never_sees_the_gold_sentences():
    def recall(links):
        return score_links(links, TRAIN.links).recall  # refuses any other number of pairs

    history = Tuning(
        TRAIN.text, TuneSettings(objective="recall", evaluations=12), gold=GOLD, objective=recall
    ).run()
    assert max(evaluation["score"] for evaluation in history) > history[0]["score"]
    assert history[0]["gold"]["aer"] < 30


def test_equal_links_are_scored_once():
    seen = []
    settings = TuneSettings(objective="count", evaluations=10)
    Tuning(
        Bitext.from_lines(["a"], ["x"]), settings, objective=lambda links: seen.append(links.digest) or 1
    ).run()
    assert len(set(seen)) == len(seen) < 10


def test_f_needs_sure_gold_links_that_extra_links_cover():
    with pytest.raises(InputError, match="at least one Sure link"):
        Tuning(TRAIN.text, TuneSettings(), gold=Gold(GOLD.text, GOLD.links.where(~GOLD.links.sure)))
    with pytest.raises(InputError, match="do not cover 30 of the gold pairs"):
        Tuning(TRAIN.text, TuneSettings(features="extended"), gold=GOLD, extra=TRAIN.links)
