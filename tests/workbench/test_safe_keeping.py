"""Backups and restores lose nothing, let nobody back in, and never mix two databases' files."""

import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
import zipfile

import pytest
from django.db import connection

from tests.processes import PATIENCE, WORKBENCH, full_disk, until
from tests.workbench.test_people import invite, name_of, open_link
from workbench.archives import rows, writing
from workbench.core.errors import InputError
from workbench.projects.models import Person
from workbench.storage import disk, pairing

pytestmark = pytest.mark.django_db(transaction=True)

STALLED_BACKUP = """
import sys, threading
from workbench import cli
from workbench.core.formats import zipping
zipping.add_folder = lambda *_: (print("stalled", flush=True), threading.Event().wait())
cli.main(["backup", sys.argv[1]])
"""
BACKUP_ON_A_FULL_DISK = """
import resource, sys
from workbench import cli
from workbench.commands import startup
limits = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
opening = startup.open_database
startup.open_database = lambda: (opening(), resource.setrlimit(resource.RLIMIT_FSIZE, limits))
sys.exit(cli.main(["backup", sys.argv[1]]))
"""


@pytest.fixture
def backup(archives, command, tmp_path):
    """`backup()` writes one, and gives a function that restores it."""

    def write():
        assert command("backup", tmp_path / "all.zip")[0] == 0
        return lambda: command("restore", tmp_path / "all.zip", "--replace")

    return write


def alone(folder):
    """The environment of a command with a data folder and an SQLite database of its own."""
    own = {"WORKBENCH_DATA": str(folder), "DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "workbench.settings"}
    return {"env": os.environ | own, "text": True, "capture_output": True}


def test_every_acknowledged_write_outlives_a_restore(backup, corpus, settings, tmp_path):
    restore, acknowledged, over = backup(), set(), threading.Event()

    def write():
        while not over.is_set():
            acknowledged.add(Person.objects.create(name=f"save {len(acknowledged)}").name)
            time.sleep(0.002)
        connection.close()

    (writer := threading.Thread(target=write)).start()
    try:
        until(lambda: acknowledged)
        assert restore()[0] == 0
    finally:
        over.set()
        writer.join()
    with zipfile.ZipFile(next(settings.DATA_DIR.glob("before-restore-*"))) as safety_copy:
        copied = sqlite3.connect(safety_copy.extract(writing.DATABASE, tmp_path))
    kept = {name for (name,) in copied.execute("SELECT name FROM projects_person")}
    assert acknowledged <= kept | set(Person.objects.values_list("name", flat=True))


@pytest.mark.parametrize("accounts", ["with keys", "of version 0.1.0"])
def test_a_restore_leaves_access_as_it_is_now(accounts, researcher, project, backup):
    members = f"/api/projects/{project.pk}/members/"
    revoked, reissued, demoted = (invite(researcher, members, ["researcher"], name=name) for name in "ABC")
    sessions = [open_link(own["link"]) for own in (revoked, reissued)]
    token = researcher.post("/api/tokens/").json()
    if accounts == "of version 0.1.0":
        Person.objects.update(key=None)
    restore = backup()
    researcher.post(f"{members}{revoked['member']['id']}/revoke/")
    new_link = researcher.post(f"{members}{reissued['member']['id']}/reissue/").json()["link"]
    researcher.patch(f"{members}{demoted['member']['id']}/", {"roles": ["judge"]}, format="json")
    researcher.delete(f"/api/tokens/{token['id']}/")
    now = researcher.get(members).json()

    assert restore()[0] == 0
    ended = [*sessions, open_link(revoked["link"]), open_link(reissued["link"])]
    assert [name_of(client) for client in ended] == [None] * 4
    assert researcher.get("/api/tokens/").json()["count"] == 0
    assert (name_of(open_link(new_link)), researcher.get(members).json()) == ("B", now)


def test_another_servers_accounts_are_not_taken_for_ours(researcher, project, backup):
    theirs = invite(researcher, f"/api/projects/{project.pk}/members/", name="Theirs")
    restore = backup()
    rows.empty_database()
    stranger = Person.objects.create(pk=theirs["member"]["person"], name="Ours")
    link = stranger.credentials.model.issue(stranger, "link").link
    assert restore()[0] == 0
    assert [name_of(open_link(own)) for own in (link, theirs["link"])] == [None, "Theirs"]


def test_a_backup_says_what_it_saved(archives, corpus, command, tmp_path, settings):
    said = command("backup", tmp_path / "all.zip")[1]
    assert said.startswith(f"Saved 1 project, 1 result and 1 person from {settings.DATA_DIR} to ")


def test_a_mistyped_data_folder_is_refused_and_not_made(tmp_path):
    run = subprocess.run([*WORKBENCH, "backup", tmp_path / "all.zip"], **alone(tmp_path / "dtaa"))
    assert run.returncode == 1 and "no workbench data" in run.stderr
    assert not (tmp_path / "dtaa").exists() and not (tmp_path / "all.zip").exists()


def test_a_backup_needs_no_room_in_the_data_folder(tmp_path):
    subprocess.run([*WORKBENCH, "signin"], check=True, **alone(tmp_path / "full"))
    script = [sys.executable, "-B", "-c", BACKUP_ON_A_FULL_DISK, tmp_path / "all.zip"]
    run = subprocess.run(script, **alone(tmp_path / "full"))
    assert run.stdout.startswith("Saved 0 projects"), run.stderr


def test_a_backup_to_a_full_disk_says_so_and_leaves_nothing(archives, corpus, tmp_path):
    (tmp_path / "out").mkdir()
    with full_disk(room=50_000), pytest.raises(InputError, match="its disk is full"):
        writing.write_archive(tmp_path / "out" / "all.zip")
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_files_are_freed_again_once_a_backup_has_died(ending, spawn, make_corpus, tmp_path, settings):
    (settings.DATA_DIR / "secret-key").write_text("as after a first start")
    corpus = make_corpus(["hola"], ["hello"])
    (out := tmp_path / "out").mkdir()
    script = [sys.executable, "-c", STALLED_BACKUP, out / "all.zip"]
    with subprocess.Popen(script, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "stalled\n"
            corpus.delete()
            assert corpus.folder.exists()
        finally:
            process.send_signal(ending)
            process.wait(PATIENCE)
    disk.sweep()
    assert not corpus.folder.exists()
    assert ending == signal.SIGKILL or not list(out.iterdir())


def test_a_data_folder_refuses_a_second_database(archives, settings, tmp_path):
    pairing.remember_database()
    other = alone(settings.DATA_DIR)
    other["env"]["DATABASE_URL"] = f"sqlite:///{tmp_path / 'other.sqlite3'}"
    run = subprocess.run([*WORKBENCH, "worker"], timeout=PATIENCE, **other)
    assert run.returncode == 1 and "belongs to the" in run.stderr and "other.sqlite3" in run.stderr


def test_a_folder_that_names_no_database_refuses_one_that_lacks_its_results(archives, corpus):
    rows.empty_database()
    with pytest.raises(InputError, match="results of another database"):
        pairing.remember_database()
