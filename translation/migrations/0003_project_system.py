from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("translation", "0002_segment_scores")]

    operations = [
        migrations.RenameModel("System", "ProjectSystem"),
        migrations.AlterModelOptions("projectsystem", {"ordering": ["-id"], "verbose_name": "system"}),
    ]
