"""Values that no page sends, but a program may."""

import pytest

from tests.web import upload


@pytest.mark.parametrize(
    ("member", "message"),
    [
        (r'"name": "\ud800"', "surrogate"),
        ('"gold": 1e999', "infinite"),
        (f'"name": {"[" * 100_000}', "too many levels"),
        ('"name": {"a": 1}', "takes plain values"),
        ('"method": ["hmm", "joint"]', "takes one value"),
        ('"gold": true', "valid choice"),
        (f'"scored_on": [{10**30}]', ""),
    ],
    ids=range(7),
)
def test_odd_json_is_refused(researcher, project, corpus, member, message):
    body = f'{{"corpus": {corpus.pk}, {member}}}'
    url = f"/api/projects/{project.pk}/alignments/"
    response = researcher.post(url, body, content_type="application/json")
    assert response.status_code == 400
    assert message in response.json()["detail"]


def test_a_switch_means_what_it_says(researcher, project):
    def preview(value):
        values = {"source": upload("a.es", ["Sí"]), "target": upload("a.en", ["Yes"]), "lowercase": value}
        return researcher.post(f"/api/projects/{project.pk}/corpora/preview/", values).json()

    assert [preview(value)["rows"][0]["source"][0] for value in ("0", "No", "1")] == ["Sí", "Sí", "sí"]
    assert "must be true or false" in preview("maybe")["detail"]


def test_a_huge_number_names_no_project(researcher):
    assert researcher.get(f"/projects/{10**30}/").status_code == 404
