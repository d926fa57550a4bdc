"""Questions about the schema need no model, and their neighbours do."""

import pytest

TABLES = ["big_orders", "customers", "items", "orders", "products"]
ITEMS = ["order_id", "product_id", "quantity"]


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("How many tables?", [4]),
        ("how many views are there in the database", [1]),
        ("What tables do we have?", TABLES),
        ("List the table names", TABLES),
        ("What's in this database?", TABLES),
        ("Show all views", ["big_orders"]),
        ("What is in items?", ITEMS),
        ("Describe the item table", ITEMS),
        ("Which columns does main.items have?", ITEMS),
        ("columns of big orders", ["order_number"]),
    ],
)
def test_answered_from_the_schema(shop, question, values):
    answer = shop.ask(question)
    assert sorted(row[:2][-1] for row in answer["rows"]) == sorted(values)
    assert answer["answer"] and not shop.calls


@pytest.mark.parametrize(
    ("more", "question"),
    [
        ("", "How many orders?"),
        ("", "How many tables are booked?"),
        ("", "How many rows are in the orders table?"),
        ("", "Show the orders table"),
        ("", "View the total"),
        ("", "What is in order 2?"),
        ("", "Describe the largest orders"),
        ("CREATE TABLE dining_tables (seats INT)", "How many tables do we have?"),
        ("CREATE TABLE videos (view_count INT)", "How many views in total?"),
        ("CREATE TABLE fields (crop TEXT)", "Which fields do customers have?"),
    ],
)
def test_left_to_the_model(shop, more, question):
    shop.add(more)
    assert shop.ask(question, "SELECT 42")["rows"] == [[42]]


def test_naming_the_database_settles_it(shop):
    shop.add("CREATE TABLE tables (seats INT)")
    assert shop.ask("How many tables are in the database?")["rows"] == [[5]]


def test_a_cut_list_says_so(shop):
    answer = shop.ask("List the tables", words=["--max-rows", "2"])
    assert (answer["row_count"], answer["truncated"]) == (2, True)
    assert "4 tables" in answer["answer"]
