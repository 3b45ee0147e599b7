"""An ordinary Firefox, driven by WebDriver BiDi (https://www.w3.org/TR/webdriver-bidi/).

Playwright needs its own build of Firefox, or commands that Debian's lacks. This needs no driver program.
"""

import itertools
import json
import os
import re
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

from tests.processes import PATIENCE, until

KEYS = {
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Space": " ",
    "Left": "\ue012",
    "Right": "\ue014",
    "Down": "\ue015",
}


class Tab:
    """A tab with cookies and storage of its own. Keys and the mouse give real events, as a person's do."""

    def __init__(self, connection):
        self.connection = connection
        self.numbers = itertools.count()
        self.script_errors = []
        self.loaded = None  # the address of the latest page
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["browsingContext.load", "log.entryAdded"])
        user = self.send("browser.createUserContext")["userContext"]
        self.context = self.send("browsingContext.create", type="tab", userContext=user)["context"]
        self.send(
            "browsingContext.setViewport", context=self.context, viewport={"width": 1280, "height": 720}
        )

    def send(self, method, **params):
        """Run a command, and give its result."""
        self.connection.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        while (message := self._receive())["type"] == "event":
            pass
        assert message["type"] == "success", message
        return message["result"]

    def _receive(self):
        message = json.loads(self.connection.recv(PATIENCE))
        event, details = message.get("method"), message.get("params")
        if event == "browsingContext.load":
            self.loaded = details["url"]
        if event == "log.entryAdded" and details["type"] == "javascript":
            self.script_errors.append(details["text"])
        return message

    def follow(self, link, destination):
        """Open a link, and wait until the page to which it leads has loaded."""
        self.send("browsingContext.navigate", context=self.context, url=link, wait="none")
        while self.loaded != destination:
            self._receive()

    def evaluate(self, expression):
        reply = self.send(
            "script.evaluate",
            expression=f"(async () => JSON.stringify(await ({expression}) ?? null))()",
            target={"context": self.context},
            awaitPromise=True,
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def wait_for_text(self, selector, text):
        until(lambda: self.evaluate(f"document.querySelector({json.dumps(selector)})?.textContent") == text)

    def press(self, keys):
        """Keys between spaces, such as `s Shift+Right Enter`."""
        actions = []
        for chord in keys.split(" "):
            held = [KEYS.get(key, key) for key in chord.split("+")]
            actions += [{"type": "keyDown", "value": key} for key in held]
            actions += [{"type": "keyUp", "value": key} for key in reversed(held)]
        self._perform("key", actions)

    def drag(self, start, end):
        to_start, to_end = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in (start, end))
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._perform("pointer", [to_start, down, to_end, up])

    def click(self, point):
        self.drag(point, point)

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])


@pytest.fixture(scope="session")
def firefox_address(tmp_path_factory):
    """Starts Firefox on a free port, and gives the address at which it takes one session at a time."""
    path = os.environ.get("WORKBENCH_TEST_FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    if not path:
        pytest.skip("needs Firefox: install it (apt install firefox-esr) or set WORKBENCH_TEST_FIREFOX")
    profile = tmp_path_factory.mktemp("firefox")
    log = profile / "output.log"
    command = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with log.open("w") as output:
        process = subprocess.Popen(
            command, stdout=output, stderr=output, env=os.environ | {"HOME": str(profile)}
        )

    def announced():
        assert process.poll() is None, log.read_text()
        return re.search(r"listening on (ws://\S+)\n", log.read_text())

    try:
        yield f"{until(announced)[1]}/session"
    finally:
        process.terminate()
        process.wait(PATIENCE)


@pytest.fixture
def firefox(firefox_address, site):
    """A new tab, which closes before the site does. A script error fails the test."""
    with connect(firefox_address, proxy=None, open_timeout=PATIENCE, ping_interval=None) as connection:
        tab = Tab(connection)
        yield tab
        tab.send("browsingContext.close", context=tab.context)
        tab.send("session.end")
    assert not tab.script_errors
