"""The joint aligner as the table of aligners calls it."""

from alignment.engine.contract import Aligned, AlignTask
from alignment.engine.gold import join_gold
from alignment.engine.joint.decoding import EvidenceDecoder
from alignment.engine.joint.evidence import PreparedText
from alignment.engine.joint.model import JointModel
from alignment.engine.links import Links
from alignment.engine.scores import score_links
from workbench.core.corpus import Bitext
from workbench.core.progress import note, stage

SUSPECT_UNKNOWN_SHARE = 0.3


def run(task: AlignTask) -> Aligned:
    gold, scores, held_out = task.gold, None, None
    with stage("Training", 0 if task.model else 0.7):
        model, prepared = _untaught(task)
    if gold and len(gold.text):
        with stage("Cross-validating", 0.1):
            held_out = model.held_out_links(gold, task.settings)
            scores = score_links(held_out, gold.links)
        with stage("Learning from the gold links", 0.03):
            model = model.taught(gold)
    with stage("Aligning", 1):
        if prepared:
            links = model.decode(prepared, task.settings).first_rows(len(task.text))
        elif task.spill:
            links = Links.none(0)
            for piece in model.align_in_pieces(task.text, task.settings):
                task.spill(piece)
        else:
            links = model.align(task.text, task.settings)
    return Aligned(links, scores, model, held_out)


def decoder(task: AlignTask) -> EvidenceDecoder:
    with stage("Training", 0.8):
        model, prepared = _untaught(task)
    if task.gold and len(task.gold.text):
        model = model.taught(task.gold)
    with stage("Aligning", 1):
        evidence = model.evidence(prepared or model.prepare(task.text), len(task.text))
    return EvidenceDecoder(evidence, len(task.text))


def _untaught(task: AlignTask) -> tuple[JointModel, PreparedText | None]:
    """The given model or a new one, as in `train_prepared`. Gold sentences may follow the text's own."""
    if task.model is None:
        return JointModel.train_prepared(join_gold(task.text, task.gold).text)
    _note_unknown_words(task.model, task.text)
    return task.model, None


def _note_unknown_words(model: JointModel, text: Bitext) -> None:
    if (share := model.unknown_share(text)) > SUSPECT_UNKNOWN_SHARE:
        note(
            f"The saved aligner has never seen {share:.0%} of one side's words, so its links may be poor. "
            "Check that the languages, their order and the tokenisation are those it was trained on."
        )
