from typing import Any

from django.core.management.base import BaseCommand

from annotation.demo.project import load_demo


class Command(BaseCommand):
    help = "Load the demo project, unless it is there."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        load_demo()
