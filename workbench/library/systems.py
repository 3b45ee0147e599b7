"""Building and running translation systems."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from alignment.engine.methods import align
from alignment.engine.settings import AlignSettings
from translation.engine.evalset import EvalSet
from translation.engine.model import Factored
from translation.engine.recipes import build_system
from translation.engine.settings import SystemSettings
from translation.engine.system import System
from translation.engine.training import TrainingText
from workbench.library.arguments import (
    GivenPairs,
    Languages,
    PathLike,
    Sentences,
    calling,
    checked_settings,
    file_at,
    language_codes,
    lines_of,
    path_of,
    text_of,
)
from workbench.library.html_tables import SHOWN_ROWS, html_table
from workbench.library.link_arguments import GivenLinks, links_of
from workbench.library.tuning import eval_set_of


class Translations(list[str]):
    """A translation for each of the `source` sentences."""

    def __init__(self, translations: Sequence[str], source: Sequence[str]) -> None:
        super().__init__(translations)
        self.source = source

    def to_records(self) -> list[dict[str, str]]:
        return [
            {"source": source, "translation": own} for source, own in zip(self.source, self, strict=False)
        ]

    def _repr_html_(self) -> str:
        return html_table(self.to_records()[:SHOWN_ROWS], len(self))


@dataclass(frozen=True, repr=False)
class TrainedSystem:
    engine: System
    raw: bool  # whether `translate` takes and gives raw text by default

    def translate(
        self, sentences: Sentences, *, raw: bool | None = None, threads: int | None = None
    ) -> Translations:
        """Translate sentences, or a file of them. They are raw if the system was given its languages."""
        with calling(threads):
            lines = lines_of(sentences, "sentences")
            if self.raw if raw is None else raw:
                return Translations(self.engine.translate_raw(lines)[0], lines)
            found = self.engine.translate(Factored(text_of(lines, "sentences").corpus))
            return Translations(list(found.target.lines()), lines)

    def save(self, folder: PathLike) -> None:
        """Store it in a new folder, for `open_system` and for `workbench translate`."""
        self.engine.save(path_of(folder, "folder"))

    def __repr__(self) -> str:
        return f"<TrainedSystem: {self.engine.settings.system}>"

    def to_records(self) -> list[dict[str, Any]]:
        """Each feature's weight."""
        return [{"feature": name, "weight": float(weight)} for name, weight in self.engine.weights.items()]

    def _repr_html_(self) -> str:
        return f"<p>A {self.engine.settings.system} system</p>{html_table(self.to_records())}"


def train(
    source: Sentences,
    target: Sentences,
    links: GivenLinks | None = None,
    *,
    languages: Languages | None = None,
    system: str = "pb-msd",
    mert: Sequence[Sentences] | None = None,
    monolingual: Sentences | None = None,
    threads: int | None = None,
    **settings: Any,
) -> TrainedSystem:
    """Build a phrase-based or n-gram-based translation system.

    source, target, languages: the training text, as for `align`.
    links: a result of `align` for that text, or a file of links. By default `align` makes them.
    system: its kind, such as "pb-msd" or "nb-graph".
    mert: (source, reference, ...) to tune the system's weights on. Without it they keep their defaults.
    monolingual: more target text for the language model.
    settings: the options of `workbench train`, such as `lm_order=5`.
    """
    with calling(threads):
        settings = checked_settings(settings, SystemSettings.options(), "train")
        chosen, codes = SystemSettings.pick({"system": system, **settings}), language_codes(languages)
        bitext = GivenPairs.of(source, target, languages).bitext
        tuning_set: EvalSet | None = eval_set_of(mert, "mert", codes)
        text = TrainingText.of(bitext, codes)
        if monolingual is not None:
            text = text._replace(monolingual=text_of(monolingual, "monolingual", codes[1]).corpus)
        found = align(bitext, AlignSettings()).links if links is None else links_of(links, "links", bitext)
        return TrainedSystem(build_system(text, found, chosen, mert=tuning_set), raw=languages is not None)


def open_system(folder: PathLike) -> TrainedSystem:
    """A system that `save` or `workbench train` stored."""
    system = System.open(file_at(folder, "folder"))
    return TrainedSystem(system, raw=bool(system.source.language))
