import io

import pytest

from annotation.engine.mqm import HEADER, Segment, Text, mqm_lines, read_mqm
from annotation.engine.schemes import MQM, Tag
from annotation.engine.tagging import Reading, sentence_scores
from workbench.core.errors import InputError
from workbench.core.text import read_lines


def read(*rows):
    return read_mqm(["\t".join(HEADER), *(f"A\td\t1\t1\t{row}" for row in rows)], "ratings.tsv", MQM)


def words(segment, tag):
    return (segment.output if tag.side == "output" else segment.source).tokens[tag.start : tag.end]


@pytest.fixture(scope="module")
def ted(data):
    return read_mqm(read_lines(data / "human" / "mqm_ted_ende.tsv"), "ted", MQM)


def test_the_ted_ratings_give_their_published_scores(data, ted):
    segments, scheme = ted
    readings = [
        Reading(segment.system, int(segment.seg_id), rater, 1, tags)
        for segment in segments
        for rater, tags in segment.ratings
    ]
    rows = [line.split() for line in read_lines(data / "human" / "mqm_ted_ende.avg_seg_scores.tsv")[1:]]
    published = {
        (name.removesuffix("-A"), int(n)): -float(score) for name, score, n in rows if score != "None"
    }
    assert len(published) == 7406
    assert sentence_scores(readings, scheme) == pytest.approx(published)


def test_the_ted_ratings_are_written_as_they_were_read(data, ted):
    original = "\n".join(read_lines(data / "human" / "mqm_ted_ende.tsv")) + "\n"
    tidied = original.replace("<v> ", " <v>").replace(" </v>", "</v> ").replace("<v>?\t", "<v>?</v>\t")
    assert sorted(mqm_lines(ted[0])) == sorted(io.StringIO(tidied))


def test_spans_become_tokens_even_inside_a_word_or_in_chinese():
    (segment,), _ = read(
        'x\t"Hi" there\tHaus<v>tür</v>, 我们😀\tfluency / spelling\tminor',
        'y\t"Hi" <v>there</v>\tHaustür, 我们😀\tAccuracy/Omission\tMajor',
        'y\t"Hi" there\tHaustür,  我<v>们😀 </v>\tNon-translation!\tMajor\twhy',
        'z\t"Hi" there\tHaustür, 我们😀\tNo-error\tNo-error',
    )
    assert [[(words(segment, tag), *tag[3:6]) for tag in tags] for _, tags in segment.ratings] == [
        [(["tür"], "Fluency/Spelling", "Minor", "")],
        [(["there"], "Accuracy/Omission", "Major", ""), (["们", "😀"], "Non-translation", "Major", "why")],
        [],
    ]
    assert segment.source.raw == '"Hi" there'


def test_an_error_on_another_text_keeps_its_weight_and_loses_its_span():
    (segment,), _ = read("x\ts\ta b\tNo-error\tNo-error", "y\ts\tc <v>d</v>\tOther\tMajor")
    assert segment.ratings[1] == ("y", [Tag("output", 0, 0, "Other", "Major")])


def test_text_that_looks_like_a_mark_stays_text():
    output = Text.of(["<v>", "&lt;v&gt;", "a", "</v>"])
    tags = [Tag("output", 2, 3, "Other", "Minor", "two\nlines")]
    lines = [
        line[:-1] for line in mqm_lines([Segment("A", "d", "1", "1", Text.of([]), output, [("x", tags)])])
    ]
    (segment,), _ = read_mqm(lines, "out", MQM)
    assert segment.output.raw == output.raw
    assert words(segment, segment.ratings[0][1][0]) == ["a"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "no rows"),
        (["x\ts\tt\tOther\tAwful"], "line 2: the severity 'Awful' is not in MQM"),
        (["\ts\tt\tOther\tMajor"], "line 2: rater is missing"),
        (["x\ts\tt\tOther"], "line 2: the row has 8 cells"),
        (["x\ts\tt\tA//B\tMajor"], "line 2: The label of a category under 'A'"),
    ],
)
def test_a_faulty_file_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        read(*rows)
