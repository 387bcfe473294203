"""Unpacks the locked wheels into one folder, as `pip install --target` lays it out, and compiles them.

It follows the wheel format's specification. pip does the same work in several times as long.
"""

import compileall
import configparser
import csv
import hashlib
import http.client
import os
import py_compile
import re
import shutil
import sys
import zipfile
from urllib.parse import urlsplit

import pawl

TARGET: str = pawl.params["target"]
MIRROR = http.client.HTTPConnection(urlsplit(str(pawl.params["mirror"])).netloc)
SCRATCH = "/work/read.whl"
SHEBANG = f"#!{sys.executable}\n".encode()
COMMAND = """import sys
from {module} import {name}
if __name__ == "__main__":
    sys.exit({function}())
"""


class EntryPoints(configparser.ConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return optionstr


def place_of(member: str, name: str) -> str:
    """Where a wheel's file goes, relative to the target."""
    if not (data := re.match(r"[^/]+\.data/(\w+)/(.+)", member)):
        return member
    return {"scripts": "bin/", "headers": f"include/python/{name}/"}.get(data[1], "") + data[2]


def make_room(place: str) -> str:
    path = os.path.normpath(os.path.join(TARGET, place))
    if not path.startswith(f"{TARGET}/"):
        sys.exit(f"A wheel would put {place} outside the folder of packages.")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return path


def unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, place: str) -> None:
    path, is_script = make_room(place), ".data/scripts/" in member.filename
    with archive.open(member) as source, open(path, "wb") as file:
        if is_script:
            first = source.readline()
            file.write(SHEBANG if first.startswith(b"#!python") else first)
        shutil.copyfileobj(source, file)
    if is_script or member.external_attr >> 16 & 0o111:
        os.chmod(path, 0o755)


def write_commands(info: str) -> list[str]:
    points = EntryPoints(delimiters=("=",), interpolation=None, strict=False)
    points.read(f"{TARGET}/{info}/entry_points.txt", encoding="utf-8")
    places: list[str] = []
    for section in filter(points.has_section, ("console_scripts", "gui_scripts")):
        for command, target in points.items(section):
            module, _, function = (part.strip() for part in target.partition("[")[0].partition(":"))
            places.append(f"bin/{command}")
            with open(path := make_room(places[-1]), "wb") as file:
                file.write(SHEBANG + COMMAND.format(module=module, name=function.partition(".")[0], function=function).encode())
            os.chmod(path, 0o755)
    return places


def download(url: str, sha256: str) -> None:
    MIRROR.request("GET", urlsplit(url).path)
    response, digest = MIRROR.getresponse(), hashlib.sha256()
    with open(SCRATCH, "wb") as file:
        while block := response.read(2**20):
            digest.update(block)
            file.write(block)
    if digest.hexdigest() != sha256:
        raise ConnectionResetError(f"The mirror did not deliver all of {url}.")


def install(name: str, url: str, sha256: str) -> None:
    download(url, sha256)
    with zipfile.ZipFile(SCRATCH) as archive:
        places = {member: place_of(member.filename, name) for member in archive.infolist() if not member.is_dir()}
        for member, place in places.items():
            unpack(archive, member, place)
    info = next(os.path.dirname(each) for each in places.values() if re.fullmatch(r"[^/]+\.dist-info/METADATA", each))
    with open(f"{TARGET}/{info}/INSTALLER", "w") as file:
        file.write("pawl\n")
    with open(make_room(f"{info}/RECORD"), "w", newline="") as file:
        files = sorted({*places.values(), *write_commands(info), f"{info}/INSTALLER", f"{info}/RECORD"})
        csv.writer(file).writerows((place, "", "") for place in files)


for wheel in pawl.params["wheels"]:
    install(**wheel)
# Bytecode that is never compared with its source stays valid when the layer is unpacked elsewhere.
unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
compileall.compile_dir(TARGET, ddir=pawl.params["mountedAt"], quiet=2, invalidation_mode=unchecked)
print("Successfully installed them.")
