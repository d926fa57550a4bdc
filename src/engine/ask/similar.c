/* similar.c: the user's own solved cases that are most like the question, as examples.
 *
 * A case counts only when its query passes the guard under the caller's view, so it is about this
 * database and names nothing hidden. Where values are restricted, it must hold no literal either.
 */
#include "engine/ask/prompt.h"

#include "base/files.h"
#include "sql/inspect.h"

#include <string.h>

#define MAX_FILE_BYTES (16 * QR_MIB)
#define MIN_LIKENESS 0.25

enum {
    EXAMPLES = 3
};

typedef struct {
    const char *question, *sql;
    qr_words words;
} solved;
typedef QR_LIST(solved) solved_cases;

static bool is_fit_to_show(const qr_asking *asking, const char *sql)
{
    qr_arena *scratch = qr_arena_child(asking->arena);
    const qr_view *view = asking->source.view;
    qr_query query;
    qr_error ignored;
    bool fit =
        qr_guard(scratch, view, sql, &query, &ignored) &&
        ((asking->shares_values && !view->policy) ||
         (!qr_node_find(query.tree, QR_NODE_STRING) && !qr_node_find(query.tree, QR_NODE_NUMBER)));
    qr_arena_release(scratch);
    return fit;
}

static bool read_cases(void *context, qr_arena *arena, void **thing, qr_error *err)
{
    const qr_asking *asking = context;
    const char *path = qr_setting_text(asking->settings, "ask.examples"), *text;
    if (!qr_file_read_text(asking->arena, path, MAX_FILE_BYTES, &text, err))
        return qr_explain(err, QR_ERR_SETTINGS, "ask.examples");
    solved_cases *cases = *thing = QR_NEW(arena, solved_cases);
    for (size_t number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        json_t *line = NULL;
        const char *place = qr_format(asking->arena, "%s line %zu", path, number);
        if (strspn(text, " \t\r") < length &&
            !qr_json_parse(asking->arena, text, length, place, &line, err))
            return false;
        const json_t *references = json_object_get(line, "sql");
        const char *question = qr_json_text(line, "question");
        const char *sql = json_string_value(
            json_is_array(references) ? json_array_get(references, 0) : references);
        if (line && !question)
            return qr_fail(err, QR_ERR_INPUT, "%s has no \"question\"", place);
        if (sql && is_fit_to_show(asking, sql))
            QR_PUSH(
                arena, *cases,
                {qr_copy(arena, question), qr_copy(arena, sql), qr_words_split(arena, question)});
        text += length + (text[length] != '\0');
    }
    return true;
}

static double share_found(qr_words words, qr_words among)
{
    double total = 0, found = 0;
    QR_EACH (word, words) {
        double weight = word->common ? 0.25 : 1;
        size_t i = 0;
        while (i < among.count && !qr_equal(among.items[i].stem, word->stem))
            i++;
        total += weight;
        found += i < among.count ? weight : 0;
    }
    return total ? found / total : 0;
}

bool qr_find_similar_cases(qr_asking *asking, qr_pairs *examples, qr_error *err)
{
    *examples = (qr_pairs){0};
    const char *path = qr_setting_text(asking->settings, "ask.examples");
    void *kept;
    if (!path)
        return true;
    if (!qr_source_keep(&asking->source,
                        qr_format(asking->arena, "examples %d %s", asking->shares_values, path),
                        read_cases, asking, &kept, err))
        return false;

    const solved_cases *cases = kept;
    const solved *best[EXAMPLES + 1] = {0};
    double likeness[EXAMPLES + 1] = {0};
    QR_EACH (each, *cases) {
        double own = share_found(each->words, asking->links->words) *
                     share_found(asking->links->words, each->words);
        size_t at = EXAMPLES;
        for (; at && own > likeness[at - 1]; at--) {
            best[at] = best[at - 1];
            likeness[at] = likeness[at - 1];
        }
        best[at] = each;
        likeness[at] = own;
    }
    for (size_t at = EXAMPLES; at-- > 0;) /* the likest comes last, nearest the question */
        if (likeness[at] >= MIN_LIKENESS)
            QR_PUSH(asking->arena, *examples, {best[at]->question, best[at]->sql});
    return true;
}
