"""Moses's files: a whole system written out, the weights in a moses.ini, and n-best lists."""

import gzip
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from translation.engine.lm.arpa import arpa_lines
from translation.engine.lm.model import LanguageModel
from translation.engine.model import Hypotheses
from translation.engine.phrases.escaping import escape
from translation.engine.phrases.features import RARITY, REORDERING, TRANSLATION
from translation.engine.phrases.model import PhraseModel
from translation.engine.phrases.scoring import pair_counts, span_positions
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.errors import InputError
from workbench.core.progress import note, stage, steps
from workbench.core.text import read_lines

PHRASE_TABLE = "phrase-table.gz"
REORDERING_TABLE = "reordering-table.wbe-msd-bidirectional-fe.gz"
LANGUAGE_MODEL = "lm.arpa"
PHRASES_PER_CHUNK = 20_000

# Moses's feature functions, and the features that each one scores. Any other goes by its own name.
FUNCTIONS = {
    "LexicalReordering0": list(REORDERING),
    "Distortion0": ["distortion"],
    "LM0": ["lm"],
    "LM1": ["tag_lm"],
    "WordPenalty0": ["word_penalty"],
    "PhrasePenalty0": ["phrase_penalty"],
    "TranslationModel0": [*TRANSLATION, *RARITY],
}
COPY_FUNCTION = "UnknownWordPenalty0"


def nbest_lines(hypotheses: Hypotheses, names: Sequence[str], first: int = 0) -> Iterator[str]:
    """The lists of sentences numbered from `first`, whose features have these names."""
    functions = _functions(names)
    template = " ".join(
        f"{function}= " + " ".join(f"{{{names.index(name)}:g}}" for name in features)
        for function, features in functions.items()
    )
    words = _spell(_escaped(hypotheses.words.words), hypotheses.words.tokens, hypotheses.words.lengths)
    sentences = np.repeat(np.arange(len(hypotheses.lists) - 1) + first, np.diff(hypotheses.lists)).tolist()
    rows = zip(sentences, words, (hypotheses.features + 0).tolist(), hypotheses.scores.tolist(), strict=True)
    return (
        f"{number} ||| {text} ||| {template.format(*row)} ||| {score:g}" for number, text, row, score in rows
    )


def read_weights(path: Path | str, names: Sequence[str]) -> dict[str, float]:
    """The weights of these features in a moses.ini. The count features get 0 if it has only Moses's four."""
    return parse_weights(read_lines(path), path, names)


def parse_weights(lines: Sequence[str], path: Path | str, names: Sequence[str]) -> dict[str, float]:
    """Like `read_weights`, from the file's lines. `path` is for messages."""
    functions, weights = _functions(names), dict.fromkeys(names, 0.0)
    missing = dict(functions)
    for number, function, values in _weight_lines(lines, path):
        if function == COPY_FUNCTION:
            if values != [1]:
                note(f"{path}, line {number}: the weight of {COPY_FUNCTION} stays 1.")
            continue
        if function not in functions:
            remedy = f"Give weights for {', '.join(functions)} only"
            raise InputError.at(path, number, f"this system has no feature {function}", remedy)
        features = functions[function]
        if len(values) not in (len(features), sum(name not in RARITY for name in features)):
            cause = f"{function} has {len(values)} weights, but this system has {len(features)}"
            raise InputError.at(path, number, cause, f"Give those of {', '.join(features)}")
        weights |= zip(features, values, strict=False)
        missing.pop(function, None)
    if missing:
        remedy = "Give the moses.ini of a system of the same kind, with its [weight] section"
        raise InputError.at(path, None, f"it has no weights for {', '.join(missing)}", remedy)
    return weights


def _functions(names: Sequence[str]) -> dict[str, list[str]]:
    known = {function: [name for name in own if name in names] for function, own in FUNCTIONS.items()}
    others = {name: [name] for name in names if not any(name in own for own in known.values())}
    return {function: own for function, own in known.items() if own} | others


def _weight_lines(lines: Sequence[str], path: Path | str) -> Iterator[tuple[int, str, list[float]]]:
    """The line number, function and weights of each line in the [weight] section."""
    section = ""
    for number, whole in enumerate(lines, 1):
        line = whole.partition("#")[0].strip()
        if line.startswith("["):
            section = line
        elif line and section == "[weight]":
            function, _, numbers = line.partition("=")
            try:
                values = [float(value) for value in numbers.split()]
            except ValueError:
                values = []
            if not values or not all(math.isfinite(value) and abs(value) < 1e6 for value in values):
                cause = "this is not a feature's name with its weights"
                raise InputError.at(
                    path, number, cause, "Write it like `LM0= 0.5`, with numbers under a million"
                )
            yield number, function.strip(), values


