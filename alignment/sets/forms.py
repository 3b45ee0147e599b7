"""The forms that run an aligner, and that symmetrise two sets."""

from typing import Any

from django import forms

from alignment.engine.contract import Tuned
from alignment.engine.heuristics import DEFAULT_HEURISTIC, HEURISTICS
from alignment.engine.methods import require_weights_of
from alignment.engine.settings import AlignSettings
from alignment.engine.table import METHODS, all_options, methods_taking
from alignment.engine.tuning.settings import F_OBJECTIVE
from alignment.engine.weight_files import parse_weights
from alignment.gold.models import GoldSet
from alignment.sets.allowed_encoders import EncoderField, allowed_encoders
from alignment.sets.fields import extra_field, require_same_corpus
from alignment.sets.models import AlignmentSet
from alignment.sets.starting import start_alignment, start_symmetrizing
from workbench.core.errors import InputError
from workbench.core.options import Option
from workbench.corpora.forms import CorpusField
from workbench.jobs.models import Result
from workbench.projects.base import ProjectForm
from workbench.web.forms import name_field, upload_lines

INPUT_FIELDS = {"model": "model", "tuning": "weights", "weights": "weights", "extra": "extra"}


class AlignForm(ProjectForm):
    title = "Align a corpus"
    intro = "Link the words of every pair. The default method suits most corpora."
    button = "Align"
    essential = ("corpus", "method", "encoder", "gold", "tuning", "scored_on")
    field_order = [
        "corpus",
        "method",
        "encoder",
        "gold",
        "model",
        "tuning",
        "weights",
        "extra",
        "symmetrize",
        "scored_on",
    ]

    corpus = CorpusField()
    gold = forms.ModelChoiceField(
        GoldSet.objects.all(),
        required=False,
        label="Learn from",
        help_text="A gold set whose conventions to follow",
    )
    model = forms.ModelChoiceField(
        AlignmentSet.objects.filter(model_of=None).select_related("job"),
        required=False,
        label="Apply the aligner of",
        help_text="Instead of training a new one on this corpus",
    )
    tuning = forms.ModelChoiceField(
        AlignmentSet.tuning.get_queryset().select_related("job").defer("history"),
        required=False,
        label="Weights of a tuning run",
        help_text="With none, the untuned weights are used",
    )
    weights = forms.FileField(required=False, label="Or a weights file")
    extra = extra_field()
    scored_on = forms.ModelMultipleChoiceField(
        GoldSet.objects.order_by("id"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        label="Score on",
        help_text="Their pairs are aligned too, in a second pass that changes no link of the corpus",
    )
    name = name_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["encoder"] = EncoderField()
        self._follow_the_table()
        scored_on: Any = self.fields["scored_on"]
        scored_on.initial = list(scored_on.queryset.values_list("pk", flat=True))
        if self.project and not scored_on.initial:
            scored_on.widget = forms.MultipleHiddenInput()

    @classmethod
    def options(cls) -> dict[str, Option]:
        return all_options()

    def _follow_the_table(self) -> None:
        """Show each field only for the methods that use it."""
        settings = [name for name in all_options() if name != "method"]
        users = {name: methods_taking(name) for name in settings}
        users |= {field: methods_taking(name) for field, name in INPUT_FIELDS.items()}
        users["gold"] = tuple(method.name for method in METHODS.values() if method.learns_from_gold)
        self.shown_when = {name: ("method", methods) for name, methods in users.items()}
        fields: dict[str, Any] = self.fields
        fields["method"].choices = [(name, f"{name}: {method.summary}") for name, method in METHODS.items()]
        fields["model"].queryset = fields["model"].queryset.filter(method__in=users["model"])
        for name in settings:
            if not _has_one_default(name):
                fields[name].widget.attrs["placeholder"] = "Default"
                fields[name].initial, fields[name].required = None, False

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        for name, (_, methods) in self.shown_when.items():
            given = data[name] not in (None, "", self.fields[name].initial)
            if given and data["method"] not in methods:
                raise InputError(
                    f"The method {data['method']} does not use “{self[name].label}”. Leave it out."
                )
        if data["model"] and "encoder" in data["model"].record.settings:
            self._take_encoder_of(data["model"], str(data["model"].record.settings["encoder"]))
        elif (run := data["tuning"]) and run.settings.encoder and run.settings.method == data["method"]:
            self._take_encoder_of(run, run.settings.encoder)
        self.settings = AlignSettings.pick(data)
        if data["model"] and data["model"].method != data["method"]:
            raise InputError(f"“{data['model']}” was made by {data['model'].method}. Choose that method.")
        if data["tuning"] and data["weights"]:
            raise InputError("Give the weights of a tuning run or a weights file, not both.")
        require_same_corpus(data["extra"], data["corpus"])
        if data["tuning"]:
            self._check_tuning(data["tuning"])
        self.uploaded_weights: Tuned | None = None
        if file := data["weights"]:
            self.uploaded_weights = parse_weights("\n".join(upload_lines(file)), file.name)
            require_weights_of(data["method"], self.uploaded_weights.method)
            self.uploaded_weights.require_extra(bool(data["extra"]))

    def _take_encoder_of(self, saved: Result, own: str) -> None:
        """A saved aligner or a run's weights suit only their `own` encoder, which must still be allowed."""
        if self.cleaned_data["encoder"] not in (self.fields["encoder"].initial, own):
            raise InputError(f"“{saved}” was made with the encoder {own}. Choose that one.")
        if own not in allowed_encoders():
            raise InputError(f"“{saved}” needs the encoder {own}, which this server does not allow.")
        self.cleaned_data["encoder"] = own

    def _check_tuning(self, run: Any) -> None:
        require_weights_of(self.settings.method, run.settings.method)
        if bool(run.extra_id) != bool(self.cleaned_data["extra"]):
            how = "with" if run.extra_id else "without"
            raise InputError(f"“{run}” was tuned {how} extra links. Align {how} them too.")

    def save(self) -> AlignmentSet:
        data, tuning = self.cleaned_data, self.cleaned_data["tuning"]
        alignment = AlignmentSet(
            project=self.project,
            name=data["name"] or self._name(),
            corpus=data["corpus"],
            gold=data["gold"] or (tuning.gold if tuning and tuning.objective == F_OBJECTIVE else None),
            tuning=tuning,
            model_of=data["model"],
            extra=data["extra"],
        )
        alignment.record.taught = bool(data["gold"])
        if self.uploaded_weights:
            alignment.record.weights = self.uploaded_weights.record()
        return start_alignment(alignment, self.settings, data["scored_on"])

    def _name(self) -> str:
        data = self.cleaned_data
        details = [data["tuning"], data["gold"], self.settings.record().get("symmetrize")]
        named_by_run = str(data["tuning"]).startswith(f"{data['method']} ")  # as "joint to F, seed 1" is
        return ", ".join(map(str, filter(None, [None if named_by_run else data["method"], *details])))


def _has_one_default(setting: str) -> bool:
    """Whether a setting that is left alone has the same value whatever the method and the weights."""
    users = [METHODS[name] for name in methods_taking(setting)]
    defaults = {method.options[setting].default for method in users}
    return len(defaults) == 1 and not any(setting in method.tunable for method in users)


class SymmetrizeForm(ProjectForm):
    title = "Symmetrise two sets"
    intro = "Combine the two directions of an aligner, such as fast_align’s or eflomal’s, as Moses does."
    button = "Symmetrise"

    forward = forms.ModelChoiceField(
        AlignmentSet.objects.all(), help_text="Each target word has at most one link"
    )
    reverse = forms.ModelChoiceField(
        AlignmentSet.objects.all(), help_text="Each source word has at most one link"
    )
    heuristic = forms.ChoiceField(choices=[(name, name) for name in HEURISTICS], initial=DEFAULT_HEURISTIC)
    name = name_field()

    def save(self) -> AlignmentSet:
        data = self.cleaned_data
        name = data["name"] or data["heuristic"]
        return start_symmetrizing(data["forward"], data["reverse"], data["heuristic"], name)
