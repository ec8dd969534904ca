"""Runs and exports each bundled scenario by name, and views two, with the installed gems_des."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import gems_des
from gems_des.cli import main
from gems_des.scenario.bundled import bundled_scenarios


def check_files(checkout: Path) -> None:
    installed = Path(gems_des.__file__).parent
    assert not installed.is_relative_to(checkout), installed
    for folder, home in (("gems_des", installed), ("scenarios", installed / "scenarios")):
        for file in (checkout / folder).rglob("*.*"):
            if "__pycache__" not in file.parts:
                assert (home / file.relative_to(checkout / folder)).is_file(), f"{file} is left out"


def gems(*arguments: str, allowed: tuple[int, ...] = (0,)) -> str:
    with redirect_stdout(io.TextIOWrapper(printed := io.BytesIO(), "utf-8")) as stream:
        status = main(arguments)
    assert status in allowed and stream, arguments
    return printed.getvalue().decode()


def check_view(subject: str) -> None:
    command = [sys.executable, "-u", "-m", "gems_des", "view", subject, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = next(word for line in server.stdout for word in line.split() if "http" in word)
            assert b"Bokeh" in build_opener(ProxyHandler({})).open(url).read()
        finally:
            server.terminate()


check_files(Path(sys.argv[1]))
for name in bundled_scenarios():
    # A mission misses its objectives until a student has played it.
    gems("run", name, "-o", "run.gems", "--force", allowed=(0, 1))
    gems("export", name, "-o", "run.html", "--force")
assert len(json.loads(gems("examples", "--format", "json"))) >= 12
for subject in ("run.gems", "ridge-relay"):
    check_view(subject)
print(f"The wheel runs and exports {len(bundled_scenarios())} scenarios, and serves its pages.")
