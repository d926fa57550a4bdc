"""How many public queries the front end accepts, and whether Spider's keep their rows.

Usage: corpus.py BUILD/bench/sql/bench_sql_front DATA [--no-rows]

A refused query counts against us unless SQLite itself refuses it on the same schema.
"""

import argparse
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

from front import Query, connect, read_queries, run_front


def is_valid(query: Query) -> bool:
    """Whether SQLite takes the query; one that cannot be tried is presumed valid."""
    if not query.database:
        return True
    with closing(connect(query.database)) as connection:
        try:
            connection.execute(f"EXPLAIN {query.sql}")
        except sqlite3.Error:
            return False
    return True


def same_rows(database: Path, written: str, printed: str) -> bool:
    """Whether both texts give the same rows in the same order."""
    with closing(connect(database)) as connection:
        return connection.execute(written).fetchall() == connection.execute(printed).fetchall()


def main() -> None:
    """Print each failure, then the counts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--no-rows", action="store_true")
    options = parser.parse_args()

    queries = read_queries(options.data)
    counts: Counter[str] = Counter()
    compared: dict[tuple[Path, str], bool] = {}
    for query, answer in zip(queries, run_front(options.program, queries), strict=True):
        if "error" in answer and not is_valid(query):
            counts["invalid"] += 1
            continue
        counts["valid"] += 1
        counts["with a schema"] += query.database is not None
        if "error" in answer:
            counts[f"refused by {answer['stage']}"] += 1
            print(f"{query.group}: {answer['error']}\n    {' '.join(query.sql.split())}")
            continue
        counts["accepted"] += 1
        if query.database and query.group.startswith("spider") and not options.no_rows:
            key = (query.database, query.sql)
            if key not in compared:
                compared[key] = same_rows(query.database, query.sql, answer["sql"])
            counts["same rows" if compared[key] else "different rows"] += 1
            if not compared[key]:
                print(f"different rows:\n    {query.sql}\n    {answer['sql']}")
    for name, count in counts.items():
        print(f"{count:6} {name}")
    print(f"{counts['accepted'] / counts['valid']:.2%} of valid queries accepted")


if __name__ == "__main__":
    main()
