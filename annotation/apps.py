from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"
    job_modules = {
        "open_campaign": "annotation.campaigns.jobs",
        "renew_suggestions": "annotation.campaigns.jobs",
        "import_annotations": "annotation.results.importing",
    }
