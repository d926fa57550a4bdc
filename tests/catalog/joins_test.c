/* joins_test.c: which joins are inferred, and which are too doubtful. */
#include "fixture.h"

static const char *inferred(void **state, const char *sql)
{
    fixture *f = *state;
    execute(f, sql);
    read_schema(f);
    qr_strings joins = {0};
    QR_EACH (table, f->schema.tables)
        QR_EACH (key, table->foreign_keys)
            if (key->inferred)
                QR_PUSH(&f->arena, joins,
                        qr_format(&f->arena, "%s.%s>%s.%s", table->name, key->columns.items[0],
                                  key->parent_table, key->parent_columns.items[0]));
    return qr_join(&f->arena, joins, " ");
}

static void a_parents_name_and_key_join(void **state)
{
    assert_string_equal(inferred(state, "CREATE TABLE addresses (id INTEGER PRIMARY KEY);"
                                        "CREATE TABLE dim_city (CityID INTEGER PRIMARY KEY);"
                                        "CREATE TABLE orders (id INTEGER PRIMARY KEY, city_id INT,"
                                        "  billing_address_id INT)"),
                        "orders.city_id>dim_city.CityID orders.billing_address_id>addresses.id");
}

static void the_name_of_one_key_joins(void **state)
{
    assert_string_equal(inferred(state, "CREATE TABLE student (StuID INTEGER PRIMARY KEY);"
                                        "CREATE TABLE visit (StuID INT, day TEXT)"),
                        "visit.StuID>student.StuID");
}

static void tables_without_any_keys_join(void **state)
{
    assert_string_equal(inferred(state, "CREATE TABLE customer (custkey INT, name TEXT);"
                                        "CREATE TABLE lineitem (orderkey INT, quantity INT);"
                                        "CREATE TABLE orders (orderkey INT, custkey INT)"),
                        "lineitem.orderkey>orders.orderkey orders.custkey>customer.custkey");
}

static void doubtful_joins_are_left_out(void **state)
{
    assert_string_equal(inferred(state,
                                 "CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT);"
                                 "CREATE TABLE colours (name TEXT PRIMARY KEY);"
                                 "CREATE TABLE a (entry_id INTEGER PRIMARY KEY);"
                                 "CREATE TABLE b (entry_id INTEGER PRIMARY KEY);"
                                 "CREATE TABLE c (id INTEGER PRIMARY KEY, name TEXT, entry_id INT,"
                                 "  customer_id TEXT, stripe_customer_id INT);"
                                 "CREATE TABLE d (customer_id INT REFERENCES c);"
                                 "CREATE VIEW e AS SELECT id AS customer_id FROM customers"),
                        "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_parents_name_and_key_join),
        TEST(the_name_of_one_key_joins),
        TEST(tables_without_any_keys_join),
        TEST(doubtful_joins_are_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
