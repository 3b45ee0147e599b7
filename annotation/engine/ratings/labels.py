"""A file's categories and severities in the scheme's spelling. The scheme grows by those that it lacks."""

from annotation.engine.schemes import NO_ERROR, Scheme
from workbench.core.errors import InputError
from workbench.core.progress import note

MAX_NEW_CATEGORIES = 200
NO_SEVERITY = ("", "undecided")  # the second is Appraise's, for a span that its judge never graded


class Labels:
    """Follows Google's conventions, as its Marot viewer applies them, unless the scheme says otherwise.

    `Critical` weighs as much as `Major`. `Source issue` and any `Reinterpretation` weigh nothing, since
    they are no fault of the system. A final "!" or "/-" is no part of a category's name.
    """

    def __init__(self, scheme: Scheme, file: str) -> None:
        self.file = file
        self.added: list[str] = []
        self._use(scheme)

    def _use(self, scheme: Scheme) -> None:
        self.scheme = scheme
        self._paths = {path.casefold(): path for path in scheme.by_path}
        self._severities = {severity.casefold(): severity for severity in scheme.severities}

    def read(self, category: str, severity: str, number: int) -> tuple[str, str]:
        """The category's path and the severity's name for an error on the file's line `number`."""
        return self._path(category, number), self._severity(severity, number)

    def note_additions(self) -> None:
        if self.added:
            note(f"Added to the scheme for this file: {', '.join(self.added)}.")

    def _severity(self, severity: str, number: int) -> str:
        key = severity.casefold()
        if key == "critical" and key not in self._severities and "major" in self._severities:
            self.added.append("the severity Critical")
            self._use(
                self.scheme.with_severity("Critical", self.scheme.severities[self._severities["major"]])
            )
        if key in self._severities:
            return self._severities[key]
        if key in NO_SEVERITY and (key or not self._severities):
            return ""
        known = ", ".join(self.scheme.severities) or "none"
        cause = f"the severity {severity[:40]!r} is not in {self.scheme.name}, which has {known}"
        raise InputError.at(self.file, number, cause, "Mend the row, or choose another scheme")

    def _path(self, category: str, number: int) -> str:
        if not category:
            return self._paths.get("other", "")
        path = "/".join(label.strip() for label in category.split("/"))
        if path.casefold() not in self._paths:
            path = _bare(path)
        if path.casefold() not in self._paths:
            self._add(path, number)
        return self._paths[path.casefold()]

    def _add(self, path: str, number: int) -> None:
        self.added.append(path)
        if len(self.added) > MAX_NEW_CATEGORIES:
            cause = f"over {MAX_NEW_CATEGORIES} categories are not in {self.scheme.name}"
            raise InputError.at(self.file, number, cause, "Choose another scheme")
        key = path.casefold()
        fields: dict[str, object] = (
            {"weight": 0} if "source issue" in key or "reinterpretation" in key else {}
        )
        if key.startswith("source issue"):
            fields["side"] = "source"
        try:
            self._use(self.scheme.extended([path], **fields))
        except InputError as error:
            raise InputError(f"{self.file}, line {number}: {error}") from error


def _bare(category: str) -> str:
    """The 2020 files write "/-" for a category that has no finer one."""
    return category.removesuffix("/-").removesuffix("!")


def says_no_error(category: str) -> bool:
    return _bare(category).casefold().replace(" ", "-") == NO_ERROR.casefold()
