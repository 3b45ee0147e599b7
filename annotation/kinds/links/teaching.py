"""The aligners that a campaign can teach, for its suggestions and to find doubtful links."""

import hashlib
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from django import forms

from alignment.engine.methods import load_model
from alignment.engine.settings import AlignSettings
from alignment.engine.table import DEFAULT_METHOD, METHODS
from alignment.sets.allowed_encoders import EncoderField
from annotation.campaigns.models import Campaign
from workbench.core.corpus import Bitext
from workbench.core.progress import stage
from workbench.corpora.models import CorpusPurpose, ParallelCorpus


def aligner_fields(label: str) -> dict[str, forms.Field]:
    """A choice among all those in the table of aligners that learn from gold and can be saved."""
    taught = [method for method in METHODS.values() if method.learns_from_gold and method.model]
    choices = [(method.name, f"{method.name}: {method.summary}") for method in taught]
    return {
        "aligner": forms.ChoiceField(choices=choices, initial=DEFAULT_METHOD, required=False, label=label),
        "encoder": EncoderField("The pretrained model, for an aligner that reads with one"),
    }


def chosen_aligner(values: Mapping[str, Any], **settings: Any) -> AlignSettings:
    """The one that `aligner_fields`, or a campaign's settings, name."""
    return AlignSettings.pick({"method": values.get("aligner"), "encoder": values.get("encoder"), **settings})


def untaught_model(campaign: Campaign, aligner: AlignSettings) -> Any:
    """The aligner, trained on the campaign's text once and then kept with the campaign."""
    encoder = {"encoder": aligner.record()["encoder"]} if aligner.entry.takes("encoder") else {}
    folder = campaign.folder / "aligner"
    if _identity(aligner) != _identity(chosen_aligner(campaign.settings)):
        folder = campaign.folder / f"aligner-{_identity(aligner)}"
    if not folder.exists():
        with stage("Training the aligner", 0.5 if encoder else 0.8):
            resolve_name(aligner.entry.model).train(_training_text(campaign), **encoder).save(folder)
    return load_model(aligner.method, folder)


def _identity(aligner: AlignSettings) -> str:
    """Of what decides its training, fit for a folder's name."""
    return hashlib.sha256(repr((aligner.method, aligner.chosen.get("encoder"))).encode()).hexdigest()[:12]


def _training_text(campaign: Campaign) -> Bitext:
    """A gold set is too small to learn a language from, so the project's first training text is added."""
    if campaign.corpus:
        return campaign.corpus.text.bitext
    assert campaign.revises
    own = campaign.revises.gold.text
    training = ParallelCorpus.of(campaign.project).filter(purpose=CorpusPurpose.TRAINING).last()
    return training.text.bitext + own if training and training.ready else own
