"""Waits for a launch, and runs its entrypoint as a script."""

from __future__ import annotations

import _io
import atexit
import gc
import os
import site
import sys

import _pawl_channel as channel
import _pawl_interpreter as interpreter
import _pawl_project as project
import _pawl_replay as replay
from _pawl_layout import KIT, as_in_sandbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CODE, LAYER = interpreter.CODE, interpreter.LAYER
FIRST_PROCESS = 2
# A file is closed before the one that it writes into. Any other kind, such as gzip's, lies between text and a buffer.
FILE_DEPTHS: dict[type, int] = {_io.TextIOWrapper: 0, _io.BufferedWriter: 2, _io.BufferedRandom: 2, _io.FileIO: 3}


def set_up_interpreter() -> None:
    """Packages may run code here, through their `.pth` files."""
    if CODE in sys.path:
        return
    os.umask(0o022)
    # It is for subprocesses. This interpreter would have let a package stand in for the standard library.
    os.environ["PYTHONPATH"] = LAYER
    site.setquit()
    interpreter.adapt()
    if os.path.isdir(LAYER):
        site.addsitedir(LAYER)
    sys.path.insert(0, CODE)


def run(launch: dict[str, Any] | None = None) -> None:
    launch = launch or channel.await_launch()
    if niceness := launch.get("niceness"):
        os.nice(niceness)
    path = os.path.join(CODE, launch["entry"])
    if opening := launch.get("tape"):
        replay.begin(opening, as_in_sandbox(path))
    set_up_interpreter()
    sys.argv = [path, *launch["args"]]
    sys.excepthook = report
    script = type(sys)("__main__")
    script.__file__ = path
    sys.modules["__main__"] = script
    try:
        if files := launch.get("files"):
            from _pawl_files import fetch

            fetch(files)
        project.run(script, path)
    except SystemExit as ending:
        if ending.code is not None and ending.code != 0:
            raise
    exit_early()


def exit_early() -> None:
    """Ends as Python would, but skips freeing every object unless the agent has written a finalizer.

    With a large library loaded, that would take longer than the run.
    """
    if threading := sys.modules.get("threading"):
        threading._shutdown()
    atexit._run_exitfuncs()  # pyright: ignore[reportPrivateUsage]
    newest_first = [each for generation in range(3) for each in reversed(gc.get_objects(generation))]
    finalizers = {kind: getattr(kind, "__del__") for kind in set(map(type, newest_first)) if hasattr(kind, "__del__")}
    if any(hasattr(each, "__code__") and each.__code__.co_filename.startswith(CODE) for each in finalizers.values()):
        return
    dying = [each for each in newest_first if type(each) in finalizers] if finalizers else []
    finalize([each for each in dying if not isinstance(each, _io._IOBase)])  # pyright: ignore[reportPrivateUsage]
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except Exception:
        return
    # Files come last, since another finalizer may still write to one.
    files = [each for each in dying if isinstance(each, _io._IOBase)]  # pyright: ignore[reportPrivateUsage]
    finalize(sorted(files, key=lambda file: FILE_DEPTHS.get(file.__class__, 1)))
    try:
        # A fork of the agent's comes this way too.
        if os.getpid() == FIRST_PROCESS:
            channel.say_goodbye()
    finally:
        os._exit(0)


def finalize(objects: list[Any]) -> None:
    for each in objects:
        try:
            each.__del__()
        except Exception:
            pass


def _is_agents(file: str) -> bool:
    return as_in_sandbox(file).startswith("/agent/")


def report(kind: type[BaseException], error: BaseException, trace: object) -> None:
    """Prints the traceback without the launcher's frames, and tells the server what went wrong."""
    if isinstance(error, MemoryError):
        channel.send_failure("OUT_OF_MEMORY", "")
        return
    import traceback

    frames = error.__traceback__
    while frames and not _is_agents(frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    shown = traceback.TracebackException(kind, error, frames)
    shown.stack[:] = [frame for frame in shown.stack if not frame.filename.startswith(f"{KIT}/_")]
    print(*shown.format(), sep="", end="", file=sys.stderr)
    own = [frame for frame in traceback.extract_tb(frames) if _is_agents(frame.filename)]
    place = f" ({os.path.relpath(own[-1].filename, CODE)}, line {own[-1].lineno})" if own else ""
    code = error.run_code if isinstance(error, channel.RunEnding) else "AGENT_ERROR"
    channel.send_failure(code, f"{kind.__name__}: {str(error)[:3000]}{place}")
