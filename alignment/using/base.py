"""What this feature's forms share."""

from typing import Any

from alignment.sets.models import AlignmentSet
from workbench.projects.base import ProjectForm
from workbench.web.forms import ABSENT


class SetForm(ProjectForm):
    """A form about one alignment set, which must be ready."""

    def __init__(self, *args: Any, alignment: AlignmentSet = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.alignment = alignment
        if alignment:
            alignment.require_ready()
