from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("django_shop", "0000_idmint"),)
    operations = (
        migrations.CreateModel(
            name="Order",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("item", models.TextField()),
                (
                    "created_at",
                    models.GeneratedField(
                        db_persist=True,
                        expression=models.Func("id", function="snowflake_timestamp"),
                        output_field=models.DateTimeField(),
                    ),
                ),
            ],
        ),
        migrations.RunSQL("SELECT idmint_convert('django_shop_order', 'id', dry_run => false)"),
    )
