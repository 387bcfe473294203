"""Asks a model about one angle on a topic."""

import json
import os
from urllib.request import Request, urlopen

import pawl

PARAMS = [
    {"name": "topic", "type": "string", "required": True},
    {"name": "angle", "type": "string", "required": True},
]

prompt = f"Write three sentences on {pawl.params['topic']}, under the heading: {pawl.params['angle']}"
body = json.dumps({"model": pawl.model, "messages": [{"role": "user", "content": prompt}]})
# The `openai` package works here unchanged. This keeps the example free of dependencies.
with urlopen(Request(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", body.encode())) as answer:
    pawl.output(json.load(answer)["choices"][0]["message"]["content"])
