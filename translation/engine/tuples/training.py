"""Training the three n-gram-based systems. They differ only in the source order that tuples are cut from."""

from alignment.engine.generative.ibm1 import ibm1_lexicon
from alignment.engine.links import Links
from translation.engine.lm.model import LanguageModel
from translation.engine.model import Factored
from translation.engine.settings import SystemSettings
from translation.engine.tuples.extraction import LinkedPositions, regular_tuples, unfolded_order
from translation.engine.tuples.lexicon import lexicon_scores, with_embedded_words
from translation.engine.tuples.model import TupleModel
from translation.engine.tuples.options import Scorers
from translation.engine.tuples.rules import ReorderingRules, reordered_blocks
from translation.engine.tuples.smr import Reorderer
from translation.engine.tuples.table import build_table
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext, Corpus
from workbench.core.progress import stage

SOURCE_TAG_ORDER = 4


def train_tuple_model(
    source: Factored,
    target: Factored,
    links: Links,
    settings: SystemSettings,
    lm: LanguageModel,
    tag_lm: LanguageModel | None = None,
    only_for: Factored | None = None,
) -> TupleModel:
    """A model that translates the text `only_for`, if it is given, exactly as the whole model does.

    Pairs outside `Bitext.usable` must have no links. nb-graph needs source tags, and `tag_lm` target tags.
    """
    with stage("Training IBM model 1", 0.3):
        lexicon = ibm1_lexicon(Bitext(source.words, target.words))
    text = LinkedPositions.of(source, target, links)
    rules, reorderer, source_tag_lm = {}, None, None
    with stage("Learning to reorder", 0.3):
        if settings.system == "nb-graph":
            order = unfolded_order(text)
            rules, text = _learn_rules(text.source, order, settings), text.reordered(order)
            source_tag_lm = LanguageModel.train(_tags(text.source), SOURCE_TAG_ORDER)
        elif settings.system == "nb-smr":
            reorderer = Reorderer.train(text.source.words, unfolded_order(text), settings, source.words)
            text = text.reordered(reorderer.order(text.source.words))
    with stage("Extracting tuples", 0.3):
        tuples = with_embedded_words(regular_tuples(text), text, lexicon)
        wanted = only_for and only_for.words
        table, counts = build_table(tuples, settings.tuple_order, settings.tuple_limit, wanted)
    with stage("Scoring tuples", 0.1):
        scorers = Scorers(
            table, lexicon_scores(table.source, table.target, lexicon), lm, tag_lm, source_tag_lm
        )
    counts |= {f"rules_over_{factor}": len(own.orders) for factor, own in rules.items()}
    return TupleModel(settings, scorers, counts, rules, reorderer)


def _learn_rules(source: Factored, order: Array, settings: SystemSettings) -> dict[str, ReorderingRules]:
    """Rules over words need one occurrence only: they let every unfolded tuple of the text be read again."""
    blocks = reordered_blocks(order, settings.rule_length)
    return {
        "tags": ReorderingRules.learn(_tags(source), blocks, settings.rule_count, settings.rule_probability),
        "words": ReorderingRules.learn(source.words, blocks, 1, settings.rule_probability),
    }


def _tags(source: Factored) -> Corpus:
    if source.tags is None:
        raise ValueError("nb-graph needs the tags of the source text")
    return source.tags
