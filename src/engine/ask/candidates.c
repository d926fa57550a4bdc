/* candidates.c: scores, votes and confidence. */
#include "engine/ask/candidates.h"

#include "engine/ask/extract.h"

#include <math.h>
#include <string.h>

#define FAILED 30.0
#define NO_ROWS 2.5
#define ABSENT_VALUE 1.0
#define LINT 1.0
#define CROSS_JOIN 5.0
#define CONFIDENT 0.75
#define DOUBT_WEIGHT 1.5 /* lighter misfits are not worth telling */

static bool is_empty(const qr_result *result)
{
    if (result->rows.count != 1)
        return !result->rows.count;
    for (size_t i = 0; i < result->columns.count; i++) {
        const char *text = result->rows.items[0][i].text;
        if (text && !qr_equal(text, "0"))
            return false;
    }
    return true;
}

/* Ignores the order of rows, which rarely is what replies disagree on. */
static const char *rows_key(qr_arena *arena, const qr_result *result)
{
    uint64_t sum = 0;
    QR_EACH (row, result->rows) {
        uint64_t hash = 0xcbf29ce484222325;
        for (size_t i = 0; i < result->columns.count; i++) {
            for (size_t at = 0; at < (*row)[i].length; at++)
                hash = (hash ^ (unsigned char)(*row)[i].text[at]) * 0x100000001b3;
            hash = (hash ^ 0x100) * 0x100000001b3;
        }
        sum += hash ^ hash >> 29;
    }
    return qr_format(arena, "%zu %zu %jx", result->columns.count, result->rows.count,
                     (uintmax_t)sum);
}

static void run(qr_candidates *candidates, qr_candidate *candidate)
{
    qr_asking *asking = candidates->asking;
    QR_EACH (each, candidates->all) {
        const qr_candidate *twin = *each;
        if (qr_equal(twin->query.run_sql, candidate->query.run_sql)) {
            candidate->ran = twin->ran;
            candidate->reached_rows = twin->reached_rows;
            candidate->error = twin->error;
            candidate->result = twin->result;
            candidate->rows_key = twin->rows_key;
            return;
        }
    }
    double start_ms = qr_now_ms();
    candidate->ran =
        qr_source_run(&asking->source, &candidate->query, &candidate->result, &candidate->error);
    candidate->reached_rows = !asking->request->check_only;
    candidate->rows_key = candidate->reached_rows ? rows_key(asking->arena, &candidate->result)
                                                  : candidate->query.run_sql;
    candidates->run_ms += qr_now_ms() - start_ms;
    qr_answer_time(asking->arena, asking->answer, "run", start_ms);
}

static void score(const qr_asking *asking, qr_candidate *candidate)
{
    qr_fit *fit = &candidate->fit;
    *fit = (qr_fit){asking->arena};
    if (asking->steered) {
        qr_outline outline = qr_outline_read(asking->arena, asking->schema->dialect, asking->links,
                                             candidate->reply, true);
        *fit = qr_fit_judge(asking->arena, asking, &outline);
    }
    qr_fit_add(fit, candidate->repair.guesswork, "The query had to be repaired: %s.",
               qr_join(asking->arena, candidate->repair.done, "; "));
    if (!candidate->ran) {
        qr_fit_add(fit, FAILED, "The query failed: %s", candidate->error.message);
    } else if (candidate->reached_rows && is_empty(&candidate->result)) {
        /* When the asker's own value is not in the data, nothing is the right answer. */
        qr_fit_add(fit, candidate->repair.absent.count ? ABSENT_VALUE : NO_ROWS,
                   "Nothing matched.%s", "");
    }
    QR_EACH (warning, candidate->query.warnings)
        if (warning->kind != QR_WARN_QUOTED_STRING && warning->kind != QR_WARN_NOT_IN_NULLABLE)
            qr_fit_add(fit, warning->kind == QR_WARN_CROSS_JOIN ? CROSS_JOIN : LINT,
                       "Possibly, %s.", warning->message);
    candidate->score = candidate->log_probability - fit->penalty;
}

/* Errors that are not the query's fault, or that the asker should hear as they are. */
static bool is_final(qr_code code)
{
    return code == QR_ERR_CANCELLED || code == QR_ERR_CONNECTION || code == QR_ERR_LOGIN ||
           code == QR_ERR_MEMORY || code == QR_ERR_POLICY || code == QR_ERR_NOT_DATABASE ||
           code == QR_ERR_TIMEOUT || code == QR_ERR_READ_ONLY;
}

