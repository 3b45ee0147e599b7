import uuid

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def assume_any_researcher_issued(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Earlier links name no issuer, so any researcher who could have issued one counts as knowing it."""
    database = schema_editor.connection.alias
    members = list(apps.get_model("projects", "Membership").objects.using(database).select_related("person"))
    for link in apps.get_model("projects", "Credential").objects.using(database).filter(kind="link"):
        projects = {own.project_id for own in members if own.person_id == link.person_id and not own.person.is_owner}
        issuers = (own for own in members if own.project_id in projects and "researcher" in own.roles)
        link.known_to = sorted({own.person_id for own in issuers if not own.person.is_owner} - {link.person_id})
        link.save(using=database, update_fields=["known_to"])


class Migration(migrations.Migration):
    dependencies = [("projects", "0001_initial")]

    operations = [
        migrations.AddField("person", "key", models.UUIDField(editable=False, null=True)),
        migrations.AlterField("person", "key", models.UUIDField(default=uuid.uuid4, editable=False, null=True)),
        migrations.AddField("credential", "known_to", models.JSONField(default=list)),
        migrations.RunPython(assume_any_researcher_issued, migrations.RunPython.noop),
    ]
