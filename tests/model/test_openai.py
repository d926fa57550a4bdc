"""The OpenAI provider, against a double that enforces the service's rules."""

import json
from email.utils import formatdate
from time import time

import pytest
from openai_double import KEY, MODELS, OpenAIDouble

SQL = "SELECT name FROM città WHERE note = '😀'"
SOON = {"retry-after-ms": 1}


@pytest.fixture
def ask(probe, openai):
    def ask(*script, model="gpt-4o", **request):
        openai.reset(script)
        return probe("generate", f"openai:{model}", texts=["Which?"], **request)["replies"][0]

    return ask


@pytest.fixture
def fails(probe, openai):
    def fails(*script, code="provider_error", model="gpt-4o", **request):
        openai.reset(script)
        return probe.fails(code, "generate", f"openai:{model}", texts=["Which?"], **request)

    return fails


def events(*values, newline="\n"):
    return {"raw": "".join(f"data: {value}{newline}{newline}" for value in values)}


def delta(content, finish=None):
    return json.dumps({"choices": [{"delta": {"content": content}, "finish_reason": finish}]})


def test_a_reply_streams_and_is_counted(probe, openai):
    openai.reset([{"text": SQL, "cached": 2}])
    report = probe("generate", "openai:gpt-4o", texts=["Which?"])
    assert report["replies"] == [{"text": SQL, "cut_off": False, "tokens": [3, 2, 10]}]
    assert len(report["pieces"]) == 10 and "".join(report["pieces"]) == SQL
    assert openai.requests == [
        {
            "model": "gpt-4o",
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": "Which?"},
            ],
            "max_completion_tokens": 64,
            "temperature": 0,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
    ]


@pytest.mark.parametrize("model", MODELS)
def test_every_kind_of_model_answers_and_is_learnt_once(probe, openai, model):
    openai.reset([SQL])
    report = probe("generate", f"openai:{model}", texts=["first", "second"])
    assert [(reply["text"], reply["cut_off"]) for reply in report["replies"]] == [(SQL, False)] * 2
    assert "".join(report["pieces"]) == SQL * 2
    [second] = [json.dumps(request) for request in openai.requests if "second" in str(request)]
    assert "Be brief." in second


def test_thinking_in_the_text_gets_room_too(ask):
    text = f"<think>{'hm ' * 200}</think>{SQL}"
    assert ask(text)["text"] == text


@pytest.mark.parametrize("model", ["gpt-4o", "old-server", "lax-server", "no-stream", "gpt-5"])
def test_a_reply_at_its_limit_is_cut_off(ask, model):
    assert ask({"text": "SELECT 1 " * 200, "thinking": 16400 * (model == "gpt-5")}, model=model)[
        "cut_off"
    ]


@pytest.mark.parametrize(
    "reply",
    [
        {"text": "SELECT 1", "finish": "content_filter"},
        {"text": "SELECT 1", "end": "drop"},
        {"text": "SELECT 1", "end": "close"},
        {"raw": events(delta("SELECT 1"))["raw"] + 'data: {"choi'},
        events(delta("SELECT 1", "length"), delta("", "stop"), "[DONE]"),
    ],
)
def test_a_reply_that_ends_early_is_cut_off(ask, reply):
    assert ask(reply) | {"tokens": 0} == {"text": "SELECT 1", "cut_off": True, "tokens": 0}


@pytest.mark.parametrize(
    "reply",
    [
        events(delta("SELECT 1"), "[DONE]", newline="\r\n"),
        events(delta("SELECT 1", "stop")),
        events(delta([{"type": "thinking"}, {"type": "text", "text": "SELECT 1"}], "eos")),
        {"raw": f": waiting\n\nevent: message\ndata:{delta('SELECT 1')}\n\n: on\n\ndata: [DONE]"},
        {"raw": f"data: {delta('SELECT 1', 'stop')}\n"},
        {"raw": '\n\n{\n\t"choices": [{"message":\n{"content": "SELECT 1"}}]\n}\n'},
    ],
)
def test_other_spellings_of_a_whole_reply(ask, reply):
    assert ask(reply) == {"text": "SELECT 1", "cut_off": False, "tokens": [0, 0, 0]}


