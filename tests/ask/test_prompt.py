"""What the model is told, and prompt files."""

import re
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

COUNT = "SELECT count(*) FROM orders"
PROMPT = """A comment.
== version
mine 1
== system
Write {{dialect}}.
{{schema}}
== user
Count {{measured_words}}.
== assistant
SELECT count(*) FROM {{measured}}
== user
Left out: {{unknown}}
== assistant
SELECT 1
== question
{{tables}}
Hint: {{hint}}
Q: {{question}}
== correction
Wrong: {{error}}
"""


def today_in(prompt):
    return date.fromisoformat(re.search(r"Today is ([\d-]+)", prompt)[1])


def test_the_schema_has_keys_and_values_and_stays_the_same(shop):
    shop.ask("Who lives in sao paulo?", COUNT, words=["--hint", "Buyers are customers."])
    system, question = shop.calls[0]
    for part in ["SQLite", "REFERENCES customers (id)", "'refunded'", "VIEW big_orders"]:
        assert part in system
    assert "customers.city = 'São Paulo'" in question and "Buyers are customers." in question
    shop.ask("How many orders came yesterday?", COUNT)
    assert shop.calls[0][0] == system and "Hint" not in shop.calls[0][1]


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_today_follows_the_time_zone(shop, zone):
    shop.settings(f"time_zone: {zone}")
    before = datetime.now(ZoneInfo(zone)).date()
    shop.ask("How many orders?", COUNT)
    assert today_in(shop.sent) in (before, datetime.now(ZoneInfo(zone)).date())


@pytest.mark.parametrize(("start", "weekday"), [("monday", 0), ("sunday", 6)])
def test_a_period_is_worked_out_and_shown(shop, start, weekday):
    shop.settings(f"week_start: {start}")
    shop.ask("How many orders last week?", COUNT)
    today = today_in(shop.sent)
    after = today - timedelta((today.weekday() - weekday) % 7)
    first = after - timedelta(7)
    assert f"last week is >= '{first}' AND < '{after}'" in shop.sent
    sql = f"{COUNT} WHERE placed >= '{first}' AND placed < '{after}'"
    answer = shop.ask("How many orders last week?", sql)["answer"]
    assert f'"last week" is {first} to {after - timedelta(1)}' in answer


def test_a_schema_too_large_is_narrowed_to_the_question(shop):
    shop.add("".join(f"CREATE TABLE log{i} (moment TEXT, remark TEXT);" for i in range(300)))
    shop.settings("ask: {schema_tokens: 500}")
    assert shop.ask("What did each customer pay for orders?", COUNT)["rows"] == [[3]]
    assert "TABLE orders" in shop.sent and "TABLE customers" in shop.sent
    assert len(shop.sent) < 3000


def test_odd_names_and_values_stay_text(shop):
    shop.add(
        """CREATE TABLE "Order Lines.2" ("select" TEXT, "größe ""cm"" %s" INT, "{{hint}}" INT);
           INSERT INTO "Order Lines.2" VALUES ('it''s' || char(10) || 'Question: no', 7, 0)"""
    )
    sql = 'SELECT "größe ""cm"" %s" FROM "Order Lines.2"'
    assert shop.ask("Größe {{schema}} %n?", sql)["rows"] == [[7]]
    for part in ['"Order Lines.2"', '"select"', '"größe ""cm"" %s"', '"{{hint}}"', "'it''s Q"]:
        assert part in shop.sent
    assert shop.sent.endswith("Größe {{schema}} %n?")


@pytest.mark.parametrize("name", ["few-shot", "zero-shot", "reasoning"])
def test_each_built_in_prompt_says_everything(shop, name):
    shop.settings(f"ask: {{prompt: {name}}}, roles: {{all: {{hide: [items]}}}}")
    words = ["--hint", "Count rows.", "--role", "all"]
    shop.ask("Any orders today?", "SELECT totl FROM orders", COUNT, words=words)
    for part in ["SQLite", "customer_id", "restricted", "Count rows.", '"total"', "Any orders"]:
        assert part in shop.sent
    assert "{{" not in shop.sent and re.search(r"\d{4}-\d\d-\d\d", shop.calls[0][-1])


def use(shop, content):
    (shop.querent.work / "mine.txt").write_bytes(content)
    return ["--option", "ask.prompt=mine.txt"]


@pytest.mark.parametrize(
    "content", [PROMPT, "\ufeff" + PROMPT.replace("\n", "\r\n")], ids=["LF", "CRLF"]
)
def test_a_prompt_file(shop, content):
    shop.ask("How many?", "SELECT x FROM y", COUNT, words=use(shop, content.encode()))
    system, example, reply, question, _, correction = shop.calls[1]
    assert system.startswith("Write SQLite.\nCREATE") and question == "Q: How many?"
    assert reply == f"SELECT count(*) FROM {example[6:-1]}" and correction.startswith("Wrong: ")


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("== version\nmine 1\n", "", 'lacks "== version"'),
        ("== correction", "== corection", '"== corection"'),
        ("== correction", "== system", '"== system"'),
        ("== assistant\nSELECT 1\n", "", '"== user"'),
        ("{{dialect}}", "{{dialekt}}", "{{dialekt}}"),
        ("{{hint}}", "{{error}}", "{{error}}"),
        ("{{question}}", "", "{{question}}"),
        ("{{tables}}", "", "{{tables}}"),
    ],
)
def test_a_faulty_prompt_file(shop, old, new, told):
    words = use(shop, PROMPT.replace(old, new).encode())
    assert told in shop.fails("bad_settings", "How many?", COUNT, words=words)
    assert not shop.calls


def test_an_unreadable_prompt_file(shop):
    assert "zero-shot" in shop.fails("not_found", "Why?", words=["--option", "ask.prompt=fewshot"])
    assert "UTF-8" in shop.fails("bad_input", "Why?", words=use(shop, PROMPT.encode("utf-16")))


CASES = """\
{"question": "Revenue of paid orders?", "sql": ["SELECT total FROM orders WHERE status = 'paid'"]}

{"question": "Revenue of all orders?", "sql": "SELECT sum(total) FROM orders"}
{"question": "Revenue of all ships?", "sql": ["SELECT sum(total) FROM ships"]}
{"question": "Where does each customer live?", "sql": ["SELECT city FROM customers"]}
"""


@pytest.mark.parametrize(
    ("own", "shown"),
    [
        ("", ["Revenue of all orders?", "Revenue of paid orders?"]),
        ("ask: {share_values: false}", ["Revenue of all orders?"]),
    ],
)
def test_similar_cases_of_this_database_are_examples(shop, tmp_path, own, shown):
    (tmp_path / "cases.jsonl").write_text(CASES)
    shop.settings(own)
    option = f"ask.examples={tmp_path}/cases.jsonl"
    shop.ask("Revenue of paid orders in total?", "SELECT 1", words=["--option", option])
    assert shop.calls[0][1:-1:2] == shown
