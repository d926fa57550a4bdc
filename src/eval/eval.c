/* eval.c: chooses the cases, and takes each from its question to its line of the run. */
#include "eval/eval.h"

#include "eval/predictions.h"
#include "eval/record.h"
#include "eval/run_file.h"
#include "eval/score.h"
#include "eval/summary.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    qr_engine *engine;
    qr_arena *arena;
    qr_arena *case_arena; /* released after each case */
    const qr_eval_options *options;
    qr_lines predictions;
    qr_run_file *file;
    qr_map databases_asked;
} run;

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static const char *fill_in_name(qr_arena *arena, const char *pattern, const char *name)
{
    qr_buffer out = {arena};
    for (const char *gap; (gap = strstr(pattern, "{}")); pattern = gap + 2)
        qr_putf(&out, "%.*s%s", (int)(gap - pattern), pattern, name);
    qr_put(&out, pattern);
    return out.bytes;
}

static const char *locate_database(qr_arena *arena, const qr_eval_options *options,
                                   const char *name)
{
    if (options->request.database || !name)
        return options->request.database;
    if (options->databases)
        return is_folder(options->databases)
                   ? qr_format(arena, "%s/%s.sqlite", options->databases, name)
                   : fill_in_name(arena, options->databases, name);
    const char *slash = strrchr(options->cases_path, '/');
    const char *beside =
        qr_format(arena, "%.*sdatabases/%s.sqlite",
                  slash ? (int)(slash + 1 - options->cases_path) : 0, options->cases_path, name);
    return access(beside, F_OK) == 0 ? beside : name;
}

static qr_request *request_for(const run *self, const qr_case *item)
{
    qr_request *request = QR_NEW(self->case_arena, qr_request);
    *request = self->options->request;
    request->database = locate_database(self->case_arena, self->options, item->database);
    request->text = item->question;
    if (item->hint)
        request->hint = request->hint
                            ? qr_format(self->case_arena, "%s\n%s", item->hint, request->hint)
                            : item->hint;
    return request;
}

static bool open_source(const run *self, const qr_case *item, qr_source *source, qr_error *err)
{
    if (qr_source_open(self->engine, self->case_arena, request_for(self, item), source, err))
        return true;
    if (err->code == QR_ERR_NOT_FOUND && item->database && !self->options->request.database)
        qr_hint(err, "Case %s needs it. Say where the databases are with --databases.", item->id);
    return false;
}

static bool has_chosen_tag(const qr_eval_options *options, const qr_case *item)
{
    QR_EACH (chosen, options->tags)
        if (qr_is_among(item->tags, *chosen))
            return true;
    return !options->tags.count;
}

static bool choose_cases(const run *self, qr_cases all, qr_cases *chosen, qr_error *err)
{
    const qr_eval_options *options = self->options;
    QR_EACH (item, all) {
        if (!has_chosen_tag(options, item))
            continue;
        qr_source source;
        if (options->levels && !open_source(self, item, &source, err))
            return false;
        if (!options->levels || options->levels & 1U << qr_case_level(&source, item))
            QR_PUSH(self->arena, *chosen, *item);
        qr_arena_release(self->case_arena);
    }
    if (options->sample)
        qr_cases_sample(self->arena, chosen, options->sample, options->seed);
    if (options->limit)
        chosen->count = QR_MIN(chosen->count, options->limit);
    return chosen->count ||
           qr_fail(err, QR_ERR_INPUT, "no case in %s has the chosen tag and level",
                   options->cases_path) ||
           qr_hint(err, "Leave out --tag or --level.");
}

static bool read_predictions(run *self, qr_cases chosen, qr_error *err)
{
    const char *path = self->options->predictions_path;
    if (!path)
        return true;
    if (!qr_lines_read(self->arena, path, QR_WRITTEN_BY_ANYONE, &self->predictions, err))
        return false;
    QR_EACH (item, chosen)
        if (!qr_map_get(&self->predictions.by_id, item->id))
            return qr_fail(err, QR_ERR_INPUT, "%s has no line for case %s", path, item->id) ||
                   qr_hint(err, "Give each case a line, with an \"error\" if it got no answer.");
    return true;
}

static qr_trial start_trial(const run *self, const qr_case *item)
{
    return (qr_trial){item, qr_map_get(&self->predictions.by_id, item->id)};
}

