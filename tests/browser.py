"""Fixtures for tests in a real browser, and for a real `workbench serve` with its worker."""

import os
import re
import shutil
import socket
import subprocess
import sys
import uuid
from urllib.parse import urlsplit

import psycopg
import pytest
from playwright.sync_api import expect, sync_playwright

from workbench.projects.models import Credential

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("WORKBENCH_TEST_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        pytest.skip("needs a browser: install Chromium (apt install chromium) or set WORKBENCH_TEST_BROWSER")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def new_page(browser):
    """Opens pages that share no cookies. A script error or a breach of the content policy fails the test."""
    contexts, faults = [], []

    def watch(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        contexts[-1].on("weberror", lambda error: faults.append(error.error))
        contexts[-1].on("console", watch)
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def visit(live_server, new_page):
    """`visit(person, path)` gives a page signed in to a server that shares the test's database."""

    def open_as(person, path="/", **options):
        page = new_page(base_url=live_server.url, **options)
        page.goto(f"/signin/?next={path}#{Credential.issue(person, Credential.Kind.LINK).secret}")
        page.wait_for_url(lambda url: "/signin/" not in url)
        return page

    return open_as


class Server:
    """`workbench serve` as a process, with a data folder of its own. It can be killed and started again."""

    def __init__(self, folder, database=""):
        self.environment = {**os.environ, "WORKBENCH_DATA": str(folder), "DATABASE_URL": database}
        self.environment["DJANGO_SETTINGS_MODULE"] = "workbench.settings"
        if broker := os.environ.get(
            "WORKBENCH_BROKER_URL"
        ):  # servers that run at once must not share a queue
            number = 1 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
            self.environment["WORKBENCH_BROKER_URL"] = f"{broker}?virtual_host={number}"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None

    def start(self, *arguments):
        """Give the owner's sign-in link, once the server listens."""
        command = [sys.executable, "-m", "workbench", "serve", "--port", str(self.port), *arguments]
        self.process = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True)
        for line in self.process.stdout:
            if link := re.search(r"http\S+#\w+", line):
                return link.group()
        pytest.fail("the server did not start")

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process.stdout.close()


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path / "data", _new_database())
    yield server
    server.kill()


def _new_database():
    """When the tests run on PostgreSQL, so does each server, in a database of its own."""
    if not (url := os.environ.get("DATABASE_URL")):
        return ""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return urlsplit(url)._replace(path=name).geturl()
