import csv
import io
import json

import pytest

from annotation.engine.human_scores import ScoreRow, output_scores, score_report
from annotation.engine.ratings.appraise import appraise_lines, read_appraise
from annotation.engine.ratings.contents import RatedOutput, RatedTexts, Rating, Ratings
from annotation.engine.ratings.metrics_eval import metrics_eval_files, read_metrics_eval
from annotation.engine.ratings.mqm import HEADER, mqm_lines, read_mqm
from annotation.engine.ratings.reading import format_of
from annotation.engine.schemes import ESA, MQM, Scheme, Tag
from annotation.engine.tagging import error_table
from workbench.core.errors import InputError
from workbench.core.sentences import Sentence, sentences_of
from workbench.core.text import read_lines


def read(*rows, scheme=None):
    return read_mqm(["\t".join(HEADER), *(f"A\td\t1\t1\t{row}" for row in rows)], "ratings.tsv", scheme)


def marked_text(rated, tag):
    return tag.text(rated.texts.of(tag.side))


def lines_of(pieces):
    return "".join(pieces).replace("\r\n", "\n").split("\n")[:-1]


def table_of(ratings):
    return error_table(ratings.readings(), ratings.scheme, ratings.systems)


@pytest.fixture
def scores(command):
    def run(*arguments):
        code, out, err = command("judgments", *arguments, "--json")
        assert code == 0, err
        return json.loads(out)["scores"]

    return run


def test_the_ted_ratings_give_their_published_scores_and_are_written_as_they_were_read(data):
    lines = read_lines(data / "human" / "mqm_ted_ende.tsv")
    ratings = read_mqm(lines, "ted")
    rows = [line.split() for line in read_lines(data / "human" / "mqm_ted_ende.avg_seg_scores.tsv")[1:]]
    published = {
        (name.removesuffix("-A"), int(n)): -float(score) for name, score, n in rows if score != "None"
    }
    assert len(published) == 7406
    assert output_scores(ratings.readings(), ratings.scheme) == pytest.approx(published)

    tidied = (
        "\n".join(lines).replace("<v> ", " <v>").replace(" </v>", "</v> ").replace("<v>?\t", "<v>?</v>\t")
    )
    written = [line.rpartition("\t")[0] for line in mqm_lines(ratings)]
    assert sorted(written) == sorted(tidied.split("\n"))


def test_googles_2023_ratings_give_marots_scores(data, scores):
    found = scores(data / "human" / "mqm_2023_ende.tsv.gz")
    assert [(row["system"], round(row["score"], 3)) for row in (found[0], found[-1])] == [
        ("ONLINE-W", 2.719),
        ("NLLB_MBR_BLEU", 10.384),
    ]


def test_wmts_esa_scores_give_its_ranking(data, scores):
    folder = data / "wmt24-en-cs"
    found = [
        [
            row["system"],
            f"{row['score']:.3f}",
            f"{row['mean_of_domains']:.3f}",
            *map(str, [*row["rank"], row["cluster"]]),
        ]
        for row in scores(folder / "esa.csv", "--documents", folder / "documents.tsv")
    ]
    assert found == [line.split("\t") for line in read_lines(folder / "ranking.tsv")[1:]]


def test_mt_metrics_evals_ratings_give_its_system_scores(data, scores):
    folder = data / "wmt23-zh-en" / "human"
    published = dict(line.split() for line in read_lines(folder / "zh-en.mqm.sys.score"))
    found = {row["system"]: row["score"] for row in scores(*folder.glob("*.seg.rating.gz"))}
    del published["refA"], found["refA"]  # three of its published scores have no rating in the files
    assert found == pytest.approx({system: -float(score) for system, score in published.items()})


