from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from gems_des.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cases():
    """Small scenarios whose right answers stand in their comments."""
    return Path(__file__).parent / "cases"


@pytest.fixture
def gems(capsys, tmp_path, monkeypatch):
    """Calls the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return call
