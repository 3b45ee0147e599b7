import random

import pytest

from annotation.campaigns.planting import MIN_WORDS, rewritten
from annotation.kinds.errors.answers import Mark
from annotation.kinds.errors.checks import with_fault
from workbench.core.sentences import Sentence


@pytest.mark.parametrize("place", range(MIN_WORDS))
def test_any_word_of_the_shortest_sentence_can_be_moved_far(place):
    tokens = ["longest" if index == place else str(index) for index in range(MIN_WORDS)]
    moved, mark = with_fault(Sentence.from_tokens(tokens), "reordering", "Order", [], random.Random(1))
    assert (sorted(moved.words), moved[mark.start].text) == (sorted(tokens), "longest")
    assert abs(mark.start - place) >= 3


def test_suggestions_betray_neither_a_check_nor_its_planted_word(open_campaign, make_outputs):
    source, reference = ([f"line{row} {words}" for row in range(30)] for words in ("uno", "a b c d e f g"))
    outputs = make_outputs(source, reference, one=[line.removesuffix(" g") for line in reference])
    campaign = open_campaign("errors", outputs=outputs, size=8, checks=50, suggestions=True)
    checks = campaign.items.filter(purpose="check")
    assert len(checks) == 4
    for item in checks:
        [suggested], [planted] = item.suggestion, item.expected["outputs"][0]["tags"]
        assert suggested and not any(Mark(**tag).touches(Mark(**planted)) for tag in suggested)


@pytest.mark.parametrize(
    ("raw", "tokens", "kept", "expected"),
    [
        ('He said: "go home".', 'He said : " go home " .', [0, 2, 3, 5, 6, 7], 'He: "home".'),
        ("Well, it works.", "Well , it works .", [0, 3, 1, 2, 4], "Well works, it."),
        ("我们喜欢音乐。", "我们 喜欢 音乐 。", [0, 2, 1, 3], "我们音乐喜欢。"),
    ],
)
def test_a_rewritten_sentence_is_spaced_like_raw_text(raw, tokens, kept, expected):
    sentence = Sentence.located(raw, tokens.split())
    changed = rewritten(sentence, [(sentence, index) for index in kept])
    assert changed.raw == expected
    assert [changed.raw[token.start : token.end] for token in changed.tokens] == changed.words
