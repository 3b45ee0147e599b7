import json
import random
import re

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from translation.engine.metrics import bootstrap, scoring, significance
from translation.engine.metrics.error_rates import edit_distance, unordered_distance
from translation.engine.metrics.scoring import Scorer
from translation.engine.metrics.settings import ScoreSettings
from translation.engine.metrics.table import metric_labels
from workbench.core.text import read_lines

WORDS = st.lists(st.sampled_from("abc"), max_size=80)
HYPOTHESES = ["The cat sat on the mat.", "", "A dog barks, loudly, at the old moon"]
REFERENCES = [
    ["the cat sat on a mat.", "Nothing", "A dog howls at the old moon."],
    ["The cat is on the mat!", "", "Loudly, a dog barks at the moon"],
]


def scores(hypotheses, references, names=None, **settings):
    measured = Scorer(references, ScoreSettings(**settings)).measure(hypotheses, names)
    return {name: measurement.score for name, measurement in measured.items()}


def table_distance(first, second):
    row = list(range(len(second) + 1))
    for number, word in enumerate(first, 1):
        above, row = row, [number]
        for column, other in enumerate(second):
            row.append(min(above[column] + (word != other), above[column + 1] + 1, row[-1] + 1))
    return row[-1]


@given(WORDS, WORDS)
def test_edit_distance_equals_the_full_table_and_bounds_the_unordered_one(first, second):
    assert unordered_distance(first, second) <= edit_distance(first, second) == table_distance(first, second)


@pytest.mark.parametrize("lowercase", [False, True])
def test_bleu_chrf_and_ter_are_sacrebleus(lowercase):
    ours = scores(HYPOTHESES, REFERENCES, lowercase=lowercase)
    peers = {
        "bleu": sacrebleu.BLEU(lowercase=lowercase),
        "chrf": sacrebleu.CHRF(lowercase=lowercase),
        "ter": sacrebleu.TER(case_sensitive=not lowercase),
    }
    for name, peer in peers.items():
        assert ours[name] == pytest.approx(peer.corpus_score(HYPOTHESES, REFERENCES).score)


LINES = st.text(st.sampled_from([*"abAB1 .,-&\t\u00a0İ字", " ", " "]), max_size=24)


@pytest.mark.parametrize("tokenize", ["13a", "none", "zh", "char", "intl"])
@given(st.lists(st.tuples(LINES, LINES, LINES), min_size=1, max_size=4), st.booleans(), st.booleans())
def test_each_sentences_statistics_and_the_signature_are_sacrebleus(tokenize, rows, lowercase, second):
    """This also holds the private names that sacrebleu_parts.py uses."""
    output, *references = list(zip(*rows, strict=True))[: 2 + second]
    ours = Scorer(references, ScoreSettings(tokenize, lowercase)).measure(output, ["bleu", "chrf"])
    peers = sacrebleu.BLEU(lowercase, True, tokenize), sacrebleu.CHRF(lowercase=lowercase)
    for own, peer in zip(ours.values(), peers, strict=True):
        assert own.statistics.tolist() == peer._extract_corpus_statistics(output, references)
        assert own.score == peer.corpus_score(output, references).score
        assert own.signature == str(peer.get_signature())


def test_scores_do_not_depend_on_the_size_of_a_chunk(monkeypatch):
    whole = scores(HYPOTHESES, REFERENCES)
    monkeypatch.setattr(scoring, "CHUNK", 2)
    assert scores(HYPOTHESES, REFERENCES) == whole


@pytest.mark.parametrize(
    ("output", "reference", "bleu", "tokenizer"),
    [
        ("cases/ja.hyp", "cases/ja.ref", 53.67, "char"),
        ("cases/th.hyp", "cases/th.ref", 66.87, "char"),
        ("cases/zh.hyp", "cases/zh.ref", 62.40, "zh"),
        ("formats/wmt22.en-ja.Online-B.ja", "formats/wmt22.en-ja.ref.ja", 41.166, "char"),
    ],
)
def test_the_references_script_decides_the_tokeniser(command, data, output, reference, bleu, tokenizer):
    report = json.loads(command("score", data / output, data / reference, "--metrics", "bleu", "--json")[1])
    assert report["bleu"] == pytest.approx(bleu, abs=0.05)
    assert f"tok:{tokenizer}|" in report["signatures"]["bleu"]


