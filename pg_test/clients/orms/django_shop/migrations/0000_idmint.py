import os

from django.db import migrations


class Migration(migrations.Migration):
    operations = (migrations.RunSQL("CREATE EXTENSION IF NOT EXISTS idmint"),)


if os.environ["SET_UP"] == "SqlOnly":
    Migration.operations = ()
