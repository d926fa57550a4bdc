"""The guard beside sqlglot's parse, qualify and generate, on the same queries, in CPU time.

Usage: speed.py BUILD/bench/sql/bench_sql_front DATA [--count N]

Takes a seeded sample of the queries that have a schema. Schemas are loaded beforehand on both
sides. Spider's double-quoted strings stop sqlglot's qualify, so both get the queries as printed.
"""

import argparse
import random
import time
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import sqlglot
from front import Query, read_queries, read_schema, run_front
from sqlglot.optimizer.qualify import qualify
from sqlglot.schema import MappingSchema


@cache
def sqlglot_schema(database: Path) -> MappingSchema:
    """The schema in sqlglot's form."""
    tables: dict[str, object] = {
        f'"{table}"': {f'"{column}"': "unknown" for column in columns}
        for table, columns in read_schema(database).items()
    }
    return MappingSchema(tables, dialect="sqlite")


def sqlglot_seconds(query: Query) -> float | None:
    """None when sqlglot refuses the query."""
    assert query.database
    schema = sqlglot_schema(query.database)
    start = time.process_time()
    try:
        tree = sqlglot.parse_one(query.sql, dialect="sqlite")
        qualify(tree, schema=schema, dialect="sqlite").sql(dialect="sqlite")
    except sqlglot.errors.SqlglotError:
        return None
    return time.process_time() - start


def main() -> None:
    """Print both means and their ratio."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--count", type=int, default=2000)
    options = parser.parse_args()

    known = [query for query in read_queries(options.data) if query.database]
    sample = random.Random(1).sample(known, min(options.count, len(known)))
    printed = zip(sample, run_front(options.program, sample), strict=True)
    queries = [replace(query, sql=answer["sql"]) for query, answer in printed if "sql" in answer]
    pairs = [
        (answer["seconds"], seconds)
        for query, answer in zip(queries, run_front(options.program, queries), strict=True)
        if (seconds := sqlglot_seconds(query)) is not None
    ]
    ours, theirs = (sum(column) / len(pairs) * 1e6 for column in zip(*pairs, strict=True))
    print(f"{len(pairs)} queries of {len(sample)}, microseconds each")
    print(f"querent {ours:.1f}, sqlglot {version('sqlglot')} {theirs:.1f}: {theirs / ours:.0f}x")


if __name__ == "__main__":
    main()
