"""An output's automatic error classes, stored like its scores: once for each form of its test set."""

from functools import cache, lru_cache, partial
from pathlib import Path

from translation.engine.analysis.words import Classified
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output
from workbench.core import store
from workbench.core.progress import stage, steps
from workbench.core.tagging.lemmas import dictionary_lemma

KIND = "set of error classes"


def classes_folder(comparison: Comparison, output: Output) -> Path:
    return output.folder / f"classes-{comparison.form.key}"


def classes_of(comparison: Comparison, output: Output) -> Classified | None:
    """None until a job has classified the output in the present form."""
    folder = classes_folder(comparison, output)
    return _open(folder) if folder.exists() else None


@lru_cache(maxsize=64)
def _open(folder: Path) -> Classified:
    """Copies, because each memory map would hold a file open."""
    return Classified.from_arrays({name: array.copy() for name, array in store.load(folder, KIND)[1].items()})


def store_classes(comparison: Comparison, output: Output) -> None:
    lemma = cache(partial(dictionary_lemma, language=comparison.form.language))
    with stage("Classifying errors", 1):
        outputs = comparison.tokens(output)
        sentences = ((outputs[row], comparison.references(row)) for row in steps(range(len(outputs))))
        store.save(classes_folder(comparison, output), KIND, {}, Classified.of(sentences, lemma).to_arrays())
