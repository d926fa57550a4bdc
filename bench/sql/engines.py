"""Whether printed SQL means on a real engine what the written SQL meant.

Usage: engines.py BUILD/bench/sql/bench_sql_front URL [--count N]
URL is sqlite:, duckdb:, or a postgresql://, mysql:// or trino:// address; nothing is written.

Runs random chains of operators, where precedence decides the result, and every keyword of the
engine as a name. Whatever the engine answers as written, it must answer the same way as printed.
"""

import argparse
import importlib
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from front import Query, run_front

DIALECTS = {
    "sqlite": "SQLite",
    "postgresql": "PostgreSQL",
    "mysql": "MySQL",
    "duckdb": "DuckDB",
    "trino": "Trino",
}
COMMON = "+,-,*,/,%,=,<>,<,>=,AND,OR,||,LIKE,NOT LIKE,BETWEEN 1 AND,NOT BETWEEN 0 AND"
OPERATORS = {
    "SQLite": "&,|,<<,>>,IS,IS NOT,IS DISTINCT FROM,GLOB,->>,==",
    "PostgreSQL": "&,|,#,<<,^,IS DISTINCT FROM,ILIKE,~",
    "MySQL": "&,|,<<,^,XOR,DIV,MOD,<=>,&&,REGEXP",
    "DuckDB": "&,|,<<,^,**,//,IS DISTINCT FROM,ILIKE,->>",
    "Trino": "IS DISTINCT FROM",
}
PREFIXES = {"SQLite": ["~"], "PostgreSQL": ["~"], "MySQL": ["~", "!", "BINARY"], "DuckDB": ["~"]}
SUFFIXES = ["IS NULL", "IS NOT NULL", "IS TRUE", "IS NOT FALSE", "IN (0, 1)", "NOT IN (TRUE)"]
VALUES = ["0", "1", "2", "3", "5", "7", "'1'", "'a\\\\''b'", "TRUE", "FALSE", "NULL"]
KEYWORDS = {
    "PostgreSQL": "SELECT word FROM pg_get_keywords()",
    "MySQL": "SELECT word FROM information_schema.keywords",
    "DuckDB": "SELECT keyword_name FROM duckdb_keywords()",
}


def open_cursor(url: str) -> Any:
    """A DB-API cursor; each driver is imported only when it is used."""
    parts = urlsplit(url)
    address = {"host": parts.hostname, "port": parts.port, "user": parts.username}
    if parts.scheme == "postgresql":
        return importlib.import_module("psycopg").connect(url, autocommit=True).cursor()
    if parts.scheme == "mysql":
        driver = importlib.import_module("pymysql")
        return driver.connect(password=parts.password, **address).cursor()
    if parts.scheme == "trino":
        return importlib.import_module("trino.dbapi").connect(**address).cursor()
    module = "sqlite3" if parts.scheme == "sqlite" else "duckdb"
    return importlib.import_module(module).connect(":memory:").cursor()


def run(cursor: Any, sql: str) -> str | None:
    """The rows as text, or None when the engine refuses."""
    try:
        cursor.execute(sql)
        return repr(cursor.fetchall())
    except Exception:  # noqa: BLE001 - every driver has its own
        return None


def expression(rng: random.Random, dialect: str, depth: int) -> str:
    """Operators strung together, with few parentheses."""
    if depth == 0:
        return rng.choice(VALUES)
    left = expression(rng, dialect, rng.randrange(depth))
    choice = rng.random()
    if choice < 0.15:
        text = f"{rng.choice(['-', 'NOT', *PREFIXES.get(dialect, [])])} {left}"
    elif choice < 0.3:
        text = f"{left} {rng.choice(SUFFIXES)}"
    else:
        operator = rng.choice(f"{COMMON},{OPERATORS[dialect]}".split(","))
        text = f"{left} {operator} {expression(rng, dialect, depth - 1)}"
    return f"({text})" if rng.random() < 0.25 else text


def keyword_queries(cursor: Any, dialect: str) -> Iterator[str]:
    """Each keyword, quoted, as a CTE, a column and a qualifier."""
    if dialect in KEYWORDS:
        cursor.execute(KEYWORDS[dialect])
        words = {row[0].lower() for row in cursor.fetchall()}
    else:  # these engines list none, so try every word that any dialect's table has
        sources = (Path(__file__).parents[2] / "src/sql/dialects").glob("*.c")
        lists = [re.split(r"\.functions", path.read_text())[0] for path in sources]
        words = set(re.findall(r"\b[a-z_]+\b", " ".join(lists)))
    quote = "`" if dialect == "MySQL" else '"'
    for word in sorted(words):
        name = f"{quote}{word}{quote}"
        yield (
            f"WITH {name} AS (SELECT 7 AS {name}) SELECT {name}, {name}.{name} + 1 FROM {name}"
            f" WHERE {name} = 7 GROUP BY {name} ORDER BY {name}"
        )


def main() -> None:
    """Print each difference, then the counts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("url")
    parser.add_argument("--count", type=int, default=10000)
    options = parser.parse_args()

    dialect = DIALECTS[urlsplit(options.url).scheme]
    cursor = open_cursor(options.url)
    rng = random.Random(1)
    texts = [f"SELECT {expression(rng, dialect, rng.randint(2, 4))}" for _ in range(options.count)]
    texts += keyword_queries(cursor, dialect)
    counts: Counter[str] = Counter()
    answers = run_front(options.program, [Query("", dialect, sql) for sql in texts])
    for sql, answer in zip(texts, answers, strict=True):
        written = run(cursor, sql)
        if written is None:
            outcome = "refused by the engine"
        elif "error" in answer:
            outcome = "refused by querent"
        else:
            outcome = "same" if run(cursor, answer["sql"]) == written else "different"
        counts[outcome] += 1
        if outcome in ("different", "refused by querent"):
            print(f"{outcome}: {sql}\n    {answer.get('sql') or answer['error']}")
    print(dialect, dict(counts))


if __name__ == "__main__":
    main()