/* Every line that the file holds must be one that this run would have written. */
static bool check_earlier_lines(const run *self, qr_cases all, qr_error *err)
{
    size_t matching = 0;
    QR_EACH (item, all) {
        const json_t *record = qr_map_get(&self->file->done.by_id, item->id);
        if (!record)
            continue;
        qr_source source;
        if (!open_source(self, item, &source, err))
            return false;
        qr_trial trial = start_trial(self, item);
        matching +=
            qr_equal(qr_json_text(record, "fingerprint"), qr_trial_fingerprint(&source, &trial));
        qr_arena_release(self->case_arena);
    }
    if (matching < self->file->done.in_order.count)
        return qr_fail(err, QR_ERR_INPUT,
                       "%s holds a run with other cases, settings or build of querent",
                       self->file->path) ||
               qr_hint(err, "Name another file with --out, or discard that run with --restart.");
    if (matching)
        qr_progress_notice(self->options->request.sink.progress,
                           "Continuing %s, which holds %zu cases.", self->file->path, matching);
    return true;
}

static bool find_answer(const run *self, qr_trial *trial, qr_error *err)
{
    const qr_request *request = request_for(self, trial->item);
    double start_ms = qr_now_ms();
    if (!trial->prediction) {
        qr_ask(self->engine, self->case_arena, request, &trial->answer);
        trial->seconds = (qr_now_ms() - start_ms) / 1e3;
    } else if (qr_prediction_answer(self->engine, self->case_arena, request, trial->prediction,
                                    &trial->answer, err)) {
        const json_t *seconds = json_object_get(trial->prediction, "seconds");
        trial->seconds = json_is_number(seconds) ? json_number_value(seconds) : -1;
        trial->warm &= !json_is_false(json_object_get(trial->prediction, "warm"));
    } else {
        return qr_fail(err, err->code, "the prediction for %s is malformed: %s", trial->item->id,
                       err->message);
    }
    *err = trial->answer.error;
    return !qr_ends_the_run(err->code);
}

/* The database is opened for scoring only after the answer, so that a first question pays for it.
 */
static bool run_case(run *self, const qr_case *item, json_t **record, qr_error *err)
{
    qr_trial trial = start_trial(self, item);
    const char *database = locate_database(self->arena, self->options, item->database);
    void **asked = qr_map_at(self->arena, &self->databases_asked, database ? database : "");
    trial.warm = *asked;
    *asked = self;

    qr_source source;
    qr_buffer line = {self->case_arena};
    bool scorable = find_answer(self, &trial, err);
    /* What is not found may be the database, and then opening it gives the better hint. */
    if (((scorable || err->code == QR_ERR_NOT_FOUND) && !open_source(self, item, &source, err)) ||
        !scorable)
        return false;
    trial.answer.database = source.name; /* a prediction names none */
    bool ok = qr_put_record(&line, &source, &trial, err) &&
              qr_run_file_add(self->file, &line, err) &&
              qr_record_parse(self->arena, line.bytes, line.length, item->id, record, err);
    qr_arena_release(self->case_arena);
    return ok;
}

bool qr_eval(qr_engine *engine, qr_arena *arena, const qr_eval_options *options, json_t **summary,
             qr_error *err)
{
    run self = {engine, arena, qr_arena_child(arena), options};
    qr_cases all, chosen = {0};
    if (!qr_cases_read(arena, options->cases_path, &all, err) ||
        !choose_cases(&self, all, &chosen, err) || !read_predictions(&self, chosen, err) ||
        !qr_run_file_open(arena, options->out_path, &self.file, err) ||
        !(options->restart ? qr_run_file_clear(self.file, err)
                           : check_earlier_lines(&self, all, err)))
        return false;

    qr_records records = {0};
    QR_EACH (item, chosen) {
        json_t *record = qr_map_get(&self.file->done.by_id, item->id);
        if (!record) {
            if (!qr_stop_check(options->request.stop, err) || !run_case(&self, item, &record, err))
                return false;
            if (options->on_record)
                options->on_record(options->request.sink.progress.context, record,
                                   records.count + 1, chosen.count);
        }
        QR_PUSH(arena, records, record);
    }
    *summary = qr_summarise(arena, records);
    const json_t *broken = json_object_get(*summary, "broken");
    return json_array_size(broken) < records.count ||
           qr_fail(err, QR_ERR_INPUT, "every case is broken; in the first, %s",
                   qr_json_text(json_array_get(broken, 0), "error")) ||
           qr_hint(err, "Check that the cases are meant for this database.");
}

static bool read_run(qr_arena *arena, const char *path, qr_records *records, qr_error *err)
{
    qr_lines lines;
    if (!qr_lines_read(arena, path, QR_WRITTEN_BY_EVAL, &lines, err))
        return false;
    QR_EACH (line, lines.in_order)
        QR_PUSH(arena, *records, line->object);
    return true;
}

bool qr_eval_compare(qr_arena *arena, const char *before_path, const char *after_path,
                     json_t **difference, qr_error *err)
{
    qr_records before = {0}, after = {0};
    return read_run(arena, before_path, &before, err) && read_run(arena, after_path, &after, err) &&
           qr_compare_runs(arena, before, after, difference, err);
}
