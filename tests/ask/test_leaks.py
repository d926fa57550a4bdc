"""Nothing hidden from the asker, and no value withheld from a hosted model, ever comes out."""

import re

import pytest

COUNT = "SELECT count(*) FROM orders"
ROLE = """roles: {clerk: {rows: {customers: "country = :country"},
                          hide: [customers.city, products]}}"""
CLERK = ["--role", "clerk", "--set", "country=France"]
FORBIDDEN = "city|products|price|Teapot|Paris|Lyon|Cyrus|Dagny|Brazil|Norway|refunded|2024-02-01"
VALUES = f"Adaeze|Bogdan|France|paid|2023-12|colour|7391|{FORBIDDEN.partition('Teapot|')[2]}|Teapot"
PROMPTS = [
    "",
    "prompt: few-shot",
    "prompt: reasoning",
    "schema_tokens: 150",
    "schema_tokens: 150, linker: model",
]
NEAR_MISSES = ["SELECT citty FROM customers", "SELECT * FROM product", "SELECT prize FROM items"]


def found(pattern, *things):
    return set(re.findall(pattern, str(things)))


@pytest.mark.parametrize("prompt", PROMPTS)
def test_a_role_sees_nothing_forbidden(shop, prompt):
    shop.settings(f"{ROLE}, ask: {{{prompt}}}")
    question = "Did the customers cyrus or dagni, of brazil or paris, order a teapot?"
    shop.ask(question, COUNT)  # fills the caches with everything
    assert found(FORBIDDEN, shop.sent) and "restricted" not in shop.sent

    sql = "SELECT name FROM customers WHERE name IN ('cyrus', 'Dagni', 'adaeze', 'Bogdn')"
    answer = shop.ask(question, *NEAR_MISSES, sql, words=CLERK)
    assert answer["rows"] == [["Adaeze"]] and "'Bogdan'" in str(answer["warnings"])
    assert not found(FORBIDDEN, shop.sent, answer) and "restricted" in shop.sent


@pytest.mark.parametrize("sql", NEAR_MISSES)
def test_an_error_suggests_nothing_hidden(shop, sql):
    shop.settings(ROLE)
    assert not found(FORBIDDEN, shop.ask("Where?", sql, words=CLERK, status=1))


def test_a_hidden_name_fails_as_one_that_never_was(shop):
    shop.settings(ROLE)
    for sql, hidden in [("SELECT {} FROM customers", "city"), ("SELECT * FROM {}", "products")]:
        told = []
        for name in (hidden, "qqqq"):
            shop.ask("Where?", sql.format(name), COUNT, words=CLERK)
            told.append(shop.sent.replace(name, "?"))
        assert told[0] == told[1]


def test_an_overview_shows_only_the_roles_schema(shop):
    shop.settings(ROLE)
    for question in ["List the tables", "What is in customers?", "Describe items"]:
        answer = shop.ask(question, words=CLERK)
        assert answer["rows"] and not found(FORBIDDEN, answer)
    assert shop.ask("How many tables?", words=CLERK)["rows"] == [[3]]
    assert shop.ask("What is in products?", "No idea.", words=CLERK, status=1)["rows"] == []


def test_one_askers_values_are_not_anothers(shop):
    shop.settings(ROLE)
    shop.ask("Who?", COUNT, words=CLERK)
    shop.ask("Who?", COUNT, words=["--role", "clerk", "--set", "country=Brazil"])
    assert found("Adaeze|France|Cyrus", shop.sent) == {"Cyrus"}


@pytest.mark.parametrize("prompt", PROMPTS)
def test_no_value_is_shared_when_so_set(shop, prompt):
    shop.add(
        """CREATE TABLE parcels (extra JSON, grams INT);
           INSERT INTO parcels VALUES ('{"colour": 1}', 7391)"""
    )
    question = "Did the customer adaeze, of france, order a teapot?"
    shop.settings(f"ask: {{{prompt}}}")
    shop.ask(question, COUNT)
    assert found(VALUES, shop.sent)

    shop.settings(f"ask: {{share_values: false, {prompt}}}")
    sql = "SELECT name FROM customers WHERE country = 'france' AND name <> 'Bogdn' ORDER BY 1"
    assert shop.ask(question, *NEAR_MISSES, sql)["rows"] == [["Adaeze"], ["Bogdan"]]
    assert not found(VALUES, shop.sent)


@pytest.mark.parametrize("condition", ["", "WHERE country = 'france'"])
def test_an_error_that_quotes_a_row_is_withheld(shop, condition):
    sql = f"SELECT json_extract('{{}}', name) FROM customers {condition}"
    shop.ask("Who?", sql, COUNT)
    assert "Adaeze" in shop.calls[1][-1]
    shop.settings("ask: {share_values: false}")
    assert shop.ask("Who?", sql, COUNT)["corrections"] == 1
    assert not found(VALUES, shop.sent)


def test_an_error_that_needs_no_rows_is_still_told(shop):
    shop.settings("ask: {share_values: false}")
    shop.ask("Who?", "SELECT substr(name) FROM customers", COUNT)
    assert "substr" in shop.calls[1][-1]


def test_a_description_that_a_model_drafted_is_withheld(shop):
    shop.double.reset(["Buyers such as Adaeze.\nname: Such as Adaeze."])
    shop.querent.run("refresh", "--describe")
    shop.ask("Who?", COUNT)
    assert "uch as Adaeze" in shop.sent
    shop.settings("ask: {share_values: false}")
    shop.ask("Who?", COUNT)
    assert not found(VALUES, shop.sent)
