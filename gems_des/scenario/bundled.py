"""The scenarios that come with the package."""

from importlib.resources import files
from pathlib import Path


def bundled_scenarios() -> dict[str, Path]:
    """All of them by name: the examples, and then the course."""
    return _named(sorted(_folder().glob("*.yaml"))) | course()


def course() -> dict[str, Path]:
    """The lessons, the missions and the drill, in the order in which they are taken."""
    folder = _folder() / "course"
    stages = (sorted(folder.glob(f"{stage}-*.yaml")) for stage in ("lesson", "mission", "drill"))
    return _named([path for stage in stages for path in stage])


def _folder() -> Path:
    return Path(str(files("gems_des.scenarios")))


def _named(paths: list[Path]) -> dict[str, Path]:
    return {path.stem: path for path in paths}
