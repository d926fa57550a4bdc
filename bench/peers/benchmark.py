"""Runs querent and its peers in turn on the same weights, and prints accuracy beside latency.

Run it again to continue where it stopped.
"""

import argparse
import json
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from contest import CHECKS, QUERENTS, Contest
from peers import PEERS
from postgres_server import serve_dumps

ROOT = Path(__file__).resolve().parents[2]
CONTESTANTS = [*QUERENTS, *PEERS]
Summary = dict[str, Any]


def names(text: str) -> list[str]:
    chosen = text.split(",")
    if unknown := set(chosen) - {*CONTESTANTS, *CHECKS}:
        raise argparse.ArgumentTypeError(f"no such contestant: {', '.join(sorted(unknown))}")
    return chosen


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/peers/run", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder of public data sets")
    add("--model", type=Path, help="a GGUF file; the checks need none")
    add("--cases", default="spider/dev-200.jsonl", help="in the data folder (%(default)s)")
    add("--limit", type=int, help="only the first so many cases")
    add("--only", type=names, help=f"some of {','.join(CONTESTANTS)}, or {','.join(CHECKS)}")
    add("--restart", type=names, default=[], help="discard the earlier answers of these")
    add("--databases", help="a PostgreSQL URL, with {} for each case's database")
    add("--out", type=Path, help="where runs are kept (build/peers/SET-CASES-MODEL)")
    add("--querent", type=Path, default=ROOT / "build/querent", help="the program")
    add("--cache", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()

    options.cases = options.data / options.cases
    for path in (options.cases, options.querent, options.model):
        if path and not path.is_file():
            parser.error(f"{path} is not a file")
    if not options.model and not set(options.only or CONTESTANTS) <= set(CHECKS):
        parser.error("--model is needed")
    label = [options.cases.parent.name, options.cases.stem]
    label += [options.model.stem] if options.model else []
    options.out = options.out or ROOT / "build/peers" / "-".join(label)
    return options


def share(summary: Summary, mark: str) -> float:
    rate = summary["rates"][mark]
    return float(100 * rate["count"] / max(rate["of"], 1))


def warm(summary: Summary, figure: str) -> float:
    return float((summary["seconds"]["warm"] or {}).get(figure, "nan"))


def print_table(summaries: dict[str, Summary]) -> None:
    print("| system | cases | right | with ties | ends in error | mean s | median s | p90 s |")
    print("|---|---|---|---|---|---|---|---|")
    for name, summary in summaries.items():
        cells = [name, str(summary["cases"])]
        cells += [f"{share(summary, mark):.1f}%" for mark in ("correct", "tie_aware", "error")]
        cells += [f"{warm(summary, figure):.2f}" for figure in ("mean", "p50", "p90")]
        print(f"| {' | '.join(cells)} |")
    print("\nTimes run from question to rows, and leave out each database's first question.")
    broken = {case["id"]: case["error"] for each in summaries.values() for case in each["broken"]}
    for name, error in broken.items():
        print(f"Broken, and left out: {name}: {error}")


def print_leads(summaries: dict[str, Summary]) -> None:
    peers = [summary for name, summary in summaries.items() if name in PEERS]
    for name, summary in summaries.items():
        if name in QUERENTS and peers:
            lead = share(summary, "correct") - max(share(peer, "correct") for peer in peers)
            mean, median = (
                min(warm(peer, figure) for peer in peers) / warm(summary, figure)
                for figure in ("mean", "p50")
            )
            print(
                f"{name}: {lead:+.1f} points on the most accurate peer; "
                f"{mean:.2f}x as fast as the fastest by mean, {median:.2f}x by median."
            )


def main() -> None:
    options = parse_options()
    lines = options.cases.read_text(encoding="utf-8-sig").split("\n")
    cases = [json.loads(line) for line in lines if line.strip()][: options.limit]
    folder = options.cases.parent
    options.out.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        if not options.databases and (folder / "postgres").is_dir():
            dumps = {folder / "postgres" / f"{case['database']}.sql" for case in cases}
            options.databases = stack.enter_context(serve_dumps(sorted(dumps)))
        usual = ["querent", "plain"] if options.databases else CONTESTANTS
        options.databases = options.databases or f"{folder.resolve()}/databases/{{}}.sqlite"
        contest = Contest(options, cases)
        summaries = {}
        for name in options.only or usual:
            print(f"== {name}", file=sys.stderr)
            summaries[name] = contest.run(name)
    print_table(summaries)
    print_leads(summaries)
    print(f"The runs are in {options.out}.")


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that servers are stopped
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("Stopped. Run it again to continue.")
