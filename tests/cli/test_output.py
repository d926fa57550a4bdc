"""What a pipe receives, in each format."""

import csv
import io
from decimal import Decimal

import pytest


def show(q, sql, output_format):
    out, err = q.run("sql", "-d", "hr.db", "--format", output_format, sql)
    assert not err
    return out


def test_the_answer_object(q):
    answer = q.json("sql", "-d", "hr.db", "SELECT count(*) AS n FROM Employee")
    expected = {
        "status": "answered",
        "database": "hr.db",
        "columns": [{"name": "n", "type": "integer"}],
        "rows": [[3]],
        "row_count": 1,
        "truncated": False,
        "answer": "The result is 3.",
        "chart": None,
        "warnings": [],
        "error_code": None,
        "error": None,
        "hint": None,
    }
    assert {key: answer[key] for key in expected} == expected
    assert "Employee" in answer["sql"] and answer["timings_ms"]["run"] >= 0


def test_values_are_exact_in_json(q):
    sql = "SELECT 9223372036854775807 a, 0.1 a, 9e999, NULL, '', x'00ff', '7', 'a' || char(0, 155)"
    answer = q.json("sql", "-d", "hr.db", sql)
    assert answer["rows"] == [
        [2**63 - 1, Decimal("0.1"), "Infinity", None, "", "\\x00ff", "7", "a\0\x9b"]
    ]
    assert [column["name"] for column in answer["columns"][:2]] == ["a", "a"]
    assert "\x9b" not in show(q, sql, "json")


@pytest.mark.parametrize(
    ("sql", "sentence"),
    [
        ("SELECT Name FROM Employee WHERE Id = 1", 'The result is "Ada".'),
        ("SELECT Id, Name FROM Employee WHERE Id = 1", "Found 1 row."),
        ("SELECT Name FROM Employee WHERE Id < 3", "Found 2 rows."),
        ("SELECT Name FROM Employee WHERE Id = 9", "Nothing matched."),
        ("SELECT Name FROM Employee", "These are only the first 2 rows; there are more."),
        (
            "SELECT sum(Id) FROM Employee WHERE Id = 9",
            "The result is NULL: nothing matched, or the value is missing.",
        ),
    ],
)
def test_the_sentence_says_what_the_rows_show(q, sql, sentence):
    assert q.json("sql", "-d", "hr.db", "--max-rows", "2", sql)["answer"] == sentence


def test_a_table_is_aligned_for_wide_characters(q):
    sql = "SELECT '日本語' AS word, 5 AS n, NULL AS x UNION ALL SELECT 'é' || char(27), 1234, 'ok'"
    assert show(q, sql, "table").splitlines() == [
        "word       n  x",
        "------  ----  ----",
        "日本語     5  NULL",
        "é\\x1b   1234  ok",
    ]


def test_a_pipe_gets_long_values_whole(q):
    assert "x" * 5000 in show(q, f"SELECT '{'x' * 5000}' AS a, 1 AS b", "table")


def test_csv_keeps_null_apart_from_empty_text(q):
    assert show(q, "SELECT NULL a, '' b, 'x' c", "csv") == 'a,b,c\n,"",x\n'


def test_csv_reads_back(q):
    sql = """SELECT 'a,"b"' "x,y", 'two' || char(10) || 'lines' z, -5 n, '-5' t, ' pad ' p"""
    assert list(csv.reader(io.StringIO(show(q, sql, "csv")))) == [
        ["x,y", "z", "n", "t", "p"],
        ['a,"b"', "two\nlines", "-5", "-5", " pad "],
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1 555", "-1+2", "@SUM(A1)", " =1", "\t=1"])
def test_csv_text_is_never_a_formula(q, text):
    out = show(q, f"""SELECT '{text}' AS "{text}" """, "csv")
    assert list(csv.reader(io.StringIO(out))) == [["'" + text]] * 2


def test_markdown_values_are_not_markup(q):
    sql = "SELECT 'a|b <i> [x](y) *R&B* &lt;' || char(10) first_name, 2 n, NULL z"
    assert show(q, sql, "markdown").splitlines() == [
        "| first_name | n | z |",
        "| --- | ---: | --- |",
        r"| a\|b \<i> \[x](y) \*R&B\* \&lt;<br> | 2 | *NULL* |",
    ]


def test_a_cut_is_reported_on_standard_error(q):
    words = ["sql", "-d", "hr.db", "--format", "csv", "SELECT Id FROM Employee", "--max-rows"]
    out, err = q.run(*words, "2")
    assert out == "Id\n1\n2\n" and "cut" in err and "--max-rows" in err
    assert q.run(*words, "3") == ("Id\n1\n2\n3\n", "")


def test_warnings_stay_out_of_the_result(q):
    sql = "SELECT Id FROM Employee WHERE Name = NULL"
    out, err = q.run("sql", "-d", "hr.db", "--format", "csv", sql)
    assert out == "Id\n" and err.startswith("warning: ")


def test_check_prints_the_query_without_running_it(q):
    overflow = "SELECT abs(-9223372036854775807 - Id) FROM Employee"
    assert q.run("sql", "-d", "hr.db", "--check", overflow)[0].startswith("SELECT ")
    q.fails("query_failed", "sql", "-d", "hr.db", overflow)
    q.fails("unknown_table", "sql", "-d", "hr.db", "--check", "SELECT * FROM Nowhere")


def test_schema(q):
    tables = {table["name"]: table for table in q.json("schema", "-d", "hr.db")["tables"]}
    assert sorted(tables) == ["Employee", "Payroll", "Review"]
    assert tables["Review"]["schema"] == "main"
    assert tables["Review"]["columns"][1]["references"]["table"] == "Employee"
    out, _ = q.run("schema", "-d", "hr.db", "--format", "csv")
    assert "Review,EmployeeId,INTEGER,references Employee.Id\n" in out


def test_schema_for_a_question(q):
    words = ["--for", "total payroll amount", "--top", "1", "--option", "embedder=none"]
    assert [table["name"] for table in q.json("schema", "-d", "hr.db", *words)["tables"]] == [
        "Payroll"
    ]
