import contextlib
import json

import numpy as np
import pytest

from alignment.engine.discriminative.aligner import align_discriminative
from alignment.engine.gold import join_gold
from alignment.engine.joint.decoding import Evidence
from alignment.engine.joint.entry import JointSettings
from alignment.engine.link_keys import keys_of
from alignment.engine.links import Gold, Links
from alignment.engine.methods import align
from alignment.engine.scores import score_links
from alignment.engine.settings import AlignSettings
from alignment.engine.tuning import surface
from alignment.engine.tuning.history import RunState
from alignment.engine.tuning.objective import Repeated, Scored
from alignment.engine.tuning.point_search import WeightSearch
from alignment.engine.tuning.result import gain_of, winner_among
from alignment.engine.tuning.run import tune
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


class Kept:
    """A checkpoint in JSON, which can stop the run at every save."""

    def __init__(self, stopping=False):
        self.json, self.stopping = "[[], []]", stopping

    def load(self, inputs):
        return RunState(*json.loads(self.json))

    def save(self, state):
        self.json = json.dumps(state)
        if self.stopping:
            raise InterruptedError


class Noisy:
    """`truth(links)` with the luck of the seed and of 200 sentences, both fixed by the links."""

    inputs = ()

    def __init__(self, truth, luck=0.0):
        self.truth, self.luck, self.seen = truth, luck, []

    def sentences(self, links, seed):
        own = [int(links.digest[:8], 16)]
        lasting = np.random.default_rng(own).normal(0, self.luck * 200**0.5, 200)
        return self.truth(links) + lasting + np.random.default_rng([*own, seed + 1]).normal(0, self.luck)

    def evaluate(self, links):
        self.seen.append(links.digest)
        return Scored(*[float(self.sentences(links, 0).mean())] * 2)

    def repeat(self, links, seeds):
        scores = np.array([self.sentences(links, seed) for seed in seeds])
        draws = np.random.default_rng(0).integers(200, size=(300, 200))
        resampled = scores.mean(axis=0)[draws].mean(axis=1)
        return Repeated(scores.mean(axis=1).tolist(), resampled, guides=resampled)


def recall(links):
    return score_links(links, TRAIN.links).recall  # refuses any other number of pairs


def test_tuning_raises_f_and_its_weights_give_that_f_again():
    result = tune(TRAIN.text, TuneSettings(evaluations=30), gold=GOLD)
    joined = join_gold(TRAIN.text, GOLD)
    links = align_discriminative(joined.text, result.tuned)
    assert score_links(links.select(joined.rows), GOLD.links).f == result.score > result.scores[0]
    assert result.evaluations == 30
    assert result.gain.low < result.gain.value == result.score - result.scores[0] < result.gain.high


@pytest.mark.parametrize("evaluations", [2, 3, 8])
def test_confirming_f_aligns_nothing_again(monkeypatch, evaluations):
    aligned, links = [], WeightSearch.links
    monkeypatch.setattr(WeightSearch, "links", lambda *arguments: aligned.append(1) or links(*arguments))
    result = tune(TRAIN.text, TuneSettings(evaluations=evaluations), gold=GOLD)
    assert len(aligned) == evaluations and result.finalists


def test_tuned_joint_settings_give_their_f_again():
    result = tune(TRAIN.text, TuneSettings.pick({"method": "joint"}), gold=GOLD)
    joined = join_gold(TRAIN.text, GOLD)
    links = align(joined.text, AlignSettings("joint"), weights=result.tuned).links
    assert score_links(links.select(joined.rows), GOLD.links).f == result.score == max(result.scores)
    assert (result.method, result.evaluations) == ("joint", 24)
    with pytest.raises(InputError, match="does not use features"):
        TuneSettings(method="joint", features="extended")


@pytest.mark.parametrize("method", ["discriminative", "joint"])
def test_a_run_resumed_after_every_step_equals_an_undisturbed_one(tmp_path, method):
    settings = TuneSettings(method=method, objective="recall", evaluations=13, seed=5)
    checkpoint, result = Kept(stopping=True), None
    with store.sharing_work(tmp_path):
        while result is None:
            with contextlib.suppress(InterruptedError):
                result = tune(TRAIN.text, settings, objective=Noisy(recall, 0.3), checkpoint=checkpoint)
        assert result == tune(TRAIN.text, settings, objective=Noisy(recall, 0.3))


@pytest.mark.parametrize("without", [[0], [1], [0, 1, 2]])
def test_finalists_that_were_kept_without_guides_are_scored_again(without):
    settings, kept = TuneSettings(objective="recall", evaluations=4, finalists=2), Kept()
    whole = tune(TRAIN.text, settings, objective=Noisy(recall, 0.3), checkpoint=kept)
    state = kept.load(None)
    for place in without:
        del state.finalists[place]["guides"]
    kept.save(state)
    assert tune(TRAIN.text, settings, objective=Noisy(recall, 0.3), checkpoint=kept) == whole


def test_asking_for_fewer_evaluations_loses_none_from_the_checkpoint():
    kept = Kept()
    for evaluations in (6, 2):
        settings = TuneSettings(objective="luck", evaluations=evaluations, seed=1, fresh_seeds=evaluations)
        result = tune(TRAIN.text, settings, objective=Noisy(lambda _: 20, 0.3), checkpoint=kept)
    assert (result.evaluations, len(kept.load(None).history)) == (2, 6)


