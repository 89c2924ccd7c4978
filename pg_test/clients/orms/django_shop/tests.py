import os
from datetime import UTC, date, datetime, timedelta

from django.core.paginator import Paginator
from django.test import TestCase, TransactionTestCase
from django.utils import timezone

from django_shop.models import Order

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)


def items(orders):
    return [order.item for order in orders]


def thousand():
    return Order.objects.bulk_create(Order(item=str(n)) for n in range(1000))


class Orders(TestCase):
    fixtures = ("orders",)

    def test_fixtures_keep_their_dates(self):
        assert items(Order.objects.filter(created_at=NOON).order_by("id")) == ["tea", "milk"]
        assert items(Order.objects.filter(created_at__date=date(2023, 1, 15))) == ["honey"]

    def test_a_new_row_keeps_the_date_that_it_is_given(self):
        late = Order.objects.create(item="late", created_at=NOON)
        assert Order.objects.get(id=late.id, created_at=NOON).item == "late"
        late.item = "changed"
        late.save()
        assert Order.objects.filter(created_at=NOON).count() == 3

    def test_ids_come_back_exactly(self):
        made = [Order.objects.create(item="new"), *thousand()]
        stored = Order.objects.filter(created_at__gt=NOON).values_list("id", "item")
        assert dict(stored) == {order.id: order.item for order in made}
        assert made[0].id > 2**53

    def test_pages_hold_each_row_once(self):
        expected = [*items(thousand())[::-1], "milk", "tea", "honey"]
        pages = Paginator(Order.objects.order_by("-created_at", "-id"), 100)
        assert [item for page in pages for item in items(page)] == expected

    def test_the_newest_come_first_and_the_extension_finds_them_by_the_key(self):
        many = thousand()
        since = timezone.now() - timedelta(hours=1)
        newest = Order.objects.filter(created_at__gte=since).order_by("-created_at", "-id")[:10]
        assert list(newest) == many[:-11:-1]
        plan = newest.explain()
        uses_key = "Index Cond" in plan and "Sort" not in plan
        assert uses_key == (os.environ["SET_UP"] != "SqlOnly"), plan


class Flushed(TransactionTestCase):
    reset_sequences = True

    def test_a_flush_leaves_the_generator_alone(self):
        assert Order.objects.create(item="new").id > 2**53
