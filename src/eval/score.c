/* score.c: runs a case's references through the guard and marks the answer. */
#include "eval/score.h"

#include "eval/compare.h"
#include "eval/shape.h"
#include "eval/summary.h"
#include "sql/print.h"

#define MAX_ROWS 1000000

typedef struct {
    qr_query query;
    qr_result result;
} reference;
typedef QR_LIST(reference) references;

int qr_case_level(const qr_source *source, const qr_case *item)
{
    qr_query query;
    qr_error ignored; /* scoring reports it */
    return item->sql.count &&
                   qr_guard(source->arena, source->view, item->sql.items[0], &query, &ignored)
               ? qr_query_level(query.tree)
               : 0;
}

static bool run_up_to(qr_source *source, const char *sql, size_t max_rows, reference *out,
                      qr_error *err)
{
    return qr_guard(source->arena, source->view, sql, &out->query, err) &&
           qr_source_run_up_to(source, &out->query, max_rows, &out->result, err);
}

static bool run_in_full(qr_source *source, const char *sql, reference *out, qr_error *err)
{
    return run_up_to(source, sql, MAX_ROWS, out, err) &&
           (!out->result.truncated ||
            qr_fail(err, QR_ERR_LIMIT, "it returns more than %d rows", MAX_ROWS));
}

static bool run_references(qr_source *source, const qr_case *item, references *all, qr_error *err)
{
    QR_EACH (sql, item->sql) {
        reference next;
        if (!run_in_full(source, *sql, &next, err))
            return qr_fail(err, err->code, "reference %zu cannot run: %s", all->count + 1,
                           err->message);
        QR_PUSH(source->arena, *all, next);
    }
    return true;
}

/* An answer that the row cap cut is judged on all its rows. It is fetched again only when that can
 * matter, so that a runaway join stays an ordinary wrong answer. */
static qr_result whole_result(qr_source *source, const qr_answer *answer, references all)
{
    size_t most_rows = 0;
    QR_EACH (each, all)
        most_rows = QR_MAX(most_rows, each->result.rows.count);
    reference again;
    qr_error ignored; /* then it stays cut, and is wrong */
    return answer->result.truncated && answer->result.rows.count < most_rows && answer->sql &&
                   run_up_to(source, answer->sql, most_rows, &again, &ignored)
               ? again.result
               : answer->result;
}

/* Whether the answer is what the reference could have returned had its ties fallen otherwise, or
 * that and every row tied with the last. */
static bool matches_with_ties(qr_source *source, const reference *wanted, const qr_result *result)
{
    qr_arena *arena = source->arena;
    size_t width = wanted->result.columns.count, height = wanted->result.rows.count;
    qr_unlimited unlimited;
    reference pool;
    qr_error ignored; /* without the ranking, the strict mark stands */
    if (result->columns.count != width || result->rows.count < height || !height ||
        !qr_query_unlimited(arena, wanted->query.tree, &unlimited) ||
        !run_in_full(source, qr_print(arena, source->view->schema->dialect, unlimited.tree), &pool,
                     &ignored))
        return false;

    qr_ranking ranking = {&pool.result, width, NULL, unlimited.offset};
    if (unlimited.keys.count)
        ranking.ranks =
            qr_rank_rows(arena, &pool.result, unlimited.keys.items, unlimited.keys.count);
    size_t end = unlimited.offset + height;
    while (ranking.ranks && end < pool.result.rows.count &&
           ranking.ranks[end] == ranking.ranks[end - 1])
        end++;
    return (result->rows.count == height || result->rows.count == end - unlimited.offset) &&
           qr_ranking_starts_with(arena, &ranking, result);
}

static void mark(json_t *score, qr_mark which, bool value)
{
    json_object_set_new(score, qr_mark_keys[which], json_boolean(value));
}

static bool is_unknown_name(qr_code code)
{
    return code == QR_ERR_NO_TABLE || code == QR_ERR_NO_COLUMN;
}

static void mark_sql(qr_source *source, const qr_answer *answer, references all, json_t *score)
{
    qr_query query;
    qr_error problem = {0};
    bool exact = false, structural = false;
    if (answer->sql && qr_guard(source->arena, source->view, answer->sql, &query, &problem)) {
        const char *structure = qr_query_structure(source->arena, query.tree);
        QR_EACH (each, all) {
            exact |= qr_equal(query.sql, each->query.sql);
            structural |= qr_equal(structure, qr_query_structure(source->arena, each->query.tree));
        }
    }
    bool invented = is_unknown_name(problem.code) || is_unknown_name(answer->error.code);
    QR_EACH (attempt, answer->attempts)
        invented |= is_unknown_name(attempt->code);
    mark(score, QR_MARK_EXACT, exact);
    mark(score, QR_MARK_STRUCTURAL, structural);
    mark(score, QR_MARK_INVENTED_NAME, invented);
}

static void mark_verdict(const qr_answer *answer, bool correct, bool tie_aware, json_t *score)
{
    mark(score, QR_MARK_CORRECT, correct);
    mark(score, QR_MARK_TIE_AWARE, tie_aware);
    mark(score, QR_MARK_ERROR, answer->status == QR_FAILED);
    mark(score, QR_MARK_CONFIDENT, answer->confident);
    if (answer->confident)
        mark(score, QR_MARK_CONFIDENT_RIGHT, correct);
}

bool qr_score(qr_source *source, const qr_case *item, const qr_answer *answer, json_t *score,
              qr_error *err)
{
    bool declined = answer->status == QR_DECLINED, answered = answer->status == QR_ANSWERED;
    if (!item->sql.count) {
        mark_verdict(answer, declined, declined, score);
        mark(score, QR_MARK_RIGHT_REFUSAL, declined);
        return true;
    }
    references all = {0};
    if (!run_references(source, item, &all, err))
        return false;

    qr_result result = whole_result(source, answer, all);
    bool comparable = answered && !result.truncated, correct = false;
    QR_EACH (each, all)
        correct = correct || (comparable && qr_same_rows(source->arena, &each->result, &result,
                                                         qr_query_row_order(each->query.tree)));
    bool tie_aware = correct;
    QR_EACH (each, all)
        tie_aware = tie_aware || (comparable && matches_with_ties(source, each, &result));

    mark_verdict(answer, correct, tie_aware, score);
    mark(score, QR_MARK_VALID_SQL, answered);
    mark(score, QR_MARK_FIRST_TRY, answered && !answer->corrections);
    mark(score, QR_MARK_WRONG_REFUSAL, declined);
    mark_sql(source, answer, all, score);
    return qr_stop_check(source->request->stop, err);
}
