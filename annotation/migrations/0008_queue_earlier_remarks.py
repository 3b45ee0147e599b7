"""The flags and comments that people have made so far wait in the researcher's queue."""

from typing import Any

from django.db import migrations
from django.db.models import Q


def queue_remarks(apps: Any, schema_editor: Any) -> None:
    tasks = apps.get_model("annotation", "Task").objects.using(schema_editor.connection.alias)
    tasks.filter(Q(flagged=True) | ~Q(comment=""), participant__campaign__imported=False).update(queued=True)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0007_corrections")]
    operations = [migrations.RunPython(queue_remarks, migrations.RunPython.noop)]
