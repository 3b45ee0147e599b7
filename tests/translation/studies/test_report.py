"""The plan and the report's arithmetic, on results that are made up for the purpose."""

import re
import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import pearsonr

from tests.translation.studies.toy import COMPARISON, noisy, rows, texts, write_study
from translation.engine.metrics.scoring import Measurement
from translation.engine.studies import claims, lambert
from translation.engine.studies.data import BuiltSystem, Time, sample_rows
from translation.engine.studies.file import read_study
from translation.engine.studies.measures import Gap, Seeded, correlation, gap
from translation.engine.studies.plan import Align, Build, Tune, make_plan
from translation.engine.studies.report import make_report
from translation.engine.studies.settings import StudySetup
from workbench.core.corpus import Bitext
from workbench.core.formats.latex import as_latex
from workbench.core.formats.report_tables import as_csv, column, shown, table

HOSTILE = r"[a] 100% & $x_1^2$ #1 \input{nothing} ~<|>`" + '"-- Rīga Ķekava ą 中文 \u202e😀\n\nend'


def test_each_design_defaults_to_its_paper():
    first = make_plan(StudySetup.pick({}), ["dev", "gold_dev"])
    assert [len(first.of(kind)) for kind in (Tune, Align, Build)] == [9, 10, 60]
    assert {(run.settings.features, run.settings.evaluations) for run in first.of(Tune)} == {("paper", 80)}
    second = make_plan(StudySetup.pick({"design": "system-comparison"}), [])
    assert {step.settings.values.schedule for step in second.of(Align)} == {"2x4,hx5,4x4"}
    used = {
        (own.system[:2], own.optimizer, own.lm_smoothing, step.alignment.settings.values.symmetrize)
        for step in second.of(Build)
        if (own := step.settings)
    }
    assert used == {("pb", "mert", "unmodified", "grow-diag-final"), ("nb", "simplex", "unmodified", "union")}


def test_the_best_two_runs_on_development_data_are_kept():
    sets = {step.name: step for step in make_plan(StudySetup.pick({}), ["dev"]).of(Align)}
    scores = ([30, 31], [35, 20], [30, 33])
    histories = {run: [{"score": s} for s in own] for run, own in zip(sets["PB1"].runs, scores, strict=True)}
    assert [
        sets[name]
        .winner(lambda run: SimpleNamespace(final_score=max(e["score"] for e in histories[run])))
        .settings.seed
        for name in ("PB1", "PB2")
    ] == [2, 3]


def test_a_smaller_fraction_lies_within_a_larger_one():
    text = Bitext.from_lines(*texts("train")["train"])
    quarter, half = (set(sample_rows(text, fraction, seed=1).tolist()) for fraction in (0.25, 0.5))
    assert (len(quarter), len(half)) == (15, 30) and quarter < half


class Misleading:
    """One system of each family is perfect on dev, with its second seed, and useless on test."""

    def __init__(self, inputs):
        self.dev, self.test = inputs["dev"][1], inputs["test"][1]

    def built(self, step):
        favoured = step.settings.system in ("pbf-distance", "nb-smr")
        dev = self.dev if favoured and step.settings.seed == 2 else noisy(self.dev, 9)
        side = {"lowercase": True, "tags": {"description": "classes"}}
        outputs = {"dev": dev, "test": ["nothing"] * len(self.test) if favoured else self.test}
        return BuiltSystem({"source": side, "target": side}, outputs, 0)

    def time(self, step):
        return Time(1.0, 2.0)


def test_winners_are_chosen_on_development_data_only(tmp_path):
    inputs = texts("train", "mert", "dev", "test")
    inputs["test"] = [3 * lines for lines in inputs["test"]]  # enough for a bootstrap
    report = make_report(*read_study(write_study(tmp_path, inputs, **COMPARISON)), Misleading(inputs))
    assert report["winners"] == ["pbf-distance, seed 2", "nb-smr, seed 2"]
    assert (report["cpu_seconds"], report["seconds"]) == (14, 28)
    scores = rows(as_csv(report["findings"][1]["tables"][0]).encode())
    assert scores["pb-msd"]["Test Against pbf-distance"] == "better"
    assert scores["nb-smr"]["Test Against pbf-distance"] == "within noise"


def seeded(*means, spread=0.0):
    """A metric that is the mean of 100 sentences' scores."""
    wobble = spread * np.resize([1, -1], 100)
    statistics = (np.column_stack((mean + wobble, np.ones(100))) for mean in means)
    return Seeded([Measurement(own, lambda sums: sums[0] / sums[1], "") for own in statistics])


