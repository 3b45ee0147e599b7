"""The product's settings, with a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["WORKBENCH_DATA"] = tempfile.mkdtemp(prefix="workbench-test-")
os.environ.pop("WORKBENCH_PUBLIC_URL", None)
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running in the tests' thread
if os.environ.get("WORKBENCH_BROKER_URL"):  # tests that run at once must not share a queue
    number = os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")
    address = os.environ["WORKBENCH_BROKER_URL"].partition("?")[0]
    os.environ["WORKBENCH_BROKER_URL"] = f"{address}?virtual_host={number}"
atexit.register(shutil.rmtree, os.environ["WORKBENCH_DATA"], ignore_errors=True)

from workbench.settings import *  # noqa: E402, F403
from workbench.settings import ALLOWED_HOSTS, DATA_DIR, SQLITE  # noqa: E402

SQLITE["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}  # a file, so that threads share it
ALLOWED_HOSTS.append("testserver")
