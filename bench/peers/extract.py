"""Takes the SQL out of a reply, leniently, so that no peer loses a point to its formatting."""

import re

THINKING = re.compile(r"<think>.*?</think>", re.DOTALL)
FENCED = re.compile(r"```[a-zA-Z]*[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL)
OPENING = r"\(*(?:WITH\s+(?:RECURSIVE\s+)?\S+\s*(?:\([^)]*\)\s*)?AS\b|SELECT\b)"
# Prose says "select" too, so past the very start, capitals are trusted first, then a line's start.
STARTS = (
    re.compile(rf"\A\s*{OPENING}", re.IGNORECASE),
    re.compile(OPENING),
    re.compile(rf"(?:^|(?<=: )){OPENING}", re.IGNORECASE | re.MULTILINE),
    re.compile(OPENING, re.IGNORECASE),
)
QUOTED_OR_END = re.compile(
    r"""'[^'\n]*'|"[^"\n]*"|--[^\n]*|(?P<end>;|```|\n\s*(?:SQLResult|Answer|Question):"""
    r"|\n\s*\n(?!\s*(?:[(),]|--|\w+\s+AS\s*\(|(?:SELECT|FROM|WHERE|JOIN|INNER|LEFT|ON|AND|OR"
    r"|GROUP|HAVING|ORDER|LIMIT|UNION|INTERSECT|EXCEPT)\b)))"
)


def find_query(text: str) -> str | None:
    for pattern in STARTS:
        if start := pattern.search(text):
            before, rest = text[: start.start()], text[start.start() :]
            if before.endswith(("`", '"')) and not before.endswith("``"):
                line = rest.split("\n")[0]
                if before[-1] in line:
                    rest = line[: line.rindex(before[-1])]
            ends = (found.start() for found in QUOTED_OR_END.finditer(rest) if found["end"])
            return rest[: next(ends, None)].strip()
    return None


def extract_sql(reply: str) -> str | None:
    """The first query in a code block, else the first anywhere."""
    reply = THINKING.sub("", reply)
    queries = (find_query(text) for text in [*FENCED.findall(reply), reply])
    return next((query for query in queries if query), None)
