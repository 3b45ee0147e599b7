"""The neural aligner as the table of aligners calls it."""

from alignment.engine.contract import Aligned, AlignTask
from alignment.engine.gold import join_gold
from alignment.engine.joint.decoding import EvidenceDecoder
from alignment.engine.links import Links
from alignment.engine.neural.cache import obtain
from alignment.engine.neural.catalogue import DEFAULT_ENCODER
from alignment.engine.neural.model import NeuralModel
from alignment.engine.scores import ratio, score_links
from workbench.core.errors import InputError
from workbench.core.progress import stage


def run(task: AlignTask) -> Aligned:
    model, gold, scores, held_out = _model(task), task.gold, None, None
    if gold and len(gold.text):
        with stage("Cross-validating", 0.2 * _gold_share(task)):
            held_out = model.held_out_links(gold.text, task.settings)
            scores = score_links(held_out, gold.links)
    with stage("Aligning", 1):
        if task.spill:
            links = Links.none(0)
            for piece in model.align_in_pieces(task.text, task.settings):
                task.spill(piece)
        else:
            links = model.decode(task.text, task.settings)
    return Aligned(links, scores, model, held_out, model.encoder._asdict())


def decoder(task: AlignTask) -> EvidenceDecoder:
    model = _model(task)
    with stage("Aligning", 1):
        return EvidenceDecoder(model.evidence(task.text), len(task.text))


def _model(task: AlignTask) -> NeuralModel:
    """The given model, with its own encoder, or a new one; taught, if there is gold."""
    with stage("Preparing", 0.1):
        if task.model and task.settings.encoder != DEFAULT_ENCODER:
            _require_same_encoder(task.model, task.settings.encoder)
        model = task.model or NeuralModel.train(join_gold(task.text, task.gold).text, task.settings.encoder)
    if not task.gold or not len(task.gold.text):
        return model
    with stage("", 0.6 * _gold_share(task)):
        return model.taught(task.gold)


def _gold_share(task: AlignTask) -> float:
    pairs = len(task.gold.text) if task.gold else 0
    return ratio(pairs, pairs + len(task.text))


def _require_same_encoder(model: NeuralModel, name: str) -> None:
    """A saved aligner brings its own encoder. Naming one only says where a copy of that is."""
    if obtain(name).digest != model.encoder.digest:
        raise InputError(
            f"The saved aligner was made with the encoder {model.encoder.name}, not {name}. "
            "Leave the encoder out, or train a new aligner."
        )
