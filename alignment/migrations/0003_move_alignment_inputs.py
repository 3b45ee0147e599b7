"""Symmetrised and corrected sets kept their inputs in the fields of an aligner's."""

from typing import Any

from django.db import migrations
from django.db.models import F

HEURISTICS = ("intersection", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and")


def move_inputs(apps: Any, schema_editor: Any) -> None:
    sets = apps.get_model("alignment", "AlignmentSet").objects.using(schema_editor.connection.alias)
    symmetrised, corrected = sets.filter(method__in=HEURISTICS), sets.filter(method="corrected")
    symmetrised.update(forward=F("model_of"), reverse=F("extra"))
    symmetrised.update(model_of=None, extra=None)
    corrected.update(corrects=F("model_of"))
    corrected.update(model_of=None)


class Migration(migrations.Migration):
    dependencies = [("alignment", "0002_alignment_inputs")]

    operations = [migrations.RunPython(move_inputs)]
