"""The settings file, variables and .env, and roles as the settings give them."""

import pytest

NAMES = "SELECT Name FROM Employee ORDER BY Id"
MANAGER = ["--role", "manager", "--set", "department=Sales"]
ROLES = """
databases:
  hr:
    url: ../work/hr.db
    roles:
      manager:
        rows:
          Employee: Department = :department
        hide: [Employee.Salary, Payroll]
"""


def test_the_command_line_wins_over_a_database_and_that_over_the_rest(q):
    q.database(
        "other.db", "CREATE TABLE Employee (Id, Name); INSERT INTO Employee VALUES (1, 1), (2, 2)"
    )
    q.settings("databases:\n  hr: {url: ../work/hr.db, max_rows: 2}\nmax_rows: 1")
    assert len(q.rows(NAMES, "-d", "other.db")) == 1
    assert len(q.rows(NAMES, "-d", "hr")) == 2
    assert len(q.rows(NAMES, "-d", "hr.db")) == 2
    assert len(q.rows(NAMES, "-d", "hr", "--max-rows", "3")) == 3
    assert len(q.rows(NAMES, "-d", "hr", "--option", "max_rows=3")) == 3


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("timeout: 5\nmax_row: 5", 2, '"max_rows"'),
        ("ask:\n  efort: low", 2, '"ask.effort"'),
        ("share_values: false", 1, '"ask.share_values"'),
        ("ask: {effort: low}\nask.effort: high", 2, "twice"),
        ("timeout: 5\ntimeout: 6", 2, "twice"),
        ("timeout: soon", 1, "a number"),
        ("time_zone: Europe/Pariss", 1, "time zone"),
        ("time_zone: Europe/Paris\nweek_start: 1", 2, "monday"),
        ("timeout: [1]", 1, "one value"),
        ("ask:\n  share_values: nope", 2, "true or false"),
        ("roles: {}", 1, "one database"),
        ("- timeout", 1, "not a settings file"),
        ("a: 1\n\tb: 2", 2, "not valid YAML"),
        ("max_rows:\u00a05\ntimeout: 1", 2, "no-break"),
        ("timeout: 1\n---\ntimeout: 2", 3, "second document"),
        ("model: !env MODEL", 1, "tags"),
        ("model: &a [*a]", 1, "alias"),
        ("model: " + "[" * 100_000, 1, "nested"),
        ("model: ${NOT_SET}", 1, "NOT_SET is not set"),
        ("model: ${OPEN", 1, "${NAME}"),
        (ROLES.replace("roles:", "role:"), 4, '"roles"'),
        (ROLES.replace("rows:", "row:"), 6, '"rows"'),
        (ROLES.replace("hide:", "hidden:"), 8, '"hide"'),
        (ROLES.replace("        hide:", "    hide:"), 8, '"hide"'),
        (ROLES.replace("        hide:", "      hide:"), 8, "indented"),
        (ROLES.replace("  Employee: D", "Employee: D"), 6, "indented"),
        (ROLES.replace("Department = :department", ""), 7, "condition"),
        (ROLES.replace("[Employee.Salary, Payroll]", ""), 8, "missing"),
        (ROLES + "        hide: [Review]", 9, "twice"),
        (ROLES + "      clerk:", 9, "{}"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_reported_with_its_line(q, text, line, said):
    q.settings(text)
    message = q.fails("bad_settings", "list")
    assert f"settings.yaml:{line}: " in message and said in message


def test_a_named_file_must_exist(q):
    assert "none.yaml" in q.fails("bad_settings", "list", "--config", "none.yaml")


def test_a_file_from_windows_with_anchors(q):
    text = "\ufeff---\r\ndatabases:\r\n  a: &same\r\n    url: 'hr.db'\r\n  b: *same\r\n"
    (q.work / "team.yaml").write_bytes(text.encode())
    assert len(q.rows(NAMES, "-d", "b", "--config", "../work/team.yaml", cwd=q.home)) == 3


def url_of(q, value):
    q.settings(f"databases:\n  x:\n    url: /{value}")
    return q.json("list")["databases"][0]["url"][1:]


def test_variables_are_text_and_never_yaml(q):
    q.env["A"] = "a: [b] # ${B}\nc"
    assert url_of(q, "${A}|${B:-none}|$${A}|$A") == "a: [b] # ${B}\nc|none|${A}|$A"


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("A=plain", "plain"),
        ("\ufeff# first\r\n\r\n  export A = two words  # remark\r\n", "two words"),
        ("A=p#ss=$1", "p#ss=$1"),
        ("B=1\nA='${B} \\n # kept'", "${B} \\n # kept"),
        ('B=1\nA="${B} \\"quoted\\"\nline"', '1 "quoted"\nline'),
        ("A=first\nA=last", "last"),
    ],
)
def test_dot_env(q, line, value):
    (q.home / ".env").write_bytes(line.encode())
    assert url_of(q, "${A}") == value
    q.env["A"] = "environment"
    assert url_of(q, "${A}") == "environment"


