"""Links and likely errors in a campaign's items."""

import pytest

from annotation.campaigns.models import Purpose
from tests.translation.findings.conftest import compared  # noqa: F401 - a fixture
from tests.web import ADJECTIVES, NOUNS
from workbench.core.errors import InputError


@pytest.fixture
def open_linked(compared, open_campaign):  # noqa: F811
    compared.link()
    outputs = [compared.outputs[name].pk for name in ("good", "faulty")]
    return lambda kind, **values: open_campaign(kind, outputs=outputs, documents=False, **values)


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        (
            "mqm",
            [
                ("source", "Omission"),
                ("output", "Addition"),
                ("output", "Untranslated text"),
                ("output", "Mistranslation"),
            ],
        ),
        (
            "vilar",
            [
                ("source", "Missing words"),
                ("output", "Extra words"),
                ("output", "Unknown words"),
                ("output", "Sense"),
            ],
        ),
        ("esa", [("missing", ""), *[("output", "")] * 3]),
    ],
)
def test_likely_errors_are_suggested_in_the_schemes_terms(open_linked, worker, scheme, expected):
    campaign = open_linked("errors", scheme=scheme, likely_errors=True)
    items = list(campaign.items.order_by("line"))
    assert not any(item.suggestion[0] for item in items)
    tags = [tag for item in items for tag in item.suggestion[1]]
    assert [(tag["side"], tag["category"].rpartition("/")[2]) for tag in tags] == expected
    assert (tags[2]["start"], tags[2]["end"], tags[2]["by"]) == (2, 3, "joint")
    assert "joint" not in str(worker(campaign).draw())


@pytest.mark.parametrize("kind", ["errors", "judgments"])
def test_links_follow_their_words_into_planted_items(open_linked, kind):
    campaign = open_linked(kind, word_links=True, size=20, practice=2, checks=20)
    assert campaign.items.exclude(purpose=Purpose.REGULAR).exists()
    words = NOUNS | ADJECTIVES
    for item in campaign.items.filter(line__gt=3):
        for output, links in zip(item.outputs, item.links, strict=True):
            pairs = [(item.source[one].text, output[other].text) for one, other in links]
            assert pairs and all(words[one] == other for one, other in pairs if one in words)


def test_outputs_must_be_linked_first(open_campaign):
    with pytest.raises(InputError, match="not linked yet"):
        open_campaign("judgments", word_links=True)


def test_an_output_that_joins_brings_its_own_links_and_errors(open_linked, compared, researcher, run_jobs):  # noqa: F811
    campaign = open_linked("errors", word_links=True, likely_errors=True)
    address = f"/api/projects/{campaign.project_id}/campaigns/{campaign.pk}/grow/"
    grown = researcher.post(address, {"outputs": [compared.outputs["other"].pk]}, format="json")
    assert grown.status_code < 300, grown.json()
    run_jobs()
    item = next(own for own in campaign.items.filter(line=0) if 2 in own.systems)
    place = item.systems.index(2)
    assert [1, 2] in item.links[place] and item.outputs[place][2].text == "home"
    assert item.suggestion[place] == []
