"""Campaigns whose work is written straight into the database, for tests of their results."""

from annotation.campaigns.models import Campaign
from annotation.engine.schemes import VILAR

SOURCE, TARGET = ["la", "casa", "roja"], ["the", "red", "house"]
OUTPUTS = [["the", "house", "red"], ["the", "red", "home", "."]]


class Finished:
    def __init__(self, project, kind, systems=("PB", "NB")):
        self.campaign = Campaign.objects.create(
            project=project,
            name="Trial",
            kind=kind,
            state="open",
            source_language="es",
            target_language="en",
            scheme=VILAR.record if kind == "errors" else None,
        )
        self.systems = [self.campaign.enter(name) for name in systems if kind != "links"]
        self.page = f"/projects/{project.pk}/campaigns/{self.campaign.pk}/results/"
        self.api = f"/api/projects/{project.pk}/results/{self.campaign.pk}/"

    def person(self, name):
        return self.campaign.participants.get_or_create(name=name)[0]

    def item(self, **fields):
        shown = (
            {"systems": [own.number for own in self.systems[:2]], "outputs": OUTPUTS} if self.systems else {}
        )
        defaults = {"line": self.campaign.items.count(), "source": SOURCE, "target": TARGET, **shown}
        return self.campaign.items.create(**defaults | fields)

    def answer(self, item, name, answer, **fields):
        turn = item.tasks.filter(participant=self.person(name)).count()
        fields = {"state": "done", "purpose": item.purpose, "turn": turn, **fields}
        return item.tasks.create(participant=self.person(name), answer=answer, **fields)

    def add_what_never_counts(self, answer):
        """Practice, a passed and a failed check, and skipped, unfinished and abandoned work, all by Ann."""
        self.answer(self.item(purpose="practice"), "Ann", answer, passed=False)
        for passed in (True, False):
            self.answer(self.item(purpose="check"), "Ann", answer, passed=passed)
        for state in ("skipped", "open", "abandoned"):
            self.answer(self.item(), "Ann", answer, state=state)


def verdict(word):
    return {"verdict": word}


def linked(text):
    """An answer from Pharaoh links with one-digit indices."""
    return {"links": [[int(i), int(j), mark == "-", "manual"] for i, mark, j in text.split()]}


def tag(category, start=0, end=1, side="output"):
    return {
        "side": side,
        "start": start,
        "end": end,
        "category": category,
        "severity": "",
        "origin": "manual",
    }


def tagged(*outputs):
    return {"outputs": [{"clean": not tags, "tags": tags} for tags in outputs]}
