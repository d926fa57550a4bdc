/* run_sql.c: a person's own SQL, through the same guard as a model's. Needs no catalog. */
#include "engine/source.h"

typedef struct {
    qr_engine *engine;
    qr_arena *arena;
    const qr_request *request;
    qr_answer *answer;
} running;

static bool run(void *context, qr_error *err)
{
    const running *job = context;
    qr_answer *answer = job->answer;
    qr_source source;
    double start_ms = qr_now_ms();
    bool opened = qr_source_open(job->engine, job->arena, job->request, &source, err);
    answer->database = source.name;
    if (!opened)
        return false;
    qr_answer_time(job->arena, answer, "connect", start_ms);

    qr_query query;
    start_ms = qr_now_ms();
    if (!qr_guard(job->arena, source.view, job->request->text, &query, err)) {
        answer->sql = err->code == QR_ERR_LIMIT ? NULL : job->request->text;
        return false;
    }
    answer->sql = query.sql;
    qr_answer_time(job->arena, answer, "check", start_ms);

    qr_result result;
    start_ms = qr_now_ms();
    qr_progress_step(job->request->sink.progress, "Running the query", 0, 0);
    if (!qr_source_run(&source, &query, &result, err))
        return false;
    qr_answer_time(job->arena, answer, "run", start_ms);
    qr_answer_set_result(job->arena, answer, &query, &result);
    return true;
}

bool qr_run_sql(qr_engine *engine, qr_arena *arena, const qr_request *request, qr_answer *answer)
{
    *answer = (qr_answer){.confidence = -1};
    qr_error err;
    return qr_protect(run, &(running){engine, arena, request, answer}, &err) ||
           qr_answer_fail(answer, &err);
}
