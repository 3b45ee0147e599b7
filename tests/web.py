"""Fixtures for pages, the API and jobs."""

import random

import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from workbench.corpora.forms import CorpusForm
from workbench.jobs import queue, running
from workbench.jobs.models import Job
from workbench.projects.forms import NewProjectForm
from workbench.projects.models import Person

NOUNS = {
    "casa": "house",
    "flor": "flower",
    "mesa": "table",
    "puerta": "door",
    "calle": "street",
    "luz": "light",
}
ADJECTIVES = {"roja": "red", "verde": "green", "vieja": "old", "nueva": "new", "grande": "big"}
VERBS = {"ve": "sees", "toca": "touches", "tapa": "covers", "sigue": "follows"}
TOY_LINKS = "0-0 1-2 2-1 3-3 4-4 5-5 6-6"


def toy_pairs(count, seed=0):
    """Spanish and English lines in which adjectives move. Every pair has `TOY_LINKS`."""
    draw = random.Random(seed)
    rows = [
        [draw.choice(list(words.items())) for words in (NOUNS, ADJECTIVES, VERBS, NOUNS)]
        for _ in range(count)
    ]
    source = [
        f"la {noun[0]} {adjective[0]} {verb[0]} una {other[0]} ." for noun, adjective, verb, other in rows
    ]
    target = [
        f"the {adjective[1]} {noun[1]} {verb[1]} a {other[1]} ." for noun, adjective, verb, other in rows
    ]
    return source, target


def upload(name, content):
    """A file to post, from bytes or lines."""
    data = content if isinstance(content, bytes) else "".join(f"{line}\n" for line in content).encode()
    return SimpleUploadedFile(name, data)


def signed_in(person):
    """A client for pages and the API alike."""
    client = APIClient()
    client.force_login(person)
    return client


@pytest.fixture
def owner(db):
    cache.clear()  # the throttles' counts
    return Person.owner()


@pytest.fixture
def project(owner):
    values = {"name": "Trial", "source_language": "es", "target_language": "en"}
    return NewProjectForm.filled(values, person=owner).submit()


@pytest.fixture
def researcher(owner, project):
    """A client signed in as the project's owner."""
    return signed_in(owner)


@pytest.fixture
def member(project):
    """`member("judge")` adds a person with those roles to the project, and gives their membership."""

    def add(*roles):
        person = Person.objects.create(name=f"{roles[0]} {Person.objects.count()}")
        return project.memberships.create(person=person, roles=list(roles))

    return add


@pytest.fixture
def run_jobs(db):
    """Run queued jobs here until none is left. A job that fails fails the test, unless `check=False`."""

    def run(check=True):
        while job := queue.runnable(Job.objects.order_by("id")).first():
            running.execute(job.pk)
        assert not check or not list(Job.objects.filter(status="failed").values_list("title", "error"))

    return run


@pytest.fixture
def make_corpus(project):
    """`make_corpus(source_lines, *reference_lines, purpose="evaluation")` stores a small corpus."""

    def make(source, *targets, **values):
        files = {
            "source": upload("text.es", source),
            "target": [upload("text.en", lines) for lines in targets],
        }
        return CorpusForm.filled({"text_form": "tokenized", **files, **values}, project=project).submit()

    return make


@pytest.fixture
def corpus(make_corpus):
    return make_corpus(*toy_pairs(80), name="train")
