/* address.c: from a URL or a path, and its options, to where a database is. */
#include "base/files.h"
#include "db/url.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

#define MAX_URL_BYTES (8 * QR_KIB)

static bool fail_garbled(qr_error *err, const char *problem)
{
    qr_fail(err, QR_ERR_INPUT, "the database URL %s", problem);
    return qr_hint(err, "Write it as postgresql://user:password@host:5432/database.");
}

static bool find_file(qr_arena *arena, const char *path, qr_address *address, qr_error *err)
{
    if (qr_starts_with(path, "~/") && qr_env("HOME"))
        path = qr_format(arena, "%s%s", qr_env("HOME"), path + 1);
    char absolute[PATH_MAX];
    if (!realpath(path, absolute)) {
        if (qr_url_is_garbled(path))
            return fail_garbled(err, "is not understood");
        qr_fail_file(err, "open", path);
        return qr_hint(err, "Give a saved name, an existing file or a database URL.");
    }
    struct stat file;
    if (stat(absolute, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode)) {
        qr_fail(err, QR_ERR_NOT_DATABASE, "%s is a pipe or a device, not a database", path);
        return qr_hint(err, "Save the data in a file first.");
    }
    address->path = qr_copy(arena, absolute);
    if (!address->driver)
        address->driver = qr_driver_for_path(absolute);
    return true;
}

/* sqlite:///a/b.db is relative to SQLAlchemy and absolute to most others: take the one that exists.
 * With four slashes both mean the same. */
static const char *path_in_url(qr_arena *arena, const qr_url *url, const char *folder)
{
    const char *path = qr_url_decode(arena, url->place);
    bool is_relative =
        path[0] == '/' &&
        (access(path, F_OK) != 0 || access(qr_format(arena, "%s%s", folder, path), F_OK) == 0);
    return path + (is_relative || qr_starts_with(path, "//"));
}

/* "a:1,[::1]:2" => hosts "a,::1" and ports "1,2". */
static void split_hosts(qr_arena *arena, char *list, qr_address *address)
{
    qr_strings hosts = {0}, ports = {0};
    for (char *item; (item = strsep(&list, ","));) {
        char *bracket = *item == '[' ? strchr(item, ']') : NULL;
        char *colon = strchr(bracket ? bracket : item, ':');
        if (colon)
            *colon = '\0';
        if (bracket)
            *bracket = '\0';
        QR_PUSH(arena, hosts, qr_url_decode(arena, bracket ? item + 1 : item));
        QR_PUSH(arena, ports, colon ? colon + 1 : "");
    }
    address->host = qr_join(arena, hosts, ",");
    address->port = qr_join(arena, ports, ",");
}

static bool are_ports(const char *list)
{
    for (char *end; *list; list = end + (*end == ',')) {
        long port = strtol(list, &end, 10);
        if ((*end && *end != ',') || (end > list && (port < 1 || port > UINT16_MAX)))
            return false;
    }
    return true;
}

static bool locate_server(qr_arena *arena, const qr_url *url, const qr_db_options *options,
                          qr_address *address, qr_error *err)
{
    char *database = qr_copy(arena, url->place);
    split_hosts(arena, strsep(&database, "/"), address);
    address->database = qr_url_decode(arena, database);
    address->user = qr_url_decode(arena, url->user);
    address->password = qr_url_decode(arena, url->password);

    const struct {
        const char **part, *parameter, *option;
    } parts[] = {
        {&address->host, "host", options->host},
        {&address->port, "port", options->port},
        {&address->user, "user", options->user},
        {&address->password, "password", options->password},
        {&address->database, "dbname", options->database},
    };
    QR_EACH (written, url->parameters) {
        qr_parameter parameter = {written->name, qr_url_decode(arena, written->value)};
        size_t i = 0;
        while (i < QR_COUNT(parts) && !qr_equal(parts[i].parameter, parameter.name))
            i++;
        if (i < QR_COUNT(parts))
            *parts[i].part = parameter.value;
        else
            QR_PUSH(arena, address->parameters, parameter);
    }
    for (size_t i = 0; i < QR_COUNT(parts); i++) {
        const char *value = parts[i].option ? qr_copy(arena, parts[i].option) : *parts[i].part;
        *parts[i].part = value && *value ? value : NULL;
    }
    if (qr_url_is_garbled(url->place))
        return fail_garbled(err, "is not understood");
    /* The text is not shown: without its @host, a password stands where the port does. */
    return !address->port || are_ports(address->port) ||
           fail_garbled(err, "has a port that is not a number from 1 to 65535");
}

static qr_strings copy_strings(qr_arena *arena, qr_strings strings)
{
    qr_strings copy = {0};
    QR_EACH (text, strings)
        QR_PUSH(arena, copy, qr_copy(arena, *text));
    return copy;
}

