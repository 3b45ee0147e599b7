"""Add the columns that 0004 fills."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_figure_indexes")]

    operations = [
        migrations.AlterField("campaign", "kind", models.CharField(max_length=16)),
        migrations.AddField("entrant", "number", models.PositiveIntegerField(default=0), preserve_default=False),
        migrations.AddField("item", "systems", models.JSONField(default=list)),
        migrations.AddField("task", "order", models.JSONField(null=True)),
        migrations.AddField("revision", "basis", models.JSONField(null=True)),
    ]
