/* db.c: the pool, which lends a connection for each call and takes it back whatever happens. */
#include "db/driver.h"

#include <pthread.h>
#include <stdlib.h>

#define MAX_CONNECTIONS 16
#define CONNECT_TIMEOUT_MS 10000
/* Firewalls drop quiet connections without a word, typically after some minutes. */
#define MAX_IDLE_MS 60000
#define WAIT_MS 2
#define DOUBTFUL_QUERY_MS 1000

typedef struct {
    void *connection;
    double since_ms;
} idle_connection;

struct qr_db {
    qr_arena arena;
    qr_address address;
    const char *label;

    pthread_mutex_t lock; /* over the rest */
    idle_connection idle[MAX_CONNECTIONS];
    size_t idle_count, lent_count;
};

/* One call of the public interface. */
typedef struct db_job {
    qr_db *db;
    bool (*work)(struct db_job *job, qr_error *err);
    qr_call call;
    bool is_connected, has_returned;

    const qr_db_options *options;
    const char *sql;
    qr_limits limits;
    qr_progress progress;
    void *output;
} db_job;

static bool is_usable(const qr_db *db, void *connection)
{
    const qr_driver *driver = db->address.driver;
    return !driver->is_usable || driver->is_usable(connection);
}

/* Reserves a place in the pool, with an idle connection if there is one. */
static bool try_borrow(qr_db *db, idle_connection *idle)
{
    pthread_mutex_lock(&db->lock);
    bool has_room = db->lent_count < MAX_CONNECTIONS;
    db->lent_count += has_room;
    *idle = has_room && db->idle_count ? db->idle[--db->idle_count] : (idle_connection){0};
    pthread_mutex_unlock(&db->lock);
    return has_room;
}

static void give_back(qr_db *db, void *connection)
{
    pthread_mutex_lock(&db->lock);
    db->lent_count--;
    if (connection)
        db->idle[db->idle_count++] = (idle_connection){connection, qr_now_ms()};
    pthread_mutex_unlock(&db->lock);
}

static void disconnect(db_job *job)
{
    if (job->call.connection)
        job->db->address.driver->disconnect(job->call.connection);
    job->call.connection = NULL;
}

static bool connect_in_time(db_job *job, qr_error *err)
{
    const qr_address *address = job->call.address;
    qr_stop stop = job->call.stop;
    if (!address->path) /* files may take long to load */
        job->call.stop = qr_stop_within(stop, CONNECT_TIMEOUT_MS);
    bool ok = address->driver->connect(&job->call, err);
    if (!ok && qr_stop_due(job->call.stop)) {
        qr_fail(err, QR_ERR_CONNECTION, "%s does not answer",
                qr_address_label(job->call.scratch, address));
        qr_hint(err, "Check the host, the port and the network between here and there.");
    }
    job->call.stop = stop;
    return ok;
}

static bool connect_and_work(void *context, qr_error *err)
{
    db_job *job = context;
    job->is_connected = job->call.connection || connect_in_time(job, err);
    bool ok = job->is_connected && job->work(job, err);
    job->has_returned = true;
    return ok;
}

static bool attempt(db_job *job, qr_arena *arena, qr_error *err)
{
    qr_arena scratch = qr_arena_make(4 * QR_GIB);
    job->call.scratch = &scratch;
    job->call.arena = arena ? arena : &scratch;
    job->is_connected = job->has_returned = false;
    bool ok = qr_protect(connect_and_work, job, err);
    qr_arena_release(&scratch);

    bool is_lost = !ok && err->code == QR_ERR_CONNECTION;
    if (!job->is_connected || !job->has_returned || is_lost ||
        !is_usable(job->db, job->call.connection))
        disconnect(job);
    return ok;
}

static bool run(db_job *job, qr_arena *arena, qr_stop stop, qr_error *err)
{
    qr_db *db = job->db;
    idle_connection idle;
    if (!qr_stop_check(stop, err))
        return false;
    while (!try_borrow(db, &idle))
        if (!qr_stop_sleep(stop, WAIT_MS, err))
            return false;

    job->call = (qr_call){.address = &db->address, .connection = idle.connection, .stop = stop};
    bool is_stale = !db->address.path && qr_now_ms() - idle.since_ms > MAX_IDLE_MS;
    if (idle.connection && (is_stale || !is_usable(db, idle.connection)))
        disconnect(job);

    bool ok = attempt(job, arena, err);
    if (!ok && err->code == QR_ERR_CONNECTION && job->is_connected && !qr_stop_due(stop))
        ok = attempt(job, arena, err);
    give_back(db, job->call.connection);

    qr_error stopped;
    if (!ok && !qr_stop_check(stop, &stopped) &&
        (job->is_connected || db->address.path || stopped.code == QR_ERR_CANCELLED))
        *err = stopped;
    return ok;
}

