/* options.c: a MySQL URL's parameters, in the spellings of the mysql client, SQLAlchemy and libpq.
 */
#include "db/mysql/mysql.h"

typedef enum {
    TLS_OFF,
    TLS_PREFERRED,
    TLS_REQUIRED,
    TLS_VERIFIED,
    TLS_UNSET
} tls_mode;

static bool read_mode(const char *text, tls_mode *mode, qr_error *err)
{
    static const qr_word_list names[] = {
        [TLS_OFF] = " disable disabled false ",
        [TLS_PREFERRED] = " prefer preferred ",
        [TLS_REQUIRED] = " require required true ",
        [TLS_VERIFIED] = " verify-full verify_identity verify-ca verify_ca ",
    };
    for (*mode = 0; *mode < QR_COUNT(names); ++*mode)
        if (qr_word_listed(names[*mode], text))
            return true;
    qr_fail(err, QR_ERR_INPUT, "\"%s\" is not a TLS mode", text);
    return qr_hint(err, "Use disable, prefer, require or verify-full.");
}

static bool apply(MYSQL *handle, qr_parameter parameter, tls_mode *mode, qr_error *err)
{
    static const struct {
        qr_word_list names;
        enum mysql_option option;
    } options[] = {
        {" sslrootcert ssl-ca ssl_ca ", MYSQL_OPT_SSL_CA},
        {" sslcert ssl-cert ssl_cert ", MYSQL_OPT_SSL_CERT},
        {" sslkey ssl-key ssl_key ", MYSQL_OPT_SSL_KEY},
        {" socket unix_socket ", MARIADB_OPT_UNIXSOCKET},
    };
    if (qr_word_listed(" sslmode ssl-mode ssl_mode ssl usessl ", parameter.name))
        return read_mode(parameter.value, mode, err);
    if (qr_equal(parameter.name, "charset")) /* always utf8mb4 */
        return true;
    for (size_t i = 0; i < QR_COUNT(options); i++) {
        if (!qr_word_listed(options[i].names, parameter.name))
            continue;
        if (options[i].option == MYSQL_OPT_SSL_CA && *mode == TLS_UNSET)
            *mode = TLS_VERIFIED;
        mysql_options(handle, options[i].option, parameter.value);
        return true;
    }
    qr_fail(err, QR_ERR_INPUT, "a MySQL URL has no parameter \"%s\"", parameter.name);
    return qr_hint(err, "It takes sslmode, sslrootcert, sslcert, sslkey and socket.");
}

bool qr_mysql_configure(MYSQL *handle, const qr_address *address, bool *needs_tls, qr_error *err)
{
    tls_mode mode = TLS_UNSET;
    QR_EACH (parameter, address->parameters)
        if (!apply(handle, *parameter, &mode, err))
            return false;
    *needs_tls = mode == TLS_REQUIRED || mode == TLS_VERIFIED;
    mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &(my_bool){mode != TLS_OFF});
    mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &(my_bool){mode == TLS_VERIFIED});
    mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    /* Otherwise "localhost" means the default socket, whatever the port. */
    if (address->port)
        mysql_options(handle, MYSQL_OPT_PROTOCOL, &(unsigned){MYSQL_PROTOCOL_TCP});
    return true;
}
