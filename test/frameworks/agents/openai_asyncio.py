"""The openai package and httpx under asyncio, with a set to loop over, numpy, and a streamed reply."""

import asyncio
import time
import uuid
from datetime import datetime, timezone

import httpx
import numpy as np
import pawl
from openai import AsyncOpenAI

client = AsyncOpenAI()
batch = str(uuid.uuid4())
started = datetime.now(timezone.utc).isoformat()


def prompt(text):
    return [{"role": "user", "content": f"It is {datetime.now()}. Batch {batch} began at {started}. {text}"}]


async def ask(text):
    answer = await client.chat.completions.create(
        model=pawl.model, messages=prompt(text), seed=int(np.random.randint(1_000_000))
    )
    return answer.choices[0].message.content


async def settle(shop, order):
    began = time.perf_counter()
    triage, details, history = await asyncio.gather(
        ask(f"How urgent is order {order}?"),
        shop.get(f"/orders/{order}", params={"request_id": str(uuid.uuid4())}),
        shop.get(f"/history/{order}", params={"since": time.time() - 3600}),
    )
    reason = await ask(f"Why refund this? {triage} {details.text} {history.text}")
    refund = {"order": order, "amount": details.json()["paid"], "reason": reason, "request_id": str(uuid.uuid4())}
    receipt = (await shop.post("/refunds", json=refund)).raise_for_status()
    stream = await client.chat.completions.create(
        model=pawl.model,
        messages=prompt(f"That took {time.perf_counter() - began:.3f} s. Tell the customer: {receipt.text}"),
        stream=True,
    )
    return order, "".join([chunk.choices[0].delta.content or "" async for chunk in stream if chunk.choices])


async def main():
    async with httpx.AsyncClient(base_url=pawl.tool_url("shop"), timeout=60) as shop:
        tasks = [asyncio.create_task(settle(shop, order)) for order in set(pawl.params["orders"])]
        replies = dict([await task for task in asyncio.as_completed(tasks)])
        (await shop.post("/reports", json={"finished": list(replies), "at": time.time()})).raise_for_status()
    pawl.output({"batch": batch, "started": started, "replies": replies})


asyncio.run(main())
