"""The README of a published gold set: what it is, how it was made, and what each file holds."""

import re
from collections import Counter
from collections.abc import Iterator

from alignment.engine.formats.writing import FORMATS
from alignment.engine.publishing.contents import Description, Making, Publication

MARKDOWN_SIGN = re.compile(r"[\\`*_<>\[\]|#&~]")
PARTS = {
    "dev": "This is the campaign's development part. The split was fixed before anybody linked a pair.",
    "test": "This is the campaign's test part. The split was fixed before anybody linked a pair.",
}
FILES = {
    "pairs.jsonl": "Each pair with its raw text, its tokens as `[text, start, end]`, and its gold links",
    "gold.tsv": "Source tokens, target tokens and Pharaoh links between tabs, as in XL-WA",
    "text/*.raw.txt": "The sentences as they were written, one on each line",
    "text/*.tokens.txt": "Their tokens, which the links count",
    "text/*.naacl.txt": "The tokens again, numbered for NAACL's format",
    **{f"links/gold.{format}": text for format, text in FORMATS.items()},
    "gold.json": "The name, languages and version, and what is known of the making",
}
MAKING_FILES = {
    "annotators/*.jsonl": "Each annotator's own links, before merging and adjudication, by the pair's number",
    "annotators/*.tsv": "The same, laid out like `gold.tsv`",
    "guidelines.md": "The annotators' guidelines, as they stood when the set was frozen",
    "agreement.csv": "The table of agreement",
}
CONVENTIONS = """\
In the JSON files, pairs count from 1 and tokens from 0. A link is `[source token, target token, sure]`, and
`no_translation` marks a word in the same way, with `null` for its partner. Offsets count Unicode code points,
and the end is exclusive. A token's text may differ from its range of the raw text, for example in case.
TALP and NAACL write "no translation" as a link to word 0, and the other formats leave it out. GIZA's format
writes Possible links like Sure ones.

To use the set in Alignment Workbench, give this zip as the links under **Upload gold links**. The pairs are
then read from `pairs.jsonl`.
"""


def readme(publication: Publication) -> str:
    description, (text, links), _ = publication
    source, target = map(_plain, description.languages)
    sure, marks = int(links.sure.sum()), len(links.nulls.source) if links.nulls else 0
    lines = [
        f"# {_plain(description.name)}",
        "",
        f"Gold word links for {_count(len(text), 'sentence pair')}, from {source} (the source) to {target}.",
        "",
        "| Source tokens | Target tokens | Sure links | Possible links | Words with no translation |",
        "|---|---|---|---|---|",
        _row(len(text.source.tokens), len(text.target.tokens), sure, len(links.sure) - sure, marks),
        "",
        "## How it was made",
        "",
        *(f"- {fact}" for fact in _facts(description, len(text))),
        "",
        *(_people(description.making) if description.making else ()),
        "## Files",
        "",
        "| File | Holds |",
        "|---|---|",
        *(
            _row(f"`{name}`", held)
            for name, held in (FILES | (MAKING_FILES if description.making else {})).items()
        ),
        "",
        CONVENTIONS,
    ]
    return "\n".join(lines)


def _facts(description: Description, pairs: int) -> Iterator[str]:
    if description.version > 1:
        changes = (
            f"{name.replace('_', ' ')}: {count:,}" for name, count in description.changes.items() if count
        )
        listed = _plain(", ".join(changes)) or "nothing changed"
        yield f"This is version {description.version}. Since the one before, {listed}."
    making = description.making
    if making is None:
        yield (
            "The workbench holds no record of the annotation: the links were uploaded, or frozen by its "
            "version 0.1. So there are no guidelines, annotators' links or agreement here."
        )
        return
    own_links = [own for answers in making.annotators.values() for own in answers]
    people = _count(len(making.annotators), "annotator")
    work = "went over earlier links" if making.revision else "linked the pairs"
    frozen = f"The set was frozen on {_plain(making.frozen)}."
    yield f"{people} {work} in Alignment Workbench. {frozen}" if making.annotators else frozen
    yield _plain(making.selection)
    if making.part in PARTS:
        yield PARTS[making.part]
    if aided := sum(own.aided for own in own_links):
        yield f"{aided:,} of the {len(own_links):,} annotations began from {_plain(making.aid)}."
    elif not making.revision:
        yield "Nobody was shown suggested links."
    yield f"Where annotators differ and nobody adjudicated, the links are {_plain(making.merge_rule)}."
    people_on = Counter(own.pair for own in own_links)
    counts = {
        "Pairs that several annotators linked": sum(count > 1 for count in people_on.values()),
        "Pairs that were adjudicated": len(making.adjudicated),
        "Pairs in which that rule decided a link": making.merged_by_rule,
    }
    if_any = {
        "Pairs that keep the revised set's links": pairs - len({*people_on, *making.adjudicated}),
        "Pairs whose tokens or spelling were corrected": making.corrected,
        "Pairs that a researcher excluded": making.excluded,
        "Pairs left out for an open question, such as a flag": making.doubtful_left_out,
        "Pairs taken in despite an open question": making.doubtful_included,
        "Annotators whose work was left out": making.annotators_left_out,
    }
    for label, count in (counts | {label: count for label, count in if_any.items() if count}).items():
        yield f"{label}: {count:,}."


def _people(making: Making) -> Iterator[str]:
    yield from (
        "## Annotators and agreement",
        "",
        "A pseudonym means one person in every set of this campaign."
        + (" In the set that it revised, it may mean another." if making.revision else ""),
        "",
    )
    yield from ("| Annotator | Pairs | Of them aided | Links |", "|---|---|---|---|")
    for name, pairs in making.annotators.items():
        yield _row(name, len(pairs), sum(own.aided for own in pairs), sum(len(own.links) for own in pairs))
    yield ""
    if not making.agreement:
        yield from ("No two annotators linked one pair unaided, so there is no figure of agreement.", "")
        return
    yield from ("| Annotators | Shared pairs | Sure links | All links |", "|---|---|---|---|")
    for row in making.agreement:
        figures = ("–" if value is None else f"{value:.1f}%" for value in (row.sure, row.all))
        yield _row(_plain(f"{row.first} and {row.second}"), row.pairs, *figures)
    yield ""
    yield "Agreement is the Dice overlap of two people's links, 2 × shared / (first + second)."
    yield from ("It is taken before adjudication, on the pairs of this set that both linked unaided.", "")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _row(*cells: str | int) -> str:
    return f"| {' | '.join(cell if isinstance(cell, str) else f'{cell:,}' for cell in cells)} |"


def _plain(text: str) -> str:
    """Text that stays text in Markdown."""
    return MARKDOWN_SIGN.sub(r"\\\g<0>", " ".join(text.split()))