@pytest.mark.parametrize(
    ("language", "reference", "tokenizer"),
    [
        ("jpn_Jpan", "東京大学", "char"),
        ("zh-TW", "iPhone 15 Pro", "zh"),
        ("", "我用 Google Chrome 浏览器", "zh"),
        ("", "The city of 北京 is large.", "13a"),
        ("", "나는 학교에 간다.", "13a"),
        ("", "ខ្ញុំទៅសាលារៀន", "char"),
        ("", "", "13a"),
    ],
)
def test_the_language_comes_before_the_script(language, reference, tokenizer):
    assert ScoreSettings(language=language).settled([[reference]]).tokenize == tokenizer


@pytest.mark.parametrize("against", [0, 23, 24, 25, 26, 500])
def test_a_verdict_agrees_with_its_p_value_its_interval_and_its_print(against):
    samples = np.where(np.arange(1000) < against, -1e-6, 1.0)
    own, baseline = bootstrap.Resampled(1, samples, 20), bootstrap.Resampled(0, np.zeros(1000), 20)
    test = significance.paired_bootstrap(own, baseline)
    printed = float(significance.p_text(test.p).split()[-1])
    assert test.significant == (test.p < 0.05) == (test.low > 0) == (printed < 0.05) == (against < 25)


@pytest.mark.parametrize(
    ("lines", "verdict"), [(1, "too few"), (19, "too few"), (20, "p = 0.002, significant")]
)
def test_a_bootstrap_needs_twenty_sentences(command, tmp_path, lines, verdict):
    (tmp_path / "good").write_text("One two three four.\n" * lines)
    (tmp_path / "bad").write_text("One two three five.\n" * lines)
    files = tmp_path / "good", tmp_path / "good", "--baseline", tmp_path / "bad"
    assert verdict in command("score", *files, "--metrics", "bleu")[1]


def test_the_sign_test_is_the_exact_binomial_one():
    assert significance.sign_test(58, 193) == pytest.approx(3.96e-18, rel=0.01)
    assert (significance.sign_test(0, 0), significance.sign_test(3, 3), significance.sign_test(5, 0)) == (
        1,
        1,
        1 / 16,
    )


def test_the_command_scores_standard_input_and_further_outputs(command, tmp_path):
    (tmp_path / "text").write_text("One two three four.\n")
    arguments = "score", "-", tmp_path / "text", "--also", tmp_path / "text", "--metrics", "wer"
    report = json.loads(command(*arguments, "--json", stdin="One two three five.\n")[1])
    assert (report["wer"], report["also"][0]["wer"]) == (20, 0)
    assert command(*arguments, stdin="One.\n")[1].splitlines()[::2] == ["-", str(tmp_path / "text")]


def assert_ter_is_sacrebleus(hypotheses, references):
    ours = Scorer(references, ScoreSettings()).measure(hypotheses, ["ter"])["ter"]
    peer = sacrebleu.TER(case_sensitive=True)
    assert ours.statistics.tolist() == peer._extract_corpus_statistics(hypotheses, references)
    assert ours.signature == str(peer.get_signature())


def test_ter_counts_sacrebleus_edits_in_each_real_sentence(data):
    output, *references = (
        read_lines(data / "outputs" / f"{name}.en")[::25] for name in ("PJATK", "reference", "online-B")
    )
    assert_ter_is_sacrebleus(output, references)


def test_ter_counts_sacrebleus_edits_at_the_limits_of_its_search():
    draw = random.Random(1)

    def line(words, length):
        return " ".join(str(draw.randrange(words)) for _ in range(length))

    shapes = [
        (2, 24, 24),
        (9, 1, 120),
        (9, 2, 130),
        (9, 70, 3),
        (60, 30, 90),
    ]  # too many shifts; narrow beams
    shapes += [(3, draw.randrange(10), draw.randrange(10)) for _ in range(200)]
    pairs = [(line(words, own), line(words, other)) for words, own, other in shapes]
    counting = [f"w{number}" for number in range(60)]
    pairs += [(" ".join(counting[cut:] + counting[:cut]), " ".join(counting)) for cut in (3, 12, 30)]
    hypotheses, references = zip(*pairs, strict=True)
    assert_ter_is_sacrebleus(hypotheses, [references])


