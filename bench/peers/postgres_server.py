"""A temporary PostgreSQL server that holds a benchmark's dumps."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

ACCOUNT = "postgres" if os.getuid() == 0 else None  # the server refuses to run as root


@contextmanager
def serve_dumps(dumps: list[Path]) -> Iterator[str]:
    """Yields a URL with {} for a dump's name. It is the same each time, so that runs continue."""
    programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
    folder = Path(tempfile.gettempdir(), f"querent-peers-{os.getuid()}")
    if not (programs / "initdb").exists():
        sys.exit("These cases need PostgreSQL's server. Install it, or give --databases URL.")
    if folder.exists():
        sys.exit(f"Another benchmark is using {folder}. If none is, remove that folder.")

    def call(program: str, *arguments: str, script: bytes = b"") -> None:
        command = [str(programs / program), *arguments]
        subprocess.run(
            command, input=script, stdout=subprocess.DEVNULL, user=ACCOUNT, cwd=folder, check=True
        )

    def load(database: str, script: bytes) -> None:
        login = [f"--host={folder}", "--username=owner", f"--dbname={database}"]
        call("psql", *login, "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", script=script)

    with ExitStack() as stack:
        folder.mkdir(mode=0o700)
        stack.callback(shutil.rmtree, folder)
        if ACCOUNT:
            shutil.chown(folder, ACCOUNT)
        call("initdb", "data", "--username=owner", "--auth=trust", "-EUTF8", "--no-locale", "-N")
        settings = f"-c listen_addresses= -c fsync=off -k '{folder}'"
        call("pg_ctl", "start", "--pgdata=data", "--log=log", f"--options={settings}")
        stack.callback(call, "pg_ctl", "stop", "--pgdata=data", "--mode=immediate")
        load("postgres", b"CREATE USER reader IN ROLE pg_read_all_data")
        for dump in dumps:
            load("postgres", f'CREATE DATABASE "{dump.stem}"'.encode())
            load(dump.stem, dump.read_bytes() + b"\n;ANALYZE")
        yield f"postgresql://reader@/{{}}?host={folder}"
