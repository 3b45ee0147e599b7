"""Campaigns that version 0.1.0 opened can grow."""

import pytest

from annotation.campaigns.models import Campaign
from annotation.kinds.output_growth import fixed_form
from annotation.kinds.outputs import Texts
from annotation.managing.growing import GrowForm, latest_growth
from tests.upgrade.test_release import archives, stored  # noqa: F401
from workbench.jobs import running


@pytest.mark.django_db(transaction=True)
@pytest.mark.usefixtures("archives")
def test_later_items_get_the_form_that_the_release_showed(stored, command):  # noqa: F811
    assert command("restore", stored / "backup.zip")[0] == 0
    campaigns = Campaign.objects.filter(entrants__output__isnull=False).distinct()
    assert campaigns
    for campaign in campaigns:
        texts = Texts(campaign, [], fixed_form(campaign))
        for item in campaign.items.filter(purpose="regular"):
            again = [texts.output(system, item.line) for system in item.systems]
            assert [(own.raw, own.words) for own in again] == [(own.raw, own.words) for own in item.outputs]
            assert (texts.source(item.line).raw, texts.reference(item.line).raw) == (
                item.source.raw,
                item.target.raw,
            )
        if campaign.corpus.pairs > campaign.items.values("line").order_by().distinct().count():
            GrowForm.filled({"sentences": 1}, project=campaign.project, campaign=campaign).submit()
            running.execute(latest_growth(campaign).pk)
            assert latest_growth(campaign).status == "done"
    assert any(campaign.record.amendments for campaign in campaigns.all())
