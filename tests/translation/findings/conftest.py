"""A toy test set, with an output that has one fault of each kind."""

from types import SimpleNamespace

import pytest

from tests.web import toy_pairs, upload
from translation.findings.forms import LinkForm
from translation.outputs.comparison import Comparison
from translation.outputs.forms import UploadOutputForm
from workbench.corpora.forms import CorpusForm

LINES = 120
SOURCE, REFERENCE = toy_pairs(LINES)
SOURCE[:4] = [
    "la casa roja ve una flor y la mesa vieja tapa una puerta .",
    "la luz verde sigue una calle .",
    "la puerta nueva toca una mesa .",
    "la calle grande tapa 1.250 <b> .",
]
REFERENCE[:4] = [
    "the red house sees a flower and the old table covers a door .",
    "the green light follows a street .",
    "the new door touches a table .",
    "the big street covers 1,250 <b> .",
]
FAULTY = [
    "the red house sees a flower .",
    "the green light follows a street follows a street follows a street .",
    "the new puerta touches a table .",
    "the big street covers 1,520 <b> .",
    *REFERENCE[4:],
]
DOCUMENTS = [f"{'news' if row < 60 else 'chat'}\tstory {row // 30}" for row in range(LINES)]
# It has a word of its own for "casa" throughout, and two for "flor" in the last document.
OTHER = [line.replace("house", "home") for line in REFERENCE]
OTHER[90::2] = [line.replace("flower", "blossom") for line in OTHER[90::2]]
OUTPUTS = {"good": REFERENCE, "faulty": FAULTY, "other": OTHER}


@pytest.fixture
def compared(project, run_jobs):
    """The set on a server, with helpers to upload an output and to link the outputs."""
    files = {"source": SOURCE, "target": REFERENCE, "documents": DOCUMENTS}
    values = {name: upload(name, lines) for name, lines in files.items()}
    test_set = CorpusForm.filled(
        values | {"purpose": "evaluation", "text_form": "tokenized"}, project=project
    ).submit()
    run_jobs()

    def add(name, lines):
        values = {"test_set": test_set.pk, "file": upload(name, lines)}
        return UploadOutputForm.filled(values, project=project).submit()

    def link(**values):
        form = LinkForm.filled({"method": "joint"} | values, project=project, comparison=Comparison(test_set))
        linking = form.submit()
        run_jobs()
        return linking

    return SimpleNamespace(
        test_set=test_set,
        outputs={name: add(name, lines) for name, lines in OUTPUTS.items()},
        add=add,
        link=link,
        page=f"/projects/{project.pk}/comparisons/{test_set.pk}/",
        api=f"/api/projects/{project.pk}/comparisons/{test_set.pk}/",
    )
