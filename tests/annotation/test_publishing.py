"""A gold set as one file to publish, and that file as the same gold set."""

import io
import json
from zipfile import ZipFile

import pytest

from alignment.engine.publishing.anonymity import without_names
from alignment.gold.forms import GoldForm
from alignment.gold.models import GoldSet
from annotation.campaigns.collected import Work
from annotation.kinds.links.gold import freeze
from annotation.kinds.links.setup import LinkSetup
from tests.annotation.finished import Finished, linked
from tests.web import upload
from workbench.core.errors import InputError
from workbench.core.sentences import Sentence
from workbench.projects.forms import NewProjectForm

SOURCE = Sentence.located("La  casa 𝒓oja.", ["la", "casa", "𝒓oja", "."], "letter 1", "post")
TARGET = Sentence.located("The red\u2028house", ["the", "red", "house"], "letter 1", "post")


@pytest.fixture
def work(project, member):
    """Three pairs: one on which two people differ, one adjudicated, and one linked from suggestions."""
    work, researcher = Finished(project, "links"), member("researcher").person
    researcher.name = "Ilze Ozola"
    researcher.save()
    work.campaign.guidelines = "Link words. Ask Zane or Ilze (i.ozola@example.org)."
    work.campaign.save()
    differing, adjudicated, aided = work.item(source=SOURCE, target=TARGET), work.item(), work.item()
    work.answer(differing, "Zane Bērziņa", linked("0-0 1-2 2-1") | {"null_source": [3]})
    work.answer(differing, "Arturo", linked("0-0 1-2") | {"null_source": [3]})
    work.answer(adjudicated, "Zane Bērziņa", linked("0-0"))
    work.answer(adjudicated, "Arturo", linked("1-2"))
    work.answer(adjudicated, "Judith", linked("0-0 1-2"), purpose="adjudication")
    work.answer(aided, "Arturo", linked("2?1"), suggestion=[[2, 1]])
    return work


def frozen(work, name="Gold of Arturo"):
    options = {"split": False, "complete_only": False, "doubtful": False}
    return freeze(Work(work.campaign), name, "strict", **options)[0]


@pytest.fixture
def published(researcher):
    def download(gold_set):
        response = researcher.get(
            f"/api/projects/{gold_set.project_id}/gold-sets/{gold_set.pk}/files/publication/"
        )
        assert "Arturo" not in response["Content-Disposition"]
        archive = ZipFile(io.BytesIO(response.content))
        return {name: archive.read(name).decode() for name in archive.namelist()}

    return download


def zipped(files, folder=""):
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for name, text in files.items():
            archive.writestr(f"{folder}{name}", text)
    return upload("gold.zip", file.getvalue())


def test_the_publication_holds_the_text_the_links_and_their_making(work, published):
    files = published(frozen(work))
    first = json.loads(files["pairs.jsonl"].splitlines()[0])
    assert first["source"] == {"text": SOURCE.raw, "tokens": list(map(list, SOURCE.tokens))}
    assert (first["document"], first["no_translation"]) == ("letter 1", [[3, None, True]])
    assert files["links/gold.pharaoh"] == "0-0 1-2 2?1\n0-0 1-2\n2?1\n"
    assert [line.split("\t")[2] for line in files["annotators/annotator-1.tsv"].splitlines()] == [
        "0-0 1-2 2-1",
        "0-0",
    ]
    assert files["guidelines.md"] == "Link words. Ask [name] or [name] ([address])."
    for fact in (
        "| annotator-1 and annotator-2 | 2 | 57.1% | 57.1% |",  # 2 shared of 4 + 3 links
        "1 of the 5 annotations began from links that the joint aligner suggested",
        "Pairs that were adjudicated: 1.",
        "Pairs in which that rule decided a link: 1.",
    ):
        assert fact in files["README.md"]
    everything = json.dumps(files, ensure_ascii=False).lower()
    assert not [
        name for name in ("zane", "bērziņa", "arturo", "judith", "ilze", "ozola") if name in everything
    ]


def test_it_stays_as_it_was_frozen_while_the_campaign_goes_on(work, published):
    gold_set = frozen(work)
    before = published(gold_set)
    work.answer(work.campaign.items.first(), "Aaron", linked("1-1"))
    work.campaign.guidelines = "Other rules."
    work.campaign.save()
    later = published(frozen(work))
    assert published(gold_set) == before
    assert later["annotators/annotator-1.jsonl"] == before["annotators/annotator-1.jsonl"]
    assert later["guidelines.md"] == "Other rules."
    assert "This is version 2" in later["README.md"]