static bool parse_address(void *context, qr_error *err)
{
    db_job *job = context;
    return qr_address_parse(&job->db->arena, job->options, &job->db->address, err);
}

static bool make_label(db_job *job, qr_error *err)
{
    (void)err;
    qr_address address = job->db->address;
    if (address.driver->complete_address)
        address.driver->complete_address(&job->call, &address);
    job->db->label = qr_address_label(job->call.arena, &address);
    return true;
}

bool qr_db_open(const qr_db_options *options, qr_stop stop, qr_db **opened, qr_error *err)
{
    *opened = NULL;
    qr_db *db = calloc(1, sizeof *db);
    if (!db)
        return qr_fail(err, QR_ERR_MEMORY, "out of memory");
    db->arena = qr_arena_make(64 * QR_MIB);
    pthread_mutex_init(&db->lock, NULL);

    db_job job = {db, make_label, .options = options};
    if (!qr_protect(parse_address, &job, err) || !run(&job, &db->arena, stop, err)) {
        qr_db_close(db);
        return false;
    }
    *opened = db;
    return true;
}

void qr_db_close(qr_db *db)
{
    if (!db)
        return;
    for (size_t i = 0; i < db->idle_count; i++)
        db->address.driver->disconnect(db->idle[i].connection);
    pthread_mutex_destroy(&db->lock);
    qr_arena_release(&db->arena);
    free(db);
}

const qr_dialect *qr_db_dialect(const qr_db *db)
{
    return db->address.driver->dialect;
}

const char *qr_db_label(const qr_db *db)
{
    return db->label;
}

const char *qr_db_data_version(qr_db *db, qr_arena *arena)
{
    const qr_driver *driver = db->address.driver;
    return driver->data_version ? driver->data_version(&db->address, arena) : "";
}

static bool describe(db_job *job, qr_error *err)
{
    qr_schema *schema = job->output;
    *schema = (qr_schema){.dialect = qr_db_dialect(job->db)};
    if (!job->db->address.driver->describe(&job->call, job->progress, schema, err))
        return false;
    qr_schema_finish(&job->call, schema);
    return true;
}

bool qr_db_describe(qr_db *db, qr_arena *arena, qr_stop stop, qr_progress progress,
                    qr_schema *schema, qr_error *err)
{
    return run(&(db_job){db, describe, .progress = progress, .output = schema}, arena, stop, err);
}

static bool ask_can_write(db_job *job, qr_error *err)
{
    return job->db->address.driver->can_write(&job->call, job->output, err);
}

bool qr_db_can_write(qr_db *db, qr_stop stop, bool *can_write, qr_error *err)
{
    *can_write = false;
    return !db->address.driver->can_write ||
           run(&(db_job){db, ask_can_write, .output = can_write}, NULL, stop, err);
}

/* Leaves the refusal in `err` unless the query turns out to be quick. */
static bool try_briefly(const db_job *job, qr_rows *rows, qr_error *err)
{
    qr_call call = job->call;
    call.stop = qr_stop_within(call.stop, DOUBTFUL_QUERY_MS);
    rows->limits.check_cost = false;
    qr_error failure;
    if (call.address->driver->query(&call, job->sql, rows, &failure))
        return true;
    if (!qr_stop_due(call.stop))
        *err = failure;
    return false;
}

static bool query(db_job *job, qr_error *err)
{
    qr_rows rows = {job->call.arena, job->output, job->limits};
    *rows.result = (qr_result){0};
    if (!job->db->address.driver->query(&job->call, job->sql, &rows, err) &&
        !(rows.is_cost_doubtful && try_briefly(job, &rows, err)))
        return false;
    qr_rows_settle_types(rows.result);
    return true;
}

bool qr_db_query(qr_db *db, qr_arena *arena, const char *sql, qr_limits limits, qr_result *result,
                 qr_error *err)
{
    db_job job = {db, query, .sql = sql, .limits = limits, .output = result};
    return run(&job, arena, limits.stop, err);
}

static bool validate(db_job *job, qr_error *err)
{
    return job->db->address.driver->validate(&job->call, job->sql, err);
}

bool qr_db_validate(qr_db *db, const char *sql, qr_stop stop, qr_error *err)
{
    return run(&(db_job){db, validate, .sql = sql}, NULL, stop, err);
}
