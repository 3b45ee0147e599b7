"""Schemes say what a judge gives for an output: error spans, their categories and severities, and a score.

A scheme is data, written as JSON, and its parts combine freely. Vilar's has categories alone, MQM adds
severities, ESA has severities and a scale, and direct assessment is a scale alone.
"""

import json
import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Any, NamedTuple

from workbench.core.errors import InputError
from workbench.core.sentences import Sentence

KEYS = tuple(string.ascii_lowercase + "1234567890")
SIDES = ("output", "source")  # "source" stands for the source or the reference
AUTOMATIC_CLASSES = ("inflection", "missing", "extra", "lexical", "reordering")
CATEGORY_FIELDS = ("label", "key", "help", "side", "weight", "automatic", "children")
SCHEME_FIELDS = ("name", "severities", "categories", "scale", "omission_mark", "show_reference")
NO_ERROR = "No-error"
MISSING = "missing"  # the side of a tag on the omission mark, which stands after the output
SOURCE_ERRORS = ("source error", "source issue")  # MQM's names for it, until 2022 and since
MAX_ANCHORS = 11
MAX_SCORE = 1000
MAX_DEPTH = 4
MAX_SEVERITIES = 9
MAX_LABEL = 80
MAX_HELP = 500
MAX_WEIGHT = 1000
MAX_SCHEME_CHARACTERS = 200_000


class Tag(NamedTuple):
    """An error on the tokens `start:end` of the output, source or reference. An empty span has no place."""

    side: str
    start: int
    end: int
    category: str  # a `Category.path`, or "" in a scheme without categories
    severity: str = ""
    comment: str = ""
    start_char: int | None = None  # with `end_char`, narrows the span to these code points of the raw text
    end_char: int | None = None

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Tag":
        span = record["side"], record["start"], record["end"]
        labels = record.get("category", ""), record.get("severity", ""), record.get("comment", "")
        return cls(*span, *labels, record.get("start_char"), record.get("end_char"))

    def characters(self, sentence: Sentence) -> tuple[int, int]:
        """The range of the raw string that it marks."""
        if self.start_char is not None and self.end_char is not None:
            return self.start_char, self.end_char
        return (sentence[self.start].start, sentence[self.end - 1].end) if self.start < self.end else (0, 0)

    def text(self, sentence: Sentence) -> str:
        return sentence.raw[slice(*self.characters(sentence))]


class Anchor(NamedTuple):
    """What a point of a scale means."""

    value: int
    label: str


class Scale(NamedTuple):
    """A judge scores each output with a whole number from `low` to `high`. Higher is better."""

    low: int
    high: int
    anchors: tuple[Anchor, ...]


