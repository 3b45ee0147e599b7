"""A trained translation system, with everything it needs to translate raw or tokenised text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from translation.engine.evalset import EvalSet
from translation.engine.lm.model import LanguageModel
from translation.engine.model import Factored, Hypotheses, Model
from translation.engine.preprocessing import Preprocessing
from translation.engine.search.derivations import Derivations
from translation.engine.settings import SystemSettings
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext, Corpus, pack_words, unpack_words
from workbench.core.progress import note, stage, tracked

if TYPE_CHECKING:
    from translation.engine.phrases.model import PhraseModel

KIND = "translation system"
BATCH = 2000  # sentences whose options are held at once


@dataclass(frozen=True, eq=False)
class System:
    settings: SystemSettings
    model: Model
    lm: LanguageModel
    tag_lm: LanguageModel | None
    source: Preprocessing
    target: Preprocessing
    source_only_words: Sequence[str]  # in the training source but not in its target
    training: Mapping[str, Any]  # counts of pairs, and what the caller records of the inputs
    weights: Mapping[str, float]  # in the order of the model's features
    rounds: Sequence[Mapping[str, float]] = ()  # of tuning

    @classmethod
    def open(cls, path: Path, changes: Mapping[str, Any] | None = None) -> "System":
        """Map a saved system. `changes` replace settings of the search."""
        record, arrays = store.load(path, KIND)
        settings = replace(SystemSettings.from_stored(record["settings"]), **(changes or {}))
        lm = LanguageModel.from_arrays(store.part("lm", arrays))
        tag_lm = LanguageModel.from_arrays(store.part("tag_lm", arrays)) if settings.uses_tags else None
        model = _model_class(settings).from_stored(
            record["model"], store.part("model", arrays), settings, lm, tag_lm
        )
        source, target = (
            Preprocessing.from_stored(record[side], store.part(side, arrays)) for side in ("source", "target")
        )
        words = unpack_words(arrays["source_only_words"])
        return cls(
            settings,
            model,
            lm,
            tag_lm,
            source,
            target,
            words,
            record["training"],
            record["weights"],
            record["rounds"],
        )

    def save(self, path: Path) -> None:
        record = {
            "settings": self.settings.record(),
            "training": self.training,
            "weights": self.weights,
            "rounds": self.rounds,
        }
        arrays = {
            "source_only_words": pack_words(self.source_only_words),
            **store.prefixed("lm", self.lm.to_arrays()),
        }
        if self.tag_lm:
            arrays |= store.prefixed("tag_lm", self.tag_lm.to_arrays())
        for name in ("model", "source", "target"):
            record[name], own = getattr(self, name).to_stored()
            arrays |= store.prefixed(name, own)
        store.save(path, KIND, record, arrays)

    def export_moses(self, folder: Path) -> None:
        """Write the tables, the language model and a moses.ini into a new folder."""
        from translation.engine.phrases.moses import export_system

        self.settings.require_moses_can_run()
        with store.writing_folder(folder) as draft:
            export_system(cast("PhraseModel", self.model), self.weights, draft)

    def summary(self) -> dict[str, Any]:
        """What a reader wants to know of the system, as JSON."""
        statistics = self.model.statistics()
        models = {"words": self.lm, "tags": self.tag_lm}
        return {
            "training": self.training,
            "source": self.source.summary(),
            "target": self.target.summary(),
            "statistics": {
                **statistics,
                "ambiguity": statistics["units"] / max(1, statistics["source_sides"]),
            },
            "language_models": [
                {
                    "over": name,
                    "order": lm.order,
                    "words": len(lm.words),
                    "fallback_orders": lm.fallback_orders,
                }
                for name, lm in models.items()
                if lm
            ],
            "weights": list(self.weights.items()),
            "rounds": self.rounds,
        }

    def with_moses_weights(self, path: Path | str) -> "System":
        """The system with the weights of a moses.ini."""
        from translation.engine.phrases.moses import read_weights

        return replace(self, weights=read_weights(path, list(self.weights)))

    def tuned(self, mert: EvalSet) -> "System":
        """The system with its weights tuned to BLEU on this set, starting from the present ones."""
        from translation.engine.tuning.bleu import References
        from translation.engine.tuning.loop import tune_weights

        references = References([self.target.as_modelled(lines) for lines in mert.references])
        with stage("Looking up the MERT set", 0.05):
            decoder = self.model.decoder(self.source.prepare(self.source.text_of(mert), self.settings))
        weights, rounds, _ = tune_weights(decoder, references, self._vector, self.settings)
        if rounds:
            note(f"Tuning took BLEU from {rounds[0].decoded:.2f} to {rounds[-1].after:.2f} on the MERT set.")
        else:
            note("Tuning found no better weights than the first ones, which stay.")
        named = dict(zip(self.weights, weights.tolist(), strict=True))
        return replace(self, weights=named, rounds=[found._asdict() for found in rounds])

    def decode(self, text: Factored, n_best: int = 1) -> Iterator[Hypotheses]:
        """The n-best lists of tokenised text, a batch of sentences at a time."""
        return (self.target.restored(found, batch) for batch, found in self._search(text, n_best))

    def _search(self, text: Factored, n_best: int) -> Iterator[tuple[Corpus, Hypotheses]]:
        """Each batch's words, and its n-best lists in the case that the models have."""
        size = max(100, BATCH // n_best)
        for start in tracked(range(0, len(text.words), size)):
            rows = np.arange(start, min(start + size, len(text.words)))
            batch = Factored._make(None if factor is None else factor.select(rows) for factor in text)
            with stage("Translating", 0.1):
                decoder = self.model.decoder(self.source.prepare(batch, self.settings))
            with stage("Translating", 0.9):
                hypotheses = decoder.decode(self._vector, n_best)
            yield batch.words, hypotheses

    def n_best_lines(self, text: Factored, n_best: int) -> Iterator[str]:
        """N-best lists in Moses's format."""
        from translation.engine.phrases.moses import nbest_lines

        done = 0
        for batch in self.decode(text, n_best):
            yield from nbest_lines(batch, list(self.weights), first=done)
            done += len(batch.lists) - 1

    def translate(self, text: Factored) -> Derivations:
        """The best translation of each tokenised sentence, with the phrases or tuples that made it."""
        found = Derivations.of(text.words, [hypotheses for _, hypotheses in self._search(text, 1)])
        if not self.source.truecaser and not self.target.truecaser:
            return found
        target = found.target
        if self.target.truecaser:
            target = self.target.truecaser.restored(target, text.words, np.arange(len(target)))
        return replace(found, target=target, modelled=Bitext(self.source.truecased(text.words), found.target))

    def translate_raw(self, lines: Sequence[str]) -> tuple[list[str], Derivations]:
        """Raw text in, raw text out."""
        found = self.translate(self.source.tokenize(lines))
        return self.target.detokenize(found.target), found

    def coverage(self, found: Derivations) -> dict[str, int]:
        """Counts of output words: all, those copied from the input, and the untranslated ones.

        An untranslated word stands in the training source but not in its target (Lambert et al. 2009).
        """
        target = found.as_modelled().target
        counts = Counter(dict(zip(target.words, target.counts.tolist(), strict=True)))
        untranslated = sum(counts[word] for word in self.source_only_words)
        return {"words": counts.total(), "copied": found.copied_words, "untranslated": untranslated}

    @property
    def _vector(self) -> Array:
        return np.array([self.weights[name] for name in self.model.default_weights], np.float64)


def _model_class(settings: SystemSettings) -> Any:
    """Only one kind's kernels are imported, which shortens a command's start."""
    if settings.phrase_based:
        return import_module("translation.engine.phrases.model").PhraseModel
    return import_module("translation.engine.tuples.model").TupleModel
