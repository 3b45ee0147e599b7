from django.apps import AppConfig


class AlignmentConfig(AppConfig):
    name = "alignment"
    job_modules = {
        "align_corpus": "alignment.sets.jobs",
        "combine": "alignment.sets.jobs",
        "tune": "alignment.tuning.jobs",
    }
