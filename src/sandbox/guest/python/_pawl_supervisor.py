"""Process 1 of a warm sandbox. It makes the sandbox, forks the guest, and tells the server how that ended."""

from __future__ import annotations

import _socket
import fcntl
import os
import signal

import _pawl_handover as handover
from _pawl_confine import Confinement

# A child has ended, the guest says that it has ended well, or the server wants the sandbox gone.
EVENTS = {signal.SIGCHLD, signal.SIGUSR1, signal.SIGIO}
KILLED = 128 + signal.SIGKILL

# The wrappers in `signal` turn numbers into enums, at a cost that shows in a run of two milliseconds.
_bare = getattr(signal, "_signal")


def fork_guest(confinement: Confinement, relay: _socket.socket) -> None:
    """Returns only in the guest, which has its log on descriptors 1 and 2, and its channel on 3."""
    name = os.readlink("/proc/self").encode()
    os.setsid()
    confinement.isolate()
    mask = _bare.pthread_sigmask(signal.SIG_BLOCK, EVENTS)
    (log, log_end), (channel, channel_end), (control, control_end) = (_socket.socketpair() for _ in range(3))
    fcntl.fcntl(control.fileno(), fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(control.fileno(), fcntl.F_SETFL, os.O_ASYNC)
    servers = [handover.listen(), log_end, channel_end, control_end]
    handover.send_sockets(relay, name, servers)
    for socket in (*servers, relay):
        socket.close()

    if guest := os.fork():
        code = KILLED
        try:
            code = await_end(guest)
            os.kill(-1, signal.SIGKILL)
        finally:
            # Nothing in the sandbox can run again, so the server need not wait for its memory to be freed.
            log.shutdown(_socket.SHUT_RDWR)
            channel.shutdown(_socket.SHUT_RDWR)
            control.send(bytes([code]))
            os._exit(0)

    for source, descriptor in (log, 1), (log, 2), (channel, 3):
        os.dup2(source.fileno(), descriptor)
    for socket in log, channel, control:
        socket.close()
    os.closerange(4, 1024)
    _bare.pthread_sigmask(signal.SIG_SETMASK, mask)
    confinement.give_up_privileges()


def await_end(guest: int) -> int:
    while True:
        event = signal.sigwaitinfo(EVENTS)
        if event.si_signo == signal.SIGIO:
            return KILLED
        if event.si_signo == signal.SIGUSR1 and event.si_pid == guest:
            return 0
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == guest:
                code = os.waitstatus_to_exitcode(ended[1])
                return code if code >= 0 else 128 - code
