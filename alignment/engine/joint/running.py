"""The joint aligner as the table of aligners calls it."""

from alignment.engine.contract import Aligned, Task
from alignment.engine.gold import join_gold
from alignment.engine.joint.decoding import EvidenceDecoder
from alignment.engine.joint.evidence import Prepared
from alignment.engine.joint.model import JointModel
from alignment.engine.scores import score_links
from workbench.core.corpus import Bitext
from workbench.core.progress import note, stage

SUSPECT_UNKNOWN_SHARE = 0.3


def run(task: Task) -> Aligned:
    gold, scores, held_out = task.gold, None, None
    with stage("Preparing", 0.6 if gold else 0.85):
        model, prepared = _untaught(task)
    if gold and len(gold.text):
        with stage("Cross-validating", 0.12):
            held_out = model.held_out_links(gold, task.settings)
            scores = score_links(held_out, gold.links)
        with stage("Learning from the gold links", 0.03):
            model = model.taught(gold)
    with stage("Aligning", 1):
        links = model.decode(prepared, task.settings).first_rows(len(task.text))
    return Aligned(links, scores, model, held_out)


def decoder(task: Task) -> EvidenceDecoder:
    with stage("Preparing", 0.8):
        model, prepared = _untaught(task)
    if task.gold and len(task.gold.text):
        model = model.taught(task.gold)
    with stage("Aligning", 1):
        return EvidenceDecoder(model.evidence(prepared, len(task.text)), len(task.text))


def _untaught(task: Task) -> tuple[JointModel, Prepared]:
    """The given model or a new one, and the text as it sees it. Gold sentences may follow the text's own."""
    if task.model is None:
        return JointModel.train_prepared(join_gold(task.text, task.gold).text)
    _note_unknown_words(task.model, task.text)
    return task.model, task.model.prepare(task.text)


def _note_unknown_words(model: JointModel, text: Bitext) -> None:
    if (share := model.unknown_share(text)) > SUSPECT_UNKNOWN_SHARE:
        note(
            f"The saved aligner has never seen {share:.0%} of one side's words, so its links may be poor. "
            "Check that the languages, their order and the tokenisation are those it was trained on."
        )
