"""The default guidelines, put together from what a scheme asks for."""

from importlib.resources import files

from annotation.engine.schemes import VILAR, Scheme

SEVERITIES = {
    "minor": "the meaning is kept, but the grammar, spelling, style or choice of words should be better.",
    "major": "the meaning is changed or lost, or a reader would be confused or misled.",
    "critical": "it could cause harm, or makes the text unusable.",
    "neutral": "worth a note, but no error. It costs nothing.",
}


def default_guidelines(scheme: Scheme, show_reference: bool) -> str:
    """Markdown that explains each part of the scheme, and no part that it lacks."""
    tasks = ["mark the errors in each translation"] * scheme.has_spans
    tasks += ["score it" if scheme.has_spans else "score each translation"] * bool(scheme.scale)
    opening = (
        f"Read the source, then {', and '.join(tasks)}. Judge a segment in the light of those around it."
    )
    if show_reference:
        opening += " A reference, if one is shown, is one good translation: other wording is no error."
    sections = {
        "Marking errors": _marking(scheme, show_reference) if scheme.has_spans else [],
        "Severity": [
            f"**{name}**: {SEVERITIES[name.casefold()]}"
            for name in scheme.severities
            if name.casefold() in SEVERITIES
        ],
        "Score": _scoring(scheme),
    }
    blocks = [opening]
    blocks += [
        f"# {title}\n" + "\n".join(f"- {line}" for line in lines)
        for title, lines in sections.items()
        if lines
    ]
    if scheme.record == VILAR.record:
        blocks.append(files(__package__).joinpath("vilar_examples.md").read_text("utf-8").strip())
    return "\n\n".join(blocks) + "\n"


def _marking(scheme: Scheme, show_reference: bool) -> list[str]:
    paths = scheme.by_path
    lines = ["Select the fewest words that hold the error, and give each error one tag. Tags may overlap."]
    if scheme.omission_mark:
        lines.append("If something is left out, tag the \\[MISSING\\] sign after the translation.")
    elif any(own.side != "output" and not scheme.is_source_error(path) for path, own in paths.items()):
        lines.append(
            f"If something is left out, select it in the source{' or the reference' * show_reference}."
        )
    if any(category.children for category in paths.values()):
        lines.append("Choose the most exact category that you are sure of. You may stop at a general one.")
    if any(scheme.is_source_error(path) for path in paths):
        lines.append("If the source itself is wrong, tag it there. That blames no one translation.")
    if "Non-translation" in paths:
        lines.append(
            "If a translation is too garbled to mark single errors, tag all of it as Non-translation."
        )
    if scheme.record == VILAR.record:
        lines.append("Ignore capitals, and spaces around punctuation.")
    else:
        lines.append("Wrong capitals and punctuation are errors too.")
    return lines if scheme.scale else [*lines, "If nothing needs to change, choose “No errors”."]


def _scoring(scheme: Scheme) -> list[str]:
    if not scheme.scale:
        return []
    low, high, anchors = scheme.scale
    lines = [f"Give the whole translation any score from {low} to {high}. Higher is better."]
    return lines + [f"**{value}**: {_as_text(label)}" for value, label in anchors]


def _as_text(label: str) -> str:
    """A scheme's label is no Markdown."""
    return "".join(f"\\{character}" if character in "\\`*_[]<>&" else character for character in label)
