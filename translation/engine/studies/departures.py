"""Where a study differs from its paper."""

from collections.abc import Iterator

from translation.engine.studies.data import StudyData
from translation.engine.studies.settings import COMPARISON, TUNING, StudySetup

BOTH = (
    "The aligners, language models, decoders and optimisers are the workbench's own, and not GIZA++, SRILM, "
    "Moses and MARIE. The manual lists where each differs from its model.",
    "Each final system is tuned once for each seed, and its scores are means. The paper reports one tuning.",
    "MERT and simplex take short steps, average their restarts and stop after the set number of rounds; "
    "Moses takes the best restart and allows 25 rounds.",
    "The paper leaves the n-gram-based system's orders, pruning and reordering rules open. "
    "They are those under Settings.",
)
OWN = {
    TUNING: (
        "IBM4 follows the HMM directly; GIZA++ under Moses trains IBM3 between them.",
        "SPSA estimates each gradient from two opposite probes, walks in the logarithm of the weights, "
        "and always uses all of its evaluations.",
        "The discriminative aligner ignores case, searches by toggling links, and counts a fertility of 0.",
        "The paper does not describe its language model. The one here is that under Settings.",
        "The set joint is an addition. It learns from the development gold, where there is any.",
        "Figure 1 has two panels instead of two axes, and Figures 2 and 3 each have one more panel.",
    ),
    COMPARISON: (
        "The paper names no symmetrisation. The default is grow-diag-final for phrases and union for tuples.",
        "The paper does not give its factored configuration. Here words translate to words with tags, "
        "under a language model of tags, and rare words also by lemma and tag.",
        "NIST is on its usual scale. The paper seems to print ten times that.",
    ),
}
PAPER_DATA = {
    TUNING: "41,500 Chinese-English BTEC pairs with 6 or 7 references, and 100,000 Spanish-English Europarl "
    "pairs with 2",
    COMPARISON: "270,000 English-Latvian JRC-Acquis pairs with 1 reference, scored with case",
}


def departures(setup: StudySetup, data: StudyData, tags: dict[str, str]) -> Iterator[str]:
    """What the user chose comes first. `tags` describes each side's tags, where some system used any."""
    design = setup.study.design
    defaults = StudySetup.pick({"design": design}).record()
    for name, value in setup.record().items():
        if value != defaults[name]:
            yield f"The setting {name} is {value}, where the design's default is {defaults[name] or 'off'}."
    references = len(data.sets["test"].references)
    yield (
        f"The data is {len(data.text):,} {data.source.language}-{data.target.language} pairs, tested with "
        f"{references} reference{'s' * (references > 1)}. The paper used {PAPER_DATA[design]}."
    )
    if design == TUNING and len(data.gold) < 2:
        yield "The paper has gold links both for development and for testing, and this study does not."
    if design == COMPARISON and "dev" in data.sets:
        yield "The best systems are chosen on a set of their own. The paper has one development set."
    for side, description in tags.items():
        yield f"The {side} tags are not from the paper's tagger. {description}"
    yield from (*OWN[design], *BOTH)
