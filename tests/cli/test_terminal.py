"""What a person sees, and Ctrl-C."""

import subprocess

import pytest
from terminal import Terminal, screen

ASK = ["ask", "-d", "hr.db", "--model", "openai:gpt-4o", "--effort", "low"]
HOSTILE = "\x1b]0;title\x07\x9b2J\r\u202e"


def test_the_sql_the_rows_and_the_database_are_shown(q):
    sql = "SELECT Name, Salary FROM Employee WHERE Id < 3"
    assert screen(q, "sql", "-d", "hr.db", sql) == [
        *q.json("sql", "-d", "hr.db", sql)["sql"].splitlines(),
        "",
        "Name  Salary",
        "────  ──────",
        "Ada      100",
        "Bo       200",
        "",
        "Found 2 rows. (database: hr.db)",
    ]


def test_long_text_is_shortened_but_numbers_never(q):
    sql = f"SELECT '{'x' * 99}' AS t, 1234567890123456789 AS n FROM Employee"
    lines = screen(q, "sql", "-d", "hr.db", sql, columns=50)
    assert lines.count("x" * 28 + "…  1234567890123456789") == 3
    assert any("shortened" in line for line in lines)


def test_rows_that_cannot_fit_get_a_line_for_each_value(q):
    sql = "SELECT " + ", ".join(f"Id + 1000000 AS c{i}" for i in range(9)) + " FROM Employee"
    lines = screen(q, "sql", "-d", "hr.db", sql, columns=40)
    assert "c0  1000001" in lines and "c8  1000003" in lines


@pytest.mark.parametrize("output_format", ["table", "json", "csv", "markdown"])
def test_data_cannot_steer_the_terminal(q, output_format):
    q.database("odd.db", f"""CREATE TABLE t ("{HOSTILE}"); INSERT INTO t VALUES ('{HOSTILE}')""")
    for status, words in [
        (0, ["sql", "SELECT * FROM t"]),
        (0, ["sql", "--check", f"SELECT '{HOSTILE}'"]),
        (1, ["sql", f'SELECT * FROM "{HOSTILE}"']),
        (0, ["schema"]),
    ]:
        lines = screen(q, *words, "-d", "odd.db", "--format", output_format, status=status)
        assert "\\u202e" in "".join(lines)


def test_streamed_sql_gives_way_to_the_final_sql(q, model):
    wrong = f"SELECT zzz /* {HOSTILE}" + " padding\n" * 30 + "wide " * 30 + "*/ FROM qqq"
    model.reset([wrong, "SELECT count(*) AS n FROM Employee"])
    with Terminal(q, *ASK, "How many employees?", columns=40, rows=10) as terminal:
        lines = terminal.finish()
        assert b"SELECT zzz" in terminal.received
    assert lines[0].startswith("SELECT ") and "The result is 3. (database: hr.db)" in lines
    assert not any(word in "".join(lines) for word in ("zzz", "padding", "wide"))


def test_progress_stays_out_of_a_pipe(q):
    words = ["sql", "-d", "hr.db", "--format", "csv", "SELECT 1 AS n"]
    with Terminal(q, *words, stdout=subprocess.PIPE) as terminal:
        assert terminal.finish() == [] and b"Running" in terminal.received
        assert terminal.process.communicate()[0] == b"n\n1\n"


def test_a_dumb_terminal_gets_no_escapes(q):
    q.env["TERM"] = "dumb"
    with Terminal(q, "sql", "-d", "hr.db", "SELECT NULL") as terminal:
        assert "NULL" in terminal.finish() and b"\x1b" not in terminal.received


def interrupt(terminal, once):
    terminal.wait_for(once)
    terminal.type("\x03")
    assert any("error [cancelled]" in line for line in terminal.finish(status=1))


def test_ctrl_c_stops_a_query(q):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    with Terminal(q, "sql", "-d", "hr.db", "--timeout", "999", endless) as terminal:
        interrupt(terminal, once="Running")


def test_ctrl_c_stops_the_model(q, model):
    model.reset([{"text": "SELECT 1" + " + 1" * 150, "delay": 0.2}])
    with Terminal(q, *ASK, "How many employees?") as terminal:
        interrupt(terminal, once="SELECT 1")
