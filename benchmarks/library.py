"""Work that has no command of its own, as a process to time: `python -m benchmarks.library WORK PATH...`

It prints the CPU seconds of the work alone, and a score if the work has one.
"""

import json
import sys
import time
from pathlib import Path

from workbench.core.corpus import Bitext, Corpus
from workbench.core.text import read_lines


def language_model(text: Path, folder: Path) -> dict[str, float]:
    """From a text file to a saved model that a decoder can map."""
    from translation.engine.lm.model import LanguageModel
    from workbench.core import store

    LanguageModel.train(Corpus.from_lines(["load the kernels"]))
    began = time.process_time()
    model = LanguageModel.train(Corpus.from_lines(read_lines(text)))
    store.save(folder, "language-model", {}, model.to_arrays())
    return {"cpu": time.process_time() - began}


def evaluation(source: Path, target: Path, links: Path, *sets: Path) -> dict[str, float]:
    """One evaluation of the BLEU objective on given links. `sets` are both sides of mert, then of dev."""
    from alignment.engine.formats.reading import read_links
    from translation.engine.bleu_objective import BleuObjective
    from translation.engine.evalset import EvalSet
    from translation.engine.settings import SystemSettings
    from translation.engine.training import TrainingText

    text = Bitext.read(source, target)
    mert, dev = EvalSet.read(sets[:2]), EvalSet.read(sets[2:])
    objective = BleuObjective(TrainingText.of(text), mert, dev, SystemSettings("pb-msd"))
    given = read_links(links, text)
    began = time.process_time()
    bleu = objective.evaluate(given).score
    return {"cpu": time.process_time() - began, "bleu": bleu}


if __name__ == "__main__":
    work = language_model if sys.argv[1] == "language-model" else evaluation
    print(json.dumps(work(*map(Path, sys.argv[2:]))))
