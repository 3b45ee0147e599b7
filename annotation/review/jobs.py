"""The job that finds a campaign's doubtful links."""

from annotation.campaigns.models import Campaign
from annotation.kinds.table import kind_of
from workbench.jobs.running import Run


def find_doubts(run: Run) -> None:
    campaign = run.result(Campaign)
    mending = kind_of(campaign).mending
    assert mending
    campaign.doubts = mending.find_doubts(campaign, run.job.arguments)
    with run.finish():
        campaign.save(update_fields=["doubts"])
