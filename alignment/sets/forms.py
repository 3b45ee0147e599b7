from typing import Any

from django import forms
from django.db import transaction

from alignment.engine.heuristics import HEURISTICS
from alignment.engine.methods import require_weights_of
from alignment.engine.settings import AlignSettings
from alignment.engine.table import METHODS, all_options, methods_taking
from alignment.engine.tuning.settings import F_OBJECTIVE
from alignment.engine.weight_files import parse_weights
from alignment.gold.models import GoldSet
from alignment.sets.encoders import EncoderField
from alignment.sets.fields import extra_field, require_same_corpus
from alignment.sets.models import AlignmentSet, informed_by
from alignment.tuning.models import TuningRun
from workbench.core.errors import InputError
from workbench.core.options import Option
from workbench.corpora.forms import CorpusField
from workbench.jobs import queue
from workbench.projects.base import ProjectForm
from workbench.web.forms import name_field, upload_lines

INPUT_FIELDS = {"model": "model", "tuning": "weights", "weights": "weights", "extra": "extra"}


class AlignForm(ProjectForm):
    title = "Align a corpus"
    intro = "Link the words of every pair. The default method suits most corpora."
    button = "Align"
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
        AlignmentSet.objects.filter(base=None).select_related("job"),
        required=False,
        label="Apply the aligner of",
        help_text="Instead of training a new one on this corpus",
    )
    tuning = forms.ModelChoiceField(
        TuningRun.objects.select_related("job").defer("history"),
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
        help_text="Their sentences, without links, join the aligner’s text. They enter no system",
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
        self.settings = AlignSettings.pick(data)
        if data["model"] and data["model"].method != data["method"]:
            raise InputError(f"“{data['model']}” was made by {data['model'].method}. Choose that method.")
        if data["tuning"] and data["weights"]:
            raise InputError("Give the weights of a tuning run or a weights file, not both.")
        require_same_corpus(data["extra"], data["corpus"])
        self.record: dict[str, Any] = {"settings": self.settings.record(), "chosen": self.settings.chosen}
        if data["tuning"] and bool(data["tuning"].extra_id) != bool(data["extra"]):
            how = "with" if data["tuning"].extra_id else "without"
            raise InputError(f"“{data['tuning']}” was tuned {how} extra links. Align {how} them too.")
        if file := data["weights"]:
            weights = parse_weights("\n".join(upload_lines(file)), file.name)
            require_weights_of(data["method"], weights)
            weights.require_extra(bool(data["extra"]))
            self.record["weights"] = weights.record()

    @transaction.atomic
    def save(self) -> AlignmentSet:
        data = self.cleaned_data
        tuning, base = data["tuning"], data["model"]
        inputs = {
            "corpus": data["corpus"],
            "gold": tuning.gold if tuning and tuning.objective == F_OBJECTIVE else data["gold"],
            "tuning": tuning,
            "base": base,
            "extra": data["extra"],
        }
        alignment = AlignmentSet(
            project=self.project, method=self.settings.method, record=self.record, **inputs
        )
        alignment.record["taught"] = bool(data["gold"])
        stopped_with_weights = tuning and tuning.weights and tuning.job.stopped
        needs = [data["corpus"], base, data["extra"], None if stopped_with_weights else tuning]
        _start(alignment, data["name"] or self._name(), "alignment.align_corpus", needs)
        alignment.scored_on.set(data["scored_on"])
        return alignment

    def _name(self) -> str:
        data = self.cleaned_data
        details = [data["tuning"], data["gold"], self.settings.record().get("symmetrize")]
        return ", ".join(map(str, [data["method"], *filter(None, details)]))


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
    heuristic = forms.ChoiceField(
        choices=[(name, name) for name in HEURISTICS], initial="grow-diag-final-and"
    )
    name = name_field()

    def save(self) -> AlignmentSet:
        forward, reverse, heuristic = (
            self.cleaned_data[name] for name in ("forward", "reverse", "heuristic")
        )
        require_same_corpus(reverse, forward.corpus)
        inputs = {"corpus": forward.corpus, "base": forward, "extra": reverse}
        alignment = AlignmentSet(project=self.project, method=heuristic, **inputs)
        return _start(
            alignment, self.cleaned_data["name"] or heuristic, "alignment.combine", [forward, reverse]
        )


def _start(alignment: AlignmentSet, name: str, kind: str, needs: list[Any]) -> AlignmentSet:
    alignment.name = alignment.free_name(name)
    inputs = {role: getattr(alignment, role) for role in ("corpus", "gold", "tuning", "base", "extra")}
    alignment.record["inputs"] = {role: str(used) for role, used in inputs.items() if used}
    alignment.record |= informed_by(*inputs.values())
    return queue.start(alignment, kind, f"Align {alignment.corpus}: {alignment}", needs)
