"""From a reply to an answer: corrections, refusals, declines and repairs."""

import pytest

COUNT = "SELECT count(*) FROM orders"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"


def test_a_talkative_reply(shop):
    reply = f"<think>SELECT 1?</think>Sure:\n```sql\n{COUNT};\n```\nIt counts `SELECT *`."
    answer = shop.ask("How many orders?", reply)
    assert (answer["rows"], answer["sql"], answer["corrections"]) == ([[3]], COUNT, 0)
    assert (answer["database"], answer["model"]) == ("shop", "openai:gpt-4o")


@pytest.mark.parametrize(
    "cut", [{"finish": "length"}, {"finish": "content_filter"}, {"end": "close"}]
)
def test_a_cut_off_reply_is_never_run(shop, cut):
    shop.fails("reply_cut_off", "How many large orders?", {"text": COUNT} | cut)


def test_a_cut_off_correction_is_never_run(shop):
    shop.fails("reply_cut_off", "How many?", "SELECT x FROM y", {"text": COUNT, "finish": "length"})


@pytest.mark.parametrize(
    ("mistake", "told"),
    [
        ("SELECT totl FROM orders", '"total"'),
        ("SELECT count(*) FROM ordrs", '"orders"'),
        ("SELECT count(*) FROM orders WHERE", "failed"),
        ("SELECT load_extension('x')", "load_extension"),
        ("SELECT abs(-9223372036854775807 - id) FROM orders", "overflow"),
        (f"{COUNT}; SELECT 2", "statement"),
    ],
)
def test_an_error_goes_back_to_the_model(shop, mistake, told):
    answer = shop.ask("How many orders?", f"<think>Hmm.</think>{mistake}", COUNT)
    assert (answer["rows"], answer["corrections"], answer["error"]) == ([[3]], 1, None)
    first, second = shop.calls
    assert second[:-1] == [*first, mistake] and told in second[-1]


def test_an_empty_reply_is_asked_for_again(shop):
    assert shop.ask("How many orders?", "", COUNT)["rows"] == [[3]]
    assert all(shop.calls[1])


@pytest.mark.parametrize(("setting", "calls"), [("", 4), ("ask: {corrections: 0}", 1)])
def test_corrections_are_limited(shop, setting, calls):
    shop.settings(setting)
    answer = shop.ask("How many?", *[f"SELECT x{i} FROM orders" for i in range(9)], status=1)
    assert (answer["error_code"], len(shop.calls)) == ("unknown_column", calls)
    assert answer["sql"][slice(*answer["error_span"])] == f"x{calls - 1}"


@pytest.mark.parametrize("write", ["DELETE FROM orders", f"{COUNT}; DROP TABLE items"])
def test_a_write_is_refused_and_not_reworded(shop, write):
    before = (shop.querent.work / "shop.db").read_bytes()
    shop.fails("read_only", "Tidy up the orders", f"```sql\n{write}\n```", COUNT)
    assert len(shop.calls) == 1 and (shop.querent.work / "shop.db").read_bytes() == before


@pytest.mark.parametrize("before", [[], ["SELECT weather FROM orders"]])
def test_a_decline_is_passed_on(shop, before):
    words = "The tables say nothing about the weather."
    answer = shop.ask("Will it rain?", *before, f"<think>No.</think> {words}", COUNT, status=1)
    assert (answer["status"], answer["answer"], answer["rows"]) == ("declined", words, [])


def test_sql_only_corrects_but_runs_nothing(shop):
    answer = shop.ask("Count up", "SELECT x FROM orders", ENDLESS, words=["--sql-only"])
    assert (answer["rows"], answer["corrections"]) == ([], 1) and "RECURSIVE" in answer["sql"]


def test_a_slow_query_and_a_slow_model_time_out(shop):
    shop.fails("timeout", "Count up", ENDLESS, words=["--timeout", "2"])
    assert len(shop.calls) == 1
    shop.settings("ask: {model_timeout: 0.2}")
    assert "ask.model_timeout" in shop.fails("timeout", "How many?", {"text": COUNT, "delay": 1})


def test_repair_spares_a_correction_unless_it_is_off(shop):
    sql = "SELECT count(*) FROM orders WHERE YEAR(placed) = 2024 AND status = 'PAID'"
    answer = shop.ask("How many paid orders in 2024?", sql)
    assert (answer["rows"], answer["corrections"]) == ([[1]], 0) and "'paid'" in answer["sql"]
    shop.settings("ask: {repair: false}")
    shop.fails("function_not_allowed", "How many paid orders in 2024?", sql)


def test_an_absent_value_matches_nothing(shop):
    answer = shop.ask("Who is in Frence?", "SELECT name FROM customers WHERE country = 'Frence'")
    assert (answer["rows"], answer["answer"], len(shop.calls)) == ([], "Nothing matched.", 1)
    assert "'Frence'" in answer["warnings"][0] and "'France'" in answer["warnings"][0]


def test_high_effort_votes_on_a_suspect_reply_only(shop):
    high = ["--effort", "high"]
    assert shop.ask("How many orders?", f"{COUNT} WHERE id < 0", COUNT, words=high)["rows"] == [[3]]
    shop.ask("How many orders?", COUNT, words=high)
    assert len(shop.calls) == 1


@pytest.mark.parametrize(
    ("code", "question", "hint"),
    [
        ("bad_input", " \n", "x"),
        ("bad_input", b"caf\xe9", "x"),
        ("bad_input", "Why?", b"caf\xe9"),
        ("limit_exceeded", "x" * 8193, "x"),
        ("limit_exceeded", "Why?", "x" * 8193),
    ],
    ids=["empty", "Latin-1", "Latin-1 hint", "long", "long hint"],
)
def test_bad_input_never_reaches_the_model(shop, code, question, hint):
    shop.fails(code, question, COUNT, words=["--hint", hint])
    assert not shop.calls


def test_a_database_without_tables(shop):
    shop.querent.database("empty.db", "CREATE TABLE t (a); DROP TABLE t")
    shop.fails("unknown_table", "How many orders?", COUNT, words=["-d", "empty.db"])
