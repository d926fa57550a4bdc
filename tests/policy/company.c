/* company.c: the tables, their rows and their views.
 *
 *   regions <- teams <- staff <- orders <- items <- refunds      (the last key has two columns)
 *      ^------ clients <------------'        '-> products
 *
 * regions and notes have rules of their own; grants, staff.salary and products.cost are hidden.
 */
#include "policy/company.h"

#include "policy/random.h"

enum {
    REGIONS,
    TEAMS,
    STAFF,
    CLIENTS,
    PRODUCTS,
    ORDERS,
    ITEMS,
    REFUNDS,
    NOTES,
    TAGS,
    TABLE_COUNT
};
enum {
    NONE = -1,
    MOST_ROWS = 64
};

typedef struct {
    const char *column;
    int parent;
    bool with_lot; /* the key is (column, lot) */
} reference;

/* Each has id, name and amount, and then the columns named here. */
static const struct {
    const char *name;
    size_t row_count;
    reference links[2];
    const char *hidden;
} tables[TABLE_COUNT] = {
    [REGIONS] = {"regions", 7},
    [TEAMS] = {"teams", 9, {{"region_id", REGIONS}}},
    [STAFF] = {"staff", 14, {{"team_id", TEAMS}, {"boss_id", STAFF}}, "salary"},
    [CLIENTS] = {"clients", 10, {{"region_id", REGIONS}}},
    [PRODUCTS] = {"products", 6, {{0}}, "cost"},
    [ORDERS] = {"orders", 30, {{"staff_id", STAFF}, {"client_id", CLIENTS}}},
    [ITEMS] = {"items", 40, {{"order_id", ORDERS}, {"product_id", PRODUCTS}}},
    [REFUNDS] = {"refunds", 30, {{"item_id", ITEMS, true}}},
    [NOTES] = {"notes", 12, {{"staff_id", STAFF}}},
    [TAGS] = {"tags", 6, {{"product_id", PRODUCTS}}},
};

static const struct {
    const char *sql;
    bool in_copy;
} views[] = {
    {"team_sizes AS SELECT t.id, t.name, count(s.id) AS amount"
     " FROM teams t LEFT JOIN staff s ON s.team_id = t.id GROUP BY t.id, t.name",
     true},
    {"sales AS SELECT o.id, c.name, o.amount, o.staff_id, c.region_id"
     " FROM orders o JOIN clients c ON c.id = o.client_id",
     true},
    {"big_sales AS SELECT id, name, amount, region_id FROM sales WHERE abs(-amount - 1) > 2", true},
    {"people AS SELECT id, name FROM staff UNION ALL SELECT id, name FROM clients", true},
    {"unsold AS WITH sold AS (SELECT product_id FROM items) SELECT id, name, amount FROM products"
     " WHERE NOT EXISTS (SELECT 1 FROM sold WHERE product_id = products.id)",
     true},
    {"well_paid AS SELECT id, name FROM staff WHERE salary > 2", false},
    {"well_paid_count AS SELECT count(*) AS amount FROM well_paid", false},
};

const company_relation company_relations[] = {
    {"regions", {"id", "name", "amount"}},
    {"teams", {"id", "name", "amount", "region_id"}},
    {"staff", {"id", "name", "amount", "team_id", "boss_id"}},
    {"clients", {"id", "name", "amount", "region_id"}},
    {"products", {"id", "name", "amount"}},
    {"orders", {"id", "name", "amount", "staff_id", "client_id"}},
    {"items", {"id", "name", "amount", "order_id", "product_id", "lot"}},
    {"refunds", {"id", "name", "amount", "item_id", "lot"}},
    {"notes", {"id", "name", "amount", "staff_id"}},
    {"tags", {"id", "name", "amount", "product_id"}},
    {"team_sizes", {"id", "name", "amount"}},
    {"sales", {"id", "name", "amount", "staff_id", "region_id"}},
    {"big_sales", {"id", "name", "amount", "region_id"}},
    {"people", {"id", "name"}},
    {"unsold", {"id", "name", "amount"}},
};
const size_t company_relation_count = QR_COUNT(company_relations);

