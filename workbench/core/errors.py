"""The one error that users see."""


class InputError(Exception):
    """A mistake that the user can mend. Its text is one line, shown as it is on pages and by commands."""

    @classmethod
    def at(cls, file: object, line: int | None, cause: str, remedy: str) -> "InputError":
        """Name the file, the line (from 1; None for the whole file), the cause and the remedy."""
        place = f"{file}" if line is None else f"{file}, line {line}"
        return cls(f"{place}: {cause}. {remedy}.")
