import math
import random
import re
from collections import Counter
from functools import cache

import numpy as np
import pytest

from translation.engine.lm.arpa import arpa_lines, read_arpa, spelled_like
from translation.engine.lm.model import LanguageModel
from workbench.core import store
from workbench.core.corpus import Corpus
from workbench.core.errors import InputError
from workbench.core.text import read_lines

PRUNED = """\\data\\
ngram 1=4
ngram 2=1
ngram 3=1

\\1-grams:
-99 <s> -0.5
-1 </s>
-0.6 a -0.25
-0.7 b -0.125

\\2-grams:
-0.1 b </s>

\\3-grams:
-0.2 a b a

\\end\\
"""


def random_text(seed, sentences):
    draw = random.Random(seed)
    words, weights = "abcdefghijkl", [1 / rank**2 for rank in range(1, 13)]
    return [draw.choices(words, weights, k=draw.randint(1, 8)) for _ in range(sentences)]


def adjusted_counts(text, order):
    padded = [("<s>", *sentence, "</s>") for sentence in text]
    raw = Counter(s[i : i + n] for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1))
    left = Counter(ngram[1:] for ngram in raw)
    del raw["<s>",]
    return {g: count if len(g) == order or g[0] == "<s>" else left[g] for g, count in raw.items()}


def textbook_model(text, order, smoothing):
    """p(word, history), straight from the formulas."""
    counts = adjusted_counts(text, order)
    vocabulary = [g[0] for g in counts if len(g) == 1] + ["<unk>"]

    @cache
    def discounts(length):
        n = Counter(count for g, count in counts.items() if len(g) == length)
        y = n[1] / (n[1] + 2 * n[2]) if n[1] and n[2] else 0.5
        if smoothing == "unmodified":
            return [0, y, y, y]
        found = [k - (k + 1) * y * n[k + 1] / n[k] if n[k] else 0 for k in (1, 2, 3)]
        return [0, *found] if min(found) > 0 else [0, 0.5, 1, 1.5]

    @cache
    def p(word, history):
        after = {w: counts[*history, w] for w in vocabulary if (*history, w) in counts}
        if not after:
            return p(word, history[1:])
        own = {
            w: (c - discounts(len(history) + 1)[min(c, 3)]) / sum(after.values()) for w, c in after.items()
        }
        if smoothing == "modified":
            lower = p(word, history[1:]) if history else 1 / len(vocabulary)
            return own.get(word, 0) + (1 - sum(own.values())) * lower
        own = {w: value for w, value in own.items() if len(history) < 2 or after[w] > 1}
        if word in own or not history:
            return own.get(word, 1 - sum(own.values()))
        return (1 - sum(own.values())) / (1 - sum(p(w, history[1:]) for w in own)) * p(word, history[1:])

    return p, vocabulary


def entries(lines):
    rows = [line.split("\t") for line in lines if "\t" in line]
    return {row[1]: (float(row[0]), float(row[2]) if row[2:] else 0) for row in rows}


def reread(model, tmp_path):
    (tmp_path / "model.arpa").write_text("\n".join(arpa_lines(model)), encoding="utf-8")
    return read_arpa(tmp_path / "model.arpa")


@pytest.mark.parametrize("smoothing", ["modified", "unmodified"])
@pytest.mark.parametrize("order", range(1, 7))
@pytest.mark.parametrize("sentences", [2, 150])
def test_scores_equal_the_formulas_also_after_a_trip_through_arpa(smoothing, order, sentences, tmp_path):
    text = random_text(order, sentences)
    model = LanguageModel.train(Corpus.from_sentences(text), order, smoothing)
    p, vocabulary = textbook_model(text, order, smoothing)
    queries = [*text[:5], *random_text(99, 20), ["a", "new", "a"], []]
    expected = []
    for query in queries:
        padded = ("<s>", *(word if word in vocabulary else "<unk>" for word in query), "</s>")
        histories = [padded[max(0, i - order + 1) : i] for i in range(1, len(padded))]
        assert sum(p(word, histories[-1]) for word in vocabulary) == pytest.approx(1)
        expected.append(sum(map(math.log, map(p, padded[1:], histories))))
    for candidate in (model, reread(model, tmp_path)):
        assert candidate.score(Corpus.from_sentences(queries)) == pytest.approx(expected, abs=1e-4)


