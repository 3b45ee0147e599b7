from typing import Any

from django import forms

from alignment.engine.discriminative.weights import EXTENDED, Weights
from alignment.engine.tuning.settings import F_OBJECTIVE, TuneSettings
from alignment.gold.models import GoldSet
from alignment.sets.fields import extra_field, require_same_corpus
from alignment.tuning.models import TuningRun
from alignment.tuning.registry import REGISTERED
from workbench.core.errors import InputError
from workbench.corpora.forms import CorpusField
from workbench.corpora.models import Purpose
from workbench.jobs import queue
from workbench.projects.base import ProjectForm
from workbench.web.forms import name_field


class TuningForm(ProjectForm):
    title = "Tune the aligner"
    intro = (
        "SPSA searches the discriminative aligner's weights. F needs gold links. For BLEU, each evaluation "
        "realigns the corpus, rebuilds the system, tunes it on the MERT set and scores it on the "
        "development set."
    )
    button = "Start tuning"
    essential = ("corpus", "method", "objective", "gold", "mert", "dev", "evaluations")
    settings_classes = (TuneSettings,)
    field_order = ["corpus", "objective", "gold", "mert", "dev", "evaluations", "features", "extra", "name"]

    corpus = CorpusField(Purpose.TRAINING)
    objective = forms.ChoiceField(initial=F_OBJECTIVE, label="Tune to")
    gold = forms.ModelChoiceField(
        GoldSet.objects.all(),
        required=False,
        label="Gold set",
        help_text="Needed for F; with BLEU it is only scored",
    )
    mert = CorpusField(
        Purpose.EVALUATION, required=False, label="MERT set", help_text="Tunes each system's weights"
    )
    dev = CorpusField(
        Purpose.EVALUATION, required=False, label="Development set", help_text="Its BLEU tunes the aligner"
    )
    extra = extra_field()
    name = name_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        others = [(name, objective.label) for name, objective in REGISTERED.items()]
        self.fields["objective"].choices = [(F_OBJECTIVE, "F-score against gold links"), *others]  # type: ignore[attr-defined]
        to_bleu = ("objective", tuple(REGISTERED))
        self.shown_when = {"mert": to_bleu, "dev": to_bleu, "extra": ("features", (EXTENDED,))}

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        self.settings = TuneSettings.pick(data)
        Weights.untuned(self.settings.aligner, extra=bool(data["extra"]))
        require_same_corpus(data["extra"], data["corpus"])
        if data["objective"] == F_OBJECTIVE:
            data["mert"] = data["dev"] = None
            if not data["gold"]:
                raise InputError("Tuning to F needs a gold set. Upload one, or make one in a link campaign.")
        elif not data["mert"] or not data["dev"] or data["mert"] == data["dev"]:
            raise InputError("Tuning to BLEU needs two different sets: a MERT set and a development set.")

    def save(self) -> TuningRun:
        inputs = {name: self.cleaned_data[name] for name in ("corpus", "gold", "mert", "dev", "extra")}
        run = TuningRun(project=self.project, objective=self.settings.objective, **inputs)
        run.name = self.cleaned_data["name"] or run.free_name(f"{run.measure}, seed {self.settings.seed}")
        run.record = {"inputs": {role: str(used) for role, used in inputs.items() if used}}
        run.record |= {"settings": self.settings.record()}
        return queue.start(run, "alignment.tune", f"Tune the aligner: {run}", inputs.values())
