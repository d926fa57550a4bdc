"""The peers' model: llama-cpp-python's server, on the llama.cpp build that querent links."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import openai

CONTEXT_TOKENS = 8192
MAX_REPLY_TOKENS = 256
START_SECONDS = 300

Messages = list[dict[str, str]]


@dataclass
class Reply:
    text: str
    prompt_tokens: int
    reply_tokens: int


class Model:
    """Greedy completions. `replies` keeps those of the current question."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.replies: list[Reply] = []

    def complete(self, messages: Messages, stop: list[str] | None = None) -> str:
        response = self.client.chat.completions.create(
            model="local",
            messages=messages,
            stop=stop,
            temperature=0,
            max_tokens=MAX_REPLY_TOKENS,
            extra_body={"repeat_penalty": 1.0},
        )
        text: str = response.choices[0].message.content or ""
        self.replies.append(
            Reply(text, response.usage.prompt_tokens, response.usage.completion_tokens)
        )
        return text


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_until_ready(server: subprocess.Popen[bytes], client: Any, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            client.models.list()
        except openai.APIConnectionError:
            time.sleep(0.2)
        else:
            return
    sys.exit(f"The model server did not start. See {log}.")


@contextmanager
def serve(weights: Path, runtime: Path, log: Path) -> Iterator[Model]:
    """The server reuses the prefix that a prompt shares with the one before it."""
    port = free_port()
    options = {
        "model": weights,
        "host": "127.0.0.1",
        "port": port,
        "n_ctx": CONTEXT_TOKENS,
        # Left to itself it takes half of the cores, and querent takes them all.
        "n_threads": len(os.sched_getaffinity(0)),
        "n_threads_batch": len(os.sched_getaffinity(0)),
        "logits_all": "false",
        "verbose": "false",
    }
    command = [sys.executable, "-m", "llama_cpp.server"]
    command += [f"--{name}={value}" for name, value in options.items()]
    environment = os.environ | {"PYTHONPATH": str(runtime)}
    client = openai.OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key="none", max_retries=0)
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output) as server,
    ):
        try:
            wait_until_ready(server, client, log)
            yield Model(client)
        finally:
            server.kill()
