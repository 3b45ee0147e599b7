"""Measure the likely errors against MQM raters, and fit the weights of their clues.

The weights are fitted on every other rated document of WMT23 Chinese-English. The figures are from the
remaining documents, and from WMT23 English-German, on which nothing is fitted.
"""

import argparse
import gzip
import json
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from benchmarks.workloads import DATA
from translation.engine.findings import clues
from translation.engine.findings.company import Company
from translation.engine.findings.finding import Finder
from translation.engine.findings.linking import link_translations
from translation.engine.findings.settings import JOINT, KINDS, NEURAL, AlignerChoice
from translation.engine.findings.translations import DIGITS, LinkedTranslation, Words
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Corpus
from workbench.core.sentences import Sentence, sentences_of
from workbench.core.text import read_lines

REFERENCE = "refA"
MEANING = ("accuracy", "terminology", "locale", "non-translation")
# How the raters' categories start. They have none for a changed number, so any error of meaning confirms it.
CATEGORIES = {
    "missing": ("accuracy/omission",),
    "added": ("accuracy/addition",),
    "untranslated": ("accuracy/source language fragment",),
    "number": MEANING,
}
PENALTY = 3.0  # on the squared weights


class Error(NamedTuple):
    start: int
    end: int
    category: str
    in_source: bool


class Rated(NamedTuple):
    """A test set's rated lines. The reference comes last among the translations."""

    languages: tuple[str, str]
    source: list[Sentence]
    translations: dict[str, list[Sentence]]
    errors: dict[str, list[list[Error]]]  # by translation and line
    for_fitting: Array  # for each line

    @property
    def systems(self) -> list[str]:
        return list(self.translations)[:-1]

    def marked(self, name: str, side: str, categories: tuple[str, ...]) -> tuple[Array, Array]:
        """For each token of a side, and for each line: whether a rater marked one of these errors there."""
        tokens, lines = [], []
        sentences = self.source if side == "source" else self.translations[name]
        for sentence, errors in zip(sentences, self.errors[name], strict=True):
            errors = [error for error in errors if error.category.startswith(categories)]
            lines.append(bool(errors))
            spans = [error for error in errors if error.in_source == (side == "source")]
            tokens += [
                any(own.start < token.end and token.start < own.end for own in spans) for token in sentence
            ]
        return np.array(tokens), np.array(lines)


def chinese_english() -> Rated:
    """With each line's first rater."""
    folder, ratings = DATA / "wmt23-zh-en", defaultdict[str, dict[int, list[Error]]](dict)
    for path in sorted(folder.glob("human/*.rating.gz")):
        rows = Counter[str]()
        for name, rating, *_ in (line.split("\t") for line in read_lines(path)):
            if rating != "None":
                errors = json.loads(rating)["errors"]
                found = [
                    Error(own["start"], own["end"], own["category"], own["is_source_error"]) for own in errors
                ]
                ratings[name].setdefault(rows[name], found)
            rows[name] += 1
    paths = {path.stem: path for path in sorted(folder.glob("outputs/*"))} | {
        REFERENCE: folder / "reference.en"
    }
    rated = sorted(set.intersection(*(set(ratings[name]) for name in paths if name != REFERENCE)))

    def lines(path: Path) -> list[str]:
        return list(map(read_lines(path).__getitem__, rated))

    documents = [line.split("\t")[1] for line in lines(folder / "documents.tsv")]
    return Rated(
        ("zh", "en"),
        sentences_of(lines(folder / "source.zh"), "zh"),
        {name: sentences_of(lines(path), "en") for name, path in paths.items()},
        {name: [ratings[name].get(row, []) for row in rated] for name in paths},
        np.unique(documents, return_inverse=True)[1] % 2 == 0,
    )


