/* joins.c: guessing the foreign keys that a database does not declare.
 *
 *   orders.customer_id => customers.id      the parent's name, then its key's
 *   enrolment.StuID    => student.StuID     the name of one table's key, and of no other's
 *
 * A wrong guess misleads the model and stops a role from working, so whatever is doubtful is left
 * out: another schema, another type, a view, a name that two tables could claim.
 */
#include "catalog/internal.h"
#include "catalog/words.h"

#include <string.h>

#define MIN_ROOT_BYTES 3

static const char *const key_endings[] = {"id", "key", "code", "no", "number", "uuid", "sk"};
/* Words that may stand before a table's name, and before a column's. */
static const qr_word_list table_prefixes = " dim lkp ref stg t tb tbl ";
static const qr_word_list role_prefixes =
    " away billing current default destination fk from home origin parent primary shipping to ";

/* The better claim to a name wins, and equal ones cancel. */
typedef enum {
    BY_KEY_NAME = 1,
    BY_TABLE_NAME,
} claim_kind;

typedef struct {
    const qr_table *table; /* NULL when contested */
    const qr_column *key;
    claim_kind kind;
} claim;

typedef struct {
    qr_arena *arena;
    qr_map claims; /* by schema and name */
    qr_map splits; /* names repeat, so each is split once */
} guessing;

static qr_words split(guessing *job, const char *name)
{
    qr_words **words = (qr_words **)qr_map_at(job->arena, &job->splits, name);
    if (!*words) {
        *words = QR_NEW(job->arena, qr_words);
        **words = qr_words_split_unstemmed(job->arena, name);
    }
    return **words;
}

/* A name's words run together, each singular, without a first word that is one of `prefixes`. */
static const char *plain_name(guessing *job, const char *name, qr_word_list prefixes)
{
    qr_words words = split(job, name);
    qr_buffer out = {job->arena};
    QR_EACH (word, words)
        if (word != words.items || words.count == 1 || !qr_word_listed(prefixes, word->text))
            qr_put(&out, qr_word_singular(job->arena, word->text));
    return qr_buffer_text(&out);
}

static const char *column_name(guessing *job, const qr_column *column)
{
    return plain_name(job, column->name, NULL);
}

static const char *table_name(guessing *job, const qr_table *table)
{
    return plain_name(job, table->name, table_prefixes);
}

/* "cust" for "custkey", "" for "id"; NULL for a name that does not end as keys do. */
static const char *key_root(guessing *job, const char *name)
{
    for (size_t i = QR_COUNT(key_endings); i-- > 0;)
        if (qr_ends_with(name, key_endings[i]))
            return qr_copy_bytes(job->arena, name, strlen(name) - strlen(key_endings[i]));
    return NULL;
}

/* The primary key; where there is none, as in files and warehouses, the column named like one. */
static const qr_column *own_key(guessing *job, const qr_table *table)
{
    if (table->primary_key.count)
        return table->primary_key.count == 1 ? qr_table_column(table, table->primary_key.items[0])
                                             : NULL;
    const char *name = table_name(job, table);
    QR_EACH (column, table->columns) {
        const char *plain = column_name(job, column), *root = key_root(job, plain);
        bool abbreviated = root && column == table->columns.items &&
                           split(job, table->name).count == 1 && strlen(root) >= MIN_ROOT_BYTES &&
                           qr_starts_with(name, root);
        if (qr_equal(plain, "id") || qr_equal(root, name) || abbreviated)
            return column;
    }
    return NULL;
}

static const char *in_schema(guessing *job, const qr_table *table, const char *name)
{
    return qr_format(job->arena, "%s %s", name, table->schema);
}

static void stake(guessing *job, const char *name, claim new)
{
    claim **old = (claim **)qr_map_at(job->arena, &job->claims, in_schema(job, new.table, name));
    if (!*old)
        *old = QR_NEW(job->arena, claim);
    if (new.kind > (*old)->kind)
        **old = new;
    else if (new.kind == (*old)->kind)
        (*old)->table = NULL;
}

static bool has_declared_key(const qr_table *table, const qr_column *column)
{
    QR_EACH (key, table->foreign_keys)
        if (qr_is_among(key->columns, column->name))
            return true;
    return false;
}

static void stake_claims(guessing *job, const qr_table *table)
{
    const qr_column *key = own_key(job, table);
    const char *name = key ? column_name(job, key) : NULL, *root = key ? key_root(job, name) : NULL;
    if (!root)
        return;
    const char *parent = table_name(job, table);
    if (!*root)
        stake(job, qr_format(job->arena, "%s%s", parent, name), (claim){table, key, BY_TABLE_NAME});
    else if (qr_equal(root, parent))
        stake(job, name, (claim){table, key, BY_TABLE_NAME});
    else if (strlen(root) >= MIN_ROOT_BYTES && !qr_equal(root, "row") &&
             !has_declared_key(table, key))
        stake(job, name, (claim){table, key, BY_KEY_NAME});
}

static bool are_comparable(qr_type a, qr_type b)
{
    return a == b || a == QR_TYPE_UNKNOWN || b == QR_TYPE_UNKNOWN ||
           (qr_type_is_number(a) && qr_type_is_number(b));
}

static const claim *parent_of(guessing *job, const qr_table *table, const qr_column *column)
{
    const claim *parent = qr_map_get(&job->claims, in_schema(job, table, column_name(job, column)));
    if (!parent) {
        const char *name = plain_name(job, column->name, role_prefixes);
        parent = qr_map_get(&job->claims, in_schema(job, table, name));
    }
    if (!parent || !parent->table || parent->key == column || has_declared_key(table, column) ||
        !are_comparable(column->type, parent->key->type))
        return NULL;
    /* The join may be declared already, the other way round. */
    QR_EACH (key, parent->table->foreign_keys)
        if (qr_equal(key->parent_table, table->name) &&
            qr_is_among(key->parent_columns, column->name))
            return NULL;
    return parent;
}

void qr_catalog_infer_joins(qr_arena *arena, qr_schema *schema)
{
    guessing job = {qr_arena_child(arena)};
    QR_EACH (table, schema->tables)
        if (table->kind == QR_TABLE)
            stake_claims(&job, table);
    QR_EACH (table, schema->tables) {
        QR_EACH (column, table->columns) {
            const claim *parent = table->kind == QR_TABLE ? parent_of(&job, table, column) : NULL;
            if (!parent)
                continue;
            qr_foreign_key key = {.parent_schema = parent->table->schema,
                                  .parent_table = parent->table->name,
                                  .inferred = true};
            QR_PUSH(arena, key.columns, column->name);
            QR_PUSH(arena, key.parent_columns, parent->key->name);
            QR_PUSH(arena, table->foreign_keys, key);
        }
    }
    qr_arena_release(job.arena);
}
