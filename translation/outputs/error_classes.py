"""An output's automatic error classes, which are stored like its scores."""

from functools import cache, lru_cache, partial
from pathlib import Path

from translation.engine.analysis.words import Classified
from translation.engine.common_form import CommonForm, Text
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output, save_part
from translation.outputs.scores import part_folder
from workbench.core import store
from workbench.core.corpus import Corpus
from workbench.core.progress import stage, tracked
from workbench.core.tagging.lemmas import dictionary_lemma

KIND = "set of error classes"
CLASSES_PART = "classes"


def classes_of(comparison: Comparison, output: Output) -> Classified | None:
    """None until a job has classified the output, and for good if the test set has no reference."""
    folder = part_folder(comparison, output, CLASSES_PART)
    return _open(folder) if folder.exists() else None


@lru_cache(maxsize=64)
def _open(folder: Path) -> Classified:
    return Classified.from_arrays(store.load(folder, KIND, mapped=False)[1])


def store_classes(comparison: Comparison, output: Output) -> None:
    lemma = cache(partial(dictionary_lemma, language=comparison.form.language))
    with stage("Classifying errors", 1):
        outputs = comparison.tokens(output)
        references = [_tokenized(comparison, text) for text in comparison.reference_texts]
        rows = tracked(range(len(outputs)))
        classified = Classified.of(
            ((outputs[row], [own.sentence(row) for own in references]) for row in rows), lemma
        )
        save_part(part_folder(comparison, output, CLASSES_PART), KIND, {}, classified.to_arrays())


def output_tokens(comparison: Comparison, output: Output) -> Corpus:
    """All of an output's tokens. Its classes hold them, which spares a page the tokenising."""
    classified = classes_of(comparison, output)
    return classified.output if classified else _tokenized(comparison, output.text)


def reference_tokens(comparison: Comparison) -> list[Corpus]:
    """All of each reference's tokens. A single one is the closest to any output, so classes hold it too."""
    if len(comparison.reference_texts) == 1:
        for output in comparison.finished:
            if classified := classes_of(comparison, output):
                return [classified.reference]
    return [_tokenized(comparison, text) for text in comparison.reference_texts]


def _tokenized(comparison: Comparison, text: Text) -> Corpus:
    return _kept_tokens(comparison.form, text, comparison.ignore_case)


@lru_cache(maxsize=32)
def _kept_tokens(form: CommonForm, text: Text, ignore_case: bool) -> Corpus:
    return Corpus.from_sentences(form.tokens(*text, ignore_case))
