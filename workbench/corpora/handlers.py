from workbench.core.progress import stage
from workbench.corpora.importing import describe, store_text
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.running import Run


def import_corpus(run: Run) -> None:
    corpus = run.result(ParallelCorpus)
    with stage("Reading the text", 1):
        text = store_text(corpus)
    corpus.record |= describe(text)
    corpus.lowercased = all(word == word.lower() for side in text.sides for word in side.words)
    with run.finish():
        corpus.save()
