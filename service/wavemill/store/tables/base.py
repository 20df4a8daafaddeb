"""The catalogue that every table joins, and the column types that differ between the databases."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class Timestamp(sa.TypeDecorator[datetime]):
    """UTC on both databases; SQLite keeps no zone."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Digest = sa.String(64)
Json = sa.JSON(none_as_null=True)


def array(item: TypeEngine[Any]) -> TypeEngine[Any]:
    return sa.ARRAY(item, dimensions=1).with_variant(Json, "sqlite")
