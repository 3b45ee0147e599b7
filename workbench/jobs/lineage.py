"""What a project's results were made from, and the two walks over that.

"Has this seen that text?" goes up through a result's inputs, and serves every badge and refusal.
"What depends on this?" goes down, and serves deletion.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import Enum
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from uuid import UUID

from workbench.storage import disk

if TYPE_CHECKING:
    from workbench.jobs.models import Result

R = TypeVar("R", bound="Result")


class Use(Enum):
    """How a result used one of its inputs."""

    LEARNED = "learned from"  # it was built from the input, and has seen all that the input has
    TUNED = "tuned on"  # scores on the input chose its weights
    TRACED = "corrected for"  # errors in the input, an output or its test set, chose the links to correct
    READ = "read"  # it translates, scores or shows the input, and learned nothing from it
    COPIED = "copied"  # likewise, but it needs the input only until it is made


# How much of a test set a result must have seen for its score there to be unfair, as a share of the source
# words. Any two samples of a real corpus share some stock phrases, and a large training corpus has more.
UNFAIR_SHARE = {Use.LEARNED: 0.5, Use.TUNED: 0.2, Use.TRACED: 0.2}


class Input(NamedTuple):
    role: str
    key: UUID
    use: Use
    name: str = ""  # of an input that an earlier version allowed to be deleted


class Exposure(NamedTuple):
    """A text that a result has seen, itself or through its inputs."""

    text: "Result"  # a corpus or a gold set
    use: Use
    by: "Result"  # the result that used it

    def __str__(self) -> str:
        if self.use is Use.TRACED:
            return f"Errors in “{self.text}” chose the training links that were corrected."
        verb = "was tuned on" if self.use is Use.TUNED else "learned from"
        return f"The {self.by._meta.verbose_name} “{self.by}” {verb} “{self.text}”."


class Lineage:
    """A project's results, each kind as of the first question that needs it.

    Its queries do not grow with their number.
    """

    def __init__(self, project_id: int) -> None:
        self.project_id = project_id
        self._by_id: dict[type, dict[int, Result]] = {}  # for each model that is loaded
        self._by_key: dict[UUID, Result] = {}
        self._related: dict[tuple[type, str], dict[int, list[UUID]]] = {}

    def _loaded(self, model: Any) -> dict[int, "Result"]:
        if model not in self._by_id:
            rows = model.objects.filter(project=self.project_id)
            if model.holds_text:  # the walks ask whether each text is ready, and seldom ask that of others
                rows = rows.select_related("job")
            self._by_id[model] = {result.pk: result for result in rows.defer(*model.bulky_fields)}
            for result in self._by_id[model].values():
                result.lineage, self._by_key[result.key] = self, result
        return self._by_id[model]

    @cached_property
    def results(self) -> dict[UUID, "Result"]:
        """All of them, which costs a query for each kind. `find` seldom does."""
        return {own.key: own for model in disk.result_models() for own in self._loaded(model).values()}

    def find(self, key: UUID) -> "Result | None":
        return self._by_key.get(key) or self.results.get(key)

    def inputs(self, result: "Result", uses: Collection[Use] = tuple(Use)) -> list[Input]:
        """A result's own inputs with one of `uses`: those in its fields, then those that its record names."""
        named = [
            Input(role, key, use)
            for role, use in result.input_uses().items()
            if use in uses
            for key in self._keys_of(result, role)
        ]
        return named + [used for used in result.recorded_inputs() if used.use in uses]

    def input(self, result: "Result", role: str) -> "Result":
        """The one input in a field, without a query of its own."""
        keys = self._keys_of(result, role)
        found = self.find(keys[0]) if keys else None
        return found or getattr(result, role)

    def _keys_of(self, result: "Result", role: str) -> list[UUID]:
        field = result._meta.get_field(role.split("__")[0])
        if field.many_to_one and "__" not in role:
            pk = getattr(result, f"{role}_id")
            used = pk and self._loaded(field.related_model).get(pk)
            return [used.key] if used else []
        model = type(result)
        if (model, role) not in self._related:
            keys = self._related[model, role] = defaultdict(list)
            for pk, key in model.objects.filter(project=self.project_id).values_list("pk", f"{role}__key"):  # type: ignore[attr-defined]
                keys[pk] += [key] if key else []
        return self._related[model, role][result.pk]

    def _present_inputs(self, result: "Result", *uses: Use) -> Iterator[tuple[Input, "Result"]]:
        return ((used, found) for used in self.inputs(result, uses) if (found := self.find(used.key)))

    def exposures(
        self, result: "Result", follow: Callable[["Result", Input], bool] = lambda *_: True
    ) -> list[Exposure]:
        """Every text that a result has seen, nearest first. `follow` may rule out a result's input."""
        found: dict[tuple[UUID, Use], Exposure] = {}
        # People made a gold set's links, so past one only the test sets that chose its pairs still count.
        queue = [(result, result.holds_text)]
        for user, traces_only in queue:
            for used, source in self._present_inputs(user, Use.LEARNED, Use.TUNED, Use.TRACED):
                if not follow(user, used):
                    continue
                if used.use is Use.TRACED or not traces_only:
                    for text in self._texts_of(source, used.use):
                        found.setdefault((text.key, used.use), Exposure(text, used.use, user))
                if (step := (source, traces_only or source.holds_text)) not in queue:
                    queue.append(step)
        return list(found.values())

    def _texts_of(self, source: "Result", use: Use) -> list["Result"]:
        """The input itself if it is a text. A traced output stands for the test set that it read."""
        if source.holds_text:
            return [source]
        if use is not Use.TRACED:
            return []
        return [text for _, text in self._present_inputs(source, Use.READ)]

    def seen(self, result: "Result", text: "Result") -> list[Exposure]:
        """Why a score of `result` on `text` is no fair test. It is empty if the test is fair.

        Texts are compared by their sentences, so a second upload of one is recognised.
        """
        return [
            exposure
            for exposure in self.exposures(result)
            if exposure.text == text or _share_seen(text, exposure.text) >= UNFAIR_SHARE[exposure.use]
        ]

    def traced_test_sets(self, result: "Result") -> dict[str, str]:
        """The names, by key, of the test sets whose errors chose links that were corrected for a result."""
        deleted = {used.key.hex: used.name for used in result.recorded_inputs() if used.name}
        traced = (exposure.text for exposure in self.exposures(result) if exposure.use is Use.TRACED)
        return deleted | {text.key.hex: text.name for text in traced}

    def dependents(self, result: "Result") -> list["Result"]:
        """The results that need this one, and so keep it from being deleted."""
        return [
            other
            for other in self.results.values()
            if any(
                used.key == result.key and not (used.use is Use.COPIED and other.ready)
                for used in self.inputs(other)
            )
        ]


def with_shared_lineage(results: Iterable[R]) -> list[R]:
    """Let a list of one project's results ask one `Lineage`, instead of each loading its own."""
    listed = list(results)
    for result in listed[1:]:
        result.lineage = listed[0].lineage
    return listed


def _share_seen(text: "Result", seen: "Result") -> float:
    """The share of a text's source words that stand in sentences of the `seen` one."""
    return _share_of_ready(text, seen, text.key, seen.key) if text.ready and seen.ready else 0.0


@lru_cache(maxsize=1024)
def _share_of_ready(text: "Result", seen: "Result", *_keys: UUID) -> float:
    """Rows are equal by their ids, which a restored backup may give out again. Keys are never reused."""
    source = text.source_side
    known = source.rows_in(seen.source_side) >= 0
    return float(source.lengths[known].sum() / max(1, source.lengths.sum()))
