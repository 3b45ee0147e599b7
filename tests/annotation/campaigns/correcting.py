"""A researcher who works through the queue by the API, and a small campaign to correct."""

from tests.annotation.campaigns.people import Worker

SOURCE = ["see 'General rules now", "a data base", "good day", "the end"]
TARGET = ["skat vispārējos noteikumus tagad", "datubāze", "slikts laiks", "beigas"]
DIAGONAL = {"links": [[word, word, True] for word in range(4)]}
SPLIT = {"side": "source", "start": 1, "end": 2, "words": ["'", "General"]}
AFTER_SPLIT = [[0, 0, True], [1, 1, True], [2, 1, True], [3, 2, True], [4, 3, True]]


def links(answer):
    return [link[:3] for link in answer["links"]]


class Reviewer(Worker):
    def __init__(self, campaign, membership):
        super().__init__(campaign, membership, adjudicating=True)

    def item(self, line=1):
        return self.campaign.items.filter(expected__isnull=True, line=line - 1).first()

    def queue(self, show="open"):
        return self.client.get(f"{self.api}/reviews/{self.campaign.pk}/queue/?show={show}").json()["results"]

    def post(self, path, status=200, **values):
        reply = self.client.post(f"{self.api}/{path}/", values, format="json")
        assert reply.status_code == status, reply.content
        return reply.json()

    def correct(self, edit=SPLIT, line=1, status=200, **values):
        item = self.item(line)
        values = {**edit, "words": " ".join(edit["words"]), "text_version": item.text_version, **values}
        return self.post(f"items/{item.pk}/correct", status, **values)

    def decide(self, action, line=1, status=200, **values):
        return self.post(f"items/{self.item(line).pk}/decide", status, action=action, **values)

    def results(self):
        return self.client.get(f"{self.api}/results/{self.campaign.pk}/").json()

    def freeze(self, status=201, **values):
        return self.post(f"results/{self.campaign.pk}/freeze", status, split=False, **values)
