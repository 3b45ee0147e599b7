"""The options that a system had for one phrase or tuple of a translation, scored in its place."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from translation.engine.analysis.causes import UnitOption
from translation.engine.analysis.differences import Tokens, places_of
from translation.engine.lm.automaton import score_sentences
from translation.engine.lm.model import LanguageModel
from translation.engine.model import Factored
from translation.engine.phrases.extraction import DISCONTINUOUS, MONOTONE, SWAP
from translation.engine.phrases.features import CONTEXTUAL, FORWARD, REORDERING
from translation.engine.phrases.model import PhraseModel
from translation.engine.search.derivations import Unit
from translation.engine.search.trie import ROOT, extend
from translation.engine.system import System
from translation.engine.tuples.decoder import TUPLE_FEATURES
from translation.engine.tuples.model import TupleModel
from workbench.core.compute.arrays import Array, offsets_of, row_numbers
from workbench.core.corpus import Corpus

SCORED = 200  # options of one source side that the language model scores
KEPT = 20  # of those, for each source side
MAX_PART = 7  # source words
UNKNOWN_TAG = ""  # of a word that a tuple system copied


class UsedUnit(NamedTuple):
    """One unit of a translated sentence."""

    source: Factored  # the sentence alone, as the system was given it
    units: Sequence[Unit]
    at: int

    @property
    def unit(self) -> Unit:
        return self.units[self.at]


class _Stream(NamedTuple):
    """What one language model reads: words, or their tags."""

    lm: LanguageModel
    units: Sequence[list[str]]  # of each unit of the sentence
    options: Corpus  # of each translation on offer

    def score(self, at: int, rows: Array) -> Array:
        """The whole sentence's score with each of these translations in the place of one unit."""
        before, after = (list(chain(*units)) for units in (self.units[:at], self.units[at + 1 :]))
        sentences = ([*before, *self.options.sentence(row), *after] for row in rows)
        return self.lm.score(Corpus.from_sentences(sentences))


class _Side(NamedTuple):
    """All translations of one source side, a row for each."""

    source: list[str]
    numbers: Array
    rows: Array  # in `target`, and in each stream's `options`
    target: Corpus
    features: Mapping[str, Array]
    streams: Mapping[str, _Stream]  # by feature


def options_at(system: System, place: UsedUnit, expected: Tokens = ()) -> list[UnitOption]:
    """The best options for the unit's source words and for each part of them, best first.

    The unit itself and the best options with the `expected` words are among them, however they rank. A whole
    option's score holds all that changes when it takes the unit's place.
    """
    if place.unit.copied:
        return []
    model = system.model
    assert isinstance(model, PhraseModel | TupleModel)
    sides = (
        _phrase_sides(system, model, place)
        if isinstance(model, PhraseModel)
        else _tuple_sides(system, model, place)
    )
    options = [found for side in sides for found in _best(system, side, place, expected)]
    return sorted(options, key=lambda option: (not option.whole, -option.score))


def _best(system: System, side: _Side, place: UsedUnit, expected: Tokens) -> list[UnitOption]:
    scores = sum(system.weights[name] * column for name, column in side.features.items())
    ranked = np.argsort(-np.asarray(scores), kind="stable")
    wanted = ranked[_holding(side.target.select(side.rows).compact(), expected)[ranked]][:KEPT]
    rows = np.unique(
        np.concatenate((ranked[:SCORED], wanted, np.flatnonzero(side.numbers == place.unit.number)))
    )
    targets = [side.target.sentence(row) for row in side.rows[rows]]
    features = {name: column[rows] for name, column in side.features.items()}
    features |= {name: stream.score(place.at, side.rows[rows]) for name, stream in side.streams.items()}
    totals = np.sum([system.weights[name] * column for name, column in features.items()], axis=0)
    whole, options = len(side.source) == len(place.unit.source), []
    for rank, index in enumerate(np.argsort(-totals, kind="stable").tolist()):
        number, target = int(side.numbers[rows[index]]), targets[index]
        if rank < KEPT or number == place.unit.number or (expected and places_of(expected, target)):
            own = {name: float(column[index]) for name, column in features.items()}
            options.append(UnitOption(number, side.source, target, own, float(totals[index]), whole))
    return options


def _holding(text: Corpus, words: Tokens) -> Array:
    """Which rows have all of the words, if there are any."""
    holding = np.full(len(text), bool(words))
    for word in words:
        holding &= np.bincount(row_numbers(text.offsets)[text.positions_of(word)], minlength=len(text)) > 0
    return holding


