from django.apps import AppConfig


class TranslationConfig(AppConfig):
    name = "translation"
    job_modules = {
        "build_system": "translation.systems.jobs",
        "write_export": "translation.systems.jobs",
        "make_output": "translation.outputs.jobs",
        "rescore": "translation.outputs.jobs",
        "link_outputs": "translation.findings.jobs",
        "correct_links": "translation.tracing.rebuilding",
        "align_with_winner": "translation.studies.jobs",
        "draw_sample": "translation.studies.jobs",
        "report_study": "translation.studies.jobs",
    }
    batch_jobs = ("report_study",)  # see workbench.jobs.queue.batched

    def ready(self) -> None:
        from translation.systems.tuning_to_bleu import register

        register()
