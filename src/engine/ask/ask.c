/* ask.c: from a question to an answer.
 *
 *   overview? -> gather -> prompt -> generate -> (extract, repair, guard, run) -> correct -> choose
 */
#include "engine/ask/extract.h"
#include "engine/ask/prompt.h"
#include "engine/ask/steer.h"

#include <string.h>

#define SMALL_MODEL_PARAMETERS 2500000000
#define STEERED_REPLY_TOKENS 256
#define FREE_REPLY_TOKENS 2048
#define EXTRA_SAMPLES 4
#define SAMPLE_TEMPERATURE 0.7

typedef struct {
    qr_engine *engine;
    qr_asking asking;
    qr_conversation conversation;
    qr_candidates candidates;
    int generations;
} job;

static void relay_text(void *context, const char *text, size_t length)
{
    const job *j = context;
    const qr_sink *sink = &j->asking.request->sink;
    sink->sql_text(sink->progress.context, j->generations, text, length);
}

static double stage_ms(const qr_answer *answer)
{
    double sum = 0;
    QR_EACH (timing, answer->timings)
        sum += timing->ms;
    return sum;
}

/* Has the model reply once more, and tries what it wrote. */
static bool generate(job *j, double temperature, qr_error *err)
{
    qr_asking *asking = &j->asking;
    const qr_request *request = asking->request;
    qr_answer *answer = asking->answer;
    int max_tokens = (int)qr_setting_number(asking->settings, "ask.max_tokens");
    qr_prompt prompt = {
        .messages = j->conversation.messages,
        .stable_count = j->conversation.stable_count,
        .max_tokens = max_tokens        ? max_tokens
                      : asking->steered ? STEERED_REPLY_TOKENS
                                        : FREE_REPLY_TOKENS,
        .temperature = temperature,
        .guide = asking->steered ? qr_steer(&j->candidates) : NULL,
        .stop = qr_stop_within(request->stop,
                               1000 * qr_setting_number(asking->settings, "ask.model_timeout")),
        .progress = request->sink.progress,
        .on_text = request->sink.sql_text ? relay_text : NULL,
        .context = j,
    };
    j->generations++;
    qr_progress_step(prompt.progress, "Writing SQL", 0, 0);
    qr_reply reply;
    double start_ms = qr_now_ms() - stage_ms(answer); /* steering checks and runs as it goes */
    bool ok = qr_model_generate(asking->model, asking->arena, &prompt, &reply, err);
    qr_answer_time(asking->arena, answer, "generate", start_ms + stage_ms(answer));
    answer->prompt_tokens += reply.prompt_tokens;
    answer->cached_tokens += reply.cached_tokens;
    answer->reply_tokens += reply.reply_tokens;
    if (!ok && err->code == QR_ERR_TIMEOUT && qr_stop_due(prompt.stop))
        qr_hint(err, "The model took too long: try again, or raise ask.model_timeout.");
    if (!ok)
        return false;
    if (reply.cut_off) {
        qr_fail(err, QR_ERR_CUT_OFF, "the model's reply was cut off, so nothing was run");
        return qr_hint(err, "Ask again more simply, or raise the setting ask.max_tokens.");
    }
    qr_progress_step(prompt.progress, "Running the query", 0, 0);
    return asking->steered || qr_candidates_try(&j->candidates, reply.text, 0, err);
}

/* Whether the database's complaint may quote a row, and cannot be had in another way. Otherwise
 * leaves in `error` one that is safe to share. */
static bool may_quote_values(const qr_asking *asking, const qr_candidate *failed, qr_error *error)
{
    if (!failed->query.run_sql || error->code == QR_ERR_TOO_COSTLY)
        return false;
    if (failed->repair.done.count)
        return true; /* repair may have put stored values into the query */
    qr_request checking = *asking->request;
    checking.check_only = true;
    qr_source source = asking->source;
    source.request = &checking;
    qr_result none;
    return qr_source_run(&source, &failed->query, &none, error);
}

/* What the model is told of a failure. */
static const char *describe_failure(const qr_asking *asking, const qr_candidate *failed)
{
    qr_error error = failed->error;
    if (!asking->shares_values && may_quote_values(asking, failed, &error))
        return "the database raised an error, as a failed cast or a division by zero does.";
    return qr_trim(asking->arena, qr_format(asking->arena, "%s. %s", error.message, error.hint));
}

static const qr_candidate *best_failure(const job *j, size_t from)
{
    const qr_candidate *best = j->candidates.all.items[from];
    for (size_t i = from; i < j->candidates.all.count; i++)
        if (j->candidates.all.items[i]->score > best->score)
            best = j->candidates.all.items[i];
    return best;
}

static bool decline(qr_asking *asking, const char *reply)
{
    qr_answer *answer = asking->answer;
    const char *words = qr_trim(asking->arena, reply);
    answer->status = QR_DECLINED;
    answer->text = qr_copy_bytes(asking->arena, words, qr_utf8_prefix(words, QR_KIB));
    qr_fail(&answer->error, QR_ERR_NO_SQL, "the model wrote no SQL");
    qr_hint(&answer->error, "Ask about what `querent schema` lists.");
    return true;
}

