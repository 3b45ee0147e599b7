"""Toy text, and a person who works through the API."""

from itertools import count

from tests.web import signed_in, toy_pairs

SYSTEMS = ("secret-alpha", "secret-beta", "secret-gamma")
MARKS = dict(zip(SYSTEMS, ("good", "bad", "odd"), strict=True)) | {"secret-delta": "dull"}
KINDS = ("links", "judgments", "errors")
CLEAN = {"clean": True, "tags": []}
ANSWERS = {
    "links": {"links": [[0, 0, True], [1, 2, False]]},
    "judgments": {"verdict": "left"},
    "errors": {"outputs": [CLEAN, CLEAN]},
}


def numbered_pairs(size):
    """Toy pairs that all differ: each ends with its row."""
    return [[f"{line} {row}" for row, line in enumerate(side)] for side in toy_pairs(size)]


def spoil(lines, system):
    """Each system's lines start with a word of its own."""
    return [f"{MARKS[system]} {line}" for line in lines]


def tag(start, end, category="Punctuation", side="output", severity=""):
    return {"side": side, "start": start, "end": end, "category": category, "severity": severity}


def row_of(task):
    return int(task["content"]["source"]["tokens"][-1])


class Worker:
    def __init__(self, campaign, membership, adjudicating=False):
        self.campaign, self.membership = campaign, membership
        self.client = signed_in(membership.person)
        self.api = f"/api/projects/{campaign.project_id}"
        self.draw_path = f"campaigns/{campaign.pk}/adjudicate" if adjudicating else f"work/{campaign.pk}/draw"
        self.sequence = count(1)

    def hand(self):
        return self.client.post(f"{self.api}/{self.draw_path}/").json()

    def draw(self):
        return next(iter(self.hand()["tasks"]), None)

    def load(self, task):
        return self.client.get(f"{self.api}/tasks/{task['id']}/").json()

    def save(self, task, answer=None, state="done", **fields):
        change = {
            "writer": "tab",
            "sequence": next(self.sequence),
            "revision": task["revision"],
            "state": state,
        }
        change["answer"] = ANSWERS[self.campaign.kind] if answer is None else answer
        return self.client.put(f"{self.api}/tasks/{task['id']}/", change | fields, format="json")

    def finish_all(self, answer=lambda task: None):
        """Gives the tasks as they were dealt."""
        dealt = []
        while task := self.draw():
            reply = self.save(task, answer(task))
            assert reply.status_code == 200, reply.content
            dealt.append(task)
        return dealt
