"""The figures and claims of Lambert et al. (2009), beside those of a run."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from alignment.engine.links import Gold, Links
from alignment.engine.scores import score_links
from alignment.engine.statistics import link_statistics
from translation.engine.metrics import bootstrap, significance
from translation.engine.studies.claims import (
    NOTE,
    Claim,
    Finding,
    above_all,
    claims_table,
    correlated,
    denied,
    untested,
)
from translation.engine.studies.measures import Gap, gap, resampled_gap
from translation.engine.studies.plan import BASELINES
from translation.engine.studies.sections import Section, section
from translation.engine.studies.set_rows import GOLD_SCORES, SHAPE, SetRow, distinct
from workbench.core.formats.report_tables import Table, Value, column, table

# Recall, precision, F, NB BLEU and PB BLEU: for Chinese-English, then for Spanish-English.
TABLE_1 = {
    "F1": ((79.1, 87.0, 82.9, 30.5, 35.3), (69.9, 93.9, 80.1, 50.6, 50.9)),
    "F2": ((77.2, 90.9, 83.5, 33.0, 35.1), (69.0, 94.7, 79.8, 50.5, 51.0)),
    "NB1": ((79.3, 85.5, 82.3, 33.2, 34.3), (68.8, 91.3, 78.5, 50.6, 50.9)),
    "NB2": ((79.0, 86.2, 82.5, 34.4, 34.6), (68.8, 93.1, 79.1, 50.6, 51.1)),
    "PB1": ((79.0, 85.4, 82.1, 31.5, 35.5), (70.1, 90.0, 78.9, 50.3, 51.2)),
    "PB2": ((78.5, 87.2, 82.7, 32.8, 35.9), (70.7, 89.6, 79.0, 50.0, 51.6)),
    "I": ((63.4, 97.5, 76.8, 28.9, 34.0), (68.8, 97.1, 80.5, 50.2, 50.7)),
    "U": ((87.5, 78.2, 82.6, 29.1, 33.2), (81.4, 78.6, 80.0, 50.6, 51.1)),
    "GDF": ((86.9, 79.9, 83.2, 29.9, 33.5), (80.3, 80.9, 80.6, 50.8, 51.0)),
}
TABLE_2 = {  # for Spanish-English, in the order of SHAPE
    "gold": (4.13, 3.18, 2.98, 2.87, 2.51),
    "F1": (3.75, 2.54, 1.89, 0.08, 0.08),
    "F2": (3.74, 2.35, 1.87, 0.06, 0.20),
    "NB1": (3.75, 2.40, 1.70, 0.07, 0.21),
    "NB2": (3.69, 2.52, 1.42, 0.05, 0.11),
    "PB1": (3.86, 3.10, 2.22, 0.07, 0.29),
    "PB2": (3.83, 3.41, 2.14, 0.05, 0.98),
    "I": (3.91, 2.50, 3.02, 0.0, 0.0),
    "U": (4.96, 5.37, 6.50, 27.29, 20.94),
    "GDF": (4.78, 5.15, 6.02, 18.18, 9.73),
}
GOLD_RESAMPLES = 200  # fewer than for BLEU, since each one measures the links anew
TASKS = "zh is the paper's small Chinese-English task, and es its larger Spanish-English one."
OTHER_DATA = "The paper's figures are on its own data, so compare differences and not levels."


def beside_the_paper(rows: Mapping[str, SetRow], gold: Gold | None) -> Section:
    """`rows` are the run's sets by name, of which only the paper's count here. `gold` is the test gold."""
    rows = {name: row for name, row in rows.items() if name in TABLE_1}
    note = f"{TASKS} A claim marked with one was made of that task alone. {NOTE}"
    tables = [claims_table(_Claims(rows, gold).all(), note=note), _table_1(rows), _table_2(rows, gold)]
    return section("Beside the paper", tables)


def _table_1(rows: Mapping[str, SetRow]) -> Table:
    fields = {**GOLD_SCORES, "NB_bleu": "NB BLEU", "PB_bleu": "PB BLEU"}
    columns = [column("Set")]
    columns += [column(whose, 1, label) for label in fields.values() for whose in ("Here", "zh", "es")]
    cells: list[list[Value]] = []
    for name, (chinese, spanish) in TABLE_1.items():
        own = [rows[name].values.get(field) if name in rows else None for field in fields]
        cells.append([name, *(value for three in zip(own, chinese, spanish, strict=True) for value in three)])
    note = f"{TASKS} {OTHER_DATA}"
    return table("paper-table-1", "Table 1, here and in the paper", columns, cells, note)


def _table_2(rows: Mapping[str, SetRow], gold: Gold | None) -> Table:
    shapes = {name: row.shape for name, row in rows.items()}
    if gold:
        shapes["gold"] = link_statistics(gold.links, gold.text)._asdict()
    columns = [
        column("Set"),
        *(column(whose, 2, label) for label in SHAPE.values() for whose in ("Here", "es")),
    ]
    cells: list[list[Value]] = []
    for name, printed in TABLE_2.items():
        own = map(shapes.get(name, {}).get, SHAPE)
        cells.append([name, *(value for two in zip(own, printed, strict=True) for value in two)])
    note = f"The paper gives this table for Spanish-English alone. {OTHER_DATA}"
    return table("paper-table-2", "Table 2, here and in the paper", columns, cells, note)


class _Claims:
    """Each objective is stood for by its best run on development data, such as PB1."""

    def __init__(self, rows: Mapping[str, SetRow], gold: Gold | None) -> None:
        self.rows, self.gold = rows, gold
        self.tuned = [name for name in ("F1", "NB1", "PB1") if name in rows]
        self.on_gold = cache(self._resampled_on_gold)

    def all(self) -> Iterator[Claim]:
        """In the paper's order. Its figures are worked out from its Tables 1 and 2, for the same sets."""
        yield from self._of_scores()
        yield from self._of_models()
        yield from self._of_shapes()

    def _of_scores(self) -> Iterator[Claim]:
        """Section 5.1."""
        bleu, links, rivals, ibm4 = self._bleu_above, self._links_above, self._rivals, list(BASELINES)
        yield "Tuning to F gives the best F", "zh +0.6, es +1.2", links("f", ["F1"], rivals("F1"))
        yield "Tuning to NB BLEU gives the best NB BLEU", "zh +1.7, es 0.0", bleu("NB", "NB1", rivals("NB1"))
        yield "Tuning to PB BLEU gives the best PB BLEU", "zh +0.2, es +0.3", bleu("PB", "PB1", rivals("PB1"))
        yield "Tuned links beat IBM4's for NB (zh only)", "zh +3.3, es −0.2", bleu("NB", "NB1", ibm4)
        yield "Tuned links beat IBM4's for PB", "zh +1.5, es +0.1", bleu("PB", "PB1", ibm4)
        no_better = denied(links("f", ["F1"], ibm4))
        yield "Tuned links reach no better F than IBM4's", "zh −0.3, es −0.5", no_better
        precision = links("precision", ["F1"], ["NB1"])
        yield "Tuning to NB BLEU lowers precision", "zh +1.5, es +2.6", precision
        precision = links("precision", ["F1"], ["PB1"])
        yield "Tuning to PB BLEU lowers precision (es only)", "zh +1.6, es +3.9", precision
        recall = links("recall", ["PB1"], ["F1"])
        yield "Tuning to PB BLEU raises recall a little (es only)", "zh −0.1, es +0.2", recall
        figures = "zh 17% less 8%, es 1.6% less 1.8%"
        yield "NB is more sensitive to the links than PB (zh only)", figures, self._sensitivity()
        recall = links("recall", ["U", "GDF"], self.tuned)
        yield "Tuned links have less recall than U and GDF", "zh +7.6, es +10.2", recall

    def _of_models(self) -> Iterator[Claim]:
        """Sections 5.2 and 5.3."""
        goes_with = self._goes_with
        yield "More links give fewer phrases", "Figure 1", goes_with("links", "PB_units", -1)
        yield "More links give less ambiguous phrases", "Figure 1", goes_with("links", "PB_ambiguity", -1)
        for family, figures in (("PB", "Figure 2"), ("NB", "Not shown")):
            finding = goes_with(f"{family}_untranslated", f"{family}_bleu", -1)
            yield f"Fewer untranslated words go with higher {family} BLEU (zh only)", figures, finding
        tuned = [name for name in self.rows if name not in BASELINES]
        for whose, figures, names in (("IBM4's", "+0.1", list(BASELINES)), ("the tuned", "+0.4", tuned)):
            claim = f"Of {whose} sets, the highest recall gives the best PB BLEU (es only)"
            yield claim, f"es {figures}", self._recall_pays(names)
        yield "More links give more tuples, but for U", "Figure 3", goes_with("links", "NB_units", 1, "U")
        yield "More links give less ambiguous tuples", "Not shown", goes_with("links", "NB_ambiguity", -1)
        over_intersection = above_all(
            {**self._bleu_gaps("NB", "U", ["I"]), **self._bleu_gaps("NB", "GDF", ["I"])}
        )
        yield "U and GDF, with their recall, beat I for NB", "zh +0.2, es +0.4", over_intersection

    def _of_shapes(self) -> Iterator[Claim]:
        """Section 5.4."""
        links, to_bleu = self._links_above, ["NB1", "PB1"]
        length = links("link_length", ["gold"], to_bleu)
        yield "Links tuned to BLEU are shorter than the gold's", "es +0.27", length
        length = denied(links("link_length", ["F1"], to_bleu))
        yield "They are no shorter than links tuned to F", "es −0.11", length
        yield "They have less distortion than the gold", "es +0.76", links("distortion", ["gold"], to_bleu)
        yield "NB's have less distortion than PB's", "es +0.52", links("distortion", ["PB1"], ["NB1"])
        crossings = denied(links("crossings", ["gold"], ["PB1"]))
        yield "PB's cross at least as often as the gold", "es +0.08; −0.23 for PB2", crossings
        embedded = links("embedded", ["U", "GDF"], self.tuned)
        yield "Tuned links embed fewer words than U and GDF", "es +27.55", embedded
        embedded = links("embedded_target", ["PB1"], ["NB1"])
        yield "NB's embed fewer target words than PB's", "es +0.08", embedded

    def _rivals(self, name: str) -> list[str]:
        return [other for other in self.tuned if other != name]

    def _bleu_above(self, family: str, name: str, others: Sequence[str]) -> Finding:
        return above_all(self._bleu_gaps(family, name, others))

    def _bleu_gaps(self, family: str, name: str, others: Sequence[str]) -> dict[str, Gap]:
        own = self.rows[name].bleu[family]
        return {
            f"{family} BLEU, {name} less {other}": gap(own, self.rows[other].bleu[family]) for other in others
        }

    def _links_above(self, measure: str, names: Sequence[str], others: Sequence[str]) -> Finding:
        """That on the test gold's pairs each of `names` has more of a measure than each of `others`."""
        if self.gold is None:
            return untested("It needs test gold")
        if "F1" in (*names, *others) and "F1" not in self.rows:
            return untested("It needs development gold")
        label = {**GOLD_SCORES, **SHAPE, "embedded": "Embedded words"}[measure]
        gaps: dict[str, Gap] = {
            f"{label}, {name} less {other}": resampled_gap(
                self.on_gold(name)[measure], self.on_gold(other)[measure]
            )
            for name in names
            for other in others
        }
        return above_all(gaps)

    def _resampled_on_gold(self, name: str) -> dict[str, bootstrap.Resampled]:
        assert self.gold
        gold, links = self.gold, self.gold.links if name == "gold" else self.rows[name].gold_links
        assert links is not None
        pairs, random = len(gold.text), np.random.default_rng(bootstrap.SEED)
        resamples = GOLD_RESAMPLES if pairs >= significance.MIN_SENTENCES else 1
        draws = [np.arange(pairs), *random.integers(pairs, size=(resamples, pairs))]
        whole, *drawn = (
            _measures(links.select(rows), Gold(gold.text.select(rows), gold.links.select(rows)))
            for rows in draws
        )
        return {
            measure: bootstrap.Resampled(value, np.array([own[measure] for own in drawn]), pairs)
            for measure, value in whole.items()
        }

    def _goes_with(self, cause: str, effect: str, sign: int, leaving_out: str = "") -> Finding:
        points = [row.values for row in distinct(self.rows.values()) if row.step.name != leaving_out]
        return correlated([own[cause] for own in points], [own[effect] for own in points], sign)

    def _recall_pays(self, names: Sequence[str]) -> Finding:
        if self.gold is None:
            return untested("It needs test gold")
        highest = max(names, key=lambda name: self.rows[name].values["recall"])
        return self._bleu_above("PB", highest, [name for name in names if name != highest])

    def _sensitivity(self) -> Finding:
        """Each system's range of BLEU over the sets, as a percentage of the range's midpoint."""

        def variation(family: str) -> bootstrap.Resampled:
            scores = [row.bleu[family].resampled for row in self.rows.values()]
            table = np.array([[own.score, *own.samples] for own in scores])  # [set, whole and resamples]
            high, low = table.max(axis=0), table.min(axis=0)
            percent = 200 * (high - low) / np.maximum(high + low, np.finfo(float).tiny)
            return bootstrap.Resampled(float(percent[0]), percent[1:], scores[0].sentences)

        nb, pb = variation("NB"), variation("PB")
        return above_all({f"Variation of BLEU, {nb.score:.1f}% less {pb.score:.1f}%": resampled_gap(nb, pb)})


def _measures(links: Links, gold: Gold) -> dict[str, float]:
    shape = link_statistics(links, gold.text)
    return {
        **score_links(links, gold.links)._asdict(),
        "link_length": shape.link_length,
        "crossings": shape.crossings,
        "distortion": shape.distortion,
        "embedded_target": shape.embedded_target,
        "embedded": shape.embedded_source + shape.embedded_target,
    }