def english_german() -> Rated:
    """Paragraphs, with the errors that any of their raters marked."""
    source, texts = dict[int, str](), defaultdict[str, dict[int, str]](dict)
    errors = defaultdict[tuple[str, int], list[Error]](list)
    with gzip.open(DATA / "human" / "mqm_2023_ende.tsv.gz", "rt", encoding="utf-8") as file:
        for name, _, _, number, _, *sides, category in (line.split("\t")[:8] for line in list(file)[1:]):
            for known, text in zip((source, texts[name]), sides, strict=True):
                known.setdefault(int(number), text.replace("<v>", "").replace("</v>", ""))
                if "<v>" in text and "</v>" in text:
                    span = text.index("<v>"), text.index("</v>") - len("<v>")
                    errors[name, int(number)].append(Error(*span, category.lower(), known is source))
    rows, names = sorted(source), sorted(texts, key=lambda name: name == REFERENCE)
    return Rated(
        ("en", "de"),
        sentences_of([source[row] for row in rows], "en"),
        {name: sentences_of([texts[name][row] for row in rows], "de") for name in names},
        {name: [errors[name, row] for row in rows] for name in names},
        np.zeros(len(rows), bool),
    )


def linked(rated: Rated, settings: AlignerChoice, keep: Path) -> tuple[Words, list[LinkedTranslation]]:
    """Links are dear, so they are kept."""

    def corpus(sentences: Sequence[Sentence]) -> Corpus:
        return Corpus.from_sentences(sentence.words for sentence in sentences)

    source = corpus(rated.source)
    folder = keep / "-".join((*rated.languages, aligner_name(settings)))
    if not folder.exists():
        named, began = [(name, corpus(own)) for name, own in rated.translations.items()], time.process_time()
        with store.writing_folder(folder) as draft:
            for number, own in enumerate(link_translations(source, named, rated.languages[1], settings)):
                store.save(draft / str(number), "links", {}, own.to_arrays())
        print(f"Linked {folder.name} in {time.process_time() - began:.0f} CPU seconds.")
    parts = (store.load(folder / str(number), "links")[1] for number in range(len(rated.translations)))
    return Words.of(source, rated.languages[0]), list(map(LinkedTranslation.from_arrays, parts))


def aligner_name(settings: AlignerChoice) -> str:
    return Path(settings.encoder).name if settings.method == NEURAL else JOINT


def companies(name: str, number: int, count: int) -> list[list[int]]:
    """Others to set a system among, when fitting the weights for a size of company."""
    others = [other for other in range(count) if other != number]
    chance = random.Random(number)
    if name == "alone":
        return [[]]
    if name == "one other":
        return [others[-1:], chance.sample(others, 1)]
    return [others, chance.sample(others, 3)]


def fit(
    rated: Rated, source: Words, translations: Sequence[LinkedTranslation], kind: str, size: str
) -> dict[str, float]:
    tables, labels, side = [], [], KINDS[kind].side
    for number, name in enumerate(rated.systems):
        words = source if side == "source" else translations[number].words
        wanted = (rated.for_fitting & translations[number].speaks)[words.rows]
        marked = rated.marked(name, side, CATEGORIES[kind])[0]
        for others in companies(size, number, len(translations)):
            found = clues.CLUES[kind](Company(source, [translations[own] for own in (number, *others)]), 0)
            tables.append(np.array(list(found.values()), float).T[wanted])
            labels.append(marked[wanted])
    weights = logistic_regression(np.concatenate(tables), np.concatenate(labels))
    return dict(zip(found, weights.round(2).tolist(), strict=True))


def logistic_regression(table: Array, labels: Array) -> Array:
    """By Newton's method. The first column is the bias, which bears no penalty."""
    weights, penalty = np.zeros(table.shape[1]), np.diag([0] + [PENALTY] * (table.shape[1] - 1))
    weights[0] = np.log(labels.mean())
    for step_size in (0.1, 0.2, 0.3, 0.5, 1, 1, 1, 1, 1):  # full steps overshoot at first
        chances = 1 / (1 + np.exp(-table @ weights))
        curvature = (table.T * (chances * (1 - chances))) @ table + penalty
        weights -= step_size * np.linalg.solve(curvature, table.T @ (chances - labels) + penalty @ weights)
    return weights


def area(scores: Array, labels: Array) -> float:
    """Under the ROC curve."""
    positives = labels.sum()
    wins = rankdata(scores)[labels].sum() - positives * (positives + 1) / 2
    return float(wins / positives / (len(labels) - positives))


