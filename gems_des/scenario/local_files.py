"""The files that a scenario names, which must not lead onto the network."""

import re
from pathlib import Path, PureWindowsPath

from gems_des.errors import GemsError
from gems_des.files import user_path
from gems_des.scenario.limits import LARGEST_FILE_BYTES

_REMOTE = re.compile(r"\s*(?:[a-z][a-z0-9+.-]+:/|//|/\?\?/|/vsi)", re.IGNORECASE)
"""A URL, a Windows share or device, or one of GDAL's virtual file systems."""


def local_file(name: str, folder: Path) -> Path:
    """The file that a scenario in `folder` means by `name`. Nothing is touched.

    Merely asking Windows whether a share's file exists would log in to its server.
    """
    portable = name.replace("\\", "/")
    own_drive = PureWindowsPath(folder).drive
    if _REMOTE.match(portable) and not (own_drive and PureWindowsPath(name).drive == own_drive):
        raise GemsError(
            f"'{name[:200]}' is a URL or a network share, and only local files are read; "
            "copy the file next to the scenario"
        )
    if not name.isprintable():
        raise GemsError(f"{name[:200]!r} cannot be a file's name; put / between its folders")
    return folder / user_path(portable)


def read_limited(path: Path) -> bytes:
    """A text file's content, or just enough of it to show that it is past the limit."""
    try:
        if path.exists() and not path.is_file():
            raise GemsError(f"{path} is not a file")
        with path.open("rb") as file:
            return file.read(LARGEST_FILE_BYTES + 1)
    except OSError as error:
        raise GemsError(f"cannot read {path}: {error.strerror}") from error
