"""What an aligner says of itself, what it is given, and what it gives back. Nothing here loads numba."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from alignment.engine.links import Gold, Links
from alignment.engine.scores import Scores
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext
from workbench.core.options import Option, Settings, option

THRESHOLD = 0.5
BOTH, FORWARD_ONLY, REVERSE_ONLY = "both", "forward", "reverse"


def threshold_option(default: float = THRESHOLD) -> float:
    """The `threshold` field of a method's settings."""
    text = "A higher one gives fewer and surer links. If none is given, tuned weights keep their own"
    return option(default, text, low=0.001, high=0.999)


def direction_option() -> str:
    """The `direction` field of a method that has two."""
    text = "forward gives each target word at most one link, and reverse each source word"
    return option(BOTH, text, choices=(BOTH, FORWARD_ONLY, REVERSE_ONLY))


class SavedModel(Protocol):
    """A trained aligner. Its class also has `load(folder)`."""

    def save(self, folder: Path) -> None: ...


class Tuned(Protocol):
    """What a weights file holds."""

    @property
    def method(self) -> str: ...

    def record(self) -> dict[str, Any]:
        """The file's JSON."""

    def overridden(self, chosen: Mapping[str, Any]) -> "Tuned":
        """These weights with the settings that the user gave in place of their own."""

    def require_extra(self, given: bool) -> None:
        """Refuse extra links that these weights ignore, or the lack of those that they count on."""


class AlignTask(NamedTuple):
    """One request to an aligner. It holds only what the method's entry says that it takes."""

    method: str
    text: Bitext  # with its case
    settings: Any  # an instance of the entry's `settings`, with any tuned values in place
    gold: Gold | None = None
    weights: Any = None  # from the entry's `read_weights`
    extra: Links | None = None  # for the rows of `text`, or of `join_gold(text, gold).text`
    model: Any = None  # an instance of the entry's `model`
    # A method may hand this the links of its first rows, piece by piece, and return only those of the rest.
    spill: Callable[[Links], object] | None = None


class Aligned(NamedTuple):
    links: Links  # a row for each pair of the text, with `confidence` if the method has one
    scores: Scores | None = None  # on the gold pairs; cross-validated if the method learns from them
    model: SavedModel | None = None  # if the method has one
    held_out: Links | None = None  # behind cross-validated scores: each gold pair's links from the others
    encoder: dict[str, str] | None = None  # the name, revision and digest of any pretrained model it used


class LinkDecoder(Protocol):
    """A text's evidence, kept so that links under other values of the tunable settings cost little."""

    def decode(self, settings: Any, rows: Array | None = None) -> Links:
        """The links that the method gives under these settings, for every pair or just for `rows`."""


class Tunable(NamedTuple):
    """Where tuning may look for a setting's value."""

    low: float
    high: float
    step: float  # about the smallest change that matters


@dataclass(frozen=True)
class Method:
    """An entry in the table of aligners. Pages, the API and commands offer what it says.

    Code is named as "module:name", and is imported only when it runs.
    """

    name: str
    summary: str
    run: str  # a function from `AlignTask` to `Aligned`
    settings: type[Settings] = Settings
    ignored: tuple[str, ...] = ()  # fields of `settings` that only its sister methods use
    check: Callable[[Any], object] | None = None  # refuses settings that cannot work together
    learns_from_gold: bool = False  # otherwise gold is only scored against
    takes_extra_links: bool = False
    gives_confidence: bool = False
    needs_corpus: bool = True  # False if it aligns a single pair well
    model: str = ""  # the class of its `SavedModel`
    model_kind: str = ""  # what that model's manifest calls itself
    read_weights: Callable[[object, str], Tuned] | None = None  # from a file's JSON and its name
    tunable: Mapping[str, Tunable] = field(default_factory=dict)  # decoding settings, by name
    decoder: str = ""  # with `tunable`: a function from `AlignTask` to `LinkDecoder`
    idle_work: str = ""  # a function of the folder of shared work and of `idle()`, run by workers with no job

    @property
    def options(self) -> dict[str, Option]:
        """The settings that it uses."""
        return {name: spec for name, spec in self.settings.options().items() if name not in self.ignored}

    def takes(self, name: str) -> bool:
        """Whether it uses a setting, or one of the inputs `weights`, `extra` and `model`."""
        inputs = {
            "weights": self.read_weights or self.tunable,
            "extra": self.takes_extra_links,
            "model": self.model,
        }
        return bool(inputs[name]) if name in inputs else name in self.options