/* At high effort, a suspect reply from an unsteered model is put to a vote among more. */
static bool sample_more(job *j, qr_error *err)
{
    bool wanted =
        !j->asking.steered && qr_equal(qr_setting_text(j->asking.settings, "ask.effort"), "high");
    for (int i = 0;
         wanted && i < EXTRA_SAMPLES && qr_candidate_is_suspect(qr_candidates_best(&j->candidates));
         i++)
        if (!generate(j, SAMPLE_TEMPERATURE, err))
            return err->code != QR_ERR_CANCELLED;
    return true;
}

static bool find_query(job *j, qr_error *err)
{
    qr_asking *asking = &j->asking;
    for (;; asking->answer->corrections++) {
        size_t known = j->candidates.all.count;
        if (!generate(j, 0, err))
            return false;
        if (qr_candidates_best(&j->candidates))
            break;
        const qr_candidate *failed = best_failure(j, known);
        const char *reply = qr_reply_body(failed->reply);
        /* An error can show a model that the data is not there. A small one merely apologises. */
        if (!failed->sql && *reply && !(known && asking->steered))
            return decline(asking, reply);
        /* A search has tried many queries already, and one more round is all that helps. */
        double most = qr_setting_number(asking->settings, "ask.corrections");
        if (asking->answer->corrections >= (asking->steered ? QR_MIN(most, 1) : most)) {
            asking->answer->sql = failed->sql;
            *err = failed->error;
            return false;
        }
        if (!qr_conversation_correct(asking, &j->conversation, *reply ? reply : "(nothing)",
                                     describe_failure(asking, failed), err))
            return false;
    }
    if (!sample_more(j, err))
        return false;
    qr_candidates_answer(&j->candidates, qr_candidates_best(&j->candidates));
    return true;
}

static bool is_steered(const qr_settings *settings, const qr_model_info *model)
{
    const char *choice = qr_setting_text(settings, "ask.steer");
    const char *prompt = qr_setting_text(settings, "ask.prompt");
    if (model->hosted || !qr_equal(choice, "auto"))
        return !model->hosted && qr_equal(choice, "always");
    return model->parameters < SMALL_MODEL_PARAMETERS && !model->reasons &&
           !(prompt && qr_word_listed(" zero-shot reasoning ", prompt));
}

static bool open_model(job *j, qr_error *err)
{
    qr_asking *asking = &j->asking;
    if (!qr_engine_model(j->engine, asking->request, &asking->model, err))
        return false;
    const qr_model_info *model = qr_model_describe(asking->model);
    asking->answer->model = qr_copy(asking->arena, model->name);
    asking->steered = is_steered(asking->settings, model);
    asking->shares_values = !model->hosted || qr_setting_flag(asking->settings, "ask.share_values");
    return true;
}

static bool ask(void *context, qr_error *err)
{
    job *j = context;
    qr_asking *asking = &j->asking;
    qr_answer *answer = asking->answer;
    const char *hint = asking->request->hint;
    if (!qr_question_check(asking->request->text, err))
        return false;
    if (hint && *qr_trim(asking->arena, hint) && !qr_question_check(hint, err))
        return qr_explain(err, err->code, "the hint");

    double start_ms = qr_now_ms();
    bool opened = qr_source_open(j->engine, asking->arena, asking->request, &asking->source, err);
    answer->database = asking->source.name;
    if (!opened)
        return false;
    asking->settings = qr_source_settings(&asking->source);
    asking->schema = asking->source.view->schema;
    qr_answer_time(asking->arena, answer, "connect", start_ms);
    if (!asking->request->check_only && qr_answer_overview(asking))
        return true;
    if (!asking->schema->tables.count) {
        qr_fail(err, QR_ERR_NO_TABLE, "%s has no tables that can be read", answer->database);
        return qr_hint(err, "Check the database, and what this account or role may see.");
    }

    start_ms = qr_now_ms();
    if (!open_model(j, err))
        return false;
    qr_answer_time(asking->arena, answer, "load", start_ms);

    start_ms = qr_now_ms();
    if (!qr_gather(asking, err) || !qr_conversation_start(asking, &j->conversation, err))
        return false;
    answer->prompt = qr_conversation_text(asking->arena, &j->conversation);
    qr_answer_time(asking->arena, answer, "gather", start_ms);
    return find_query(j, err);
}

bool qr_ask(qr_engine *engine, qr_arena *arena, const qr_request *request, qr_answer *answer)
{
    *answer = (qr_answer){.confidence = -1};
    job j = {engine, {arena, request, answer}, .candidates = {&j.asking}};
    qr_error err;
    if (!qr_protect(ask, &j, &err))
        return qr_answer_fail(answer, &err);
    return answer->status == QR_ANSWERED;
}
