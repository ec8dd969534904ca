"""The world file that places a picture: `hills.tfw` beside `hills.tif`."""

from pathlib import Path

from rasterio.transform import Affine

from gems_des.errors import GemsError

_SUFFIXES = {".tif": (".tfw", ".tifw"), ".tiff": (".tfw", ".tiffw"), ".png": (".pgw", ".pngw")}
_LONGEST_BYTES = 4096


def world_transform(picture: Path) -> Affine | None:
    """From column and row to coordinates, if a world file lies beside the picture."""
    suffixes = _SUFFIXES.get(picture.suffix.lower())
    names = [case for s in (*suffixes, ".wld") for case in (s, s.upper())] if suffixes else []
    path = next((file for file in map(picture.with_suffix, names) if file.is_file()), None)
    if path is None:
        return None
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        words = file.read(_LONGEST_BYTES).replace(",", ".").split()
    try:
        a, d, b, e, x, y = map(float, words)
    except ValueError:
        raise GemsError(
            f"its world file, {path.name}, is not six numbers; export it again, or remove it"
        ) from None
    # Its last two numbers are the middle of the first cell, not the corner.
    return Affine(a, b, x, d, e, y) @ Affine.translation(-0.5, -0.5)