@pytest.mark.parametrize(
    ("name", "score", "segments"),
    [("hotw", 0, 1), ("critical", 5, 1), ("weights", 0, 1), ("global0", 2.5, 2)],
)
def test_googles_conventions(data, name, score, segments):
    ratings = read_mqm(read_lines(data / "cases" / f"mqm-{name}.tsv"), name)
    (column,) = table_of(ratings).columns
    assert (column.score, column.sentences) == (score, segments)
    assert table_of(read_mqm(lines_of(mqm_lines(ratings)), name)) == table_of(ratings)


@pytest.mark.parametrize(
    ("cells", "target"),
    [
        ('"Say ""hi"""\t"Sag ""<v>hi</v>"""', 'Sag "hi"'),
        ('"Hi"\t"<v>Hallo</v>"', '"Hallo"'),
        ('Say "hi"\t"Sag ""<v>hi</v>"""', '"Sag ""hi"""'),
    ],
)
def test_quotes_are_csvs_only_if_the_whole_file_keeps_that_rule(cells, target):
    assert read(f"x\t{cells}\tOther\tMinor").outputs[0].texts.output.raw == target


def test_a_span_inside_a_word_narrows_its_tag_and_leaves_the_word_whole():
    (rated,) = read(
        'x\t"Hi" there\tHaus<v>tür</v>, 我们😀\tfluency / spelling\tminor',
        'y\t"Hi" <v>there</v>\tHaustür, 我们😀\tAccuracy/Omission\tMajor\t\t{"note": "lost", "side": 2}',
        'y\t"Hi" there\tHaustür,  我<v>们😀 </v>\tNon-translation!/-\tMajor\twhy',
        'z\t"Hi" there\tHaustür, 我们😀\tNo-error\tNo-error',
    ).outputs
    assert [[(marked_text(rated, tag), *tag[3:6]) for tag in rating.tags] for rating in rated.ratings] == [
        [("tür", "Fluency/Spelling", "Minor", "")],
        [("there", "Accuracy/Omission", "Major", "lost"), ("们😀", "Non-translation", "Major", "why")],
        [],
    ]
    assert rated.texts.output.words == ["Haustür", ",", "我", "们", "😀"]


def test_an_error_on_another_text_keeps_its_weight_and_loses_its_span():
    (rated,) = read("x\ts\ta b\tNo-error\tNo-error", "y\ts\tc <v>d</v>\tOther\tMajor").outputs
    assert rated.ratings[1] == Rating("y", [Tag("output", 0, 0, "Other", "Major")])


def test_our_mqm_file_reads_back_with_its_words_reference_scheme_and_scores():
    record = {**MQM.record, "scale": {}, "categories": [{"label": "Fatal!", "weight": 7}, {"label": "Lost"}]}
    texts = RatedTexts(
        *sentences_of(["El e-mail.", "Japan's <v> &lt;v&gt; e-mail 😀 isn't here.", "The\tU.S. mail."], "en")
    )
    tags = [
        Tag("output", 0, 1, "Fatal!", "Minor", "why", 1, 3),
        Tag("reference", 1, 2, "Lost", "Major"),
        Tag("source", 0, 0, "Lost", ""),
        Tag("missing", 0, 0, "Lost", "Minor"),
    ]
    rated = RatedOutput("Z", 4, texts, "doc", "news", [Rating("x", tags, 0), Rating("y", [], 88)])
    written = Ratings([rated], Scheme.from_record(record), ["Z", "Unread"])
    back = read_mqm(lines_of(mqm_lines(written)), "ours")
    assert table_of(back) == table_of(written)
    assert (back.outputs[0].ratings, back.outputs[0].texts.output) == (rated.ratings, texts.output)
    assert (back.domains(), marked_text(back.outputs[0], tags[1])) == ({5: "news"}, "U.S.")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "no rows"),
        (["x\ts\tt\tOther\tAwful"], "line 2: the severity 'Awful' is not in MQM"),
        (["\ts\tt\tOther\tMajor"], "line 2: rater is missing"),
        (["x\ts\tt\t\tMajor"], "line 2: category is missing"),
        (["x\ts\tt\tOther"], "line 2: the row has 8 cells"),
        (["x\ts\tt\tA//B\tMajor"], "line 2: The label of a category under 'A'"),
        (["x\ts\tt\tOther\tMajor\t\t{oops"], "line 2: its metadata cannot be read"),
    ],
)
def test_a_faulty_mqm_file_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        read(*rows)


