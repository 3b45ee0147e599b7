"""False alarms and finds of the check for slipped and wrong-language outputs, on real WMT outputs.

    python benchmarks/misfits.py DATA

Each output is checked as it is, and then with faults planted at seeded places.
"""

import random
import sys
import time
from pathlib import Path

from translation.engine.misfits import MisfitCheck
from workbench.core.text import read_lines

SETS = {
    "wmt23-zh-en": ("source.zh", "reference.en", "outputs/*.txt"),
    "wmt24-en-cs": ("source.en", "refA.txt", "outputs/*.txt"),
    "outputs": ("source.lv", "reference.en", "*[!e].en"),
}
NEAR = 2  # lines between the first bad line and the one that is named


def planted(lines: list[str], source: list[str], at: int) -> dict[str, tuple[str, list[str]]]:
    """By name: the kind of each fault, and the lines with that fault from row `at`."""
    return {
        "line lost": ("slipped", [*lines[:at], *lines[at + 1 :], ""]),
        "line added": ("slipped", [*lines[:at], "", *lines[at:-1]]),
        "20 lines slipped": ("slipped", [*lines[:at], *lines[at + 1 : at + 21], "", *lines[at + 21 :]]),
        "rest untranslated": ("language", [*lines[:at], *source[at:]]),
    }


def main(data: Path) -> None:
    for name, (source_file, reference_file, pattern) in SETS.items():
        source, reference = (read_lines(data / name / file) for file in (source_file, reference_file))
        outputs = {path.stem: read_lines(path) for path in sorted((data / name).glob(pattern))}
        given = {"both": (source, [reference]), "reference": (None, [reference]), "source": (source, [])}
        for label, texts in given.items():
            check, chance, started = MisfitCheck(*texts), random.Random(1), time.process_time()
            alarms = [f"{output}: {misfit}" for output, lines in outputs.items() for misfit in check(lines)]
            seconds = (time.process_time() - started) / len(outputs)
            print(
                f"{name}, given {label}: {len(alarms)} alarms on {len(outputs)} outputs, {seconds:.2f} s each"
            )
            print(*(f"    {alarm}\n" for alarm in alarms), sep="", end="")
            distances: dict[str, list[int]] = {}
            for lines in outputs.values():
                at = chance.randrange(len(lines) - 50)
                for fault, (kind, faulty) in planted(lines, source, at).items():
                    found = [abs(misfit.line - at - 1) for misfit in check(faulty) if misfit.kind == kind]
                    distances.setdefault(fault, []).extend(found)
            for fault, own in distances.items():
                print(f"    {fault}: {len(own)} found, {sum(gap <= NEAR for gap in own)} within {NEAR} lines")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
