"""Saving a trainer's notes in a replay file."""

import json
import os
import shutil
from collections.abc import Callable, Iterable
from zipfile import ZipFile

from gems_des.errors import GemsError
from gems_des.files import whole_file
from gems_des.replay.manifest import Annotation, Manifest, checksum
from gems_des.replay.reader import open_replay
from gems_des.replay.replay import Replay

type Edit = Callable[[tuple[Annotation, ...]], Iterable[Annotation]]


def annotated(replay: Replay, edit: Edit) -> Replay:
    """Edit the notes that a replay's file has now, and return the replay with them.

    Only the manifest changes, in a copy that takes the file's place once it is whole.
    """
    if replay.path is None or not isinstance(replay.header, Manifest):
        raise GemsError("this run has no file to keep notes in; save it first")
    path = replay.path.resolve()
    current = open_replay(path)
    if not isinstance(current.header, Manifest) or current.header.sha256 != replay.header.sha256:
        raise GemsError(f"{path.name} now holds another run; open it again to add notes to it")
    if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise GemsError(f"{path.name} is read-only; make a copy to keep notes in")
    noted = current.with_annotations(edit(current.header.annotations))
    with whole_file(path, force=True) as scratch:
        shutil.copymode(path, scratch)
        with ZipFile(path) as old, ZipFile(scratch, "w") as new:
            manifest = json.loads(old.read("manifest.json"))
            manifest["annotations"] = [note.model_dump() for note in noted.header.annotations]
            manifest["checksum"] = checksum(manifest)
            for member in old.infolist():
                if member.filename == "manifest.json":
                    new.writestr(member, json.dumps(manifest, indent=1))
                else:
                    new.writestr(member, old.read(member))
        open_replay(scratch)
    return noted
