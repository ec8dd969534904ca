"""Paths as users type them, and writing a file so that it is whole or absent."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from gems_des.errors import GemsError


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder. `Path.expanduser` would fail on a name such as `~old.gems`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def file_path(path: str | os.PathLike[str]) -> Path:
    """As `user_path`, for a file to write. `Path` alone would read `out/` as a file named `out`."""
    if os.fspath(path).endswith(("/", os.sep)):
        raise GemsError(f"{path} is a folder; add the name of a file")
    return user_path(path)


@contextmanager
def whole_file(target: str | os.PathLike[str], *, force: bool = False) -> Iterator[Path]:
    """Yield a scratch path beside `target`, and move it there if the block succeeds.

    An unwritable or taken target is refused before the block starts.
    """
    target = file_path(target)
    scratch = target.parent / f".gems-{token_hex(8)}.partial"
    taken = f"{target} already exists; choose another name, or overwrite it with --force"
    try:
        if target.exists() and not target.is_file():
            raise GemsError(f"{target} is a folder or a device; give the name of a file")
        if target.exists() and not force:
            raise GemsError(taken)
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(exist_ok=False)
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if not force and not _claim(target):
                raise GemsError(f"{taken}. This result is in {_set_aside(scratch, target)}")
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        if error.filename and Path(error.filename) not in (scratch, target, *target.parents):
            raise  # About some other file that the block used.
        raise GemsError(f"cannot write {target}: {error.strerror or error}") from error


def _claim(target: Path) -> bool:
    """Take a name atomically, since another program may have taken it while we worked."""
    try:
        target.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _set_aside(scratch: Path, target: Path) -> Path:
    return scratch.replace(target.with_stem(f"{target.stem}-{token_hex(3)}"))
