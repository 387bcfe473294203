"""LangGraph with a checkpointer. Its parallel branches, and each ToolNode's calls, run in threads."""

import operator
import time
import uuid
from datetime import datetime, timezone
from typing import Annotated, TypedDict

import pawl
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Send

batch = str(uuid.uuid4())
started = datetime.now(timezone.utc).isoformat()


@tool
def look_up(order: str) -> dict:
    """Reads an order."""
    return pawl.call("tool.shop.order", {"id": order, "request_id": str(uuid.uuid4())})


@tool
def history(order: str) -> dict:
    """Reads what happened to an order in the last hour."""
    return pawl.call("tool.shop.history", {"id": order, "since": time.time() - 3600})


@tool
def refund(order: str, amount: int, reason: str) -> dict:
    """Pays an order back."""
    fields = {"order": order, "amount": amount, "reason": reason, "request_id": str(uuid.uuid4())}
    return pawl.call("tool.shop.refund", fields)


tools = [look_up, history, refund]
model = ChatOpenAI(model=pawl.model).bind_tools(tools)


def think(state: MessagesState):
    return {"messages": [model.invoke([SystemMessage(f"It is {datetime.now()}."), *state["messages"]])]}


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


def settle(order: str):
    task = HumanMessage(f"Batch {batch} began at {started}. Settle order {order}.")
    return {"replies": {order: clerk.invoke({"messages": [task]})["messages"][-1].content}}


def report(state: Desk):
    pawl.call("tool.shop.report", {"finished": list(state["replies"]), "at": time.time()})


desk = (
    StateGraph(Desk)
    .add_node(settle)
    .add_node(report)
    .add_conditional_edges(START, lambda state: [Send("settle", order) for order in state["orders"]])
    .add_edge("settle", "report")
    .compile(checkpointer=InMemorySaver())
)

result = desk.invoke({"orders": pawl.params["orders"]}, {"configurable": {"thread_id": batch}})
pawl.output({"batch": batch, "started": started, "replies": result["replies"]})
