"""Forms whose fields depend on the kind or the format that is chosen."""

from collections.abc import Collection, Mapping


def shown_for_choices(
    chooser: str, used: Mapping[str, Collection[str]]
) -> dict[str, tuple[str, tuple[str, ...]]]:
    """A form's `shown_when`, from the names of the fields that each choice of the field `chooser` uses."""
    return {
        name: (chooser, tuple(choice for choice, own in used.items() if name in own))
        for names in used.values()
        for name in names
    }
