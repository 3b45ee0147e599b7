"""Stores one of everything with a released version, and records what that version says about it.

    RELEASE/.venv/bin/python tests/upgrade/record_release.py tests/upgrade/VERSION.tar.xz

Run it once for each release, and never replace an earlier one's file. The text is invented, and the answers
are scripted.
"""

import json
import os
import random
import shutil
import socket
import subprocess
import sys
import tarfile
import tempfile
from itertools import count
from pathlib import Path

import django
from django.core.files.uploadedfile import SimpleUploadedFile

NOUNS = {"casa": "house", "flor": "flower", "mesa": "table", "puerta": "door", "niña": "girl", "luz": "light"}
ADJECTIVES = {"roja": "red", "verde": "green", "vieja": "old", "nueva": "new", "grande": "big"}
VERBS = {"ve": "sees", "toca": "touches", "tapa": "covers", "sigue": "follows"}
NAMES = {"Japón": "Japan", "María": "Maria", "Riga": "Riga"}
LINKS = "0-0 1-2 2-1 3-4 4-5 5-7 6-8 7-6 8-9 9-10"
QUICK = {"rounds": 1, "restarts": 1, "n_best": 5, "beam": 10, "tuple_beam": 10}
MQM = [
    "system\tdoc\tdoc_id\tseg_id\trater\tsource\ttarget\tcategory\tseverity\tcomment",
    "A\tnews\t1\t1\tr1\tLa niña, de Japón.\tThe <v>girl's</v>, of Japan.\tFluency/Grammar\tMinor\tnote",
    "A\tnews\t1\t1\tr1\tLa niña, de <v>Japón</v>.\tThe girl's, of Japan.\tAccuracy/Omission\tMajor\t",
    "B\tnews\t1\t1\tr1\tLa niña, de Japón.\tThe girl, from Japan.\tNo-error\tNo-error\t",
    "A\tnews\t2\t2\tr2\t¿Ve la luz?\tSees the light<v>!</v>\tFluency/Punctuation\tMinor\t",
    "B\tnews\t2\t2\tr2\t¿Ve la luz?\tIs it <v>a dark night</v>?\tAccuracy/Mistranslation\tMajor\t",
]
READ = {  # the routes to read under each kind of thing
    "members": [],
    "corpora": ["pairs/", "sides/0/", "sides/1/"],
    "gold-sets": ["pairs/", "files/pharaoh/"],
    "alignments": ["pairs/", "scores/", "files/pharaoh/"],
    "tuning-runs": ["weights/"],
    "systems": [],
    "system-exports": [],
    "outputs": ["file/", "sentences/", "scores/", "effect/"],
    "comparisons": [],
    "studies": ["report/"],
    "campaigns": ["items/", "tasks/", "progress/"],
    "results": [],
    "tasks": ["history/"],
    "jobs": [],
}


def pairs(size, seed):
    """Raw, cased Spanish and English, with punctuation that tokenising moves."""
    draw, words = random.Random(seed), (NOUNS, ADJECTIVES, VERBS, NAMES, NOUNS)
    source, target = [], []
    for _ in range(size):
        noun, adjective, verb, name, other = (draw.choice(list(own.items())) for own in words)
        source.append(f"La {noun[0]} {adjective[0]} {verb[0]}, {other[0]} de {name[0]} hoy.")
        target.append(f"The {adjective[1]} {noun[1]} now {verb[1]}, {name[1]}'s {other[1]} today.")
    return source, target


def upload(name, lines):
    return SimpleUploadedFile(name, "".join(f"{line}\n" for line in lines).encode())


