"""Another aligner's links, as an alignment set."""

from django import forms

from alignment.engine.formats.parsing import LinkFile
from alignment.engine.formats.sentences import NumberedText
from alignment.gold.forms import LinksForm
from alignment.gold.models import GoldSet
from alignment.sets.models import AlignmentSet
from workbench.corpora.forms import CorpusField


class ImportLinksForm(LinksForm):
    title = "Import links"
    intro = "Another aligner's links for a corpus. They must count the tokens that the corpus's page shows."
    button = "Save alignment set"
    field_order = ["corpus", "links", "gold"]

    corpus = CorpusField()
    gold = forms.ModelChoiceField(
        GoldSet.objects.all(),
        required=False,
        label="Followed by the pairs of",
        help_text="A gold set whose sentences the aligner was given after the corpus",
    )

    def read_text(self, links: LinkFile) -> NumberedText:
        text, gold_set = self.cleaned_data["corpus"].text.bitext, self.cleaned_data["gold"]
        return NumberedText(text + gold_set.gold.text if gold_set else text, None)

    def save(self) -> AlignmentSet:
        reading, name, record = self.chosen(AlignmentSet)
        corpus = self.cleaned_data["corpus"]
        alignment = AlignmentSet(
            project=self.project, name=name, corpus=corpus, method=AlignmentSet.IMPORTED, record=record
        )
        with alignment.storing():
            alignment.store_links(self.text, reading.links)
            alignment.save()
        return alignment
