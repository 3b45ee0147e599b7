"""What a published gold set holds. Nothing in it names a person."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from alignment.engine.links import NULL, Gold, Link, Links
from workbench.core.sentences import Sentence

FORMAT = 1  # of the zip; a reader refuses a later one
DESCRIPTION_FILE, PAIRS_FILE = "gold.json", "pairs.jsonl"


class PairLinks(BaseModel):
    """The links of one pair, as [source token, target token, sure]."""

    pair: int  # from 1
    links: list[tuple[int, int, bool]]
    no_translation: list[tuple[int | None, int | None, bool]] = []  # the missing partner is None

    @staticmethod
    def written_marks(marks: Sequence[Link]) -> list[tuple[int | None, int | None, bool]]:
        return [(None if i == NULL else i, None if j == NULL else j, sure) for i, j, sure in marks]

    @property
    def marks(self) -> list[Link]:
        return [
            Link(NULL if i is None else i, NULL if j is None else j, sure)
            for i, j, sure in self.no_translation
        ]


def links_of_pairs(pairs: Sequence[PairLinks]) -> Links:
    return Links.from_rows(pair.links for pair in pairs).with_nulls(pair.marks for pair in pairs)


class OwnLinks(PairLinks):
    """One annotator's, before merging and adjudication."""

    aided: bool = False  # they were shown suggested or earlier links


class AnnotatorAgreement(BaseModel):
    first: str
    second: str
    pairs: int  # that both linked unaided
    sure: float | None  # Dice overlap in percent; None where neither made such a link
    all: float | None


class Making(BaseModel):
    """How a campaign made a gold set, as of the moment when it was frozen."""

    frozen: str  # the date
    part: str  # "dev", "test" or "whole"
    revision: bool = False  # the campaign revised an earlier set, whose making is not told here
    selection: str  # in words: how the pairs were chosen
    merge_rule: str  # in words
    aid: str = ""  # in words: what aided annotators were shown
    guidelines: str = ""
    lines: list[int] = []  # for each pair, its line in the text that it was drawn from
    annotators: dict[str, list[OwnLinks]] = {}  # by pseudonym
    agreement: list[AnnotatorAgreement] = []
    adjudicated: list[int] = []  # pairs, from 1
    merged_by_rule: int = 0  # pairs on which annotators differ, and nobody adjudicated
    doubtful_included: int = 0
    doubtful_left_out: int = 0
    corrected: int = 0  # pairs whose tokens were corrected
    excluded: int = 0
    annotators_left_out: int = 0


class Description(BaseModel):
    """All but the pairs."""

    format: int = FORMAT
    name: str
    languages: tuple[str, str]
    version: int = 1
    changes: dict[str, int] = {}  # since the previous version
    making: Making | None = None  # None if the links were uploaded, or frozen before this was kept


class Publication(NamedTuple):
    description: Description
    gold: Gold
    sentences: Sequence[Sequence[Sentence]]  # the source's and the target's
