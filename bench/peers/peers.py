"""The systems that querent is measured against.

Each is a function that prepares for one database, which is not timed, and returns a function from
a question to the outcome of its SQL. An exception in either ends the benchmark.
"""

import shutil
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from databases import Database, Outcome
from extract import extract_sql
from model_server import Messages, Model

Answerer = Callable[[str], Outcome]
Peer = Callable[[Model, Database, Path], Answerer]

EMBEDDER = "Xenova/all-MiniLM-L6-v2"
EMBEDDER_FILES = (
    "onnx/model.onnx",
    "config.json",
    "special_tokens_map.json",
    "tokenizer_config.json",
    "tokenizer.json",
    "vocab.txt",
)


def run_reply(database: Database, reply: str) -> Outcome:
    sql = extract_sql(reply)
    return database.run(sql) if sql else {"sql": None, "error": "the reply holds no SQL"}


def plain(model: Model, database: Database, _cache: Path, retries: int = 0) -> Answerer:
    """One line of instruction and the whole DDL, then the question."""
    instruction = f"Write one {database.dialect} SQL query for the question. Reply with only SQL."
    system = "\n\n".join([instruction, *database.tables()])

    def answer(question: str) -> Outcome:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
        while True:
            reply = model.complete(messages)
            outcome = run_reply(database, reply)
            if "error" not in outcome or len(model.replies) > retries:
                return outcome
            complaint = f"That failed: {outcome['error']}\nWrite the corrected query."
            messages.append({"role": "assistant", "content": reply})
            messages.append({"role": "user", "content": complaint})

    return answer


def langchain(model: Model, database: Database, _cache: Path) -> Answerer:
    """create_sql_query_chain with its own prompt, and a `k` so large that it cuts no result."""
    from langchain_classic.chains import create_sql_query_chain
    from langchain_community.utilities import SQLDatabase
    from langchain_core.runnables import RunnableLambda

    source = SQLDatabase.from_uri(database.sqlalchemy_url)
    try:
        source.get_table_info()
    except (TypeError, ValueError):  # it cannot show sample rows whose dates are not dates
        source = SQLDatabase.from_uri(database.sqlalchemy_url, sample_rows_in_table_info=0)

    def complete(prompt: Any, stop: list[str]) -> str:
        return model.complete([{"role": "user", "content": prompt.to_string()}], stop)

    chain = create_sql_query_chain(RunnableLambda(complete), source, k=100_000)
    return lambda question: run_reply(database, chain.invoke({"question": question}))


@cache
def chroma_embedder(folder: Path) -> Any:
    """Chroma's default embedder, from the model hub. One instance spares Vanna a load per call."""
    from chromadb.utils.embedding_functions import ONNXMiniLM_L6_V2
    from huggingface_hub import hf_hub_download

    embedder = ONNXMiniLM_L6_V2()
    embedder.DOWNLOAD_PATH = folder
    files = folder / embedder.EXTRACTED_FOLDER_NAME
    files.mkdir(parents=True, exist_ok=True)
    for name in EMBEDDER_FILES:
        if not (files / Path(name).name).exists():
            shutil.copyfile(hf_hub_download(EMBEDDER, name), files / "part")
            (files / "part").rename(files / Path(name).name)
    return embedder


def vanna(model: Model, database: Database, cache_folder: Path) -> Answerer:
    """vanna.legacy with Chroma, trained on the DDL."""
    from vanna.legacy.chromadb import ChromaDB_VectorStore
    from vanna.legacy.openai import OpenAI_Chat

    class Vanna(ChromaDB_VectorStore, OpenAI_Chat):
        def submit_prompt(self, prompt: Messages, **_: Any) -> str:
            return model.complete(prompt)

        def log(self, message: str, title: str = "") -> None:
            pass

    config = {
        "client": "in-memory",
        "dialect": database.dialect,
        "embedding_function": chroma_embedder(cache_folder / "chroma"),
    }
    agent = Vanna(config=config)
    OpenAI_Chat.__init__(agent, client=model.client, config=config)
    agent.remove_collection("ddl")  # in-memory clients share one store
    for table in database.tables():
        agent.add_ddl(table)

    def answer(question: str) -> Outcome:
        agent.generate_sql(question)
        return run_reply(database, model.replies[-1].text)

    return answer


PEERS: dict[str, Peer] = {
    "plain": plain,
    "plain-retry": partial(plain, retries=3),
    "langchain": langchain,
    "vanna": vanna,
}