def export_system(model: PhraseModel, weights: Mapping[str, float], folder: Path) -> None:
    """Write the tables, the language model and a moses.ini that names them relative to `folder`."""
    if model.settings.factored:
        raise InputError("Moses cannot run this factored system's rule for rare words. Export a pb system.")
    (folder / "moses.ini").write_text(_configuration(model, weights), encoding="utf-8", newline="\n")
    with stage("Writing the language model", 0.1), (folder / LANGUAGE_MODEL).open("wb") as file:
        file.writelines(f"{line}\n".encode() for line in arpa_lines(_for_kenlm(model.lm)))
    names = [PHRASE_TABLE, REORDERING_TABLE] if model.settings.lexicalised else [PHRASE_TABLE]
    words = _escaped(model.surface.source.words), _escaped(model.surface.target.words)
    phrases = np.flatnonzero(np.diff(model.surface.table.offsets))
    with stage("Writing the tables", 0.9):
        for start in steps(range(0, len(phrases) + 1, PHRASES_PER_CHUNK)):
            tables = _table_lines(model, phrases[start : start + PHRASES_PER_CHUNK], *words)
            for name, lines in zip(names, tables, strict=False):
                with gzip.open(folder / name, "ab", compresslevel=1) as table:
                    table.write("".join(lines).encode())


def _for_kenlm(lm: LanguageModel) -> LanguageModel:
    """The model with escaped words. KenLM refuses unigrams alone, but takes an empty list of bigrams."""
    automaton = lm.automaton._replace(order=max(2, lm.order))
    return replace(lm, automaton=automaton, words=[escape(word) for word in lm.words])


def _configuration(model: PhraseModel, weights: Mapping[str, float]) -> str:
    settings, functions, factors = model.settings, _functions(list(weights)), "input-factor=0 output-factor=0"
    features = [
        "UnknownWordPenalty",
        "WordPenalty",
        "PhrasePenalty",
        f"PhraseDictionaryMemory name=TranslationModel0 num-features={len(functions['TranslationModel0'])} "
        f"path={PHRASE_TABLE} {factors} table-limit={settings.table_limit}",
        "Distortion",
        f"KENLM name=LM0 factor=0 path={LANGUAGE_MODEL} order={model.lm.order}",
    ]
    if settings.lexicalised:
        features.append(
            "LexicalReordering name=LexicalReordering0 num-features=6 type=wbe-msd-bidirectional-fe-allff "
            f"{factors} path={REORDERING_TABLE}"
        )
    values = [
        f"{function}= {' '.join(repr(weights[name]) for name in own)}" for function, own in functions.items()
    ]
    sections = {
        "input-factors": ["0"],
        "mapping": ["0 T 0"],
        "distortion-limit": [str(settings.distortion_limit)],
        "max-phrase-length": [str(settings.max_phrase_length)],
        "feature": features,
        "weight": [f"{COPY_FUNCTION}= 1", *values],
    }
    return "\n".join("\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items())


def _table_lines(
    model: PhraseModel, phrases: Array, source_words: Array, target_words: Array
) -> list[Iterator[str]]:
    """The phrase table's and the reordering table's lines for these source phrases."""
    step = model.surface
    found = step.look_up(phrases, model.settings)
    entries = step.table.entries.take(found.units)
    source_tokens = step.source.tokens[span_positions(entries["source"], entries["source_length"])]
    sources = _spell(source_words, source_tokens, entries["source_length"])
    targets = _spell(target_words, found.words, found.lengths)
    counts = pair_counts(step.table, entries)
    target_counts = step.table.target_counts[step.table.target_numbers(entries)]
    totals = target_counts, np.bincount(found.phrases, counts).astype(int)[found.phrases], counts
    scores = [np.exp(column, dtype=np.float64) for column in found.scores.values()]
    phrase_line = f"%s ||| %s ||| {' '.join(['%g'] * len(scores))} ||| %s ||| %d %d %d ||| |||\n"
    columns = [*map(np.ndarray.tolist, scores), _inner_links(model, entries), *map(np.ndarray.tolist, totals)]
    orientations = [" ".join(map("{:g}".format, row)) for row in np.exp(found.reordering).tolist()]
    return [
        (phrase_line % row for row in zip(sources, targets, *columns, strict=True)),
        map(
            "{} ||| {} ||| {}\n".format,
            sources,
            targets,
            map(orientations.__getitem__, found.tallies.tolist()),
        ),
    ]


def _inner_links(model: PhraseModel, entries: Array) -> list[str]:
    table, lengths = model.surface.table, entries["target_length"]
    targets = span_positions(entries["target"], lengths)
    fertility = table.link_offsets[targets + 1] - table.link_offsets[targets]
    counts = np.diff(offsets_of(fertility)[offsets_of(lengths)])
    sources = table.link_sources[span_positions(table.link_offsets[targets], fertility)]
    starts = table.link_sources[table.link_offsets[entries["target"]]] - entries["first_link"]
    cells = (sources - starts.repeat(counts)) * table.longest
    cells += targets.repeat(fertility) - entries["target"].repeat(counts)
    names = [f"{source}-{target}" for source in range(table.longest) for target in range(table.longest)]
    return _spell(np.array(names, object), cells, counts)


def _escaped(words: Sequence[str]) -> Array:
    return np.array([escape(word) for word in words], object)


def _spell(words: Array, tokens: Array, lengths: Array) -> list[str]:
    spelled = words[tokens].tolist()
    return [" ".join(spelled[start:stop]) for start, stop in pairwise(offsets_of(lengths).tolist())]
