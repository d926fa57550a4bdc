/* library.c: finding DuckDB's library: the one that the user names, else ours, else the system's.
 */
#include "db/duckdb/library.h"

#include "base/files.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#define FILE_NAME "libduckdb.dylib"
#else
#define FILE_NAME "libduckdb.so"
#endif

static const struct {
    const char *symbol;
    size_t offset;
} functions[] = {
#define FUNCTION(returns, name, parameters) {"duckdb_" #name, offsetof(qr_duckdb_library, name)},
    QR_DUCKDB_FUNCTIONS(FUNCTION)
#undef FUNCTION
};

static const char *find_library(qr_arena *scratch)
{
    const char *chosen = qr_env("QUERENT_DUCKDB_LIBRARY");
    const char *ours = qr_path(scratch, QR_FOLDER_DUCKDB, "lib/" FILE_NAME);
    return chosen ? chosen : access(ours, F_OK) == 0 ? ours : FILE_NAME;
}

static bool say_how_to_get_it(qr_error *err)
{
    return qr_hint(err, "Run scripts/install-duckdb in querent's source folder. Or get " FILE_NAME
                        " (1.4 or later) from https://duckdb.org/install and set "
                        "QUERENT_DUCKDB_LIBRARY to its path.");
}

bool qr_duckdb_load(qr_arena *scratch, qr_duckdb_library *library, qr_error *err)
{
    const char *path = find_library(scratch);
    void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!handle) {
        qr_fail(err, QR_ERR_UNSUPPORTED,
                "CSV, Parquet and DuckDB files need DuckDB's library, which cannot be loaded: %s",
                dlerror());
        return say_how_to_get_it(err);
    }
    for (size_t i = 0; i < QR_COUNT(functions); i++) {
        void *function = dlsym(handle, functions[i].symbol);
        if (!function) {
            qr_fail(err, QR_ERR_UNSUPPORTED, "%s is not DuckDB 1.4 or later: it lacks %s", path,
                    functions[i].symbol);
            return say_how_to_get_it(err);
        }
        memcpy((char *)library + functions[i].offset, &function, sizeof function);
    }
    return true;
}