@dataclass(frozen=True)
class Category:
    path: str  # the labels from the main category down, joined by "/"
    keys: str  # the main category's key, then this one's. An inner main category has its key twice
    help: str
    side: str
    weights: Mapping[str, float]  # by severity, or under "" in a scheme that has none
    automatic: str
    children: tuple["Category", ...]

    @property
    def label(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def depth(self) -> int:
        return self.path.count("/")

    def walk(self) -> Iterator["Category"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class Scheme:
    name: str
    severities: Mapping[str, float]  # the first is the default
    categories: tuple[Category, ...]
    scale: Scale | None
    omission_mark: bool  # omissions are tagged on a sign after the output, as in ESA
    show_reference: bool  # a new campaign's default
    record: Mapping[str, Any]  # what it was read from

    @classmethod
    def from_json(cls, text: str, name: str = "The scheme") -> "Scheme":
        if len(text) > MAX_SCHEME_CHARACTERS:
            raise InputError.at(name, None, f"it has over {MAX_SCHEME_CHARACTERS:,} characters", "Shorten it")
        try:
            return cls.from_record(json.loads(text))
        except json.JSONDecodeError as error:
            cause = f"this is not JSON ({error.msg.lower()})"
            raise InputError.at(name, error.lineno, cause, "Check the commas, quotes and brackets") from error
        except (RecursionError, ValueError) as error:
            raise InputError.at(name, None, "this is no scheme", "Start from a built-in one") from error

    @classmethod
    def from_record(cls, record: Any) -> "Scheme":
        """Check a record, and give a key to each category that has none."""
        _check_fields(record, SCHEME_FIELDS, "The scheme")
        name = _text(record.get("name"), "The scheme's name")
        severities = _severities(record.get("severities", []))
        entries = _entries(record.get("categories", []), "")
        scale = _scale(record["scale"]) if record.get("scale") is not None else None
        if not (entries or severities or scale):
            raise InputError(
                'The scheme has no categories, severities or scale. Add one, such as {"label": "Grammar"}.'
            )
        omission_mark = _switch(record, "omission_mark", default=False)
        if omission_mark and not (entries or severities):
            raise InputError("An omission mark needs severities or categories. Add some, or leave it out.")
        show_reference = _switch(record, "show_reference", default=True)
        root = Category("", "", "", "output", severities or {"": 1.0}, "", ())
        main_keys = _choose_keys(entries, "The main categories")
        branches = tuple(_branch(*entry, main_keys[entry[0]], root) for entry in entries)
        return cls(name, severities, branches, scale, omission_mark, show_reference, record)

    @property
    def has_spans(self) -> bool:
        """Whether judges mark errors, rather than only score."""
        return bool(self.categories or self.severities)

    @cached_property
    def by_path(self) -> dict[str, Category]:
        """Every category, parents before their children."""
        return {category.path: category for main in self.categories for category in main.walk()}

    @cached_property
    def weighted(self) -> bool:
        """Whether a score says more than a count of errors."""
        return bool(self.severities) or any(each.weights != {"": 1.0} for each in self.by_path.values())

    def weight(self, tag: Tag) -> float:
        """A tag without a severity weighs as the default severity does."""
        weights = self.by_path[tag.category].weights if tag.category else self.severities or {"": 1.0}
        return weights[tag.severity or next(iter(self.severities), "")]

    def is_source_error(self, path: str) -> bool:
        """Whether a category says that the source itself is wrong, and so blames no one output."""
        category = self.by_path.get(path)
        if category is None or category.side == "output":
            return False
        return any(label in SOURCE_ERRORS for label in path.casefold().split("/"))

    def blames(self, tag: Tag) -> bool:
        """Whether a tag counts against the output. A source error does only if the scheme makes it weigh."""
        return not self.is_source_error(tag.category) or self.weight(tag) > 0

    def with_severity(self, name: str, weight: float) -> "Scheme":
        """The scheme with this severity too."""
        severities = [*self.record.get("severities", []), {"name": name, "weight": weight}]
        return Scheme.from_record({**self.record, "severities": severities})

    def extended(self, paths: Sequence[str], **fields: object) -> "Scheme":
        """The scheme with these categories too. Each gets the `fields`, such as a weight."""
        record = json.loads(json.dumps(self.record))
        for path in paths:
            node, field = record, "categories"
            for label in path.split("/"):
                siblings = node.setdefault(field, [])
                same = [other for other in siblings if other["label"].strip().casefold() == label.casefold()]
                node, field = (same[0] if same else {"label": label}), "children"
                if not same:
                    siblings.append(node)
            node.update(fields)
        return Scheme.from_record(record)


Entry = tuple[str, Mapping[str, Any]]  # a category's path and record


def _check_fields(record: Any, fields: Sequence[str], owner: str) -> None:
    if not isinstance(record, dict):
        raise InputError(f"{owner} must be a JSON object with the fields {', '.join(fields)}.")
    if unknown := [field for field in record if field not in fields]:
        raise InputError(f"{owner} has the unknown field {unknown[0]!r}. Use {', '.join(fields)}.")


def _text(value: Any, owner: str, limit: int = MAX_LABEL) -> str:
    if not isinstance(value, str) or not 0 < len(value.strip()) <= limit:
        raise InputError(f"{owner} must be text of 1 to {limit} characters.")
    if any(character < " " or "\ud800" <= character <= "\udfff" for character in value):
        raise InputError(f"{owner} must be one line of plain text.")
    return value.strip()


def _weight(value: Any, owner: str) -> float:
    if type(value) not in (int, float) or not 0 <= value <= MAX_WEIGHT:
        raise InputError(f"The weight of {owner} must be a number from 0 to {MAX_WEIGHT:,}.")
    return float(value)


def _switch(record: Mapping[str, Any], field: str, default: bool) -> bool:
    value = record.get(field, default)
    if not isinstance(value, bool):
        raise InputError(f"The scheme's {field} must be true or false.")
    return value


def _whole_number(value: Any, owner: str, low: int, high: int) -> int:
    if type(value) is not int or not low <= value <= high:
        raise InputError(f"{owner} must be a whole number from {low:,} to {high:,}.")
    return value


def _scale(record: Any) -> Scale:
    _check_fields(record, ("low", "high", "anchors"), "The scale")
    low = _whole_number(record.get("low", 0), "The scale's low end", -MAX_SCORE, MAX_SCORE - 1)
    high = _whole_number(record.get("high", 100), "The scale's high end", low + 1, MAX_SCORE)
    entries = record.get("anchors", [])
    if not isinstance(entries, list) or len(entries) > MAX_ANCHORS:
        raise InputError(f"The scale's anchors must be a list of at most {MAX_ANCHORS}.")
    labels: dict[int, str] = {}
    for entry in entries:
        _check_fields(entry, ("value", "label"), "An anchor")
        value = _whole_number(entry.get("value"), "An anchor's value", low, high)
        if value in labels:
            raise InputError(f"The scale has two anchors at {value}. Keep one.")
        labels[value] = _text(entry.get("label"), "An anchor's label")
    return Scale(low, high, tuple(Anchor(value, labels[value]) for value in sorted(labels)))


def _severities(records: Any) -> dict[str, float]:
    if not isinstance(records, list) or len(records) > MAX_SEVERITIES:
        raise InputError(f"The severities must be a list of at most {MAX_SEVERITIES}.")
    weights: dict[str, float] = {}
    for record in records:
        _check_fields(record, ("name", "weight"), "A severity")
        name = _text(record.get("name"), "A severity's name")
        if name.casefold() in map(str.casefold, [*weights, NO_ERROR]):
            raise InputError(f"The severity name {name!r} is taken. Give each a name of its own.")
        weights[name] = _weight(record.get("weight", 1), repr(name))
    return weights


def _entries(records: Any, parent: str) -> list[Entry]:
    """The checked children of a category, or the main categories."""
    place = f"under {parent!r}" if parent else "at the top"
    if not isinstance(records, list):
        raise InputError(f"The categories {place} must be a list.")
    if records and parent.count("/") + 1 >= MAX_DEPTH:
        raise InputError(f"The categories {place} are too deep. Use at most {MAX_DEPTH} levels.")
    taken, entries = {NO_ERROR.casefold()}, []
    for record in records:
        _check_fields(record, CATEGORY_FIELDS, f"A category {place}")
        label = _text(record.get("label"), f"The label of a category {place}")
        if "/" in label:
            raise InputError(f"The label {label!r} has a slash, which separates levels. Use children.")
        if label.casefold() in taken:
            raise InputError(f"The label {label!r} is taken {place}. Give each category a label of its own.")
        taken.add(label.casefold())
        entries.append((f"{parent}/{label}" if parent else label, record))
    return entries


def _descendants(path: str, record: Mapping[str, Any]) -> Iterator[Entry]:
    for entry in _entries(record.get("children", []), path):
        yield entry
        yield from _descendants(*entry)


def _choose_keys(entries: Sequence[Entry], owner: str, reserved: str = "") -> dict[str, str]:
    """A different key for each path: the one it names, or else the first free letter of its label."""
    free = [key for key in KEYS if key != reserved]
    if len(entries) > len(free):
        raise InputError(f"{owner} are more than the {len(free)} keys that reach them. Group them otherwise.")
    chosen = {}
    for path, record in sorted(entries, key=lambda entry: "key" not in entry[1]):
        key = record.get("key", next(key for key in (*record["label"].lower(), *KEYS) if key in free))
        if key not in free:
            cause = "is taken" if key in KEYS else "is not one small letter or digit"
            raise InputError(f"The key {key!r} of {path!r} {cause}. Choose another, or leave it out.")
        free.remove(key)
        chosen[path] = key
    return chosen


def _branch(path: str, record: Mapping[str, Any], key: str, root: Category) -> Category:
    second = _choose_keys(list(_descendants(path, record)), f"The categories under {path!r}", key)
    keys = {below: key + other for below, other in second.items()}
    return _category(path, record, keys | {path: key * 2 if keys else key}, root)


def _category(path: str, record: Mapping[str, Any], keys: Mapping[str, str], parent: Category) -> Category:
    """A category takes its side and weights from its parent, unless it names its own."""
    side, automatic = record.get("side", parent.side), record.get("automatic", "")
    if side not in SIDES:
        raise InputError(f"The side of {path!r} must be {' or '.join(SIDES)}.")
    if automatic not in ("", *AUTOMATIC_CLASSES):
        raise InputError(f"The automatic class of {path!r} must be one of {', '.join(AUTOMATIC_CLASSES)}.")
    if automatic and side != (needed := "source" if automatic == "missing" else "output"):
        raise InputError(
            f'The class {automatic!r} is marked on the {needed}. Give {path!r} "side": "{needed}".'
        )
    given = record.get("weight", {})
    if not isinstance(given, dict):
        given = dict.fromkeys(parent.weights, given)
    if unknown := given.keys() - parent.weights.keys():
        raise InputError(f"The weight of {path!r} names {min(unknown)!r}. Add it to the severities.")
    weights = {**parent.weights, **{name: _weight(value, repr(path)) for name, value in given.items()}}
    help = _text(record["help"], f"The help of {path!r}", MAX_HELP) if record.get("help") else ""
    bare = Category(path, keys[path], help, side, weights, automatic, ())
    children = (_category(*entry, keys, bare) for entry in _entries(record.get("children", []), path))
    return Category(path, keys[path], help, side, weights, automatic, tuple(children))


def _built_in(name: str) -> Scheme:
    return Scheme.from_json(files("annotation.engine").joinpath(f"{name}.json").read_text(encoding="utf-8"))


BUILT_IN = {name: _built_in(name) for name in ("vilar", "mqm", "esa", "da")}
VILAR, MQM, ESA, DIRECT_ASSESSMENT = BUILT_IN.values()
# Google's published scores count a source error like any other.
PUBLISHED_MQM = MQM.extended(["Source error"], weight={})
