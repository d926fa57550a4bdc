/* fixture.c: an engine in a home of its own, whose one database is the shop. */
#include "fixture.h"

#include "base/files.h"
#include "support/test.h"

#include <ftw.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static qr_arena kept;
static qr_engine *engine;
static char *home, *database;

int open_shop(void **state)
{
    (void)state;
    kept = qr_arena_make(QR_MIB);
    home = mkdtemp(qr_format(&kept, "%s/querent-XXXXXX", P_tmpdir));
    database = qr_format(&kept, "%s/shop.db", home);
    setenv("QUERENT_HOME", home, 1);
    setenv("OPENAI_BASE_URL", "http://unused.invalid", 1);

    const char *script;
    sqlite3 *db;
    qr_error err;
    assert_ok(qr_file_read_text(&kept, "shop.sql", QR_MIB, &script, &err), err);
    assert_int_equal(sqlite3_open(database, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, script, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);

    qr_engine_options options = {0};
    QR_PUSH(&kept, options.overrides, {"model", "openai:unused"});
    assert_ok(qr_engine_open(&options, &engine, &err), err);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int close_shop(void **state)
{
    (void)state;
    qr_engine_close(engine);
    int failed = nftw(home, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    qr_arena_release(&kept);
    return failed;
}

qr_asking *ask_shop(qr_arena *arena, const char *question)
{
    qr_request *request = QR_NEW(arena, qr_request);
    *request = (qr_request){.caller.unrestricted = true, .database = database, .text = question};
    qr_asking *asking = QR_NEW(arena, qr_asking);
    *asking = (qr_asking){arena, request, QR_NEW(arena, qr_answer), .shares_values = true};
    qr_error err;
    assert_ok(qr_source_open(engine, arena, request, &asking->source, &err), err);
    asking->settings = qr_source_settings(&asking->source);
    asking->schema = asking->source.view->schema;
    assert_ok(qr_engine_model(engine, request, &asking->model, &err), err);
    assert_ok(qr_gather(asking, &err), err);
    return asking;
}
