"""Form fields that choose an alignment set."""

from django import forms

from alignment.sets.models import AlignmentSet
from workbench.core.errors import InputError
from workbench.corpora.models import ParallelCorpus


def extra_field() -> forms.ModelChoiceField[AlignmentSet]:
    return forms.ModelChoiceField(
        AlignmentSet.objects.select_related("job"),
        required=False,
        label="Extra links",
        help_text="For the extended features: any set of the same corpus, such as a neural aligner's",
    )


def require_same_corpus(alignment: AlignmentSet | None, corpus: ParallelCorpus) -> None:
    if alignment and alignment.corpus_id != corpus.pk:
        raise InputError(
            f"“{alignment}” links “{alignment.corpus}”, not “{corpus}”. Choose sets of one corpus."
        )
