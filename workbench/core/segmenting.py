"""Finding the words of scripts that are written without spaces, by jieba's and ICU's dictionaries."""

import regex

JAPANESE_RUN = r"[\p{Han}\p{Hiragana}\p{Katakana}][\p{Han}\p{Hiragana}\p{Katakana}\p{M}ーｰﾞﾟ]*"
SOUTH_EAST_ASIAN = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
UNSPACED_RUN = regex.compile(rf"{JAPANESE_RUN}|(?:(?!\p{{Nd}}){SOUTH_EAST_ASIAN})+")
HAN_RUN = regex.compile(r"\p{Han}[\p{Han}\p{M}]*")
# What jieba would cut into characters: 1,000 and 12:30, a word with accents or in another alphabet, and
# anything that a reader sees as one character, such as an emoji sequence.
ALPHABETIC = r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{Hangul}\p{Arabic}\p{Hebrew}]"
UNBREAKABLE = regex.compile(
    r"(?<![A-Za-z\d.])(\d{1,3}(?:,\d{3})+(?:\.\d+)?%?|\d{1,2}(?::\d\d)+)(?!\d)"
    rf"|(?<![A-Za-z])([A-Za-z]*+(?=\p{{L}}){ALPHABETIC}(?:{ALPHABETIC}|\p{{M}})*)"
    r"|(?=\S[\p{M}\u200d\p{Emoji_Modifier}]|\p{Regional_Indicator})(\X)"
)


def separate_words(line: str) -> str:
    """The line with a space around each word of Japanese, Thai, Lao, Khmer or Burmese."""
    return line if line.isascii() else UNSPACED_RUN.sub(lambda run: f" {' '.join(_icu_words(run[0]))} ", line)


def chinese_words(line: str, traditional: bool) -> list[str]:
    """The words of a Chinese line.

    jieba's dictionary has only simplified characters, so ICU's serves for a text that is `traditional`,
    and for any line that has more traditional characters than simplified ones.
    """
    import rjieba

    traditional = traditional or _is_mostly_traditional(line)
    words: list[str] = []
    for is_whole, piece in _pieces(line, UNBREAKABLE):
        if is_whole:
            words.append(piece)
        elif traditional:
            for is_han, part in _pieces(piece, HAN_RUN):
                words += _icu_words(part) if is_han else rjieba.cut(part)
        else:
            words += rjieba.cut(piece)
    return " ".join(words).split()


def _icu_words(run: str) -> list[str]:
    """ICU chooses its dictionary by the script, so the locale does not matter."""
    from icu4py.breakers import WordBreaker

    return list(WordBreaker(run, "en"))


def _is_mostly_traditional(line: str) -> bool:
    """Big5 holds the traditional characters and GB 2312 the simplified ones, in two bytes each."""
    han = "".join(HAN_RUN.findall(line))
    return len(han.encode("big5", "ignore")) > len(han.encode("gb2312", "ignore"))


def _pieces(text: str, pattern: regex.Pattern[str]) -> list[tuple[bool, str]]:
    """The whole text in order, as the pattern's matches (True) and what lies between them (False)."""
    pieces, end = [], 0
    for match in pattern.finditer(text):
        pieces += [(False, text[end : match.start()]), (True, match[0])]
        end = match.end()
    return [*pieces, (False, text[end:])]
