"""A multipart upload by requests, which draws its own boundary."""

import uuid
from datetime import datetime

import pawl
import requests

table = f"id,at\n{uuid.uuid4()},{datetime.now()}\n"
answer = requests.post(
    f"{pawl.tool_url('shop')}/uploads",
    data={"title": "Refunds"},
    files={"file": ("refunds.csv", table, "text/csv")},
)
pawl.output({"table": table, "receipt": answer.json()["receipt"]})
