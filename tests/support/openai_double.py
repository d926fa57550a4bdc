"""A local OpenAI that enforces the real service's rules and gives scripted replies.

    with OpenAIDouble(["SELECT 1"]) as openai:
        run(["querent", "ask", "--model", "openai:gpt-4o", ...], env=os.environ | openai.env)
        openai.requests   # the JSON bodies that it got

As a program, `openai_double.py [REPLY...]` prints its base URL and serves until standard input
closes. Replies are used in order and the last one repeats. Each is the text, or an object:

    text       the reply                         match      used whenever the last message has this
    finish     the finish_reason ("stop")        thinking   tokens spent before the reply
    status, body, headers   a failure instead    delay      seconds before each piece
    end        "drop" or "close": the stream stops after the text, abruptly or tidily
    raw        the whole body of a 200 response  error      an error event after the text

The model's name picks the rules: see MODELS. A token is four characters.
"""

import json
import sys
import time
import zlib

from doubles import Double, Handler, run

KEY = "sk-test-0123456789"
FIELDS = {
    "model",
    "messages",
    "temperature",
    "stream",
    "stream_options",
    "max_tokens",
    "max_completion_tokens",
}
DIMENSIONS = 64
REASONING = {"rejects": ["max_tokens", "temperature"], "thinking": 3000}
MODELS = {
    "gpt-4o": {},
    "gpt-5": REASONING,
    "o1-mini": REASONING | {"no_system": True},
    "unverified": REASONING | {"rejects": ["max_tokens", "temperature", "stream"]},
    "old-server": {"rejects": ["max_completion_tokens", "stream_options"]},
    "lax-server": {"ignores": ["max_completion_tokens"]},
    "no-stream": {"ignores": ["stream", "stream_options"]},
    "open-reasoner": {"thinking": 1000, "window": 4096, "shows_thinking": True},
}


def error(message, param=None, code=None):
    return {
        "error": {"message": message, "type": "invalid_request_error", "param": param, "code": code}
    }


def objection(request, rules):
    for field in request:
        if field not in FIELDS:
            return error(f"Unrecognized request argument supplied: {field}")
        if field in rules.get("rejects", []):
            advice = " Use 'max_completion_tokens' instead." if field == "max_tokens" else ""
            return error(
                f"Unsupported parameter: '{field}' is not supported with this model.{advice}",
                field,
                "unsupported_parameter",
            )
    if "stream_options" in request and not request.get("stream"):
        return error("'stream_options' is only allowed when 'stream' is enabled.", "stream_options")
    if rules.get("no_system") and request["messages"][0]["role"] == "system":
        return error(
            "Unsupported value: 'messages[0].role' does not support 'system'.",
            "messages[0].role",
            "unsupported_value",
        )
    if limit_of(request) > rules.get("window", 100_000):
        return error("'max_tokens' or 'max_completion_tokens' is too large.")
    return None


def limit_of(request):
    return request.get("max_completion_tokens", request.get("max_tokens", 100_000))


def embedding(text):
    """Texts that share words get similar vectors, which are not of unit length."""
    vector = [0.01] * DIMENSIONS
    for word in text.lower().split():
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    return vector


class OpenAIHandler(Handler):
    def post(self):
        request = self.read_json()
        self.server.requests.append(request)
        key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if key != KEY:
            self.answer(401, error(f"Incorrect API key provided: {key}", code="invalid_api_key"))
        elif self.path.partition("?")[0] == "/v1/embeddings":
            self.embed(request)
        elif self.path.partition("?")[0] != "/v1/chat/completions":
            self.answer(404, error(f"Invalid URL (POST {self.path})"))
        elif request["model"] not in MODELS:
            self.answer(
                404,
                error(f"The model `{request['model']}` does not exist.", code="model_not_found"),
            )
        else:
            self.chat(request, MODELS[request["model"]])

    def embed(self, request):
        texts = request["input"]
        if len(texts) > 2048 or not all(0 < len(text) <= 4 * 8192 for text in texts):
            self.answer(400, error("'$.input' is invalid.", "input"))
        elif not self.answer_as_told(self.server.next_reply("")):
            data = [{"index": i, "embedding": embedding(text)} for i, text in enumerate(texts)]
            self.answer(200, {"object": "list", "data": data[::-1]})

    def answer_as_told(self, reply):
        if "status" in reply:
            self.answer(reply["status"], reply.get("body", ""), reply.get("headers"))
        elif "raw" in reply:
            self.answer(200, reply["raw"])
        return "status" in reply or "raw" in reply

    def chat(self, request, rules):
        request = {
            field: value
            for field, value in request.items()
            if field not in rules.get("ignores", [])
        }
        if problem := objection(request, rules):
            self.answer(400, problem)
            return
        reply = rules | self.server.next_reply(request["messages"][-1]["content"])
        if self.answer_as_told(reply):
            return
        thinking = min(reply.get("thinking", 0), limit_of(request))
        whole = reply.get("text", "")
        text = whole[: 4 * (limit_of(request) - thinking)]
        finish = reply.get("finish", "stop") if text == whole else "length"
        usage = {
            "prompt_tokens": sum(len(message["content"]) for message in request["messages"]) // 4,
            "completion_tokens": thinking + (len(text) + 3) // 4,
            "prompt_tokens_details": {"cached_tokens": reply.get("cached", 0)},
            "completion_tokens_details": {"reasoning_tokens": thinking},
        }
        if request.get("stream"):
            self.stream(reply, text, finish, usage if "stream_options" in request else None)
        else:
            choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
            self.answer(200, {"choices": [choice], "usage": usage})

    def chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def event(self, value):
        """In two chunks, because nothing promises that an event arrives whole."""
        data = f"data: {json.dumps(value, ensure_ascii=False)}\n\n".encode()
        self.chunk(data[: len(data) // 2])
        self.chunk(data[len(data) // 2 :])

    def delta(self, delta, finish=None):
        self.event(
            {
                "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
                "usage": None,
                "obfuscation": "x",
            }
        )

    def stream(self, reply, text, finish, usage):
        self.start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        self.delta({"role": "assistant", "content": "", "refusal": None})
        if reply.get("shows_thinking"):
            self.delta({"reasoning_content": "SELECT 'only a thought'"})
        for start in range(0, len(text), 4):
            time.sleep(reply.get("delay", 0))
            self.delta({"content": text[start : start + 4]})
        if reply.get("end") == "drop":
            self.close_connection = True
            return
        if "error" in reply:
            self.event({"error": reply["error"]})
        elif "end" not in reply:
            self.delta({}, finish)
            if usage:
                self.event({"choices": [], "usage": usage})
            self.chunk(b"data: [DONE]\n\n")
        self.chunk(b"")


class OpenAIDouble(Double):
    def __init__(self, replies=()):
        super().__init__(OpenAIHandler, list(replies))
        self.url = f"{self.origin}/v1"
        self.env = {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY}

    def reset(self, script):
        super().reset([{"text": reply} if isinstance(reply, str) else reply for reply in script])

    def next_reply(self, last_message):
        for reply in self.script:
            if "match" in reply and reply["match"] in last_message:
                return reply
        queue = [reply for reply in self.script if "match" not in reply]
        if len(queue) > 1:
            self.script.remove(queue[0])
        return queue[0] if queue else {}


if __name__ == "__main__":
    double = OpenAIDouble(
        json.loads(reply) if reply.startswith("{") else reply for reply in sys.argv[1:]
    )
    run(double, double.url)
