"""Sentences in the database.

Text that came tokenised is its own raw string, so it is stored as just the list of its tokens. Any other
sentence is `{"raw": text, "tokens": [[text, start, end]], "document": name, "domain": name}`.
"""

from typing import Any

from django.db import models
from pydantic_core import from_json

from workbench.core.sentences import Sentence, make_token

NO_TEXT = Sentence("", ())

StoredSentence = list[str] | dict[str, Any]


def no_text() -> Sentence:
    return NO_TEXT


def to_stored(sentence: Sentence) -> StoredSentence:
    if not (sentence.document or sentence.domain) and sentence.raw == " ".join(sentence.words):
        return sentence.words
    return {
        "raw": sentence.raw,
        "tokens": [list(token) for token in sentence.tokens],
        "document": sentence.document,
        "domain": sentence.domain,
    }


def from_stored(stored: StoredSentence) -> Sentence:
    if isinstance(stored, dict):
        tokens = tuple(map(make_token, stored["tokens"]))
        return Sentence(stored["raw"], tokens, stored["document"], stored["domain"])
    return Sentence.from_tokens(stored)


def token_count(stored: StoredSentence) -> int:
    """For a query over many items, which need not build their sentences. See `as_stored`."""
    return len(stored["tokens"] if isinstance(stored, dict) else stored)


def as_stored(column: str) -> models.Expression:
    """Selects a column of sentences as plain JSON."""
    return models.ExpressionWrapper(models.F(column), models.JSONField())


class SentenceField(models.JSONField):
    """Holds a Sentence."""

    def from_db_value(self, value: str | None, expression: object, connection: object) -> Sentence | None:
        return None if value is None else from_stored(from_json(value))

    def get_prep_value(self, value: Any) -> Any:
        return to_stored(value) if isinstance(value, Sentence) else value


class SentenceListField(models.JSONField):
    """Holds a list of Sentences."""

    def from_db_value(
        self, value: str | None, expression: object, connection: object
    ) -> list[Sentence] | None:
        return None if value is None else list(map(from_stored, from_json(value)))

    def get_prep_value(self, value: Any) -> Any:
        return [to_stored(own) if isinstance(own, Sentence) else own for own in value]