def command(*arguments, stdin=""):
    line = [sys.executable, "-P", "-m", "workbench", *map(str, arguments)]
    return subprocess.run(line, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def run_jobs():
    from workbench.jobs import queue, running
    from workbench.jobs.models import Job

    while job := queue.runnable(Job.objects.order_by("id")).first():
        running.execute(job.pk)
    assert not list(Job.objects.filter(status="failed").values_list("title", "error"))


class Caller:
    """One person's use of the project's API."""

    def __init__(self, link):
        from rest_framework.test import APIClient

        self.client, self.sequence = APIClient(HTTP_HOST="localhost"), count(1)
        self.client.post("/signin/", {"link": link})

    def get(self, path):
        return self.client.get(f"/api/projects/1/{path}")

    def post(self, path, **values):
        reply = self.client.post(path if path.startswith("/") else f"/api/projects/1/{path}", values)
        assert reply.status_code < 300, (path, reply.text)
        return reply.json()

    def make(self, path, **values):
        made = self.post(path, **values)["id"]
        run_jobs()
        return made

    def work(self, path, answer):
        while tasks := self.post(path)["tasks"]:
            change = {"writer": "tab", "sequence": next(self.sequence), "revision": tasks[0]["revision"]}
            change |= {"state": "done", "answer": answer(tasks[0]), "seconds": 9, "comment": "¡Sí!"}
            reply = self.client.put(f"/api/projects/1/tasks/{tasks[0]['id']}/", change, format="json")
            assert reply.status_code == 200, reply.text


def store_results(owner):
    """Gives the ids that campaigns and later results build on."""

    def corpus(name, size, seed, **values):
        source, target = pairs(size, seed)
        files = {"source": upload("text.es", source), "target": upload("text.en", target)}
        return owner.make("corpora/", name=name, **files, **values)

    train = corpus("train", 40, 0)
    mert, dev, test = (corpus(name, 5, name, purpose="evaluation") for name in ("mert", "dev", "test"))
    lower = corpus("lower case", 8, 1, lowercase=True)
    sides = [owner.get(f"corpora/{train}/sides/{side}/").text.splitlines() for side in (0, 1)]

    def gold_set(name, rows):
        files = {"source": upload("es", sides[0][rows]), "target": upload("en", sides[1][rows])}
        return owner.make("gold-sets/", name=name, **files, links=upload("links", [LINKS] * 6))

    gold, gold_test = gold_set("gold", slice(6)), gold_set("test gold", slice(6, 12))
    joint = owner.make("alignments/", corpus=train, scored_on=gold)
    owner.make("alignments/", corpus=lower, model=joint, name="with a saved aligner")
    imported = owner.make("alignments/import/", corpus=train, links=upload("links", [LINKS] * 40))
    owner.make("alignments/symmetrize/", forward=joint, reverse=imported, heuristic="union")
    tuning = owner.make("tuning-runs/", corpus=train, gold=gold, evaluations=3)
    owner.make("alignments/", corpus=train, method="discriminative", tuning=tuning)
    for system in ("pb-msd", "nb-monotone"):
        built = owner.make("systems/", alignment=imported, system=system, mert=mert, test_set=test, **QUICK)
    owner.make("system-exports/", system=built, format="arpa")
    outside = [f"“{line.replace('today', 'TODAY')}”" for line in pairs(5, "test")[1]]
    owner.make("outputs/upload/", test_set=test, file=upload("outside", outside))
    return {"train": train, "mert": mert, "dev": dev, "test": test, "gold_dev": gold, "gold_test": gold_test}


def store_campaigns(owner, train):
    links = [owner.post("members/", name=name, roles=["annotator", "judge"])["link"] for name in ("A1", "A2")]
    people = [Caller(link) for link in links]
    shared = {"people_per_item": 2, "min_words": 1}
    linking = owner.make("campaigns/", kind="links", corpus=train, size=3, **shared)
    judging = owner.make("campaigns/", kind="judgments", outputs=[1, 2, 3], size=5, **shared)
    tagging = owner.make("campaigns/", kind="errors", outputs=[1, 3], size=4, scheme="mqm", **shared)

    def tags(end):
        tag = {"side": "output", "start": 6, "end": end, "category": "Fluency/Grammar", "severity": "Major"}
        omitted = {**tag, "side": "source", "start": 1, "end": 2, "category": "Accuracy/Omission"}
        return lambda task: {"outputs": [{"tags": [tag, omitted]}, {"clean": True, "tags": []}]}

    for number, person in enumerate(people):
        person.work(f"work/{linking}/draw/", lambda _, n=number: {"links": [[0, 0, True], [7, 6 + n, not n]]})
        person.work(
            f"work/{judging}/draw/", lambda task: {"verdict": ("left", "right", "equal")[task["id"] % 3]}
        )
        person.work(f"work/{tagging}/draw/", tags(8))
    owner.work(f"campaigns/{linking}/adjudicate/", lambda _: {"links": [[7, 6, True]], "dismissed": [[7, 7]]})
    owner.post(f"results/{linking}/freeze/", split=False)
    owner.make("imported-campaigns/", format="mqm", scheme="mqm", file=upload("mqm.tsv", MQM))
    correcting = owner.make("outputs/1/correct/", line=1, word=2, size=2)
    people[0].work(
        f"work/{correcting}/draw/", lambda _: {"links": [[0, 0, True], [1, 1, True], [2, 2, True]]}
    )
    owner.make("outputs/1/rebuild/", campaigns=[correcting])
    people[1].post(f"work/{owner.make('campaigns/', kind='links', corpus=train, size=3)}/draw/")  # left open
    return links


def replies(caller, kinds):
    """What the API gives, by its path within the project."""
    found = {}
    for kind in kinds:
        for row in caller.get(f"{kind}/?page_size=1000").json()["results"]:
            for route in ["", *READ[kind]]:
                reply = caller.get(path := f"{kind}/{row['id']}/{route}")
                if reply.status_code == 200:
                    found[path] = reply.json() if "json" in reply["Content-Type"] else reply.text
    return found


def store_files(folder):
    """What the commands save, and what they print with it."""
    for name, size, seed in (("train", 40, 0), ("new", 4, 9)):
        for language, lines in zip(("es", "en"), pairs(size, seed), strict=True):
            tokens = command("tokenize", "--language", language, stdin="".join(f"{line}\n" for line in lines))
            (folder / f"{name}.{language}").write_text(tokens)
    train, new = ([folder / f"{name}.{language}" for language in ("es", "en")] for name in ("train", "new"))
    (folder / "train.links").write_text(command("align", *train, "--save-model", folder / "aligner"))
    printed = {"aligner": command("align", *new, "--model", folder / "aligner")}
    for system in ("pb-msd", "nb-graph"):
        command("train", *train, folder / "train.links", "--system", system, "--out", folder / system)
        printed[system] = command("translate", folder / system, stdin=new[0].read_text())
    return printed


def record(folder):
    os.environ.update(WORKBENCH_DATA=str(folder / "data"), DJANGO_SETTINGS_MODULE="workbench.settings")
    socket.gethostname = lambda: "server"  # which jobs store
    link = command("signin").strip()
    django.setup()
    owner = Caller(link)
    owner.post("/api/projects/", name="Stored", source_language="es", target_language="en")
    sets = store_results(owner)
    links = store_campaigns(owner, sets["train"])
    study = {"design": "alignment-tuning", "seeds": 1, "evaluations": 2}
    owner.make("studies/", **sets, **study, **QUICK)
    queued = owner.post("alignments/", corpus=sets["train"], scored_on=sets["gold_dev"], name="queued")["id"]
    text = pairs(1, 7)[0][0]
    expected = {
        "token": owner.post("/api/tokens/", name="kept")["secret"],
        "replies": replies(owner, READ),
        "judge": {"link": links[1], "replies": replies(Caller(links[1]), ["tasks"])},
        "queued": queued,
        "typed": {
            "text": text,
            "replies": [owner.post(f"systems/{n}/translate/", text=text) for n in (1, 2)],
        },
        "printed": store_files(folder),
    }
    (folder / "expected.json").write_text(json.dumps(expected, ensure_ascii=False))
    command("backup", folder / "backup.zip")
    command("export_project", 1, folder / "project.zip")
    django.db.connections.close_all()
    shutil.rmtree(folder / "data" / "shared")
    (folder / "data" / "secret-key").unlink()


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
        with tarfile.open(sys.argv[1], "w:xz", preset=9) as archive:
            archive.add(scratch, ".", filter=anonymous)