bool qr_candidates_try(qr_candidates *candidates, const char *reply, double log_probability,
                       qr_error *err)
{
    qr_asking *asking = candidates->asking;
    qr_arena *arena = asking->arena;
    qr_candidate *candidate = QR_NEW(arena, qr_candidate);
    *candidate = (qr_candidate){.reply = reply, .log_probability = log_probability};
    double start_ms = qr_now_ms();
    candidate->sql = qr_extract_sql(arena, asking->schema->dialect, reply);
    bool guarded = false;
    if (!candidate->sql)
        qr_fail(&candidate->error, QR_ERR_NO_SQL, "the model wrote no SQL");
    else if (!qr_repair_sql(asking, &candidate->sql, &candidate->repair, err))
        return false;
    else
        guarded = qr_guard(arena, asking->source.view, candidate->sql, &candidate->query,
                           &candidate->error);
    qr_answer_time(arena, asking->answer, "check", start_ms);
    if (guarded) {
        candidate->sql = candidate->query.sql;
        run(candidates, candidate);
    }
    score(asking, candidate);

    bool answered = qr_candidates_best(candidates);
    QR_PUSH(arena, candidates->all, candidate);
    QR_PUSH(arena, asking->answer->attempts,
            {reply, candidate->sql, candidate->repair.done,
             candidate->ran ? QR_OK : candidate->error.code,
             candidate->ran ? NULL : candidate->error.message, candidate->score});
    if (candidate->ran || !is_final(candidate->error.code) ||
        (answered && candidate->error.code != QR_ERR_CANCELLED))
        return true;
    asking->answer->sql = candidate->sql;
    *err = candidate->error;
    return false;
}

/* The summed weight of the candidates that gave these rows, or with NULL of all that ran. Rewording
 * one query adds nothing. */
static double weight_of(const qr_candidates *candidates, const char *key)
{
    double weight = 0;
    QR_EACH (each, candidates->all)
        if ((*each)->ran && (!key || qr_equal((*each)->rows_key, key)))
            weight += exp((*each)->score);
    return weight;
}

const qr_candidate *qr_candidates_best(const qr_candidates *candidates)
{
    const qr_candidate *best = NULL;
    double best_weight = -1;
    QR_EACH (each, candidates->all) {
        double weight = (*each)->ran ? weight_of(candidates, (*each)->rows_key) : -2;
        if (weight > best_weight || (weight == best_weight && (*each)->score > best->score)) {
            best = *each;
            best_weight = weight;
        }
    }
    return best;
}

bool qr_candidate_is_suspect(const qr_candidate *candidate)
{
    return candidate->fit.penalty >= LINT;
}

/* A logistic curve, fitted as docs/benchmarks.md describes. */
static double estimate_confidence(const qr_candidates *candidates, const qr_candidate *best)
{
    double share =
        weight_of(candidates, best->rows_key) / fmax(weight_of(candidates, NULL), 1e-300);
    return 1 / (1 + exp(-(4.8 - 2.5 * log1p(fmax(-best->score, 0)) - 2 * (1 - share))));
}

static void show_periods(const qr_asking *asking, const char *sql)
{
    qr_arena *arena = asking->arena;
    QR_EACH (period, asking->periods) {
        const char *first = qr_date_text(arena, period->first);
        if (strstr(sql, first))
            asking->answer->text =
                qr_format(arena, "%s \"%.*s\" is %s to %s.", asking->answer->text,
                          (int)(period->words.end - period->words.start),
                          asking->request->text + period->words.start, first,
                          qr_date_text(arena, qr_date_add(period->after, 0, -1)));
    }
}

void qr_candidates_answer(const qr_candidates *candidates, const qr_candidate *best)
{
    const qr_asking *asking = candidates->asking;
    qr_answer *answer = asking->answer;
    qr_answer_set_result(asking->arena, answer, &best->query, &best->result);
    if (asking->request->check_only)
        answer->text = NULL;
    else
        show_periods(asking, best->sql);
    QR_EACH (sentence, best->repair.absent)
        QR_PUSH(asking->arena, answer->warnings, *sentence);
    if (!asking->steered)
        return; /* without the model's probabilities there is nothing to calibrate */

    answer->confidence = estimate_confidence(candidates, best);
    answer->confident = answer->confidence >= CONFIDENT;
    if (answer->confident)
        return;
    QR_EACH (misfit, best->fit.misfits)
        if (misfit->reason && misfit->weight >= DOUBT_WEIGHT && answer->doubts.count < 3)
            QR_PUSH(asking->arena, answer->doubts,
                    qr_format(asking->arena, misfit->reason, misfit->subject));
    if (!answer->doubts.count)
        QR_PUSH(asking->arena, answer->doubts, "The model found other queries nearly as likely.");
}
