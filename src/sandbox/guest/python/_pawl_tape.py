"""What the run has learned from its own machine, as tracks of numbers.

A track gives what earlier attempts got, and then fresh values. Those reach the server ahead of any request that could
hold them, and are journaled with it.
"""

from __future__ import annotations

import _socket
import _thread

import _pawl_channel as channel
import _pawl_strands as strands
from _pawl_hooks import after_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from _pawl_hooks import Function

# What the names of the tracks of random streams begin with.
RANDOM = "r"
# So many of the agent's own values are sent at once, for a request that a subprocess or native code makes.
EAGER_NOTES = 64
NOTES_PER_MESSAGE = 500
# The values after the last request serve only rehearsals, so those of a long computation are not sent.
MOST_LAST_VALUES = 1000

is_recording = False
is_replaying = False
ended_at_ms: int | None = None
"""When the replay ended, by the wall clock."""
unsent_values = 0
before_flush: list[Callable[[], None]] = []

_lock = _thread.RLock()
_tracks: dict[str, Track] = {}
_unsent: dict[str, tuple[str, int, list[Any]]] = {}
_strand_at_ports: dict[str, str] = {}
_eager_notes = EAGER_NOTES
_notices: _socket.socket
_heard = b""


class Track:
    __slots__ = ("name", "position", "past")

    def __init__(self, name: str, past: list[Any]) -> None:
        self.name, self.position = name, 0
        # Each value is followed by how often it came in a row. They are taken from the end.
        self.past = past[::-1]

    def next(self, fresh: Callable[[], Any]) -> tuple[Any, int]:
        """The next value, and its position."""
        with _lock:
            if self.past:
                listen()
            if past := self.past:
                value = past[-1]
                past[-2] -= 1
                if not past[-2]:
                    del past[-2:]
            else:
                value = fresh()
                self._note(value)
            self.position += 1
            return value, self.position

    def cut(self) -> None:
        if self.past:
            self.past = []
            _unsent[self.name] = (self.name, self.position, [])

    def _note(self, value: Any) -> None:
        global unsent_values
        runs = _unsent.setdefault(self.name, (self.name, self.position, []))[2]
        if runs and runs[-2] == value:
            runs[-1] += 1
        else:
            runs += (value, 1)
            unsent_values += 1


def track(name: str) -> Track:
    return _tracks.get(name) or _tracks.setdefault(name, Track(name, []))


def keep(name: str, value: float) -> None:
    """Makes this the one value of a track."""
    _unsent[name] = (name, 0, [value, 1])


def begin(tracks: dict[str, list[Any]], replaying: bool) -> None:
    global is_recording, is_replaying, _notices
    is_recording, is_replaying = True, replaying
    _tracks.update((name, Track(name, past)) for name, past in tracks.items())
    if replaying:
        _notices = _socket.socket(fileno=_socket.dup(channel.DESCRIPTOR))


def leave() -> None:
    """For a forked process, which cannot share the channel."""
    global is_recording, is_replaying, _lock
    is_recording = is_replaying = False
    _lock = _thread.RLock()
    _tracks.clear()


def listen() -> None:
    """Takes the server's notices, each of which comes ahead of the answer that it is about."""
    global is_replaying, ended_at_ms, _heard
    with _lock:
        if not is_replaying:
            return
        try:
            *notices, _heard = (_heard + _notices.recv(4096, _socket.MSG_DONTWAIT)).split(b"\n")
        except BlockingIOError:
            return
        for notice in notices:
            ended_at_ms = channel.decode(notice.decode()).get("endedAtMs")
            is_replaying = ended_at_ms is None
            for each in list(_tracks.values()):
                if not is_replaying or each.name.startswith(RANDOM):
                    each.cut()
        if not is_replaying:
            _notices.close()


def flush(sender: tuple[str, str] | None = None) -> None:
    global unsent_values
    with _lock:
        if not is_recording:
            return
        for prepare in before_flush:
            prepare()
        notes = [_unsent.pop(name) for name in list(_unsent)]
        unsent_values = 0
        for start in range(0, len(notes), NOTES_PER_MESSAGE):
            channel.send(channel.encode({"type": "tape", "notes": notes[start : start + NOTES_PER_MESSAGE]}))
        if sender:
            channel.send(channel.encode({"type": "tape", "sender": sender}))


def flush_eagerly() -> None:
    global _eager_notes
    # A signal handler can read the clock in the middle of a message.
    if _unsent and _eager_notes > 0 and not channel.is_sending():
        _eager_notes -= 1
        flush()


def flush_at_exit() -> None:
    if 0 < unsent_values <= MOST_LAST_VALUES:
        flush()


def before_request(socket: _socket.socket) -> None:
    """Also says which strand is sending, since that is all that tells equal requests apart."""
    global _eager_notes
    if not is_recording or socket.family != _socket.AF_INET:
        return
    _eager_notes = EAGER_NOTES
    try:
        ports = f"{socket.getsockname()[1]}.{socket.getpeername()[1]}"
    except OSError:
        return flush()
    strand = strands.current().name
    has_changed = _strand_at_ports.get(ports) != strand
    _strand_at_ports[ports] = strand
    flush((ports, strand) if has_changed else None)


def install() -> None:
    after_import("socket", lambda module: _watch_sends(module.socket, "send", "sendall", "sendmsg"))
    # OpenSSL writes to the descriptor by itself. Over memory, as asyncio has it, the plain socket's methods are used.
    after_import("ssl", lambda module: _watch_sends(module.SSLSocket, "send", "write"))


def _watch_sends(kind: Any, *methods: str) -> None:
    def announced(send: Function) -> Function:
        def announce_and_send(self: _socket.socket, *args: Any, **kwargs: Any) -> Any:
            before_request(self)
            return send(self, *args, **kwargs)

        return announce_and_send

    for name in methods:
        setattr(kind, name, announced(getattr(kind, name)))
