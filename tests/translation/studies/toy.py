"""A small study whose text is noisy enough for its systems to differ."""

import csv
import json
import random

from tests.web import TOY_LINKS, toy_pairs

QUICK = {"seeds": 2, "rounds": 1, "restarts": 1, "n_best": 5, "beam": 10, "tuple_beam": 10, "smr_classes": 5}
TUNING = {"design": "alignment-tuning", "evaluations": 2, **QUICK}
COMPARISON = {"design": "system-comparison", **QUICK}


def noisy(lines, seed):
    """Each line with one word changed or dropped, half of the time."""
    draw = random.Random(seed)

    def spoil(words):
        if draw.random() < 0.5:
            words[draw.randrange(len(words) - 1)] = draw.choice(["", "one", "that", "very"])
        return " ".join(filter(None, words))

    return [spoil(line.split(" ")) for line in lines]


def texts(*roles):
    """The lines of each input's files. Development and test sets have two references."""
    found = {}
    for seed, role in enumerate(roles):
        source, target = toy_pairs(60 if role == "train" else 8, seed)
        if role.startswith("gold"):
            found[role] = [source, target, [TOY_LINKS] * len(source)]
        else:
            found[role] = [source, *(noisy(target, seed + n) for n in range(1 if role == "train" else 2))]
    return found


def write_study(folder, inputs, **settings):
    """Gives the study file's path. A setting of None is left out."""
    values = {"languages": ["es", "en"]}
    for role, files in inputs.items():
        values[role] = [f"{role}.{number}" for number in range(len(files))]
        for name, lines in zip(values[role], files, strict=True):
            (folder / name).write_text("".join(f"{line}\n" for line in lines))
    given = ((key, value) for key, value in (values | settings).items() if value is not None)
    (folder / "study.toml").write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in given))
    return folder / "study.toml"


def rows(content):
    """A CSV table's rows, by their first cell."""
    heading, *lines = csv.reader(content.decode("utf-8-sig").splitlines())
    return {line[0]: dict(zip(heading, line, strict=True)) for line in lines}
