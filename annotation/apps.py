from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"
    job_modules = {
        "open_campaign": "annotation.managing.jobs",
        "grow_campaign": "annotation.managing.growing",
        "renew_suggestions": "annotation.managing.jobs",
        "find_doubts": "annotation.review.jobs",
        "import_annotations": "annotation.results.importing",
    }
