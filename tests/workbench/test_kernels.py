import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from workbench.core import progress, store
from workbench.core.compute import kernel_cache, kernels
from workbench.core.compute.threads import fold_chunks, map_chunks, map_rows, run_both, using_threads
from workbench.core.errors import InputError
from workbench.core.options import Settings, option


@kernels.kernel
def read_at(values, index):
    return values[index]


def test_an_overrun_raises_in_tests():
    with pytest.raises(IndexError):
        read_at(np.zeros(3), 3)


def test_a_change_in_an_imported_file_changes_the_cache_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "ROOT", tmp_path)
    (tmp_path / "alignment").mkdir()
    (tmp_path / "top.py").write_text("from alignment.middle import step\n")
    (tmp_path / "alignment/middle.py").write_text("from alignment.bottom import LIMIT\n")
    folders = set()
    for limit in (1, 2):
        (tmp_path / "alignment/bottom.py").write_text(f"LIMIT = {limit}\n")
        folders.add(kernel_cache.fingerprint.__wrapped__(tmp_path / "top.py"))
    assert len(folders) == 2


def test_the_web_process_starts_without_numba():
    code = "import django, sys; django.setup(); import workbench.urls; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("threads", [1, 3])
def test_chunks_are_the_same_on_any_number_of_threads(threads):
    with using_threads(threads):
        assert map_chunks(lambda start, stop: (start, stop), 7, 3) == [(0, 3), (3, 6), (6, 7)]
        states = fold_chunks(lambda seen, start, stop: seen.extend(range(start, stop)), 50, 4, list)
    assert sorted(item for seen in states for item in seen) == list(range(50))


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("offsets", [[0], [0, 0, 0], [0, 0, 9, 9, 10, 12, 12], [0, 1, 2, 3, 4, 5, 6, 7, 8]])
def test_chunks_of_ragged_rows_hold_each_row_once(threads, offsets):
    with using_threads(threads):
        chunks, rows = run_both(lambda: map_rows(range, np.array(offsets), 4), lambda: len(offsets) - 1)
    assert [row for chunk in chunks for row in chunk] == list(range(rows))


def test_kernels_start_without_scipys_algebra_and_leave_it_usable():
    code = (
        "from workbench.core.compute import process; process.claim();"
        "import sys, workbench.core.compute.kernels; assert 'scipy.linalg' not in sys.modules;"
        "import scipy.linalg.cython_blas, scipy.optimize"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_library_leaves_numba_as_the_user_had_it():
    code = (
        "import numba; before = numba.config.CACHE_DIR; import workbench.core.compute.sorting;"
        "from numba.np import arraymath; assert numba.config.CACHE_DIR == before and arraymath._HAVE_BLAS"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def doubled(number):
    return 2 * number


@pytest.mark.parametrize("damaged", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_costs_one_compile(tmp_path, monkeypatch, damaged):
    monkeypatch.setattr(kernel_cache, "CACHE", tmp_path)
    kernels.kernel(doubled)(1)
    (file,) = tmp_path.rglob(damaged)
    file.write_bytes(file.read_bytes()[:40])
    mending, mended = kernels.kernel(doubled), kernels.kernel(doubled)
    assert (mending(2), mended(3)) == (4, 6)
    assert (len(mending.stats.cache_hits), len(mended.stats.cache_hits)) == (0, 1)


def test_kernels_run_where_no_cache_can_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(kernel_cache, "CACHE", tmp_path / "file" / "kernels")
    assert kernels.kernel(doubled)(2) == 4


def test_nested_stages_add_up():
    class Heard(progress.Listener):
        def update(self, fraction, label):
            heard.append((fraction, label))

    heard = []
    with progress.listening(Heard()):
        progress.skip(0.5)
        with progress.stage("second", 0.5):
            for _ in progress.tracked([1, 2]):
                progress.advance(0.5)
    assert heard[-3:] == [(0.625, "second"), (0.75, "second"), (0.875, "second")]


def test_shared_work_is_built_once(tmp_path):
    built = []

    def build():
        built.append(1)
        return {"values": np.arange(3)}

    with store.sharing_work(tmp_path):
        results = [store.shared("trial", {"input": key}, build)["values"].tolist() for key in "aab"]
    assert (results, len(built)) == ([[0, 1, 2]] * 3, 2)


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(ValueError, match="Object arrays"):
        store.save(tmp_path / "out", "trial", {}, {"bad": np.array([None])})
    assert not list(tmp_path.iterdir())


def test_a_folder_from_a_later_format_is_refused(tmp_path, monkeypatch):
    store.save(tmp_path / "out", "trial", {}, {})
    monkeypatch.setattr(store, "FORMAT", 0)
    with pytest.raises(InputError, match="Upgrade"):
        store.load(tmp_path / "out", "trial")


@pytest.mark.parametrize("values", [{"share": 2.0}, {"share": float("nan")}, {"share": "1"}, {"way": "c"}])
def test_settings_refuse_wrong_values(values):
    @dataclass(frozen=True)
    class Trial(Settings):
        share: float = option(0.5, "a share", low=0, high=1)
        way: str = option("a", "a way", choices=("a", "b"))

    with pytest.raises(InputError, match="must be"):
        Trial.pick(values)
