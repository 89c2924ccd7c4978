from django.db import models
from django.db.models.expressions import RawSQL
from django.db.models.signals import pre_save
from django.dispatch import receiver


class Order(models.Model):
    id = models.BigAutoField(primary_key=True)
    item = models.TextField()
    created_at = models.GeneratedField(
        expression=models.Func("id", function="snowflake_timestamp"),
        output_field=models.DateTimeField(),
        db_persist=True,
    )


@receiver(pre_save, sender=Order)
def take_id_of_date(instance, **_):
    if instance.id is None and (at := vars(instance).get("created_at")):
        instance.id = RawSQL("SELECT idmint_id_at(%s, 'id', %s)", [Order._meta.db_table, at])
