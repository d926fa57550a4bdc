"""Gets one contestant's answers, and has `querent eval` score them."""

import json
import os
import subprocess
import sys
import time
from argparse import Namespace
from functools import cache
from pathlib import Path
from typing import Any

from databases import MAX_ROWS, open_database
from model_server import Model, serve
from peers import PEERS, Answerer
from reference_model import serve_references

QUERENTS = {"querent": [], "querent-high": ["--effort", "high"]}
# Both should score 100%. The first tests querent's pipeline, the second this harness.
CHECKS = ["reference-replies", "reference-rows"]
RUNTIME = "llama-0.3.38"

Json = dict[str, Any]


def timed_answer(model: Model, answerer: Answerer, case: Json) -> Json:
    model.replies.clear()
    start = time.perf_counter()
    outcome = answerer("\n".join(filter(None, (case["question"], case.get("hint")))))
    return {
        "id": case["id"],
        "seconds": time.perf_counter() - start,
        "sql": outcome["sql"],
        "error": outcome.get("error"),
        "reply": model.replies[-1].text,
        "corrections": len(model.replies) - 1,
        "tokens": {
            "prompt": sum(reply.prompt_tokens for reply in model.replies),
            "reply": sum(reply.reply_tokens for reply in model.replies),
        },
    }


class Contest:
    def __init__(self, options: Namespace, cases: list[Json]) -> None:
        self.options = options
        self.cases = cases
        self.database = cache(lambda name: open_database(options.databases.replace("{}", name)))

    def path(self, name: str, ending: str = "jsonl") -> Path:
        return Path(self.options.out, f"{name}.{ending}")

    def run(self, name: str) -> Json:
        """Returns the summary that `querent eval --format json` prints."""
        if name in self.options.restart:
            self.path(name).unlink(missing_ok=True)
            self.path(name, "answers.jsonl").unlink(missing_ok=True)
        if name in QUERENTS:
            return self.evaluate(name, [f"--model={self.options.model}", *QUERENTS[name]])
        if name in PEERS:
            return self.score(name, self.ask_peer(name))
        if name == "reference-rows":
            return self.score(name, [{"id": c["id"], "sql": c["sql"][0]} for c in self.cases])
        with serve_references(self.cases, self.path(name)) as url:
            hosted = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
            return self.evaluate(name, ["--model=openai:reference", "--restart"], hosted)

    def evaluate(self, name: str, arguments: list[str], variables: Json | None = None) -> Json:
        options = self.options
        command = [options.querent, "eval", options.cases, "--format=json", *arguments]
        command += [f"--databases={options.databases}", f"--out={self.path(name)}"]
        command += [f"--limit={len(self.cases)}"]
        # A home of its own gives querent its default settings.
        environment = os.environ | {"QUERENT_HOME": str(options.out / "home")} | (variables or {})
        output = subprocess.run(command, env=environment, stdout=subprocess.PIPE).stdout
        summary: Json = json.loads(output or "{}")
        if "rates" not in summary:
            sys.exit(f"{name} failed. {summary.get('error', '')}\n{summary.get('hint', '')}")
        return summary

    def score(self, name: str, answers: list[Json]) -> Json:
        """Rows are fetched again in full, and now, since some depend on the date."""
        predictions = self.path(name, "predictions.jsonl")
        with predictions.open("w") as file:
            for case, answer in zip(self.cases, answers, strict=True):
                if not answer.get("error"):
                    answer = answer | self.database(case["database"]).run(answer["sql"], MAX_ROWS)
                print(json.dumps(answer, default=str), file=file)
        summary = self.evaluate(name, [f"--predictions={predictions}", "--restart"])
        predictions.unlink()
        return summary

    def stamp(self, case: Json) -> list[Any]:
        weights = self.options.model
        return [str(weights.resolve()), weights.stat().st_size, case["question"], case.get("hint")]

    def earlier_answers(self, name: str) -> dict[str, Json]:
        path = self.path(name, "answers.jsonl")
        path.touch()
        whole_lines = path.read_bytes().split(b"\n")[:-1]
        os.truncate(path, sum(len(line) + 1 for line in whole_lines))
        answers = {answer["id"]: answer for answer in map(json.loads, whole_lines)}
        for case in self.cases:
            if case["id"] in answers and answers[case["id"]]["stamp"] != self.stamp(case):
                sys.exit(f"{path} is for another model or other cases. Use --restart {name}.")
        return answers

    def ask_peer(self, name: str) -> list[Json]:
        answers = self.earlier_answers(name)
        if remaining := [case for case in self.cases if case["id"] not in answers]:
            self.ask_remaining(name, remaining)
            answers = self.earlier_answers(name)
        return [answers[case["id"]] for case in self.cases]

    def ask_remaining(self, name: str, cases: list[Json]) -> None:
        runtime = self.options.cache / RUNTIME
        if bytes(runtime) not in self.options.querent.read_bytes():
            sys.exit(f"The peers use the llama.cpp in {runtime}. Build querent with it too.")
        with (
            serve(self.options.model, runtime, self.path("server", "log")) as model,
            self.path(name, "answers.jsonl").open("a") as file,
        ):
            asked: list[str] = []
            for done, case in enumerate(cases, len(self.cases) - len(cases) + 1):
                database = case["database"]
                if asked[-1:] != [database]:
                    answerer = PEERS[name](model, self.database(database), self.options.cache)
                answer = timed_answer(model, answerer, case)
                answer |= {"warm": database in asked, "stamp": self.stamp(case)}
                asked.append(database)
                print(json.dumps(answer), file=file, flush=True)
                progress = f"{done}/{len(self.cases)} {case['id']} {answer['seconds']:.2f} s"
                print(progress, file=sys.stderr)
