"""With the PostgreSQL server that scripts/test-servers starts."""

import os
import stat
import subprocess
import time
import uuid
from decimal import Decimal
from urllib.parse import urlsplit

import pytest
from terminal import PATIENCE_SECONDS, Terminal

SERVER = urlsplit(os.environ.get("QUERENT_TEST_POSTGRES", ""))
pytestmark = pytest.mark.skipif(not SERVER.hostname, reason="see scripts/test-servers")


def psql(database, sql):
    command = ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", f"{SERVER.geturl()}/{database}", "-c", sql]
    return subprocess.check_output(command, text=True).strip()


@pytest.fixture(scope="module")
def database():
    name = f"cli_{uuid.uuid4().hex}"
    psql("postgres", f"CREATE DATABASE {name}")
    psql(
        name,
        """CREATE TABLE item (price numeric, ratio float8, tags int[], extra json, sold bool);
           INSERT INTO item
           VALUES (12345678901234567890.10, 'NaN', '{1,NULL}', E'{"a":\\n1.50}', true);
           CREATE SCHEMA other; CREATE TABLE other.thing (a int)""",
    )
    yield name
    psql("postgres", f"DROP DATABASE {name} WITH (FORCE)")


def without_password(database):
    return f"postgresql://{SERVER.username}@{SERVER.hostname}:{SERVER.port}/{database}"


def test_values_are_exact(q, database):
    price, *rest = q.rows("SELECT * FROM item", "-d", f"{SERVER.geturl()}/{database}")[0]
    assert str(price) == "12345678901234567890.10"
    assert rest == ["NaN", [1, None], {"a": Decimal("1.50")}, True]


def test_a_listing_tells_tables_of_the_same_name_apart(q, database):
    psql(
        database,
        """CREATE SCHEMA east; CREATE TABLE east.sale (id int PRIMARY KEY);
           CREATE SCHEMA west; CREATE TABLE west.sale (earlier int REFERENCES east.sale)""",
    )
    words = ("schema", "-d", f"{SERVER.geturl()}/{database}", "--format", "csv")
    assert "west.sale,earlier,integer,references east.sale.id" in q.run(*words)[0]
    assert "east.sale,id," in q.run(*words, "--top", "1")[0]


def test_add_asks_for_the_password_and_keeps_it_private(q, database):
    with Terminal(q, "add", "pg", without_password(database), "--schema", "other") as terminal:
        terminal.wait_for("Password for pg: ")
        terminal.type(SERVER.password + "\n")
        shown = "\n".join(terminal.finish())
    assert "can write" in shown and "PostgreSQL, 1 table." in shown
    assert SERVER.password not in shown + q.run("list")[0]
    assert q.rows("SELECT count(*) FROM other.thing") == [[0]]
    files = [path for path in q.home.rglob("*") if path.is_file()]
    holders = [path for path in files if SERVER.password.encode() in path.read_bytes()]
    assert [(path.name, stat.S_IMODE(path.stat().st_mode)) for path in holders] == [
        ("databases.json", 0o600)
    ]


def test_ctrl_c_at_the_password_prompt(q, database):
    with Terminal(q, "sql", "-d", without_password(database), "SELECT 1") as terminal:
        terminal.wait_for("Password for ")
        terminal.type("\x03")
        terminal.finish(status=1)
        assert terminal.echoes()


def test_a_script_is_never_asked_for_a_password(q, database):
    q.fails("login_failed", "sql", "-d", without_password(database), "SELECT 1")


def test_an_address_in_parts_with_a_role(q, database):
    q.env["PASSWORD"] = SERVER.password
    q.settings(f"""
        databases:
          pg:
            url: postgresql://
            host: {SERVER.hostname}
            port: {SERVER.port}
            database: {database}
            user: {SERVER.username}
            password: ${{PASSWORD}}
            roles: {{guest: {{rows: {{item: NOT sold}}}}}}
        """)
    count = "SELECT count(*) FROM item"
    assert q.rows(count) == [[1]]
    assert q.rows(count, "-d", f"{SERVER.geturl()}/{database}", "--role", "guest") == [[0]]


def wait_until_running(database, count):
    running = "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query ~ 'endle[s]s'"
    deadline = time.monotonic() + PATIENCE_SECONDS
    while psql(database, f"{running} AND datname = current_database()") != str(count):
        assert time.monotonic() < deadline


def test_ctrl_c_cancels_on_the_server(q, database):
    sql = "WITH RECURSIVE endless(i) AS (SELECT 1 UNION ALL SELECT i FROM endless) "
    words = ["-d", f"{SERVER.geturl()}/{database}", "--timeout", "999"]
    with Terminal(q, "sql", *words, sql + "SELECT max(i) FROM endless") as terminal:
        wait_until_running(database, 1)
        terminal.type("\x03")
        assert "error [cancelled]: cancelled" in terminal.finish(status=1)
    wait_until_running(database, 0)
