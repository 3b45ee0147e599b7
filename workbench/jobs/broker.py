"""Celery carries job ids to workers, and nothing else."""

import os
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery
from django.conf import settings

VERIFIED = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}


def verified(url: str) -> str:
    """The broker's address, asking for its certificate to be checked. By default kombu would accept any."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    return parts._replace(query=urlencode(VERIFIED | dict(parse_qsl(parts.query)))).geturl()


for variable in [name for name in os.environ if name.startswith("CELERY_")]:
    del os.environ[variable]  # another program's, which Celery would prefer to the settings below

app = Celery("workbench", fixups=[])
app.conf.update(
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_publish_retry=False,  # the reconciler sends a lost message again
)
if settings.BROKER_URL:
    # A request that queues a job does not wait for a broker that is down.
    options = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 10}
    app.conf.update(broker_url=verified(settings.BROKER_URL), broker_transport_options=options)
else:
    folder = settings.DATA_DIR / "broker"
    folder.mkdir(exist_ok=True)
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="workbench.jobs.transport:Transport",
        broker_transport_options={"data_folder_in": str(folder), "polling_interval": 0.1},
    )
