from django.db import models


class Order(models.Model):
    id = models.BigAutoField(primary_key=True)
    item = models.TextField()
    created_at = models.GeneratedField(
        expression=models.Func("id", function="snowflake_timestamp"),
        output_field=models.DateTimeField(),
        db_persist=True,
    )
