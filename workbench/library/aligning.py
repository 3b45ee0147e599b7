"""Aligning text, and reading and scoring links."""

from collections.abc import Mapping
from typing import Any, cast

from alignment.engine import methods, scores
from alignment.engine.contract import SavedModel, Tuned
from alignment.engine.formats.reading import LinkSettings, announced, parse_file
from alignment.engine.formats.sentences import read_sentences, require_gold_links
from alignment.engine.settings import AlignSettings
from alignment.engine.table import METHODS, all_options
from alignment.engine.weight_files import read_weights, weights_from_record
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.text import require_parallel
from workbench.library.arguments import (
    GivenPairs,
    GivenText,
    Languages,
    PathLike,
    Sentences,
    calling,
    checked_settings,
    file_at,
    is_path,
)
from workbench.library.link_arguments import GivenGold, GivenLinks, gold_of, links_of
from workbench.library.links import LinkedText, LinkScores
from workbench.library.tuning import TuningOutcome


def align(
    source: Sentences,
    target: Sentences,
    *,
    languages: Languages | None = None,
    method: str | None = None,
    gold: GivenGold | None = None,
    weights: TuningOutcome | PathLike | Mapping[str, Any] | None = None,
    model: SavedModel | PathLike | None = None,
    extra_links: GivenLinks | None = None,
    threads: int | None = None,
    **settings: Any,
) -> LinkedText:
    """Link the words of each sentence to those of its translation.

    source, target: the sentences, or the paths of files with one on each line.
    languages: two codes, such as ("en", "lv"). With them strings are raw text, and without them tokenised.
    method: "joint" by default, which learns from the text. "neural" needs no corpus, but downloads a model.
        Weights or a model imply their own method and encoder.
    gold: linked pairs to score on, and to learn from if the method can.
    weights: a result of `tune`, or its file.
    model: the `model` of an earlier result, or the folder that it was saved in. It spares the training.
    extra_links: another aligner's links for the same text, as evidence for the discriminative aligner.
    threads: how many to use; all cores by default. The links are the same on any number.
    settings: the options of `workbench align`, such as `threshold=0.6`.

    An input or a setting that the method cannot use is refused with an `InputError`.
    """
    with calling(threads):
        settings = checked_settings(settings, all_options(), "align")
        tuned = _weights(weights)
        folder = file_at(model, "model") if is_path(model) else None
        if method is None:
            method = _method_of(model) or methods.implied_method(tuned, folder, extra_links is not None)
        chosen = AlignSettings(method, **methods.with_implied(settings, method, tuned, model is not None))
        trained = methods.load_model(method, folder) if folder else cast(SavedModel | None, model)
        pairs = GivenPairs.of(source, target, languages)
        extra = None if extra_links is None else links_of(extra_links, "extra_links", pairs.bitext)
        aligned = methods.align(
            pairs.bitext, chosen, gold_of(gold), weights=tuned, extra=extra, model=trained
        )
        return LinkedText(aligned.links, pairs, aligned.scores and LinkScores(*aligned.scores), aligned.model)


def _method_of(model: object) -> str | None:
    """The method that made a trained aligner."""
    class_name = f"{type(model).__module__}:{type(model).__name__}"
    return next((method.name for method in METHODS.values() if method.model == class_name), None)


def _weights(weights: object) -> Tuned | None:
    if weights is None:
        return None
    if isinstance(weights, TuningOutcome):
        return weights.result.tuned
    return (
        read_weights(file_at(weights, "weights"))
        if is_path(weights)
        else weights_from_record(weights, "weights")
    )


def read_links(
    links: GivenLinks,
    source: Sentences | None = None,
    target: Sentences | None = None,
    *,
    languages: Languages | None = None,
    base: int | None = None,
    direction: str | None = None,
) -> LinkedText:
    """Read links from a file in any link format, or from a list.

    source, target: their sentences, as for `align`. With them the links are checked and can be drawn.
    base: the index of a sentence's first word, 0 or 1. By default a file's links tell it.
    direction: "source-target" or "target-source", for the side that each link names first. Likewise.
    """
    with calling():
        settings = LinkSettings.pick({"base": None if base is None else str(base), "direction": direction})
        if (source is None) != (target is None):
            raise InputError("Give both the source and the target sentences, or neither.")
        if is_path(links) and (source is None or (is_path(source) and is_path(target) and not languages)):
            return _read_files(links, source, target, settings)
        pairs = None if source is None or target is None else GivenPairs.of(source, target, languages)
        return LinkedText(links_of(links, "links", pairs.bitext if pairs else None, settings), pairs)


def _read_files(links: object, source: object, target: object, settings: LinkSettings) -> LinkedText:
    """Sentence files may be NAACL's, which are numbered. Some link files hold their own text."""
    file = parse_file(file_at(links, "links"))
    text: Bitext | None = file.text
    numbers = None
    if source is not None:
        text, numbers = read_sentences(file_at(source, "source"), file_at(target, "target"))
    pairs = None if text is None else GivenPairs(GivenText(text.source), GivenText(text.target))
    return LinkedText(announced(file, text, settings, numbers=numbers, flag="the base"), pairs)


def score_links(links: GivenLinks, gold: GivenLinks) -> LinkScores:
    """Precision, recall, F and the alignment error rate (Och and Ney 2003) of links, in percent.

    Both arguments are results of `align` or `read_links`, files or lists, for the same pairs in the same
    order. If either has its text, the other is checked against it.
    """
    with calling():
        texts = [own.text.bitext for own in (gold, links) if isinstance(own, LinkedText) and own.text]
        text = texts[0] if texts else None
        if text is None and is_path(gold):
            gold = _read_files(gold, None, None, LinkSettings())
            text = gold.text.bitext if gold.text else None
        found, right = links_of(links, "links", text), links_of(gold, "gold", text)
        require_parallel([("gold", len(right)), ("links", len(found))])
        return LinkScores(*scores.score_links(found, require_gold_links(right, "gold")))
