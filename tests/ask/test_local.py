"""The whole way with a local model: a toy one, which says what its script says."""

import signal
import time

from tiny import CHATML
from toy import END, START, one_core, saying, toy  # noqa: F401

ASK = ["ask", "--model", "toy.gguf"]


def load(shop, script, **options):
    toy(shop.querent.work / "toy.gguf", script, context=1 << 17, **options)
    return shop.querent


def test_a_small_model_is_steered_and_repaired(shop):
    script = saying("SELECT", " total", " FROM", " orders", " JOIN", " customers", " WHERE")
    script |= {
        " WHERE": {" nation": 0.6, " country": 0.4},
        " nation": {" = 'brazil'": 1},
        " country": {" = 'brazil'": 1},
        " = 'brazil'": {END: 1},
    }
    q = load(shop, script)
    question = "What is the total of each order of the customers whose country is Brazil?"
    first, second = q.json(*ASK, question), q.json(*ASK, question)
    assert first["rows"] == second["rows"] == [[30]] and 0 < first["confidence"] < 1
    assert first["tokens"]["cached"] == 0 < second["tokens"]["cached"]


def test_a_reasoning_model_thinks_first(shop):
    script = saying("<think>", "SELECT 1;", "</think>", "SELECT count(*) FROM orders")
    assert load(shop, script, template=f"{CHATML}<think>").json(*ASK, "How many?")["rows"] == [[3]]


def test_a_reply_without_end_is_never_run(shop):
    script = {START: {"SELECT 1": 1}, "SELECT 1": {" + 1": 1}, " + 1": {" + 1": 1}}
    options = ["--option", "ask.steer=never", "--option", "ask.max_tokens=30"]
    load(shop, script).fails("reply_cut_off", *ASK, "How many?", *options)


def test_ctrl_c_stops_the_model(shop):
    q = load(shop, {START: {"<la>": 1}, "<la>": {"<la>": 1}})
    options = ["--option", "ask.steer=never", "--option", "ask.max_tokens=32768"]
    with q.start(*ASK, "Sing", "--format", "json", *options) as process:
        while process.poll() is None and not any(q.home.glob("cache/prompts/*")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert b'"error_code":"cancelled"' in process.communicate(timeout=60)[0]
