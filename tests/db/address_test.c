/* address_test.c: URLs as people write them, and passwords that stay out of sight. */
#include "db/driver.h"
#include "files/fixture.h"

static qr_address parse(fixture *f, qr_db_options options)
{
    qr_address address;
    assert_ok(qr_address_parse(&f->arena, &options, &address, &f->err), f->err);
    return address;
}

static void takes_the_usual_spellings(void **state)
{
    fixture *f = *state;
    const char *cases[][3] = {
        {"postgres://ann:pw@db:5433/shop", "postgresql://ann@db:5433/shop", "pw"},
        {"postgresql+psycopg://ann@db/shop?sslmode=require", "postgresql://ann@db/shop"},
        {"jdbc:postgresql://db/shop?user=ann@corp&password=p@w", "postgresql://ann@corp@db/shop",
         "p@w"},
        {"postgresql:///shop?host=/run/postgresql", "postgresql:///run/postgresql/shop"},
        {"postgresql://[::1]:5433/my%20shop", "postgresql://[::1]:5433/my shop"},
        {"postgresql://a:1,b:2/shop", "postgresql://a,b:1,2/shop"},
        {"postgresql://db/shop@2024", "postgresql://db/shop@2024"},
        {"MariaDB://ann:p%40w%zz@db", "mysql://ann@db", "p@w%zz"},
        {"mysql+pymysql://ann:a@b/c?d#e:f@db/shop", "mysql://ann@db/shop", "a@b/c?d#e:f"},
        {"mysql://ann:a?b=c@db/shop?ssl=true", "mysql://ann@db/shop", "a?b=c"},
        {"mysql://ann:12/34@db/shop", "mysql://ann@db/shop", "12/34"},
    };
    for (size_t i = 0; i < QR_COUNT(cases); i++) {
        qr_address address = parse(f, (qr_db_options){cases[i][0]});
        assert_string_equal(qr_address_label(&f->arena, &address), cases[i][1]);
        assert_true(qr_equal(address.password, cases[i][2]));

        const char *password, *shown = qr_db_url_redact(&f->arena, cases[i][0], &password);
        assert_true(qr_equal(password, cases[i][2]));
        address = parse(f, (qr_db_options){shown});
        assert_string_equal(qr_address_label(&f->arena, &address), cases[i][1]);
        assert_null(address.password);
    }
}

static void options_replace_parts(void **state)
{
    fixture *f = *state;
    qr_address address =
        parse(f, (qr_db_options){"postgres://a:b@c:1/d", "host", "2", "user", "%41", "name"});
    assert_string_equal(qr_address_label(&f->arena, &address), "postgresql://user@host:2/name");
    assert_string_equal(address.password, "%41");
}

static void mistakes_never_show_a_password(void **state)
{
    fixture *f = *state;
    const char *urls[] = {
        "postgres:/ann:hunter2@db/shop",
        "ann:hunter2@db/shop",
        "host=db password=hunter2",
        "postgres://ann:hunter2/shop",
        "postgres://ann:hunter2@db:99999/shop",
        "oracle://ann:hunter2@db/shop",
        "mssql://db;user=ann;password=hunter2",
        "oracle://db/shop?sslpassword=hunter2",
        "postgres//ann:hunter2@db/shop?sslmode=require",
    };
    for (size_t i = 0; i < QR_COUNT(urls); i++) {
        qr_address address;
        assert_false(qr_address_parse(&f->arena, &(qr_db_options){urls[i]}, &address, &f->err));
        assert_null(strstr(f->err.message, "hunter2"));
        assert_null(strstr(qr_db_url_redact(&f->arena, urls[i], NULL), "hunter2"));
    }
}

static void names_an_unsupported_engine(void **state)
{
    fixture *f = *state;
    assert_fails(fixture_open(f, "mssql+pyodbc://db/shop"), f->err, QR_ERR_UNSUPPORTED);
    assert_contains(f->err.message, "\"mssql\"");
    assert_fails(fixture_open(f, ""), f->err, QR_ERR_INPUT);
}

static void finds_files_however_they_are_spelled(void **state)
{
    fixture *f = *state;
    qr_arena *arena = &f->arena;
    const char *path = qr_db_identity(arena, &(qr_db_options){fixture_write(f, "a b.db", "")});
    const char *urls[] = {
        "a b.db",
        "./a b.db",
        "sqlite:///a b.db",
        "sqlite://a%20b.db",
        "sqlite:///a b.db?mode=ro",
        qr_format(arena, "sqlite://%s", path),
        qr_format(arena, "sqlite:///%s", path),
        qr_format(arena, "file://%s", path),
    };
    for (size_t i = 0; i < QR_COUNT(urls); i++)
        assert_string_equal(
            parse(f, (qr_db_options){qr_db_url_anchor(arena, urls[i], f->folder)}).path, path);
    assert_string_equal(qr_db_url_anchor(arena, "mysql://db/shop", f->folder), "mysql://db/shop");
}

static void one_database_has_one_identity(void **state)
{
    fixture *f = *state;
    const char *urls[] = {"postgres://ann:pw@localhost/shop",
                          "postgresql+psycopg://127.0.0.1:5432/shop",
                          "postgresql:///shop?host=/run/postgresql"};
    for (size_t i = 0; i < QR_COUNT(urls); i++)
        assert_string_equal(qr_db_identity(&f->arena, &(qr_db_options){urls[i]}),
                            "postgresql://localhost:5432/shop");
    assert_null(qr_db_identity(&f->arena, &(qr_db_options){"no such file"}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(takes_the_usual_spellings),
        FIXTURE_TEST(options_replace_parts),
        FIXTURE_TEST(mistakes_never_show_a_password),
        FIXTURE_TEST(names_an_unsupported_engine),
        FIXTURE_TEST(finds_files_however_they_are_spelled),
        FIXTURE_TEST(one_database_has_one_identity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
