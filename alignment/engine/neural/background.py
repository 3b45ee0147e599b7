"""What a corpus adds to the encoder: the joint aligner's posteriors, and how frequent each word is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from alignment.engine.joint.model import JointModel
from alignment.engine.neural.features import CorpusView
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext, Corpus, pack_words, unpack_words

FEWEST_PAIRS = 500  # a smaller text says too little, and the encoder does better alone
LEAST_POSTERIOR = 0.01
JOINT_FOLDER = "joint"


@dataclass(frozen=True, eq=False)
class Background:
    joint: JointModel
    source_counts: "WordFrequencies"
    target_counts: "WordFrequencies"
    digest: str  # of the corpus

    @classmethod
    def train(cls, text: Bitext) -> "Background | None":
        if text.alignable.sum() < FEWEST_PAIRS:
            return None
        return cls(
            JointModel.train(text),
            WordFrequencies.of(text.source),
            WordFrequencies.of(text.target),
            text.digest,
        )

    @classmethod
    def load(cls, folder: Path, arrays: Mapping[str, Array]) -> "Background":
        """From a saved aligner's folder, and what `to_arrays` gave."""
        source, target = (
            WordFrequencies(unpack_words(arrays[f"{side}_words"]), arrays[f"{side}_counts"])
            for side in ("source", "target")
        )
        return cls(JointModel.load(folder / JOINT_FOLDER), source, target, unpack_words(arrays["digest"])[0])

    def to_arrays(self) -> dict[str, Array]:
        """All but the joint aligner, which has a folder of its own."""
        arrays = {"digest": pack_words([self.digest])}
        for side, counts in (("source", self.source_counts), ("target", self.target_counts)):
            arrays |= {f"{side}_words": pack_words(list(counts.places)), f"{side}_counts": counts.counts}
        return arrays

    def viewer(self, text: Bitext) -> Callable[[int], CorpusView]:
        """A function that gives the view of a row of this text."""
        links = self.joint.align(text, LEAST_POSTERIOR)
        confidence = links.confidence
        assert confidence is not None
        source, target = (
            self.source_counts.log_shares(text.source),
            self.target_counts.log_shares(text.target),
        )

        def view(row: int) -> CorpusView:
            source_ids, target_ids = text.source.ids(row), text.target.ids(row)
            span = slice(links.offsets[row], links.offsets[row + 1])
            posteriors = np.zeros((len(source_ids), len(target_ids)), np.float32)
            posteriors[links.source[span], links.target[span]] = confidence[span]
            return CorpusView(posteriors, source[source_ids], target[target_ids])

        return view


class WordFrequencies:
    """How often each word occurs in one side of a corpus, whatever its case."""

    def __init__(self, words: list[str], counts: Array) -> None:
        self.places, self.counts = {word: place for place, word in enumerate(words)}, counts

    @classmethod
    def of(cls, side: Corpus) -> "WordFrequencies":
        folded = Corpus.from_sentences([[word.casefold() for word in side.words]])
        return cls(list(folded.words), np.bincount(folded.tokens, side.counts).astype(np.int64))

    def log_shares(self, side: Corpus) -> Array:
        """For each word id of another text, the logarithm of its share of the corpus, smoothed."""
        places = np.array([self.places.get(word.casefold(), -1) for word in side.words], np.int64)
        counts = np.where(places >= 0, self.counts[places], 0)
        return np.log((counts + 1) / self.counts.sum()).astype(np.float32)
