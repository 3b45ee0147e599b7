"""Why tuples trail phrases from Latvian into English: the gap when English loses some of its words."""

from statistics import mean

import workbench
from benchmarks.workloads import DATA, SOURCES
from workbench.core.text import read_lines
from workbench.core.tokenising import tokenize_lines

SEEDS = (1, 2, 3)
ARTICLES = {"the", "a", "an"}
PREPOSITIONS = {"of", "to", "in", "for", "on", "by", "with", "at", "from"}
AUXILIARIES = {"shall", "be", "is", "are", "been", "has", "have"}
REMOVED = {
    "Nothing": set(),
    "Words that Latvian has too": {",", ".", "(", ")", "and", "or"},
    "The articles": ARTICLES,
    "The articles, of and to": ARTICLES | {"of", "to"},
    "The articles, prepositions and auxiliaries": ARTICLES | PREPOSITIONS | AUXILIARIES,
}


def tokens(part: str, language: str) -> list[list[str]]:
    path = next((DATA / SOURCES["acquis"].folder).glob(f"{part}.{language}*"))
    return [line.split() for line in tokenize_lines(read_lines(path), language)]


def main() -> None:
    latvian, english = (
        {part: tokens(part, code) for part in ("train", "mert", "dev")} for code in ("lv", "en")
    )
    print(
        "| Taken out of the English | Its tokens | `pb-distance` | `nb-graph` | Gap |\n|---|---|---|---|---|"
    )
    for name, words in REMOVED.items():
        kept = {
            part: [[word for word in line if word.lower() not in words] for line in lines]
            for part, lines in english.items()
        }
        text = latvian["train"], kept["train"]
        aligned = workbench.align(*text)
        reference, scores = [" ".join(line) for line in kept["dev"]], []
        for system in ("pb-distance", "nb-graph"):
            mert = latvian["mert"], kept["mert"]
            built = (workbench.train(*text, aligned, system=system, mert=mert, seed=seed) for seed in SEEDS)
            outputs = (own.translate(latvian["dev"]) for own in built)
            scores.append(
                mean(workbench.score(own, reference, tokenize="none")["bleu"].score for own in outputs)
            )
        share = 1 - sum(map(len, kept["train"])) / sum(map(len, english["train"]))
        phrases, tuples = scores
        print(f"| {name} | {share:.0%} | {phrases:.2f} | {tuples:.2f} | {phrases - tuples:.2f} |", flush=True)


if __name__ == "__main__":
    main()
