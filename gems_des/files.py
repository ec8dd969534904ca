"""Writing a file so that it is whole or absent, and never harms one that exists."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from gems_des.errors import GemsError


@contextmanager
def whole_file(target: str | os.PathLike[str], *, force: bool = False) -> Iterator[Path]:
    """Yield a scratch path beside `target`, and move it there if the block succeeds.

    An unwritable or taken target is refused before the block starts.
    """
    target = Path(target)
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
