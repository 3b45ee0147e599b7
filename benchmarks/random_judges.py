"""`python -m benchmarks.random_judges CAMPAIGN JUDGMENTS JUDGES` writes random verdicts into a campaign.

Saving as many through the API would take most of an hour.
"""

import random
import sys

from workbench.commands.startup import open_database


def fill(pk: int, judgments: int, judges: int) -> None:
    open_database()
    from annotation.campaigns.models import Campaign, Item, Task
    from annotation.engine.judgments import VERDICTS
    from workbench.storage.database import refresh_statistics

    draw, campaign = random.Random(1), Campaign.objects.get(pk=pk)
    people = [campaign.participants.create(name=f"random {number}") for number in range(judges)]
    each = campaign.options.people_per_item
    items = list(campaign.items.filter(identical=False).values_list("pk", flat=True)[: judgments // each])
    done = {"state": Task.State.DONE, "revision": 1, "order": [0, 1]}
    Task.objects.bulk_create(
        Task(item_id=item, participant=person, answer={"verdict": draw.choice(list(VERDICTS))}, **done)
        for item in items
        for person in draw.sample(people, each)
    )
    campaign.items.filter(pk__lte=items[-1]).update(vacancies=0)
    refresh_statistics(Item, Task)


if __name__ == "__main__":
    fill(*map(int, sys.argv[1:]))
