/* csv_test.c: CSV files as people save them. The cases are in csv_cases.txt. */
#include "files/fixture.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    const char *title, *options;
    qr_buffer file, expected;
} csv_case;

/* <HH> is one byte. */
static void put_file_line(qr_buffer *file, const char *line)
{
    for (; *line; line++) {
        bool is_byte = *line == '<' && strspn(line + 1, "0123456789ABCDEF") == 2 && line[3] == '>';
        qr_put_char(file, is_byte ? (char)strtol(line + 1, NULL, 16) : *line);
        line += is_byte ? 3 : 0;
    }
    qr_put_char(file, '\n');
}

static const char *outcome(fixture *f, const char *url)
{
    if (!fixture_open(f, url))
        return qr_format(&f->arena, "error: %s\nhint: %s\n", f->err.message, f->err.hint);
    qr_buffer out = {&f->arena};
    const qr_table *table = fixture_describe(f).tables.items;
    QR_EACH (column, table->columns) {
        qr_putf(&out, "%s%s %s", out.length ? " | " : "", column->name, qr_type_name(column->type));
        if (column->comment)
            qr_putf(&out, " (%s)", column->comment);
    }
    const char *rows = fixture_rows(f, "FROM t");
    qr_putf(&out, "\n%s%s%s", rows, *rows ? "\n" : "", qr_buffer_text(&f->notices));
    return out.bytes;
}

static bool passes(fixture *f, const csv_case *c)
{
    const char *path = fixture_path(f, "t.csv");
    assert_ok(qr_file_write(path, qr_buffer_text(&c->file), c->file.length, &f->err), f->err);
    const char *actual = outcome(f, qr_format(&f->arena, "%s%s", path, c->options));
    /* A case that ends with its error does not spell out the hint. */
    bool ok = qr_equal(actual, c->expected.bytes) ||
              (qr_starts_with(actual, "error: ") && qr_starts_with(actual, c->expected.bytes));
    if (!ok)
        print_error("%s\nexpected:\n%sactual:\n%s\n", c->title, c->expected.bytes, actual);
    return ok;
}

static void each_case_gives_its_table_or_its_error(void **state)
{
    fixture *f = *state;
    const char *text;
    assert_ok(qr_file_read_text(&f->arena, "csv_cases.txt", QR_MIB, &text, &f->err), f->err);
    QR_LIST(csv_case) cases = {0};
    for (char *rest = qr_copy(&f->arena, text), *line; (line = strsep(&rest, "\n"));) {
        csv_case *last = cases.count ? &cases.items[cases.count - 1] : NULL;
        if (qr_starts_with(line, "== "))
            QR_PUSH(&f->arena, cases, (csv_case){line, "", {&f->arena}, {&f->arena}});
        else if (last && *line == '?')
            last->options = line;
        else if (last && *line == '>')
            put_file_line(&last->file, line + (line[1] ? 2 : 1));
        else if (last && *line)
            qr_putf(&last->expected, "%s\n", line);
    }
    size_t passed = 0;
    QR_EACH (c, cases)
        passed += passes(f, c);
    assert_true(cases.count > 0);
    assert_int_equal(passed, cases.count);
}

static const char *write_long_file(fixture *f, const char *last_row)
{
    qr_buffer text = {&f->arena};
    qr_put(&text, "id,qty,price,day\r\n");
    for (int i = 1; i < 60000; i++)
        qr_putf(&text, "%d,1,0.1,01/02/2024\r\n", i);
    qr_put(&text, last_row);
    return fixture_write(f, "long.csv", text.bytes);
}

static void the_last_of_many_rows_still_decides_the_types(void **state)
{
    fixture *f = *state;
    assert_ok(fixture_open(f, write_long_file(f, "A17,0.5,0.125,13/02/2024")), f->err);
    assert_string_equal(
        fixture_rows(f, "SELECT count(*), max(id), sum(qty), sum(price), min(day) FROM long"),
        "60000 | A17 | 59999.5 | 6000.025 | 2024-02-01");
}

static void faults_in_the_last_of_many_rows_are_named(void **state)
{
    fixture *f = *state;
    static const char *const faults[][2] = {
        {"1,1,free,13/02/2024", "row 60001, column \"price\": \"free\" is not a number"},
        {"1,1,0.", "row 60001, which starts with \"1\", has fewer fields"},
        {"1,1,0.1,13/02/2024,,,x", "line 60001, has more fields"},
        {"\"1,1,0.1,13/02/2024\r\n2,1,0.1,13/02/2024", "a quote is not closed"},
        {"caf\xe9,1,0.1,13/02/2024", "line 60001, is not UTF-8"},
    };
    for (size_t i = 0; i < QR_COUNT(faults); i++) {
        assert_fails(fixture_open(f, write_long_file(f, faults[i][0])), f->err, QR_ERR_INPUT);
        assert_contains(f->err.message, faults[i][1]);
    }
}

/* The cache's only file. */
static struct stat conversion(fixture *f)
{
    glob_t found;
    struct stat file;
    assert_int_equal(glob(fixture_path(f, "home/cache/tables/*"), 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    assert_int_equal(stat(*found.gl_pathv, &file), 0);
    globfree(&found);
    return file;
}

static void a_file_is_converted_once_until_it_changes(void **state)
{
    fixture *f = *state;
    const char *path = fixture_write(f, "t.csv", "n\n1\n");
    assert_ok(fixture_open(f, path), f->err);
    struct stat first = conversion(f);
    const char *version = qr_db_data_version(f->db, &f->arena);
    assert_int_equal(first.st_mode & 077, 0);
    assert_ok(fixture_open(f, path), f->err);
    assert_int_equal(conversion(f).st_ino, first.st_ino);
    assert_string_equal(qr_db_data_version(f->db, &f->arena), version);

    fixture_write(f, "t.csv", "n\n2\n");
    assert_string_equal(fixture_rows(f, "FROM t"), "2");
    conversion(f); /* the old one is gone */
    assert_string_not_equal(qr_db_data_version(f->db, &f->arena), version);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_case_gives_its_table_or_its_error),
        FIXTURE_TEST(the_last_of_many_rows_still_decides_the_types),
        FIXTURE_TEST(faults_in_the_last_of_many_rows_are_named),
        FIXTURE_TEST(a_file_is_converted_once_until_it_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
