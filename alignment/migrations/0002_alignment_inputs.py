from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def another_set() -> Any:
    return models.ForeignKey(
        null=True, on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="alignment.alignmentset"
    )


class Migration(migrations.Migration):
    dependencies = [("alignment", "0001_initial")]

    operations = [
        migrations.RenameField("alignmentset", "base", "model_of"),
        migrations.AddField("alignmentset", "forward", another_set()),
        migrations.AddField("alignmentset", "reverse", another_set()),
        migrations.AddField("alignmentset", "corrects", another_set()),
    ]
