from workbench.core.progress import stage
from workbench.corpora.importing import UPLOAD, store_texts
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.running import Run
from workbench.storage import disk


def import_corpus(run: Run) -> None:
    corpus = run.result(ParallelCorpus)
    with stage("Reading the text", 0.9):
        made = store_texts(corpus)
    with run.finish():
        for each in made:
            each.save()
        disk.free(corpus.folder / UPLOAD)
