"""Translating one text with a phrase-based model, under any weights."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from translation.engine.lm.model import LanguageModel
from translation.engine.model import Hypotheses
from translation.engine.phrases.candidates import PhraseCandidates, TextPhrases
from translation.engine.phrases.context import score_alone
from translation.engine.phrases.features import CONTEXTUAL, OWN, REORDERING, default_weights
from translation.engine.phrases.hypotheses import Scoring
from translation.engine.phrases.options import OPTION, Ranked, best_of_groups, rank_options
from translation.engine.phrases.path_features import CandidateFeatures, sum_features
from translation.engine.phrases.search import search_sentence
from translation.engine.search.lattice import best_paths
from translation.engine.search.nbest import COPIED, COPY_PENALTY, Options, SentenceList, decode_text
from translation.engine.settings import SystemSettings
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.corpus import Corpus


class PhraseDecoder:
    """Keeps all candidates, since the weights decide which are within the table limit.

    `models` has the language model of the candidates' words and the vocabulary that spells them, and in a
    factored system the same for their tags.
    """

    def __init__(
        self,
        phrases: TextPhrases,
        candidates: PhraseCandidates,
        models: Sequence[tuple[LanguageModel, Sequence[str]]],
        settings: SystemSettings,
    ) -> None:
        self._phrases, self._settings = phrases, settings
        self._names = list(default_weights(settings))
        self._own = {name: candidates.score(name) for name in self._names if name not in CONTEXTUAL}
        # Paths sum the contextual features first. These columns put the sums in the order of the weights.
        self._columns = np.array([[*CONTEXTUAL, *self._own].index(name) for name in self._names])
        self._by_phrase = np.argsort(candidates.phrases, kind="stable")
        self._groups = offsets_of(np.bincount(candidates.phrases, minlength=len(phrases.starts)))
        offsets, source_lengths = offsets_of(candidates.lengths), phrases.lengths[candidates.phrases]
        self._options = Options(
            Corpus(candidates.words, offsets, models[0][1]), candidates.units, source_lengths
        )
        scored = []
        self._alone: dict[str, Array] = {}  # by feature: each candidate's score without a context
        factors = zip(("lm", "tag_lm"), models, (candidates.words, candidates.tags), strict=False)
        for feature, (model, vocabulary), tokens in factors:
            phrases_scored, self._alone[feature] = score_alone(model, Corpus(tokens, offsets, vocabulary))
            scored.append(phrases_scored)
        self._features = CandidateFeatures(
            own=np.column_stack(list(self._own.values())),
            tallies=candidates.tallies * settings.lexicalised,  # without MSD, all recombine alike
            reordering=candidates.reordering,
            source_lengths=source_lengths,
            word_offsets=offsets.astype(np.int32),
            words=scored[0],
            tags=scored[1] if len(scored) > 1 else scored[0].unused(),
        )

    def decode(self, weights: Array, n_best: int = 1) -> Hypotheses:
        named = dict.fromkeys(CONTEXTUAL, 0.0) | dict(zip(self._names, map(float, weights), strict=True))
        ranked = self._rank(named)
        scoring = Scoring(
            options=ranked.options,
            words=self._features.words,
            tags=self._features.tags,
            word_weight=named["lm"],
            tag_weight=named["tag_lm"],
            distortion_weight=named["distortion"],
            lexicalised=self._settings.lexicalised,
        )
        translate = partial(self._translate, scoring, ranked.spans, n_best)
        return decode_text(translate, len(self._phrases.sentences) - 1, self._options, weights)

    def _rank(self, weights: dict[str, float]) -> Ranked:
        """Keep each phrase's best candidates, judged as Moses does: without their reordering scores."""
        features = self._features
        scores = np.float32(COPY_PENALTY) * (self._options.units == COPIED)
        scores += sum(weights[name] * column for name, column in self._own.items())
        estimates = scores + sum(weights[name] * column for name, column in self._alone.items())
        best, offsets = best_of_groups(estimates[self._by_phrase], self._groups, self._settings.table_limit)
        kept = self._by_phrase[best]
        options = np.empty(len(kept), OPTION)
        options["candidate"], options["tally"] = kept, features.tallies[kept]
        options["score"], options["estimate"] = scores[kept], estimates[kept]
        options["first_word"], options["stop_word"] = features.word_offsets[[kept, kept + 1]]
        reordering = features.reordering * np.array([weights[name] for name in REORDERING], np.float32)
        return rank_options(options, reordering[options["tally"]], offsets, self._phrases.spans)

    def _translate(self, scoring: Scoring, spans: Array, n_best: int, row: int) -> SentenceList:
        start, stop = self._phrases.sentences[row : row + 2]
        settings, target = self._settings, self._options.target
        arcs, goal = search_sentence(scoring, spans[start:stop], settings.distortion_limit, settings.beam)
        paths = best_paths(arcs, goal, target.offsets, target.tokens, n_best)
        sums = np.zeros((len(paths.offsets) - 1, OWN + len(self._own)))
        order = np.empty((len(sums), stop - start), np.int32)
        sum_features(self._features, arcs, paths, sums, order)
        return SentenceList(paths.offsets, arcs["option"][paths.arcs], sums[:, self._columns], order)