def test_a_real_gain_is_confirmed_and_the_objective_never_sees_the_gold_sentences():
    settings, kept = TuneSettings(objective="recall", evaluations=12), Kept()
    result = tune(TRAIN.text, settings, gold=GOLD, objective=Noisy(recall, 0.01), checkpoint=kept)
    assert result.gain.real and result.gain.verdict.startswith("A real gain")
    assert [own.seeds for own in result.finalists] == [[10_001, 10_002, 10_003]] * 4
    chosen = next(own for own in result.finalists if own.evaluation == result.number)
    assert result.finalists[0].lead is None and chosen.lead > chosen.standard_error > 0
    first = kept.load(None).history[0]
    assert first["gold"]["aer"] < 30 and first["statistics"]["pairs"] == len(TRAIN.text)


def test_the_interval_allows_for_the_choice():
    """Thirty equally good points, whose scores differ by their luck with the sentences and the seeds."""
    random, gains = np.random.default_rng(0), []
    for _ in range(200):
        lasting = random.normal(0, 0.3, 30)
        searched = lasting + random.normal(0, 0.3, 30)
        finalists = [
            {
                "scores": (lasting[n] + random.normal(0, 0.3, 3)).tolist(),
                "resampled": random.normal(0, 0.3, 300).tolist(),
            }
            for n in (0, *1 + np.argsort(-searched[1:])[:3])
        ]
        gains.append(gain_of(max(finalists, key=lambda own: sum(own["scores"])), finalists, rivals=29))
    assert np.mean([gain.value for gain in gains]) > 0.4  # all of it luck
    assert np.mean([gain.real for gain in gains]) < 0.025
    assert all(gain.verdict.startswith("No gain") != gain.real for gain in gains)


def finalist(evaluation, on_dev, lead, standard_error):
    guides = [20 + lead - standard_error, 20 + lead + standard_error]
    return {"evaluation": evaluation, "scores": [on_dev], "guides": guides}


@pytest.mark.parametrize(
    ("rivals", "chosen"),
    [
        ([(20.3, 0.1, 0.2)], 1),  # a lead within the noise
        ([(20.3, 0.3, 0.2)], 2),
        ([(19.9, 0.5, 0.2)], 1),  # it owes its lead to the MERT set alone
        ([(20.9, 0.5, 0.4), (20.1, 0.4, 0.1)], 3),  # the surer lead wins
    ],
)
def test_the_start_stays_unless_a_finalist_leads_by_a_standard_error(rivals, chosen):
    finalists = [finalist(number, *own) for number, own in enumerate([(20, 0, 0), *rivals], 1)]
    assert winner_among(finalists)["evaluation"] == chosen


def test_the_papers_rule_takes_the_best_single_evaluation():
    settings = TuneSettings(objective="luck", evaluations=8, choose="best")
    result = tune(TRAIN.text, settings, objective=Noisy(lambda _: 20, 0.3))
    assert (result.score, result.gain) == (max(result.scores), None)


def test_the_surface_finds_a_hill_under_noise():
    low, high, top = np.zeros(3), np.full(3, 5.0), np.array([1.0, 4.0, 2.5])
    random, points, scores = np.random.default_rng(0), [np.array([4.0, 1.0, 0.0])], []
    for _ in range(30):
        scores.append(-0.05 * ((points[-1] - top) ** 2).sum() + random.normal(0, 0.1))
        points.append(surface.next_point(low, high, np.array(points), np.array(scores), seed=1))
    tried = np.array(points[:-1])
    best = tried[surface.Surface(tried, np.array(scores)).predict(tried)[0].argmax()]
    assert np.linalg.norm(best - top) < 1.5


def test_equal_links_are_scored_once_and_give_no_gain():
    objective = Noisy(lambda _: 1)
    settings = TuneSettings(objective="count", evaluations=10)
    result = tune(Bitext.from_lines(["a"], ["x"]), settings, objective=objective)
    assert len(set(objective.seen)) == len(objective.seen) < 10
    assert (result.left_its_start, result.gain.value) == (False, 0)


def test_f_needs_sure_gold_links_that_extra_links_cover():
    with pytest.raises(InputError, match="at least one Sure link"):
        tune(TRAIN.text, TuneSettings(), gold=Gold(GOLD.text, GOLD.links.where(~GOLD.links.sure)))
    with pytest.raises(InputError, match="do not cover 30 of the gold pairs"):
        tune(TRAIN.text, TuneSettings(features="extended"), gold=GOLD, extra=TRAIN.links)


@pytest.mark.parametrize(
    ("cohesion", "expected"), [(0, [(0, 0), (1, 1), (5, 9)]), (0.5, [(0, 0), (1, 1), (1, 2)])]
)
def test_cohesion_takes_a_link_beside_another_and_drops_a_stray_one(cohesion, expected):
    keys = keys_of(Links.from_rows([[(0, 0), (1, 1), (1, 2), (3, 3), (5, 9)]]))
    evidence = Evidence(keys, np.array([0.6, 0.6, 0.3, 0.3, 0.6], np.float32), np.zeros(5, np.float32))
    assert [link[:2] for link in evidence.links(JointSettings(cohesion=cohesion), 1).row(0)] == expected