def test_the_model_equals_kenlms(data):
    model = LanguageModel.train(Corpus.from_lines(read_lines(data / "moses/lm.txt")))
    ours, theirs = entries(arpa_lines(model)), entries(read_lines(data / "moses/lm.4gram.arpa.gz"))
    theirs["<s>"] = (-99, theirs["<s>"][1])
    assert ours.keys() == theirs.keys()
    assert np.abs(np.array([ours[ngram] for ngram in theirs]) - list(theirs.values())).max() < 1e-5
    assert not model.fallback_orders


def test_kenlms_file_scores_as_its_query_program_does(data):
    model = read_arpa(data / "moses/lm.4gram.arpa.gz")
    answers = [line for line in read_lines(data / "moses/lm.query.out") if "Total: " in line]
    totals = [float(line.split("Total: ")[1].split(" ")[0]) for line in answers]
    scores = model.score(Corpus.from_lines(read_lines(data / "moses/lm.query.txt")))
    assert scores / math.log(10) == pytest.approx(totals, abs=1e-4)


@pytest.mark.parametrize("smoothing", ["modified", "unmodified"])
@pytest.mark.parametrize("lines", [[], [""], ["a"]])
def test_a_tiny_text_takes_fallback_discounts_and_records_them(lines, smoothing, tmp_path):
    model = LanguageModel.train(Corpus.from_lines(lines), 3, smoothing)
    store.save(tmp_path / "lm", "lm", {}, model.to_arrays())
    stored = LanguageModel.from_arrays(store.load(tmp_path / "lm", "lm")[1])
    queries = Corpus.from_lines(["a b", ""])
    assert stored.fallback_orders == [1, 2, 3]
    assert np.isfinite(model.score(queries)).all()
    assert stored.score(queries) == pytest.approx(model.score(queries))


def test_words_spelled_like_marks_are_ordinary(tmp_path):
    odd = Corpus.from_lines(["<s> </s> <unk>", "\\<s> <s> \\end\\ no\u00a0break"])
    plain = Corpus.from_lines(["a b c", "d a e f"])
    model = reread(LanguageModel.train(odd), tmp_path)
    assert model.words == odd.words
    assert model.score(odd) == pytest.approx(LanguageModel.train(plain).score(plain), abs=1e-5)


def test_words_that_never_occur_are_unknown():
    model = LanguageModel.train(Corpus.from_lines(["b c"], known=["a", "c"]))
    assert model.ids(["a", "b", "c", "d"]).tolist() == [2, 1, 0, 2]
    assert model.automaton.unknown == 2


def test_mosess_escapes_match_a_text_with_or_without_them(tmp_path):
    (tmp_path / "lm").write_text(PRUNED)
    expected = read_arpa(tmp_path / "lm").score(Corpus.from_lines(["a b a"]))
    (tmp_path / "lm").write_text(re.sub(r"\bb\b", "&apos;s", PRUNED))
    model = read_arpa(tmp_path / "lm")
    assert "'s" in model.words
    for text in (Corpus.from_lines(["a 's a"]), Corpus.from_lines(["a &apos;s a"])):
        assert spelled_like(model, text.words).score(text) == expected


def test_a_pruned_file_may_lack_prefixes_suffixes_and_unk(tmp_path):
    (tmp_path / "lm").write_bytes(b"\xef\xbb\xbf" + PRUNED.replace("\n", "\r\n").encode())
    known, unknown = read_arpa(tmp_path / "lm").score(Corpus.from_lines(["a b a", "c"]))
    assert known / math.log(10) == pytest.approx((-0.5 - 0.6) + (-0.25 - 0.7) - 0.2 + (-0.25 - 1))
    assert unknown == pytest.approx((-100 - 1.5) * math.log(10))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "hello", "no .data. line"),
        ("\\end\\", "", "line 18: the file stops"),
        ("ngram 2=1", "ngram 2=5", "line 12: 1 2-grams follow, but the header says 5"),
        ("ngram 3=1", "", "line 15: the line .end. belongs here"),
        ("ngram 3=1", "".join(f"ngram {n}=1\n" for n in range(3, 8)), "order 1 to 6"),
        ("a b a", "a b z", "line 16: the word 'z'"),
        ("a b a", "a b", "line 16: this is not"),
        ("-0.6", "nan", "line 9: this is not"),
        ("-0.6", "-0,6", "line 9: this is not"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(old, new, message, tmp_path):
    (tmp_path / "lm").write_text(PRUNED.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_arpa(tmp_path / "lm")