bool qr_address_parse(qr_arena *arena, const qr_db_options *options, qr_address *address,
                      qr_error *err)
{
    if (!options->url || !*options->url)
        return fail_garbled(err, "is empty");
    if (strlen(options->url) > MAX_URL_BYTES)
        return fail_garbled(err, "is longer than 8 KB");
    *address = (qr_address){
        .schemas = copy_strings(arena, options->schemas),
        .exclude = copy_strings(arena, options->exclude),
        .time_zone = qr_copy(arena, options->time_zone),
    };
    qr_url url = qr_url_split(arena, options->url);
    if (url.scheme && !qr_equal(url.scheme, "file") &&
        !qr_driver_for_scheme(url.scheme, &address->driver, err))
        return false;
    if (address->driver && !address->driver->claims)
        return locate_server(arena, &url, options, address, err);
    QR_EACH (written, url.parameters)
        QR_PUSH(arena, address->parameters,
                (qr_parameter){written->name, qr_url_decode(arena, written->value)});
    return find_file(arena, url.scheme ? path_in_url(arena, &url, ".") : url.place, address, err);
}

const char *qr_db_url_anchor(qr_arena *arena, const char *text, const char *folder)
{
    qr_url url = qr_url_split(arena, text);
    const qr_driver *driver;
    qr_error unsupported;
    if (url.scheme && !qr_equal(url.scheme, "file") &&
        !(qr_driver_for_scheme(url.scheme, &driver, &unsupported) && driver->claims))
        return text;
    const char *path = url.scheme ? path_in_url(arena, &url, folder) : text;
    if (!*path || *path == '/' || qr_starts_with(path, "~/"))
        return text;
    path = qr_format(arena, "%s/%s", folder, path);
    if (!url.scheme)
        return path;
    return qr_format(arena, "%s/%s%s", url.start, qr_url_encode_path(arena, path),
                     text + strcspn(text, "?"));
}

const char *qr_db_identity(qr_arena *arena, const qr_db_options *options)
{
    qr_address address;
    qr_error ignored;
    if (!qr_address_parse(arena, options, &address, &ignored))
        return NULL;
    if (address.path)
        return address.path;
    const char *host = address.host ? qr_lower(arena, address.host) : "localhost";
    bool is_here = *host == '/' || qr_equal(host, "127.0.0.1") || qr_equal(host, "::1");
    const char *service = qr_address_parameter(&address, "service");
    address.host = service ? service : is_here ? "localhost" : host;
    address.port = address.port ? address.port : address.driver->default_port;
    address.user = NULL;
    return qr_address_label(arena, &address);
}

const char *qr_address_parameter(const qr_address *address, const char *name)
{
    const char *value = NULL;
    QR_EACH (parameter, address->parameters)
        if (qr_equal(parameter->name, name))
            value = parameter->value;
    return value;
}

/* Ignores ASCII case. Only `*` is special, since names may hold any other character. */
static bool matches(const char *pattern, size_t length, const char *name)
{
    const char *end = pattern + length, *after_star = NULL, *retry = NULL;
    while (*name || pattern < end) {
        if (pattern < end && *pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (pattern < end && strncasecmp(pattern, name, 1) == 0) {
            pattern++;
            name++;
        } else if (after_star && *retry) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return true;
}

static bool is_excluded(const qr_address *address, const char *schema, const char *table)
{
    QR_EACH (pattern, address->exclude) {
        if (matches(*pattern, strlen(*pattern), table))
            return true;
        for (const char *dot = *pattern; (dot = strchr(dot, '.')); dot++)
            if (matches(*pattern, dot - *pattern, schema) &&
                matches(dot + 1, strlen(dot + 1), table))
                return true;
    }
    return false;
}

bool qr_address_wants(const qr_address *address, const char *schema, const char *table)
{
    bool is_chosen = !address->schemas.count;
    QR_EACH (chosen, address->schemas)
        is_chosen |= qr_equal_caseless(*chosen, schema);
    return is_chosen && !is_excluded(address, schema, table);
}

const char *qr_address_label(qr_arena *arena, const qr_address *address)
{
    if (address->path)
        return address->path;
    qr_buffer out = {arena};
    qr_putf(&out, "%s://", address->driver->schemes[0]);
    if (address->user)
        qr_putf(&out, "%s@", address->user);
    if (address->host)
        qr_putf(&out, strchr(address->host, ':') ? "[%s]" : "%s", address->host);
    if (address->port)
        qr_putf(&out, ":%s", address->port);
    if (address->database)
        qr_putf(&out, "/%s", address->database);
    qr_utf8_scrub(out.bytes, out.length);
    return out.bytes;
}

void qr_put_file_version(qr_buffer *out, const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0)
        qr_putf(out, "%jx-%jx-%jx.%lx", (uintmax_t)file.st_ino, (uintmax_t)file.st_size,
                (uintmax_t)file.st_mtim.tv_sec, (unsigned long)file.st_mtim.tv_nsec);
    qr_put_char(out, ';');
}
