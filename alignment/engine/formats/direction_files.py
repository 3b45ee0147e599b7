"""Reading the two directions of an aligner's output, which come without their text."""

from dataclasses import replace
from pathlib import Path

from alignment.engine.formats.parsing import GIZA, PHARAOH
from alignment.engine.formats.reading import (
    AUTO,
    TARGET_SOURCE,
    LinkSettings,
    announced,
    parse_file,
    shared_numbers,
)
from alignment.engine.link_keys import run_starts
from alignment.engine.links import Links
from workbench.core.progress import note


def read_directions(
    forward_path: Path | str,
    reverse_path: Path | str,
    forward_settings: LinkSettings,
    reverse_settings: LinkSettings,
    encoding: str = "utf-8",
) -> tuple[Links, Links]:
    """Both directions as source-target links.

    Two Pharaoh files from one aligner share their base. If neither has an index 0 it stays unknown, and
    need not be asked for: combining links keeps their base. GIZA writes its reverse run target-source.
    """
    forward_file, reverse_file = parse_file(forward_path, encoding), parse_file(reverse_path, encoding)
    if forward_file.format == reverse_file.format == PHARAOH:
        stated = [each.base for each in (forward_settings, reverse_settings) if each.base != AUTO]
        if not (stated or forward_file.has_zero or reverse_file.has_zero):
            note("No link has the index 0. If the links count from 1, so does the result.")
        forward_settings = replace(forward_settings, base=(stated or ["0"])[0])
        reverse_settings = replace(reverse_settings, base=(stated or ["0"])[-1])
    if reverse_file.format == GIZA and reverse_settings.direction == AUTO:
        reverse_settings = replace(reverse_settings, direction=TARGET_SOURCE)
    numbers = shared_numbers(forward_file, reverse_file)
    forward = announced(forward_file, None, forward_settings, numbers=numbers, flag="--forward-base")
    reverse = announced(reverse_file, None, reverse_settings, numbers=numbers, flag="--reverse-base")
    if _shares_sources(reverse) and not _shares_sources(forward):
        note(
            f"A source word has several links in {reverse_path} but not in {forward_path}: check their order."
        )
    return forward, reverse


def _shares_sources(links: Links) -> bool:
    return len(run_starts(links.rows.astype("int64") << 32 | links.source)) < len(links.source)
