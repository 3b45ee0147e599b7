from pathlib import Path

from translation.engine.findings.linking import link_translations
from translation.engine.findings.settings import JOINT
from translation.engine.findings.survey import reference_members
from translation.engine.findings.translations import Words
from translation.findings.models import Linking
from translation.findings.stored import KIND
from translation.outputs.comparison import Comparison
from translation.outputs.error_classes import output_tokens, reference_tokens
from translation.outputs.models import save_part
from workbench.core.corpus import Corpus
from workbench.jobs.running import Run


def link_outputs(run: Run) -> None:
    """Link the source to each reference and output that has no links, and store each as it is done."""
    linking = run.result(Linking)
    test_set, comparison = linking.test_set, Comparison(linking.test_set)
    source = test_set.text.sides[0]
    if not linking.source_folder.exists():
        save_part(linking.source_folder, KIND, {}, Words.of(source, test_set.language(0)).to_arrays())
    references = reference_tokens(comparison)
    names = (member.name for member in reference_members(len(references)))
    texts: dict[Path, tuple[str, Corpus]] = dict(
        zip(linking.reference_folders(), zip(names, references, strict=True), strict=True)
    )
    for output in comparison.finished:
        texts[linking.folder_for(output)] = output.name, output_tokens(comparison, output)
    lacking = {folder: text for folder, text in texts.items() if not folder.exists()}
    if not lacking:
        return
    if linking.settings.method == JOINT:
        lacking = texts  # it learns from them, so a job that was stopped midway needs them all again
    training = linking.training.text.bitext if linking.training else None
    found = link_translations(
        source, list(lacking.values()), test_set.language(1), linking.settings, training
    )
    for folder, linked in zip(lacking, found, strict=True):
        if folder.parent.exists() and not folder.exists():  # an output may have been deleted meanwhile
            save_part(folder, KIND, {}, linked.to_arrays())
        with run.checkpoint({}):
            pass
