"""Runs a peer's SQL unchanged and read-only, and spells the rows as querent's drivers do."""

import math
import re
import sqlite3
import time
from abc import ABC, abstractmethod
from decimal import Decimal
from pathlib import Path
from typing import Any

import psycopg
from psycopg.types.string import TextLoader

TIMEOUT_SECONDS = 30
MAX_ROWS = 1_000_000

# The members of a prediction that running its SQL decides: "sql", then "columns", "rows" and
# "truncated", or "error".
Outcome = dict[str, Any]


class QueryError(Exception):
    """The database refused the SQL."""


def neutral(value: Any) -> Any:
    if isinstance(value, Decimal):
        value = int(value) if value.is_finite() and value == int(value) else float(value)
    if isinstance(value, int) and abs(value) >= 2**63:
        return float(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(Decimal(value))
    return "\\x" + value.hex() if isinstance(value, bytes) else value


class Database(ABC):
    dialect: str
    sqlalchemy_url: str

    @abstractmethod
    def tables(self) -> list[str]:
        """A CREATE statement for each table."""

    @abstractmethod
    def fetch(self, sql: str, count: int) -> tuple[list[str], list[Any]]:
        """Column names, and up to `count` rows."""

    def run(self, sql: str, max_rows: int = 1000) -> Outcome:
        """The usual cap is querent's, so that both are timed on the same work."""
        try:
            columns, rows = self.fetch(sql, max_rows + 1)
        except QueryError as error:
            return {"sql": sql, "error": str(error)}
        values = [[neutral(value) for value in row] for row in rows[:max_rows]]
        return {"sql": sql, "columns": columns, "rows": values, "truncated": len(rows) > max_rows}


class SQLite(Database):
    dialect = "SQLite"

    def __init__(self, path: Path) -> None:
        uri = f"{path.resolve().as_uri()}?mode=ro"
        self.sqlalchemy_url = f"sqlite:///{uri}&uri=true"
        self.connection = sqlite3.connect(uri, uri=True)
        self.connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        self.connection.text_factory = lambda text: re.sub(
            "[\udc80-\udcff]", "?", text.decode(errors="surrogateescape")
        )

    def tables(self) -> list[str]:
        query = "SELECT sql FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
        return [sql for (sql,) in self.connection.execute(query)]

    def fetch(self, sql: str, count: int) -> tuple[list[str], list[Any]]:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        self.connection.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
        try:
            cursor = self.connection.execute(sql)
            return [column[0] for column in cursor.description or ()], cursor.fetchmany(count)
        except sqlite3.Error as error:
            raise QueryError(error) from error
        finally:
            self.connection.set_progress_handler(None, 0)


class IsoTimeLoader(TextLoader):
    def load(self, data: Any) -> str:
        text = re.sub(r"(?<=\d) (?=\d)", "T", bytes(data).decode())
        return re.sub(r"(:[\d.]+[+-]\d\d)$", r"\1:00", text)


POSTGRES_TABLES = """
SELECT format(E'CREATE TABLE %s (\\n  %s\\n)', c.oid::regclass, array_to_string(
    ARRAY(SELECT format('%I %s', attname, format_type(atttypid, atttypmod)) FROM pg_attribute
          WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
    || ARRAY(SELECT pg_get_constraintdef(oid) FROM pg_constraint
             WHERE conrelid = c.oid AND contype IN ('p', 'f') ORDER BY oid), E',\\n  '))
FROM pg_class c
WHERE relkind IN ('r', 'p') AND NOT relispartition
  AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')
ORDER BY c.oid
"""


class Postgres(Database):
    dialect = "PostgreSQL"

    def __init__(self, url: str) -> None:
        self.sqlalchemy_url = re.sub(r"^\w+", "postgresql+psycopg", url)
        options = f"-c statement_timeout={TIMEOUT_SECONDS}s -c intervalstyle=iso_8601"
        options += " -c cursor_tuple_fraction=1"  # the plan that a plain query would get
        self.connection = psycopg.connect(url, options=options)
        self.connection.read_only = True
        for name in ("time", "timetz", "timestamp", "timestamptz"):
            self.connection.adapters.register_loader(name, IsoTimeLoader)
        for name in ("date", "interval", "uuid", "inet", "json", "jsonb"):
            self.connection.adapters.register_loader(name, TextLoader)

    def tables(self) -> list[str]:
        return [sql for (sql,) in self.fetch(POSTGRES_TABLES, MAX_ROWS)[1]]

    def fetch(self, sql: str, count: int) -> tuple[list[str], list[Any]]:
        try:
            # A named cursor takes one query and nothing else, and streams its rows.
            with self.connection.cursor("peer") as cursor:
                cursor.execute(sql.encode())
                rows = cursor.fetchmany(count)
                return [column.name for column in cursor.description or ()], rows
        except psycopg.Error as error:
            if self.connection.broken:
                raise
            parts = (error.diag.message_primary or str(error), error.diag.message_hint)
            raise QueryError(". ".join(filter(None, parts))) from error
        finally:
            self.connection.rollback()


def open_database(address: str) -> Database:
    return Postgres(address) if "://" in address else SQLite(Path(address))
