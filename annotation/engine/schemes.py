"""Error schemes: trees of categories, written as JSON, and the tags that use them."""

import json
import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Any, NamedTuple

from workbench.core.errors import InputError

KEYS = tuple(string.ascii_lowercase + "1234567890")
SIDES = ("output", "source")  # "source" stands for the source or the reference
AUTOMATIC_CLASSES = ("inflection", "missing", "extra", "lexical", "reordering")
CATEGORY_FIELDS = ("label", "key", "help", "side", "weight", "automatic", "children")
NO_ERROR = "No-error"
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
    category: str  # a `Category.path`
    severity: str = ""
    comment: str = ""

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Tag":
        span = record["side"], record["start"], record["end"]
        return cls(*span, record["category"], record.get("severity", ""), record.get("comment", ""))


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
        _check_fields(record, ("name", "severities", "categories"), "The scheme")
        name = _text(record.get("name"), "The scheme's name")
        severities = _severities(record.get("severities", []))
        entries = _entries(record.get("categories"), "")
        if not entries:
            raise InputError('The scheme has no categories. Add one, such as {"label": "Grammar"}.')
        root = Category("", "", "", "output", severities or {"": 1.0}, "", ())
        main_keys = _choose_keys(entries, "The main categories")
        branches = tuple(_branch(*entry, main_keys[entry[0]], root) for entry in entries)
        return cls(name, severities, branches, record)

    @cached_property
    def by_path(self) -> dict[str, Category]:
        """Every category, parents before their children."""
        return {category.path: category for main in self.categories for category in main.walk()}

    @cached_property
    def weighted(self) -> bool:
        """Whether a score says more than a count of errors."""
        return any(category.weights != {"": 1.0} for category in self.by_path.values())

    def weight(self, tag: Tag) -> float:
        """A tag without a severity weighs as the default severity does."""
        return self.by_path[tag.category].weights[tag.severity or next(iter(self.severities), "")]

    def extended(self, paths: Sequence[str]) -> "Scheme":
        """The scheme with these categories too."""
        record = json.loads(json.dumps(self.record))
        for path in paths:
            node, field = record, "categories"
            for label in path.split("/"):
                siblings = node.setdefault(field, [])
                same = [other for other in siblings if other["label"].strip().casefold() == label.casefold()]
                node, field = (same[0] if same else {"label": label}), "children"
                if not same:
                    siblings.append(node)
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


BUILT_IN = {name: _built_in(name) for name in ("vilar", "mqm")}
VILAR, MQM = BUILT_IN.values()
