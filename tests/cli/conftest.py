"""Runs the real program, named by $QUERENT, in a home of its own."""

import json
import os
import sqlite3
import subprocess
import textwrap
from contextlib import closing
from decimal import Decimal

import pytest
from openai_double import OpenAIDouble

HR = """
CREATE TABLE Employee (Id INTEGER PRIMARY KEY, Name TEXT, Department TEXT, Salary INTEGER);
CREATE TABLE Review (Id INTEGER PRIMARY KEY, EmployeeId INTEGER REFERENCES Employee, Grade TEXT);
CREATE TABLE Payroll (Id INTEGER PRIMARY KEY, Amount INTEGER);
INSERT INTO Employee
VALUES (1, 'Ada', 'Sales', 100), (2, 'Bo', 'Legal', 200), (3, 'Cy', 'Sales', 300);
INSERT INTO Review VALUES (1, 1, 'good'), (2, 2, 'poor');
"""


class Querent:
    def __init__(self, folder):
        self.program = os.path.abspath(os.environ["QUERENT"])
        self.home = folder / "home"
        self.work = folder / "work"
        self.home.mkdir()
        self.work.mkdir()
        kept = ("PATH", "ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS")
        self.env = {name: os.environ[name] for name in kept if name in os.environ}
        self.env |= {"HOME": str(folder), "QUERENT_HOME": str(self.home), "HF_HUB_OFFLINE": "1"}
        self.database("hr.db", HR)

    def database(self, name, script):
        with closing(sqlite3.connect(self.work / name)) as db:
            db.executescript(script)
        return self.work / name

    def settings(self, text):
        (self.home / "settings.yaml").write_text(textwrap.dedent(text).lstrip("\n"))

    def start(self, *words, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        options = {"cwd": self.work, "env": self.env} | pipes | options
        return subprocess.Popen([self.program, *words], **options)

    def run(self, *words, stdin=b"", status=0, **options):
        """Gives standard output and standard error, once the exit status is as expected."""
        with self.start(*words, **options) as process:
            try:
                out, err = process.communicate(stdin, timeout=120)
            finally:
                process.kill()
        out, err = (out or b"").decode(), err.decode()
        assert process.returncode == status, out + err
        assert "Sanitizer" not in err, err
        return out, err

    def json(self, *words, **options):
        out, _ = self.run("--format", "json", *words, **options)
        assert out.count("\n") == 1
        return json.loads(out, parse_float=Decimal)

    def rows(self, sql, *words, **options):
        return self.json("sql", sql, *words, **options)["rows"]

    def fails(self, code, *words, **options):
        """Gives the message and the hint of an error, which must be a whole answer object."""
        answer = self.json(*words, status=2 if code == "usage" else 1, **options)
        assert (answer["status"], answer["error_code"]) == ("error", code), answer
        assert answer["rows"] == [] and answer["error"] and answer["hint"]
        return answer["error"] + "\n" + answer["hint"]


@pytest.fixture
def q(tmp_path):
    return Querent(tmp_path)


@pytest.fixture
def model(q):
    with OpenAIDouble() as double:
        q.env |= double.env
        yield double