qr_role company_role(qr_arena *arena)
{
    qr_role role = {.name = "manager"};
    QR_PUSH(arena, role.rows,
            {"regions", "id IN (SELECT region_id FROM grants WHERE name = :user) OR id = :home"});
    QR_PUSH(arena, role.rows, {"notes", "notes.id > :level"});
    QR_PUSH(arena, role.hide, "grants");
    QR_PUSH(arena, role.hide, "staff.salary");
    QR_PUSH(arena, role.hide, "products.cost");
    return role;
}

qr_pairs company_attributes(qr_arena *arena)
{
    qr_pairs attributes = {0};
    QR_PUSH(arena, attributes, {"user", "o'neil"});
    QR_PUSH(arena, attributes, {"home", "6"});
    QR_PUSH(arena, attributes, {"level", "4"});
    return attributes;
}

static const char *const grants[] = {
    "CREATE TABLE grants (name VARCHAR(20), region_id BIGINT)",
    "INSERT INTO grants VALUES ('o''neil', 1), ('o''neil', 2), ('o''neil', 4), ('o''neil', 7),"
    " ('kim', 3), ('kim', 5)",
};

typedef struct {
    qr_arena *arena;
    company_part part;
    dice dice;
    bool visible[TABLE_COUNT][MOST_ROWS];
} builder;

static size_t link_count(int table)
{
    return (tables[table].links[0].column != NULL) + (tables[table].links[1].column != NULL);
}

static bool has_lot(int table)
{
    return table == ITEMS || table == REFUNDS;
}

static const char *create_table(const builder *b, int table, bool with_keys)
{
    qr_buffer out = {b->arena};
    qr_putf(&out, "CREATE TABLE %s (id BIGINT%s, name VARCHAR(20)", tables[table].name,
            with_keys ? " NOT NULL" : "");
    if (tables[table].hidden && b->part == WHOLE_DATABASE)
        qr_putf(&out, ", %s BIGINT", tables[table].hidden);
    qr_put(&out, ", amount BIGINT");
    for (size_t i = 0; i < link_count(table); i++)
        qr_putf(&out, ", %s BIGINT", tables[table].links[i].column);
    if (has_lot(table))
        qr_put(&out, ", lot BIGINT");
    if (with_keys)
        qr_put(&out, table == ITEMS ? ", PRIMARY KEY (id, lot)" : ", PRIMARY KEY (id)");
    for (size_t i = 0; with_keys && i < link_count(table); i++) {
        reference key = tables[table].links[i];
        const char *lot = key.with_lot ? ", lot" : "";
        if (key.parent != table || b->part == WHOLE_DATABASE) /* the copy may lack a boss */
            if (table != NOTES || b->part == WHOLE_DATABASE)  /* or the subject of a note */
                qr_putf(&out, ", FOREIGN KEY (%s%s) REFERENCES %s (id%s)", key.column, lot,
                        tables[key.parent].name, lot);
    }
    qr_put_char(&out, ')');
    return qr_buffer_text(&out);
}

static bool is_visible(const builder *b, int table, int row, const int parents[2])
{
    if (table == REGIONS)
        return row + 1 != 3 && row + 1 != 5;
    if (table == NOTES)
        return row + 1 > 4;
    for (size_t i = 0; i < link_count(table); i++) {
        int parent = tables[table].links[i].parent;
        if (parent != table && parent != PRODUCTS &&
            (parents[i] == NONE || !b->visible[parent][parents[i]]))
            return false;
    }
    return true;
}

/* Items come in pairs that share an id, so that half of their key identifies neither. */
static int id_of(int table, int row)
{
    return (table == ITEMS ? row / 2 : row) + 1;
}

static int pick_parent(builder *b, int table, int row, int parent)
{
    size_t choices = parent == table ? (size_t)row : tables[parent].row_count;
    if (!choices || chance(&b->dice, 10))
        return NONE;
    int picked = (int)roll(&b->dice, choices);
    /* A second try keeps enough rows visible at the end of the chain. */
    return b->visible[parent][picked] ? picked : (int)roll(&b->dice, choices);
}

