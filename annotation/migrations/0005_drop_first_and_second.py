"""Drop the columns that 0004 read."""

from django.db import migrations, models

from annotation.campaigns.fields import SentenceField, SentenceListField, no_text


class Migration(migrations.Migration):
    dependencies = [("annotation", "0004_fill_outputs_and_sentences")]

    operations = [
        migrations.RemoveField("item", "first"),
        migrations.RemoveField("item", "second"),
        migrations.RemoveField("task", "flipped"),
        migrations.AlterField("item", "source", SentenceField(default=no_text)),
        migrations.AlterField("item", "target", SentenceField(default=no_text)),
        migrations.AlterField("item", "outputs", SentenceListField(default=list)),
        migrations.AddConstraint(
            "entrant", models.UniqueConstraint(fields=("campaign", "number"), name="one_entrant_per_number")
        ),
    ]
