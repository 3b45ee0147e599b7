import pytest

from alignment.gold.forms import GoldForm
from tests.web import upload


@pytest.fixture
def start(project, researcher, make_corpus):
    """Store the inputs, and post a study on them. Gives the response."""

    def store(role, files):
        if role.startswith("gold"):
            named = {
                name: upload(role, own)
                for name, own in zip(("source", "target", "links"), files, strict=True)
            }
            return GoldForm.filled(named, project=project).submit()
        return make_corpus(*files, name=role, purpose="training" if role == "train" else "evaluation")

    def post(inputs, **values):
        stored = {role: store(role, files).pk for role, files in inputs.items()}
        return researcher.post(f"/api/projects/{project.pk}/studies/", stored | values)

    return post