/* NULL for a row that this part leaves out. */
static const char *make_row(builder *b, int table, int row)
{
    static const char *const names[] = {"'ann'", "'bo'", "'cy'", "'di'", "'ed'", "NULL"};
    static const char *const amounts[] = {"0", "1", "2", "3", "4", "5", "8", "NULL"};
    int parents[2] = {NONE, NONE};
    for (size_t i = 0; i < link_count(table); i++)
        parents[i] = pick_parent(b, table, row, tables[table].links[i].parent);
    bool visible = b->visible[table][row] = is_visible(b, table, row, parents);

    qr_buffer out = {b->arena};
    qr_putf(&out, "(%d, %s", id_of(table, row), ONE_OF(&b->dice, names));
    if (tables[table].hidden && b->part == WHOLE_DATABASE)
        qr_putf(&out, ", %d", row % 5);
    qr_putf(&out, ", %s", visible ? ONE_OF(&b->dice, amounts) : "9223372036854775807");
    for (size_t i = 0; i < link_count(table); i++)
        if (parents[i] == NONE)
            qr_put(&out, ", NULL");
        else
            qr_putf(&out, ", %d", id_of(tables[table].links[i].parent, parents[i]));
    if (has_lot(table))
        qr_putf(&out, ", %d", (table == ITEMS ? row : parents[0]) % 2);
    qr_put_char(&out, ')');
    return visible || b->part == WHOLE_DATABASE ? qr_buffer_text(&out) : NULL;
}

static void insert_rows(builder *b, int table, qr_strings *statements)
{
    qr_strings rows = {0};
    for (int row = 0; row < (int)tables[table].row_count; row++) {
        const char *values = make_row(b, table, row);
        if (values)
            QR_PUSH(b->arena, rows, values);
    }
    /* DuckDB wants a boss to be there before the statement that refers to her. */
    size_t step = table == STAFF ? 1 : rows.count;
    for (size_t first = 0; first < rows.count; first += step)
        QR_PUSH(b->arena, *statements,
                qr_format(b->arena, "INSERT INTO %s VALUES %s", tables[table].name,
                          qr_join(b->arena, (qr_strings){rows.items + first, step}, ", ")));
}

qr_strings company_statements(qr_arena *arena, company_part part, bool with_keys)
{
    builder b = {.arena = arena, .part = part, .dice = {7}};
    qr_strings statements = {0};
    for (int table = 0; table < TABLE_COUNT; table++) {
        QR_PUSH(arena, statements, create_table(&b, table, with_keys));
        insert_rows(&b, table, &statements);
    }
    for (size_t i = 0; part == WHOLE_DATABASE && i < QR_COUNT(grants); i++)
        QR_PUSH(arena, statements, grants[i]);
    for (size_t i = 0; i < QR_COUNT(views); i++)
        if (views[i].in_copy || part == WHOLE_DATABASE)
            QR_PUSH(arena, statements, qr_format(arena, "CREATE VIEW %s", views[i].sql));
    return statements;
}

static void add_key(qr_arena *arena, qr_table *table, reference to)
{
    qr_foreign_key key = {.parent_schema = table->schema, .parent_table = tables[to.parent].name};
    QR_PUSH(arena, key.columns, to.column);
    QR_PUSH(arena, key.parent_columns, "id");
    if (to.with_lot) {
        QR_PUSH(arena, key.columns, "lot");
        QR_PUSH(arena, key.parent_columns, "lot");
    }
    QR_PUSH(arena, table->foreign_keys, key);
}

void company_add_keys(qr_arena *arena, qr_schema *schema)
{
    QR_EACH (described, schema->tables)
        for (int table = 0; table < TABLE_COUNT; table++)
            for (size_t i = 0; i < link_count(table); i++)
                if (qr_equal(described->name, tables[table].name))
                    add_key(arena, described, tables[table].links[i]);
}
