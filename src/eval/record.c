/* record.c: builds the lines of a run. */
#include "eval/record.h"

#include "eval/score.h"

#include <sys/stat.h>

bool qr_ends_the_run(qr_code code)
{
    static const qr_code codes[] = {
        QR_ERR_CANCELLED,  QR_ERR_USAGE,  QR_ERR_SETTINGS, QR_ERR_POLICY,      QR_ERR_NOT_FOUND,
        QR_ERR_FILE,       QR_ERR_MODEL,  QR_ERR_DOWNLOAD, QR_ERR_PROVIDER,    QR_ERR_NETWORK,
        QR_ERR_CONNECTION, QR_ERR_MEMORY, QR_ERR_LOGIN,    QR_ERR_NOT_DATABASE};
    for (size_t i = 0; i < QR_COUNT(codes); i++)
        if (code == codes[i])
            return true;
    return false;
}

static json_t *case_object(qr_arena *arena, const qr_case *item)
{
    return qr_json_keep(arena, json_pack("{ss? ss ss? sO sO}", "database", item->database,
                                         "question", item->question, "hint", item->hint, "sql",
                                         qr_json_strings(arena, item->sql), "tags",
                                         qr_json_strings(arena, item->tags)));
}

static void put_file_stamp(qr_buffer *out, const char *path)
{
    struct stat status;
    if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        qr_putf(out, "%lld %lld\n", (long long)status.st_size, (long long)status.st_mtime);
}

static void put_settings(qr_buffer *out, const qr_settings *settings)
{
    for (const qr_setting *each = qr_setting_table; each < qr_setting_table + qr_setting_count;
         each++) {
        if (qr_equal(each->name, "password"))
            continue;
        const char *value = each->type == QR_SETTING_LIST
                                ? qr_join(out->arena, qr_setting_list(settings, each->name), ",")
                                : qr_setting_text(settings, each->name);
        qr_putf(out, "%s=%s\n", each->name, value ? value : "");
        if (each->type == QR_SETTING_TEXT)
            put_file_stamp(out, value); /* a model or a prompt */
    }
}

const char *qr_trial_fingerprint(const qr_source *source, const qr_trial *trial)
{
    qr_buffer out = {source->arena};
    const char *hint = source->request->hint;
    qr_putf(&out, "%s\n%s\n%s\n%s\n", QR_VERSION, source->name, source->view->key,
            hint ? hint : "");
    put_file_stamp(&out, "/proc/self/exe");
    put_settings(&out, qr_source_settings(source));
    qr_put_json(&out, case_object(source->arena, trial->item));
    if (trial->prediction)
        qr_put_json(&out, trial->prediction);
    return qr_digest(source->arena, out.bytes, out.length);
}

static json_t *trace_object(qr_arena *arena, const qr_answer *answer)
{
    json_t *attempts = qr_json_keep(arena, json_array());
    QR_EACH (attempt, answer->attempts) {
        qr_json_append(attempts, json_pack("{sO sO sO ss? sO so?}", "reply",
                                           qr_json_string(arena, attempt->reply), "sql",
                                           qr_json_string(arena, attempt->sql), "repairs",
                                           qr_json_strings(arena, attempt->repairs), "error_code",
                                           attempt->code ? qr_code_name(attempt->code) : NULL,
                                           "error", qr_json_string(arena, attempt->error), "score",
                                           json_real(attempt->score)));
    }
    return qr_json_keep(arena, json_pack("{sO sO}", "prompt", qr_json_string(arena, answer->prompt),
                                         "attempts", attempts));
}

typedef struct {
    qr_source *source;
    const qr_trial *trial;
    json_t *score;
} scoring;

static bool mark_answer(void *context, qr_error *err)
{
    const scoring *job = context;
    return qr_score(job->source, job->trial->item, &job->trial->answer, job->score, err);
}

/* References that outgrow memory make a broken case, and leave the answer's arena usable. */
static bool score_trial(const qr_source *source, const qr_trial *trial, json_t *score,
                        qr_error *err)
{
    qr_arena scratch = qr_arena_make(QR_REQUEST_BYTES);
    qr_source for_scoring = *source;
    for_scoring.arena = &scratch;
    bool scored = qr_protect(mark_answer, &(scoring){&for_scoring, trial, score}, err);
    qr_arena_release(&scratch);
    if (scored)
        return true;
    json_object_clear(score);
    json_object_set_new(score, "broken", json_string(err->message));
    return !qr_ends_the_run(err->code);
}

bool qr_put_record(qr_buffer *out, qr_source *source, const qr_trial *trial, qr_error *err)
{
    qr_arena *arena = source->arena;
    json_t *score = qr_json_keep(arena, json_object()), *item = case_object(arena, trial->item);
    if (!score_trial(source, trial, score, err))
        return false;
    int level = qr_case_level(source, trial->item);
    json_object_set_new(item, "level", level ? json_integer(level) : json_null());

    json_t *extra =
        json_pack("{ss sO? so? sb sO sO sO ss}", "id", trial->item->id, "correct",
                  json_object_get(score, "correct"), "seconds",
                  trial->seconds >= 0 ? json_real(trial->seconds) : NULL, "warm", trial->warm,
                  "case", item, "score", score, "trace", trace_object(arena, &trial->answer),
                  "fingerprint", qr_trial_fingerprint(source, trial));
    qr_put_answer(out, &trial->answer, qr_json_keep(arena, extra));
    qr_put_char(out, '\n');
    return true;
}
