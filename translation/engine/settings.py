"""What a user may choose about a translation system."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from workbench.core.errors import InputError
from workbench.core.options import Settings, option
from workbench.core.progress import note

SYSTEMS = {
    "pb-distance": "Phrase-based, distance reordering",
    "pb-msd": "Phrase-based, MSD and distance reordering",
    "pbf-distance": "Factored, distance reordering",
    "pbf-msd": "Factored, MSD and distance reordering",
    "nb-monotone": "N-gram-based, monotone",
    "nb-smr": "N-gram-based, after statistical reordering",
    "nb-graph": "N-gram-based, with a reordering graph",
}
SHORT_NAMES = {"pb": "pb-distance", "nb": "nb-graph"}  # of the first paper's two, as tuning objectives
# The beginnings of settings' names, with those of the only systems that use them.
USED_BY = {
    ("max_phrase_length", "table_limit", "distortion_limit", "beam", "phrase_", "count_features"): ("pb",),
    ("rare_count",): ("pbf",),
    ("tag_",): ("pbf", "nb-smr", "nb-graph"),
    ("tuple_",): ("nb",),
    ("rule_length",): ("nb-smr", "nb-graph"),
    ("rule_count", "rule_probability"): ("nb-graph",),
    ("smr_",): ("nb-smr",),
}
# The settings that may change after training.
SEARCH_SETTINGS = ("table_limit", "distortion_limit", "beam", "phrase_smoothing", "tuple_beam")


@dataclass(frozen=True)
class SystemSettings(Settings):
    system: str = option("pb-msd", "Kind of system", choices=list(SYSTEMS), advanced=False)
    seed: int = option(1, "Seed of the optimiser's random choices", low=0, high=2**31 - 1, advanced=False)
    truecase: bool = option(
        False, "Model a line's first word without its capital, and restore that afterwards"
    )

    # Tuning
    optimizer: str = option("mert", "How the feature weights are tuned", choices=["mert", "simplex"])
    rounds: int = option(8, "Most rounds of decoding and optimising", low=1, high=50)
    n_best: int = option(100, "Translations of each sentence kept in a round", low=2, high=1000)
    restarts: int = option(20, "Random starting points of the optimiser in a round", low=0, high=200)

    # Language models
    lm_order: int = option(4, "Order of the target language model", low=1, high=6)
    lm_smoothing: str = option(
        "modified",
        "Kneser-Ney smoothing: interpolated modified, or unmodified backoff",
        choices=["modified", "unmodified"],
    )
    tag_lm_order: int = option(5, "Order of the language model over target tags", low=1, high=6)

    # Phrase-based systems
    max_phrase_length: int = option(7, "Most words on a side of a phrase", low=1, high=10)
    table_limit: int = option(20, "Translations tried for each source phrase", low=1, high=200)
    distortion_limit: int = option(6, "Longest jump between phrases; 0 is monotone", low=0, high=20)
    beam: int = option(200, "Partial translations scored for each source word", low=1, high=20_000)
    phrase_smoothing: str = option(
        "kneser-ney",
        "Smoothing of the phrase probabilities; none gives Moses's relative frequencies",
        choices=["kneser-ney", "none"],
    )
    count_features: bool = option(False, "Give phrase pairs seen once or twice weights of their own")
    rare_count: int = option(
        3, "Factored systems also translate by lemma and tag a word seen at most this often", low=0, high=1000
    )

    # N-gram-based systems
    tuple_order: int = option(3, "Order of the tuple n-gram model", low=1, high=6)
    tuple_limit: int = option(30, "Tuples kept for each source side", low=1, high=1000)
    tuple_beam: int = option(150, "Partial translations tried for each source word", low=1, high=10_000)
    rule_length: int = option(8, "Most words that one reordering rule moves", low=2, high=15)
    rule_count: int = option(2, "Fewest occurrences of a reordering rule over tags", low=1, high=10_000)
    rule_probability: float = option(0.05, "Lowest probability of a reordering rule", low=0, high=1)
    smr_classes: int = option(50, "Word classes of statistical machine reordering", low=2, high=500)
    smr_order: int = option(2, "Order of the reordering n-gram model", low=1, high=6)

    @classmethod
    def from_stored(cls, record: Mapping[str, Any]) -> Self:
        """The settings that `record()` gave. The first release's had no truecaser."""
        return cls.pick({"truecase": False, **record})

    @property
    def phrase_based(self) -> bool:
        return self.system.startswith("pb")

    @property
    def lexicalised(self) -> bool:
        return self.system.endswith("-msd")

    @property
    def factored(self) -> bool:
        return self.system.startswith("pbf")

    @property
    def uses_tags(self) -> bool:
        """Whether both sides need tags, and the target a language model over them."""
        return self.factored or self.system in ("nb-smr", "nb-graph")

    def require_moses_can_run(self) -> None:
        if not self.phrase_based or self.factored:
            raise InputError(
                "Only the plain phrase-based systems, pb-distance and pb-msd, can be exported to Moses. "
                "Export this one's language model or n-best lists."
            )

    def applicable(self) -> dict[str, Any]:
        """The settings that bear on this kind of system."""
        return {name: value for name, value in self.record().items() if self.system in systems_using(name)}


def systems_using(setting: str) -> tuple[str, ...]:
    kinds = next((kinds for names, kinds in USED_BY.items() if setting.startswith(names)), "")
    return tuple(name for name in SYSTEMS if name.startswith(kinds))


def for_moses_weights(values: Mapping[str, Any]) -> dict[str, Any]:
    """These chosen settings, with Moses's unsmoothed phrase scores unless a smoothing is among them."""
    if values.get("phrase_smoothing") is not None:
        return dict(values)
    note("Phrase scores are left unsmoothed, as Moses has them, because its weights are given.")
    return {**values, "phrase_smoothing": "none"}
