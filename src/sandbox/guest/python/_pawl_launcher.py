"""Greets the server, waits for a launch, and runs its entrypoint as a script."""

import _socket
import os
import site
import sys
from importlib.machinery import SourceFileLoader

import _pawl_channel as channel

CODE = "/agent"
LAYER = "/site-packages"
GATEWAY = ("127.0.0.1", 47100)


def main() -> None:
    os.umask(0o022)
    site.setquit()
    if os.path.isdir(LAYER):
        site.addsitedir(LAYER)
    hand_over_listener()
    os.dup2(1, 2)
    launch = channel.await_launch()
    path = os.path.join(CODE, launch["entry"])
    sys.argv = [path, *launch["args"]]
    sys.path.insert(0, CODE)
    sys.excepthook = report
    run_as_main(path)


def hand_over_listener() -> None:
    """Opens a port on the sandbox's own loopback, and passes it out in the form that Node's IPC reads."""
    listener = _socket.socket()
    listener.bind(GATEWAY)
    listener.listen(511)
    ipc = _socket.socket(fileno=int(os.environ.pop("NODE_CHANNEL_FD")))
    del os.environ["NODE_CHANNEL_SERIALIZATION_MODE"]
    descriptor = listener.fileno().to_bytes(4, sys.byteorder)
    greeting = b'{"cmd":"NODE_HANDLE","type":"net.Server","msg":"ready"}\n'
    ipc.sendmsg([greeting], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptor)])
    # The server answers once it holds the listener. Closing before that would reset the connection.
    ipc.recv(4096)
    ipc.close()
    listener.close()


def run_as_main(path: str) -> None:
    script = type(sys)("__main__")
    script.__file__ = path
    sys.modules["__main__"] = script
    SourceFileLoader("__main__", path).exec_module(script)


def report(kind: type[BaseException], error: BaseException, trace: object) -> None:
    """Prints the traceback without the launcher's frames, and tells the server what went wrong."""
    if isinstance(error, MemoryError):
        channel.send_failure("OUT_OF_MEMORY", "")
        return
    import traceback

    frames = error.__traceback__
    while frames and not frames.tb_frame.f_code.co_filename.startswith(CODE):
        frames = frames.tb_next
    traceback.print_exception(kind, error, frames)
    own = [frame for frame in traceback.extract_tb(frames) if frame.filename.startswith(CODE)]
    place = f" ({os.path.relpath(own[-1].filename, CODE)}, line {own[-1].lineno})" if own else ""
    code = error.run_code if isinstance(error, channel.RunEnding) else "AGENT_ERROR"
    channel.send_failure(code, f"{kind.__name__}: {str(error)[:3000]}{place}")
