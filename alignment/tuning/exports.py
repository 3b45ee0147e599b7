"""A tuning run's file, for its page and the API."""

import json

from django.http import HttpResponse

from alignment.tuning.models import TuningRun
from workbench.core.errors import InputError
from workbench.web.views import download


def weights_file(run: TuningRun) -> HttpResponse:
    if run.weights is None:
        raise InputError(f"“{run}” has made no evaluation yet.")
    return download(json.dumps(run.weights, indent=1), f"{run}.json", "application/json")
