import json
from datetime import timedelta

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.utils import timezone


def test_django(tmp_path):
    settings.configure(
        INSTALLED_APPS=["django_shop"],
        DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "postgres"}},
    )
    django.setup()
    from django_shop.models import Order

    call_command("migrate")
    call_command("makemigrations", "--check", "--dry-run")

    fixture = [{"model": "django_shop.order", "pk": 7, "fields": {"item": "old"}}]
    (tmp_path / "orders.json").write_text(json.dumps(fixture))
    call_command("loaddata", tmp_path / "orders.json")

    one = Order.objects.create(item="tea")
    many = Order.objects.bulk_create(Order(item=str(n)) for n in range(1000))
    assert one.id > 2**53
    stored = dict(Order.objects.values_list("id", "item"))
    assert stored == {order.id: order.item for order in [one, *many]} | {7: "old"}

    since = timezone.now() - timedelta(hours=1)
    newest = Order.objects.filter(created_at__gte=since).order_by("-created_at")[:10]
    assert list(newest) == many[:-11:-1]
    connection.cursor().execute("ANALYZE")
    assert "Index Cond" in newest.explain()
    assert "Sort" not in newest.explain()
