"""What a tagger sees of a word. Features depend on one word type, so they are made once for each type."""

from itertools import groupby

MAX_SHAPE = 4
CONTEXT_FEATURES = 3  # the first few of a word's features are also seen from its neighbours
WINDOW = (-2, -1, 1, 2)  # the distances from a word to the other tokens that see it


def shape(word: str) -> str:
    """The kinds of character in a word: `Xx-9` for `Covid-19`."""
    kinds = ("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else "-" for c in word)
    return "".join(kind for kind, _ in groupby(kinds))[:MAX_SHAPE]


def backoff_features(word: str) -> list[str]:
    """Ever vaguer descriptions of a word, from the word itself to one that fits all."""
    lower, form = word.lower(), shape(word)
    endings = (f"end {form} {lower[-length:]}" for length in (4, 3, 2, 1))
    return [f"word {word}", f"lower {lower}", *endings, f"shape {form}", "any"]


def window_features(word: str) -> list[tuple[int, str]]:
    """The features that a word gives to the token at each distance from it."""
    lower = word.lower()
    own = [f"lower {lower}", f"shape {shape(word)}", f"end2 {lower[-2:]}", "any"]
    own += [f"end{length} {lower[-length:]}" for length in (1, 3, 4, 5)]
    own += [f"start{length} {lower[:length]}" for length in (1, 2, 3, 4)]
    shown = [
        (distance, name)
        for distance in WINDOW
        for name in own[: CONTEXT_FEATURES if abs(distance) == 1 else 1]
    ]
    return [(0, name) for name in own] + [(distance, f"{distance} {name}") for distance, name in shown]


# Every word gives its features in the same order, so a place in that order, a slot, has a fixed distance.
DISTANCES = [distance for distance, _ in window_features("")]
