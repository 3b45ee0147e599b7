"""A test set's stored links, and starting the job that makes those which it lacks."""

import secrets
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path

from django.db import transaction

from translation.engine.findings.finding import Finder
from translation.engine.findings.glossary import GlossaryEntry, Wording
from translation.engine.findings.settings import JOINT, AlignerChoice
from translation.engine.findings.survey import GlossaryCheck, Member, Survey, reference_members
from translation.engine.findings.translations import LinkedTranslation, Words
from translation.findings.models import Glossary, Linking, LinkingRecord
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError
from workbench.corpora.models import ParallelCorpus
from workbench.corpora.storage import StoredText
from workbench.jobs import queue

JOB = "translation.link_outputs"
KIND = "linked text"


class LinkedSet:
    """The translations of a comparison that are linked by now, which may be none."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        linkings = Linking.objects.filter(test_set=comparison.test_set).select_related("job", "training")
        self.linking = linkings.first()
        if self.linking:
            self.linking.test_set = comparison.test_set

    @cached_property
    def outputs(self) -> list[Output]:
        linking = self.linking
        return [own for own in self.comparison.finished if linking and linking.folder_for(own).exists()]

    @property
    def waiting(self) -> list[Output]:
        return [output for output in self.comparison.finished if output not in self.outputs]

    @cached_property
    def survey(self) -> Survey | None:
        """The references are linked first, so they are there if any output is."""
        if not self.linking or not self.outputs:
            return None
        references = self.linking.reference_folders()
        members = [Member(own.name, own.pk) for own in self.outputs] + reference_members(len(references))
        folders = (*map(self.linking.folder_for, self.outputs), *references)
        finder = _finder(self.linking.source_folder, folders, self.linking.settings.method)
        return _survey(finder, tuple(members), self.comparison.test_set.text)

    def required_survey(self) -> Survey:
        if not self.survey:
            raise InputError(
                f"The outputs of “{self.comparison.test_set}” are not linked yet. Link them first."
            )
        return self.survey

    def number(self, output: Output | None) -> int | None:
        """By which the survey knows an output, if it is linked."""
        return self.outputs.index(output) if output in self.outputs else None

    def numbers(self, outputs: Iterable[Output]) -> list[int]:
        return [self.outputs.index(output) for output in outputs if output in self.outputs]

    @cached_property
    def glossary(self) -> Glossary | None:
        return Glossary.objects.filter(test_set=self.comparison.test_set).defer("entries").first()

    @property
    def glossary_check(self) -> GlossaryCheck | None:
        if not self.survey or not self.glossary:
            return None
        return _glossary_check(self.survey, self.glossary, self.glossary.created)


def caught_up(comparison: Comparison) -> LinkedSet:
    """Start on the outputs that came after the set was linked. A job that was stopped is left alone."""
    found = LinkedSet(comparison)
    if not (found.linking and found.linking.ready and found.waiting):
        return found
    with transaction.atomic():
        linking = _locked(comparison.test_set)
        if linking and linking.ready and linking.settings.method == JOINT:
            # What it learned from the old outputs would make a new one look worse, so it starts afresh.
            start_linking(comparison.test_set, linking.settings, linking.training)
        elif linking and linking.ready:
            queue.start(linking, JOB, f"Link the new outputs of {comparison.test_set}")
    return LinkedSet(comparison)


@transaction.atomic
def start_linking(
    test_set: ParallelCorpus, settings: AlignerChoice, training: ParallelCorpus | None
) -> Linking:
    """In place of any earlier links."""
    remove_links(test_set)
    record = LinkingRecord(
        settings=settings.record(), part=f"links-{secrets.token_hex(8)}", version=store.product_version()
    )
    name = f"Links of {test_set}"[:100]
    linking = Linking(
        project=test_set.project, name=name, test_set=test_set, training=training, record=record
    )
    return queue.start(linking, JOB, f"Link the outputs of {test_set}", [test_set, training])


@transaction.atomic
def remove_links(test_set: ParallelCorpus) -> None:
    if linking := _locked(test_set):
        linking.delete()


def _locked(test_set: ParallelCorpus) -> Linking | None:
    """Call it in a transaction. It makes others on the test set wait."""
    ParallelCorpus.objects.select_for_update().get(pk=test_set.pk)
    return Linking.objects.filter(test_set=test_set).first()


def _arrays(folder: Path) -> dict[str, Array]:
    return store.load(folder, KIND, mapped=False)[1]


@lru_cache(maxsize=64)
def _linked(folder: Path) -> LinkedTranslation:
    return LinkedTranslation.from_arrays(_arrays(folder))


@lru_cache(maxsize=4)
def _finder(source: Path, translations: tuple[Path, ...], method: str) -> Finder:
    return Finder(Words.from_arrays(_arrays(source)), list(map(_linked, translations)), method)


@lru_cache(maxsize=4)
def _survey(finder: Finder, members: tuple[Member, ...], text: StoredText) -> Survey:
    return Survey(finder, members, text.documents)


@lru_cache(maxsize=4)
def _glossary_check(survey: Survey, glossary: Glossary, uploaded: datetime) -> GlossaryCheck:
    """The time tells a glossary from the one that it replaced."""
    entries = [
        GlossaryEntry(Wording(*source), [Wording(*own) for own in targets])
        for source, targets in glossary.entries
    ]
    return GlossaryCheck(survey, entries)
