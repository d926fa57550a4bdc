/* drivers.c: the list of drivers, and which one a URL or a file belongs to. */
#include "db/driver.h"

/* A file goes to the first that claims it. SQLite is first, so that no other opens its files. */
static const qr_driver *const drivers[] = {
    &qr_driver_sqlite, &qr_driver_postgres, &qr_driver_mysql, &qr_driver_duckdb, &qr_driver_trino,
};

bool qr_driver_for_scheme(const char *scheme, const qr_driver **driver, qr_error *err)
{
    for (size_t i = 0; i < QR_COUNT(drivers); i++) {
        *driver = drivers[i];
        for (size_t j = 0; j < QR_COUNT(drivers[i]->schemes); j++)
            if (qr_equal_caseless(drivers[i]->schemes[j], scheme))
                return true;
    }
    qr_fail(err, QR_ERR_UNSUPPORTED, "the database engine \"%s\" is not supported", scheme);
    return qr_hint(err, "Use a file, or a sqlite://, postgresql://, mysql://, duckdb:// or "
                        "trino:// URL. Trino has connectors for many other engines.");
}

const qr_driver *qr_driver_for_path(const char *path)
{
    for (size_t i = 0; i < QR_COUNT(drivers); i++)
        if (drivers[i]->claims && drivers[i]->claims(path))
            return drivers[i];
    return &qr_driver_sqlite; /* which says what is wrong with it */
}
