"""The sample, saved databases and health."""

import datetime
import os
import stat


def default(q):
    return q.json("sql", "SELECT 1")["database"]


def names(q):
    return [database["name"] for database in q.json("list")["databases"]]


def test_the_sample_runs_up_to_today_and_is_made_once_a_day(q):
    def today():
        return str(datetime.datetime.now(datetime.UTC).date())

    before = today()
    assert q.rows("SELECT max(order_date) FROM orders")[0][0] in (before, today())
    sample = q.home / "cache/sample/shop.sqlite"
    made = sample.stat().st_ino
    assert default(q) == "sample"
    assert sample.stat().st_ino == made or today() != before

    stamp = q.home / "cache/sample/shop.sqlite.stamp"
    script, day, size = stamp.read_text().split()
    stamp.write_text(f"{script} {int(day) - 1} {size}\n")
    assert default(q) == "sample" and sample.stat().st_ino != made
    sample.write_bytes(b"damaged")
    assert default(q) == "sample"


def test_many_first_uses_of_the_sample_at_once(q):
    processes = [q.start("sql", "SELECT count(*) FROM orders") for _ in range(6)]
    outputs = {process.communicate() for process in processes}
    assert len(outputs) == 1 and [process.returncode for process in processes] == [0] * 6


def test_sql_learns_nothing(q):
    q.run("sql", "-d", "hr.db", "SELECT * FROM Employee")
    assert os.listdir(q.home) == []


def test_the_life_of_saved_databases(q):
    q.settings("# mine\n")
    q.database("shop.db", "CREATE TABLE t (a)")
    out, err = q.run("add", "hr", "hr.db")
    assert out.startswith("Added hr: SQLite, 3 tables.") and "Reading the schema" in err
    q.run("add", "shop", "sqlite:///shop.db")
    assert (names(q), default(q)) == (["hr", "shop"], "hr")
    assert q.rows("SELECT count(*) FROM t", "-d", "shop", cwd=q.home) == [[0]]
    assert q.json("sql", "-d", "sample", "SELECT 1")["database"] == "sample"

    q.run("use", "shop")
    assert default(q) == "shop"
    q.database("shop.db", "CREATE TABLE u (b)")
    assert "2 tables" in q.json("refresh")["message"]
    assert "default database is hr" in q.run("remove", "shop")[0]
    q.run("remove", "hr")
    assert default(q) == "sample"
    assert (q.home / "settings.yaml").read_text() == "# mine\n"


def test_what_is_saved_is_private_and_goes_with_the_database(q):
    def files():
        return [path for path in q.home.rglob("*") if path.is_file()]

    q.run("add", "hr", "hr.db", preexec_fn=lambda: os.umask(0))
    assert {stat.S_IMODE(path.stat().st_mode) for path in files()} == {0o600}
    assert any(b"Legal" in path.read_bytes() for path in files())
    q.run("remove", "hr")
    assert not any(b"Legal" in path.read_bytes() for path in files())


def test_a_name_is_not_taken_over(q):
    q.database("shop.db", "CREATE TABLE t (a)")
    q.settings("databases:\n  fixed:\n    url: ../work/shop.db")
    q.run("add", "hr", "hr.db")
    q.run("add", "hr", "./hr.db")
    assert "querent remove hr" in q.fails("bad_input", "add", "hr", "shop.db")
    assert "settings.yaml" in q.fails("bad_input", "add", "fixed", "hr.db")
    assert "settings.yaml" in q.fails("bad_input", "remove", "fixed")
    assert (names(q), default(q)) == (["fixed", "hr"], "fixed")


def test_a_failed_add_saves_nothing(q):
    q.fails("not_found", "add", "x", "missing.db")
    q.fails("not_found", "add", "x", "hr.db", "--schema", "nope")
    assert "hunter2" not in q.fails("usage", "add", "postgresql://ann:hunter2@localhost/x", "x")
    assert names(q) == ["sample"]


def test_a_misspelt_name_earns_the_nearest(q):
    q.run("add", "people", "hr.db")
    for words in (["use"], ["remove"], ["refresh"], ["schema", "-d"]):
        assert '"people"' in q.fails("not_found", *words, "poeple")


def test_concurrent_adds_all_last(q):
    wanted = [f"db{number}" for number in range(8)]
    processes = [q.start("add", name, "hr.db") for name in wanted]
    for process in processes:
        _, err = process.communicate()
        assert process.returncode == 0, err
    assert sorted(names(q)) == wanted


def test_a_damaged_list_is_neither_quoted_nor_replaced(q):
    (q.home / "databases.json").write_text('{"databases": hunter2')
    assert "hunter2" not in q.fails("bad_settings", "add", "hr", "hr.db")
    assert "hunter2" in (q.home / "databases.json").read_text()


def test_passwords_are_never_shown(q):
    url = f"postgresql://ann:hunter2@/x?host={q.work}"
    q.settings(f"databases:\n  far:\n    url: {url}")
    for status, words in [(0, ["list"]), (1, ["health"]), (1, ["sql", "-d", url, "SELECT 1"])]:
        assert "hunter2" not in "".join(q.run(*words, "--format", "json", status=status))


def test_remove_deletes_the_converted_copy_of_its_own_files(q):
    q.env["XDG_CACHE_HOME"] = os.environ.get("XDG_CACHE_HOME", os.path.expanduser("~/.cache"))
    (q.work / "sales").mkdir()
    for name in ("sales/east.csv", "sales/west.csv", "kept.csv"):
        (q.work / name).write_text("id\n1\n")
    q.run("add", "sales", "sales")
    q.run("add", "kept", "kept.csv")
    copies = q.home / "cache" / "tables"
    assert len(list(copies.iterdir())) == 3
    (q.work / "sales/west.csv").unlink()
    q.run("remove", "sales")
    assert len(list(copies.iterdir())) == 1


def test_health(q):
    q.settings("databases:\n  hr:\n    url: ../work/hr.db\n  gone:\n    url: gone.db")
    report = q.json("health", status=1)
    assert report["status"] == "error" and report["hardware"]
    assert report["model"]["state"] == "not fetched"
    hr, gone = report["databases"]
    assert (hr["state"], hr["detail"]) == ("ok", "SQLite, 3 tables")
    assert (gone["state"], gone["error_code"]) == ("error", "not_found")
    assert "hr: ok" in q.run("health", "-d", "hr")[0]
    assert q.json("health", "-d", "hr", "--model", "none.gguf", status=1)["model"]["hint"]


def test_health_suggests_a_model_as_a_line_for_the_settings(q):
    best = q.json("health", "-d", "hr.db")["suggested_model"]
    assert best["setting"] in q.run("health", "-d", "hr.db")[0]
    q.settings(best["setting"])
    assert q.json("health", "-d", "hr.db")["model"]["name"] == best["name"]
    assert best["setting"] not in q.run("health", "-d", "hr.db")[0]


def test_model_commands_without_a_model(q):
    assert q.json("model", "list") == {"models": []}
    q.fails("not_found", "model", "remove", "hf:nobody/nothing")
    q.fails("bad_input", "model", "pull", "openai:any")
