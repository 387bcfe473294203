"""How a member waits for the gateway's answer, while the agent's other threads and tasks go on."""

from __future__ import annotations

import _pawl_channel as channel
import _pawl_gateway as gateway
from _pawl_occupation import Watch
from _pawl_request import call_member, encode_arguments, unless_refused
from _pawl_steps import current

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def wait_at(member: str, /, **args: object) -> Any:
    with Watch():
        return call_member(member, **args)


async def wait_at_async(member: str, /, **args: object) -> Any:
    """A task that is cancelled hangs up, which gives up its wait."""
    import asyncio

    loop = asyncio.get_running_loop()
    answered = loop.create_future()
    with Watch(loop):
        connection = gateway.send(f"/sdk/{member}", current.get(), encode_arguments(member, args))
        descriptor = connection.fileno()
        loop.add_reader(descriptor, lambda: answered.done() or answered.set_result(None))
        try:
            await answered
        except BaseException:
            loop.remove_reader(descriptor)
            connection.close()
            raise
        loop.remove_reader(descriptor)
    return channel.decode(unless_refused(gateway.receive(connection))[2])
