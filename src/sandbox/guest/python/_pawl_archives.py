"""A file's time and its owner's id differ in each attempt. An archive gets those that the first attempt had."""

from __future__ import annotations

import _pawl_tape as tape
from _pawl_hooks import after_import
from _pawl_strands import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install() -> None:
    after_import("zipfile", _patch_zip)
    after_import("tarfile", _patch_tar)


def _as_before(archive: str, *numbers: float) -> list[str]:
    return tape.track(f"{archive}{Place().name}").next(lambda: " ".join(map(str, numbers)))[0].split()


def _patch_zip(zipfile: Any) -> None:
    describe = zipfile.ZipInfo.from_file.__func__

    def from_file(cls: Any, *args: Any, **kwargs: Any) -> Any:
        member = describe(cls, *args, **kwargs)
        member.date_time = tuple(map(int, _as_before("zip", *member.date_time)))
        return member

    zipfile.ZipInfo.from_file = classmethod(from_file)


def _patch_tar(tarfile: Any) -> None:
    describe = tarfile.TarFile.gettarinfo

    def gettarinfo(self: Any, *args: Any, **kwargs: Any) -> Any:
        if member := describe(self, *args, **kwargs):
            time, user, group = _as_before("tar", member.mtime, member.uid, member.gid)
            member.mtime, member.uid, member.gid = float(time), int(user), int(group)
        return member

    tarfile.TarFile.gettarinfo = gettarinfo
