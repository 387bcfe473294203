"""The anthropic package and requests in a pool of threads, with a streamed tool loop."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import anthropic
import pawl
import requests

client = anthropic.Anthropic()
shop = pawl.tool_url("shop")
batch = str(uuid.uuid4())
started = datetime.now(timezone.utc).isoformat()


def look_up(order):
    return requests.get(f"{shop}/orders/{order}", params={"request_id": uuid.uuid4()})


def history(order):
    return requests.get(f"{shop}/history/{order}", params={"since": time.time() - 3600})


def refund(**fields):
    return requests.post(f"{shop}/refunds", json={**fields, "request_id": str(uuid.uuid4())})


TOOLS = {tool.__name__: tool for tool in (look_up, history, refund)}


def use(block):
    return {"type": "tool_result", "tool_use_id": block.id, "content": TOOLS[block.name](**block.input).text}


def settle(order):
    messages = [{"role": "user", "content": f"Batch {batch} began at {started}. Settle order {order}."}]
    while True:
        with client.messages.stream(
            model="claude",
            max_tokens=1024,
            system=f"It is {datetime.now()}.",
            messages=messages,
            tools=[{"name": name, "input_schema": {"type": "object"}} for name in TOOLS],
        ) as stream:
            answer = stream.get_final_message()
        if answer.stop_reason != "tool_use":
            return answer.content[0].text
        with ThreadPoolExecutor() as pool:
            results = list(pool.map(use, answer.content))
        messages += [{"role": "assistant", "content": answer.content}, {"role": "user", "content": results}]


orders = pawl.params["orders"]
# There are more orders than threads, so which thread takes the last is a matter of timing.
with ThreadPoolExecutor(max_workers=2) as pool:
    replies = dict(zip(orders, pool.map(settle, orders)))
pawl.output({"batch": batch, "started": started, "replies": replies})
