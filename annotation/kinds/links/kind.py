"""Sure and Possible links between the words of a sentence pair."""

from annotation.kinds.base import Kind, Mending, Report
from annotation.kinds.links import consistency, doubts, exports, gold, report
from annotation.kinds.links.answers import strengths
from annotation.kinds.links.carrying import carried_suggestion
from annotation.kinds.links.growth import LinkGrowth
from annotation.kinds.links.rules import FinalLinks, LinkAdjudication, LinkRules
from annotation.kinds.links.setup import LinkSetup
from workbench.projects.models import Role

LINKS = Kind(
    name="links",
    label="Word links",
    role=Role.ANNOTATOR,
    setup=LinkSetup(),
    rules=LinkRules(),
    adjudication=LinkAdjudication(),
    mending=Mending(
        carried_suggestion=carried_suggestion,
        final_rules=FinalLinks(),
        merged_answer=consistency.merged_answer,
        figure=consistency.figure,
        inconsistencies=consistency.inconsistent_words,
        doubted=doubts.doubted_links,
        doubts_form=doubts.DoubtsForm,
        find_doubts=doubts.find_doubts,
    ),
    report=Report(
        summary=report.summary,
        template="annotation/results/links.html",
        products=lambda work: {"gold_sets": gold.gold_sets(work)},
        examples=report.sentences,
        examples_template="annotation/results/links_sentences.html",
        exports=exports.EXPORTS,
        columns=exports.COLUMNS,
        rows=exports.task_rows,
        marks=strengths,
    ),
    growth=LinkGrowth(),
    freeze_form=gold.FreezeForm,
    linked_pairs=report.pairs_as_in_corpus,
)