def measure(rated: Rated, finders: Sequence[tuple[Finder, int]], lines: Array) -> Iterator[list[str]]:
    """A row of figures for each kind, on these lines. `finders` has each system's, with its number there."""
    for kind, (side, *_) in KINDS.items():
        parts = defaultdict[str, list[Array]](list)
        for name, (finder, number) in zip(rated.systems, finders, strict=True):
            marks = finder.findings(number)[kind]
            words, tokens = marks.words, lines[marks.words.rows]
            marked, marked_lines = rated.marked(name, side, CATEGORIES[kind])
            any_error = rated.marked(name, side, MEANING)[0]
            runs = [
                slice(start + run.start, start + run.stop)
                for row in np.flatnonzero(lines & (marks.counts > 0))
                for start in [words.tokens.offsets[row]]
                for run in marks.in_line(row)
            ]
            comparable = tokens & (words.in_script(DIGITS) if kind == "number" else words.is_word)
            for part, values in {
                "line scores": marks.line_scores[lines],
                "lengths": words.tokens.lengths[lines],
                "marked lines": marked_lines[lines],
                "scores": marks.scores[tokens],
                "marked": marked[tokens],
                "confirmed": [marked[run].any() for run in runs],
                "any error": [any_error[run].any() for run in runs],
                "chance": marked[comparable],
                "found": (marks.counts > 0)[lines & marked_lines],
            }.items():
                parts[part].append(np.array(values))
        whole = {part: np.concatenate(values) for part, values in parts.items()}
        areas = [("line scores", "marked lines"), ("lengths", "marked lines"), ("scores", "marked")]
        yield [
            kind,
            *(f"{area(whole[one], whole[other]):.3f}" if kind in clues.CLUES else "" for one, other in areas),
            str(len(whole["confirmed"])),
            *(
                f"{whole[part].mean():.1%}" if len(whole[part]) else ""
                for part in ("confirmed", "chance", "any error", "found")
            ),
        ]


def report(
    rated: Rated,
    source: Words,
    translations: Sequence[LinkedTranslation],
    settings: AlignerChoice,
    lines: Array,
) -> None:
    method, systems = settings.method, range(len(rated.systems))
    whole, without_reference = Finder(source, translations, method), Finder(source, translations[:-1], method)
    for company, finders in {
        "all": [(whole, number) for number in systems],
        "other outputs": [(without_reference, number) for number in systems],
        "reference": [(Finder(source, [translations[n], translations[-1]], method), 0) for n in systems],
        "none": [(Finder(source, [translations[n]], method), 0) for n in systems],
    }.items():
        for row in measure(rated, finders, lines):
            print("|", " | ".join(["-".join(rated.languages), aligner_name(settings), company, *row]), "|")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.likely_errors", description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=(NEURAL, JOINT), default=[NEURAL, JOINT])
    parser.add_argument("--encoder", default=AlignerChoice().encoder)
    parser.add_argument(
        "--fit", action="store_true", help="rewrite the weights, and report on their own half"
    )
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the links here for the next run")
    arguments = parser.parse_args()
    sets = [chinese_english()] if arguments.fit else [chinese_english(), english_german()]
    columns = "Pair, Aligner, Company, Kind, Lines, By length, Words, Findings, Confirmed, By chance, "
    columns += "In any error of meaning, Marked lines found"
    print("|", columns.replace(",", " |"), "|\n" + "|---" * (columns.count(",") + 1) + "|")
    with TemporaryDirectory() as scratch:
        for method in arguments.methods:
            settings = AlignerChoice(method, arguments.encoder)
            for rated in sets:
                source, translations = linked(rated, settings, arguments.keep or Path(scratch))
                if arguments.fit:
                    write_weights(method, rated, source, translations)
                report(rated, source, translations, settings, rated.for_fitting == arguments.fit)


def write_weights(
    method: str, rated: Rated, source: Words, translations: Sequence[LinkedTranslation]
) -> None:
    weights = clues.weights()  # changed in place, so that the report uses the new ones
    weights[method] = {
        kind: {size: fit(rated, source, translations, kind, size) for size in clues.COMPANIES}
        for kind in clues.CLUES
    }
    clues.WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
