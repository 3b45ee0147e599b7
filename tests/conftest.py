import os
from pathlib import Path

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # before numba is imported
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command sets it

import pytest
from hypothesis import settings

from workbench import cli

pytest_plugins = ["tests.web", "tests.processes", "tests.browser", "tests.firefox"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("WORKBENCH_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora and peers' outputs."""
    if not DATA.is_dir():
        pytest.skip("needs the evaluation data: set WORKBENCH_TEST_DATA to its folder")
    return DATA


@pytest.fixture
def command(capsysbinary, monkeypatch, tmp_path):
    """Run `workbench ARGUMENTS` in this process. Gives (exit code, standard output, standard error)."""
    monkeypatch.setattr(cli.ProgressLine, "update", lambda *_: None)  # only a slow machine would print these

    def run(*arguments, stdin=""):
        path = tmp_path / "standard-input"
        path.write_bytes(stdin if isinstance(stdin, bytes) else stdin.encode())
        with path.open() as stream:
            monkeypatch.setattr("sys.stdin", stream)
            try:
                code = cli.main([str(argument) for argument in arguments])
            except SystemExit as stop:
                code = stop.code
        out, err = capsysbinary.readouterr()
        return code, out.decode(), err.decode()

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A test may not skip under CI: {report.longrepr}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"db", "transactional_db", "server"} & set(item.fixturenames):
            item.add_marker("database")
