"""One way in to every aligner, for commands, jobs and notebooks alike."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from alignment.engine.contract import Aligned, AlignTask, LinkDecoder, SavedModel, Tuned
from alignment.engine.links import Gold, Links
from alignment.engine.settings import AlignSettings
from alignment.engine.table import DEFAULT_METHOD, METHODS, method_named, methods_taking, require_taken
from alignment.engine.weight_files import TunedSettings
from workbench.core import store
from workbench.core.corpus import MAX_ALIGNED_WORDS, Bitext
from workbench.core.errors import InputError
from workbench.core.progress import Listener, listening, note

FEW_PAIRS = 1_000  # below this, an aligner that learns from its text alone makes many errors


def align(
    text: Bitext,
    settings: AlignSettings,
    gold: Gold | None = None,
    *,
    weights: Tuned | None = None,
    extra: Links | None = None,
    model: SavedModel | None = None,
    spill: Callable[[Links], object] | None = None,
) -> Aligned:
    """Link the words of each pair of a tokenised text. An input that the method cannot use is refused.

    gold: pairs to score on, and to learn from if the method can. Their sentences join the training text.
    weights: from `read_weights`. A setting that was given overrides the weights' own.
    extra: another aligner's links for the text, optionally followed by the gold pairs that it lacks.
    model: from `load_model` or an earlier result. It spares the training.
    spill: may be given the links of the first rows, a piece at a time, so that a large text's are never all
        in memory. The result then holds only those of the remaining rows.
    """
    task = _checked_task(text, settings, gold, weights, extra, model)._replace(spill=spill)
    _note_left_out(int((~text.alignable).sum()), len(text))
    if settings.entry.needs_corpus and model is None:
        _note_small_text(settings.method, len(text) + (len(gold.text) if gold else 0))
    aligned: Aligned = resolve_name(settings.entry.run)(task)
    return aligned


def align_batches(
    batches: Iterable[Bitext], settings: AlignSettings, model: SavedModel, weights: Tuned | None = None
) -> Iterator[tuple[Bitext, Links]]:
    """Apply a saved aligner to each batch of pairs before the next is asked for. Memory does not grow."""
    task = _checked_task(Bitext.from_pairs([]), settings, None, weights, None, model)
    run, heard = resolve_name(settings.entry.run), set[str]()
    pairs = left_out = 0
    for text in batches:
        with listening(notes := _KeptNotes()):
            links = run(task._replace(text=text)).links
        for message in notes.messages:
            if (kind := re.sub(r"[\d,.]+", "", message)) not in heard:  # once, whatever its figures
                heard.add(kind)
                note(message)
        pairs, left_out = pairs + len(text), left_out + int((~text.alignable).sum())
        yield text, links
    _note_left_out(left_out, pairs)


class _KeptNotes(Listener):
    """Keeps a batch's notes, and drops its progress, since a stream has no known end."""

    def __init__(self) -> None:
        self.messages: list[str] = []

    def note(self, message: str) -> None:
        self.messages.append(message)


def prepare_decoder(
    text: Bitext, settings: AlignSettings, gold: Gold | None = None, *, model: SavedModel | None = None
) -> LinkDecoder:
    """Do the costly part of `align` once, so that tuning can try many values of the tunable settings."""
    if not settings.entry.decoder:
        raise InputError(f"The method {settings.method} has no decoding settings to tune.")
    task = _checked_task(text, settings, gold, None, None, model)
    decoder: LinkDecoder = resolve_name(settings.entry.decoder)(task)
    return decoder


def implied_method(weights: Tuned | None = None, model: Path | None = None, extra: bool = False) -> str:
    """The method to use when none is named: that of the weights or saved model, or one for extra links."""
    if weights:
        return weights.method
    if extra:
        return methods_taking("extra")[0]
    kind = _stored_kind(model) if model else None
    return next((method.name for method in METHODS.values() if method.model_kind == kind), DEFAULT_METHOD)


def with_implied(
    given: Mapping[str, Any], method: str, weights: Tuned | None, has_model: bool
) -> dict[str, Any]:
    """The given settings, and for the rest those that the weights were tuned under, such as an encoder.

    A saved aligner brings its own. A server does not call this, since a file must not choose its encoder.
    """
    chosen = {name: value for name, value in given.items() if value is not None}
    if isinstance(weights, TunedSettings) and weights.method == method and not has_model:
        return {**weights.tuned_under, **chosen}
    return chosen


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
) -> AlignTask:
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
    return AlignTask(method, text, values, gold, weights, extra, model)


def _stored_kind(folder: Path) -> object:
    """What a stored folder calls itself. If it is damaged, loading it will say so."""
    try:
        return json.loads((folder / store.MANIFEST).read_bytes())["kind"]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _note_left_out(left_out: int, pairs: int) -> None:
    if left_out:
        reason = f"an empty side or more than {MAX_ALIGNED_WORDS:,} words"
        note(f"{left_out:,} of {pairs:,} pairs are left without links, for {reason}.")


def _note_small_text(method: str, pairs: int) -> None:
    better = [other.name for other in METHODS.values() if not other.needs_corpus]
    if better and 0 < pairs < FEW_PAIRS:
        note(
            f"{method} learns from the text alone, and {pairs:,} pair{' is' if pairs == 1 else 's are'} too "
            f"few for good links. Add more text, or use the method {' or '.join(better)}, which needs none."
        )
