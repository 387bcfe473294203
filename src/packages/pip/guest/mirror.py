"""Reads the build's own package index, over one connection."""

import hashlib
import html
import http.client
import re
import shutil
from urllib.parse import urlsplit

import pawl

_index = urlsplit(str(pawl.params["index"]))
_connection = http.client.HTTPConnection(_index.netloc)


def wheels_of(name: str) -> dict[str, str]:
    """The address of each wheel that is offered, by its file's name."""
    _connection.request("GET", f"{_index.path}{name}/")
    links: list[tuple[str, str]] = re.findall(r'href="([^"]+)">([^<]+)<', _connection.getresponse().read().decode())
    return {file.replace("%2B", "+"): html.unescape(url) for url, file in links}


def download(url: str, path: str) -> None:
    address = urlsplit(url)
    _connection.request("GET", address.path)
    digest = hashlib.sha256()
    with open(path, "w+b") as file:
        shutil.copyfileobj(_connection.getresponse(), file)
        file.seek(0)
        while block := file.read(2**20):
            digest.update(block)
    if address.fragment != f"sha256={digest.hexdigest()}":
        raise ConnectionResetError(f"The mirror did not deliver all of {address.path}.")
