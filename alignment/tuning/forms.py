from typing import Any

from django import forms

from alignment.engine.discriminative.weights import EXTENDED, Weights
from alignment.engine.table import DEFAULT_METHOD, methods_taking, require_taken
from alignment.engine.tuning.settings import DISCRIMINATIVE, DISCRIMINATIVE_ONLY, F_OBJECTIVE, TuneSettings
from alignment.gold.models import GoldSet
from alignment.sets.allowed_encoders import EncoderField
from alignment.sets.fields import extra_field, require_same_corpus
from alignment.tuning.models import TuningRun
from alignment.tuning.registry import REGISTERED
from alignment.tuning.starting import start_tuning
from workbench.core.errors import InputError
from workbench.corpora.forms import CorpusField
from workbench.corpora.models import CorpusPurpose, ParallelCorpus
from workbench.projects.base import ProjectForm
from workbench.web.forms import name_field


class TuningForm(ProjectForm):
    title = "Tune the aligner"
    intro = (
        "Search for the links that give the best F on gold links, or the best translations. For BLEU, each "
        "evaluation realigns the corpus, rebuilds the system, tunes it on the MERT set and scores it on the "
        "development set. The suggested run tunes the joint aligner's few settings."
    )
    button = "Start tuning"
    essential = ("corpus", "method", "encoder", "objective", "gold", "mert", "dev", "evaluations")
    settings_classes = (TuneSettings,)
    field_order = [*essential, "features", "extra", "name"]

    corpus = CorpusField(CorpusPurpose.TRAINING)
    objective = forms.ChoiceField(initial=F_OBJECTIVE, label="Tune to")
    gold = forms.ModelChoiceField(
        GoldSet.objects.all(),
        required=False,
        label="Gold set",
        help_text="Needed for F; with BLEU it is only scored",
    )
    mert = CorpusField(
        CorpusPurpose.EVALUATION, required=False, label="MERT set", help_text="Tunes each system's weights"
    )
    dev = CorpusField(
        CorpusPurpose.EVALUATION,
        required=False,
        label="Development set",
        help_text="Its BLEU tunes the aligner",
    )
    extra = extra_field()
    name = name_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        others = [(name, objective.label) for name, objective in REGISTERED.items()]
        self.fields["objective"].choices = [(F_OBJECTIVE, "F-score against gold links"), *others]  # type: ignore[attr-defined]
        to_bleu = ("objective", tuple(REGISTERED))
        discriminative, with_encoder = ("method", (DISCRIMINATIVE,)), ("method", methods_taking("encoder"))
        self.shown_when = {
            **dict.fromkeys(("mert", "dev", "finalists", "fresh_seeds"), to_bleu),
            **dict.fromkeys(DISCRIMINATIVE_ONLY, discriminative),
            "extra": ("features", (EXTENDED,)),
            "encoder": with_encoder,
        }
        self.fields["encoder"] = EncoderField()
        self.fields["evaluations"].initial, self.fields["evaluations"].required = None, False
        self.fields["method"].label = "Aligner"
        if self.project and not self.is_bound:
            self.initial = {**self.initial, **self._suggested_run()}

    def _suggested_run(self) -> dict[str, Any]:
        """What the page starts with. A program that names no method gets the discriminative aligner."""
        sets = (
            ParallelCorpus.of(self.project)
            .filter(purpose=CorpusPurpose.EVALUATION, references__gt=0)
            .order_by("id")
        )
        named = {role: sets.filter(name__icontains=role).first() for role in ("mert", "dev")}
        objective = next(iter(REGISTERED), F_OBJECTIVE) if sets.count() > 1 else F_OBJECTIVE
        return {"method": DEFAULT_METHOD, "objective": objective, **named}

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        takes_encoder = data["method"] in methods_taking("encoder")
        self.settings = TuneSettings.pick(data if takes_encoder else {**data, "encoder": None})
        if data["extra"]:
            require_taken(self.settings.method, "extra", "extra links")
        Weights.untuned(self.settings.aligner, extra=bool(data["extra"]))
        require_same_corpus(data["extra"], data["corpus"])
        if data["objective"] == F_OBJECTIVE:
            data["mert"] = data["dev"] = None
            if not data["gold"]:
                raise InputError(
                    "Tuning to F needs a gold set. Choose one, upload one, or make one in a campaign."
                )
        elif not data["mert"] or not data["dev"] or data["mert"].is_same_text_as(data["dev"]):
            raise InputError("Tuning to BLEU needs two different sets: a MERT set and a development set.")

    def save(self) -> TuningRun:
        inputs = {name: self.cleaned_data[name] for name in ("corpus", "gold", "mert", "dev", "extra")}
        return start_tuning(
            TuningRun(project=self.project, name=self.cleaned_data["name"], **inputs), self.settings
        )
