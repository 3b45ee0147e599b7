"""The jobs that build and export a system."""

import gzip
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar
from zipfile import ZipFile

from translation.engine import recipes
from translation.engine.lm.arpa import arpa_lines, read_arpa
from translation.engine.model import Treebank
from translation.engine.system import System
from translation.engine.training import TrainingText
from translation.systems.engine_inputs import eval_set, source_text, training_side
from translation.systems.models import Export, ProjectSystem
from translation.systems.records import SystemRecord
from workbench.core import store
from workbench.core.corpus import Corpus
from workbench.core.errors import InputError
from workbench.core.formats.zipping import add_folder
from workbench.core.progress import stage
from workbench.core.text import read_lines
from workbench.core.tokenising import tokenize_lines
from workbench.corpora.models import TextForm
from workbench.jobs.running import Run

T = TypeVar("T")


def build_system(run: Run) -> None:
    system = run.result(ProjectSystem)
    if not system.model_folder.exists():
        with stage("", 0.95), _naming_files(system):
            built = _build(system)
        with stage("Saving the system", 0.03):
            built.save(system.model_folder)
    with stage("Trying the system", 0.02):
        saved = System.open(system.model_folder)
        saved.translate_raw(["1"])  # compiles the decoder here, so that no page has to
        saved.lm.score(Corpus.from_lines(["1"]))  # and likewise what a trace calls
    system.record = SystemRecord.model_validate(system.record.to_json() | saved.summary())
    with run.finish():
        system.save()


def _build(system: ProjectSystem) -> System:
    corpus, record = system.alignment.corpus, system.record
    source, target = (
        training_side(corpus, number, _treebank(system, f"{side}_treebank"))
        for number, side in enumerate(("source", "target"))
    )
    moses_weights = system.inputs_folder / "weights" if "weights" in record.files else None
    return recipes.build_system(
        TrainingText(source, target, _monolingual(system), _read_input(system, "arpa", read_arpa)),
        system.alignment.links,
        system.settings,
        mert=eval_set(system.mert, corpus.tokeniser) if system.mert else None,
        weights=record.kept_weights or moses_weights,
    )


def _read_input(system: ProjectSystem, role: str, read: Callable[[Path], T]) -> T | None:
    """Read a file that came with the form, if one did."""
    return read(system.inputs_folder / role) if role in system.record.files else None


@contextmanager
def _naming_files(system: ProjectSystem) -> Iterator[None]:
    """Let a message call each file by the name that the user knows."""
    try:
        yield
    except InputError as error:
        message = str(error)
        for role, name in system.record.files.items():
            message = message.replace(str(system.inputs_folder / role), name)
        raise InputError(message) from error


def _treebank(system: ProjectSystem, role: str) -> Treebank | None:
    lines = _read_input(system, role, read_lines)
    return Treebank(system.record.files[role], lines) if lines else None


def _monolingual(system: ProjectSystem) -> Corpus:
    lines, corpus = _read_input(system, "monolingual", read_lines) or [], system.alignment.corpus
    if corpus.text_form == TextForm.RAW:
        lines = tokenize_lines(lines, corpus.language(1), version=corpus.tokeniser)
    return Corpus.from_lines(lines)


def write_export(run: Run) -> None:
    export = run.result(Export)
    if not export.file.exists():
        with stage("Writing the files", 1), store.writing_folder(export.file.parent) as draft:
            _write(export, System.open(export.system.model_folder), draft / export.file.name)
    export.record.bytes, export.record.version = export.file.stat().st_size, store.product_version()
    with run.finish():
        export.save()


def _write(export: Export, system: System, file: Path) -> None:
    if export.test_set:
        _write_gzip(file, system.n_best_lines(source_text(export.test_set, system), export.record.n_best))
    elif export.format == Export.Format.ARPA:
        _write_gzip(file, arpa_lines(system.lm))
    else:
        folder = file.with_suffix("")
        system.export_moses(folder)
        with ZipFile(file, "w") as archive:
            add_folder(archive, folder, folder)
        shutil.rmtree(folder)


def _write_gzip(file: Path, lines: Iterable[str]) -> None:
    with gzip.open(file, "wt", compresslevel=3, encoding="utf-8", newline="\n") as packed:
        packed.writelines(f"{line}\n" for line in lines)
