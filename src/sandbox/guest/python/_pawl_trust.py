"""Has clients that bring their own list of certificate authorities trust the gateway's too."""

from __future__ import annotations

import os

from _pawl_hooks import after_import, replace
from _pawl_layout import CERTIFICATE_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install() -> None:
    if os.path.exists(CERTIFICATE_FILE):
        # A parent may have given this process only a few of its variables.
        os.environ.setdefault("SSL_CERT_FILE", CERTIFICATE_FILE)
        after_import("ssl", _add_to_every_list)
        after_import("certifi", _stand_in_for_list)


def _add_to_every_list(ssl: Any) -> None:
    load = ssl.SSLContext.load_verify_locations

    def load_verify_locations(self: Any, cafile: Any = None, capath: Any = None, cadata: Any = None) -> None:
        load(self, cafile, capath, cadata)
        if cafile != CERTIFICATE_FILE:
            load(self, CERTIFICATE_FILE)

    ssl.SSLContext.load_verify_locations = load_verify_locations


def _stand_in_for_list(certifi: Any) -> None:
    """Native clients read its file by themselves. None of its authorities can be met here, and they are slow to load."""
    replace(certifi, "where", lambda: CERTIFICATE_FILE)
