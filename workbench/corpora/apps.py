from django.apps import AppConfig


class CorporaConfig(AppConfig):
    name = "workbench.corpora"
    job_modules = {
        "import_corpus": "workbench.corpora.jobs",
    }
