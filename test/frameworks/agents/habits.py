"""Things that Python agents do. Each run does one, and has the result approved, so the resumed run has to get it again."""

import asyncio
import random
import secrets
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import datetime

import numpy as np
import openai
import pawl
from anthropic import AsyncAnthropic
from langchain_core.runnables import RunnableLambda, RunnableParallel
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from pydantic import BaseModel, Field

TOPICS = ["ants", "bees", "cats", "dogs", "eels"]
client, async_client = openai.OpenAI(), openai.AsyncOpenAI()


def stamped(text):
    return f"{text} at {datetime.now()}, request {uuid.uuid4()}"


def request(text):
    return {"model": pawl.model, "messages": [{"role": "user", "content": text}]}


def ask(text, client=client):
    return client.chat.completions.create(**request(text)).choices[0].message.content


async def ask_async(text):
    return (await async_client.chat.completions.create(**request(text))).choices[0].message.content


async def research(topic):
    return await ask_async(stamped(await ask_async(stamped(topic))))


async def coroutines_as_completed():
    return [await each for each in asyncio.as_completed([research(topic) for topic in TOPICS])]


async def wait_for_all():
    done, _ = await asyncio.wait([asyncio.create_task(research(topic)) for topic in TOPICS])
    return [each.result() for each in done]


async def first_answer_wins():
    tasks = [asyncio.create_task(ask_async(stamped(topic))) for topic in TOPICS]
    done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for each in pending:
        each.cancel()
    return sorted(each.result() for each in done)


async def equal_prompts():
    async def vote(index):
        return await ask_async(f"Voter {index} said {await ask_async('Pick a number')}")

    return await asyncio.gather(*map(vote, range(5)))


async def queue_of_work():
    queue, results = asyncio.Queue(), []
    for topic in TOPICS:
        queue.put_nowait(topic)

    async def work():
        while not queue.empty():
            results.append(await research(queue.get_nowait()))

    await asyncio.gather(work(), work())
    return results


async def own_timeout():
    try:
        return await asyncio.wait_for(ask_async(stamped("slow")), 0.5)
    except asyncio.TimeoutError:
        return await ask_async(stamped("fallback"))


async def merged_streams():
    pieces = []

    async def read(topic):
        async with AsyncAnthropic().messages.stream(**request(stamped(topic)) | {"model": "claude"}, max_tokens=99) as stream:
            pieces.append(await stream.get_final_text())

    await asyncio.gather(*map(read, TOPICS))
    return pieces


async def jittered_calls():
    async def polite(topic):
        await asyncio.sleep(random.random() / 10)
        return await ask_async(stamped(topic))

    return [await each for each in asyncio.as_completed([asyncio.create_task(polite(topic)) for topic in TOPICS])]


async def rate_limited_branch():
    async def chain():
        return [await ask_async(stamped("slow")) for _ in range(4)]

    tasks = [asyncio.create_task(ask_async(stamped("throttled"))), asyncio.create_task(chain())]
    return [await each for each in asyncio.as_completed(tasks)]


async def langchain_abatch():
    chain = RunnableLambda(stamped) | ChatOpenAI(model=pawl.model)
    return [answer.content async for _, answer in chain.abatch_as_completed(TOPICS)]


def futures_as_completed():
    with ThreadPoolExecutor(3) as pool:
        return [each.result() for each in as_completed([pool.submit(lambda t: ask(stamped(t)), t) for t in TOPICS])]


def equal_prompts_in_threads():
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda index: ask(f"Voter {index} said {ask('Pick a colour')}"), range(5)))


def client_timeout():
    try:
        return ask(stamped("slow"), client.with_options(timeout=0.5, max_retries=1))
    except openai.APITimeoutError:
        return ask(stamped("fallback"))


def client_retry():
    return ask(stamped("busy"))


def abandoned_stream():
    with client.chat.completions.create(**request(stamped("long")), stream=True) as stream:
        return ask(next(text for chunk in stream if (text := chunk.choices[0].delta.content)))


def deadline_loop():
    answers, deadline = [], time.monotonic() + 1
    while time.monotonic() < deadline:
        answers.append(ask(stamped("more")))
    return answers


def langchain_parallel():
    chain = RunnableLambda(stamped) | ChatOpenAI(model=pawl.model) | (lambda answer: answer.content)
    return RunnableParallel(pros=chain, cons=chain).batch(TOPICS[:3])


def langgraph_tasks():
    @task
    def draft(topic):
        return ask(stamped(topic))

    @entrypoint(checkpointer=InMemorySaver())
    def write(topics):
        return [future.result() for future in [draft(topic) for topic in topics]]

    return write.invoke(TOPICS, {"configurable": {"thread_id": str(uuid.uuid4())}})


def langchain_ids():
    from langchain_core.utils.uuid import uuid7

    return {"thread": str(uuid7()), "message": ChatOpenAI(model=pawl.model).invoke(stamped("hello")).id}


def drawn_values():
    class Ticket(BaseModel):
        id: uuid.UUID = Field(default_factory=uuid.uuid4)
        opened: datetime = Field(default_factory=datetime.now)

    return {
        "ticket": Ticket().model_dump(mode="json"),
        "folder": tempfile.mkdtemp(),
        "token": secrets.token_urlsafe(),
        "uuid1": str(uuid.uuid1()),
        "sample": random.sample(TOPICS, 3),
        "own generator": random.Random().random(),
        "numpy": np.random.rand(2).tolist(),
        "numpy generator": np.random.default_rng().random(),
        "set": list(set(TOPICS)),
    }


habit = globals()[pawl.params["habit"]]
result = asyncio.run(habit()) if asyncio.iscoroutinefunction(habit) else habit()
pawl.call("tool.shop.report", {"result": result})
pawl.output(result)
