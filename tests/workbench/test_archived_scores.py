import pytest

from tests.web import upload
from translation.outputs.comparison import Comparison
from translation.outputs.forms import UploadOutputForm
from translation.outputs.models import SegmentScores
from translation.outputs.segment_scores import SegmentScoresForm
from workbench.archives import rows


@pytest.mark.django_db(transaction=True)
def test_uploaded_scores_travel_with_their_project_and_go_with_their_output(
    archives, project, make_corpus, command, tmp_path, settings
):
    test_set = make_corpus(["uno", "dos"], purpose="evaluation")
    values = {"test_set": test_set.pk, "file": upload("mine", ["one", "two"])}
    UploadOutputForm.filled(values, project=project).submit()
    values = {"file": upload("mine", ["0.25", "-3"]), "name": "QE"}
    SegmentScoresForm.filled(values, project=project, comparison=Comparison(test_set)).submit()
    assert command("export_project", project.pk, tmp_path / "project.zip")[0] == 0
    rows.empty_database()
    settings.DATA_DIR = tmp_path / "elsewhere"
    settings.DATA_DIR.mkdir()
    code, _, problem = command("import_project", tmp_path / "project.zip")
    assert code == 0, problem
    assert SegmentScores.objects.get().values.tolist() == [0.25, -3]
    SegmentScores.objects.get().output.delete()
    assert not SegmentScores.objects.exists()
