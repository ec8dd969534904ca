"""The scenarios that come with the package."""

from importlib.resources import files
from pathlib import Path


def bundled_scenarios() -> dict[str, Path]:
    folder = Path(str(files("gems_des.scenarios")))
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}
