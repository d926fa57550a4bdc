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

static const char *const key_endings[] = {"uuid", "id", "key", "code", "no", "number", "sk"};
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
    qr_map claims;   /* by name and schema */
    qr_map readings; /* of columns' names, which repeat */
} guessing;

/* Words run together, each singular, without a first word that is one of `prefixes`. */
static const char *plain_name(qr_arena *arena, qr_words words, qr_word_list prefixes)
{
    qr_buffer out = {arena};
    QR_EACH (word, words)
        if (word != words.items || words.count == 1 || !qr_word_listed(prefixes, word->text))
            qr_put(&out, qr_word_singular(arena, word->text));
    return qr_buffer_text(&out);
}

static const char *table_name(qr_arena *arena, const qr_table *table)
{
    return plain_name(arena, qr_words_split_unstemmed(arena, table->name), table_prefixes);
}

typedef struct {
    const char *plain, *without_role;
    const char *root; /* "cust" for "custkey", "" for "id"; NULL when it does not end as keys do */
} reading;

static const reading *read_name(guessing *job, const qr_column *column)
{
    reading **slot = (reading **)qr_map_at(job->arena, &job->readings, column->name);
    if (*slot)
        return *slot;
    reading *name = *slot = QR_NEW(job->arena, reading);
    qr_words words = qr_words_split_unstemmed(job->arena, column->name);
    name->plain = plain_name(job->arena, words, NULL);
    name->without_role = plain_name(job->arena, words, role_prefixes);
    for (size_t i = 0; !name->root && i < QR_COUNT(key_endings); i++)
        if (qr_ends_with(name->plain, key_endings[i]))
            name->root = qr_copy_bytes(job->arena, name->plain,
                                       strlen(name->plain) - strlen(key_endings[i]));
    return name;
}

/* The primary key; where there is none, as in files and warehouses, the column named like one. */
static const qr_column *own_key(guessing *job, const qr_table *table)
{
    if (table->primary_key.count)
        return table->primary_key.count == 1 ? qr_table_column(table, table->primary_key.items[0])
                                             : NULL;
    const char *name = table_name(job->arena, table);
    bool one_word = qr_words_split_unstemmed(job->arena, table->name).count == 1;
    QR_EACH (column, table->columns) {
        const char *plain = read_name(job, column)->plain, *root = read_name(job, column)->root;
        bool abbreviated = root && column == table->columns.items && one_word &&
                           strlen(root) >= MIN_ROOT_BYTES && qr_starts_with(name, root);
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
    if (!key || !read_name(job, key)->root)
        return;
    const char *name = read_name(job, key)->plain, *root = read_name(job, key)->root;
    const char *parent = table_name(job->arena, table);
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
    const reading *name = read_name(job, column);
    if (!name->root || !*name->root)
        return NULL;
    const claim *parent = qr_map_get(&job->claims, in_schema(job, table, name->plain));
    if (!parent)
        parent = qr_map_get(&job->claims, in_schema(job, table, name->without_role));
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
