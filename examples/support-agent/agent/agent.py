"""Looks up an order, has a model draft the reply, and refunds once a person has approved."""

import json
import os
from datetime import datetime, timezone
from urllib.request import Request, urlopen

import pawl

PARAMS = [
    {"name": "order", "type": "string", "default": "A-1001"},
    {"name": "amount", "type": "number", "default": 40, "validation": {"min": 1}},
    {"name": "complaint", "type": "string", "default": "The kettle arrived broken."},
]


def ask(prompt: str) -> str:
    """The `openai` package works here unchanged. This keeps the example free of dependencies."""
    body = json.dumps({"model": pawl.model, "messages": [{"role": "user", "content": prompt}]})
    with urlopen(Request(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", body.encode())) as answer:
        return json.load(answer)["choices"][0]["message"]["content"]


order_id, amount = pawl.params["order"], pawl.params["amount"]
order = pawl.call("tool.shop.order", {"id": order_id})
print(f"Found order {order_id}.")

reply = ask(f"Draft a short reply to this complaint: {pawl.params['complaint']}\nThe order: {json.dumps(order)}")

# The run starts again from the top after the decision, and reads the same time here as it did before.
requested_at = datetime.now(timezone.utc).isoformat(timespec="seconds")

print(f"Asking to refund ${amount}.")
try:
    pawl.call("tool.shop.refund", {"order": order_id, "amount": amount, "requestedAt": requested_at})
except pawl.CallError as error:
    if error.code != "APPROVAL_REJECTED":
        raise
    pawl.output({"refunded": False, "reason": str(error)})
else:
    print("Refunded.")
    pawl.output({"refunded": True, "reply": reply})
