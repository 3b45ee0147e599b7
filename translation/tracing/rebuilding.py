"""A system built again from corrected links, and what that changed."""

import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from django.db import transaction

from alignment.engine.links import Link, Links
from alignment.sets.models import LINKS_KIND, AlignmentSet
from translation.analysis.subsets import compare_on
from translation.outputs import scores
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output
from translation.outputs.starting import start_output
from translation.systems.models import ProjectSystem
from translation.systems.records import Rebuilt, SystemRecord
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.jobs import queue
from workbench.jobs.models import Result
from workbench.jobs.running import Run

CORRECTED = "corrected"  # the method of an alignment set


def amended(links: Iterable[Link], old: Iterable[Link], new: Iterable[Link]) -> list[Link]:
    """A pair's `links`, with the `new` ones for each word whose `old` ones were changed.

    Every campaign starts from the old links, so one that leaves a word alone undoes no other's correction.
    """
    present, before, after = ({link[:2] for link in own} for own in (links, old, new))
    sources, targets = ({link[side] for link in before ^ after} for side in (0, 1))
    touched = {(i, j) for i, j in present | after if i in sources or j in targets}
    return [Link(i, j) for i, j in sorted((present - touched) | (after & touched))]


def rebuild(
    old: Output,
    corrections: Mapping[int, Sequence[Link]],
    traced: Collection[int],
    name: str,
    origins: Sequence[Result],
) -> Output:
    """Queue the corrected set, the system and its output, unless an earlier request made just these.

    `traced` are the test set's lines, from 1, and `origins` are where the corrections were made.
    """
    assert old.system
    base, test_set = old.system.alignment, old.test_set
    links = Links.from_rows(corrections.values())
    if all(links.row(place) == base.links.row(row) for place, row in enumerate(corrections)):
        raise InputError("The finished pairs have the links that they had, so the system would not change.")
    alignment = AlignmentSet(project=old.project, corpus=base.corpus, method=CORRECTED, corrects=base)
    alignment.name = alignment.free_name(f"{base.name[:80]}, corrected")
    alignment.record.traced_output = old.key.hex
    alignment.record.campaigns = [origin.key.hex for origin in origins]
    system = ProjectSystem(project=old.project, kind=old.system.kind, alignment=alignment)
    system.name = name or system.free_name(f"{old.system.name[:80]}, corrected")
    system.record = SystemRecord(
        settings=old.system.settings.record(),
        files=old.system.record.files,
        kept_weights=dict(old.system.record.weights),
        rebuilt=Rebuilt(system=old.system.name, output=old.key.hex, traced=sorted(traced)),
        version=store.product_version(),
    )
    arrays = {"rows": np.array(list(corrections)), **links.to_arrays()}
    with alignment.storing(), system.storing():
        store.save(alignment.folder / "corrections", LINKS_KIND, {}, arrays)
        if system.record.files:
            shutil.copytree(old.system.inputs_folder, system.inputs_folder)
        with transaction.atomic():
            Output.objects.select_for_update().get(pk=old.pk)
            if not (earlier := _made_before(old, system.record.rebuilt, arrays, name)):
                queue.start(alignment, "translation.correct_links", f"Correct {base}")
                queue.start(system, "translation.build_system", f"Build {system}", [alignment])
                return start_output(system, test_set)
    for unused in (alignment, system):
        shutil.rmtree(unused.folder, ignore_errors=True)
    return earlier


def _made_before(
    old: Output, rebuilt: Rebuilt | None, arrays: Mapping[str, Array], name: str
) -> Output | None:
    """The output of a system with this `rebuilt` record and these corrections, as after a double click."""
    outputs = Output.of(old.project).filter(test_set=old.test_set_id, system__alignment__method=CORRECTED)
    for output in outputs.select_related("system__alignment"):
        assert output.system
        if output.system.record.rebuilt == rebuilt and name in ("", output.system.name):
            stored = store.load(output.system.alignment.folder / "corrections", LINKS_KIND)[1]
            if all(np.array_equal(stored[key], own) for key, own in arrays.items()):
                return output
    return None


def correct_links(run: Run) -> None:
    alignment = run.result(AlignmentSet)
    assert alignment.corrects
    text, old = alignment.corpus.text.bitext, alignment.corrects.links
    arrays = store.load(alignment.folder / "corrections", LINKS_KIND)[1]
    corrected = _correction_of_each(text, arrays["rows"])
    links = (old + Links.from_arrays(arrays)).select(
        np.where(corrected < 0, np.arange(len(old)), len(old) + corrected)
    )
    alignment.store_links(text, links)
    changed = sum(links.row(row) != old.row(row) for row in np.flatnonzero(corrected >= 0).tolist())
    alignment.record.corrected_pairs, alignment.record.changed_pairs = int((corrected >= 0).sum()), changed
    with run.finish():
        alignment.save()


def _correction_of_each(text: Bitext, rows: Array) -> Array:
    """For each pair, which of `rows` has its words, or -1. A campaign shows a repeated pair only once."""
    keys = list(zip(text.source.fingerprints.tolist(), text.target.fingerprints.tolist(), strict=True))
    places = {keys[row]: place for place, row in enumerate(rows.tolist())}
    return np.array([places.get(key, -1) for key in keys])


def predecessor(output: Output) -> Output | None:
    """The output whose errors led to this one's system, if it is of the same test set and still there."""
    if output.system is None or output.system.record.rebuilt is None:
        return None
    key = output.system.record.rebuilt.output
    return Output.of(output.project).filter(key=key, test_set=output.test_set_id).first()


def effect(new: Output) -> dict[str, Any]:
    """The rebuilt system against the old one, on the traced lines and on the others, once it is scored."""
    if not (old := predecessor(new)):
        raise InputError(f"“{new}” has no earlier output to be compared with. Rebuild a system from a trace.")
    assert new.system and new.system.record.rebuilt
    comparison, lines = Comparison(new.test_set), new.system.record.rebuilt.traced
    found = {"old": {"id": old.pk, "name": old.name}, "traced_lines": lines, "parts": []}
    if not new.ready:
        return found
    sources = new.test_set.text.sides[0].identities
    traced = np.isin(sources, sources[[line - 1 for line in lines]])  # a repeat is as well informed
    changed = np.array(old.lines, object) != np.array(new.lines, object)
    before, after = (scores.scores_of(comparison, output) for output in (old, new))
    for name, rows in (("traced", traced), ("untraced", ~traced)):
        if rows.any():
            counts = {"sentences": int(rows.sum()), "changed": int(changed[rows].sum())}
            found["parts"].append({"part": name, **counts, "scores": compare_on(before, after, rows)})
    return found