def test_a_nul_hides_nothing(ask):
    assert ask("SELECT 1\0 WHERE 0")["text"] == "SELECT 1\ufffd WHERE 0"


@pytest.mark.parametrize(
    "failure",
    [
        *({"status": status, "headers": SOON} for status in (408, 409, 429, 500, 529)),
        {"status": 400, "headers": SOON | {"x-should-retry": "true"}},
        {"status": 503, "headers": {"Retry-After": "0.001"}},
    ],
)
def test_passing_failures_are_tried_twice_more(ask, fails, openai, failure):
    assert ask(failure, failure, SQL)["text"] == SQL
    assert f"HTTP {failure['status']}" in fails(failure)
    assert len(openai.requests) == 3


@pytest.mark.parametrize(
    "failure",
    [
        {"status": 400},
        {"status": 500, "headers": {"x-should-retry": "false"}},
        {"status": 429, "headers": {"Retry-After": 121}},
        {"status": 429, "headers": {"Retry-After": formatdate(time() + 9999, usegmt=True)}},
        {"status": 429, "body": {"error": {"type": "insufficient_quota", "message": "Pay"}}},
    ],
)
def test_lasting_failures_are_not(fails, openai, failure):
    fails(failure, SQL)
    assert len(openai.requests) == 1


def test_a_stream_that_drops_before_any_text_is_tried_again(ask):
    assert ask({"end": "drop"}, SQL)["text"] == SQL


@pytest.mark.parametrize(
    "reply",
    [
        {"status": 400, "body": {"error": {"message": "No luck"}}},
        {"status": 400, "body": [{"error": {"message": "No luck"}}]},
        {"status": 402, "body": {"error": "No luck"}},
        {"status": 404, "body": "No\nluck"},
        {"text": "SELECT", "error": {"message": "No luck"}},
        {"text": "SELECT", "error": "No\x1bluck"},
        {"raw": '{"error": "No luck"}'},
        {"raw": '{"choices": [{"message": {"content": null, "refusal": "No luck"}}]}'},
    ],
)
def test_every_shape_of_error_gives_its_words(fails, reply):
    assert ": No luck |" in fails(reply)


@pytest.mark.parametrize("body", ["", "<html>Sign in</html>", "{}", '{"choices": [', "data: {\n\n"])
def test_something_else_is_no_reply(fails, body):
    assert "OPENAI_BASE_URL" in fails({"raw": body})


def test_a_server_that_quotes_the_request_teaches_only_what_it_objects_to(ask, openai):
    detail = [{"loc": ["body", "stream_options"], "msg": "Extra inputs", "input": {"stream": True}}]
    ask({"status": 422, "body": {"detail": detail}}, SQL)
    assert openai.requests[0].keys() - openai.requests[1].keys() == {"stream_options"}


def test_a_wrong_key_is_not_repeated_back(probe, fails):
    probe.env["OPENAI_API_KEY"] = "sk-wrong-secret"
    words = fails(SQL)
    assert "OPENAI_API_KEY" in words and "secret" not in words


def test_what_is_missing_is_named(probe, fails):
    assert "gpt-9` does not exist" in fails(model="gpt-9")
    assert "openai:gpt" in fails(code="usage", model="")
    probe.env["OPENAI_BASE_URL"] = "localhost/v1"
    assert "http://" in fails(code="bad_settings")
    del probe.env["OPENAI_BASE_URL"], probe.env["OPENAI_API_KEY"]
    assert "OPENAI_API_KEY" in probe.fails("bad_settings", "generate", "openai:gpt-4o", texts=[])


@pytest.mark.parametrize("ending", ["/", "?api-version=1"])
def test_the_address_and_key_may_be_untidy(probe, ask, ending):
    probe.env["OPENAI_BASE_URL"] += ending
    probe.env["OPENAI_API_KEY"] = f"{KEY}\n"
    assert ask(SQL)["text"] == SQL


def test_a_dead_server_is_a_network_error(probe, fails):
    with OpenAIDouble() as gone:
        probe.env |= gone.env
    assert "cannot reach openai:gpt-4o" in fails(code="network_error")


def test_a_deadline_ends_a_slow_reply(fails):
    fails({"text": SQL, "delay": 600}, code="timeout", timeout_ms=100)