EMOJI = RatedTexts(Sentence.from_tokens(["s"]), *sentences_of(["😂 Zlaté brýle."], "cs"))


def esa_row(judge="j", system="A", score=50, spans=(), document="d", kind="TGT", end=2):
    line = io.StringIO()
    csv.writer(line).writerow(
        [judge, system, 1, kind, "eng", "ces", score, document, False, json.dumps(spans), 1, end]
    )
    return line.getvalue().strip()


def test_appraises_spans_count_utf16_units_and_include_their_end():
    spans = [
        {"start_i": 3, "end_i": 7, "severity": "major", "error_type": None},
        {"start_i": "missing", "end_i": "missing", "severity": "undecided", "error_type": None},
    ]
    ratings = read_appraise([esa_row(judge="'-j", spans=spans)], "esa", find_texts=lambda *_: EMOJI)
    assert ratings.outputs[0].ratings == [
        Rating("-j", [Tag("output", 1, 2, "", "Major"), Tag("missing", 0, 0, "")], 50)
    ]
    (row,) = csv.reader(appraise_lines(ratings))
    assert (row[:3], json.loads(row[9])) == (["'-j", "A", "1"], spans)


def test_only_a_judges_latest_row_for_a_real_output_counts():
    rows = [esa_row(score=1, end=9), esa_row(score=2), esa_row("k", score=3), esa_row("l", kind="BAD")]
    rows += [esa_row("m", document="d#dup"), esa_row(system="ende-tutorial1"), ""]
    (rated,) = read_appraise(["judge,system", *rows], "esa").outputs
    assert [(rating.judge, rating.score) for rating in rated.ratings] == [("j", 1), ("k", 3)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (esa_row(score=101), "line 1: the score 101 is not from 0 to 100"),
        (esa_row(score="nan"), "line 1: score is faulty"),
        (esa_row(spans=[{"start_i": -1}]), "line 1: spans is faulty"),
        (esa_row() + ",more", "line 1: the row has 13 cells"),
        (esa_row(kind="BAD"), "no row scores a real output"),
    ],
)
def test_a_faulty_esa_file_is_refused(row, message):
    with pytest.raises(InputError, match=message):
        read_appraise([row], "esa")


def test_mt_metrics_evals_files_read_back_with_every_judge():
    ratings = [Rating("x", [Tag("output", 1, 2, "", "Minor", "", 3, 5)], 70), Rating("y", [], 90)]
    written = Ratings([RatedOutput("A", 1, EMOJI, ratings=ratings)], ESA, ["A"])
    files = {f"{n}.seg.rating": lines_of([text]) for n, text in enumerate(metrics_eval_files(written, 3))}
    assert [format_of(lines) for lines in files.values()] == ["ratings"] * 2
    assert read_metrics_eval(files, find_texts=lambda *_: EMOJI) == written
    with pytest.raises(InputError, match="A has 3 lines, but the test set has 4"):
        read_metrics_eval(files, segments=4)


def test_normalising_takes_out_a_harsh_judge():
    harsh = [ScoreRow("A", 1, "harsh", 30), ScoreRow("A", 2, "harsh", 30), ScoreRow("B", 1, "harsh", 0)]
    kind = [ScoreRow("B", 3, "kind", 90), ScoreRow("B", 4, "kind", 90), ScoreRow("A", 3, "kind", 100)]
    plain, normal = (score_report(harsh + kind, True, {}, normalize) for normalize in (False, True))
    assert [row.system for row in plain.standings] == ["B", "A"]
    assert [row.score for row in normal.standings] == pytest.approx([8**0.5 / 3, -(8**0.5) / 3])


