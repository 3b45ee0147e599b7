"""The jobs that build and export a system."""

import gzip
import shutil
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar
from zipfile import ZipFile

from translation.engine import system as engine
from translation.engine.lm.arpa import arpa_lines, read_arpa
from translation.engine.preprocessing import Side, Treebank
from translation.engine.training import Trainer
from translation.systems.models import Export, System
from translation.systems.texts import eval_set, factored, source_text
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
    system = run.result(System)
    if not system.model_folder.exists():
        built = _build(system)
        with stage("Saving the system", 0.03):
            built.save(system.model_folder)
    with stage("Trying the system", 0.02):
        saved = engine.System.open(system.model_folder)
        saved.translate_raw(["1"])  # compiles the decoder here, so that no page has to
        saved.lm.score(Corpus.from_lines(["1"]))  # and likewise what a trace calls
    system.record |= saved.summary()
    with run.finish():
        system.save()


def _build(system: System) -> engine.System:
    with stage("Preparing the text", 0.15):
        lm = _read_input(system, "arpa", read_arpa)
        trainer = Trainer(_side(system, 0), _side(system, 1), system.settings, _monolingual(system), lm)
    with stage("Building the model", 0.2 if system.mert else 0.8):
        built = trainer.system(system.alignment.links)
    built = _read_input(system, "weights", built.with_moses_weights) or built
    if kept := system.record.get("kept_weights"):
        built = replace(built, weights={name: kept[name] for name in built.weights})
    if not system.mert:
        return built
    with stage("Tuning", 0.6):
        return built.tuned(eval_set(system.mert))


def _read_input(system: System, name: str, read: Callable[[Path], T]) -> T | None:
    """Read a file that came with the form, if one did. Messages give the name that the user knows it by."""
    path = system.folder / "inputs" / name
    try:
        return read(path) if name in system.record["files"] else None
    except InputError as error:
        raise InputError(str(error).replace(str(path), system.record["files"][name])) from error


def _side(system: System, number: int) -> Side:
    name = ("source", "target")[number]
    lines = _read_input(system, f"{name}_treebank", read_lines)
    treebank = Treebank(system.record["files"][f"{name}_treebank"], lines) if lines else None
    corpus = system.alignment.corpus
    return Side(factored(corpus, number), corpus.language(number), treebank, corpus.tokeniser)


def _monolingual(system: System) -> Corpus:
    lines = _read_input(system, "monolingual", read_lines) or []
    if system.alignment.corpus.text_form == TextForm.RAW:
        lines = tokenize_lines(
            lines, system.project.target_language, version=system.alignment.corpus.tokeniser
        )
    return Corpus.from_lines(lines)


def write_export(run: Run) -> None:
    export = run.result(Export)
    if not export.file.exists():
        with stage("Writing the files", 1), store.writing_folder(export.file.parent) as draft:
            _write(export, engine.System.open(export.system.model_folder), draft / export.file.name)
    export.record.bytes, export.record.version = export.file.stat().st_size, store.product_version()
    with run.finish():
        export.save()


def _write(export: Export, system: engine.System, file: Path) -> None:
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
