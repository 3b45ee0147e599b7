"""Reading a study file and everything that it names."""

import difflib
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alignment.engine.formats.reading import LinkSettings
from alignment.engine.formats.sentences import read_gold
from alignment.engine.links import Gold
from translation.engine.evalset import EvalSet
from translation.engine.model import Factored, TrainingSide, Treebank
from translation.engine.studies.data import GOLD, SETS, HeldOut, StudyData, require_apart, sample_size
from translation.engine.studies.plan import Plan, make_plan
from translation.engine.studies.settings import TREEBANKS, StudySetup, applies
from workbench.core.corpus import Bitext, Corpus
from workbench.core.errors import InputError
from workbench.core.options import Settings, option
from workbench.core.progress import note
from workbench.core.tagging.conllu import read_treebank
from workbench.core.text import read_lines, read_parallel
from workbench.core.tokenising import lowercaser, tokenize_lines

MAX_FILES = 100
# For each key that names files: the fewest, the most, and what they are.
FILES = {
    "train": (2, 2, "the source and its translation"),
    **dict.fromkeys(SETS, (2, MAX_FILES, "the source, then one or more references")),
    **dict.fromkeys(GOLD, (3, 3, "the source, its translation and their links")),
    **dict.fromkeys(TREEBANKS, (1, MAX_FILES, "one or more CoNLL-U files")),
}
REQUIRED = ("design", "languages", "train", "mert", "test")
LANGUAGE = re.compile(r"[A-Za-z]{2,8}([-_][A-Za-z0-9]{1,8})*")
LINK_KEYS = {f"gold_{name}": name for name in LinkSettings.options()}


@dataclass(frozen=True)
class TextSettings(Settings):
    tokenized: bool = option(True, "Whether spaces part the tokens already. Gold pairs must be so anyway")
    lowercase: bool = option(False, "Put all text in lower case")
    encoding: str = option("utf-8", "Of the text files")


def read_study(path: Path) -> tuple[Plan, StudyData]:
    """Check a study file, then read its data. Its paths are relative to itself."""
    values = _parse(path)
    try:
        _check_keys(values)
        setup = StudySetup.pick(values | _fractions(values))
        files = _files(values, path.parent, setup.study.design)
        reader = _Reader(_languages(values["languages"]), TextSettings.pick(values))
        links = LinkSettings.pick({name: values.get(key) for key, name in LINK_KEYS.items()})
        plan = make_plan(setup, files)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if unused := [key for key in values if not applies(key, setup.study.design)]:
        note(f"The design {setup.study.design} does not use {', '.join(unused)}.")
    data = reader.data(files, links)
    sample_size(len(data.text), min(setup.study.parts))
    sources = {name: own.tokens.source for name, own in data.sets.items()}
    require_apart({**sources, **{name: gold.text.digest for name, gold in data.gold.items()}}, setup)
    return plan, data


def _parse(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(read_lines(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        remedy = 'Write lines such as train = ["train.es", "train.en"], with / between folders'
        raise InputError.at(path, None, f"this is not TOML: {error}", remedy) from error


def _check_keys(values: dict[str, Any]) -> None:
    known = ["languages", *FILES, *TextSettings.options(), *LINK_KEYS, *StudySetup.options()]
    for key in values:
        if key not in known:
            close = difflib.get_close_matches(key, known, n=1)
            remedy = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(known)}."
            raise InputError(f"There is no key {key!r}. {remedy}")
    if missing := [key for key in REQUIRED if key not in values]:
        raise InputError(f"It lacks {', '.join(missing)}. Every study needs {', '.join(REQUIRED)}.")


def _fractions(values: dict[str, Any]) -> dict[str, str]:
    """A list of numbers, as the text that a form would hold."""
    fractions = values.get("fractions", [])
    return {"fractions": " ".join(map(str, fractions)) if isinstance(fractions, list) else str(fractions)}


def _languages(codes: object) -> list[str]:
    if not isinstance(codes, list) or len(codes) != 2 or not all(_is_language(code) for code in codes):
        raise InputError(f'languages must be two codes, such as ["es", "en"], not {codes!r}.')
    return codes


def _is_language(code: object) -> bool:
    return isinstance(code, str) and bool(LANGUAGE.fullmatch(code))


def _files(values: dict[str, Any], folder: Path, design: str) -> dict[str, list[Path]]:
    found = {}
    for key, (fewest, most, what) in FILES.items():
        if key not in values or not applies(key, design):
            continue
        names = values[key] if isinstance(values[key], list) else [values[key]]
        if not fewest <= len(names) <= most or not all(isinstance(name, str) for name in names):
            raise InputError(f"{key} must be a list of file names: {what}.")
        found[key] = [folder / name for name in names]
        if absent := [file for file in found[key] if not file.is_file()]:
            raise InputError(f"{key} names {absent[0]}, which is no file. Paths start from the study file.")
    return found


@dataclass(frozen=True)
class _Reader:
    languages: Sequence[str]
    settings: TextSettings

    def data(self, files: dict[str, list[Path]], links: LinkSettings) -> StudyData:
        sets = {name: self._held_out(files[name]) for name in SETS if name in files}
        gold = {name: self._gold(files[name], links) for name in GOLD if name in files}
        train = read_parallel(files["train"], self.settings.encoding)
        source, target = (
            self._side(number, lines, files.get(TREEBANKS[number])) for number, lines in enumerate(train)
        )
        names = {key: ", ".join(file.name for file in own) for key, own in files.items()}
        data = StudyData(source, target, sets, gold, names)
        if not data.text.usable.any():
            raise InputError.at(files["train"][0], None, "no pair can be trained on", "Give parallel text")
        return data

    def _tokens(self, lines: Sequence[str], side: int) -> list[str]:
        language = self.languages[side]
        tokens = lines if self.settings.tokenized else tokenize_lines(lines, language)
        return list(map(lowercaser(language), tokens) if self.settings.lowercase else tokens)

    def _side(self, number: int, lines: Sequence[str], treebanks: Sequence[Path] | None) -> TrainingSide:
        side = TrainingSide(Factored(Corpus.from_lines(self._tokens(lines, number))), self.languages[number])
        if not treebanks:
            return side
        joined = []
        for file in treebanks:
            own = read_lines(file)
            read_treebank(own, str(file), side.language)  # so that a fault shows now, and not hours later
            joined += [*own, ""]
        return side._replace(treebank=Treebank(", ".join(file.name for file in treebanks), joined))

    def _held_out(self, files: Sequence[Path]) -> HeldOut:
        given = EvalSet.read(files, self.settings.encoding)
        tokens = EvalSet(
            self._tokens(given.source, 0), [self._tokens(lines, 1) for lines in given.references]
        )
        return HeldOut(tokens, given.references, self.settings.tokenized, self.settings.lowercase)

    def _gold(self, files: Sequence[Path], settings: LinkSettings) -> Gold:
        source, target, links = files
        gold = read_gold(source, target, links, settings, self.settings.encoding)
        if not gold.links.sure.any():
            raise InputError.at(links, None, "it holds no Sure link", "Give the gold links of these pairs")
        if not self.settings.lowercase:
            return gold
        lower_source, lower_target = map(lowercaser, self.languages)
        text = Bitext(gold.text.source.map_words(lower_source), gold.text.target.map_words(lower_target))
        return gold._replace(text=text)