def test_agreement_is_krippendorffs_alpha_and_an_adjudication_replaces_the_scores_it_settles():
    judges = [
        "1 2 3 3 2 1 4 1 2 . . .",
        "1 2 3 3 2 2 4 1 2 5 . 3",
        ". 3 3 3 2 3 4 2 2 5 1 .",
        "1 2 3 3 2 4 4 1 2 5 1 .",
    ]
    rows = [
        ScoreRow("A", line, str(judge), int(score))
        for judge, given in enumerate(judges)
        for line, score in enumerate(given.split())
        if score != "."
    ]
    assert round(score_report(rows, True, {}).agreement.alpha, 3) == 0.849
    two = [ScoreRow("A", 1, "x", 10), ScoreRow("A", 1, "y", 30), ScoreRow("A", 1, "z", 25, adjudicated=True)]
    report = score_report(two, True, {})
    assert (report.standings[0].score, [judge.offset for judge in report.judges]) == (25, [-20, 20])
    assert score_report([], True, {}).standings == []


def test_an_adjudication_is_normalised_on_the_scales_of_the_judges_whom_it_replaces():
    given = {"x": (10, 30), "y": (50, 90)}
    rows = [ScoreRow(name, 1, judge, given[judge][at]) for at, name in enumerate("AB") for judge in given]
    report = score_report([*rows, ScoreRow("A", 1, "z", 10, adjudicated=True)], True, {}, normalize=True)
    assert [(row.system, row.score) for row in report.standings] == [("B", 1), ("A", -2)]
    assert [judge.name for judge in report.judges] == ["x", "y"]
    alone = [ScoreRow("A", 2, "z", 10, adjudicated=True), *rows[::2]]
    assert score_report(alone, True, {}, normalize=True).standings[1].score == -1


@pytest.mark.parametrize("scheme", [None, MQM])
def test_a_source_error_weighs_in_googles_files_as_published(scheme):
    ratings = read("x\t<v>s</v>\tt\tSource error\tMajor", scheme=scheme)
    (file,) = metrics_eval_files(ratings, 1)
    copies = read_mqm(lines_of(mqm_lines(ratings)), "own"), read_metrics_eval({"own": lines_of(file)})
    assert [table_of(own).columns[0].score for own in (ratings, *copies)] == [5, 5, 5]


@pytest.mark.parametrize(
    "first",
    [
        '"j ""J"", jr",A,1, TGT ,eng,ces,7.5,d,False,[],1.5,2',
        "j, A, 1, TGT, eng, ces, 7.5, d, False, [], 1, 2",
    ],
)
def test_appraises_first_row_is_never_taken_for_a_title(first):
    lines = ["Wave 1", first, "k,A,1,TGT,eng,ces,9,d,False,[],1,2"]
    assert format_of(lines[:2]) == "esa"
    assert [own.score for own in read_appraise(lines, "esa").outputs[0].ratings] == [7.5, 9]
    with pytest.raises(InputError, match="line 2: kind"):
        read_appraise([line.replace("TGT", "tgt") for line in lines[:2]] + lines[2:], "esa")


def test_appraises_file_may_have_semicolons_and_decimal_commas():
    (rated,) = read_appraise(["j;A;1;TGT;eng;ces;7,5;d;False;[];1,25;2,5"], "esa").outputs
    assert rated.ratings[0].score == 7.5


def test_one_system_under_two_spellings_is_pointed_out(command, tmp_path):
    file = tmp_path / "esa.csv"
    file.write_text("".join(f"j,{name},1,TGT,eng,ces,9,d,False,[],1,2\n" for name in ("GPT-4", "gpt-4.")))
    assert "“GPT-4” and “gpt-4.” are ranked as two systems" in command("judgments", file)[2]
