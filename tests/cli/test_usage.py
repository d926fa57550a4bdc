"""Arguments, help, exit statuses, and input that is no good."""

import os

import pytest

COMMANDS = ["ask", "sql", "schema", "health", "add", "list", "use", "refresh", "remove", "model"]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(q, command):
    assert f"\n  {command} " in q.run("--help")[0]
    out, err = q.run(command, "--help")
    assert f"Usage: querent {command}" in out and "--format" in out and not err
    assert q.run("help", command)[0] == out


def test_help_needs_no_working_settings(q):
    q.settings("nonsense: [")
    assert "max_rows (default 1000)" in q.run("help", "settings")[0]
    assert q.run("--version")[0].startswith("querent 0.")


def test_no_command_is_wrong_usage(q):
    out, err = q.run(status=2)
    assert not out and "Usage:" in err


@pytest.mark.parametrize(
    "words",
    [
        ["sql", "-d", "hr.db", "--format", "csv", "SELECT 7 AS n"],
        ["sql", "SELECT 7 AS n", "--database=hr.db", "--format=csv"],
        ["-dhr.db", "--format", "csv", "sql", "--", "SELECT 7 AS n"],
        ["sql", "-d", "hr.db", "--format", "csv", "-- a comment\nSELECT 7 AS n"],
        ["sql", "-d", "hr.db", "--format", "csv", "--comment\nSELECT 7 AS n"],
        ["sql", "-d", "hr.db", "--format", "csv", "-"],
    ],
)
def test_options_go_anywhere(q, words):
    assert q.run(*words, stdin=b"\xef\xbb\xbfSELECT 7 AS n;\r\n") == ("n\n7\n", "")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["shema"], "querent schema"),
        (["ask"], "missing"),
        (["sql", "SELECT", "1"], "quotes"),
        (["sql", "SELECT 1", "--max-row", "5"], "--max-rows"),
        (["sql", "SELECT 1", "--sql-only"], "no option --sql-only"),
        (["sql", "SELECT 1", "--role"], "needs a value"),
        (["sql", "--role", "--check", "SELECT 1"], "needs a value"),
        (["sql", "SELECT 1", "--check=no"], "takes no value"),
        (["sql", "SELECT 1", "--max-rows", "0"], "whole number"),
        (["sql", "SELECT 1", "--max-rows", "1.5"], "whole number"),
        (["sql", "SELECT 1", "--timeout", "-1"], "timeout must be"),
        (["sql", "SELECT 1", "--timeout", "nan"], "timeout must be"),
        (["sql", "SELECT 1", "--option", "max_row=1"], '"max_rows"'),
        (["sql", "SELECT 1", "--option", "url=x.db"], "one database"),
        (["sql", "SELECT 1", "--set", "department=Sales"], "no --role"),
        (["sql", "SELECT 1", "--role", "a", "--role", "b"], "twice"),
        (["sql", "SELECT 1", "--role", "a", "--set", "x=1", "--set", "x=2"], "twice"),
        (["sql", "SELECT 1", "--role", "a", "--set", "x"], "NAME=VALUE"),
        (["ask", "why?", "--effort", "huge"], "low|normal|high"),
        (["schema", "--top", "0"], "at least 1"),
        (["model", "fetch"], "pull"),
    ],
)
def test_wrong_usage(q, words, said):
    assert said in q.fails("usage", *words)


def test_an_unknown_format_is_reported_as_text(q):
    out, err = q.run("sql", "SELECT 1", "--format", "xml", status=2)
    assert not out and err.startswith("error [usage]: --format must be")


@pytest.mark.parametrize("command", [["sql", "SELECT 1"], ["ask", "How many?"], ["schema"]])
@pytest.mark.parametrize("database", ["missing.db", "missing", "sqlite:///missing.db", ""])
def test_a_missing_database_is_not_created(q, command, database):
    q.fails("not_found", *command, "-d", database)
    assert os.listdir(q.work) == ["hr.db"]


def test_a_file_that_is_no_database(q):
    (q.work / "notes.db").write_text("Dear diary, " * 200)
    assert "notes.db" in q.fails("not_a_database", "sql", "-d", "notes.db", "SELECT 1")


def test_an_unsupported_engine_is_named_without_its_password(q):
    out, err = q.run("sql", "-d", "oracle://ann:hunter2@localhost/x", "SELECT 1", status=1)
    assert not out and "[unsupported]" in err and "oracle" in err.lower() and "hunter2" not in err


@pytest.mark.parametrize(
    ("code", "question", "stdin"),
    [
        ("bad_input", "", b""),
        ("bad_input", " \n", b""),
        ("bad_input", "-", b""),
        ("bad_input", b"caf\xe9?", b""),
        ("bad_input", "-", "How many?".encode("utf-16")),
        ("limit_exceeded", "x" * 8193, b""),
        ("limit_exceeded", "-", b"why " * 250_000),
    ],
    ids=["empty", "blank", "empty-input", "latin-1", "utf-16", "long", "megabyte"],
)
def test_a_question_that_is_no_good(q, code, question, stdin):
    q.fails(code, "ask", question, stdin=stdin)


def test_a_write_is_refused_and_changes_nothing(q):
    before = (q.work / "hr.db").read_bytes()
    q.fails("read_only", "sql", "-d", "hr.db", "DELETE FROM Employee")
    assert (q.work / "hr.db").read_bytes() == before


def test_an_error_points_at_its_place(q):
    sql = "SELECT Id,\n  '日本', Nme FROM Employee"
    out, err = q.run("sql", "-d", "hr.db", sql, status=1)
    heading, excerpt, marks, hint = err.splitlines()
    assert not out and heading.startswith("error [unknown_column]: ")
    assert excerpt == "  line 2:   '日本', Nme FROM Employee"
    assert marks == " " * (excerpt.index("Nme") + 2) + "^^^"
    assert hint.startswith("hint: ") and "Name" in hint


def test_a_slow_query_times_out(q):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    q.fails("timeout", "sql", "-d", "hr.db", "--timeout", "0.2", endless)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("words", [["--help"], ["sql", "-d", "hr.db", "SELECT 1"]])
def test_a_failed_write_is_a_failure(q, words):
    with open("/dev/full", "wb") as full:
        assert "No space left" in q.run(*words, stdout=full, status=1)[1]


def test_a_closed_pipe_is_a_quiet_failure(q):
    reader, writer = os.pipe()
    os.close(reader)
    assert q.run("sql", "-d", "hr.db", "SELECT 1", stdout=writer, status=1) == ("", "")
    os.close(writer)


def test_closed_output_is_a_failure(q):
    _, err = q.run("sql", "-d", "hr.db", "SELECT 1", preexec_fn=lambda: os.close(1), status=1)
    assert "cannot write the output" in err
