"""Moses's files: a whole system written out, the weights in a moses.ini, and n-best lists."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from translation.engine.lm.arpa import arpa_lines
from translation.engine.lm.model import LanguageModel
from translation.engine.model import Hypotheses
from translation.engine.phrases.escaping import escape
from translation.engine.phrases.features import RARITY, REORDERING, TRANSLATION
from translation.engine.phrases.model import PhraseModel
from workbench.core.compute.threads import run_both
from workbench.core.errors import InputError
from workbench.core.progress import note, stage
from workbench.core.text import read_lines

PHRASE_TABLE = "phrase-table.gz"
REORDERING_TABLE = "reordering-table.wbe-msd-bidirectional-fe.gz"
LANGUAGE_MODEL = "lm.arpa"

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
    words = replace(hypotheses.words, words=[escape(word) for word in hypotheses.words.words]).lines()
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
    from translation.engine.phrases.table_files import write_tables  # only an export needs its kernels

    if model.settings.factored:
        raise InputError("Moses cannot run this factored system's rule for rare words. Export a pb system.")
    (folder / "moses.ini").write_text(_configuration(model, weights), encoding="utf-8", newline="\n")
    names = [PHRASE_TABLE, REORDERING_TABLE] if model.settings.lexicalised else [PHRASE_TABLE]
    with stage("Writing the tables and the language model", 1):
        run_both(
            partial(write_tables, model, [folder / name for name in names]),
            partial(_write_language_model, model.lm, folder / LANGUAGE_MODEL),
        )


def _write_language_model(lm: LanguageModel, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in arpa_lines(_for_kenlm(lm)))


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
