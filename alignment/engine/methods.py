"""One way in to every aligner, for commands, jobs and notebooks alike."""

import json
from pathlib import Path
from pkgutil import resolve_name

from alignment.engine.contract import Aligned, Decoder, SavedModel, Task, Tuned
from alignment.engine.links import Gold, Links
from alignment.engine.settings import AlignSettings
from alignment.engine.table import DEFAULT_METHOD, METHODS, method_named, methods_taking, require_taken
from alignment.engine.weight_files import TunedSettings
from workbench.core import store
from workbench.core.corpus import MAX_TRAINING_WORDS, Bitext
from workbench.core.errors import InputError
from workbench.core.progress import note

FEW_PAIRS = 1_000  # below this, an aligner that learns from its text alone makes many errors


def align(
    text: Bitext,
    settings: AlignSettings,
    gold: Gold | None = None,
    *,
    weights: Tuned | None = None,
    extra: Links | None = None,
    model: SavedModel | None = None,
) -> Aligned:
    """Link the words of each pair of a tokenised text. An input that the method cannot use is refused.

    gold: pairs to score on, and to learn from if the method can. Their sentences join the training text.
    weights: from `read_weights`. A setting that was given overrides the weights' own.
    extra: another aligner's links for the text, optionally followed by the gold pairs that it lacks.
    model: from `load_model` or an earlier result. It spares the training.
    """
    task = _checked_task(text, settings, gold, weights, extra, model)
    if left_out := int((~text.usable).sum()):
        reason = f"an empty side or more than {MAX_TRAINING_WORDS:,} words"
        note(f"{left_out:,} of {len(text):,} pairs are left without links, for {reason}.")
    if settings.entry.needs_corpus and model is None:
        _note_small_text(settings.method, len(text) + (len(gold.text) if gold else 0))
    aligned: Aligned = resolve_name(settings.entry.run)(task)
    return aligned


def prepare_decoder(
    text: Bitext, settings: AlignSettings, gold: Gold | None = None, *, model: SavedModel | None = None
) -> Decoder:
    """Do the costly part of `align` once, so that tuning can try many values of the tunable settings."""
    if not settings.entry.decoder:
        raise InputError(f"The method {settings.method} has no decoding settings to tune.")
    task = _checked_task(text, settings, gold, None, None, model)
    decoder: Decoder = resolve_name(settings.entry.decoder)(task)
    return decoder


def implied_method(weights: Tuned | None = None, model: Path | None = None, extra: bool = False) -> str:
    """The method to use when none is named: that of the weights or saved model, or one for extra links."""
    if weights:
        return weights.method
    if extra:
        return methods_taking("extra")[0]
    kind = _stored_kind(model) if model else None
    return next((method.name for method in METHODS.values() if method.model_kind == kind), DEFAULT_METHOD)


def load_model(method: str, folder: Path) -> SavedModel:
    """The aligner that `Aligned.model.save(folder)` stored."""
    require_taken(method, "model", "a saved model")
    model: SavedModel = resolve_name(method_named(method).model).load(folder)
    return model


def require_weights_of(method: str, tuned_for: str) -> None:
    if tuned_for != method:
        raise InputError(
            f"These weights are for the method {tuned_for}, not {method}. "
            f"Choose {tuned_for}, or leave them out."
        )


def _checked_task(
    text: Bitext,
    settings: AlignSettings,
    gold: Gold | None,
    weights: Tuned | None,
    extra: Links | None,
    model: SavedModel | None,
) -> Task:
    method, values = settings.method, settings.values
    if extra is not None:
        require_taken(method, "extra", "extra links")
    if model is not None:
        require_taken(method, "model", "a saved model")
        if not isinstance(model, resolve_name(settings.entry.model)):
            raise InputError(f"This is not a saved {method} aligner. Choose the method that made it.")
    if weights is not None:
        require_taken(method, "weights")
        require_weights_of(method, weights.method)
        weights.require_extra(extra is not None)
        weights = weights.overridden(settings.chosen)
    if isinstance(weights, TunedSettings):
        values, weights = settings.entry.settings.pick({**settings.chosen, **weights.values}), None
    return Task(method, text, values, gold, weights, extra, model)


def _stored_kind(folder: Path) -> object:
    """What a stored folder calls itself. If it is damaged, loading it will say so."""
    try:
        return json.loads((folder / store.MANIFEST).read_bytes())["kind"]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _note_small_text(method: str, pairs: int) -> None:
    better = [other.name for other in METHODS.values() if not other.needs_corpus]
    if better and 0 < pairs < FEW_PAIRS:
        note(
            f"{method} learns from the text alone, and {pairs:,} pair{' is' if pairs == 1 else 's are'} too "
            f"few for good links. Add more text, or use the method {' or '.join(better)}, which needs none."
        )
