"""Questions in a pipe, with a scripted model."""

import socket

import pytest
from openai_double import OpenAIDouble

ASK = ["ask", "-d", "hr.db", "--model", "openai:gpt-4o"]
COUNT = "SELECT count(*) AS n FROM Employee"


def test_a_pipe_gets_only_the_result(q, model):
    model.reset([f"Here you are:\n```sql\n{COUNT};\n```"])
    assert q.run(*ASK, "How", "many", "employees?", "--format", "csv")[0] == "n\n3\n"
    assert "How many employees?" in str(model.requests[0])


def test_a_question_from_standard_input_with_a_hint(q, model):
    model.reset([COUNT])
    answer = q.json(*ASK, "-", "--hint", "staff are employees", stdin=b"How many staff?\n")
    assert (answer["status"], answer["database"], answer["rows"]) == ("answered", "hr.db", [[3]])
    assert "staff are employees" in str(model.requests[0])


def test_sql_only_can_be_piped_back(q, model):
    model.reset([COUNT])
    sql, _ = q.run(*ASK, "--sql-only", "How many employees?")
    assert q.rows("-", "-d", "hr.db", stdin=sql.encode()) == [[3]]


def test_a_database_has_its_own_model_and_the_key_comes_from_dot_env(q):
    q.settings("model: none.gguf\ndatabases:\n  hr: {url: ../work/hr.db, model: 'openai:gpt-4o'}")
    with OpenAIDouble([COUNT]) as model:
        (q.home / ".env").write_text("".join(f"{k}={v}\n" for k, v in model.env.items()))
        assert q.json("ask", "How many employees?")["rows"] == [[3]]


@pytest.mark.parametrize("words", [[*ASK, "Who is in sales?"], ["refresh", "hr.db", "--describe"]])
def test_values_can_be_kept_from_a_hosted_model(q, model, words):
    q.settings("model: openai:gpt-4o\nask:\n  share_values: false")
    model.reset([COUNT])
    q.run(*words)
    sent = str(model.requests)
    assert "Department" in sent and not any(value in sent for value in ("Ada", "Legal", "poor"))


def test_a_dead_provider(q):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        q.env["OPENAI_BASE_URL"] = f"http://127.0.0.1:{unanswered.getsockname()[1]}/v1"
        q.env["OPENAI_API_KEY"] = "sk-hunter2"
        assert "hunter2" not in q.fails("network_error", *ASK, "How many employees?")


@pytest.mark.parametrize("content", [b"", b"GGUF\x03\0\0\0" + b"\xff" * 64, b"<html>" * 100])
def test_a_damaged_model(q, content):
    (q.work / "model.gguf").write_bytes(content)
    words = ["ask", "-d", "hr.db", "--model", "model.gguf", "How many employees?"]
    assert "model.gguf" in q.fails("bad_model", *words)
    out, err = q.run(*words, status=1)
    assert not out and len(err.splitlines()) == 2


def test_a_missing_model(q):
    assert "none.gguf" in q.fails("not_found", "ask", "-d", "hr.db", "--model", "none.gguf", "Why?")
