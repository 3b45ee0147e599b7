"""A line of pairs.jsonl: one pair with its raw text, its tokens and its gold links."""

from typing import Self

from pydantic import BaseModel, model_validator

from alignment.engine.links import Links
from alignment.engine.publishing.contents import PairLinks
from workbench.core.sentences import Sentence, Token
from workbench.core.text import MAX_LINE_CHARACTERS


class TokenisedText(BaseModel):
    text: str
    tokens: list[Token]  # each [text, start, end]

    @model_validator(mode="after")
    def _tokens_lie_in_the_text(self) -> Self:
        bounds = [0, *(bound for token in self.tokens for bound in token[1:]), len(self.text)]
        if bounds != sorted(bounds):
            raise ValueError("the tokens' offsets overlap, or lie outside the text")
        if any(not token.text or set(token.text) & set(" \t\n") for token in self.tokens):
            raise ValueError("a token is empty, or holds white space")
        if len(self.tokens) > MAX_LINE_CHARACTERS // 2:
            raise ValueError("the sentence is too long")
        return self


class PairLine(PairLinks):
    document: str = ""
    domain: str = ""
    source: TokenisedText
    target: TokenisedText

    @classmethod
    def of(cls, row: int, source: Sentence, target: Sentence, links: Links) -> Self:
        return cls.model_construct(
            pair=row + 1,
            links=list(links.row(row)),
            no_translation=cls.written_marks(links.nulls.row(row) if links.nulls else []),
            document=source.document,
            domain=source.domain,
            source=TokenisedText.model_construct(text=source.raw, tokens=list(source.tokens)),
            target=TokenisedText.model_construct(text=target.raw, tokens=list(target.tokens)),
        )

    def sentence(self, side: TokenisedText) -> Sentence:
        return Sentence(side.text, tuple(side.tokens), self.document, self.domain)

    def has_tokens_for(self, own: PairLinks) -> bool:
        """Whether somebody's links and marks count words of this pair."""
        sources, targets = range(len(self.source.tokens)), range(len(self.target.tokens))
        return all(i in sources and j in targets for i, j, _ in own.links) and all(
            (i is None and j in targets) or (j is None and i in sources) for i, j, _ in own.no_translation
        )
