from django.db import connection
from django.db.models import Model


def refresh_statistics(*models: type[Model]) -> None:
    """Call after a bulk load. Until PostgreSQL has counted the new rows, it joins them in quadratic time."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(model._meta.db_table for model in models)}")
