"""The features of phrase-based systems, with Moses's first weights."""

from translation.engine.settings import SystemSettings

TRANSLATION = {"phrase_inverse": 0.2, "lexical_inverse": 0.2, "phrase_direct": 0.2, "lexical_direct": 0.2}
RARITY = {"seen_once": 0.0, "seen_twice": 0.0}
PENALTIES = {"word_penalty": -1.0, "phrase_penalty": 0.2}
LEMMA_PATH = {"tag_direct": 0.2, "generation_direct": 0.2, "generation_inverse": 0.1, "generated": -0.5}
REORDERING = {
    f"{direction}_{orientation}": 0.3
    for direction in ("backward", "forward")
    for orientation in ("monotone", "swap", "discontinuous")
}

# The features that depend on a phrase's neighbours, in the order that the kernels write them.
CONTEXTUAL = (*REORDERING, "distortion", "lm", "tag_lm")
FORWARD, DISTORTION, LM, TAG_LM = map(CONTEXTUAL.index, ("forward_monotone", "distortion", "lm", "tag_lm"))
OWN = len(CONTEXTUAL)  # the candidates' own features follow


def default_weights(settings: SystemSettings) -> dict[str, float]:
    return {
        **TRANSLATION,
        **(RARITY if settings.count_features else {}),
        **(LEMMA_PATH if settings.factored else {}),
        **PENALTIES,
        **(REORDERING if settings.lexicalised else {}),
        "distortion": 0.3,
        "lm": 0.5,
        **({"tag_lm": 0.2} if settings.factored else {}),
    }
