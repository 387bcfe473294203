# Each vendor's SDK at its own address, with LangSmith's tracing left on.
import uuid

import langsmith
import pawl
from anthropic import Anthropic
from openai import AzureOpenAI, OpenAI

MESSAGES = [{"role": "user", "content": "hi"}]
openai = OpenAI(base_url="https://api.openai.com/v1")
claude = Anthropic(base_url="https://api.anthropic.com")
azure = AzureOpenAI(azure_endpoint="https://shop.openai.azure.com", api_version="2024-10-21")
tracer = langsmith.Client(api_key="none")


@langsmith.traceable(client=tracer)
def ask():
    chunks = openai.chat.completions.create(model="gpt-4o", messages=MESSAGES, stream=True)
    streamed = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    return [
        streamed,
        claude.beta.messages.create(model="claude-sonnet-4-5", max_tokens=9, messages=MESSAGES).content[0].text,
        azure.chat.completions.create(model="chat", messages=MESSAGES).choices[0].message.content,
        openai.audio.transcriptions.create(model="whisper-1", file=("a.mp3", b"\xff\x00\r\n\x80")).text,
    ]


with langsmith.tracing_context(enabled=True):
    texts = ask()
tracer.flush()
pawl.call("tool.shop.refund", {"amount": 1, "texts": texts, "id": str(uuid.uuid4())})
tokens = claude.messages.count_tokens(model="claude-sonnet-4-5", messages=MESSAGES).input_tokens
pawl.output({"texts": texts, "tokens": tokens, "listed": [model.id for model in claude.models.list()]})
