import os
import ssl
import subprocess
import sys

from kombu import Connection

from workbench.jobs.broker import verified


def test_an_encrypted_broker_must_show_a_valid_certificate():
    checked = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    assert Connection(verified("rediss://:p%40ss@broker.invalid:6380/1")).ssl == checked
    own = Connection(verified("rediss://:p%40ss@broker.invalid/1?ssl_ca_certs=/lab/ca.pem"))
    assert (own.ssl, own.password) == (checked | {"ssl_ca_certs": "/lab/ca.pem"}, "p@ss")


def test_another_programs_celery_variables_are_ignored():
    stray = dict.fromkeys(("CELERY_BROKER_URL", "CELERY_BROKER_WRITE_URL"), "memory://")
    script = "from workbench.jobs.broker import app; print(app.conf.broker_url, app.conf.broker_write_url)"
    environment = (
        os.environ | stray | {"WORKBENCH_BROKER_URL": "", "DJANGO_SETTINGS_MODULE": "workbench.settings"}
    )
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.split() == ["filesystem://localhost"] * 2
