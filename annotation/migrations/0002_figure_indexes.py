from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0001_initial'),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='item',
            name='item_purpose',
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(fields=['campaign', 'purpose', 'identical', 'wanted', 'vacancies'], name='item_figures'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(fields=['participant', 'touched', 'revision', 'purpose', 'state', 'passed', 'flagged', 'seconds'], name='task_figures'),
        ),
    ]
