"""Fills a sandbox's working folder with a copy of its code, which the run may then change."""

import os

ORIGINAL, COPY = "/run/code", "/agent"
# In a compiled module's header: it goes by the hash of its source, and that is checked.
FLAGS_AT, BY_HASH, CHECKED = 4, b"\x01", b"\x03"


def fill(folder: str = "") -> None:
    os.umask(0o022)
    for entry in list(os.scandir(ORIGINAL + folder)):
        path = f"{folder}/{entry.name}"
        if entry.is_dir():
            os.mkdir(COPY + path)
            fill(path)
        else:
            _copy(path)


def _copy(path: str) -> None:
    source = os.open(ORIGINAL + path, os.O_RDONLY)
    status = os.fstat(source)
    target = os.open(COPY + path, os.O_WRONLY | os.O_CREAT, status.st_mode)
    left = status.st_size
    while left and (sent := os.sendfile(target, source, None, left)):
        left -= sent
    # An agent that rewrites a module of its own has to get the new one.
    if path.endswith(".pyc") and "/__pycache__/" in path and os.pread(source, 1, FLAGS_AT) == BY_HASH:
        os.pwrite(target, CHECKED, FLAGS_AT)
    os.close(source)
    os.close(target)
