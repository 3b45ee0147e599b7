"""Fixtures for tests in a real browser."""

import inspect
import os
import shutil
import threading

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from tests.processes import PATIENCE, until
from workbench.projects.models import Credential

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("WORKBENCH_TEST_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        pytest.skip("needs a browser: install Chromium (apt install chromium) or set WORKBENCH_TEST_BROWSER")
    expect.set_options(timeout=PATIENCE * 1000)
    connections.close_all()  # while Playwright's event loop runs, Django gives this thread other connections
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)
        connections.close_all()


@pytest.fixture
def new_page(browser):
    """Opens pages that share no cookies. A script error or a breach of the content policy fails the test."""
    contexts, faults = [], []

    def watch(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        contexts[-1].set_default_timeout(PATIENCE * 1000)
        contexts[-1].on("weberror", lambda error: faults.append(error.error))
        contexts[-1].on("console", watch)
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def site(live_server, transactional_db):
    """The address of a server that shares the test's database.

    Its requests end before the database is emptied, which could otherwise deadlock with one of them.
    """
    httpd, closed, under_way = live_server.thread.httpd, threading.Event(), set()
    application = inspect.unwrap(httpd.get_app())

    def guarded(environ, start_response):
        under_way.add(threading.get_ident())
        try:
            if not closed.is_set():
                return application(environ, start_response)
            start_response("503 Service Unavailable", [])
            return []
        finally:
            under_way.remove(threading.get_ident())

    guarded.__wrapped__ = application
    httpd.set_app(guarded)
    yield live_server.url
    closed.set()
    until(lambda: not under_way)


@pytest.fixture
def visit(site, new_page):
    """`visit(person, path)` gives a page that is signed in to the site."""

    def open_as(person, path="/", **options):
        page = new_page(base_url=site, **options)
        page.goto(f"/signin/?next={path}#{Credential.issue(person, Credential.Kind.LINK).secret}")
        page.wait_for_url(lambda url: "/signin/" not in url)
        return page

    return open_as
