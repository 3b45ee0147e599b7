"""The figures and claims of Khalilov et al. (2010), beside those of a run."""

from collections.abc import Iterator, Mapping, Sequence

from translation.engine.studies.claims import Claim, Finding, above_all, claims_table, no_difference, untested
from translation.engine.studies.measures import Gap, Seeded, gap
from translation.engine.studies.sections import Section, section
from workbench.core.formats.report_tables import Table, Value, column, table

LABELS = {"dev": "Dev BLEU", "bleu": "BLEU", "nist": "NIST", "per": "PER", "wer": "WER"}
TABLE_2 = {  # in the order of LABELS
    "pb-distance": (42.38, 43.87, 7.880, 38.34, 51.12),
    "pb-msd": (42.69, 43.95, 7.891, 38.48, 50.47),
    "pbf-distance": (42.11, 42.96, 7.868, 38.71, 51.75),
    "pbf-msd": (42.40, 43.80, 7.863, 38.63, 50.93),
    "nb-smr": (43.20, 44.64, 8.203, 35.01, 47.98),
    "nb-graph": (43.52, 45.11, 8.240, 35.05, 47.97),
}
# What its Tables 3 and 4 show, by the category of error that is counted, if any.
PREFERENCE, MISSING_WORDS, WORD_ORDER = "", "Missing words", "Word order"
EXTRA_WORDS = "Incorrect words/Extra words"
JUDGED_CLAIMS = {
    PREFERENCE: ("Judges prefer the n-gram-based system", "193 sentences to 58"),
    MISSING_WORDS: ("The phrase-based system misses more words", "64 to 16"),
    WORD_ORDER: ("The n-gram-based system has more errors of word order", "58 to 35"),
    EXTRA_WORDS: ("The phrase-based system adds more extra words", "34 to 9"),
}

Scores = Mapping[str, Mapping[str, Seeded]]  # by system, then by a key of LABELS


def beside_the_paper(scores: Scores, best: Sequence[str]) -> Section:
    """`best` names the run's best phrase-based and n-gram-based system."""
    return section("Beside the paper", [claims_table(_claims(scores, *best)), _table_2(scores)])


def _table_2(scores: Scores) -> Table:
    columns = [column("System")]
    columns += [column(whose, 2, label) for label in LABELS.values() for whose in ("Here", "Paper")]
    rows: list[list[Value]] = []
    for system, printed in TABLE_2.items():
        pairs = zip((scores[system][name].mean for name in LABELS), printed, strict=True)
        rows.append([system, *(value for pair in pairs for value in pair)])
    note = (
        "The paper's figures are for English to Latvian on its own data, so compare differences and not "
        "levels. Its NIST is divided by ten, to the usual scale."
    )
    return table("paper-table-2", "Table 2, here and in the paper", columns, rows, note)


def _claims(scores: Scores, best_pb: str, best_nb: str) -> Iterator[Claim]:
    def less(one: str, other: str, metric: str = "bleu") -> tuple[str, Gap]:
        return f"{LABELS[metric]}, {one} less {other}", gap(scores[one][metric], scores[other][metric])

    def above(one: str, other: str, metric: str = "bleu") -> Finding:
        return above_all(dict([less(one, other, metric)]))

    yield "The best n-gram-based system beats the best phrase-based one", "+1.16", above(best_nb, best_pb)
    yield "The input graph beats SMR", "+0.47", above("nb-graph", "nb-smr")
    yield "MSD helps the factored system", "+0.84", above("pbf-msd", "pbf-distance")
    yield "MSD makes no difference to the plain one", "+0.08", no_difference(*less("pb-msd", "pb-distance"))
    yield "With MSD, factors make no difference", "−0.15", no_difference(*less("pbf-msd", "pb-msd"))
    for family, kind, wer, per in (("pb", "plain", "+0.65", "+0.14"), ("pbf", "factored", "+0.82", "−0.08")):
        msd, distance = f"{family}-msd", f"{family}-distance"
        yield f"MSD lowers the {kind} system's WER", wer, above(distance, msd, "wer")
        yield f"MSD leaves the {kind} system's PER", per, no_difference(*less(msd, distance, "per"))
    for claim, figures in JUDGED_CLAIMS.values():
        yield claim, figures, untested("It needs judges: see Human evaluation, on a server")
