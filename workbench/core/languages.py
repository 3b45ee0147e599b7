"""Language codes, and the rules of case that depend on the language."""

import re
from collections.abc import Sequence
from functools import lru_cache

DOTLESS_I_LANGUAGES = frozenset({"tr", "az", "crh", "gag"})  # I pairs with ı, and İ with i
DOT_ABOVE = "\u0307"  # str.lower() turns İ into i and this combining dot
FARTHEST_VARIANT = 20  # in langcodes' distances, regions differ by less than this and scripts by more


@lru_cache(maxsize=256)
def base_language(language: str) -> str:
    """The shortest code of a language, without script and region: `pt` for `pt_BR` and `por_Latn`.

    A language that stands for its macrolanguage takes that code, so `cmn` gives `zh`, and `lvs` gives `lv`.
    A code that no standard knows is only cut short.
    """
    import langcodes  # slow to import

    code = subtags(language)[0]
    try:
        return langcodes.Language.get(code).prefer_macrolanguage().language or code
    except langcodes.LanguageTagError:
        return code


def subtags(language: str) -> list[str]:
    """The parts of a language code, in lower case."""
    return re.split(r"[-_.@]", language.strip().lower())


def closest_codes(wanted: str, found: Sequence[str]) -> list[str]:
    """The codes among `found` that can stand for `wanted`, best first.

    That is `wanted` itself if it is there. Otherwise it is the language's variants in the same script, so
    that `zh-Hant` takes `zh-TW` and leaves `zh-CN`. Another script serves only if `wanted` names none.
    """
    if exact := [code for code in found if subtags(code) == subtags(wanted)]:
        return exact
    distances = {
        code: _distance(wanted, code) for code in found if base_language(code) == base_language(wanted)
    }
    variants = sorted(distances, key=distances.__getitem__)
    same_script = [code for code in variants if distances[code] < FARTHEST_VARIANT]
    if same_script or len(subtags(wanted)) == 1:
        return same_script or variants
    return [code for code in variants if len(subtags(code)) == 1]


def _distance(wanted: str, offered: str) -> int:
    import langcodes

    wanted_tag, offered_tag = (
        "-".join([base_language(code), *subtags(code)[1:]]) for code in (wanted, offered)
    )
    try:
        return langcodes.tag_distance(wanted_tag, offered_tag)
    except langcodes.LanguageTagError:
        return FARTHEST_VARIANT - 1


def lowercase(text: str, language: str = "") -> str:
    """The text in lower case, by its language's rules: Turkish `İyi IŞIK` gives `iyi ışık`."""
    if language and base_language(language) in DOTLESS_I_LANGUAGES:
        text = text.replace("İ", "i").replace(f"I{DOT_ABOVE}", "i").replace("I", "ı")
    return text.lower()


def fold_case(text: str) -> str:
    """A form for comparing, which a text shares with its lower case in any language. It is never shown."""
    return text.casefold().replace("ı", "i").replace(f"i{DOT_ABOVE}", "i")
