"""The sentence browser, with the judges' verdicts and the error tags."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from django import forms

from annotation.analysis.evidence import HumanEvidence
from annotation.engine.judgments import EQUAL, FIRST, SECOND, majority, tally
from translation.analysis.browser import ANY, BrowseForm
from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError

ALL_ERRORS = "*"
VERDICTS = {
    "judged": "Judged",
    "better": "Better than the baseline",
    "worse": "Worse than the baseline",
    "equal": "Equal to the baseline",
    "disputed": "Judges differ",
}


class JudgedForm(BrowseForm):
    verdict = forms.ChoiceField(
        choices=ANY | VERDICTS,
        required=False,
        help_text="Of the output, or else of any output, against the baseline. The judges' majority decides",
    )
    category = forms.CharField(
        required=False,
        help_text=f"Only lines where the output, or else any output, has a tag at or below this path; "
        f"{ALL_ERRORS} for any tag",
    )

    @cached_property
    def evidence(self) -> HumanEvidence:
        return HumanEvidence(self.comparison)

    def filters(self) -> Iterator[Array]:
        yield from super().filters()
        for name, rows_with in (("verdict", self._judged), ("category", self._tagged)):
            if wanted := self.cleaned_data[name]:
                yield np.isin(np.arange(self.comparison.test_set.pairs), list(rows_with(wanted)))

    def _judged(self, wanted: str) -> Iterator[int]:
        """`judged` and `disputed` need no baseline, so they look at every pair of the shown outputs."""
        found, judged = self.evidence.verdicts, self.evidence.judged_outputs
        for pair in combinations((output.pk for output in self.shown if output.pk in judged), 2):
            if pair[0] != self.shown[0].pk and wanted not in ("judged", "disputed"):
                continue
            own = found[np.isin(found["first"], pair) & np.isin(found["second"], pair)]
            gains = np.where(own["first"] == pair[1], own["verdict"], -own["verdict"])
            rows, groups = np.unique(own["row"], return_inverse=True)
            votes = tally(groups, gains, len(rows))
            verdicts = majority(votes)
            masks = {
                "judged": slice(None),
                "better": verdicts == FIRST,
                "worse": verdicts == SECOND,
                "equal": verdicts == EQUAL,
                "disputed": np.count_nonzero(votes, axis=1) > 1,
            }
            yield from rows[masks[wanted]].tolist()

    def _tagged(self, path: str) -> Iterator[int]:
        if path not in (ALL_ERRORS, *self.evidence.categories):
            raise InputError(f"No campaign on these outputs has the category “{path}”.")
        outputs = {output.pk for output in self.chosen}
        for found in self.evidence.tagged:
            paths = (f"{tag.category}/" for _, tag in found.tags)
            if found.output in outputs and any(
                path == ALL_ERRORS or own.startswith(f"{path}/") for own in paths
            ):
                yield found.row

    def with_evidence(self, rows: Any) -> list[dict[str, Any]]:
        """One page of `rows()`, with what people said of each."""
        page = list(rows)
        self.evidence.add_to(page)
        return page
