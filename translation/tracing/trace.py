"""From a word of a system's output to its phrase or tuple, that one's rivals, and its training pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from alignment.browser.concordance import Concordance
from alignment.engine.links import Links
from translation.engine.analysis.causes import Cause, Goal, UnitOption, cause_of
from translation.engine.analysis.differences import Tokens, counterparts
from translation.engine.analysis.origins import Origin, connections, extractions, occurrences, starts_of
from translation.engine.evalset import EvalSet
from translation.engine.model import Factored
from translation.engine.search.derivations import Unit
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output
from translation.systems.engine_inputs import eval_set
from translation.systems.models import ProjectSystem
from translation.systems.translating import open_system
from workbench.core.corpus import Bitext, Corpus
from workbench.core.errors import InputError
from workbench.core.text import split_tokens
from workbench.core.tokenising import tokenize_lines

if TYPE_CHECKING:
    from translation.engine.system import System

MAX_PAIRS = 50
SENT_PAIRS = 20  # of those, to a campaign, by default
SHOWN_RIVALS = 8
SAMPLED_PAIRS = 2000  # in which a reference word's links are counted


@dataclass(frozen=True, eq=False)
class Trace:
    """`word` counts from 0 in the `side` of the line as pages show it: its output, source or reference."""

    output: Output
    row: int
    side: str
    word: int
    asked_for: Tokens = ()  # what the words should have been, if the reference is no guide
    pairs_of: str = "unit"  # or "better" for the best better option's, or "source" for any with its source

    @cached_property
    def system(self) -> ProjectSystem:
        self.output.require_ready()
        if self.output.system is None:
            raise InputError(
                f"“{self.output}” was uploaded, so it has no model to trace. "
                "Link its test set's outputs, and trace its words there."
            )
        return self.output.system

    @cached_property
    def _engine(self) -> "System":
        return open_system(self.system.model_folder)

    @cached_property
    def units(self) -> list[Unit]:
        assert self.system and self.output.derivations
        return self.output.derivations.as_modelled().row(self.row)

    @cached_property
    def sides(self) -> dict[str, list[str]]:
        return shown_sides(Comparison(self.output.test_set), self.output, self.row)

    @cached_property
    def _references(self) -> list[list[str]]:
        """In the tokens of the training text, as the model's options are."""
        lines = Corpus.from_lines(reference[self.row] for reference in self._test_set.references)
        cased = self._engine.target.truecased(lines)
        return [cased.sentence(number) for number in range(len(cased))]

    @cached_property
    def _test_set(self) -> EvalSet:
        return eval_set(self.output.test_set, self._engine.source.tokeniser)

    @cached_property
    def expected(self) -> Tokens:
        if self.asked_for:
            return self._as_trained(self.asked_for)
        return [self._reference_word] if self.side == "reference" else []

    def _as_trained(self, typed: Tokens) -> list[str]:
        """People type “can't”. A word that the training text lacks is tokenised, if it has the pieces."""
        known, tokens = set(map(str.casefold, self._training.target.words)), []
        for word in typed:
            pieces = [word]
            if word.casefold() not in known:
                pieces = split_tokens(
                    *tokenize_lines(
                        [word], self._engine.target.language, version=self._engine.target.tokeniser
                    )
                )
            tokens += pieces if known.issuperset(map(str.casefold, pieces)) else [word]
        return tokens

    @cached_property
    def _reference_word(self) -> str:
        reference = next(filter(None, self._references))
        return reference[counterparts(self.sides["reference"], reference)[self.word]]

    @cached_property
    def at(self) -> int:
        """Which of the units is traced."""
        units, shown = self.units, self.sides[self.side]
        if not units or self.word >= len(shown):
            raise InputError(
                f"The {self.side} of line {self.row + 1} has no word {self.word + 1} that the system made or "
                "read. Choose a word on the output's page."
            )
        if self.side == "output":
            return self._makers[self.word]
        position = self.word if self.side == "source" else self._linked_position
        if position is None:
            position = self._position_across
        return next(number for number, unit in enumerate(units) if self._read[position] in unit.positions)

    @cached_property
    def _read(self) -> Sequence[int]:
        """The system's position for each source token that pages show. It may cut text otherwise."""
        assert self.output.derivations
        shown, read = self.sides["source"], self.output.derivations.source.sentence(self.row)
        return range(len(read)) if len(shown) == len(read) else counterparts(shown, read)

    @cached_property
    def _written(self) -> list[str]:
        return [word for unit in self.units for word in unit.target]

    @cached_property
    def _makers(self) -> list[int]:
        """The unit behind each token that pages show of the output."""
        makers = [number for number, unit in enumerate(self.units) for _ in unit.target]
        return [makers[place] for place in counterparts(self.sides["output"], self._written)]

    @cached_property
    def marked(self) -> dict[str, list[int]]:
        """The traced tokens of each side."""
        return {
            "source": [place for place, own in enumerate(self._read) if own in self.unit.positions],
            "reference": [self.word] if self.side == "reference" else [],
            "output": [place for place, maker in enumerate(self._makers) if maker == self.at],
        }

    @property
    def unit(self) -> Unit:
        return self.units[self.at]

    @cached_property
    def _linked_position(self) -> int | None:
        """The source word of the line that training links most often to the reference word, if any."""
        text, word = self._training, self._reference_word
        rows = np.unique(text.target.rows_of(text.target.positions_of(word)))[:SAMPLED_PAIRS]
        partners = Concordance(text.select(rows), self._links.select(rows), word, "target").partners
        words = [text.source.words[partner].casefold() for partner in partners.tolist()] + [word.casefold()]
        counts = [words.count(own.casefold()) for own in self.sides["source"]]
        best = max(range(len(counts)), key=lambda place: (counts[place], -abs(place - self._position_across)))
        return best if counts[best] else None

    @property
    def _position_across(self) -> int:
        """The source position that is as far into its sentence as the reference word."""
        return self.word * len(self.sides["source"]) // len(self.sides["reference"])

    @cached_property
    def _training(self) -> Bitext:
        """In the case that the system's tables have."""
        text, system = self.system.alignment.corpus.text.bitext, self._engine
        if not system.source.truecaser and not system.target.truecaser:
            return text
        return Bitext(system.source.truecased(text.source), system.target.truecased(text.target))

    @property
    def _links(self) -> Links:
        return self.system.alignment.links

    @cached_property
    def options(self) -> list[UnitOption]:
        from translation.engine.analysis.rivals import UsedUnit, options_at

        text = self._engine.source.text_of(self._test_set)
        sentence = Factored._make(factor and factor.select([self.row]) for factor in text)
        return options_at(self._engine, UsedUnit(sentence, self.units, self.at), self.expected)

    @cached_property
    def _goal(self) -> Goal:
        return Goal(self.units, self.at, self._references, self.expected)

    @cached_property
    def better(self) -> list[UnitOption]:
        return list(filter(self._goal.prefers, self.options))

    @property
    def cause(self) -> Cause:
        seen = self.unit.copied and len(starts_of(self._training.source, self.unit.source)) > 0
        return cause_of(self.unit, seen, self.better)

    @property
    def other_cases(self) -> list[str]:
        """How the training text spells an unknown word, if it has it in another case."""
        if self.cause != Cause.UNKNOWN:
            return []
        source, wanted = self._training.source, " ".join(self.unit.source)
        return [source.words[word] for word in np.unique(source.tokens[source.positions_of(wanted)])]

    @cached_property
    def origins(self) -> list[Origin]:
        """The first MAX_PAIRS of the training pairs that `pairs_of` asks for."""
        if self.unit.copied or self.pairs_of == "source":
            return occurrences(self._training, self._links, self.unit.source, MAX_PAIRS)
        if self.pairs_of == "better" and not self.better:
            return []
        model: Any = self._engine.model
        entry = model.describe((self.better[0] if self.pairs_of == "better" else self.unit).number)
        text = self._training
        if entry.get("factor") == "lemmas":
            text = Bitext(model.lemma_path.lemmas.source, model.lemma_path.lemmas.target)
        asked = text, self._links, entry["source"], entry["target"], MAX_PAIRS
        return extractions(*asked) or connections(*asked)

    def report(self) -> dict[str, Any]:
        """Everything but the training pairs, as JSON."""
        unit = self.unit
        chosen = next(
            (own for own in self.options if (own.number, own.target) == (unit.number, unit.target)), None
        )
        shown = [option for option in self.options if option.whole][:SHOWN_RIVALS] + self.better[
            :SHOWN_RIVALS
        ]
        return {
            "line": self.row + 1,
            **self.sides,
            "marked": self.marked,
            "units": [own._asdict() for own in self.units],
            "unit": self.at,
            "guessed": self.side == "reference" and self._linked_position is None,
            "cause": self.cause,
            "other_cases": self.other_cases,
            "expected": list(self.expected),
            "as_expected": self._goal.is_met,
            "weights": {name: self._engine.weights[name] for name in (chosen.features if chosen else ())},
            "options": [self._describe(own, chosen) for own in self.options if own is chosen or own in shown],
        }

    def _describe(self, option: UnitOption, chosen: UnitOption | None) -> dict[str, Any]:
        entry = self._engine.model.describe(option.number)
        return {
            **option._asdict(),
            "count": entry["count"],
            "by_lemma": entry.get("factor") == "lemmas",
            "chosen": option is chosen,
            "better": option in self.better,
            "margin": option.score - chosen.score if chosen and option.whole else None,
        }

    def pair(self, origin: Origin) -> dict[str, Any]:
        """A training pair as the alignment browser draws it, with the unit's words and links marked."""
        links = [
            {"source": i, "target": j, "kind": "first" if i in origin.source else "sure", "confidence": None}
            for i, j, _ in self._links.row(origin.row)
        ]
        source, target = (side.sentence(origin.row) for side in self.system.alignment.corpus.text.sides[:2])
        marked = {"source": origin.source, "target": origin.target}
        return {"line": origin.row + 1, "source": source, "target": target, "links": links, "marked": marked}


def warm_up(system: ProjectSystem) -> None:
    """Load the system and the kernel that traces call, which takes a process longer than a trace does."""
    system.require_ready()
    open_system(system.model_folder).lm.score(Corpus.from_lines(["1"]))


def shown_sides(comparison: Comparison, output: Output, row: int) -> dict[str, list[str]]:
    """The tokens that a trace's `word` counts. The reference is the first that is not empty."""
    return {
        "source": comparison.source(row),
        "reference": next(filter(None, comparison.references(row)), []),
        "output": comparison.tokens(output, [row])[0],
    }