@pytest.mark.parametrize("line", ["hunter2", "A='hunter2", 'A="hunter2" more'])
def test_a_bad_line_of_dot_env_is_not_quoted(q, line):
    (q.home / ".env").write_text("B=1\n" + line)
    message = q.fails("bad_settings", "list")
    assert ".env:2: " in message and "hunter2" not in message


def test_an_unset_variable_stops_only_its_database(q):
    q.settings("databases:\n  far:\n    url: ${FAR_URL}\n  hr:\n    url: ../work/hr.db")
    assert "FAR_URL" in q.fails("bad_settings", "sql", "SELECT 1")
    assert len(q.rows(NAMES, "-d", "hr")) == 3


def test_the_working_folder_cannot_change_the_settings(q):
    q.settings("databases:\n  hr:\n    url: ${HR_URL}")
    (q.work / ".env").write_text("HR_URL=../work/hr.db")
    (q.work / "settings.yaml").write_text("nonsense: 1")
    assert "HR_URL is not set" in q.fails("bad_settings", "sql", "SELECT 1")


def test_dot_env_cannot_move_querent_or_redirect_a_key(q):
    (q.work / "team.yaml").write_text("")
    (q.work / ".env").write_text("XDG_STATE_HOME=moved\nOPENAI_BASE_URL=http://127.0.0.1:1/v1")
    del q.env["QUERENT_HOME"]
    q.run("add", "hr", "hr.db", "--config", "team.yaml")
    assert not (q.work / "moved").exists()
    q.env["OPENAI_API_KEY"] = "mine"
    assert "OPENAI_BASE_URL" in q.fails("bad_settings", "list", "--config", "team.yaml")


@pytest.mark.parametrize(
    "database", ["hr", "hr.db", "../work/./hr.db", "sqlite:///hr.db", "link.db"]
)
def test_a_role_holds_however_the_database_is_named(q, database):
    q.settings(ROLES)
    (q.work / "link.db").symlink_to("hr.db")
    assert q.rows(NAMES, "-d", database, *MANAGER) == [["Ada"], ["Cy"]]
    assert q.rows("SELECT Grade FROM Review", "-d", database, *MANAGER) == [["good"]]
    assert len(q.rows(NAMES, "-d", database)) == 3


def test_a_role_hides_names_everywhere(q):
    q.settings(ROLES)
    for words in (["schema"], ["schema", "--for", "pay", "--option", "embedder=none"], ["refresh"]):
        shown = "".join(q.run(*words, *MANAGER, "--format", "json"))
        assert "Salary" not in shown and "Payroll" not in shown
    assert "Salary" not in q.fails("unknown_column", "sql", "SELECT Salar FROM Employee", *MANAGER)
    assert "Department" not in q.json("sql", NAMES, *MANAGER)["sql"]


def test_roles_fail_closed(q):
    q.settings(ROLES)
    q.database("other.db", "CREATE TABLE t (a)")
    assert '"manager"' in q.fails("policy_error", "sql", NAMES, "--role", "manger")
    q.fails("policy_error", "sql", NAMES, "--role", "")
    q.fails("policy_error", "sql", NAMES, "--role", "manager")
    q.fails("policy_error", "sql", "SELECT 1", "-d", "other.db", *MANAGER)
    q.fails("policy_error", "use", "hr", *MANAGER)


def test_a_file_with_two_names_and_one_role_each_is_ambiguous(q):
    q.settings(ROLES + "  open:\n    url: ../work/hr.db\n    roles: {manager: {}}")
    q.fails("policy_error", "sql", NAMES, "-d", "hr.db", *MANAGER)


def test_the_settings_give_roles_to_a_saved_database(q):
    q.settings(ROLES.replace("    url: ../work/hr.db\n", ""))
    assert "has no url" in q.fails("bad_settings", "sql", "SELECT 1")
    q.run("add", "hr", "hr.db")
    assert q.rows(NAMES, *MANAGER) == [["Ada"], ["Cy"]]


def test_excluded_tables_are_out_of_reach(q):
    q.settings("databases:\n  hr:\n    url: ../work/hr.db\n    exclude: Pay*")
    q.fails("unknown_table", "sql", "SELECT * FROM Payroll")
    q.fails("unknown_table", "sql", "SELECT * FROM Payroll", "-d", "hr.db")
