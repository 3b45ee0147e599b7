"""The demo project, made from the Spanish translations of Django's own messages.

Django's translators wrote them, and they are read from the installed package. No judgment is made up.
"""

import gettext
import random
import re
from pathlib import Path
from typing import Any

import django
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from alignment.gold.forms import GoldForm
from alignment.sets.forms import AlignForm
from alignment.tuning.forms import TuningForm
from annotation.demo import gold
from annotation.managing.forms import CampaignForm
from translation.outputs.building import BuildForm
from workbench.corpora.forms import CorpusForm
from workbench.corpora.models import CorpusPurpose
from workbench.projects.base import ProjectForm
from workbench.projects.forms import NewProjectForm
from workbench.projects.models import Person, Project

NAME = "Demo: Django’s messages"
HELD_OUT = {"test": 40, "mert": 40, "dev": 30}  # sentences; the rest and all short messages are for training
SENTENCE_WORDS = range(5, 16)
EVALUATIONS = 10
ITEMS = 20
PLACEHOLDER = re.compile(r"%\((\w+)\)[\d.]*[sdrf]|\{(\w+)\}")
PLAIN_WORDS = re.compile(r"[A-Z][a-z ,.]+")  # no placeholder, code or product's name
MARKUP = re.compile(r"</?\w+[^>]*>")

Pair = tuple[str, str]


def messages() -> list[Pair]:
    """Distinct English messages with their Spanish, in a fixed shuffled order."""
    pairs = {}
    for path in sorted(Path(django.__file__).parent.glob("**/locale/es/LC_MESSAGES/*.mo")):
        with path.open("rb") as file:
            catalog = gettext.GNUTranslations(file)._catalog  # type: ignore[attr-defined]
        for key, spanish in catalog.items():
            english, plural = key if isinstance(key, tuple) else (key, 0)
            if english and not plural:
                without_context = english.rpartition("\x04")[2]
                pairs[_plain(without_context)] = _plain(spanish)
    kept = sorted(pair for pair in pairs.items() if all(pair))
    random.Random(1).shuffle(kept)
    return kept


def _plain(message: str) -> str:
    """A message as a sentence: without markup, and with a placeholder's name in its place."""
    named = PLACEHOLDER.sub(
        lambda match: (match[1] or match[2]).replace("_", "").upper(), MARKUP.sub("", message)
    )
    return " ".join(re.sub("%[sdr]", "X", named).split())


def split(pairs: list[Pair]) -> dict[str, list[Pair]]:
    sentences = iter([pair for pair in pairs if len(pair[0].split()) in SENTENCE_WORDS])
    parts = {name: [next(sentences) for _ in range(size)] for name, size in HELD_OUT.items()}
    held_out = {pair for part in parts.values() for pair in part}
    training = [pair for pair in pairs if pair not in held_out]
    return {name: sorted(part, key=_reading_order) for name, part in {"train": training, **parts}.items()}


def _reading_order(pair: Pair) -> tuple[bool, bool]:
    """Full sentences in plain words come first, since every page opens on a set's first pairs."""
    english = pair[0]
    is_fragment = len(english.split()) not in SENTENCE_WORDS or not english.endswith(".")
    return is_fragment, not PLAIN_WORDS.fullmatch(english)


@transaction.atomic
def load_demo() -> None:
    """Store the text, and queue what a newcomer needs first: items to link, two systems, then tuning."""
    if Project.objects.filter(name=NAME).exists():
        return
    languages = {"source_language": "en", "target_language": "es"}
    project = NewProjectForm.filled({"name": NAME, **languages}, person=Person.owner()).submit()

    def submit(form: type[ProjectForm], **values: Any) -> Any:
        return form.filled(values, project=project).submit()

    parts = split(messages())
    sets = {name: submit(CorpusForm, **_upload(name, pairs)).pk for name, pairs in parts.items()}
    submit(
        CampaignForm,
        kind="links",
        name="Link words",
        corpus=sets["train"],
        size=ITEMS,
        min_words=6,
        max_words=16,
    )
    table = SimpleUploadedFile("gold.tsv", gold.gold_table(parts["train"]).encode())
    submit(GoldForm, name=gold.NAME, links=table)
    alignment = submit(AlignForm, corpus=sets["train"])
    systems = [
        submit(BuildForm, alignment=alignment.pk, system=name, mert=sets["mert"], test_set=sets["test"])
        for name in ("pb-distance", "nb-monotone")
    ]
    outputs = [system.outputs.get().pk for system in systems]
    submit(
        CampaignForm, kind="judgments", name="Compare translations", outputs=outputs, size=HELD_OUT["test"]
    )
    last = submit(CampaignForm, kind="errors", name="Tag errors", outputs=outputs, size=ITEMS)
    development = {"mert": sets["mert"], "dev": sets["dev"]}
    run = submit(
        TuningForm, corpus=sets["train"], objective="pb-distance", evaluations=EVALUATIONS, **development
    )
    run.job.needs.add(last.job)  # its kernels would hold up those of the systems, which compile one at a time


def _upload(name: str, pairs: list[Pair]) -> dict[str, Any]:
    source, target = ("".join(f"{line}\n" for line in side).encode() for side in zip(*pairs, strict=True))
    return {
        "source": SimpleUploadedFile(f"{name}.en", source),
        "target": SimpleUploadedFile(f"{name}.es", target),
        "purpose": CorpusPurpose.TRAINING if name == "train" else CorpusPurpose.EVALUATION,
    }
