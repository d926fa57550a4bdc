"""The public queries, and the SQL front end run over them."""

import json
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Query:
    """One query, with the SQLite file that holds its schema when there is one."""

    group: str
    dialect: str
    sql: str
    database: Path | None = None


def connect(database: Path) -> sqlite3.Connection:
    """Open a database for reading, whatever bytes its text holds."""
    connection = sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro&immutable=1", uri=True)
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    return connection


@cache
def read_schema(database: Path) -> dict[str, list[str]]:
    """Each table's column names."""
    schema: dict[str, list[str]] = {}
    with closing(connect(database)) as connection:
        for table, column in connection.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type IN ('table', 'view')"
        ):
            schema.setdefault(table, []).append(column)
    return schema


def read_queries(data: Path) -> list[Query]:
    """Every query of spider/, corpus/ and defog/."""
    files = {
        "spider/train": "SQLite",
        "spider/dev": "SQLite",
        "spider/conversations": "SQLite",
        "corpus/sqlite": "SQLite",
        "corpus/postgres": "PostgreSQL",
        "corpus/mysql": "MySQL",
        "defog/questions": "PostgreSQL",
    }
    queries = []
    for name, dialect in files.items():
        path = data / f"{name}.jsonl"
        for line in path.read_text().splitlines():
            case = json.loads(line)
            database = path.parent / "databases" / f"{case['database']}.sqlite"
            known = database if dialect == "SQLite" and database.exists() else None
            texts = [case["sql"]] if isinstance(case["sql"], str) else case["sql"]
            queries += [Query(name, dialect, sql, known) for sql in texts]
    return queries


def run_front(program: Path, queries: list[Query]) -> list[dict[str, Any]]:
    """What bench_sql_front says of each query."""
    request = {
        "schemas": {str(q.database): read_schema(q.database) for q in queries if q.database},
        "queries": [
            {"dialect": q.dialect, "sql": q.sql, "schema": q.database and str(q.database)}
            for q in queries
        ],
    }
    output = subprocess.run(
        [program], input=json.dumps(request).encode(), stdout=subprocess.PIPE, check=True
    ).stdout
    return [json.loads(line) for line in output.splitlines()]