@pytest.mark.parametrize(
    ("own", "verdict"),
    [
        (seeded(31.5, 32), "better"),
        (seeded(28, 29), "worse"),
        (seeded(30.5, 40), "within noise"),  # the seeds' ranges overlap
        (seeded(31.5, 32, spread=20), "within noise"),  # the bootstrap's interval holds zero
    ],
)
def test_a_difference_must_outlast_both_seeds_and_bootstrap(own, verdict):
    assert gap(own, seeded(30, 31)).verdict == verdict


def test_correlations_equal_scipys_and_are_blank_where_undefined():
    xs, ys = np.random.default_rng(0).normal(size=(2, 10))
    expected = pearsonr(xs, ys)
    r, interval = correlation(xs, ys)
    assert [r, *interval] == pytest.approx([expected.statistic, *expected.confidence_interval()])
    assert correlation([1, 1, 1, 1], [1, 2, 3, 4]) == (None, None)
    assert correlation([1, 2, 3, 4], [2, 4, 6, 8])[1] == pytest.approx([1, 1])


def hostile_table():
    columns = [column("Name"), column(HOSTILE, 1, group=HOSTILE), column("Span", 1, span=True, signed=True)]
    cells = [[HOSTILE, -1.25, [-1, 2]], ["[1cm]", 1000, None], ["=1+1", None, None]]
    return table("trial", f"Table 9: {HOSTILE}", columns, cells, HOSTILE)


def test_a_difference_that_rounds_to_zero_keeps_its_sign():
    assert shown([-0.912, -0.003], column("", 2, span=True, signed=True)) == "−0.91 to −0.00"


def test_users_text_stays_text_in_latex_and_csv():
    latex = as_latex(hostile_table())
    assert r"{[}a{]} 100\% \& \$x\_1\textasciicircum{}2\$ \#1 \textbackslash{}input\{nothing\}" in latex
    assert r"-{}- R\={i}ga \c{K}ekava" in latex and "\n\n" not in latex
    assert "\n=1+1" not in as_csv(hostile_table())


@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_latex_compiles(tmp_path, packages):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex (apt install texlive-latex-recommended)")
    body = as_latex(hostile_table())
    document = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "all.tex").write_text(document)
    arguments = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stdout.decode(errors="replace")


@pytest.mark.parametrize(("task", "place"), [("zh", 0), ("es", 1)])
def test_the_figures_of_the_first_papers_claims_follow_from_its_tables(monkeypatch, task, place):
    """Each claim is put to the paper's own tables, as if a run had measured them."""
    printed = {name: dict(zip(lambert.SHAPE, own, strict=True)) for name, own in lambert.TABLE_2.items()}
    for name, own in printed.items():
        own["embedded"] = own["embedded_source"] + own["embedded_target"]
        if name != "gold":
            own |= zip(("recall", "precision", "f", "NB", "PB"), lambert.TABLE_1[name][place], strict=True)
    sets = {name: SimpleNamespace(values=printed[name], bleu=printed[name]) for name in lambert.TABLE_1}
    for name in ("gap", "resampled_gap"):
        monkeypatch.setattr(lambert, name, lambda own, other: Gap(own - other, None, None, "within noise"))
    tested = lambert._Claims(sets, gold=object())
    tested.on_gold = printed.get
    tested._sensitivity = tested._goes_with = lambda *_: claims.untested("")
    figures = [
        (float(found[1].replace("−", "-")), finding.value)
        for _, text, finding in tested.all()
        if (found := re.search(rf"{task} ([+−]?[\d.]+)", text)) and finding.value is not None
    ]
    assert len(figures) > 10
    assert [stated for stated, _ in figures] == pytest.approx([value for _, value in figures])


def test_a_claim_rests_on_its_least_kind_comparison():
    better, noise = Gap(1.0, [0.5, 1.5], 0.01, "better"), Gap(2.0, [-1.0, 5.0], 0.2, "within noise")
    worse = Gap(-1.0, [-1.5, -0.5], 0.01, "worse")
    assert claims.above_all({"a": better}).verdict == "holds"
    assert claims.above_all({"a": better, "b": noise}) == ("b", 2.0, [-1.0, 5.0], "within noise")
    assert claims.above_all({"a": noise, "b": worse}).verdict == "fails"
    assert claims.denied(claims.above_all({"b": worse})).verdict == "holds"
    assert [claims.no_difference("", own).verdict for own in (noise, better)] == ["holds", "fails"]
    assert [claims.outnumbers(*own).verdict for own in ((193, 58), (5, 0), (0, 6))] == [
        "holds",
        "within noise",
        "fails",
    ]
