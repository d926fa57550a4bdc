"""The parts of the peers' benchmark that need none of the peers' packages.

Its argument is the querent program.
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from extract import extract_sql
from reference_model import serve_references

QUERENT = sys.argv.pop()
QUESTIONS = Path(__file__).resolve().parents[2] / "sample/questions.jsonl"


class Extraction(unittest.TestCase):
    def test_formatting_costs_a_peer_nothing(self):
        sql = "SELECT a FROM t WHERE b = 'x;y' AND c = \"z\""
        for reply in (
            sql,
            f"{sql}; SELECT 2;",
            f"To select them with care, use:\n```sql\n{sql};\n```\nSELECT picks columns.",
            f"```\n{sql}",
            f"```sql {sql}```",
            f"Run `{sql}` to see.",
            f'SQLQuery: "{sql}"\nAnswer: 3',
            f"SQLQuery: {sql}\nSQLResult: 3",
            f"{sql}\n\nThis query lists them.",
            f"<think>SELECT 1</think>{sql}",
        ):
            self.assertEqual(extract_sql(reply), sql, reply)

    def test_a_query_is_taken_whole(self):
        for sql in (
            "WITH a AS (SELECT 1),\n\nb AS (SELECT 2)\n\nSELECT * FROM a, b",
            "(SELECT 1) UNION (SELECT 2)",
            "select a from t where b in (SELECT 1)",
            "SELECT a -- it's; fine\nFROM t",
        ):
            self.assertEqual(extract_sql(sql), sql)
        self.assertIsNone(extract_sql("I do not know."))


class ReferenceReplies(unittest.TestCase):
    def evaluate(self, home, url):
        command = [QUERENT, "eval", QUESTIONS, "--model=openai:reference", "--format=json"]
        command += [f"--out={home}/run", "--option=embedder=none"]
        variables = {"QUERENT_HOME": home, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
        return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)

    def test_a_perfect_model_gets_every_sample_question_right(self):
        cases = [json.loads(line) for line in QUESTIONS.read_text().splitlines()]
        with tempfile.TemporaryDirectory() as home:
            run = Path(home, "run")
            with serve_references(cases, run) as url:
                done = self.evaluate(home, url)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            records = [json.loads(line) for line in run.read_text().splitlines()]
        wrong = [r["id"] for r in records if r["case"]["sql"] and not r["correct"]]
        self.assertEqual((len(records), wrong), (len(cases), []))
        self.assertEqual([record["warm"] for record in records[:2]], [False, True])
        self.assertIn(cases[0]["question"], records[0]["trace"]["prompt"])
        self.assertIn(cases[0]["sql"][0], records[0]["trace"]["attempts"][0]["reply"])

    def test_a_failing_provider_ends_the_run_and_scores_nothing(self):
        with tempfile.TemporaryDirectory() as home:
            run = Path(home, "run")
            with serve_references([{"question": "never asked"}], run) as url:
                done = self.evaluate(home, url)
            self.assertEqual((done.returncode, run.read_text()), (1, ""))
        self.assertEqual(json.loads(done.stdout)["error_code"], "provider_error")


unittest.main()
