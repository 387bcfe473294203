"""LangGraph under asyncio, streaming. One tool is not async, so LangGraph runs it in a thread."""

import asyncio
import operator
import time
import uuid
from datetime import datetime, timezone
from typing import Annotated, TypedDict

import httpx
import pawl
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Send

shop = httpx.AsyncClient(base_url=pawl.tool_url("shop"), timeout=60)
batch = str(uuid.uuid4())
started = datetime.now(timezone.utc).isoformat()


@tool
async def look_up(order: str) -> str:
    """Reads an order."""
    return (await shop.get(f"/orders/{order}", params={"request_id": str(uuid.uuid4())})).text


@tool
def history(order: str) -> dict:
    """Reads what happened to an order in the last hour."""
    return pawl.call("tool.shop.history", {"id": order, "since": time.time() - 3600})


@tool
async def refund(order: str, amount: int, reason: str) -> str:
    """Pays an order back."""
    fields = {"order": order, "amount": amount, "reason": reason, "request_id": str(uuid.uuid4())}
    return (await shop.post("/refunds", json=fields)).text


tools = [look_up, history, refund]
model = ChatOpenAI(model=pawl.model).bind_tools(tools)


async def think(state: MessagesState):
    return {"messages": [await model.ainvoke([SystemMessage(f"It is {datetime.now()}."), *state["messages"]])]}


clerk = (
    StateGraph(MessagesState)
    .add_node(think)
    .add_node("tools", ToolNode(tools))
    .add_edge(START, "think")
    .add_conditional_edges("think", tools_condition)
    .add_edge("tools", "think")
    .compile()
)


class Desk(TypedDict):
    orders: list[str]
    replies: Annotated[dict[str, str], operator.or_]


async def settle(order: str):
    task = HumanMessage(f"Batch {batch} began at {started}. Settle order {order}.")
    return {"replies": {order: (await clerk.ainvoke({"messages": [task]}))["messages"][-1].content}}


desk = (
    StateGraph(Desk)
    .add_node(settle)
    .add_conditional_edges(START, lambda state: [Send("settle", order) for order in state["orders"]])
    .compile()
)


async def main():
    replies = {}
    async for mode, chunk in desk.astream({"orders": pawl.params["orders"]}, stream_mode=["messages", "updates"]):
        if mode == "updates":
            replies |= chunk["settle"]["replies"]
    await shop.post("/reports", json={"finished": list(replies), "at": time.time()})
    pawl.output({"batch": batch, "started": started, "replies": replies})


asyncio.run(main())
