"""The guest of `pawl doctor`'s trial. Its argument says what it is to do."""

import errno
import importlib
import os
import socket
import sys
import time

import pawl

MIB = 1 << 20


def echoes() -> bool:
    sent = os.urandom(MIB // 4)
    with socket.create_connection(("127.0.0.1", 47100)) as connection:
        connection.sendall(sent)
        return connection.makefile("rb").read(len(sent)) == sent


def runs_out_of_scratch() -> bool:
    try:
        with open("/tmp/large", "wb") as file:
            file.write(bytes(2 * MIB))
    except OSError as error:
        return error.errno == errno.ENOSPC
    return False


def has_routes() -> bool:
    with open("/proc/net/route") as table:
        return len(table.readlines()) > 1


def look_around(log_mib: int) -> None:
    for _ in range(log_mib):
        sys.stdout.write("." * MIB)
    with open("/work/out", "w") as file:
        file.write(importlib.import_module("uploaded").TOKEN)
    pawl.output(
        {
            "carries a connection to the gateway": echoes(),
            "has no network but its loopback": not has_routes(),
            "is not root": os.getuid() != 0,
            "is held to its scratch space": runs_out_of_scratch(),
        }
    )


def hog_memory() -> None:
    os.fork()
    held = b"x" * (100 * MIB)
    time.sleep(600)
    del held


def stay() -> None:
    print("started")
    time.sleep(600)


match sys.argv[1]:
    case "hog":
        hog_memory()
    case "stay":
        stay()
    case size:
        look_around(int(size))
