"""A local Hugging Face hub: paged listings, checksums, ranges, and large files on another host.

The script maps each repository to an object:

    folder     where its files are               status     answered to every request instead
    token      the bearer token that it needs    extra      entries added to its listing
    drop_after bytes sent before each download breaks
    fail_times how many requests get 503 first   file_status  answered to downloads instead
    corrupt, no_ranges   flags                   delay      seconds before each download

As a program, `hub_double.py [SCRIPT.json]` prints its URL and serves until standard input closes.
"""

import hashlib
import json
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from doubles import Double, Handler, run

PAGE_FILES = 4
LARGE = (".gguf", ".safetensors")


def entry(folder, path):
    found = {"type": "file", "path": str(path.relative_to(folder)), "size": path.stat().st_size}
    if path.suffix in LARGE:
        found["lfs"] = {"oid": hashlib.sha256(path.read_bytes()).hexdigest(), "size": found["size"]}
    return found


class HubHandler(Handler):
    def get(self):
        url = urlsplit(self.path)
        self.server.requests.append(
            {
                "path": url.path,
                "range": self.headers.get("Range", ""),
                "token": self.headers.get("Authorization", ""),
            }
        )
        area = next(
            prefix for prefix in ("/api/models/", "/storage/", "/") if url.path.startswith(prefix)
        )
        owner, name, rest = url.path.removeprefix(area).split("/", 2)
        repository = self.server.script.get(f"{owner}/{name}")
        if area == "/storage/":
            self.send_file(repository, Path(repository["folder"], rest))
        elif status := self.failure(repository, area):
            self.answer(status, {"error": "No"}, {"retry-after-ms": 1})
        elif area == "/api/models/":
            self.send_listing(repository, url)
        elif (file := rest.removeprefix("resolve/main/")).endswith(LARGE):
            self.answer(
                302, "Found", {"Location": f"{self.server.storage}/storage/{owner}/{name}/{file}"}
            )
        else:
            self.send_file(repository, Path(repository["folder"], file))

    def failure(self, repository, area):
        if repository is None:
            return 401  # as the hub does, so as not to reveal private names
        if (
            "token" in repository
            and self.headers.get("Authorization") != f"Bearer {repository['token']}"
        ):
            return 401
        if repository.get("fail_times"):
            repository["fail_times"] -= 1
            return 503
        return repository.get("status") or (area == "/" and repository.get("file_status"))

    def send_listing(self, repository, url):
        query = parse_qs(url.query)
        folder = Path(repository["folder"])
        paths = folder.rglob("*") if query.get("recursive") == ["true"] else folder.glob("*")
        entries = repository.get("extra", []) + [
            entry(folder, path) for path in sorted(paths) if path.is_file()
        ]
        start = int(query.get("cursor", [0])[0])
        end = start + PAGE_FILES
        link = f'<{self.server.origin}{url.path}?recursive=true&cursor={end}>; rel="next"'
        self.answer(200, entries[start:end], {"Link": link} if end < len(entries) else {})

    def send_file(self, repository, path):
        data = path.read_bytes()
        large = path.suffix in LARGE
        if large and repository.get("corrupt"):
            data = data[:-1] + bytes([data[-1] ^ 1])
        time.sleep(repository.get("delay", 0))
        if "Range" in self.headers and not repository.get("no_ranges"):
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            if start >= len(data):
                self.answer(416, "")
                return
            self.start(
                206,
                {
                    "Content-Length": len(data) - start,
                    "Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}",
                },
            )
            data = data[start:]
        else:
            self.start(200, {"Content-Length": len(data)})
        sent = data[: repository.get("drop_after")] if large else data
        self.wfile.write(sent)
        self.close_connection = len(sent) < len(data)


class HubDouble(Double):
    def __init__(self, repositories=None):
        super().__init__(HubHandler, repositories or {})
        self.storage = self.origin.replace("127.0.0.1", "localhost")
        self.env = {"HF_ENDPOINT": self.origin}


if __name__ == "__main__":
    double = HubDouble(json.loads(Path(sys.argv[1]).read_text()) if sys.argv[1:] else {})
    run(double, double.origin)
