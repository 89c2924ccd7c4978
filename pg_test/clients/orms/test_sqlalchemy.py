import os
from datetime import UTC, datetime, timedelta

from alembic.autogenerate import compare_metadata, produce_migrations, render_python_code
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import BigInteger, MetaData, Table, create_engine, event, func, select, text
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, column_property, mapped_column
from sqlalchemy.schema import CreateTable


class Base(DeclarativeBase):
    pass


class Order(Base):
    __tablename__ = "orders"
    id: Mapped[int] = mapped_column(
        BigInteger, primary_key=True, server_default=func.snowflake_generate(monotonic=True)
    )
    item: Mapped[str]
    created_at: Mapped[datetime] = column_property(func.snowflake_timestamp(id))


def migrate(connection):
    """Runs the script that Alembic writes for the models, and returns what still differs."""
    import sqlalchemy

    context = MigrationContext.configure(connection, opts={"compare_server_default": True})
    steps = produce_migrations(context, Base.metadata).upgrade_ops
    script = "if True:\n    " + render_python_code(steps, migration_context=context)
    exec(script, {"op": Operations(context), "sa": sqlalchemy})  # noqa: S102
    return compare_metadata(context, Base.metadata)


def test_sqlalchemy():
    engine = create_engine("postgresql+psycopg://")
    with engine.begin() as connection:
        assert migrate(connection) == []
    reflected = Table("orders", MetaData(), autoload_with=engine)
    assert "BIGINT DEFAULT snowflake_generate()" in str(CreateTable(reflected).compile(engine))

    statements = []
    event.listen(engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    with Session(engine) as session:
        orders = [Order(item=str(n)) for n in range(1001)]
        for some in [orders[:1], orders[1:]]:
            session.add_all(some)
            session.flush()
        assert len(statements) == 2
        made = {order.id: order.item for order in orders}
        assert made == dict(session.execute(select(Order.id, Order.item)).all())
        assert min(made) > 2**53

        since = datetime.now(UTC) - timedelta(hours=1)
        recent = select(Order).where(Order.created_at >= since)
        newest = recent.order_by(Order.created_at.desc(), Order.id.desc()).limit(10)
        assert session.scalars(newest).all() == orders[:-11:-1]
        sql = newest.compile(engine, compile_kwargs={"literal_binds": True})
        plan = str(session.execute(text(f"EXPLAIN {sql}")).all())
        uses_key = "Index Cond" in plan and "Sort" not in plan
        assert uses_key == (os.environ["SET_UP"] != "SqlOnly"), plan

        at = datetime(2024, 5, 1, 12, tzinfo=UTC)
        for _ in range(2):
            session.add(Order(id=func.idmint_id_at("orders", "id", at), item="late"))
        assert (
            session.scalars(select(Order.item).where(Order.created_at == at)).all() == ["late"] * 2
        )
        page = select(Order).order_by(Order.created_at.desc(), Order.id.desc()).limit(100)
        pages = [row for n in range(11) for row in session.scalars(page.offset(100 * n))]
        assert (len(pages), pages[:1001]) == (1003, orders[::-1])

        made_at = func.snowflake_timestamp(func.cast(0, BigInteger), "discord")
        assert session.scalar(select(made_at)).year == 2015
