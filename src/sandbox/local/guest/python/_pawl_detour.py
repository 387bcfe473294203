"""Leads this process's connections to the gateway, as a sandbox's network would. The author's own loopback is left alone."""

from __future__ import annotations

import os

import _pawl_trust as trust
from _pawl_hooks import after_import, replace
from _pawl_layout import GATEWAY_PORT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _pawl_hooks import Function

OWN_HOSTS = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "::", "")
# What every other name resolves to. It is on the loopback, so native code that dials it reaches nothing outside.
ANY_HOST = "127.0.0.47"
GATEWAY_PORTS = os.environ["PAWL_GUEST_GATEWAY_PORTS"].split(",")
INHERITED = {name: os.environ[name] for name in os.environ["PAWL_GUEST_INHERITED"].split(",") if name in os.environ}

_is_installed = False


def install() -> None:
    global _is_installed
    if _is_installed:
        return
    _is_installed = True
    trust.install()
    after_import("socket", _divert_sockets)
    after_import("uvloop", _divert_uvloop)
    after_import("urllib.request", _hide_proxies)
    after_import("subprocess", _pass_on)


def _is_own(host: str | bytes | None) -> bool:
    return (host.decode() if isinstance(host, bytes) else host or "").lower() in OWN_HOSTS


def _is_diverted(host: str | bytes | None, port: object) -> bool:
    return not _is_own(host) or str(port) in GATEWAY_PORTS


def _divert_sockets(socket: Any) -> None:
    resolve, resolve_name = socket.getaddrinfo, socket.gethostbyname

    def getaddrinfo(host: Any, port: Any, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0) -> Any:
        if not host or not _is_diverted(host, port):
            return resolve(host, port, family, type, proto, flags)
        return resolve("127.0.0.1" if _is_own(host) else ANY_HOST, port, socket.AF_INET, type, proto)

    def gethostbyname(host: str) -> str:
        return resolve_name(host) if _is_own(host) else ANY_HOST

    def diverted(connect: Function) -> Function:
        def connect_to_gateway(self: Any, address: Any) -> Any:
            gateway = {socket.AF_INET: "127.0.0.1", socket.AF_INET6: "::ffff:127.0.0.1"}.get(self.family)
            if gateway and self.type == socket.SOCK_STREAM and _is_diverted(*address[:2]):
                return connect(self, (gateway, GATEWAY_PORT))
            return connect(self, address)

        return connect_to_gateway

    replace(socket, "getaddrinfo", getaddrinfo)
    replace(socket, "gethostbyname", gethostbyname)
    for name in "connect", "connect_ex":
        setattr(socket.socket, name, diverted(getattr(socket.socket, name)))


def _divert_uvloop(uvloop: Any) -> None:
    """It resolves names and connects in native code."""
    import socket

    connect = uvloop.Loop.create_connection

    async def getaddrinfo(self: Any, host: Any, port: Any, **options: int) -> Any:
        return socket.getaddrinfo(host, port, **options)

    async def create_connection(self: Any, factory: Any, host: Any = None, port: Any = None, **options: Any) -> Any:
        if not host or not _is_diverted(host, port):
            return await connect(self, factory, host, port, **options)
        if options.get("ssl") and options.get("server_hostname") is None:
            options["server_hostname"] = host
        return await connect(self, factory, "127.0.0.1", GATEWAY_PORT, **options)

    uvloop.Loop.getaddrinfo, uvloop.Loop.create_connection = getaddrinfo, create_connection


def _hide_proxies(request: Any) -> None:
    """The proxy in the variables is for other programs. On macOS, Python would also find the system's."""
    request.getproxies = dict


def _pass_on(subprocess: Any) -> None:
    """A child is diverted too, even if it is given only a few variables, as an MCP server is."""
    start = subprocess.Popen.__init__

    def start_diverted(self: Any, *args: Any, **options: Any) -> None:
        if (given := options.get("env")) is not None:
            options["env"] = {**given, **INHERITED}
            for name, between in ("PYTHONPATH", os.pathsep), ("NODE_OPTIONS", " "):
                if own := given.get(name):
                    options["env"][name] = own if own.startswith(INHERITED[name]) else INHERITED[name] + between + own
        start(self, *args, **options)

    subprocess.Popen.__init__ = start_diverted
