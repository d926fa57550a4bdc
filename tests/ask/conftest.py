"""Questions about shop.sql, put to the real program and answered by a scripted model."""

from pathlib import Path

import pytest
from cli.conftest import model, q  # noqa: F401


class Shop:
    def __init__(self, querent, double):
        self.querent, self.double = querent, double
        self.add((Path(__file__).parent / "shop.sql").read_text())
        self.settings("")

    def add(self, script):
        self.querent.database("shop.db", script)

    def settings(self, own):
        self.querent.settings(
            "model: openai:gpt-4o\nembedder: none\n"
            f"databases: {{shop: {{url: ../work/shop.db, {own}}}}}"
        )

    def ask(self, question, *replies, words=(), status=0):
        self.double.reset(replies)
        return self.querent.json("ask", question, *words, status=status)

    def fails(self, code, question, *replies, words=()):
        self.double.reset(replies)
        return self.querent.fails(code, "ask", question, *words)

    @property
    def calls(self):
        """The messages' texts, for each request that the last question made."""
        return [[each["content"] for each in call["messages"]] for call in self.double.requests]

    @property
    def sent(self):
        return "\n".join(text for call in self.calls for text in call)


@pytest.fixture
def shop(q, model):  # noqa: F811
    return Shop(q, model)