def test_error_rates_take_each_sentences_closest_reference():
    found = scores(["b a c", "x"], [["a b c d", "x y"], ["p q r s t", "x"]], ["wer", "per"])
    assert found == pytest.approx({"wer": 100 * 3 / 5, "per": 100 * 1 / 5})


def test_nist_equals_mteval(data):
    def segments(name):
        text = (data / "formats" / f"newstest2015-100sents-enru-{name}.ru.sgm").read_text(encoding="utf-8")
        return re.findall(r"<seg[^>]*>(.*?)</seg>", text)

    found = scores(segments("google"), [segments("ref")], ["nist", "bleu"])
    assert (round(found["nist"], 4), round(found["bleu"], 2)) == (5.0564, 23.18)


def test_nist_pools_information_over_references_and_halves_at_two_thirds_of_their_length():
    unigrams, bigram = (np.log2(6 / 2) + np.log2(6 / 1)) / 2, np.log2(2 / 1)
    assert scores(["a b"], [["a b c"], ["a d e"]], ["nist"])["nist"] == pytest.approx((unigrams + bigram) / 2)


@pytest.mark.parametrize(("hypothesis", "reference", "errors"), [("", "", 0), ("a", "", 100), ("", "a", 100)])
def test_empty_lines_are_scored(hypothesis, reference, errors):
    found = scores([hypothesis], [[reference]])
    assert found == {"bleu": 0, "chrf": 0, "nist": 0, "ter": errors, "wer": errors, "per": errors}


def test_chinese_is_scored_by_characters():
    found = scores(["我们 喜欢 机器 翻译"], [["我们喜欢机器翻译"]], tokenize="zh")
    assert (round(found["bleu"]), found["ter"], found["wer"]) == (100, 0, 0)


def test_a_resample_scores_like_the_resampled_text():
    bleu = Scorer(REFERENCES, ScoreSettings()).measure(HYPOTHESES, ["bleu"])["bleu"]
    rows = np.random.default_rng(bootstrap.SEED).integers(3, size=3)
    drawn, *references = ([lines[row] for row in rows] for lines in (HYPOTHESES, *REFERENCES))
    samples = bootstrap.resample(bleu.statistics, bleu.formula)
    assert len(samples) == 1000
    assert samples[0] == pytest.approx(sacrebleu.corpus_bleu(drawn, references).score)


def test_the_command_tells_a_better_system_from_an_equal_one(command, data, tmp_path):
    for name in ("uedin-nmt", "PJATK", "reference"):
        (tmp_path / name).write_text("\n".join(read_lines(data / "outputs" / f"{name}.en")[:300]), "utf-8")

    def against(baseline):
        files = (tmp_path / "uedin-nmt", tmp_path / "reference", "--baseline", tmp_path / baseline)
        return json.loads(command("score", *files, "--metrics", "bleu", "wer", "--json")[1])

    report = against("PJATK")
    assert report["intervals"]["bleu"][0] < report["bleu"] < report["intervals"]["bleu"][1]
    assert report["baseline"]["bleu"]["low"] > 0
    assert report["baseline"]["bleu"]["significant"]
    same = against("uedin-nmt")["baseline"]["bleu"]
    assert (same["difference"], same["p"], same["significant"]) == (0, 1, False)


def test_the_command_prints_every_metric_with_its_signature(command, tmp_path):
    (tmp_path / "text").write_text("One two three four.\n")
    code, out, _ = command("score", tmp_path / "text", tmp_path / "text")
    assert code == 0
    assert [line.split()[0] for line in out.splitlines()] == list(metric_labels().values())
    assert "100.00  nrefs:1|case:mixed|eff:no|tok:13a" in out


@pytest.mark.parametrize(("hypothesis", "reference", "cause"), [("", "", "no lines"), ("a\nb", "a", "has 2")])
def test_the_command_refuses_files_that_cannot_be_scored(command, tmp_path, hypothesis, reference, cause):
    (tmp_path / "hyp").write_text(hypothesis)
    (tmp_path / "ref").write_text(reference)
    code, out, err = command("score", tmp_path / "hyp", tmp_path / "ref")
    assert (code, out) == (1, "")
    assert cause in err
