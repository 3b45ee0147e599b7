from django.apps import AppConfig


class AlignmentConfig(AppConfig):
    name = "alignment"
    idle_work = ("alignment.sets.helping:help_to_align",)
    job_modules = {
        "align_corpus": "alignment.sets.jobs",
        "combine": "alignment.sets.jobs",
        "tune": "alignment.tuning.jobs",
    }