def test_a_revision_says_which_pairs_nobody_looked_at_again(work, published, project):
    revising = Finished(project, "links")
    revising.campaign.revises = frozen(work)
    revising.campaign.save()
    revising.answer(revising.item(line=2), "Judith", linked("0-0"), suggestion=[[2, 1]])
    files = published(frozen(revising))
    assert files["links/gold.pharaoh"] == "0-0 1-2 2?1\n0-0 1-2\n0-0\n"
    assert json.loads(files["annotators/annotator-1.jsonl"])["pair"] == 3
    assert "began from the links of the revised set" in files["README.md"]
    assert "Pairs that keep the revised set's links: 2." in files["README.md"]
    revising.answer(revising.item(line=0), "Judith", linked("1-1"), suggestion=[], look_again=True)
    readme = published(frozen(revising))["README.md"]
    assert "Pairs that keep the revised set's links: 2." in readme
    assert "left out" not in readme
    assert "1 annotator went over earlier links" in readme


def test_a_name_that_is_a_word_is_hidden_only_in_what_the_researcher_wrote(work, published):
    default = LinkSetup().guidelines(work.campaign)
    assert "Mark a word" in default
    work.person("Mark Long")
    work.campaign.guidelines = f"Ask Mark.\n{default}"
    assert published(frozen(work))["guidelines.md"] == f"Ask [name].\n{default}"


@pytest.mark.parametrize("folder", ["", "packed again/"])
def test_it_imports_as_the_same_gold_and_publishes_again_the_same(work, published, project, folder):
    original = frozen(work, "Gold")
    files = published(original)
    again = GoldForm.filled({"links": zipped(files, folder), "name": "Gold"}, project=project).submit()
    assert again.sentences(0) == original.sentences(0)
    assert again.sentences(1) == original.sentences(1)
    assert again.gold.links.digest == original.gold.links.digest
    assert again.gold.links.nulls.digest == original.gold.links.nulls.digest
    assert published(again) == files


def test_uploaded_links_are_published_without_an_account_of_their_making(project, published):
    table = upload("xl.tsv", ["a b\tx y\t0-0 1-1"])
    files = published(GoldForm.filled({"links": table}, project=project).submit())
    assert files["gold.tsv"] == "a b\tx y\t0-0 1-1\n"
    assert "no record of the annotation" in files["README.md"]
    assert "guidelines.md" not in files


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("pairs.jsonl", "[[0, 0, true]", "[[9, 0, true]", "line 1: a link is beyond"),
        ("pairs.jsonl", '["la", 0, 2]', '["la", 0, 99]', "line 1: source cannot be read"),
        ("pairs.jsonl", '"pair": 2', '"pair": 3', "line 2: the pairs are not numbered"),
        ("annotators/annotator-2.jsonl", '"pair": 3', '"pair": 4', "do not fit pair 4"),
        ("gold.json", '"format": 1', '"format": 2', "a later version"),
        ("gold.json", "{", "", "gold.json: it cannot be read"),
    ],
)
def test_a_damaged_publication_is_refused_in_words(work, published, project, file, old, new, message):
    files = published(frozen(work))
    with pytest.raises(InputError, match=message):
        GoldForm.filled(
            {"links": zipped(files | {file: files[file].replace(old, new, 1)})}, project=project
        ).submit()
    assert GoldSet.objects.count() == 1


def test_another_zip_and_other_languages_are_refused(work, published, project, owner):
    with pytest.raises(InputError, match="not one published gold set"):
        GoldForm.filled({"links": zipped({"a.links": "0-0"})}, project=project).submit()
    values = {"name": "Reversed", "source_language": "en", "target_language": "es"}
    other = NewProjectForm.filled(values, person=owner).submit()
    with pytest.raises(InputError, match="its pairs are es to en"):
        GoldForm.filled({"links": zipped(published(frozen(work)))}, project=other).submit()


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("Will Long", "Will will link long ones. Ask will long.", "[name] will link long ones. Ask [name]."),
        ("ana", "ANA's analysis, gold_ana", "[name]'s analysis, gold_[name]"),
        ("王伟", "请问王伟老师", "请问[name]老师"),
        ("Jānis (LU)", "Ja\u0304nis said", "[name] said"),
        ("A", "A word", "A word"),
    ],
)
def test_names_are_taken_out_of_free_text(name, text, left):
    assert without_names(text, [name]) == left
