"""One turn of a conversation: streams the model's reply, and remembers both sides."""

import json
import os
from collections.abc import Iterator
from urllib.request import Request, urlopen

import pawl

PARAMS = [{"name": "message", "type": "string", "required": True, "validation": {"maxLength": 4000}}]
KEPT_MESSAGES = 100


def words_of_reply(messages: list[dict[str, str]]) -> Iterator[str]:
    """The `openai` package works here unchanged. This keeps the example free of dependencies."""
    body = json.dumps({"model": pawl.model, "messages": messages, "stream": True})
    with urlopen(Request(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", body.encode())) as answer:
        for line in answer:
            if line.startswith(b"data: {"):
                for choice in json.loads(line.removeprefix(b"data: "))["choices"]:
                    if text := choice["delta"].get("content"):
                        yield text


# A session's runs go one at a time, so no other turn comes between this read and the write below.
messages = pawl.session.get("messages", [])
pawl.emit({"remembered": len(messages)})
messages.append({"role": "user", "content": pawl.params["message"]})

reply = ""
for text in words_of_reply(messages):
    pawl.emit({"text": text})
    reply += text

messages.append({"role": "assistant", "content": reply})
pawl.session.set("messages", messages[-KEPT_MESSAGES:])
pawl.output(reply)