def _phrase_sides(system: System, model: PhraseModel, place: UsedUnit) -> Iterator[_Side]:
    read, source = _source_to_look_up(system, place)
    phrases, found, vocabulary = model.candidates(source)
    target = Corpus(found.words, offsets_of(found.lengths), vocabulary)
    features = {name: found.score(name) for name in system.weights if name not in CONTEXTUAL}
    scores = np.sum([system.weights[name] * column for name, column in features.items()], axis=0)

    def rows_of(positions: Sequence[int]) -> Array:
        return np.flatnonzero(found.phrases == phrases.spans[len(positions) - 1, positions[0] - read[0]])

    def row_of(unit: Unit) -> int:
        """A lemma can give one form under several tags. The likeliest stands for them."""
        rows = rows_of(unit.positions)
        spelled = (
            row for row in rows[found.units[rows] == unit.number] if target.sentence(row) == unit.target
        )
        return max(spelled, key=scores.__getitem__)

    streams = {"lm": _Stream(system.lm, [unit.target for unit in place.units], target)}
    if system.tag_lm and model.lemma_path:
        tags = Corpus(found.tags, target.offsets, model.lemma_path.tags.target.words)
        streams["tag_lm"] = _Stream(
            system.tag_lm, [tags.sentence(row_of(unit)) for unit in place.units], tags
        )
    if system.settings.lexicalised:
        for column in _orientations(place):
            features[list(REORDERING)[column]] = found.reordering[found.tallies, column]
    for start, stop in combinations(range(len(place.unit.source) + 1), 2):
        rows = rows_of(place.unit.positions[start:stop])
        if len(rows := rows[found.units[rows] >= 0]):
            own = {name: column[rows] for name, column in features.items()}
            yield _Side(place.unit.source[start:stop], found.units[rows], rows, target, own, streams)


def _source_to_look_up(system: System, place: UsedUnit) -> tuple[list[int], Factored]:
    """Positions and their text: the unit's, or the sentence's if the other units' tags are needed."""
    positions = list(range(len(place.source.words.tokens))) if system.tag_lm else place.unit.positions
    sentence, bounds = system.source.prepare(place.source, system.settings), offsets_of([len(positions)])
    return positions, Factored._make(
        side and Corpus(side.tokens[positions], bounds, side.words) for side in sentence
    )


def _orientations(place: UsedUnit) -> Iterator[int]:
    """The unit's columns of REORDERING: towards the phrase before it, and towards any after it."""
    spans = [range(-1, 0), *(range(unit.positions[0], unit.positions[-1] + 1) for unit in place.units)]
    pairs = zip(spans[place.at :], spans[place.at + 1 :], (0, FORWARD), strict=False)
    for earlier, later, first_column in pairs:
        swapped = SWAP if later.stop == earlier.start else DISCONTINUOUS
        yield first_column + (MONOTONE if later.start == earlier.stop else swapped)


def _tuple_sides(system: System, model: TupleModel, place: UsedUnit) -> Iterator[_Side]:
    table, unit = model.scorers.table, place.unit
    ids = table.source.ids(unit.number)
    streams = {"language_model": _Stream(system.lm, [own.target for own in place.units], table.target)}
    if system.tag_lm and table.tags is not None:
        tags = [[UNKNOWN_TAG] if own.copied else table.tags.sentence(own.number) for own in place.units]
        streams["tag_model"] = _Stream(system.tag_lm, tags, table.tags)
    for start, stop in combinations(range(len(ids) + 1), 2):
        if MAX_PART < stop - start < len(ids):
            continue
        side = np.array([ROOT])
        for position in range(start, stop):
            side = extend(table.trie, side, ids[position : position + 1])
            if side[0] < 0:
                break
        if side[0] >= 0 and len(rows := np.arange(*table.sides[side[0] : side[0] + 2])):
            features = dict(zip(TUPLE_FEATURES, model.scorers.tuple_features(rows).T, strict=True))
            features = {"tuple_model": _tuple_scores(model, place, rows), **features}
            yield _Side(unit.source[start:stop], rows, rows, table.target, features, streams)


def _tuple_scores(model: TupleModel, place: UsedUnit, rows: Array) -> Array:
    """The tuple model's score of the whole sentence with each of these tuples in the unit's place."""
    table = model.scorers.table
    ids = [table.ngrams.unknown if unit.copied else table.ids[unit.number] for unit in place.units]
    sentences = np.tile(np.array(ids, np.int32), (len(rows), 1))
    sentences[:, place.at] = table.ids[rows]
    scores = np.zeros(len(rows))
    score_sentences(table.ngrams, sentences.ravel(), offsets_of([len(ids)] * len(rows)), scores)
    return scores
